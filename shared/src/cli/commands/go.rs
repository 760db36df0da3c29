//! `handoff go`: starts a host on a row of `status`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::status::{board_for, row_named, to_width};
use crate::cli::flags::Global;
use crate::cli::output;
use crate::context::Context;
use crate::history::Session;
use crate::install::machine;
use crate::model::text::{clip, shell_word};
use crate::model::{Error, Host, Result};
use crate::notes::request::one_of;
use crate::session::{PendingLaunch, WorktreeState};
use crate::status::{Row, RowState};
use crate::{process, runner};

/// Start the agent on a row of `status`, in its worktree
#[derive(Args)]
#[command(
    after_help = "Examples:\n  handoff go lexer\n  handoff go lexer --in codex -- 'Use nom, and go on'"
)]
pub struct Go {
    /// A name from `status` [default: this worktree's only row, or else your choice]
    name: Option<String>,
    /// The agent to start [default: the one that it last ran in]
    #[arg(long = "in", value_name = "HOST", ignore_case = true, value_parser = one_of::<Host>(&["claude", "codex", "gemini", "copilot", "qwen"]))]
    host: Option<Host>,
    /// Start a new session that is briefed on the task, and do not reopen the old one
    #[arg(long)]
    fresh: bool,
    /// Print the folder and the command, and start nothing
    #[arg(long)]
    dry_run: bool,
    /// What to say to the agent [default: nothing to a session that is reopened, and "go on" to a new one]
    #[arg(last = true)]
    prompt: Vec<String>,
}

impl Go {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
        let row = match &self.name {
            Some(name) => row_named(global, name)?.ok_or_else(|| {
                Error::declined(
                    format!("no row is called `{}`", clip(name, 80)),
                    "`handoff status --all` lists them.",
                )
            })?,
            None => choose(global)?,
        };
        let there = place_of(global, &row)?;
        let host = self.host_for(&row)?;
        let line = host.dialect().command_line.as_ref().ok_or_else(|| no_such_program(host))?;
        let prompt = Some(self.prompt.join(" ")).filter(|it| !it.trim().is_empty());
        let reopened = row.session().filter(|session| {
            let it = &session.conversation;
            !self.fresh
                && it.host == host
                && !it.is_imported
                && (prompt.is_none() || line.resumes_with_a_prompt)
        });
        let folder =
            reopened.map_or(Ok(row.path.clone()), |session| folder_to_reopen_in(&row, session))?;
        let words = match reopened {
            Some(session) => line.words(Some(&session.id), prompt.as_deref()),
            None => line.words(None, Some(prompt.as_deref().unwrap_or("go on"))),
        };
        let program = machine::on_path(line.program);
        if self.dry_run {
            let typed = Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ");
            match global.json {
                true => output::json(
                    &json!({ "name": row.name, "path": folder.display().to_string(), "command": words, "dry_run": true }),
                ),
                false => output::text(&format!(
                    "cd {} && {typed}",
                    shell_word(&folder.to_string_lossy())
                )),
            }
            if program.is_none() {
                output::warning(&no_such_program(host).to_string());
            }
            return Ok(ExitCode::SUCCESS);
        }
        let program = program.ok_or_else(|| no_such_program(host))?;
        if reopened.is_some() {
            let fresh = format!("handoff go {} --fresh", shell_word(&row.name));
            output::aside(&format!(
                "Reopening {} in {}. If it has lost the session, run `{fresh}`.",
                row.name,
                host.product_name()
            ));
        } else {
            let (task, track) = (
                row.tasks.first().map(|it| it.id.clone()),
                row.note.as_ref().map(|it| it.header.track.clone()),
            );
            WorktreeState::update(&there, |it| {
                it.launches.push(PendingLaunch {
                    host: host.to_string(),
                    at: there.now(),
                    task,
                    track,
                })
            })?;
        }
        let mut command = process::command(&program);
        command.args(&words[1..]).current_dir(&folder).env("PWD", &folder);
        process::hand_over_to(&mut command).map_err(Error::io("run", &program))
    }

    /// A note that was saved at a terminal names none, so it gets the first that is installed.
    fn host_for(&self, row: &Row) -> Result<Host> {
        let last = row.session().map(|it| it.conversation.host).or(row
            .note
            .as_ref()
            .map(|it| it.saved_in)
            .filter(|it| *it != Host::Generic));
        let is_installed = |host: &Host| {
            host.dialect()
                .command_line
                .as_ref()
                .is_some_and(|it| machine::on_path(it.program).is_some())
        };
        let installed =
            || Host::WORDS.iter().filter_map(|word| word.parse().ok()).find(is_installed);
        self.host.or(last).or_else(installed).ok_or_else(|| no_such_program(Host::Claude))
    }
}

fn no_such_program(host: Host) -> Error {
    let other = "name another agent with `--in claude`, `codex`, `gemini`, `copilot` or `qwen`";
    match &host.dialect().command_line {
        Some(line) => Error::declined(
            format!("`{}` is not on PATH", line.program),
            format!("Install {}, or {other}.", host.product_name()),
        ),
        None => Error::declined(
            format!("{} cannot be started from here", host.product_name()),
            format!("Open it yourself, or {other}."),
        ),
    }
}

/// The row's worktree, if that is there and has the row's branch.
fn place_of(global: &Global, row: &Row) -> Result<Context> {
    let quoted = |path: &Path| shell_word(&path.to_string_lossy());
    let branch = row.branch.as_deref().map_or("--detach".into(), shell_word);
    if !row.path.join(".git").exists() && row.path != row.project {
        let command =
            format!("git -C {} worktree add {} {branch}", quoted(&row.project), quoted(&row.path));
        let hint = format!(
            "Run `git worktree prune` if git still lists it, then `{command}`, and this again."
        );
        return Err(Error::declined(format!("the worktree of {} has gone", row.name), hint));
    }
    let there = Context::of_folder(&global.environment(), &row.path)?;
    let has_the_branch = there
        .repo
        .as_ref()
        .zip(row.branch.as_ref())
        .map(|(repo, name)| repo.local_tip(name))
        .transpose()?
        .flatten()
        .is_some();
    if !row.is_checked_out && has_the_branch {
        let cause = format!("{} is about branch {branch}, which is not checked out", row.name);
        return Err(Error::declined(
            cause,
            format!("Run `git -C {} switch {branch}`, and this again.", quoted(&row.path)),
        ));
    }
    Ok(there)
}

/// Hosts file a session under the folder that it was started in.
fn folder_to_reopen_in(row: &Row, session: &Session) -> Result<PathBuf> {
    let conversation = &session.conversation;
    if conversation.had_its_transcript
        && conversation.transcript.as_ref().is_some_and(|path| !path.exists())
    {
        let hint = format!(
            "`handoff go {} --fresh` starts a new one that is briefed on the task.",
            shell_word(&row.name)
        );
        return Err(Error::declined(
            format!("{} no longer has that session", conversation.host.product_name()),
            hint,
        ));
    }
    let began_in = conversation
        .began_in
        .clone()
        .filter(|folder| folder.starts_with(&row.path) && folder.is_dir());
    Ok(began_in.unwrap_or(row.path.clone()))
}

fn choose(global: &Global) -> Result<Row> {
    let (mut rows, here) =
        (board_for(global, false)?.0.rows, Context::root_around(&global.environment().cwd)?);
    let is_here = |row: &Row| row.path == here && row.is_checked_out;
    if rows.iter().filter(|row| is_here(row)).count() == 1 {
        rows.retain(is_here);
        return Ok(rows.remove(0));
    }
    if rows.is_empty() {
        return Err(Error::declined(
            "no agent has left anything here to go on with",
            "`handoff status --all` shows every project.",
        ));
    }
    let lines = Vec::from_iter(rows.iter().map(|row| {
        let about = row
            .request
            .as_ref()
            .or(row.note.as_ref().map(|note| &note.header.title))
            .map_or("", String::as_str);
        to_width(
            &format!("{} ({}): {about}", row.name, row.state().map_or("", RowState::as_str)),
            76,
        )
    }));
    if !runner::has_a_terminal() {
        return Err(Error::declined(
            format!("these could be meant:\n  {}", lines.join("\n  ")),
            "Name one: `handoff go NAME`.",
        ));
    }
    let picker = dialoguer::Select::new().with_prompt("Go on with").items(&lines).default(0);
    match picker.interact_opt().map_err(|error| {
        Error::failed(format!("cannot ask which: {error}"), "Name one: `handoff go NAME`.")
    })? {
        Some(index) => Ok(rows.remove(index)),
        None => Err(Error::declined("nothing was chosen", "`handoff status` shows more of each.")),
    }
}
