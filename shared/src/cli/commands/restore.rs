use serde_json::{Value, json};

use super::report;
use crate::cli::flags::Global;
use crate::cli::output::{self, BAD, BOLD, DIM, GOOD, PLAIN};
use crate::cli::restoring::request::Restore;
use crate::cli::restoring::run::{KeepSummary, Restored, list_keeps, restore_work};
use crate::lost_work::losses::{LostWork, all_losses};
use crate::model::text::{ago, clip, count, one_line};
use crate::model::{Error, Result, Time};

impl Restore {
    pub fn run(self, global: &Global) -> Result<()> {
        if self.list {
            return global.with_notes(|context, notes| {
                list(
                    global,
                    &all_losses(notes.context)?,
                    &list_keeps(context, &self.path)?,
                    context.now(),
                );
                Ok(())
            });
        }
        global.with_notes(|context, notes| {
            let restored = restore_work(notes, &self)?;
            if global.json {
                output::json(&as_json(&restored, self.dry_run));
            } else {
                print(&restored, self.dry_run, context.now());
            }
            match restored.conflicts.len() {
                0 => Ok(()),
                _ if restored.damaged() > 0 => Err(Error::failed(
                    format!("the kept copy of {} is damaged", count(restored.damaged(), "file")),
                    "An earlier keep may have a whole one: see `handoff restore --list`.",
                )),
                left => Err(Error::declined(
                    format!("{} had to be left alone", count(left, "file")),
                    "Add `--overwrite` to take the kept versions, which can be undone; or `--to DIR` to get them in a new folder.",
                )),
            }
        })
    }
}

fn as_json(restored: &Restored, dry_run: bool) -> Value {
    let changed = restored.changed.iter().map(|(path, how)| json!({ "path": path, "action": how }));
    let conflicts =
        restored.conflicts.iter().map(|(path, why)| json!({ "path": path, "why": why }));
    json!({
        "source": restored.source.as_ref().map(|(name, _)| name),
        "restored": Value::from_iter(changed),
        "conflicts": Value::from_iter(conflicts),
        "left_out": restored.left_out,
        "undo": restored.undo,
        "later": restored.later,
        "other_losses": report::losses_json(&restored.others),
        "elsewhere": Value::from_iter(restored.elsewhere.iter().map(|(path, place)| json!({ "path": path, "where": place }))),
        "dry_run": dry_run,
    })
}

fn print(restored: &Restored, dry_run: bool, now: Time) {
    match &restored.source {
        Some((source, at)) => output::text(&format!("From {source}, made {}:", ago(now - *at))),
        None if restored.others.is_empty() => output::text(
            "No lost work was found among this worktree's kept copies. `handoff restore --list` shows them all.",
        ),
        None => output::text("Nothing was restored."),
    }
    for (path, how) in &restored.changed {
        let how = if dry_run { format!("  would be {how:<9}") } else { format!("  {how:<9}") };
        output::styled(&[(GOOD, &how), (PLAIN, &one_line(path))]);
    }
    for (path, why) in &restored.conflicts {
        output::styled(&[(BAD, "  left     "), (PLAIN, &format!("{}: {why}", one_line(path)))]);
    }
    if restored.source.is_some() && restored.changed.is_empty() && restored.conflicts.is_empty() {
        output::text("  The files have this work already.");
    }
    if !restored.left_out.is_empty() {
        output::text(&format!("Not restored: {}.", one_line(&restored.left_out.join("; "))));
    }
    for (path, place) in restored.elsewhere.iter().take(20) {
        output::text(&one_line(&format!("The work on {path} is {place}.")));
    }
    for loss in restored.others.iter().take(5) {
        output::text(&one_line(&not_taken(loss, now)));
    }
    if let more @ 1.. = restored.others.len().saturating_sub(5) {
        output::text(&format!("`handoff restore --list` shows {more} more."));
    }
    match &restored.undo {
        Some(id) => output::text(&format!("To undo this: `handoff restore --at {id}`.")),
        None if dry_run && restored.source.is_some() => output::text("Nothing was changed."),
        None => {}
    }
}

fn not_taken(loss: &LostWork, now: Time) -> String {
    let what = format!("{}, kept {}", loss.files(), ago(now - loss.kept_at));
    match &loss.branch {
        _ if loss.meant => {
            format!("Discarded on purpose: {what}. `handoff restore --path FILE` takes it.")
        }
        Some(branch) if loss.worktree_removed => {
            format!(
                "Lost with its worktree: {what}. `handoff restore` takes it on branch {branch}, and `--at {}` here.",
                loss.keep
            )
        }
        _ => format!(
            "Also lost: {what}. `handoff restore` again, or with `--at {}`, takes it.",
            loss.keep
        ),
    }
}

fn list(global: &Global, losses: &[LostWork], keeps: &[KeepSummary], now: Time) {
    if global.json {
        let json = keeps.iter().map(|keep| {
            let own = losses.iter().filter(|loss| loss.keep == keep.id);
            let lost: Vec<_> = own.flat_map(|loss| &loss.paths).collect();
            json!({ "lost": lost, "id": keep.id, "at": keep.at, "occasion": keep.occasion, "branch": keep.branch, "paths": keep.paths, "left_out": keep.left_out })
        });
        return output::json(&json.collect());
    }
    if !losses.is_empty() {
        let mut rows =
            vec![["LOST FROM", "KEPT", "HOW", "FILES"].map(|name| (DIM, name.into())).into()];
        for loss in losses {
            let how = match &loss.command {
                _ if loss.meant => "on purpose".into(),
                Some(command) => clip(command, 30),
                None if loss.worktree_removed => "worktree removed".into(),
                None => "-".into(),
            };
            let cells = [ago(now - loss.kept_at), how, loss.files()].map(|text| (PLAIN, text));
            rows.push([&[(BAD, loss.keep.clone())][..], &cells].concat());
        }
        output::table(rows);
        output::text("");
    }
    if keeps.is_empty() {
        return output::text("Nothing is kept.");
    }
    let mut rows =
        vec![["ID", "KEPT", "AT", "BRANCH", "FILES"].map(|name| (DIM, name.into())).into()];
    for keep in keeps {
        let mut files = format!("{}: {}", keep.paths.len(), clip(&keep.paths.join(", "), 60));
        if !keep.left_out.is_empty() {
            files += &format!("; not {}", clip(&keep.left_out.join("; "), 80));
        }
        let branch = keep.branch.clone().unwrap_or("-".into());
        rows.push(vec![
            (BOLD, keep.id.clone()),
            (PLAIN, ago(now - keep.at)),
            (PLAIN, keep.occasion.into()),
            (PLAIN, branch),
            (PLAIN, files),
        ]);
    }
    output::table(rows);
}
