//! The commands of a session that have begun, and that no hook has seen end. Each is a mark, so that
//! one which only reads costs no lock.

use std::time::SystemTime;

use chrono::TimeDelta;

use super::marks;
use super::session_dir::SessionDir;
use crate::disk;
use crate::model::{Result, words};

const RUNNING: &str = "running-";
/// For how long a command whose end no hook saw is taken to go on writing, or moving HEAD.
pub const A_COMMAND_MAY_RUN: TimeDelta = TimeDelta::minutes(10);

words! {
    /// The most that a command could do.
    pub enum Effect {
        Reads = "reads",
        Writes = "writes",
        MovesHead = "moves",
    }
}

fn mark_of(effect: Effect, line: &str) -> String {
    marks::once_for(&format!("{RUNNING}{effect}"), line)
}

impl SessionDir {
    pub fn begin_command(&self, effect: Effect, line: &str) -> Result<()> {
        self.files.touch(&mark_of(effect, line))
    }

    /// Renaming the one mark over the other would make some file systems flush.
    pub fn end_command(&self, effect: Effect, line: &str) -> Result<()> {
        // There is no mark if the hook before commands is not wired.
        if self.files.release(&mark_of(effect, line)) {
            self.files.touch(marks::ACTIVE)?;
        }
        Ok(())
    }

    fn open_commands(&self) -> impl Iterator<Item = (Effect, String)> {
        let names = disk::entries(&self.files.folder)
            .filter_map(|entry| entry.file_name().into_string().ok());
        names.filter_map(|name| {
            Some((name.strip_prefix(RUNNING)?.split('-').next()?.parse().ok()?, name))
        })
    }

    /// When the latest of those began that could do at least this much.
    pub fn open_command(&self, at_least: Effect) -> Option<SystemTime> {
        let open = self.open_commands().filter(|(effect, _)| *effect >= at_least);
        open.filter_map(|(_, mark)| self.files.modified(&mark)).max()
    }

    /// Between turns, nothing runs in the foreground.
    pub fn end_all_commands(&self) {
        for (_, mark) in self.open_commands() {
            self.files.release(&mark);
        }
    }
}
