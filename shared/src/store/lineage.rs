//! Works out which notes of a local store have been superseded.

use std::collections::HashMap;

use crate::model::{Header, Track};

/// Takes headers newest first, each with whether it states its own place in a chain.
///
/// A note that does not, being another tool's, follows the one before it on its track and
/// supersedes them all. So does one whose predecessor was deleted, or that would reopen.
pub(super) fn link(mut notes: Vec<(Header, bool)>) -> Vec<Header> {
    let places: HashMap<_, _> =
        notes.iter().enumerate().map(|(i, (header, _))| (header.id.clone(), i)).collect();
    let mut older: HashMap<Track, usize> = HashMap::new();
    for index in (0..notes.len()).rev() {
        let before = older
            .insert(notes[index].0.track.clone(), index)
            .map(|i| (notes[i].0.id.clone(), notes[i].0.round));
        let (header, chained) = &mut notes[index];
        let dangling = header.previous.as_ref().is_some_and(|id| !places.contains_key(id));
        match before {
            Some((id, round)) if !*chained => {
                (header.previous, header.round) = (Some(id), round.saturating_add(1))
            }
            Some((id, round)) if dangling && round < header.round => header.previous = Some(id),
            _ => {}
        }
    }
    let mut unchained: HashMap<Track, String> = HashMap::new();
    for index in 0..notes.len() {
        let (header, chained) = &mut notes[index];
        header.superseded_by =
            header.superseded_by.take().or_else(|| unchained.get(&header.track).cloned());
        let date = header.date();
        if !*chained {
            unchained.insert(header.track.clone(), date.clone());
        }
        if let Some(previous) =
            header.previous.as_ref().and_then(|id| places.get(id)).filter(|i| **i != index)
        {
            notes[*previous].0.superseded_by.get_or_insert(date);
        }
    }
    notes.into_iter().map(|(header, _)| header).collect()
}
