//! The briefing where this branch has no note, or where the notes cannot be reached.

use super::briefer::Briefer;
use super::fit::{Block, fit, fit_with_a_recap};
use super::lost::{ASK_FIRST, Untold};
use super::recap::Recap;
use super::surroundings::Surroundings;
use super::{Briefing, DATA, quoted_line};
use crate::context::Context;
use crate::history::History;
use crate::model::Result;
use crate::model::text::shell_word;
use crate::notes::choose::hand_written_file;
use crate::notes::reminders::last_issue;

/// For a store that only the network can read.
pub(super) fn without_network(context: &Context, history: &History) -> Briefing {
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
    let recap = Recap::for_a_start(context, history, None);
    for_user.extend(lost.for_user.clone().into_iter().chain(recap.for_user()));
    let budget = context.config.briefing_chars;
    let for_agent =
        fit_with_a_recap(instruction.trim_end(), &[top], &[lost.block()], &recap, budget, ["", ""]);
    Briefing { for_agent: Some(for_agent), for_user, lead: recap.lead }
}

/// A briefing that is about earlier sessions, with any `blocks` beside them.
pub(super) fn of_a_recap(context: &Context, recap: Recap, blocks: &[Block]) -> Briefing {
    let instruction = format!("{} {DATA}", recap.instruction(context));
    let text =
        || fit_with_a_recap(&instruction, &[], blocks, &recap, recap.budget(context), ["", ""]);
    Briefing {
        for_agent: (!recap.is_empty()).then(text),
        for_user: Vec::from_iter(recap.for_user()),
        lead: recap.lead,
    }
}

impl Briefer<'_> {
    pub(super) fn without_note(
        &self,
        surroundings: &Surroundings,
        lost: Untold,
    ) -> Result<Briefing> {
        let context = self.context;
        let recap = Recap::for_a_start(context, self.history.get(), None);
        let blocks = [surroundings.cautions_block(), lost.block(), surroundings.others_block()];
        let mut briefing = if !lost.is_empty() {
            let on_the_recap = if recap.is_empty() {
                String::new()
            } else {
                format!("{} ", recap.instruction(context))
            };
            let instruction = format!("{ASK_FIRST} {on_the_recap}{DATA}");
            let text = fit_with_a_recap(
                &instruction,
                &[],
                &blocks,
                &recap,
                context.config.briefing_chars,
                ["", ""],
            );
            Briefing {
                for_agent: Some(text),
                for_user: Vec::from_iter(recap.for_user()),
                lead: recap.lead,
            }
        } else if let Some(remark) = self.passing_remark(surroundings)? {
            let mut briefing = of_a_recap(context, recap, &[]);
            briefing.for_agent = remark
                .for_agent
                .into_iter()
                .chain(briefing.for_agent)
                .reduce(|first, next| format!("{first}\n{next}"));
            briefing.for_user.extend(remark.for_user);
            briefing
        } else if recap.is_empty() {
            let instruction = format!(
                "This branch has no note. Mention the others only if the user asks about that work. {DATA}"
            );
            Briefing {
                lead: recap.lead,
                ..Briefing::new(
                    fit(&instruction, &[], &blocks, context.config.briefing_chars),
                    Vec::new(),
                )
            }
        } else {
            of_a_recap(context, recap, &blocks)
        };
        briefing.for_user.splice(..0, lost.for_user);
        // Work on other branches is not news every morning, but a note that waits for the user is.
        briefing.for_user.extend(surroundings.others.clone().filter(|_| surroundings.is_news));
        Ok(briefing)
    }

    /// What little is said of other notes where nothing is lost. `None` if other tracks need a list.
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
            lead: None,
        })
    }
}
