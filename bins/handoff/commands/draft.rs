use clap::Args;
use handoff_shared::model::text::{one_line, shell_word};
use handoff_shared::model::{Result, StoreKind};
use serde_json::json;

use super::report;
use crate::cli::{Global, NoteFlags, one_of};
use crate::output;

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
            let draft = notes.draft(self.note.options())?;
            let mut words = vec!["handoff".into(), "save".into(), draft.path.display().to_string()];
            words.extend(self.note.as_words());
            if self.prefer_store.is_some() && global.store.is_none() {
                words.extend(["--store".into(), notes.kind().to_string()]);
            }
            words.extend(global.as_words());
            let command = words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ");
            if global.json {
                output::json(&json!({
                    "path": draft.path.display().to_string(),
                    "save": command,
                    "track": draft.track,
                    "store": notes.kind(),
                    "replaces": draft.replaces.map(|header| report::note_json(&header, json!({}))),
                    "template": draft.template,
                }));
                return Ok(());
            }

            output::text(&format!("Write the draft to:\n  {}\nThen run:\n  {command}\n", draft.path.display()));
            output::text(&match &draft.replaces {
                Some(header) => format!("It replaces {}: {}.", notes.name(header), report::summary(header)),
                None => format!("It replaces nothing: track {} has no open note.", draft.track),
            });
            if notes.kind() == StoreKind::Github && self.note.output.is_none() {
                output::text("Saving publishes an issue, which everyone who can read the repository can read.");
            }
            for (heading, lines) in &draft.facts {
                output::text(&format!("{heading}:"));
                lines.iter().for_each(|line| output::text(&format!("  {}", one_line(line))));
            }
            output::text("\nReplace or delete every [fill in: ...]. Only the title and one next action are required.\n");
            output::text(draft.template.trim_end());
            Ok(())
        })
    }
}
