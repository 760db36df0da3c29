//! A change to a file, known only by the hashes of its lines.

use serde::{Deserialize, Serialize};

use super::text::fnv1a;

/// A short hash of one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LineId(u32);

impl LineId {
    pub fn of(line: &str) -> Self {
        let hash = fnv1a(line.as_bytes());
        Self((hash ^ (hash >> 32)) as u32)
    }
}

/// The lines that a change brought into a file, and those that it took out of it altogether.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edit {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<LineId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<LineId>,
}

impl Edit {
    /// How many lines the edit is known by: those it added, or else those it removed.
    pub fn size(&self) -> usize {
        if self.added.is_empty() { self.removed.len() } else { self.added.len() }
    }

    /// At most `limit` of the lines that the edit is known by, taken evenly from all over the file.
    pub fn sample(&self, limit: usize) -> Self {
        let step = self.size().div_ceil(limit).max(1);
        if self.added.is_empty() {
            Self {
                added: Vec::new(),
                removed: self.removed.iter().step_by(step).copied().collect(),
            }
        } else {
            Self { added: self.added.iter().step_by(step).copied().collect(), removed: Vec::new() }
        }
    }
}
