//! The names of the hook programs, which users' settings have.

pub const SESSION_START_READER: &str = "session-start-reader";
pub const COMMIT_DETECTOR: &str = "commit-detector";
pub const STOP_OFFER: &str = "stop-offer";
pub const WRAP_UP_DETECTOR: &str = "wrap-up-detector";
pub const WORK_RECORDER: &str = "work-recorder";
pub const WORK_KEEPER: &str = "work-keeper";
pub const CONTEXT_GUARD: &str = "context-guard";

/// The names of all the hook programs.
pub const HOOKS: [&str; 7] = [
    SESSION_START_READER,
    COMMIT_DETECTOR,
    STOP_OFFER,
    WRAP_UP_DETECTOR,
    WORK_RECORDER,
    CONTEXT_GUARD,
    WORK_KEEPER,
];
