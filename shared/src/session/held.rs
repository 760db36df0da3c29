//! The tracks that a session holds: those it has saved on, or has run `resume` on.

use serde::{Deserialize, Serialize};

use super::Memory;
use super::state::held_by;
use crate::model::{Result, SessionId, Time, Track};
use crate::project::Project;

const REMEMBERED: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hold {
    pub track: Track,
    pub since: Time,
    pub by_saving: bool,
}

impl Hold {
    /// The running session's, the latest first.
    pub fn all(project: &Project) -> Vec<Self> {
        Self::of(project, project.env.session.as_ref())
    }

    /// When the running session last saved.
    pub fn last_save(project: &Project) -> Option<Time> {
        Self::all(project).into_iter().find(|hold| hold.by_saving).map(|hold| hold.since)
    }

    pub fn of(project: &Project, session: Option<&SessionId>) -> Vec<Self> {
        let lists = Memory::read_past_a_sandbox(project, &held_by(session));
        let mut holds: Vec<_> = lists.into_iter().flatten().collect();
        holds.sort_by_key(|hold| std::cmp::Reverse(hold.since));
        holds
    }

    pub fn take(project: &Project, track: &Track, by_saving: bool) -> Result<()> {
        let mut holds = vec![Self { track: track.clone(), since: project.now(), by_saving }];
        holds.extend(Self::all(project));
        holds.truncate(REMEMBERED);
        Memory::write_past_a_sandbox(project, &held_by(project.env.session.as_ref()), &holds)
    }
}
