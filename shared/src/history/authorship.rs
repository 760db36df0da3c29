//! For the keep: who made a version of a file, and whether its going was meant.

use std::cell::OnceCell;
use std::time::SystemTime;

use chrono::TimeDelta;

use super::Session;
use crate::context::Context;
use crate::keep::{Base, Version};
use crate::model::{RepoPath, SessionId};

/// A journal's times are cut to the millisecond, and a file's are not.
const ROUNDING: TimeDelta = TimeDelta::milliseconds(1);

/// The sessions' journals are read only if a question needs them.
pub struct Authorship<'a> {
    context: &'a Context,
    sessions: OnceCell<Vec<Session>>,
}

impl<'a> Authorship<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, sessions: OnceCell::new() }
    }

    fn sessions(&self) -> &[Session] {
        self.sessions.get_or_init(|| Session::nearby(self.context))
    }

    fn changed_at(&self, path: &RepoPath) -> Option<SystemTime> {
        self.context.root.join(path.as_str()).symlink_metadata().ok()?.modified().ok()
    }

    /// The session whose edit tool was the last to write the file.
    fn last_editor(&self, path: &RepoPath) -> Option<&SessionId> {
        let changed_at = self.changed_at(path)?;
        let edits =
            self.sessions().iter().filter_map(|it| Some((it.files.get(path)?.edited_at?, &it.id)));
        edits.max().filter(|(at, _)| changed_at <= (*at + ROUNDING).into()).map(|(_, id)| id)
    }

    /// The session that made a file's latest change. `turn` is the running one, and when its turn began.
    pub fn author(
        &self,
        path: &RepoPath,
        turn: Option<(&SessionId, SystemTime)>,
    ) -> Option<SessionId> {
        match turn {
            Some((id, began)) if self.changed_at(path).is_none_or(|time| time >= began) => {
                Some(id.clone())
            }
            _ => self.last_editor(path).cloned(),
        }
    }

    /// Whether the session that made all of a version has itself named the file in order to take it
    /// back: in the tool call that has just run if `named` is given, and otherwise by an edit that was the last write.
    pub fn is_meant(&self, version: &Version, named: Option<&[RepoPath]>) -> bool {
        let (Some(author), path) = (&version.by, &version.path) else { return false };
        let is_running = self.context.env.session.as_ref() == Some(author);
        let is_named = match named {
            Some(named) => is_running && named.iter().any(|name| self.names(name, version)),
            None => self.last_editor(path) == Some(author),
        };
        let mut others = self.sessions().iter().filter(|session| session.id != *author);
        is_named && !others.any(|session| session.has_edited_since(path, Some(version.since)))
    }

    /// A new file is also named by a pattern such as `*.log`, and by a folder that has no tracked file.
    fn names(&self, name: &RepoPath, version: &Version) -> bool {
        let (Some(repo), Base::Kept(_)) = (&self.context.repo, &version.file.base) else {
            return *name == version.path;
        };
        match name.as_str().split_once('*') {
            Some((start, end)) if !end.is_empty() => {
                let middle =
                    version.path.as_str().strip_prefix(start).and_then(|it| it.strip_suffix(end));
                middle.is_some_and(|middle| !middle.contains('/'))
            }
            _ if *name == version.path => true,
            // If git cannot say, it is better told than not.
            _ => version.path.is_at_or_under(name) && repo.tracks(name) == Ok(false),
        }
    }
}
