//! Tells a session of uncommitted work that has gone, and that nobody has been told of.

use super::fit::Block;
use crate::context::Context;
use crate::keep::LossQuery;
use crate::lost_work::losses::{account, audience, missed};
use crate::model::text::{clip, count};
use crate::model::{RepoPath, Verdict};

pub const ASK_FIRST: &str =
    "Uncommitted work has gone: tell the user, and restore it only if they say so.";

#[derive(Default)]
pub(super) struct Untold {
    lines: Vec<String>,
    /// A few words for the user: on what has gone, or on why that could not be found out.
    pub for_user: Option<String>,
}

impl Untold {
    /// With `is_a_start`, it counts as told. What `verdicts` say already is left to them.
    pub fn find(context: &Context, is_a_start: bool, verdicts: &[Verdict]) -> Self {
        let query =
            if is_a_start { LossQuery::ToTell(audience(context)) } else { LossQuery::WhatIsUntold };
        let in_verdicts: Vec<RepoPath> = verdicts.iter().flat_map(|it| it.lost.clone()).collect();
        let losses = match account(context, query) {
            Ok(account) => missed(&account, &in_verdicts),
            Err(error) => {
                let words =
                    format!("cannot tell whether work was lost: {}", clip(&error.cause, 200));
                return Self { lines: Vec::new(), for_user: Some(words) };
            }
        };
        let files: usize = losses.iter().map(|loss| loss.paths.len() + loss.damaged.len()).sum();
        Self {
            for_user: losses.first().map(|newest| {
                format!(
                    "uncommitted changes to {} are gone; {}",
                    count(files, "file"),
                    newest.remedy()
                )
            }),
            lines: losses.iter().map(|loss| loss.in_words(context.now())).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn block(&self) -> Block {
        Block::new("Lost work", "line on lost work", self.lines.clone()).essential()
    }
}
