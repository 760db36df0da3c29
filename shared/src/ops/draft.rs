use std::path::PathBuf;

use super::resume::freshness;
use super::{Notes, Options};
use crate::disk;
use crate::model::text::{ago, clip, some_of};
use crate::model::{Header, Result, Track};
use crate::note::{carry, template};
use crate::session::{Activity, JournalRecord};

#[derive(Debug)]
#[non_exhaustive]
pub struct Draft {
    /// Where to write it. The file does not exist yet.
    pub path: PathBuf,
    pub track: Track,
    pub replaces: Option<Header>,
    /// What is known already and need not be written, as headed lists.
    pub facts: Vec<(&'static str, Vec<String>)>,
    pub template: String,
}

impl Notes<'_> {
    pub fn draft(&self, options: Options) -> Result<Draft> {
        self.keep_to_one_store()?;
        let project = self.project;
        let track = self.track_to_write()?;
        let open = self.open_on(&track)?;
        let previous = open.as_ref().map(|note| &note.header);

        let records = JournalRecord::recent(project);
        let in_round = self.this_round(previous);
        let round = Activity::of(records.iter().filter(|record| in_round(record)));
        let tree = self.tree();
        let checks = self.checks(tree.as_ref(), &records, previous).into_iter().map(|check| {
            let age = ago(project.now() - check.ran_at);
            format!(
                "`{}`: {}, {age}, {}",
                check.command,
                check.result(),
                freshness(tree.as_ref(), &check)
            )
        });
        let carried = open.iter().flat_map(|note| carry::open_items(&note.sections));
        let dirty = project
            .repo
            .iter()
            .flat_map(|repo| repo.status())
            .flat_map(|status| status.changes.keys());
        let list = |names: String| Vec::from_iter(Some(names).filter(|names| !names.is_empty()));
        let active = self.active_tasks();
        let template = template::template(options.detail, options.audience, !active.is_empty());
        let mut facts = vec![
            ("Repository", vec![self.position().unwrap_or_else(|error| error.cause)]),
            ("Uncommitted", list(some_of(dirty, 20))),
            ("Edited in this round", list(some_of(&round.files, 20))),
            ("Committed in this round", round.commits.into_iter().take(10).collect()),
            ("Recorded checks, which save adds", checks.collect()),
            (
                "Carried forward unless you pass --resolve ID",
                carried.map(|item| format!("[{}] {}", item.id, clip(&item.text, 200))).collect(),
            ),
            (
                "Parked decisions, to put to the user",
                self.store
                    .parked()?
                    .lines()
                    .filter(|l| !l.is_empty())
                    .map(|l| l.trim_start_matches("- ").into())
                    .collect(),
            ),
            ("Active in .tasks/STATUS.md", active),
        ];
        facts.retain(|(_, lines)| !lines.is_empty());

        let folder = project.drafts_folder();
        disk::confine(&project.root, &folder)?;
        disk::create_ignored_folder(&folder)?;
        let path = folder.join(format!(
            "{}-{}.md",
            project.now().format("%Y%m%d-%H%M%S"),
            std::process::id()
        ));
        Ok(Draft { path, track, replaces: previous.cloned(), facts, template })
    }

    fn active_tasks(&self) -> Vec<String> {
        let board =
            self.project.read(&disk::any_case(&self.project.root.join(".tasks"), "STATUS.md"));
        // A line that has the other colours too is the board's legend.
        let is_active = |line: &&str| line.contains('🔴') && !line.contains(['🟡', '🟢', '⚪']);
        board
            .ok()
            .flatten()
            .unwrap_or_default()
            .lines()
            .filter(is_active)
            .take(10)
            .map(|line| clip(line, 160))
            .collect()
    }
}
