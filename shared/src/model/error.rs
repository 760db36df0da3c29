use std::path::Path;
use std::{fmt, io};

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose move it is. The command exits with 1 for the first, and with 2 for the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request was understood and refused; the user can fix why.
    Declined,
    /// Something the request needs could not run.
    Failed,
}

/// What went wrong and what to do about it, kept apart until they are shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Whether the request was refused, or could not run.
    pub kind: ErrorKind,
    /// What went wrong, as a clause with no full stop.
    pub cause: String,
    /// What to do about it, as a sentence.
    pub hint: String,
    /// The note or file that it is about, if it is about one.
    pub subject: Option<String>,
}

impl Error {
    /// A request that was understood and refused.
    pub fn declined(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Declined, cause: cause.into(), hint: hint.into(), subject: None }
    }

    /// Something that could not run.
    pub fn failed(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Failed, cause: cause.into(), hint: hint.into(), subject: None }
    }

    /// For `map_err` on a file operation; `action` is a verb such as "read".
    pub fn io<'a>(action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Self + 'a {
        move |error| {
            let hint = match error.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                    "Free some disk space, then try again."
                }
                _ => "Check the path and its permissions, then try again.",
            };
            Self::failed(format!("cannot {action} {}: {error}", path.display()), hint)
        }
    }

    /// Names the note or file that the error is about.
    pub fn within(mut self, name: impl fmt::Display) -> Self {
        self.cause = format!("{name}: {}", self.cause);
        self.subject = Some(name.to_string());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.cause, self.hint)
    }
}

impl std::error::Error for Error {}
