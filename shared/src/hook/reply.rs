//! What a hook says. It is gathered as the handlers go, so that the deadline finds all that is known.

use std::sync::{Mutex, MutexGuard};

use serde_json::Value;

use crate::model::text::one_line;

/// What has been said, and what stands in for the next thing until that is.
static SO_FAR: Mutex<[Reply; 2]> = Mutex::new([Reply::SILENCE; 2]);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub to_agent: Option<String>,
    pub to_user: Option<String>,
}

fn so_far() -> MutexGuard<'static, [Reply; 2]> {
    SO_FAR.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn joined(first: Option<String>, second: Option<String>) -> Option<String> {
    match (first, second) {
        (Some(first), Some(second)) => Some(format!("{first}\n{second}")),
        (first, second) => first.or(second),
    }
}

impl Reply {
    pub const SILENCE: Self = Self { to_agent: None, to_user: None };

    pub fn to_agent(text: String) -> Self {
        Self { to_agent: Some(text), to_user: None }
    }

    pub fn to_user(line: String) -> Self {
        Self { to_agent: None, to_user: Some(line) }
    }

    /// `for_user` are the parts of one line.
    pub fn of_parts(to_agent: Option<String>, for_user: &[String]) -> Self {
        let line = || one_line(&format!("handoff: {}", for_user.join("; ")));
        Self { to_agent, to_user: (!for_user.is_empty()).then(line) }
    }

    /// Adds this to the hook's one reply.
    pub fn say(self) {
        let mut parts = so_far();
        *parts = [parts[0].clone().and(self), Self::SILENCE];
    }

    /// Has this said only if time runs out before the next `say`.
    pub fn say_for_now(self) {
        so_far()[1] = self;
    }

    /// All that has been said. Whoever takes it second gets silence.
    pub fn take() -> Self {
        let [said, for_now] = std::mem::replace(&mut *so_far(), [Self::SILENCE; 2]);
        said.and(for_now)
    }

    fn and(self, other: Self) -> Self {
        Self {
            to_agent: joined(self.to_agent, other.to_agent),
            to_user: joined(self.to_user, other.to_user),
        }
    }

    /// For the log, which must not have its text.
    pub fn in_outline(&self) -> String {
        let lines = self.to_agent.iter().flat_map(|text| text.lines());
        let signals = lines
            .filter(|line| line.starts_with("[handoff:"))
            .filter_map(|line| line.split(' ').next());
        let mut parts: Vec<_> = signals.map(|signal| format!("{signal} to the agent")).collect();
        parts.extend(self.to_user.as_ref().map(|_| "a line to the user".into()));
        match (parts.is_empty(), &self.to_agent) {
            (true, None) => "says nothing".into(),
            (true, Some(_)) => "steers the summary".into(),
            (false, _) => format!("says {}", parts.join(", and ")),
        }
    }

    pub fn from_json(reply: &Value) -> Self {
        Self {
            to_agent: reply["hookSpecificOutput"]["additionalContext"].as_str().map(Into::into),
            to_user: reply["systemMessage"].as_str().map(Into::into),
        }
    }
}
