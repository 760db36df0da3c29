//! What a hook prints, in the shape that its host reads.

use serde_json::json;

/// What a hook has to say. At least one of the two texts is there.
pub struct Answer<'a> {
    /// The host's own name for what has happened.
    pub event: &'a str,
    pub to_agent: Option<String>,
    pub to_user: Option<String>,
}

pub fn plain(answer: Answer) -> Option<String> {
    answer.to_agent
}

/// The shape that most hosts take. Codex rejects the whole of it if any other key is there.
pub fn usual(answer: Answer) -> Option<String> {
    let mut reply = json!({});
    if let Some(line) = answer.to_user {
        reply["systemMessage"] = line.into();
    }
    if let Some(text) = answer.to_agent {
        reply["hookSpecificOutput"] =
            json!({ "hookEventName": answer.event, "additionalContext": text });
    }
    Some(reply.to_string())
}
