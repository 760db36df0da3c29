//! A track's rounds, and the list of open tracks.

use std::collections::{HashMap, HashSet};

use regex::{Regex, RegexBuilder};

use super::Notes;
use crate::drift::Standing;
use crate::model::text::clip;
use crate::model::{Error, ErrorKind, Header, Result};

/// One note in a [`Chain`].
#[derive(Debug)]
pub struct Round {
    /// Which note it is.
    pub header: Header,
    /// The lines that `--grep` matched.
    pub matches: Vec<String>,
}

/// The answer of `handoff chain`.
#[derive(Debug, Default)]
pub struct Chain {
    /// Newest first.
    pub rounds: Vec<Round>,
    /// How many rounds were looked at, matching or not.
    pub searched: usize,
}

/// A line of `handoff tracks`.
#[derive(Debug)]
pub struct OpenTrack {
    /// The track's open note.
    pub header: Header,
    /// Whether its work has reached the default branch.
    pub landed: bool,
    /// Whether its branch no longer exists, with nothing to show that the work has landed.
    pub branch_gone: bool,
    /// Whether it is older than the `stale_days` setting.
    pub stale: bool,
    /// Its author's name, if that is someone else.
    pub other_author: Option<String>,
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

impl Chain {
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

impl Notes<'_> {
    /// The open notes, newest first.
    pub fn tracks(&self) -> Result<Vec<OpenTrack>> {
        let open = self.read_open(|headers| {
            headers.iter().filter(|header| self.scope.takes_in(&header.track)).collect()
        })?;
        let mut tracks = Vec::new();
        for note in open.notes {
            let standing = self.standing(&note);
            tracks.push(OpenTrack {
                stale: self.project.is_stale(&note.header),
                other_author: self.other_author(&note).map(Into::into),
                header: note.header,
                landed: standing == Standing::Landed,
                branch_gone: standing == Standing::BranchGone,
            });
        }
        Ok(tracks)
    }

    /// The pattern ignores case unless it has a capital letter.
    pub fn chain(&self, limit: Option<usize>, pattern: Option<&str>) -> Result<Chain> {
        let regex = pattern.map(compile).transpose()?;
        match &regex {
            Some(regex) if self.scope.track.is_none() => self.search_every_track(limit, regex),
            _ => self.walk(self.newest_round()?, limit, regex.as_ref()),
        }
    }

    fn search_every_track(&self, limit: Option<usize>, regex: &Regex) -> Result<Chain> {
        let mut chain = Chain::default();
        let rounds = self.store.every_round()?;
        if rounds.is_empty() {
            return Err(self.no_note());
        }
        for header in rounds {
            if chain.is_full(limit) {
                break;
            }
            self.add_round(&mut chain, header, Some(regex));
        }
        Ok(chain)
    }

    /// A chain can be listed after its track is closed.
    fn newest_round(&self) -> Result<Header> {
        let track = self.scope.track.clone().unwrap_or_else(|| self.own_track());
        if self.here()?.notes.is_empty()
            && self.open_on(&track)?.is_none()
            && let Some(closed) = self.store.last_closed(&track)?
        {
            return Ok(closed);
        }
        if let Some(note) = self.choose()? {
            return Ok(note.header);
        }
        let mut all = self.store.every_round()?.into_iter();
        all.find(|header| !header.is_open() && self.scope.track.is_none())
            .ok_or_else(|| self.no_note())
    }

    /// Where a chain cannot be followed to its first round, a warning says why.
    pub fn walk(
        &self,
        start: Header,
        limit: Option<usize>,
        regex: Option<&Regex>,
    ) -> Result<Chain> {
        let listed: HashMap<_, _> =
            self.store.list(&[])?.headers.into_iter().map(|h| (h.id.clone(), h)).collect();
        let mut chain = Chain::default();
        let mut seen = HashSet::new();
        let mut next = Some(start);
        while let Some(header) = next.take()
            && !chain.is_full(limit)
        {
            if !seen.insert(header.id.clone()) {
                let name = header.name();
                self.project.warn(format!(
                    "the walk stopped at {name}, which it had already passed: the chain has a cycle"
                ));
                break;
            }
            self.add_round(&mut chain, header.clone(), regex);
            if let Some(known) = header.previous.as_ref().and_then(|id| listed.get(id)) {
                next = Some(known.clone());
            } else if !chain.is_full(limit) {
                next = self.round_before(&header)?;
            }
        }
        Ok(chain)
    }

    /// Asks the store, which may take the network. A round that is gone ends the walk with a warning.
    fn round_before(&self, header: &Header) -> Result<Option<Header>> {
        let stopped = format!("the walk stopped after {}", header.name());
        match self.store.previous(header) {
            Ok(previous) => Ok(previous),
            Err(error) if error.kind == ErrorKind::Declined => {
                self.project.warn(format!("{stopped}, short of the first round: {}", error.cause));
                Ok(None)
            }
            Err(error) => Err(error.within(stopped)),
        }
    }

    /// With a `regex`, only a round that matches it is added.
    fn add_round(&self, chain: &mut Chain, header: Header, regex: Option<&Regex>) {
        chain.searched += 1;
        let matches = regex.map_or_else(Vec::new, |regex| self.grep(&header, regex));
        if regex.is_none() || !matches.is_empty() {
            chain.rounds.push(Round { header, matches });
        }
    }

    /// Of a note that cannot be read, only the title is searched.
    fn grep(&self, header: &Header, regex: &Regex) -> Vec<String> {
        let body = match self.store.read(header) {
            Ok(note) => note.body,
            Err(error) => {
                self.project.warn(format!("not searched: {}", error.cause));
                String::new()
            }
        };
        let mut lines: Vec<_> = body.lines().collect();
        if !body.contains(&header.title) {
            lines.insert(0, &header.title);
        }
        lines.iter().filter_map(|line| excerpt(line, regex)).collect()
    }
}
