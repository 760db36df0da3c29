//! `handoff status`, which a bare `handoff` is too.

use std::path::Path;

use clap::Args;
use serde_json::{Value, json};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::report;
use crate::cli::flags::Global;
use crate::cli::output::{self, BAD, BOLD, DIM, DOUBTFUL, GOOD, PLAIN};
use crate::context::{Context, Search};
use crate::environment::Environment;
use crate::model::text::{ago, clip, count, one_line};
use crate::model::{Result, Status};
use crate::status::{Board, Row, RowState, pull_requests};

const COLUMNS: usize = 80;
const INDENT: &str = "         ";

/// Show what every agent has left, with what needs you first
#[derive(Args, Default)]
#[command(after_help = "Example:\n  handoff status --all")]
pub struct ShowStatus {
    /// Every project that this machine has seen, as outside a repository
    #[arg(long)]
    all: bool,
}

/// This repository's rows, or outside one, every project's. The second is whether it is that.
pub fn board_for(global: &Global, all: bool) -> Result<(Board, bool)> {
    let env = global.environment();
    let context = Context::open_leniently(env.clone(), Search::Nearest, None)?;
    match all || context.repo.is_none() {
        true => Ok((Board::of_every_project(&env)?, true)),
        false => Ok((Board::of_a_repository(&context)?, false)),
    }
}

/// A row of this repository's, or failing that, of any project's.
pub fn row_named(global: &Global, name: &str) -> Result<Option<Row>> {
    let (mut board, is_everywhere) = board_for(global, false)?;
    match board.take_named(name)? {
        // The name of a branch here, such as `main`, must not reach into another project.
        None if !is_everywhere => {
            let is_a_branch_here = global.context()?.repository()?.local_tip(name)?.is_some();
            if is_a_branch_here { Ok(None) } else { board_for(global, true)?.0.take_named(name) }
        }
        found => Ok(found),
    }
}

impl ShowStatus {
    pub fn run(self, global: &Global) -> Result<()> {
        let (env, (board, is_everywhere)) = (global.environment(), board_for(global, self.all)?);
        let board = board.with_pull_requests(&env);
        if global.json {
            output::json(&board.rows.iter().map(as_json).collect());
            for warning in &board.warnings {
                output::warning(warning);
            }
        } else {
            print(&board, &env, is_everywhere);
        }
        Ok(())
    }
}

pub fn as_json(row: &Row) -> Value {
    json!({
        "name": row.name,
        "state": row.state(),
        "project": row.project.display().to_string(),
        "path": row.path.display().to_string(),
        "branch": row.branch,
        "host": row.session().map(|it| it.conversation.host),
        "session": row.session().map(|it| &it.id),
        "last_active": row.last_active,
        "request": row.request,
        "reply": row.reply,
        "note": row.note.as_ref().map(|note| report::note_json(&note.header, json!({}))),
        "uncommitted": row.uncommitted,
        "unpushed": row.unpushed,
        "pull_request": pull_requests::as_json(row.pull_request.as_ref()),
        "runs": row.tasks.len(),
        "failing": row.failing,
        "lost": report::losses_json(&row.lost),
    })
}

pub fn print(board: &Board, env: &Environment, is_everywhere: bool) {
    if !board.rows.is_empty() || !board.last_issues.is_empty() {
        output::quoted(|| {
            for row in &board.rows {
                print_row(row, env);
            }
            for (root, issue) in &board.last_issues {
                output::text(&to_width(
                    &format!("{}: last seen {issue}", short_path(root, env)),
                    COLUMNS,
                ));
            }
        });
        output::styled(&[(
            DIM,
            "`handoff go NAME` takes one up, and `handoff close NAME` dismisses it.",
        )]);
    } else if is_everywhere {
        output::text(
            "No agent has left anything that needs you.\nIf one should have, `handoff doctor` checks that the hooks are wired.",
        );
    } else {
        output::text(
            "No agent has left anything here that needs you.\n`handoff status --all` shows every project, and `handoff resume` the last task.",
        );
    }
    for warning in &board.warnings {
        output::warning(warning);
    }
}

fn print_row(row: &Row, env: &Environment) {
    let Some(state) = row.state() else { return };
    let style = match state {
        RowState::Waiting => DOUBTFUL,
        RowState::CutOff => BAD,
        RowState::Running | RowState::Landed => GOOD,
        RowState::Open => BOLD,
    };
    let room = COLUMNS - INDENT.len();
    let host = row
        .session()
        .map_or(String::new(), |it| format!(" in {}", it.conversation.host.product_name()));
    let (name, when) = (one_line(&row.name), format!("{}{host}", ago(env.now() - row.last_active)));
    // A name is never cut, since it is there to be typed.
    let gap =
        if name.width() + 2 + when.width() <= room { "  ".into() } else { format!("\n{INDENT}") };
    output::styled(&[(style, &format!("{state:<9}")), (BOLD, &name), (DIM, &(gap + &when))]);
    let line = |style, label: &str, text: String| {
        output::styled(&[(PLAIN, INDENT), (DIM, label), (style, &text)])
    };
    let gone = if row.path.exists() { "" } else { " (removed)" };
    line(DIM, "", from_the_end(&(short_path(&row.path, env) + gone), room));
    if let Some(request) = &row.request {
        line(PLAIN, "You:   ", to_width(request, room - 7));
    }
    if let Some(reply) = &row.reply {
        line(PLAIN, "Agent: ", from_the_end(reply, room - 7));
    }
    if let Some(note) = &row.note {
        let by = note.other_author.as_ref().map_or(String::new(), |name| format!(" (by {name})"));
        let next =
            note.next_action.as_ref().map_or(String::new(), |action| format!(". Next: {action}"));
        line(PLAIN, "Note:  ", to_width(&format!("{}{by}{next}", note.header.title), room - 7));
    }
    let mut lines = Vec::<String>::new();
    for part in what_is_left(row).iter().map(|part| to_width(part, room)) {
        match lines.last_mut().filter(|last| last.width() + 2 + part.width() <= room) {
            Some(last) => *last += &format!(", {part}"),
            None => lines.push(part),
        }
    }
    for text in lines {
        line(PLAIN, "", text);
    }
    output::text("");
}

/// What it has left, in a few words each.
pub fn what_is_left(row: &Row) -> Vec<String> {
    let mut parts = Vec::from_iter(row.cut_off.map(|how| format!("it {how}")));
    parts.extend(
        row.note
            .as_ref()
            .filter(|it| it.header.status == Status::Blocked)
            .map(|_| "its note is blocked".into()),
    );
    parts.extend(
        (row.tasks.len() > 1).then(|| {
            format!("{}, {}", count(row.tasks.len(), "run"), count(row.commits, "commit"))
        }),
    );
    parts.extend((row.uncommitted > 0).then(|| count(row.uncommitted, "uncommitted file")));
    parts.extend((row.unpushed > 0).then(|| count(row.unpushed, "unpushed commit")));
    match &row.pull_request {
        Some(Ok(pull_request)) => parts.push(pull_request.in_words()),
        _ if row.has_landed() => parts.push("its branch is merged".into()),
        _ => parts.extend(row.is_unmerged.then(|| "not merged".into())),
    }
    parts.extend(
        row.failing.iter().take(2).map(|command| format!("`{}` failing", clip(command, 40))),
    );
    parts.extend(
        row.lost
            .iter()
            .take(2)
            .flat_map(|loss| [format!("lost changes to {}", loss.files()), loss.remedy()]),
    );
    parts
}

fn short_path(path: &Path, env: &Environment) -> String {
    match env.home.as_ref().and_then(|home| path.strip_prefix(home).ok()) {
        Some(below) => Path::new("~").join(below).display().to_string(),
        None => path.display().to_string(),
    }
}

/// As many of the characters as fit in that many columns, with a mark if that is not all.
fn fitted(chars: impl Iterator<Item = char> + Clone, columns: usize) -> Vec<char> {
    let width = |c: char| c.width().unwrap_or(0);
    if chars.clone().map(width).sum::<usize>() <= columns {
        return chars.collect();
    }
    let mut used = 0;
    let fitting = chars.take_while(|c| {
        used += width(*c);
        used < columns
    });
    fitting.chain(['…']).collect()
}

pub fn to_width(text: &str, columns: usize) -> String {
    fitted(one_line(text).chars(), columns).into_iter().collect()
}

fn from_the_end(text: &str, columns: usize) -> String {
    fitted(one_line(text).chars().rev(), columns).into_iter().rev().collect()
}
