//! A home folder and a project, and ways to act in them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use assert_fs::TempDir;
use serde_json::{Value, json};

use crate::script::plain_commands;

pub const HOOKS: [&str; 7] = [
    "session-start-reader",
    "commit-detector",
    "stop-offer",
    "wrap-up-detector",
    "work-recorder",
    "work-keeper",
    "context-guard",
];

/// Without these, programs on Windows cannot start or find a temporary folder.
const WINDOWS_NEEDS: [&str; 5] = ["SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP"];

const APPLICATION_DATA: &str = "Library/Application Support";

pub fn programs() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_handoff")).parent().unwrap()
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    /// Runs one more command.
    fn add(&mut self, command: &mut Command, input: &[u8]) {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
        // A program may rightly stop reading early.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        self.code = output.status.code();
        self.out += &String::from_utf8_lossy(&output.stdout);
        self.err += &String::from_utf8_lossy(&output.stderr);
    }
    /// Asserts the exit status, and that stderr has each of `words`.
    #[track_caller]
    pub fn fails(self, code: i32, words: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        has(&self.err, words);
        self
    }
}

#[track_caller]
pub fn has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "no {word:?} in:\n{text}");
    }
}

#[track_caller]
pub fn lacks(text: &str, words: &[&str]) {
    for word in words {
        assert!(!text.contains(word), "{word:?} is in:\n{text}");
    }
}

/// What a hook's reply tells the agent.
pub fn context(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

/// A token of a real shape, put together here so that no scanner flags the repository.
pub fn token() -> String {
    format!("gh{}_{}", 'p', "Q7w3E9r2T5y8".repeat(3))
}

pub struct World {
    _temp: TempDir,
    pub home: PathBuf,
    /// Where commands run.
    pub project: PathBuf,
}

/// A hook that fails says nothing and exits 0, so only its log tells failure from silence.
impl Drop for World {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.take_hook_errors(), "", "a hook logged an error");
        }
    }
}

impl World {
    /// Where both state and settings are. Every system is given the layout that macOS has.
    pub fn state_folder(&self) -> PathBuf {
        self.home.join(APPLICATION_DATA).join("handoff")
    }

    pub fn write_user_settings(&self, text: impl AsRef<[u8]>) {
        self.write(&format!("../{APPLICATION_DATA}/handoff/config.toml"), text);
    }

    /// Empties the hooks' error log, for a test that expects something in it.
    pub fn take_hook_errors(&self) -> String {
        let log = self.state_folder().join("errors.log");
        if !log.exists() {
            return String::new();
        }
        let errors = fs::read_to_string(&log).unwrap();
        fs::remove_file(log).unwrap();
        errors
    }

    /// An empty folder that is no repository.
    pub fn bare() -> Self {
        let temp = TempDir::new().unwrap();
        let home = dunce::canonicalize(temp.path()).unwrap();
        let world = Self { project: home.join("project"), home, _temp: temp };
        fs::create_dir(&world.project).unwrap();
        let git = "[user]\nname = T\nemail = t@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
        world.write("../.gitconfig", git);
        world
    }

    /// A repository with one commit on `main`.
    pub fn new() -> Self {
        let world = Self::bare();
        world.write("src/a.rs", (1..=40).map(|number| format!("{number}\n")).collect::<String>());
        world.write("src/b.rs", "b\n");
        world.sh("git init -q; git add -A; git commit -qm base");
        world
    }

    /// `~/bin` comes first on PATH, for stand-ins.
    #[expect(clippy::disallowed_methods, reason = "tests make their own environment")]
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let mut path = vec![self.home.join("bin"), programs().into()];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        command.current_dir(&self.project).env_clear();
        command.env("PATH", env::join_paths(path).unwrap()).env("HOME", &self.home);
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true").env("TZ", "UTC");
        for name in ["XDG_STATE_HOME", "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"] {
            command.env(name, self.home.join(APPLICATION_DATA));
        }
        if cfg!(windows) {
            command.env("USERPROFILE", &self.home);
            command.envs(
                env::vars().filter(|(name, _)| WINDOWS_NEEDS.contains(&&*name.to_uppercase())),
            );
        }
        command
    }

    /// Runs a script, which stops at the first command that fails.
    pub fn pipe(&self, script: &str, input: impl AsRef<[u8]>) -> Run {
        let mut run = Run { code: Some(0), out: String::new(), err: String::new() };
        let Some(commands) = plain_commands(script) else {
            run.add(self.command("sh").args(["-ec", script]), input.as_ref());
            return run;
        };
        for plain in commands {
            if run.code == Some(0) {
                let mut command = self.command(&plain.program);
                run.add(command.envs(plain.variables).args(plain.arguments), input.as_ref());
            }
        }
        run
    }

    pub fn run(&self, script: &str) -> Run {
        self.pipe(script, "")
    }

    /// Runs a script that must succeed, and returns its stdout.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.run(script).fails(0, &[]).out
    }

    #[track_caller]
    pub fn json(&self, script: &str) -> Value {
        let run = self.run(&format!("{script} --json"));
        serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{run:#?}"))
    }

    /// Saves a draft from stdin, and returns the note's id.
    #[track_caller]
    pub fn save(&self, flags: &str, draft: &str) -> String {
        let run = self.pipe(&format!("handoff save - --json {flags}"), draft).fails(0, &[]);
        serde_json::from_str::<Value>(&run.out).unwrap()["id"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn quick_save(&self, flags: &str, title: &str) -> String {
        self.save(flags, &format!("# {title}\n## Next steps\n- Go on with {title}\n"))
    }

    /// Runs `handoff` as a session's shell tool would, and returns its JSON.
    #[track_caller]
    pub fn as_session(&self, session: &str, arguments: &str) -> Value {
        // Where the store is github, the user is taken to approve of publishing.
        let publishes = arguments.starts_with("save") && self.exists("../bin/gh");
        let approval = if publishes { "--with-approval" } else { "" };
        self.json(&format!("CLAUDE_CODE_SESSION_ID={session} handoff {approval} {arguments}"))
    }

    /// Changes a file as a session's edit tool would.
    pub fn edit_as(&self, session: &str, path: &str) {
        let file = fs::OpenOptions::new().append(true).create(true).open(self.project.join(path));
        writeln!(file.unwrap(), "by {session}").unwrap();
        let call = json!({ "session_id": session, "tool_input": { "file_path": path } });
        self.replay("claude/PostToolUse-edit", call);
    }

    /// The titles of the open notes, in alphabetical order.
    pub fn open_titles(&self) -> Vec<String> {
        let mut titles: Vec<String> =
            serde_json::from_value(column(&self.json("handoff tracks"), "title")).unwrap();
        titles.sort();
        titles
    }

    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.project.join(path).exists()
    }

    /// Puts a shell script on PATH in place of a program.
    pub fn stand_in(&self, name: &str, script: &str) {
        // Written by a child, as a file that this process held open could not be run yet.
        self.pipe(
            &format!("mkdir -p ~/bin; cat > ~/bin/{name}; chmod +x ~/bin/{name}"),
            format!("#!/bin/sh\n{script}\n"),
        )
        .fails(0, &[]);
    }

    /// Puts a shell script on PATH in place of git. In it, `$GIT` is the real one.
    pub fn wrap_git(&self, script: &str) {
        let git = self.sh("command -v git");
        self.stand_in("git", &format!("GIT='{}'\n{script}", git.trim()));
    }

    /// A payload captured from a real host, moved to this project and session `s1`, then changed.
    pub fn payload(&self, name: &str, changes: Value) -> Value {
        let text = fs::read_to_string(format!(
            "{}/tests/payloads/{name}.json",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        let project = self.project.to_str().unwrap().replace('\\', r"\\");
        let mut payload: Value =
            serde_json::from_str(&text.replace("/home/user/project", &project)).unwrap();
        payload["session_id"] = "s1".into();
        // On a busy machine, a test may take a while between a commit and the hook that is told of it.
        payload["duration_ms"] = 60_000.into();
        payload.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        payload
    }

    #[track_caller]
    pub fn start(&self, session: &str) -> Value {
        self.replay("claude/SessionStart-startup", json!({ "session_id": session }))
            .of("session-start-reader")
    }

    /// Tells a hook that a shell command has succeeded, without running it.
    #[track_caller]
    pub fn after(&self, hook: &str, line: &str) -> Value {
        self.replay(
            "claude/PostToolUse-bash-commit-quiet",
            json!({ "tool_input": { "command": line } }),
        )
        .of(hook)
    }

    #[track_caller]
    pub fn stop(&self) -> Value {
        self.replay("claude/Stop-plain", json!({})).of("stop-offer")
    }

    /// "classification work advice", as `compare` gives them.
    #[track_caller]
    pub fn advised(&self, note: &str) -> String {
        let verdict = self.json(&format!("handoff compare {note}"));
        ["classification", "work", "advice"].map(|key| verdict[key].as_str().unwrap()).join(" ")
    }

    /// "classification work", as `compare` gives them.
    #[track_caller]
    pub fn verdict(&self, note: &str) -> String {
        let verdict = self.json(&format!("handoff compare {note}"));
        format!(
            "{} {}",
            verdict["classification"].as_str().unwrap(),
            verdict["work"].as_str().unwrap()
        )
    }
}

pub fn in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || work(index))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// One key of each object in an array.
pub fn column(array: &Value, key: &str) -> Value {
    array.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
