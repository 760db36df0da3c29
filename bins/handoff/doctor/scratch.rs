//! A throwaway home and repository, in which the hooks can run without touching the user's.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use handoff_shared::model::text::clip;
use handoff_shared::model::{Error, Result};
use handoff_shared::process;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::machine;

/// The first with `git log --diff-merges`.
const OLDEST_GIT: (u32, u32) = (2, 31);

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

    /// Returns stdout if the program succeeds without a word on stderr, and otherwise why not.
    fn run(
        &self,
        program: impl AsRef<OsStr>,
        args: &[&str],
        input: &str,
    ) -> Result<String, String> {
        let mut command = process::command(program);
        command.args(args).current_dir(&self.project).env_clear();
        command.envs(
            ["PATH", "SystemRoot"]
                .into_iter()
                .filter_map(|name| Some((name, machine::variable(name)?))),
        );
        command.env("HOME", self.home.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        let output =
            process::run(&mut command, input.as_bytes(), Instant::now() + Duration::from_secs(10));
        let output = output.map_err(|error| format!("cannot be run: {error}"))?;
        match output.status.success() && output.stderr.is_empty() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into()),
            false => Err(format!(
                "failed ({}): {}",
                output.status,
                clip(&String::from_utf8_lossy(&output.stderr), 200)
            )),
        }
    }

    pub fn git_version(&self) -> Result<String> {
        let fix = format!("Install git {}.{} or later.", OLDEST_GIT.0, OLDEST_GIT.1);
        let version = self
            .run("git", &["--version"], "")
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
    pub fn try_entry(&self, entry: &Value, event: &str) -> Result<(), String> {
        let command = entry["command"].as_str().unwrap_or_default();
        let input = self.payload("probe", event, json!({}));
        let reply = match entry["args"].as_array() {
            Some(args) => self.run(
                command,
                &args.iter().filter_map(Value::as_str).collect::<Vec<_>>(),
                &input,
            )?,
            None => self.run("sh", &["-c", command], &input)?,
        };
        // That one event takes plain text.
        let is_reply = reply.trim().is_empty()
            || event == "PreCompact"
            || serde_json::from_str::<Value>(&reply).is_ok();
        if is_reply { Ok(()) } else { Err("printed something that is not JSON".into()) }
    }

    /// Takes the programs in `folder` through a session and into the next. Returns its briefing.
    pub fn cycle(&self, folder: &Path) -> Result<String> {
        let step = |program: &Path, args: &[&str], input: &str, expected: &str| {
            let said =
                self.run(program, args, input).and_then(|said| match said.contains(expected) {
                    true => Ok(said),
                    false => Err(format!("did not say `{expected}`")),
                });
            said.map_err(|why| {
                Error::failed(
                    format!("in the scratch cycle, {} {why}", program.display()),
                    "Reinstall with install/install.sh.",
                )
            })
        };
        let git = |args: &[&str]| {
            step(
                Path::new("git"),
                &[&["-c", "user.name=handoff", "-c", "user.email=handoff@localhost"], args]
                    .concat(),
                "",
                "",
            )
        };
        let hook = |name, session, event, fields, expected| {
            step(
                &machine::program_in(folder, name),
                &[],
                &self.payload(session, event, fields),
                expected,
            )
        };
        let shell = |line: &str, stdout: &str| json!({ "tool_name": "Bash", "tool_input": { "command": line }, "tool_response": { "stdout": stdout } });
        let file = self.project.join("greet.sh");

        git(&["init", "-q", "-b", "main"])?;
        hook("session-start-reader", "first", "SessionStart", json!({ "source": "startup" }), "")?;
        fs::write(&file, "echo Hello\n").map_err(Error::io("write", &file))?;
        hook("work-recorder", "first", "PostToolUse", shell("make test", "2 passed in 0.1s"), "")?;
        git(&["add", "greet.sh"])?;
        git(&["commit", "-q", "-m", "Add a greeting"])?;
        hook(
            "commit-detector",
            "first",
            "PostToolUse",
            shell("git commit", ""),
            "[handoff:commit]",
        )?;
        hook("stop-offer", "first", "Stop", json!({}), "/handoff")?;
        hook(
            "wrap-up-detector",
            "first",
            "UserPromptSubmit",
            json!({ "prompt": "wrap up session" }),
            "[handoff:wrap-up]",
        )?;
        step(&machine::program_in(folder, "handoff"), &["save", "-"], DRAFT, "Saved")?;
        let reply = hook(
            "session-start-reader",
            "second",
            "SessionStart",
            json!({ "source": "startup" }),
            "`make test`: passed",
        )?;
        let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
        Ok(reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into())
    }
}
