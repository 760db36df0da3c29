//! What differs between the agent clients. Each has one file here. The rest of the code asks its
//! `Dialect` or its `Layout`, and names no host.

pub mod answer;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod ending;
mod gemini;
mod generic;
mod launch;
mod markup;
mod patch;
mod payload;
mod questions;
mod qwen;
mod transcript;
mod vscode;
mod wiring;

use std::path::Path;

pub use ending::Ending;
pub use launch::Platform;
pub use payload::{Event, Payload, Start};
pub use questions::Answered;
pub use wiring::{HOOKS, HookEntry};

use crate::model::Host;

/// Reads an environment variable. An empty one is not set.
pub type Variables = fn(&str) -> Option<String>;

/// Where a host's own settings can be found.
pub struct Places<'a> {
    pub home: Option<&'a Path>,
    pub project: &'a Path,
    pub variable: Variables,
}

/// How full a session's context is, in tokens.
#[derive(Clone, Copy)]
pub struct Usage {
    pub tokens: u64,
    /// `None` if the host has not said how large the window is.
    pub compacts_at: Option<u64>,
}

pub struct Dialect {
    product_name: &'static str,
    /// What the user types to invoke the skill.
    skill: &'static str,
    /// The command that reopens a session, less the session's id.
    pub reopen: Option<&'static str>,
    /// Any of these variables shows that a command was run by its shell tool.
    marks: &'static [&'static str],
    pub session_variable: Option<&'static str>,
    /// The variable that is 0 when nobody is watching.
    pub attended_variable: Option<&'static str>,
    /// `None` if it runs only the hooks that were wired for it.
    borrowing: Option<Borrowing>,
    events: &'static [(&'static str, Event)],
    shell_tools: &'static [&'static str],
    /// Whether on Windows every shell tool of its is PowerShell, whatever it is called.
    is_powershell_on_windows: bool,
    /// What a hook prints, if the host has a place for any of it.
    pub print: fn(answer::Answer) -> Option<String>,
    /// Whether a payload has the folder that the shell ended up in, and not the one where it began.
    pub reports_the_final_folder: bool,
    pub takes_context_at_a_stop: bool,
    /// Whether only plain text joins the prompt for a compaction's summary.
    pub steers_with_plain_text: bool,
    /// Whether a briefing that is given after /clear has to be given again at the next prompt.
    pub drops_context_after_clear: bool,
    /// The files that a tool call changed.
    edited: fn(&Payload) -> Vec<String>,
    ending: fn(&Payload) -> Ending,
    awaited_line: fn(&Payload) -> Option<String>,
    approved_plan: fn(&Payload) -> Option<String>,
    /// The tool that asks the user questions, and how to read what they answered.
    questions: (&'static str, fn(&Payload) -> Vec<Answered>),
    /// The variable that is set for the hooks of a plugin.
    plugin_variable: Option<&'static str>,
    /// The errors of a failed turn that mean that the user has run out.
    usage_limits: &'static [&'static str],
    /// `None` if it does not tell hooks how full the context is.
    pub context: Option<Context>,
}

/// How to know a host that also runs the hooks in other hosts' settings.
struct Borrowing {
    hooks_of: &'static [Host],
    is_calling: fn(&Payload, Variables) -> bool,
}

/// Gives the window that the host last reported in this worktree.
type LastWindow<'a> = &'a dyn Fn() -> Option<u64>;

/// What the warning of a full context needs to know.
pub struct Context {
    pub usage: fn(&Payload, &Places, LastWindow) -> Option<Usage>,
    /// Whether it compacts of its own accord. This is asked only when a signal is due.
    pub compacts: fn(&Places) -> bool,
    /// Whether the agent can save a note without a prompt for permission.
    pub saves_unasked: fn(&Payload, &Places) -> bool,
}

/// Where a host's files are, for the installer.
pub struct Layout {
    /// Its folder's name in the home folder.
    pub folder: &'static str,
    /// Its folder's name in a project.
    pub project_folder: &'static str,
    /// The variable that moves that folder.
    pub folder_variable: Option<&'static str>,
    /// The variable that it takes for the home folder.
    pub home_variable: Option<&'static str>,
    /// The file in that folder that holds the hooks.
    pub settings: &'static str,
    /// The same, for one user of a project, if it has such a file.
    pub local_settings: Option<&'static str>,
    /// Whether its skills are in the shared `.agents` folder instead of its own.
    pub shared_skills: bool,
    /// Whether `install --allow` has permission rules for it.
    pub takes_allow_rules: bool,
    /// Whether its settings may have comments.
    pub takes_comments: bool,
    /// What the user is told once the hooks are wired.
    pub after_wiring: &'static str,
    wiring: wiring::Wiring,
}

/// The others pass on the variables of a Claude Code that started them, so they come before it.
/// Cursor's terminal is where Claude Code may be started, so that comes after.
const IN_ORDER_OF_SUSPICION: &[Host] = &[
    Host::Codex,
    Host::Gemini,
    Host::Qwen,
    Host::VsCode,
    Host::Copilot,
    Host::Claude,
    Host::Cursor,
];

impl Host {
    /// The host of a hook that is wired with no `--host`.
    pub const UNLESS_NAMED: Self = Self::Claude;

    pub fn dialect(self) -> &'static Dialect {
        match self {
            Self::Claude => &claude::DIALECT,
            Self::Codex => &codex::DIALECT,
            Self::Gemini => &gemini::DIALECT,
            Self::Generic => &generic::DIALECT,
            Self::Copilot => &copilot::DIALECT,
            Self::Qwen => &qwen::DIALECT,
            Self::Cursor => &cursor::DIALECT,
            Self::VsCode => &vscode::DIALECT,
        }
    }

    /// `None` for a host that cannot be installed for.
    pub fn layout(self) -> Option<&'static Layout> {
        match self {
            Self::Claude => Some(&claude::LAYOUT),
            Self::Codex => Some(&codex::LAYOUT),
            Self::Gemini => Some(&gemini::LAYOUT),
            Self::Copilot => Some(&copilot::LAYOUT),
            Self::Qwen => Some(&qwen::LAYOUT),
            Self::Generic | Self::Cursor | Self::VsCode => None,
        }
    }

    /// The host whose shell tool is running this command.
    pub fn around(variable: Variables) -> Self {
        for &host in IN_ORDER_OF_SUSPICION {
            if host.dialect().marks.iter().any(|name| variable(name).is_some()) {
                return host;
            }
        }
        Self::Generic
    }

    /// Whether a command that has this host's variables was run by its agent. Claude Code gives a
    /// command no terminal, so one that has both was typed by a person, as in a tmux that it started.
    pub fn is_an_agents_shell(self, has_a_terminal: bool) -> bool {
        self != Self::Generic && !(self == Self::Claude && has_a_terminal)
    }

    /// The host that sent `payload` to a hook that was wired for this one.
    fn or_its_borrower(self, payload: &Payload, variable: Variables) -> Self {
        for &host in IN_ORDER_OF_SUSPICION {
            if let Some(borrowing) = &host.dialect().borrowing
                && borrowing.hooks_of.contains(&self)
                && (borrowing.is_calling)(payload, variable)
            {
                return host;
            }
        }
        self
    }

    /// Its name as its makers write it.
    pub fn product_name(self) -> &'static str {
        self.dialect().product_name
    }

    /// What the user types to invoke the skill.
    pub fn skill(self) -> &'static str {
        self.dialect().skill
    }

    /// Whether its hooks may have been wired for the user by someone else: by a plugin's update, or
    /// in the settings that a project shares.
    pub fn may_be_wired_by_others(self, places: &Places) -> bool {
        let by_a_plugin = self.dialect().plugin_variable.and_then(places.variable).is_some();
        let shared =
            self.layout().map(|it| places.project.join(it.project_folder).join(it.settings));
        let text = shared.and_then(|path| crate::disk::read(&path).ok()?);
        by_a_plugin || text.is_some_and(|text| text.contains(wiring::WORK_RECORDER))
    }

    /// Whether it is an agent whose shell tool has no way to say which session is saving.
    pub fn hides_its_session_id(self) -> bool {
        !self.dialect().marks.is_empty() && self.dialect().session_variable.is_none()
    }
}
