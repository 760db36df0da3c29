//! The tracks that a session holds: those it has saved on, or has run `resume` on.

use serde::{Deserialize, Serialize};

use super::StateDir;
use super::state::held_by;
use crate::context::Context;
use crate::model::{Result, SessionId, Time, Track};

const REMEMBERED: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hold {
    pub track: Track,
    pub since: Time,
    pub by_saving: bool,
}

impl Hold {
    /// The running session's, the latest first.
    pub fn all(context: &Context) -> Vec<Self> {
        Self::of(context, context.env.session.as_ref())
    }

    /// When the running session last saved.
    pub fn last_save(context: &Context) -> Option<Time> {
        Self::all(context).into_iter().find(|hold| hold.by_saving).map(|hold| hold.since)
    }

    pub fn of(context: &Context, session: Option<&SessionId>) -> Vec<Self> {
        let lists = StateDir::read_past_a_sandbox(context, &held_by(session));
        let mut holds: Vec<_> = lists.into_iter().flatten().collect();
        holds.sort_by_key(|hold| std::cmp::Reverse(hold.since));
        holds
    }

    pub fn take(context: &Context, track: &Track, by_saving: bool) -> Result<()> {
        let mut holds = vec![Self { track: track.clone(), since: context.now(), by_saving }];
        holds.extend(Self::all(context));
        holds.truncate(REMEMBERED);
        StateDir::write_past_a_sandbox(context, &held_by(context.env.session.as_ref()), &holds)
    }
}
