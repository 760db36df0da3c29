//! The headings by which each role is known. The first is the one we write for a subsection.

use crate::model::Role;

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

/// In a hand-written file, a heading that contains one of these plainly names the next steps.
#[rustfmt::skip]
const NAMES_NEXT_STEPS: &[&str] = &[
    "next step", "next action", "next task", "next up", "up next", "what's next", "to do", "todo",
    "remaining work", "remaining task", "pending task", "what's left", "próximos pasos",
    "siguientes pasos", "tareas pendientes", "tasques pendents", "propers passos", "próximos passos",
    "prochaines étapes", "nächste schritte", "следующие шаги", "что дальше", "다음 작업", "다음 단계",
    "次のステップ", "下一步",
];

/// A heading's words, whatever their case, numbering, emoji, emphasis or closing remark.
pub(super) fn key(heading: &str) -> String {
    let heading = heading.trim_start_matches(|c: char| !c.is_alphabetic() || c == 'ℹ');
    let heading = heading.split('(').next().unwrap_or_default();
    let plain = heading.to_lowercase().replace(['\'', '’'], "").replace('&', " and ");
    let words = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// What an author added to a heading, as in "Next steps (once the lawyers agree)".
pub(super) fn remark(heading: &str) -> Option<&str> {
    let words = heading.trim_start_matches(|c: char| !c.is_alphabetic());
    let remark = words[words.find('(')?..].trim_end_matches([':', ' ', '*']);
    (!matches!(&*key(remark), "" | "prioritized" | "prioritised" | "preemptive guards"))
        .then_some(remark)
}

pub(super) fn role_of(heading_key: &str) -> Option<Role> {
    static KEYS: std::sync::LazyLock<Vec<(String, Role)>> = std::sync::LazyLock::new(|| {
        let keys = HEADINGS.iter().flat_map(|(role, names)| names.iter().map(|n| (key(n), *role)));
        keys.collect()
    });
    KEYS.iter().find(|(key, _)| key == heading_key).map(|(_, role)| *role)
}

pub(super) fn names_next_steps(heading_key: &str) -> bool {
    let words = format!(" {heading_key}");
    // "What not to do" and "How to do a release" are no lists of steps.
    !words.contains(" not ")
        && !words.starts_with(" how ")
        && NAMES_NEXT_STEPS.iter().any(|name| words.contains(&format!(" {}", key(name))))
}

pub(super) fn heading(role: Role) -> &'static str {
    HEADINGS.iter().find(|(known, _)| *known == role).map_or("", |(_, names)| names[0])
}
