//! The log of what went wrong where nobody could be told. `handoff doctor` shows it.

use std::fs;
use std::io::Write;

use crate::model::text::clip;
use crate::{Environment, disk};

const MAX_BYTES: u64 = 32 << 10;

/// Appends a line. The older half of the log is dropped as it fills. If the log cannot be written,
/// there is nowhere left to say so.
pub(crate) fn append(env: &Environment, source: &str, message: &str) {
    let Some(path) = env.error_log() else { return };
    let _ = path.parent().map(disk::create_private_folder);
    if path.metadata().is_ok_and(|about| about.len() > MAX_BYTES) {
        let _ = fs::rename(&path, path.with_extension("log.old"));
    }
    let line = format!("{} {source}: {}\n", env.now().to_rfc3339(), clip(message, 300));
    let _ = fs::OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)
        .and_then(|mut log| log.write_all(line.as_bytes()));
}
