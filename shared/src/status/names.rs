//! The names by which rows are shown and chosen.

use std::collections::BTreeMap;
use std::path::Path;

use super::row::Row;
use crate::model::SessionId;
use crate::model::text::{mark, slug};

impl Row {
    /// From the shortest, which is the branch, to one that no other row has.
    fn possible_names(&self) -> Vec<String> {
        let folder =
            |path: &Path| path.file_name().map_or(String::new(), |it| it.to_string_lossy().into());
        let place = self.branch.clone().unwrap_or_else(|| folder(&self.path));
        let track = self.note.as_ref().map(|note| note.header.track.to_string());
        let words =
            Vec::from_iter(self.request.iter().flat_map(|it| it.split_whitespace().take(3)));
        let subject = track.clone().unwrap_or(slug(&words.join(" "), 24));
        let identity = self
            .tasks
            .first()
            .map_or(format!("{}{track:?}", self.path.display()), |task| task.id.to_string());
        let subject = (!subject.is_empty()).then(|| format!("{place}:{subject}"));
        let in_its_project = format!("{}/{place}", folder(&self.project));
        [
            Some(place.clone()),
            Some(in_its_project),
            subject,
            Some(format!("{place}:{}", mark(&identity))),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// A name that it had while there were other rows still means it, as do its session's id and its note's track.
    pub fn answers_to(&self, name: &str) -> bool {
        let is_an_id = |id: &SessionId| {
            id.as_str() == name || (name.len() >= 6 && id.as_str().starts_with(name))
        };
        self.possible_names().iter().any(|it| it == name)
            || self
                .tasks
                .iter()
                .flat_map(|task| &task.sessions)
                .any(|session| is_an_id(&session.id))
            || self.note.as_ref().is_some_and(|note| note.header.track.as_str() == name)
    }
}

pub(super) fn name_each(rows: &mut [Row]) {
    let all = Vec::from_iter(rows.iter().map(Row::possible_names));
    let mut uses = BTreeMap::<&String, usize>::new();
    for name in all.iter().flatten() {
        *uses.entry(name).or_default() += 1;
    }
    for (row, names) in rows.iter_mut().zip(&all) {
        row.name =
            names.iter().find(|name| uses[name] == 1).or(names.last()).cloned().unwrap_or_default();
    }
}
