//! A track's rounds, and the list of open tracks.

use std::collections::{HashMap, HashSet};

use regex::{Regex, RegexBuilder};

use super::Notes;
use crate::drift::Standing;
use crate::model::text::clip;
use crate::model::{Error, ErrorKind, Header, Result};

#[derive(Debug)]
#[non_exhaustive]
pub struct Round {
    pub header: Header,
    /// The lines that `--grep` matched.
    pub matches: Vec<String>,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Chain {
    /// Newest first.
    pub rounds: Vec<Round>,
    pub searched: usize,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct OpenTrack {
    pub header: Header,
    pub landed: bool,
    /// Whether its branch no longer exists, with nothing to show that the work has landed.
    pub branch_gone: bool,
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

impl Notes<'_> {
    pub fn tracks(&self) -> Result<Vec<OpenTrack>> {
        let wanted =
            |header: &&Header| self.scope.track.as_ref().is_none_or(|track| header.track == *track);
        let open = self.read_open(|headers| headers.iter().filter(wanted).collect())?;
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
            if Some(chain.rounds.len()) == limit {
                break;
            }
            chain.searched += 1;
            let matches = self.grep(&header, regex);
            if !matches.is_empty() {
                chain.rounds.push(Round { header, matches });
            }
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
    pub(super) fn walk(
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
        let is_full = |chain: &Chain| limit.is_some_and(|limit| chain.rounds.len() >= limit);
        while let Some(header) = next.take()
            && !is_full(&chain)
        {
            let name = self.name(&header);
            if !seen.insert(header.id.clone()) {
                self.warn(format!(
                    "the walk stopped at {name}, which it had already passed: the chain has a cycle"
                ));
                break;
            }
            chain.searched += 1;
            let matches = regex.map(|regex| self.grep(&header, regex));
            if matches.as_ref().is_none_or(|lines| !lines.is_empty()) {
                chain
                    .rounds
                    .push(Round { header: header.clone(), matches: matches.unwrap_or_default() });
            }
            let known = header.previous.as_ref().and_then(|id| listed.get(id)).cloned();
            next = match known {
                _ if is_full(&chain) => None,
                Some(known) => Some(known),
                None => match self.store.previous(&header) {
                    Err(error) if error.kind == ErrorKind::Declined => {
                        self.warn(format!(
                            "the walk stopped after {name}, short of the first round: {}",
                            error.cause
                        ));
                        None
                    }
                    other => other.map_err(|error| {
                        error.within(format_args!("the walk stopped after {name}"))
                    })?,
                },
            };
        }
        Ok(chain)
    }

    fn grep(&self, header: &Header, regex: &Regex) -> Vec<String> {
        let note = self
            .store
            .read(header)
            .inspect_err(|error| self.warn(format!("not searched: {}", error.cause)));
        let body = note.map(|note| note.body).unwrap_or_default();
        let title = Some(header.title.as_str()).filter(|title| !body.contains(title));
        let excerpt = |line: &str| {
            let before = line[..regex.find(line)?.start()].chars().count();
            Some(match before.saturating_sub(160) {
                0 => clip(line, 400),
                skipped => {
                    format!("…{}", clip(&line.chars().skip(skipped).collect::<String>(), 400))
                }
            })
        };
        title.into_iter().chain(body.lines()).filter_map(excerpt).collect()
    }
}
