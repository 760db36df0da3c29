//! The ledger's entries: a file for each time that work was seen to have gone.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::KeepStore;
use super::store::{delete, write};
use super::watch::Version;
use crate::disk;
use crate::model::{ObjectId, Result, Time};

/// Why a lost version is in the ledger, from the least alarming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Whoever made it named it in order to discard it. Only `restore --path` takes it.
    Meant,
    /// A deletion or a move that was undone, or a file that was written over in the same wipe as others.
    /// `restore` takes it, and nobody is alarmed.
    Slight,
    Missed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    pub v: u32,
    pub seen_at: Time,
    /// The agent's command that did it, masked.
    pub command: Option<String>,
    /// Whether it is known that nothing edited the files between the keep and the loss.
    pub is_exact: bool,
    /// Whether the files went with their worktree.
    pub is_removed: bool,
    pub versions: Vec<(Version, Severity)>,
    /// The files that went with them and had no copy, in words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_kept: Vec<String>,
    /// The commit that had them, and that nothing reaches now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<ObjectId>,
    /// `MILLIS-WORKTREE`, where later losses have larger numbers whatever the clock says.
    #[serde(skip)]
    pub name: String,
}

fn number_and_worktree(name: &str) -> Option<(i64, &str)> {
    let (number, worktree) = name.split_once('-')?;
    Some((number.parse().ok()?, worktree))
}

impl Loss {
    pub fn worktree(&self) -> &str {
        number_and_worktree(&self.name).map_or("", |(_, worktree)| worktree)
    }
}

/// Who a loss has yet to be told to. A script is told once, and that does not count for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hearer {
    User,
    Script,
}

impl KeepStore {
    pub(super) fn loss_path(&self, name: &str) -> PathBuf {
        self.folder.join("lost").join(name)
    }

    /// An empty file stands for each loss that is untold, so that a prompt need only look in one folder.
    fn untold_path(&self, audience: Hearer) -> PathBuf {
        self.folder.join(if audience == Hearer::User { "untold" } else { "untold-to-scripts" })
    }

    /// Newest first.
    pub(super) fn loss_names(&self) -> Result<Vec<String>> {
        names_in(&self.folder.join("lost"))
    }

    pub(super) fn untold_names(&self, audience: Hearer) -> Result<Vec<String>> {
        names_in(&self.untold_path(audience))
    }

    pub(super) fn is_untold(&self, name: &str) -> bool {
        self.untold_path(Hearer::User).join(name).exists()
    }

    /// `None` if it is damaged.
    pub(super) fn loss(&self, name: &str) -> Option<Loss> {
        let loss: Loss = serde_json::from_slice(&fs::read(self.loss_path(name)).ok()?).ok()?;
        Some(Loss { name: name.into(), ..loss })
    }

    pub(super) fn next_loss_name(&self, now: Time, worktree: &str) -> Result<String> {
        let names = self.loss_names()?;
        let last = names.first().and_then(|name| number_and_worktree(name)).map_or(0, |(it, _)| it);
        Ok(format!("{}-{worktree}", now.timestamp_millis().max(last + 1)))
    }

    pub(super) fn add_loss(&self, loss: &Loss, is_to_be_told: bool) -> Result<()> {
        // The marks come first, so that a kill cannot leave a loss that seems to have been told.
        for audience in [Hearer::User, Hearer::Script].into_iter().filter(|_| is_to_be_told) {
            disk::create_private_folder(&self.untold_path(audience))?;
            write(&self.untold_path(audience).join(&loss.name), b"", false)?;
        }
        self.rewrite_loss(loss)
    }

    /// One with no versions left is deleted.
    pub(super) fn rewrite_loss(&self, loss: &Loss) -> Result<()> {
        if loss.versions.is_empty() {
            return self.delete_loss(&loss.name);
        }
        disk::create_private_folder(&self.folder.join("lost"))?;
        write(&self.loss_path(&loss.name), serde_json::json!(loss).to_string().as_bytes(), false)
    }

    pub(super) fn delete_loss(&self, name: &str) -> Result<()> {
        delete(&self.loss_path(name))?;
        self.clear_marks(name, Hearer::User)
    }

    pub(super) fn clear_marks(&self, name: &str, told: Hearer) -> Result<()> {
        delete(&self.untold_path(Hearer::Script).join(name))?;
        match told {
            Hearer::User => delete(&self.untold_path(Hearer::User).join(name)),
            Hearer::Script => Ok(()),
        }
    }
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    let mut names = disk::names(folder)?;
    names.retain(|name| number_and_worktree(name).is_some());
    names.sort_by_key(|name| Reverse(number_and_worktree(name).map(|(number, _)| number)));
    Ok(names)
}

pub(super) fn is_of(name: &str, worktree: &str) -> bool {
    number_and_worktree(name).is_some_and(|(_, own)| own == worktree)
}
