//! A note's own parts of a briefing.

use super::fit::{Block, Bullet};
use crate::format::reading::listed;
use crate::format::steps::Agenda;
use crate::format::{draft, evidence, items, state};
use crate::model::{Note, Role};

/// What an item is cut to, if not all fit.
pub(super) const ITEM_CHARS: usize = 300;

const OBJECTIVE_CHARS: usize = 1200;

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
        let none = vec![format!("{} the note.", state::NO_STEPS)];
        return part("Next actions", "next action", none).essential();
    }
    // What is nested in a hand-written step can run to pages.
    let next = match is_hand_written(note) {
        true => agenda.actions.iter().map(|action| action.line.clone()).collect(),
        false => agenda.in_full(),
    };
    part("Next actions", "next action", next).marked(Bullet::Number).share(6).essential()
}

pub(super) fn is_hand_written(note: &Note) -> bool {
    !note.snapshot.is_taken() || note.sections.get(Role::State).starts_with(state::ADOPTED)
}

/// What could not be sorted, or with no next steps to be found, as much of the note as fits.
fn as_written(note: &Note, agenda: &Agenda) -> Block {
    let text = items::beginning(state::adopted_text(&note.sections).unwrap_or(&note.body));
    let mut lines = draft::doubtful_lines(text);
    if lines.is_empty() && agenda.actions.iter().all(|it| it.line.starts_with(state::NO_STEPS)) {
        lines = text.lines().filter(|line| !line.trim().is_empty()).map(Into::into).collect();
    }
    part("Not sorted, as it was written", "line", lines).marked(Bullet::Quotation).share(12)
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
    pub(super) first_action: Option<String>,
    pub(super) main: Vec<Block>,
    pub(super) lesser: Vec<Block>,
}

impl NoteText {
    pub(super) fn new(note: &Note) -> Self {
        let agenda = Agenda::parse(&note.sections);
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
        if is_hand_written(note) {
            lesser.push(as_written(note, &agenda));
        } else {
            lesser.extend(details(note, &agenda));
        }
        Self { first_action: agenda.actions.into_iter().next().map(|it| it.line), main, lesser }
    }
}
