//! The headings by which each role is known.

use std::sync::LazyLock;

use crate::model::Role;

/// Whole headings. The first of each role is the one we write for a subsection.
#[rustfmt::skip]
const HEADINGS: &[(Role, &[&str])] = &[
    (Role::Directive, &["Resume Directive"]),
    (Role::Objective, &["Objective and Success Criteria", "State in one line", "Objective", "Goal", "Goals"]),
    (Role::State, &["Current State", "State", "Open tracks", "Open треки", "What the last round did"]),
    (Role::Next, &["Next Actions", "Next steps", "Next", "Next action", "Next step", "Следующие шаги"]),
    (Role::Ordering, &["Internal dependencies", "Ordering"]),
    (Role::Questions, &["Ask the user", "Спроси user'а", "Parked decisions", "Open questions", "Questions"]),
    (Role::Parked, &["Open decision issues"]),
    (Role::DeadEnds, &["What not to repeat", "Dead ends", "Don't redo", "What didn't work", "Failed approaches"]),
    (Role::Constraints, &["Constraints and Guardrails", "Risks / landmines", "Do not do", "Не делать", "Constraints", "Risks", "Landmines", "Do not", "Gotchas"]),
    (Role::Blockers, &["Blockers and Uncertainties", "Believed / unverified", "External blockers", "Blockers", "Blocked on", "Believed", "Unverified"]),
    (Role::Decisions, &["Decisions and Rationale", "Already decided / don't redo", "Decided / don't redo", "Already decided", "Decided", "Decisions"]),
    (Role::Learnings, &["New learnings", "Memory updates this session", "Memory updates за сессию", "Memory updates", "Learnings"]),
    (Role::WorkingSet, &["Working Set", "Key files"]),
    (Role::Evidence, &["Verification Evidence", "Verified", "Evidence"]),
    (Role::Verify, &["How to verify"]),
    (Role::Repository, &["Repository State", "Recent commits"]),
    (Role::Audience, &["Audience Notes"]),
    (Role::Bootstrap, &["Target Bootstrap"]),
    (Role::Diff, &["Diff Appendix"]),
];

/// Words that name a role wherever they stand in a heading, singular or plural. The first row that
/// fits decides, so that "What NOT to do" is no list of things to do.
#[rustfmt::skip]
const MEANINGS: &[(Role, &[&str])] = &[
    (Role::Decisions, &["resolved question", "answered question", "questions answered", "questions resolved"]),
    (Role::Questions, &[
        "question", "ask the user", "open decision", "pending decision", "parked decision", "decision needed", "decisions needed", "to decide",
        "pregunta", "вопросы",
    ]),
    (Role::Decisions, &["decided", "decision"]),
    (Role::DeadEnds, &[
        "not to repeat", "not repeat", "dont repeat", "not redo", "dont redo", "not retry", "dead end", "didnt work", "did not work",
        "doesnt work", "failed approach", "failed approaches", "failed attempt", "what failed", "and failed", "ruled out",
    ]),
    (Role::Constraints, &[
        "not to", "do not", "dont", "donts", "never", "avoid", "gotcha", "footgun", "pitfall", "warning", "caveat", "landmine", "risk", "trap",
        "constraint", "guardrail", "watch out", "caution", "careful", "rule", "invariant", "important note", "critical note", "important context",
        "non negotiable", "nonnegotiable", "forbidden", "prohibited", "off limits", "must not", "reminder", "remember", "hard requirement",
        "notes importants", "notas importantes", "advertencia", "wichtige hinweise", "важно", "주의", "주의사항", "注意", "注意事项", "注意事項",
    ]),
    (Role::Next, &[
        "next step", "next action", "next task", "next up", "up next", "whats next", "next session", "to do", "todo", "action item",
        "remaining work", "remaining task", "pending task", "pending work", "whats left", "immediate priorities", "resume here", "start here",
        "próximos pasos", "siguientes pasos", "tareas pendientes", "tasques pendents", "propers passos", "prioritats immediates",
        "próximos passos", "prochaines étapes", "nächste schritte", "следующие шаги", "что дальше", "다음 작업", "다음 단계", "次のステップ", "下一步",
    ]),
    (Role::Blockers, &["blocker", "known issue", "known bug", "known problem", "open issue", "unverified"]),
    (Role::Objective, &["objective", "objetivo", "objectif"]),
    (Role::Learnings, &["lesson", "learning", "learned"]),
    (Role::WorkingSet, &["key file", "relevant file", "important file", "files changed", "files modified", "files touched"]),
];

/// A heading with one of these is part of the state, which is where the rest go too.
const ABOUT_THE_STATE: &[&str] =
    &["state", "status", "progress", "completed", "done", "summary", "context"];
/// These have questions with their answers, so none waits for the user.
const ANSWERED: &[&str] =
    &["faq", "frequently asked", "common question", "questions and answers", "q and a"];
/// These are not for now, whatever else the heading says.
const PUT_OFF: &[&str] = &["backlog", "future", "later", "someday", "optional", "nice to have"];
const NEGATIONS: &[&str] = &["not", "dont", "never", "avoid"];

/// A heading's words, whatever their case, numbering, emoji, emphasis or closing remark.
pub(super) fn key(heading: &str) -> String {
    let heading = heading.trim_start_matches(|c: char| !c.is_alphabetic() || c == 'ℹ');
    let heading = heading.split('(').next().unwrap_or(heading);
    let plain = heading.to_lowercase().replace(['\'', '’'], "").replace('&', " and ");
    let words = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

fn has_any(heading_key: &str, phrases: &[&str]) -> bool {
    let words = format!(" {heading_key} ");
    phrases
        .iter()
        .any(|it| words.contains(&format!(" {it} ")) || words.contains(&format!(" {it}s ")))
}

/// What an author added to a heading, as in "Next steps (once the lawyers agree)".
pub(super) fn remark(heading: &str, role: Role) -> Option<&str> {
    let words = heading.trim_start_matches(|c: char| !c.is_alphabetic());
    let words = words.trim_end_matches([':', ' ', '*']);
    let is_whole = role_of(&key(words)).is_some();
    let remark = match words.split_once([':', '—']) {
        Some((_, after)) if !is_whole => after.trim_start_matches(['*', ' ']),
        // Under "Files not to touch", an item says nothing without its heading.
        _ if !is_whole
            && role == Role::Constraints
            && (has_any(&key(words), NEGATIONS) || words.contains('(')) =>
        {
            words
        }
        _ => &words[words.find('(')?..],
    };
    let says_nothing = ["", "prioritized", "prioritised", "in priority order", "preemptive guards"];
    (!says_nothing.contains(&key(remark).as_str())).then_some(remark)
}

pub(super) fn role_of(heading_key: &str) -> Option<Role> {
    static KEYS: LazyLock<Vec<(String, Role)>> = LazyLock::new(|| {
        let keys = HEADINGS.iter().flat_map(|(role, names)| names.iter().map(|n| (key(n), *role)));
        keys.collect()
    });
    KEYS.iter().find(|(key, _)| key == heading_key).map(|(_, role)| *role)
}

/// The role that a heading's words name, whatever else it says.
pub(super) fn meant_by(heading: &str) -> Option<Role> {
    // In "Next steps: avoid the lock", it is what comes first that names the role.
    let start = heading.split([':', '—']).next().unwrap_or(heading);
    for words in [key(start), key(heading)] {
        // "How to do a release" is no list of steps.
        if words.starts_with("how to ") || has_any(&key(heading), ANSWERED) {
            return None;
        }
        let meant = MEANINGS.iter().find(|(_, phrases)| has_any(&words, phrases));
        if let Some(role) =
            role_of(&words).filter(|role| *role != Role::State).or(meant.map(|(role, _)| *role))
        {
            return Some(role).filter(|role| *role != Role::Next || !has_any(&words, PUT_OFF));
        }
    }
    heading.contains(['⚠', '🚨', '⛔', '🚫']).then_some(Role::Constraints)
}

/// Whether some words say only that a section is empty, as "None yet" and "No open questions" do.
pub(super) fn says_none(text: &str) -> bool {
    const NOTHING: &[&str] = &["none", "nothing", "no", "нет"];
    #[rustfmt::skip]
    const FILLERS: &[&str] = &[
        "yet", "so", "far", "for", "now", "right", "at", "the", "this", "moment", "time", "currently", "recorded", "round",
        "known", "open", "pending", "left", "remaining", "outstanding", "further", "to", "do", "next", "steps", "tasks",
        "actions", "questions", "blockers", "на", "этом", "раунде",
    ];
    if text.len() > 80 {
        return false;
    }
    let text = text.to_lowercase().replace("n/a", "none");
    let words = text.split(|c: char| !c.is_alphanumeric());
    let mut telling = words.filter(|word| !word.is_empty() && !FILLERS.contains(word));
    telling.next().is_some_and(|word| NOTHING.contains(&word)) && telling.next().is_none()
}

pub(super) fn is_about_the_state(heading: &str) -> bool {
    has_any(&key(heading), ABOUT_THE_STATE)
}

pub(super) fn heading(role: Role) -> &'static str {
    HEADINGS.iter().find(|(known, _)| *known == role).map_or("", |(_, names)| names[0])
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use crate::model::Role;

    #[rstest]
    #[case("What NOT to do", Some(Role::Constraints))]
    #[case("Environment / footguns", Some(Role::Constraints))]
    #[case("🚨 Read this first", Some(Role::Constraints))]
    #[case("Unresolved Questions", Some(Role::Questions))]
    #[case("Open decisions", Some(Role::Questions))]
    #[case("What not to repeat: parser", Some(Role::DeadEnds))]
    #[case("Next steps: avoid the lock", Some(Role::Next))]
    #[case("3. Things to do tomorrow", Some(Role::Next))]
    #[case("How to do a release", None)]
    #[case("Non-negotiable", Some(Role::Constraints))]
    #[case("Forbidden", Some(Role::Constraints))]
    #[case("Important reminders", Some(Role::Constraints))]
    #[case("Frequently Asked Questions", None)]
    #[case("FAQ: questions that come up", None)]
    #[case("Resolved questions", Some(Role::Decisions))]
    #[case("Trapezoid maths", None)]
    fn a_heading_takes_the_role_that_its_words_name(
        #[case] heading: &str,
        #[case] role: Option<Role>,
    ) {
        assert_eq!(super::meant_by(heading), role);
    }
}
