//! The list of hosts, and how to tell which one is calling.

use super::dialect::{Dialect, Places, Variables};
use super::layout::Layout;
use super::payload::Payload;
use super::programs::WORK_RECORDER;
use super::{claude, codex, copilot, cursor, gemini, generic, qwen, vscode};
use crate::model::Host;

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
    pub(super) fn or_its_borrower(self, payload: &Payload, variable: Variables) -> Self {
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
        by_a_plugin || text.is_some_and(|text| text.contains(WORK_RECORDER))
    }

    /// Whether it is an agent whose shell tool has no way to say which session is saving.
    pub fn hides_its_session_id(self) -> bool {
        !self.dialect().marks.is_empty() && self.dialect().session_variable.is_none()
    }
}
