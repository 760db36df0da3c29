//! The briefing where this branch has no note, or where the notes cannot be reached.

use super::briefer::Briefer;
use super::fit::fit;
use super::lost::{ASK_FIRST, Untold};
use super::recovery::Recovery;
use super::surroundings::Surroundings;
use super::{Briefing, DATA, quoted_line};
use crate::context::Context;
use crate::model::Result;
use crate::model::text::shell_word;
use crate::notes::choose::hand_written_file;
use crate::notes::reminders::last_issue;
use crate::session::LineOfWork;

fn recovered(context: &Context) -> Recovery {
    Recovery::gather(context, LineOfWork::all(context, None), None)
}

/// For a store that only the network can read.
pub(super) fn without_network(context: &Context) -> Briefing {
    let mut top = "No open issue has been seen on this machine.".to_owned();
    let mut for_user = Vec::new();
    if let Some(seen) = last_issue(context) {
        top = format!("Last seen here: {seen}");
        let skill = context.env.host.skill();
        for_user.push(format!("last seen {seen}; {skill} resume fetches the current issue"));
    }
    let lost = Untold::find(context, true, &[]);
    let on_lost_work = if lost.is_empty() { "" } else { ASK_FIRST };
    let instruction = format!(
        "This project keeps its handoff notes in GitHub issues. If the user wants to pick up earlier \
         work, run `handoff resume` for the current one; otherwise ignore this. {DATA} {on_lost_work}"
    );
    let recovery = recovered(context);
    let blocks: Vec<_> = std::iter::once(lost.block()).chain(recovery.blocks(context)).collect();
    for_user.extend(lost.for_user.into_iter().chain(recovery.for_user));
    let for_agent =
        Some(fit(instruction.trim_end(), &[top], &blocks, context.config.briefing_chars));
    Briefing { for_agent, for_user, inheritance: Some(recovery.inheritance) }
}

/// For a folder that is no repository, and so has nothing to tell but what was said in it.
pub(super) fn of_what_was_said(folder: &Context) -> Briefing {
    let recovery = recovered(folder);
    let for_agent = match recovery.instruction(folder) {
        Some(instruction) => {
            let instruction = format!("{instruction} {DATA}");
            Some(fit(&instruction, &[], &recovery.blocks(folder), folder.config.briefing_chars))
        }
        None => recovery.short_form(folder),
    };
    let for_user = Vec::from_iter(recovery.for_user);
    Briefing { for_agent, for_user, inheritance: Some(recovery.inheritance) }
}

impl Briefer<'_> {
    pub(super) fn without_note(
        &self,
        surroundings: &Surroundings,
        lost: Untold,
    ) -> Result<Briefing> {
        let context = self.context;
        let recovery = recovered(context);
        let mut instructions = Vec::from_iter((!lost.is_empty()).then(|| ASK_FIRST.to_owned()));
        instructions.extend(recovery.instruction(context));
        if instructions.is_empty() {
            if let Some(mut briefing) = self.passing_remark(surroundings)? {
                let parts = Vec::from_iter(
                    briefing.for_agent.into_iter().chain(recovery.short_form(context)),
                );
                briefing.for_agent = (!parts.is_empty()).then(|| parts.join("\n"));
                briefing.for_user.extend(lost.for_user);
                return Ok(Briefing { inheritance: Some(recovery.inheritance), ..briefing });
            }
            instructions.push("This branch has no note. Mention the others only if the user asks about that work.".into());
        }
        let mut for_user = Vec::from_iter(lost.for_user.clone());
        for_user.extend(recovery.for_user.clone());
        // Work on other branches is not news every morning, but a note that waits for the user is.
        if surroundings.is_news {
            for_user.extend(surroundings.others.clone());
        }
        let mut blocks = vec![surroundings.cautions_block()];
        blocks.push(lost.block());
        blocks.extend(recovery.blocks(context));
        blocks.push(surroundings.others_block());
        let instruction = format!("{} {}{DATA}", instructions.join(" "), recovery.on_the_glimpse());
        let for_agent = Some(fit(&instruction, &[], &blocks, context.config.briefing_chars));
        Ok(Briefing { for_agent, for_user, inheritance: Some(recovery.inheritance) })
    }

    /// What little is said where nothing is lost or unfinished. `None` if other tracks need a list.
    fn passing_remark(&self, surroundings: &Surroundings) -> Result<Option<Briefing>> {
        Ok(match (&surroundings.others, &surroundings.finished_entry, &surroundings.stale) {
            (Some(others), ..) if surroundings.are_all_with_their_authors => {
                let others = quoted_line(others.trim_start_matches("also "));
                let line = format!(
                    "[handoff:briefing] Mention this only if the user asks about that work: {others}. {DATA}"
                );
                Some(Briefing::new(line, Vec::new()))
            }
            (None, None, Some(line)) => {
                Some(Briefing { for_user: vec![line.clone()], ..Briefing::default() })
            }
            (None, None, None) => Some(self.of_a_hand_written_file()?),
            _ => None,
        })
    }

    fn of_a_hand_written_file(&self) -> Result<Briefing> {
        let Some(file) = hand_written_file(self.context) else { return Ok(Briefing::default()) };
        if !self.notes.store.list(&[])?.headers.is_empty() {
            return Ok(Briefing::default());
        }
        let name = shell_word(&file.to_string_lossy());
        Ok(Briefing {
            for_agent: Some(format!(
                "[handoff:briefing] This project has no notes, but it has {name}. If the user wants to \
                 pick up earlier work, read it with `handoff resume {name}`."
            )),
            for_user: vec![format!("{name} looks like a note; `handoff adopt {name}` takes it in")],
            inheritance: None,
        })
    }
}
