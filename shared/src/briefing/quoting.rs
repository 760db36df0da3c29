//! Makes untrusted text safe inside a delimiter that it cannot close, and measures it as hosts do.

pub(super) use crate::model::text::{CLOSE, OPEN};
use crate::model::text::{defused, one_line, printable};

pub fn quoted_line(text: &str) -> String {
    format!("{OPEN}{}{CLOSE}", defused_line(text))
}

pub(super) fn defused_line(text: &str) -> String {
    defused(&one_line(text))
}

/// Keeps the lines of a list or of code apart. All but the first are indented, so that none can
/// pass for a heading or an item of ours.
pub(super) fn defused_lines(text: &str) -> String {
    let lines = text.split(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']);
    let lines: Vec<_> = lines.map(str::trim_end).filter(|line| !line.is_empty()).collect();
    defused(&printable(&lines.join("\n  ")))
}

/// An amount of text. Hosts count UTF-16 units or bytes, so both are kept.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    units: usize,
    bytes: usize,
}

impl Budget {
    /// For a briefing. Codex drops a context of over 10,000 bytes.
    pub fn in_a_hook(chars: usize) -> Self {
        Self { units: chars, bytes: 9500 }
    }

    pub fn on_a_terminal(chars: usize) -> Self {
        Self { units: chars, bytes: 3 * chars }
    }

    pub fn taken_by(text: &str) -> Self {
        Self { units: text.encode_utf16().count(), bytes: text.len() }
    }

    pub fn chars(self) -> usize {
        self.units
    }

    /// At least how many characters would have to go for `text` to fit.
    pub fn lacks_for(self, text: &str) -> usize {
        let over = Self::taken_by(text).less(self);
        over.units.div_ceil(2).max(over.bytes.div_ceil(4))
    }

    pub fn holds(self, text: &str) -> bool {
        text.len() <= self.bytes && Self::taken_by(text).units <= self.units
    }

    /// Takes room for `text`, or returns false if there is not enough.
    pub fn take(&mut self, text: &str) -> bool {
        let fits = self.holds(text);
        if fits {
            *self = self.less(Self::taken_by(text));
        }
        fits
    }

    pub fn less(self, other: Self) -> Self {
        Self {
            units: self.units.saturating_sub(other.units),
            bytes: self.bytes.saturating_sub(other.bytes),
        }
    }

    pub fn percent(self, percent: usize) -> Self {
        Self { units: self.units * percent / 100, bytes: self.bytes * percent / 100 }
    }
}
