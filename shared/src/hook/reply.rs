use std::sync::{Mutex, PoisonError};

use serde_json::{Map, Value, json};

use crate::model::text::one_line;
use crate::ops::briefing::Briefing;

/// What to say if the deadline or a failure comes before the hook has finished.
static BEST_SO_FAR: Mutex<Option<Reply>> = Mutex::new(None);

/// What a hook says. The default is silence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reply {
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

    pub fn keep_for_the_deadline(self) {
        *BEST_SO_FAR.lock().unwrap_or_else(PoisonError::into_inner) = Some(self);
    }

    pub fn best_so_far() -> Option<Self> {
        BEST_SO_FAR.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Both replies as one.
    pub fn and(self, other: Self) -> Self {
        Self {
            to_agent: joined(self.to_agent, other.to_agent),
            to_user: joined(self.to_user, other.to_user),
        }
    }

    pub fn from_json(reply: &Value) -> Self {
        Self {
            to_agent: reply["hookSpecificOutput"]["additionalContext"].as_str().map(Into::into),
            to_user: reply["systemMessage"].as_str().map(Into::into),
        }
    }

    /// All three hosts take this shape. Codex rejects the whole of it if any other key is there.
    pub fn json(self, event: &str) -> Option<String> {
        let mut reply = Map::new();
        reply.extend(self.to_user.map(|line| ("systemMessage".into(), line.into())));
        reply.extend(self.to_agent.map(|text| {
            (
                "hookSpecificOutput".into(),
                json!({ "hookEventName": event, "additionalContext": text }),
            )
        }));
        (!reply.is_empty()).then(|| json!(reply).to_string())
    }
}
