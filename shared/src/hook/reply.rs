use std::sync::{Mutex, PoisonError};

use serde_json::Value;

use crate::host::answer::{self, Answer};
use crate::host::{Event, Payload};
use crate::model::text::one_line;
use crate::ops::briefing::Briefing;

/// What to say if the deadline or a failure comes before the hook has finished.
static BEST_SO_FAR: Mutex<Option<Reply>> = Mutex::new(None);

/// What a hook says. The default is silence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub to_agent: Option<String>,
    pub to_user: Option<String>,
}

impl From<Briefing> for Reply {
    fn from(briefing: Briefing) -> Self {
        let to_user = (!briefing.for_user.is_empty())
            .then(|| one_line(&format!("handoff: {}", briefing.for_user.join("; "))));
        Self { to_agent: briefing.for_agent, to_user }
    }
}

fn joined(first: Option<String>, second: Option<String>) -> Option<String> {
    match (first, second) {
        (Some(first), Some(second)) => Some(format!("{first}\n{second}")),
        (first, second) => first.or(second),
    }
}

impl Reply {
    pub fn to_agent(text: String) -> Self {
        Self { to_agent: Some(text), to_user: None }
    }

    pub fn to_user(line: String) -> Self {
        Self { to_agent: None, to_user: Some(line) }
    }

    pub fn keep_for_the_deadline(&self) {
        *BEST_SO_FAR.lock().unwrap_or_else(PoisonError::into_inner) = Some(self.clone());
    }

    pub fn take_best_so_far() -> Option<Self> {
        BEST_SO_FAR.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Both replies as one.
    pub fn and(self, other: Self) -> Self {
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

    /// What to print for it, if anything.
    pub fn for_listener(self, listener: &Listener) -> Option<String> {
        if self == Self::default() {
            return None;
        }
        (listener.print)(Answer {
            event: &listener.event,
            to_agent: self.to_agent,
            to_user: self.to_user,
        })
    }
}

/// Whoever reads what a hook prints.
#[derive(Clone)]
pub struct Listener {
    event: String,
    print: fn(Answer) -> Option<String>,
}

impl Listener {
    /// `usual_event` stands in if the payload names none.
    pub fn of(payload: &Payload, usual_event: &str) -> Self {
        let print = match payload.event() {
            Some(Event::Question) => answer::usual,
            Some(Event::BeforeCompaction) if payload.host.dialect().steers_with_plain_text => {
                answer::plain
            }
            _ => payload.host.dialect().print,
        };
        Self { event: payload.hook_event_name.as_deref().unwrap_or(usual_event).into(), print }
    }
}
