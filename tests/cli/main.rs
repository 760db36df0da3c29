//! The real binaries, on real repositories, in an empty environment with a home of their own.

#![expect(
    clippy::unwrap_used,
    clippy::print_stderr,
    reason = "a test's helpers panic, and say what they skip"
)]

mod amending;
mod approval;
mod briefing;
mod carried;
mod commit_detector;
mod context;
mod contract;
mod discarding;
mod doctor;
mod drift;
mod drift_property;
mod driver;
mod every_call;
mod every_call_property;
mod fake_gh;
mod faults;
mod files_store;
mod formats;
mod github_store;
mod go;
mod held_by_git;
mod hooks;
mod hosts;
mod installer;
mod journal;
mod load;
mod log_store;
mod logging;
mod lost_work;
mod lost_work_property;
mod moved;
mod names;
mod neighbours;
mod next_store;
mod no_note;
mod own_files;
mod progress;
mod prompts;
mod pull_requests;
mod readme;
mod record;
mod recovery;
mod restore;
mod restore_property;
mod saving;
mod script;
mod session;
mod sharing;
mod situations;
mod status;
mod tasks;
mod transfer;
mod untrusted;
mod way_back;
mod which_note;
mod which_note_property;
mod world;
