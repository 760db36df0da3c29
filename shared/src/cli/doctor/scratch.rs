//! A throwaway home and repository, in which the hooks can run without touching the user's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::host::HookEntry;
use crate::install::{machine, programs};
use crate::model::text::clip;
use crate::model::{Error, Result};
use crate::process;

/// The first with `git log --diff-merges`.
const OLDEST_GIT: (u32, u32) = (2, 31);

const TIMEOUT: Duration = Duration::from_secs(10);

/// What programs and shells need in order to start. All but the first are Windows's.
const INHERITED: [&str; 6] = ["PATH", "PATHEXT", "SystemRoot", "ComSpec", "TEMP", "TMP"];
/// Every variable by which a hook could find the user's own settings or state.
const HOME_FOLDERS: [&str; 4] = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"];

const DRAFT: &str = "# Greeting\n\n## Next Actions\n1. Greet by name; done when `greet Ada` prints \"Hello, Ada\"\n\n\
    ## What not to repeat\n- Reading the name from $USER: it is empty in containers\n";

pub(super) struct Scratch {
    home: TempDir,
    project: PathBuf,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let home =
            tempfile::tempdir().map_err(Error::io("create a folder in", &std::env::temp_dir()))?;
        let project = home.path().join("project");
        fs::create_dir(&project).map_err(Error::io("create", &project))?;
        Ok(Self { home, project })
    }

    /// Returns stdout if the command succeeds without a word on stderr, and otherwise why not.
    fn run(&self, command: &mut Command, input: &str) -> Result<String, String> {
        command.current_dir(&self.project).env_clear().env("GIT_CONFIG_NOSYSTEM", "1");
        for name in INHERITED {
            if let Some(value) = machine::variable(name) {
                command.env(name, value);
            }
        }
        for name in HOME_FOLDERS {
            command.env(name, self.home.path());
        }
        let output = process::run(command, input.as_bytes(), Instant::now() + TIMEOUT)
            .map_err(|error| format!("cannot be run: {error}"))?;
        if !output.status.success() || !output.stderr.is_empty() {
            let said = clip(&String::from_utf8_lossy(&output.stderr), 200);
            return Err(format!("failed ({}): {said}", output.status));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }

    pub fn git_version(&self) -> Result<String> {
        let fix = format!("Install git {}.{} or later.", OLDEST_GIT.0, OLDEST_GIT.1);
        let version = self
            .run(process::command("git").arg("--version"), "")
            .map_err(|why| Error::failed(format!("git {why}"), &fix))?;
        let mut numbers = version.split([' ', '.']).filter_map(|part| part.trim().parse().ok());
        match numbers.next().zip(numbers.next()) {
            Some(found) if found >= OLDEST_GIT => Ok(version.trim().into()),
            _ => Err(Error::failed(format!("{} is too old", version.trim()), fix)),
        }
    }

    fn payload(&self, session: &str, event: &str, mut fields: Value) -> String {
        fields["session_id"] = session.into();
        fields["hook_event_name"] = event.into();
        fields["cwd"] = self.project.to_string_lossy().into();
        fields.to_string()
    }

    /// Runs a settings entry the way its host would.
    pub fn try_entry(&self, entry: &HookEntry, event: &str) -> Result<(), String> {
        let reply = self.run(&mut entry.command(), &self.payload("probe", event, json!({})))?;
        // That one event takes plain text.
        if event == "PreCompact" || reply.lines().all(|line| line.parse::<Value>().is_ok()) {
            return Ok(());
        }
        Err("printed something that is not JSON".into())
    }

    /// Takes the programs in `folder` through a session and into the next. Returns its briefing.
    pub fn cycle(&self, folder: &Path) -> Result<String> {
        let cycle = TrialRun { scratch: self, folder };
        let startup = json!({ "source": "startup" });
        let file = self.project.join("greet.sh");

        cycle.git(&["init", "-q", "-b", "main"])?;
        cycle.hook(
            "session-start-reader",
            &self.payload("first", "SessionStart", startup.clone()),
            "",
        )?;
        fs::write(&file, "echo Hello\n").map_err(Error::io("write", &file))?;
        cycle.hook("work-recorder", &self.after_command("make test", "2 passed in 0.1s"), "")?;
        cycle.git(&["add", "greet.sh"])?;
        cycle.git(&["commit", "-q", "-m", "Add a greeting"])?;
        cycle.hook("commit-detector", &self.after_command("git commit", ""), "[handoff:commit]")?;
        cycle.hook("stop-offer", &self.payload("first", "Stop", json!({})), "/handoff")?;
        let prompt =
            self.payload("first", "UserPromptSubmit", json!({ "prompt": "wrap up session" }));
        cycle.hook("wrap-up-detector", &prompt, "[handoff:wrap-up]")?;
        cycle.step(&machine::program_in(folder, "handoff"), &["save", "-"], DRAFT, "Saved")?;
        let start = self.payload("second", "SessionStart", startup);
        let reply = cycle.hook("session-start-reader", &start, "`make test`: passed")?;
        briefing_in(&reply).ok_or_else(|| cycle_failure("the briefing was not a hook's reply"))
    }

    fn after_command(&self, line: &str, stdout: &str) -> String {
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": line }, "tool_response": { "stdout": stdout } });
        self.payload("first", "PostToolUse", call)
    }
}

/// The programs in `folder`, being tried in the scratch repository.
struct TrialRun<'a> {
    scratch: &'a Scratch,
    folder: &'a Path,
}

impl TrialRun<'_> {
    /// Runs a program, and returns what it said, in which `expected` must be.
    fn step(&self, program: &Path, args: &[&str], input: &str, expected: &str) -> Result<String> {
        let why = match self.scratch.run(process::command(program).args(args), input) {
            Ok(said) if said.contains(expected) => return Ok(said),
            Ok(_) => format!("did not say `{expected}`"),
            Err(why) => why,
        };
        Err(cycle_failure(&format!("{} {why}", program.display())))
    }

    fn git(&self, args: &[&str]) -> Result<String> {
        let identity = ["-c", "user.name=handoff", "-c", "user.email=handoff@localhost"];
        self.step(Path::new("git"), &[&identity, args].concat(), "", "")
    }

    fn hook(&self, name: &str, payload: &str, expected: &str) -> Result<String> {
        self.step(&machine::program_in(self.folder, name), &[], payload, expected)
    }
}

fn briefing_in(reply: &str) -> Option<String> {
    let reply: Value = reply.parse().ok()?;
    Some(reply["hookSpecificOutput"]["additionalContext"].as_str()?.into())
}

fn cycle_failure(what: &str) -> Error {
    Error::failed(format!("in the scratch cycle, {what}"), programs::REINSTALL)
}
