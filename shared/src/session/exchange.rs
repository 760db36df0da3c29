//! The exchange: what the user and the agent said in a session, as one JSON object a line.

use std::io;

use serde::{Deserialize, Serialize};

use super::marks;
use super::session_dir::SessionDir;
use super::state::Conversation;
use crate::config::Config;
use crate::disk;
use crate::model::short_prompts::answers;
use crate::model::text::count;
use crate::model::{Host, Result, Time};

pub(super) const FILE: &str = "exchange.jsonl";
const VERSION: u32 = 1;
/// A file that grows past this is cut down to three quarters of it.
const MAX_BYTES: u64 = 2 << 20;
/// The first turns say what the session was for, and so go last.
const FIRST_ENTRIES: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Said {
    Request(String),
    /// The user's answer to a question tool.
    Answer {
        question: String,
        answer: String,
    },
    /// The agent's last words in a turn. An earlier release stored a turn's end without any too.
    Reply(Option<String>),
    /// A plan, as it was put forward.
    Plan(String),
    /// The user approved that plan in the host's own dialog.
    Approval,
    /// The user refused a call or a plan, and said why.
    Refusal {
        what: String,
        reason: String,
    },
    /// A prompt in a host's tags, which is not taken for the user's, was left out.
    Tagged,
    /// This many requests and answers stood here, before the file was cut down.
    Dropped(usize),
}

impl Said {
    pub fn request(&self) -> Option<&str> {
        if let Self::Request(text) = self { Some(text) } else { None }
    }

    pub fn reply(&self) -> Option<&str> {
        if let Self::Reply(text) = self { text.as_deref() } else { None }
    }

    pub fn is_allowed_by(&self, config: &Config) -> bool {
        match self {
            Self::Reply(None) => false,
            Self::Reply(_) | Self::Plan(_) => config.keeps_replies(),
            _ => config.keep_prompts,
        }
    }

    /// How many requests and answers it stands for.
    pub fn times_the_user_spoke(&self) -> usize {
        match self {
            Self::Request(_) | Self::Answer { .. } | Self::Approval | Self::Refusal { .. } => 1,
            Self::Reply(_) | Self::Plan(_) | Self::Tagged => 0,
            Self::Dropped(number) => *number,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    v: u32,
    pub at: Time,
    #[serde(deserialize_with = "crate::model::stored_host::deserialize")]
    pub host: Host,
    pub branch: Option<String>,
    pub attended: bool,
    pub said: Said,
    /// Of a reply: it came only because another hook would not let the turn end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_forced: bool,
}

impl Entry {
    pub fn new(at: Time, conversation: &Conversation, said: Said) -> Self {
        let Conversation { host, branch, is_unattended, .. } = conversation.clone();
        Self { v: VERSION, at, host, branch, attended: !is_unattended, said, was_forced: false }
    }

    pub fn forced_if(self, was_forced: bool) -> Self {
        Self { was_forced, ..self }
    }
}

impl SessionDir {
    pub fn add_to_exchange(&self, entries: &[Entry]) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        // Without the lock, a prompt that came while the file was being cut down would be lost.
        let _lock = self.files.lock()?;
        if disk::append_lines(&self.files.folder.join(FILE), entries)? > MAX_BYTES {
            let kept = cut_down(self.stored_exchange(), MAX_BYTES / 4 * 3);
            self.files.set_bytes(FILE, String::from_iter(kept.iter().map(as_a_line)).as_bytes())?;
        }
        Ok(())
    }

    /// Oldest first, less whatever the settings now refuse to keep.
    pub fn exchange(&self, config: &Config) -> Vec<Entry> {
        let mut entries = self.stored_exchange();
        entries.retain(|entry| entry.said.is_allowed_by(config));
        // A hook that is wired twice records everything twice.
        entries.dedup_by(|later, earlier| {
            later.said == earlier.said && (later.at - earlier.at).num_seconds() < 2
        });
        entries
    }

    /// What is damaged is logged and passed over. What a later release wrote is only passed over.
    pub(super) fn stored_exchange(&self) -> Vec<Entry> {
        let text = match disk::read_end(&self.files.folder.join(FILE), 2 * MAX_BYTES) {
            Ok((_, text)) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Vec::new(),
            Err(error) => {
                self.log_once(&format!("all ({error})"));
                return Vec::new();
            }
        };
        let mut entries = Vec::new();
        let mut damaged = 0;
        for line in text.lines().filter(|line| !line.is_empty()) {
            match serde_json::from_str(line) {
                Ok(entry @ Entry { v: VERSION, .. }) => entries.push(entry),
                _ if line.parse::<serde_json::Value>().is_ok_and(|it| it["v"].is_u64()) => {}
                _ => damaged += 1,
            }
        }
        if damaged > 0 {
            self.log_once(&count(damaged, "damaged line"));
        }
        entries
    }

    /// Every start would otherwise log it again.
    fn log_once(&self, what: &str) {
        if self.files.claim(&marks::once_for("logged", what)) != Ok(false) {
            log::warn!("passed over {what} of {}", self.files.folder.join(FILE).display());
        }
    }
}

fn as_a_line(entry: &Entry) -> String {
    format!("{}\n", serde_json::json!(entry))
}

/// Drops the oldest replies that no short prompt answered, and if that is not enough, the oldest turns but the first.
fn cut_down(entries: Vec<Entry>, bytes: u64) -> Vec<Entry> {
    let size = |entry: &Entry| as_a_line(entry).len() as u64;
    let mut total: u64 = entries.iter().map(size).sum();
    let mut kept = Vec::new();
    let mut entries = entries.into_iter().peekable();
    while let Some(entry) = entries.next() {
        let is_answered = |reply| {
            entries
                .peek()
                .is_none_or(|next| next.said.request().is_some_and(|it| answers(it, reply)))
        };
        match total > bytes && entry.said.reply().map(is_answered) == Some(false) {
            true => total -= size(&entry),
            false => kept.push(entry),
        }
    }
    let mut end = FIRST_ENTRIES;
    while total > bytes && end + 1 < kept.len() {
        total -= size(&kept[end]);
        end += 1;
    }
    if end > FIRST_ENTRIES {
        let number = kept[FIRST_ENTRIES..end].iter().map(|it| it.said.times_the_user_spoke()).sum();
        let gap = Entry { said: Said::Dropped(number), ..kept[end - 1].clone() };
        kept.splice(FIRST_ENTRIES..end, [gap]);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept_of(bytes: u64) -> Vec<Said> {
        let mut said =
            vec![Said::Reply(Some("The plan. ".repeat(100))), Said::Request("yes".into())];
        for number in 0..20 {
            said.push(Said::Reply(Some("Progress. ".repeat(100))));
            said.push(Said::Request(format!("Request {number}, {}", "at some length ".repeat(10))));
        }
        let entries =
            said.into_iter().map(|it| Entry::new(Time::default(), &Conversation::default(), it));
        cut_down(entries.collect(), bytes).into_iter().map(|entry| entry.said).collect()
    }

    #[test]
    fn other_replies_go_before_prompts_and_what_a_short_one_answered() {
        let kept = kept_of(9000);
        assert_eq!(kept.iter().filter_map(Said::request).count(), 21);
        assert!(kept[0].reply().unwrap().starts_with("The plan."));
        assert!(kept.iter().filter_map(Said::reply).count() <= 3);
    }

    #[test]
    fn prompts_that_have_to_go_are_counted() {
        let kept = kept_of(4000);
        assert!(matches!(kept[FIRST_ENTRIES], Said::Dropped(_)));
        assert_eq!(kept.iter().map(Said::times_the_user_spoke).sum::<usize>(), 21);
    }
}
