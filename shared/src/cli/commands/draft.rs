use clap::Args;
use serde_json::json;

use super::report;
use crate::approval;
use crate::cli::draft_facts::{DraftFacts, prepare_draft};
use crate::cli::flags::{Caller, Global};
use crate::cli::output;
use crate::model::text::{clip, one_line, shell_word};
use crate::model::{Result, StoreKind};
use crate::notes::Notes;
use crate::notes::request::{NoteFlags, one_of};

/// How many other tracks are offered.
const OFFERED: usize = 4;

/// Print a template for a note, what is already known, and how to save it
#[derive(Args)]
#[command(after_help = "Example:\n  handoff draft --for agent --compact")]
pub struct Draft {
    #[command(flatten)]
    note: NoteFlags,
    /// The store to begin if the project has none yet
    #[arg(long, value_name = "STORE", value_parser = one_of::<StoreKind>(StoreKind::WORDS))]
    prefer_store: Option<StoreKind>,
}

impl Draft {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut scope = global.scope();
        scope.preferred = self.prefer_store;
        global.with_scope(scope, |_, notes| {
            let draft = prepare_draft(notes, &self.note)?;
            let command = self.save_command(global, notes, &draft);
            if global.json {
                output::json(&json!({
                    "path": draft.path.display().to_string(),
                    "save": command,
                    "track": (!draft.starts_a_track).then_some(&draft.track),
                    "why": draft.why,
                    "store": notes.kind,
                    "replaces": draft.replaces.map(|header| report::note_json(&header, json!({}))),
                    "template": draft.template,
                }));
                return Ok(());
            }

            output::text(&format!("Write the draft to:\n  {}\nThen run:\n  {command}\n", draft.path.display()));
            print_placement(&draft);
            if notes.kind == StoreKind::Github && self.note.output.is_none() {
                output::text("Saving publishes an issue, which everyone who can read the repository can read.");
            }
            for (heading, lines) in &draft.facts {
                output::text(&format!("{heading}:"));
                for line in lines {
                    output::text(&format!("  {}", one_line(line)));
                }
            }
            output::text("\nFill in or delete each part. Only a title and a next action are required.\n");
            output::text(draft.template.trim_end());
            Ok(())
        })
    }

    /// It names the track, so that the note goes where its author was told it would.
    fn save_command(&self, global: &Global, notes: &Notes, draft: &DraftFacts) -> String {
        let needs_approval = match global.caller {
            Caller::Person => false,
            Caller::Agent => true,
            Caller::UnaskedAgent(_) => {
                self.note.include_diff
                    || self.note.output.is_some()
                    || notes.kind == StoreKind::Github
            }
        };
        let mut words = vec!["handoff".into()];
        words.extend(needs_approval.then(|| approval::FLAG.into()));
        words.extend(["save".into(), draft.path.display().to_string()]);
        words.extend(self.note.as_words());
        if draft.starts_a_track {
            words.push("--new".into());
        } else if draft.others.is_some() || global.track.is_some() {
            words.extend(["--track".into(), draft.track.to_string()]);
        }
        if draft.is_private && self.note.output.is_none() {
            words.push("--private".into());
        }
        if self.prefer_store.is_some() && global.store.is_none() {
            words.extend(["--store".into(), notes.kind.to_string()]);
        }
        words.extend(global.store_words());
        words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }
}

fn print_placement(draft: &DraftFacts) {
    let DraftFacts { track, why, .. } = draft;
    output::text(&match &draft.replaces {
        Some(header) => {
            format!("It replaces \"{}\" on track {track}, because {why}.", clip(&header.title, 80))
        }
        None if draft.starts_a_track => {
            format!("It starts a new track and replaces nothing, because {why}.")
        }
        None => format!("It replaces nothing: track {track} has no open note."),
    });
    let Some(others) = &draft.others else { return };
    if draft.replaces.is_some() {
        output::text(&format!("If this is other work, pass --new in place of --track {track}."));
    }
    for header in others.iter().take(OFFERED) {
        let title = clip(&header.title, 80);
        output::text(&format!(
            "If it continues \"{title}\", pass --track {} instead.",
            header.track
        ));
    }
}
