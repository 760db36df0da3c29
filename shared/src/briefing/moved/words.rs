//! The text of `[handoff:moved]`.

use std::collections::BTreeMap;

use super::news::News;
use crate::briefing::{DATA, quoted_line};
use crate::drift::Fate;
use crate::format::secrets;
use crate::history::Neighbour;
use crate::model::text::{ago, clip, count, some_of};
use crate::model::{ObjectId, RepoPath, Time};
use crate::session::Position;

const MAX_CHARS: usize = 600;
const LONGEST_NAME: usize = 50;

/// Takes as many of the facts as fit before `last`. The first is cut if it must be.
fn signal(opening: &str, facts: &[String], last: &str, advice: &str) -> String {
    let whole = |facts: &str| {
        format!(
            "[handoff:moved] {opening}: {} {advice} {DATA}",
            quoted_line(&format!("{facts}{last}"))
        )
    };
    let room = MAX_CHARS - whole("").chars().count() - 1;
    let mut told = String::new();
    for fact in facts {
        if told.is_empty() {
            told = clip(fact, room);
        } else if told.chars().count() + 1 + fact.chars().count() <= room {
            told = format!("{told} {fact}");
        }
    }
    whole(&told)
}

/// As many names as take about the room of two long ones.
fn files<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> String {
    let names: Vec<_> =
        paths.into_iter().map(|path| clip(path.as_str(), 2 * LONGEST_NAME)).collect();
    let mut length = 0;
    let fitting = names.iter().take_while(|name| {
        length += name.len() + 2;
        length <= 2 * LONGEST_NAME
    });
    let shown = fitting.count().max(1);
    some_of(&names, shown)
}

fn commit((id, subject): &(ObjectId, String)) -> String {
    format!("{} \"{}\"", id.short(), clip(&secrets::mask(subject), LONGEST_NAME))
}

fn place(position: &Position) -> String {
    match (&position.branch, &position.head) {
        (Some(branch), _) => clip(branch, LONGEST_NAME),
        (None, Some(head)) => format!("a detached HEAD at {}", head.short()),
        (None, None) => "a detached HEAD".into(),
    }
}

pub(super) fn of(news: &News) -> String {
    let mut facts = Vec::new();
    match (news.then.operation, news.now.operation) {
        (then, Some(operation)) if then != Some(operation) => {
            facts.push(format!("A {operation} is under way."))
        }
        (Some(operation), None) => facts.push(format!("The {operation} is no longer under way.")),
        _ => {}
    }
    if news.has_switched() {
        facts.push(format!("This is now {}, not {}.", place(&news.now), place(&news.then)));
    }
    if let Some(default) = &news.landed_on {
        facts.push(format!("Your work has landed on {}.", clip(default, LONGEST_NAME)));
    }
    let changed = files(&news.changed);
    match &news.commits.gained[..] {
        [] => {}
        [one] => facts.push(format!("Commit {} changed {changed}.", commit(one))),
        [last, ..] => facts.push(format!(
            "{} changed {changed}; the last is {}.",
            count(news.commits.gained.len(), "commit"),
            commit(last)
        )),
    }
    match &news.commits.lost[..] {
        [] => {}
        [one] => facts.push(format!("Commit {} is no longer on the branch.", commit(one))),
        [last, earlier @ ..] => facts.push(format!(
            "Commit {} and {} before it are no longer on the branch.",
            commit(last),
            earlier.len()
        )),
    }
    let mut stale = String::new();
    if !news.stale.is_empty() {
        let commands = news.stale.iter().map(|command| format!("`{}`", clip(command, 36)));
        stale = format!(" Passed before, and now stale: {}.", some_of(commands, 2));
    }
    facts.extend(what_became_of_the_work(news));
    signal(
        "Since your last turn, someone else has changed the repository",
        &facts,
        &stale,
        "Re-read what you rely on, and tell the user only what bears on their request.",
    )
}

fn what_became_of_the_work(news: &News) -> Vec<String> {
    let mut by_words = BTreeMap::<_, Vec<_>>::new();
    for (path, fate) in &news.fates {
        // A file that was only edited by hand is not what the signal is about.
        let is_concerned = news.has_switched() || news.changed.contains(path);
        let words = match fate {
            _ if news.landed_on.is_some() => continue,
            Fate::Stashed(stash) if news.stashed.contains(path) => format!("is in {stash}"),
            _ if !is_concerned || news.now.operation.is_some() => continue,
            Fate::OnBranch(_) if !news.commits.gained.is_empty() => continue,
            Fate::OnBranch(branch) => format!("is on {}", clip(branch, LONGEST_NAME)),
            Fate::InWorktree(folder) => format!("is in the worktree at {folder}"),
            Fate::CarriedBy(_, to) | Fate::Moved(to) | Fate::RenamedBy(_, to) => {
                format!("was renamed to {to}")
            }
            Fate::Absent | Fate::Reverted | Fate::RemovedBy(_) | Fate::UndoneBy(_) => {
                "is gone".into()
            }
            Fate::Here
            | Fate::SameLines
            | Fate::BuiltUpon
            | Fate::Changed
            | Fate::Elsewhere(_)
            | Fate::Stashed(_) => {
                continue;
            }
        };
        by_words.entry(words).or_default().push(path);
    }
    let sentence = |(words, paths)| format!("Your work on {} {words}.", files(paths));
    let mut facts: Vec<_> = by_words.into_iter().map(sentence).collect();
    if facts.is_empty()
        && news.commits.gained.is_empty()
        && !news.changed.is_empty()
        && news.now.operation.is_none()
    {
        facts.push(format!("What is committed of {} is not as you left it.", files(&news.changed)));
    }
    facts
}

/// `None` if there are no neighbours.
fn of_neighbours(
    opening: &str,
    neighbours: &[Neighbour],
    now: Time,
    advice: &str,
) -> Option<String> {
    let mut facts = Vec::new();
    for Neighbour { host, last_active, request, files: paths } in neighbours {
        let (host, active) = (host.product_name(), ago(now - *last_active));
        let mut fact = format!("{}: a session in {host}, active {active}.", files(paths));
        fact.extend(request.iter().map(|text| format!(" It was asked: \"{}\"", clip(text, 140))));
        facts.push(fact);
    }
    (!facts.is_empty()).then(|| signal(opening, &facts, "", advice))
}

pub fn after_an_edit(neighbours: &[Neighbour], now: Time) -> Option<String> {
    of_neighbours(
        "Another session has uncommitted edits in a file that you just edited",
        neighbours,
        now,
        "Re-read the file, leave its edits in place, and tell the user if they bear on their request.",
    )
}

pub fn after_a_commit(neighbours: &[Neighbour], now: Time) -> Option<String> {
    of_neighbours(
        "Your commit took in another session's uncommitted edits",
        neighbours,
        now,
        "Tell the user, unless they asked for that. Do not rewrite the commit unless they ask.",
    )
}
