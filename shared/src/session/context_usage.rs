//! Where a session stands between two compactions of its context.

use serde::{Deserialize, Serialize};

use crate::model::Time;

/// A transcript lags, so its first few readings are expected to find nothing.
const MISSES: u8 = 5;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContextUsage {
    signal: Option<Signal>,
    /// Until a low figure shows up, the transcript still has the one from before the compaction.
    just_compacted: bool,
    /// How many readings in a row have found no figure.
    misses: u8,
    /// Whether the last reading had a figure, and no window to hold it against.
    #[serde(default)]
    pub lacks_a_window: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Signal {
    at: Time,
    tokens: u64,
}

impl ContextUsage {
    pub fn cannot_be_read(&self) -> bool {
        self.misses >= MISSES
    }

    pub fn signalled_at(&self) -> Option<Time> {
        self.signal.map(|signal| signal.at)
    }

    pub fn after_compaction() -> Self {
        Self { just_compacted: true, ..Self::default() }
    }

    pub fn after_a_miss(&self) -> Self {
        Self { misses: MISSES.min(self.misses.saturating_add(1)), ..self.clone() }
    }

    pub fn without_a_window(&self) -> Self {
        Self { misses: 0, lacks_a_window: true, ..self.clone() }
    }

    /// Not every host reports a compaction, so usage that has halved counts as one.
    pub fn after_a_reading(&self, tokens: u64, threshold: u64, now: impl Fn() -> Time) -> Self {
        let is_high = tokens >= threshold;
        let signal = match self.signal {
            Some(signal) if is_high || tokens > signal.tokens / 2 => Some(signal),
            None if is_high && !self.just_compacted => Some(Signal { at: now(), tokens }),
            _ => None,
        };
        Self {
            signal,
            just_compacted: self.just_compacted && is_high,
            misses: 0,
            lacks_a_window: false,
        }
    }
}
