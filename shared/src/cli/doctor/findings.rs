//! What `doctor` has found.

use serde::Serialize;

use crate::model::Result;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Ok,
    Warning,
    Broken,
}

#[derive(Serialize)]
pub(super) struct Finding {
    pub(super) level: Level,
    pub(super) what: String,
    pub(super) fix: Option<String>,
}

#[derive(Default)]
pub(super) struct Diagnosis(pub(super) Vec<Finding>);

impl Diagnosis {
    pub(super) fn ok(&mut self, what: String) {
        self.0.push(Finding { level: Level::Ok, what, fix: None });
    }

    pub(super) fn warn(&mut self, what: String, fix: impl Into<String>) {
        self.0.push(Finding { level: Level::Warning, what, fix: Some(fix.into()) });
    }

    pub(super) fn broken(&mut self, what: String, fix: impl Into<String>) {
        self.0.push(Finding { level: Level::Broken, what, fix: Some(fix.into()) });
    }

    pub(super) fn require<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.broken(error.cause, error.hint)).ok()
    }
}
