//! The briefing on one note.

use super::fit::{Block, Endings, fit_with_an_ending};
use super::{Briefer, Briefing, DATA, Findings};
use crate::format::reading::listed;
use crate::format::steps::Agenda;
use crate::format::{evidence, items, state};
use crate::model::text::clip;
use crate::model::{Advice, Note, Role, StoreKind, Verdict, Work};
use crate::notes::authors::attribution;

/// What an item is cut to, if not all fit.
const ITEM_CHARS: usize = 300;
const OBJECTIVE_CHARS: usize = 1200;

const ENDINGS: Endings = [
    "\nThat is all of the note.",
    "\nThat is not all of the note: `handoff resume` prints it whole.",
];
const AMEND: &str = "If you work on it, update it before you finish: `handoff save --amend`, with \
    `--done N` for each action that is done, and `--next`, `--decision`, `--constraint` or \
    `--dead-end 'TEXT'` for what is new.";
const OFFER_TO_AMEND: &str = "If you work on it, offer to update it with `handoff save --amend`, \
    which publishes an issue.";
const READ_IT_WHOLE: &str = "It was written by hand, and what follows is only what its headings \
    seem to mean: read it whole with `handoff resume` before you act on it.";

fn part(heading: &'static str, noun: &'static str, items: Vec<String>) -> Block {
    Block::new(heading, noun, items).of_the_note(ITEM_CHARS)
}

pub(super) fn guardrails(note: &Note) -> [Block; 2] {
    [
        part("Do not repeat", "dead end", listed(note, Role::DeadEnds)),
        part("Constraints", "constraint", listed(note, Role::Constraints)).share(6),
    ]
}

pub(super) fn decisions(note: &Note) -> Block {
    part("Already decided", "decision", listed(note, Role::Decisions))
}

pub(super) fn stopped_at(note: &Note) -> Block {
    part("Stopped at", "remark on the state", state::stopped_at(&note.sections)).share(1)
}

pub(super) fn objective(note: &Note) -> Block {
    let lines = items::lines_and_leads(note.sections.get(Role::Objective));
    let block = Block::new("Objective", "objective line", lines);
    block.of_the_note(OBJECTIVE_CHARS).share(20).essential()
}

pub(super) fn next_actions(note: &Note, agenda: &Agenda) -> Block {
    if agenda.actions.is_empty() && note.header.is_open() {
        let none = vec!["No next steps were found in the note.".into()];
        return part("Next actions", "next action", none).essential();
    }
    // What is nested in a hand-written step can run to pages.
    let next = match is_hand_written(note) {
        true => agenda.actions.iter().map(|action| action.line.clone()).collect(),
        false => agenda.in_full(),
    };
    part("Next actions", "next action", next).numbered().share(6).essential()
}

fn is_hand_written(note: &Note) -> bool {
    !note.snapshot.is_taken() || note.sections.get(Role::State).starts_with(state::ADOPTED)
}

/// What else one of our notes says. It is shown if there is room, so that nobody has to fetch it.
fn details(note: &Note, agenda: &Agenda) -> Vec<Block> {
    let [done, rest] = state::done_and_the_rest(&note.sections);
    let claims = evidence::claims_in(note.sections.get(Role::Evidence), note.checks());
    let mut before = listed(note, Role::Directive);
    before.extend(listed(note, Role::Ordering));
    before.extend(items::lines(&agenda.remarks));
    let parts = [
        ("Before you start", before),
        ("For its reader", listed(note, Role::Audience)),
        ("Done so far", done),
        ("More on the state", rest),
        ("Working set", listed(note, Role::WorkingSet)),
        ("Evidence", items::lines(&claims)),
        ("How to verify", listed(note, Role::Verify)),
        ("Open decision issues", listed(note, Role::Parked)),
    ];
    parts.into_iter().map(|(heading, items)| part(heading, "detail", items).share(0)).collect()
}

/// A note's own parts of its briefing, in their order.
pub(super) struct NoteText {
    first_action: Option<String>,
    main: Vec<Block>,
    lesser: Vec<Block>,
}

impl NoteText {
    fn of(note: &Note) -> Self {
        let agenda = Agenda::of(&note.sections);
        let mut main = vec![
            objective(note),
            stopped_at(note),
            next_actions(note, &agenda),
            part("Questions for the user", "question", listed(note, Role::Questions)),
        ];
        main.extend(guardrails(note));
        main.push(decisions(note));
        main.push(part("Learned", "learning", listed(note, Role::Learnings)).share(2));
        let mut lesser = vec![part("Blockers", "blocker", listed(note, Role::Blockers)).share(1)];
        if !is_hand_written(note) {
            lesser.extend(details(note, &agenda));
        }
        Self { first_action: agenda.actions.into_iter().next().map(|it| it.line), main, lesser }
    }
}

impl Briefer<'_> {
    pub(super) fn of_note(&self, note: &Note, findings: &Findings) -> Briefing {
        let project = self.project;
        let Findings { verdicts, checks, recovery, surroundings, lost } = findings;
        let verdict = &verdicts[0];
        let is_stale = project.is_stale(&note.header);
        let mut instruction = format!(
            "An earlier session left a note. {}{} {}",
            findings.on_lost_work(),
            what_to_do(verdict, is_stale, project.env.attended),
            recovery.beside_a_note()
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

        let text = self.text.get_or_init(|| NoteText::of(note));
        let reasons = verdict.reasons.iter().map(|reason| clip(reason, ITEM_CHARS));
        let mut blocks =
            vec![surroundings.cautions_block(), lost.block(), Block::new("Why", "reason", reasons)];
        blocks.extend_from_slice(&text.main);
        blocks.extend(recovery.blocks(project));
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

        let age = project.ago(note.header.created_at);
        let by = attribution(self.project, note);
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
            fit_with_an_ending(&instruction, &top, &blocks, project.config.briefing_chars, endings),
            std::iter::once(line).chain(findings.for_user()).collect(),
        )
    }

    pub(super) fn title_line(&self, note: &Note) -> String {
        format!(
            "Note: \"{}\"{}, saved {} in {}",
            clip(&note.header.title, 80),
            attribution(self.project, note),
            self.project.ago(note.header.created_at),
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
