//! The template that `handoff draft` prints, fitted to the audience and the detail.

use super::markdown::table_head;
use super::{evidence, roles};
use crate::model::{Audience, Detail, Role};

/// Starts every stand-in, so that `save` can tell when one was left in.
pub(super) const PLACEHOLDER: &str = "[fill in:";

const COMPACT: [Role; 4] = [Role::Objective, Role::State, Role::Next, Role::Blockers];
const FULL: [Role; 11] = [
    Role::Objective,
    Role::State,
    Role::Next,
    Role::Questions,
    Role::Blockers,
    Role::DeadEnds,
    Role::Constraints,
    Role::Decisions,
    Role::Learnings,
    Role::WorkingSet,
    Role::Evidence,
];

fn ask(what: &str) -> String {
    format!("{PLACEHOLDER} {what}]")
}

fn bullet(what: &str) -> String {
    format!("- {}", ask(what))
}

fn guidance(role: Role, detail: Detail) -> String {
    match role {
        Role::Objective => ask("what the work is for, and how to tell that it is finished"),
        Role::State if detail == Detail::Compact => {
            ask("what is done, and exactly where the rest stopped")
        }
        Role::State => format!(
            "### Completed\n{}\n\n### In progress\n{}",
            bullet("results, not the story"),
            bullet("each unfinished task, and exactly where it stopped"),
        ),
        Role::Next => format!(
            "1. {}",
            ask("a step, and how to tell that it is done; list all that is agreed and not begun")
        ),
        Role::Questions => bullet(
            "any question that waits for the user's answer, with the options; it goes only here",
        ),
        Role::Blockers => bullet(
            "what waits for someone other than the user, and for whom; what is believed but unchecked",
        ),
        Role::DeadEnds => bullet("one attempt, and why it failed"),
        Role::Constraints => {
            bullet("what the user ruled out or required, and what must not be touched")
        }
        Role::Decisions => bullet(
            "a decision, the reasoning behind it, the alternatives rejected, and what would reopen it",
        ),
        Role::Learnings => bullet("what was hard to find out and is written nowhere else"),
        Role::WorkingSet => format!(
            "{}\n| {} | | |",
            table_head(&["Path or symbol", "State", "Why it matters"]),
            ask("a `path` whose change would make this note untrue")
        ),
        _ => format!(
            "{}\n| {} | | |",
            table_head(&evidence::COLUMNS),
            ask("only a check that you ran and that is not recorded already")
        ),
    }
}

/// The six sections that an ordinary note needs. An author has this in hand at every save, so it is short.
fn usual_sections() -> Vec<(&'static str, String)> {
    let dead_ends = format!("### Dead ends\n{}", bullet("an attempt, and why it failed"));
    vec![
        ("Objective", ask("all that was asked for")),
        ("State", ask("what is done, and where the rest stopped")),
        ("Next actions", format!("1. {}", ask("a step, and how to tell it is done"))),
        ("Rules", bullet("what the user required or ruled out")),
        ("Decisions and dead ends", format!("{}\n{dead_ends}", bullet("a decision, and why"))),
        ("Questions", bullet("what waits for the user's answer")),
    ]
}

/// With `mid_task`, the state section asks where an active task was left.
pub fn template(detail: Detail, audience: Audience, mid_task: bool) -> String {
    let of_a_role = |role: &Role| (roles::heading(*role), guidance(*role, detail));
    let mut sections = match detail {
        Detail::Operational => usual_sections(),
        Detail::Compact => COMPACT.iter().map(of_a_role).collect(),
        Detail::Full => FULL.iter().map(of_a_role).collect(),
    };
    if mid_task {
        let task = ask("the active task");
        let place = ask("the file, the step and what comes next");
        // The state is the second section of each.
        sections[1]
            .1
            .insert_str(0, &format!("- left mid-task: {task}\n- where_stopped: {place}\n\n"));
    }
    let mut text = format!("# {}\n", ask("a title"));
    for (heading, body) in sections {
        text += &section(heading, &body);
    }
    let points: &[(&str, &str)] = match audience {
        Audience::Myself => return text,
        Audience::Agent => &[
            ("Authority", "what the agent may do without asking"),
            ("Scope", "what is in, and what is out"),
            ("Deliverable", "what it must produce"),
            ("Report back", "how, and to whom"),
        ],
        Audience::Human => &[
            ("Rationale", "why this way, for someone who was not there"),
            ("Owners", "who decides or does each open part"),
            ("Review points", "where a second look matters most"),
        ],
    };
    let points: Vec<_> =
        points.iter().map(|(name, what)| format!("- {name}: {}", ask(what))).collect();
    text + &section(roles::heading(Role::Audience), &points.join("\n"))
}

fn section(heading: &str, body: &str) -> String {
    format!("\n## {heading}\n{body}\n")
}
