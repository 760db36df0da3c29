//! The evidence section: checks that the journal recorded, and the author's claims.

use super::items::{insert, items};
use super::markdown::{code_span, table_head, table_row};
use crate::model::Check;

pub(super) const COLUMNS: [&str; 3] = ["Command", "Outcome", "Executed"];
const CLAIMED: &str = "(claimed)";

fn row(check: &Check, remark: &str) -> String {
    let executed = format!("recorded {}{remark}", check.ran_at.format("%Y-%m-%d %H:%M"));
    table_row(&[&code_span(&check.command), &check.result(), &executed])
}

pub fn compose(written: &str, checks: &[Check]) -> String {
    let marks = items(written).into_iter().filter(|item| item.is_prose).filter_map(|item| {
        let first_line = written[item.range.clone()].lines().next()?;
        let content =
            if item.cells.is_empty() { first_line } else { first_line.trim_end_matches('|') };
        let content = content.trim_end();
        (!content.ends_with(CLAIMED))
            .then(|| (item.range.start + content.len(), format!(" {CLAIMED}")))
    });
    let claims = insert(written, marks);
    if checks.is_empty() {
        return claims;
    }
    let head = table_head(&COLUMNS);
    let rows: String = checks.iter().map(|check| format!("\n{}", row(check, ""))).collect();
    match claims.strip_prefix(&head) {
        Some(claimed_rows) => format!("{head}{rows}{claimed_rows}"),
        None => format!("{head}{rows}\n\n{claims}"),
    }
}

/// The section without the rows of `checks`.
pub fn claims_in(section: &str, checks: &[Check]) -> String {
    let rows: Vec<_> = checks.iter().map(|check| row(check, "")).collect();
    let lines: Vec<_> = section.lines().filter(|line| !rows.iter().any(|it| it == line)).collect();
    let claims = lines.join("\n");
    match claims.strip_prefix(&table_head(&COLUMNS)) {
        Some(after) if !after.starts_with("\n|") => after.trim_start().into(),
        _ => claims,
    }
}

/// `text` with a recorded check's row saying what the `latest` run gave, or without it.
pub fn update(text: &str, check: &Check, latest: Option<&Check>) -> String {
    let old = format!("\n{}", row(check, ""));
    let new = latest.map_or(String::new(), |latest| format!("\n{}", row(latest, "")));
    text.replacen(&old, &new, 1)
}

/// Says on a recorded check's own row whether it still holds.
pub fn mark(body: &str, check: &Check, freshness: &str) -> String {
    body.replacen(&row(check, ""), &row(check, &format!(", {freshness}")), 1)
}
