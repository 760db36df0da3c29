//! A session of an agent, played through the hooks as its host would run them.

use serde_json::{Value, json};

use crate::driver::Replies;
use crate::world::{World, context};

pub struct Session<'w> {
    world: &'w World,
    pub id: String,
    host: &'static str,
    /// Variables for its hooks and its shell.
    variables: String,
    /// The reply to its start.
    pub briefing: Value,
}

impl World {
    pub fn session(&self, id: &str) -> Session<'_> {
        self.session_in("claude", "", id)
    }

    pub fn session_in(&self, host: &'static str, variables: &str, id: &str) -> Session<'_> {
        let mut session = Session {
            world: self,
            id: id.into(),
            host,
            variables: variables.into(),
            briefing: Value::Null,
        };
        session.briefing = session.start("startup");
        session
    }

    /// What a new session is told: the user's line, if there is one, and then the agent's briefing.
    pub fn next_briefing(&self) -> String {
        self.steady(&both_parts(&self.start("next")))
    }

    /// Less what differs from run to run: this world's folder, times in names, and ids.
    pub fn steady(&self, text: &str) -> String {
        let text = text.replace(self.home.to_str().unwrap(), "~");
        let words = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
        let steady = words.map(|word| {
            let rest = word.trim_start_matches(|c: char| c.is_ascii_hexdigit());
            let is_an_id = word.len() - rest.len() >= 6 && !rest.starts_with(char::is_alphanumeric);
            if is_an_id { format!("ID{rest}") } else { word.into() }
        });
        // Notes of one title that are saved within a second are told apart by a number.
        steady.collect::<String>().replace("-2.md", ".md").replace("-3.md", ".md")
    }

    /// Moves everything that the hooks have recorded into the past.
    pub fn let_days_pass(&self, days: i64) {
        self.shift_the_record(chrono::TimeDelta::days(-days));
    }

    pub fn shift_the_record(&self, by: chrono::TimeDelta) {
        let mut folders = vec![self.state_folder()];
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else {
                    shift_times(&path, by);
                }
            }
        }
    }
}

/// Moves a file's own time, and each time that is written in it.
pub fn shift_times(file: &std::path::Path, by: chrono::TimeDelta) {
    let modified = file.metadata().unwrap().modified().unwrap();
    let text = std::fs::read_to_string(file).unwrap();
    let pieces = text.split('"').map(|piece| match chrono::DateTime::parse_from_rfc3339(piece) {
        Ok(time) => (time + by).to_rfc3339(),
        Err(_) => piece.into(),
    });
    std::fs::write(file, pieces.collect::<Vec<_>>().join("\"")).unwrap();
    let shifted = chrono::DateTime::<chrono::Utc>::from(modified) + by;
    std::fs::File::options().write(true).open(file).unwrap().set_modified(shifted.into()).unwrap();
}

pub fn both_parts(reply: &Value) -> String {
    let to_user = reply["systemMessage"].as_str().map(|line| format!("To the user: {line}\n\n"));
    to_user.unwrap_or_default() + context(reply)
}

impl Session<'_> {
    /// Fires `event`, as Claude Code names it, and returns the reply of one of the hooks that ran.
    #[track_caller]
    pub fn send(&self, hook: &str, event: &str, payload: Value) -> Value {
        self.fire(event, payload).of(hook)
    }

    #[track_caller]
    fn fire(&self, event: &str, mut payload: Value) -> Replies {
        payload["hook_event_name"] = match (self.host, event) {
            ("gemini", "UserPromptSubmit") => "BeforeAgent",
            ("gemini", "PostToolUse") => "AfterTool",
            ("gemini", "Stop") => "AfterAgent",
            _ => event,
        }
        .into();
        payload["session_id"] = self.id.as_str().into();
        payload["cwd"] = payload.get("cwd").cloned().unwrap_or(json!(self.world.project));
        self.world.fire(self.host, &self.variables, &payload)
    }

    #[track_caller]
    pub fn record(&self, event: &str, payload: Value) -> &Self {
        assert_eq!(self.send("work-recorder", event, payload), Value::Null);
        self
    }

    pub fn start(&self, source: &str) -> Value {
        self.send("session-start-reader", "SessionStart", json!({ "source": source }))
    }

    #[track_caller]
    pub fn is_asked(&self, prompt: &str) -> &Self {
        self.record("UserPromptSubmit", json!({ "prompt": prompt }))
    }

    #[track_caller]
    pub fn replies(&self, reply: &str) -> &Self {
        self.record("Stop", json!({ "last_assistant_message": reply }))
    }

    #[track_caller]
    pub fn edits(&self, path: &str) -> &Self {
        assert_eq!(self.hears_after_editing(path), "");
        self
    }

    pub fn hears_after_editing(&self, path: &str) -> String {
        let old = if self.world.exists(path) { self.world.read(path) } else { String::new() };
        self.world.write(path, format!("{old}a line by {}\n", self.id));
        let edit = json!({ "tool_name": "Edit", "tool_input": { "file_path": path } });
        both_parts(&self.send("work-recorder", "PostToolUse", edit))
    }

    /// Runs a command in its shell, and returns what that printed. The hooks must say nothing.
    #[track_caller]
    pub fn runs(&self, line: &str) -> String {
        let (output, replies) = self.run_between_hooks(line);
        assert_eq!(replies.of("work-recorder"), Value::Null, "{line}");
        output
    }

    /// Runs a command in its shell, and returns what the hooks then say.
    pub fn hears_after(&self, line: &str) -> String {
        both_parts(&self.run_between_hooks(line).1.of("work-recorder"))
    }

    /// What the hooks say at an ordinary prompt.
    pub fn hears_at_a_prompt(&self) -> String {
        let prompt = json!({ "prompt": "What comes next?" });
        both_parts(&self.send("work-recorder", "UserPromptSubmit", prompt))
    }

    pub fn run_between_hooks(&self, line: &str) -> (String, Replies) {
        let mut call = json!({ "tool_name": "Bash", "tool_input": { "command": line } });
        assert_eq!(self.send("work-keeper", "PreToolUse", call.clone()), Value::Null);
        let run = self.world.run(&format!("export CLAUDE_CODE_SESSION_ID={}; {line}", self.id));
        call["tool_response"] = json!({ "stdout": run.out });
        call["duration_ms"] = 60_000.into();
        (run.out, self.fire("PostToolUse", call))
    }

    pub fn commits(&self, subject: &str) -> &Self {
        self.runs(&format!("git add src; git commit -qm '{subject}'"));
        self
    }

    pub fn saves(&self, title: &str) -> &Self {
        self.runs(&format!("handoff save --title '{title}' --next 'Go on with it'"));
        self
    }

    pub fn hits_a_limit(&self) -> &Self {
        self.record("StopFailure", json!({ "error": "rate_limit" }))
    }

    pub fn ends(&self) -> &Self {
        self.record("SessionEnd", json!({ "reason": "clear" }))
    }
}
