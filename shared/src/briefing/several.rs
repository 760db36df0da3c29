//! The briefing on several notes, as there are when tasks take turns on one branch.

use super::briefer::{Briefer, Findings};
use super::fit::{Block, fit_with_a_recap};
use super::{Briefing, DATA};
use crate::format::reading::listed;
use crate::format::steps;
use crate::model::text::{clip, count, some_of};
use crate::model::{Advice, Note, Role};
use crate::notes::authors::attribution;

pub(super) const BRIEFED: usize = 4;

impl Briefer<'_> {
    pub(super) fn of_several(&self, notes: &[Note], findings: &Findings) -> Briefing {
        let Findings { verdicts, recap, surroundings, lost, .. } = findings;
        let context = self.context;
        let choose = if context.env.attended {
            "If the user has said which to pick up, or their request is plainly one of them, run `handoff resume --track TRACK`; otherwise name them briefly and ask."
        } else {
            "If your task is one of them, run `handoff resume --track TRACK`."
        };
        let instruction = format!(
            "Earlier sessions left several notes. {choose} Ignore them if the user wants something else. {}{DATA}",
            findings.on_lost_work()
        );

        let mut lines = Vec::new();
        let mut constraints = Vec::new();
        for (note, verdict) in notes.iter().zip(verdicts) {
            let header = &note.header;
            let mut line = format!(
                "{}: \"{}\"{}, {}; {}",
                header.track,
                clip(&header.title, 60),
                attribution(self.context, note),
                context.ago(header.created_at),
                verdict.headline()
            );
            if notes.iter().filter(|other| other.header.track == header.track).count() > 1 {
                line += &format!("; this is {}, one of two that are open on the track", header.id);
            }
            match (
                verdict.advice,
                verdict.reasons.first(),
                steps::next_actions(&note.sections).first(),
            ) {
                (Advice::Close, _, Some(step)) => {
                    line += &format!(". Its next action was: {}", clip(step, 120))
                }
                (Advice::Ask | Advice::Close, Some(reason), _) => {
                    line += &format!(": {}", clip(reason, 160))
                }
                (_, _, Some(step)) => line += &format!(". Next: {}", clip(step, 120)),
                _ => {}
            }
            lines.push(line);
            let own = listed(note, Role::Constraints);
            constraints.extend(
                own.iter().take(2).map(|rule| format!("{}: {}", header.track, clip(rule, 160))),
            );
            if let more @ 1.. = own.len().saturating_sub(2) {
                constraints.push(format!("{}: and {more} more", header.track));
            }
        }
        if notes.len() > BRIEFED {
            let tracks = notes[BRIEFED..].iter().map(|note| &note.header.track);
            lines.push(format!("and {}; `handoff tracks` lists them", some_of(tracks, 6)));
        }

        let mut blocks = vec![
            surroundings.cautions_block(),
            Block::new("Open notes", "note", lines).whole().of_the_note(usize::MAX),
        ];
        blocks.push(lost.block());

        blocks.push(Block::new("Their constraints", "constraint", constraints));
        blocks.push(surroundings.others_block());
        let titles = notes.iter().map(|note| format!("\"{}\"", clip(&note.header.title, 40)));
        let line = format!("{}: {}", count(notes.len(), "open note"), some_of(titles, BRIEFED));
        Briefing::new(
            fit_with_a_recap(
                &instruction,
                &[],
                &blocks,
                recap,
                context.config.briefing_chars,
                ["", ""],
            ),
            std::iter::once(line).chain(findings.for_user()).collect(),
        )
    }
}
