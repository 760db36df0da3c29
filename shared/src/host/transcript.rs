//! Finds numbers at the end of a host's transcript. Its format is the host's own business, so
//! whatever is not as expected is simply not found.

use serde::de::DeserializeOwned;

use super::payload::Payload;
use crate::disk;

/// The record is usually in the first of these, but one large tool result can follow it.
const ENDS: [u64; 3] = [16 << 10, 256 << 10, 4 << 20];

/// What `take` makes of the last record that it can use. Only lines with `word` in them are parsed.
pub(super) fn last<TranscriptRecord: DeserializeOwned, T>(
    payload: &Payload,
    word: &str,
    take: impl Fn(TranscriptRecord) -> Option<T>,
) -> Option<T> {
    let path = payload.transcript_path.as_ref()?;
    for bytes in ENDS {
        let (length, end) = disk::read_end(path, bytes).ok()?;
        let mut lines = end.rsplit('\n').filter(|line| line.contains(word));
        let found = lines.find_map(|line| take(serde_json::from_str(line).ok()?));
        if found.is_some() || length <= bytes {
            return found;
        }
    }
    None
}
