//! The briefing on one note.

use super::briefer::{Briefer, Findings};
use super::fit::{Block, Endings, fit_with_a_recap};
use super::note_text::{ITEM_CHARS, NoteText, is_hand_written};
use super::{Briefing, DATA};
use crate::model::text::clip;
use crate::model::{Advice, Note, Role, StoreKind, Verdict, Work};
use crate::notes::authors::attribution;

const ENDINGS: Endings = [
    "\nThat is all of the note.",
    "\nThat is not all of the note: `handoff resume` prints it whole.",
];
const AMEND: &str = "If you work on it, update it before you finish: `handoff save --amend`, with \
    `--done N` for each action that is done, and `--next`, `--decision`, `--constraint` or \
    `--dead-end 'TEXT'` for what is new, and `--title` if the old one no longer fits.";
const OFFER_TO_AMEND: &str = "If you work on it, offer to update it with `handoff save --amend`, \
    which publishes an issue.";
const READ_IT_WHOLE: &str = "It was written by hand, and what follows is only what its headings \
    seem to mean: read it whole with `handoff resume` before you act on it.";

impl Briefer<'_> {
    pub(super) fn of_note(&self, note: &Note, findings: &Findings) -> Briefing {
        let context = self.context;
        let Findings { verdicts, checks, recap, surroundings, lost } = findings;
        let verdict = &verdicts[0];
        let is_stale = context.is_stale(&note.header);
        let mut instruction = format!(
            "An earlier session left a note. {}{} {}",
            findings.on_lost_work(),
            what_to_do(verdict, is_stale, context.env.attended),
            recap.beside_a_note()
        );
        if is_hand_written(note) {
            instruction.extend([READ_IT_WHOLE, " "]);
        }
        if note.header.is_open() && verdict.advice != Advice::Close {
            instruction.extend([
                if self.notes.kind == StoreKind::Github { OFFER_TO_AMEND } else { AMEND },
                " ",
            ]);
        }
        instruction += DATA;
        let stale = if is_stale { " (stale)" } else { "" };
        let top = [self.title_line(note) + stale, format!("State: {}", verdict.headline())];

        let text = self.text.get_or_init(|| NoteText::new(note));
        let reasons = verdict.reasons.iter().map(|reason| clip(reason, ITEM_CHARS));
        let mut blocks =
            vec![surroundings.cautions_block(), lost.block(), Block::new("Why", "reason", reasons)];
        blocks.extend_from_slice(&text.main);

        blocks.push(Block::new("Recorded checks", "check", checks.clone()));
        blocks.extend_from_slice(&text.lesser);
        blocks.push(surroundings.others_block());
        let endings = if is_hand_written(note) {
            ["", ""]
        } else if note.sections.get(Role::Diff).is_empty() {
            ENDINGS
        } else {
            ["\nThat is all of the note but its diff, which `handoff resume` prints.", ENDINGS[1]]
        };

        let age = context.ago(note.header.created_at);
        let by = attribution(self.context, note);
        let mut line = format!(
            "\"{}\"{by}, {age}{stale}: {}",
            clip(&note.header.title, 60),
            verdict.headline()
        );
        match &text.first_action {
            Some(step) if verdict.advice == Advice::Close => {
                let (step, track) = (clip(step, 80), &note.header.track);
                line += &format!(
                    ". Its next action was: {step}. `handoff close --track {track}` retires the note"
                );
            }
            _ if verdict.never_here.is_some() => {
                line += &format!(": {}", verdict.reasons.join("; "))
            }
            _ if verdict.restorable && verdict.work == Work::Changed => {
                line += ". `handoff restore` tries to merge the saved version back in"
            }
            _ if verdict.restorable => line += ". `handoff restore` brings it back",
            Some(step) => line += &format!(". Next: {}", clip(step, 80)),
            None => {}
        }
        Briefing::new(
            fit_with_a_recap(
                &instruction,
                &top,
                &blocks,
                recap,
                context.config.briefing_chars,
                endings,
            ),
            std::iter::once(line).chain(findings.for_user()).collect(),
        )
    }

    pub(super) fn title_line(&self, note: &Note) -> String {
        format!(
            "Note: \"{}\"{}, saved {} in {}",
            clip(&note.header.title, 80),
            attribution(self.context, note),
            self.context.ago(note.header.created_at),
            clip(&note.header.id, 90)
        )
    }
}

fn what_to_do(verdict: &Verdict, is_stale: bool, is_attended: bool) -> String {
    let moved = match verdict.advice {
        Advice::Review => {
            "Things have moved since, or cannot be checked. Re-read the files before relying on it. "
        }
        _ => "",
    };
    let then = match verdict.advice {
        Advice::Close => {
            "Its work has landed: say so, name any action that is still to do, and offer to close it."
        }
        Advice::Ask if is_attended => {
            "The repository no longer matches it: tell the user how, and ask how to go on."
        }
        Advice::Ask => "The repository no longer matches it: say how, and do not act on it.",
        _ if !is_attended => {
            "Nobody is there to ask: use it only as far as your task calls for it."
        }
        _ if is_stale => {
            "It is stale: unless the user has said which, ask whether to continue it or replace it."
        }
        _ => {
            "If the user has said to go on, do; otherwise say briefly where things stand and ask whether to continue."
        }
    };
    format!("{moved}{then} Ignore it if the user wants something else.")
}
