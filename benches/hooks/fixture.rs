//! A repository of a given size, with a home folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::measure::Case;

pub struct Fixture(TempDir);

#[expect(clippy::disallowed_methods, reason = "the benchmark makes its own environment")]
fn search_path() -> Vec<PathBuf> {
    let programs = Path::new(env!("CARGO_BIN_EXE_handoff")).parent().unwrap().to_owned();
    std::iter::once(programs).chain(env::split_paths(&env::var_os("PATH").unwrap())).collect()
}

impl Fixture {
    pub fn new(files: usize) -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        for number in 0..files {
            let folder = fixture.project().join(format!("d{}", number / 100));
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(format!("f{number}")), format!("{}\n", number % 50)).unwrap();
        }
        // Git reads a file again if it is as new as the index, so the files are left to age.
        fixture.sh("git config --global user.name T; git config --global user.email t@example.com
            git config --global gc.auto 0; git init -q -b main; git remote add origin https://example.com/a/b
            sleep 1; git add -A; git commit -qm base; git switch -qc feat; echo x >> d0/f0; git commit -qam work; sleep 1; git status -s");
        fixture
    }

    pub fn home(&self) -> &Path {
        self.0.path()
    }

    pub fn project(&self) -> PathBuf {
        self.home().join("project")
    }

    pub fn find(&self, name: &str) -> Option<PathBuf> {
        search_path().into_iter().map(|folder| folder.join(name)).find(|path| path.is_file())
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = std::process::Command::new(program);
        command.current_dir(self.project()).env_clear().env("HOME", self.home());
        command.env("PATH", env::join_paths(search_path()).unwrap());
        command
    }

    pub fn sh(&self, script: &str) {
        let output = self.command(Path::new("/bin/sh")).args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
    }

    pub fn case(&self, name: &str, program: &str, args: &[&str], mut payload: Value) -> Case<'_> {
        payload["cwd"] = self.project().to_str().into();
        payload["session_id"] = "bench".into();
        let program = self.find(program).unwrap_or_else(|| panic!("{program} is not on PATH"));
        let args = args.iter().map(|arg| (*arg).into()).collect();
        Case {
            name: name.into(),
            fixture: self,
            program,
            args,
            input: payload.to_string(),
            says: "",
            before: "",
        }
    }

    pub fn git_status(&self) -> Case<'_> {
        Case {
            says: "On branch",
            ..self.case("git status -uall", "git", &["status", "-uall"], json!({}))
        }
    }

    pub fn session_start(&self, name: &str) -> Case<'_> {
        Case {
            says: "the work is intact",
            ..self.case(name, "session-start-reader", &[], json!({ "source": "startup" }))
        }
    }

    /// Saves `count` rounds, each with one uncommitted relevant file, and commits none of them.
    pub fn save_rounds(&self, store: &str, count: usize) {
        self.sh(&format!(
            "echo wip >> d0/f1; for n in $(seq {count}); do
             {{ echo \"# Round $n\"; for h in Next Decisions Constraints State; do echo \"## $h\"
                seq -f '- Item %g, which is about as long as a line in a real note tends to be.' 8; done
             }} | handoff save - --store {store} --relevant d0/f1 --relevant d0/f2; done"
        ));
    }
}
