//! Where the `log` crate's lines go. A warning is a failure that nobody could be told of, and
//! `handoff doctor` shows those. `HANDOFF_LOG=debug` adds the reason for each decision.
//!
//! No line may hold a prompt, a reply, a file's content or a command that has not been masked.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::disk;
use crate::environment::Environment;
use crate::model::Time;
use crate::model::text::clip;

const ERROR_LOG_BYTES: u64 = 32 << 10;
const DEBUG_LOG_BYTES: u64 = 1 << 20;

pub struct Logger {
    /// `None` for the command line, which has stderr.
    pub hook: Option<&'static str>,
    /// Not the whole environment, which would link every host into `session-start-reader`.
    pub state_dir: fn() -> Option<PathBuf>,
    pub clock: fn() -> Time,
}

impl Logger {
    /// `level` is the value of `HANDOFF_LOG`. A program that has a logger of its own keeps that.
    pub fn start(self, level: Option<String>) {
        static LOGGER: OnceLock<Logger> = OnceLock::new();
        if log::set_logger(LOGGER.get_or_init(|| self)).is_ok() {
            let level =
                level.and_then(|word| word.trim().parse().ok()).unwrap_or(LevelFilter::Warn);
            log::set_max_level(level.max(LevelFilter::Warn));
        }
    }
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("handoff")
    }

    #[expect(clippy::disallowed_methods, reason = "a command's log is its stderr")]
    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let Some(errors) = (self.state_dir)().as_deref().map(Environment::error_log_in) else {
            return;
        };
        let (now, message) = ((self.clock)().to_rfc3339(), clip(&record.args().to_string(), 300));
        if record.level() <= Level::Warn {
            append(
                &errors,
                ERROR_LOG_BYTES,
                &format!("{now} {}: {message}\n", self.hook.unwrap_or("handoff")),
            );
        }
        let level = record.level().as_str().to_lowercase();
        match self.hook {
            _ if log::max_level() < Level::Debug => {}
            Some(hook) => {
                let line = format!("{now} {hook}[{}] {level}: {message}\n", std::process::id());
                append(&errors.with_file_name("debug.log"), DEBUG_LOG_BYTES, &line);
            }
            None => drop(writeln!(io::stderr(), "{level}: {message}")),
        }
    }

    fn flush(&self) {}
}

/// The older half of a log is dropped as it fills. If it cannot be written, there is nowhere left to say so.
fn append(path: &Path, max_bytes: u64, line: &str) {
    let _ = path.parent().map(disk::create_private_folder);
    if path.metadata().is_ok_and(|about| about.len() > max_bytes) {
        let _ = fs::rename(path, path.with_extension("log.old"));
    }
    let file = fs::OpenOptions::new().create(true).append(true).open(path);
    let _ = file.and_then(|mut log| log.write_all(line.as_bytes()));
}

/// For a write that only a convenience depends on, and that a sandbox may well forbid.
pub fn log_and_ignore<T>(what: &str, result: crate::model::Result<T>) {
    if let Err(error) = result {
        log::debug!("going on without {what}: {}", error.cause);
    }
}
