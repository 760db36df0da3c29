//! The one type for times.

use chrono::{DateTime, FixedOffset};

/// A moment, with the offset from UTC of the place where it was recorded.
pub type Time = DateTime<FixedOffset>;
