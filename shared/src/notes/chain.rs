//! A track's rounds, and the list of open tracks.

use std::collections::{HashMap, HashSet};

use regex::{Regex, RegexBuilder};

use super::Notes;
use super::choose::{choose_note, no_note, notes_here};
use super::tracks::own_track;
use crate::model::text::clip;
use crate::model::{Error, ErrorKind, Header, Result};

/// One note in a [`Rounds`].
#[derive(Debug)]
pub struct Round {
    /// Which note it is.
    pub header: Header,
    /// The lines that `--grep` matched.
    pub matches: Vec<String>,
}

/// The answer of `handoff chain`.
#[derive(Debug, Default)]
pub struct Rounds {
    /// Newest first.
    pub rounds: Vec<Round>,
    /// How many rounds were looked at, matching or not.
    pub searched: usize,
}

fn compile(pattern: &str) -> Result<Regex> {
    let has_a_capital = pattern.contains(char::is_uppercase);
    RegexBuilder::new(pattern).case_insensitive(!has_a_capital).build().map_err(|error| {
        let message = error.to_string();
        let cause = message.lines().next_back().unwrap_or(&message).trim_start_matches("error: ");
        Error::declined(
            format!("--grep is not a regular expression: {cause}"),
            r"Escape characters such as ( and [ with \.",
        )
    })
}

impl Rounds {
    fn is_full(&self, limit: Option<usize>) -> bool {
        limit.is_some_and(|limit| self.rounds.len() >= limit)
    }
}

/// The part of `line` around its first match, if it has one.
fn excerpt(line: &str, regex: &Regex) -> Option<String> {
    let chars_before = line[..regex.find(line)?.start()].chars().count();
    Some(match chars_before.saturating_sub(160) {
        0 => clip(line, 400),
        skipped => format!("…{}", clip(&line.chars().skip(skipped).collect::<String>(), 400)),
    })
}

/// The pattern ignores case unless it has a capital letter.
pub fn find_rounds(notes: &Notes, limit: Option<usize>, pattern: Option<&str>) -> Result<Rounds> {
    let regex = pattern.map(compile).transpose()?;
    match &regex {
        Some(regex) if notes.scope.track.is_none() => search_every_track(notes, limit, regex),
        _ => walk_chain(notes, newest_round(notes)?, limit, regex.as_ref()),
    }
}

fn search_every_track(notes: &Notes, limit: Option<usize>, regex: &Regex) -> Result<Rounds> {
    let mut chain = Rounds::default();
    let rounds = notes.store.every_round()?;
    if rounds.is_empty() {
        return Err(no_note(notes));
    }
    for header in rounds {
        if chain.is_full(limit) {
            break;
        }
        add_round(notes, &mut chain, header, Some(regex));
    }
    Ok(chain)
}

/// A chain can be listed after its track is closed.
fn newest_round(notes: &Notes) -> Result<Header> {
    let track = notes.scope.track.clone().unwrap_or_else(|| own_track(notes));
    if notes_here(notes)?.notes.is_empty()
        && notes.open_on(&track)?.is_none()
        && let Some(closed) = notes.store.last_closed(&track)?
    {
        return Ok(closed);
    }
    if let Some(note) = choose_note(notes)? {
        return Ok(note.header);
    }
    let mut all = notes.store.every_round()?.into_iter();
    all.find(|header| !header.is_open() && notes.scope.track.is_none())
        .ok_or_else(|| no_note(notes))
}

/// Where a chain cannot be followed to its first round, a warning says why.
pub fn walk_chain(
    notes: &Notes,
    start: Header,
    limit: Option<usize>,
    regex: Option<&Regex>,
) -> Result<Rounds> {
    let listed: HashMap<_, _> =
        notes.store.list(&[])?.headers.into_iter().map(|h| (h.id.clone(), h)).collect();
    let mut chain = Rounds::default();
    let mut seen = HashSet::new();
    let mut next = Some(start);
    while let Some(header) = next.take()
        && !chain.is_full(limit)
    {
        if !seen.insert(header.id.clone()) {
            let name = header.name();
            notes.context.warn(format!(
                "the walk stopped at {name}, which it had already passed: the chain has a cycle"
            ));
            break;
        }
        add_round(notes, &mut chain, header.clone(), regex);
        if let Some(known) = header.previous.as_ref().and_then(|id| listed.get(id)) {
            next = Some(known.clone());
        } else if !chain.is_full(limit) {
            next = round_before(notes, &header)?;
        }
    }
    Ok(chain)
}

/// Asks the store, which may take the network. A round that is gone ends the walk with a warning.
fn round_before(notes: &Notes, header: &Header) -> Result<Option<Header>> {
    let stopped = format!("the walk stopped after {}", header.name());
    match notes.store.previous(header) {
        Ok(previous) => Ok(previous),
        Err(error) if error.kind == ErrorKind::Declined => {
            notes.context.warn(format!("{stopped}, short of the first round: {}", error.cause));
            Ok(None)
        }
        Err(error) => Err(error.within(stopped)),
    }
}

/// With a `regex`, only a round that matches it is added.
fn add_round(notes: &Notes, chain: &mut Rounds, header: Header, regex: Option<&Regex>) {
    chain.searched += 1;
    let matches = regex.map_or_else(Vec::new, |regex| grep(notes, &header, regex));
    if regex.is_none() || !matches.is_empty() {
        chain.rounds.push(Round { header, matches });
    }
}

/// Of a note that cannot be read, only the title is searched.
fn grep(notes: &Notes, header: &Header, regex: &Regex) -> Vec<String> {
    let body = match notes.store.read(header) {
        Ok(note) => note.body,
        Err(error) => {
            notes.context.warn(format!("not searched: {}", error.cause));
            String::new()
        }
    };
    let mut lines: Vec<_> = body.lines().collect();
    if !body.contains(&header.title) {
        lines.insert(0, &header.title);
    }
    lines.iter().filter_map(|line| excerpt(line, regex)).collect()
}
