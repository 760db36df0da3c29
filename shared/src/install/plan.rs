//! Every change is worked out before any is made, so that a refusal leaves everything as it was.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Settings, SettingsScope, Target};
use crate::cli::output::{self, BAD, GOOD, PLAIN};
use crate::disk;
use crate::model::{Error, Result};

struct FileChange {
    path: PathBuf,
    old: Option<String>,
    new: Option<String>,
    /// False for our own records, which the user need not hear of.
    shown: bool,
    backup: Option<PathBuf>,
}

#[derive(Default)]
pub struct Plan {
    changes: Vec<FileChange>,
    remarks: Vec<String>,
}

impl Plan {
    fn add(&mut self, change: FileChange) {
        if change.old != change.new && self.changes.iter().all(|other| other.path != change.path) {
            self.changes.push(change);
        }
    }

    /// Writes a file, or with `None` deletes it.
    pub fn change(&mut self, path: PathBuf, new: Option<String>) -> Result<()> {
        refuse_a_trap(&path)?;
        self.add(FileChange { old: disk::read(&path)?, path, new, shown: true, backup: None });
        Ok(())
    }

    /// The same, for a file that only we read.
    pub fn record(&mut self, path: PathBuf, new: Option<String>) -> Result<()> {
        if path.is_symlink() && new.is_some() {
            return Err(trap(&path));
        }
        refuse_a_trap(&path)?;
        self.add(FileChange { old: disk::read(&path)?, path, new, shown: false, backup: None });
        Ok(())
    }

    pub fn remark(&mut self, remark: String) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub fn edit_settings(
        &mut self,
        target: &Target,
        edit: impl FnOnce(&mut Settings) -> Result<(), String>,
    ) -> Result<()> {
        refuse_a_trap(&target.settings)?;
        let mut settings = target.read()?;
        edit(&mut settings).map_err(|cause| target.refusal(&cause))?;
        let new = settings.text();
        if new == settings.original {
            return Ok(());
        }
        let receipt = target.beside_settings("receipt");
        let backup = target.beside_settings("backup");
        let ignore = receipt.with_file_name(".gitignore");
        if target.scope != SettingsScope::User && ignore.symlink_metadata().is_err() {
            self.record(ignore, Some("*\n".into()))?;
        }
        // The receipt is there for as long as anything of ours is, whenever a kill comes.
        let holds_ours = !settings.receipt.added_rules.is_empty()
            || !super::wiring::wires_in(&settings.value).is_empty();
        if holds_ours && settings.receipt != Default::default() {
            self.record(
                receipt.clone(),
                Some(format!("{:#}\n", serde_json::json!(settings.receipt))),
            )?;
        }
        self.add(FileChange {
            path: target.settings.clone(),
            old: settings.original,
            new,
            shown: true,
            backup: Some(backup),
        });
        if holds_ours { Ok(()) } else { self.record(receipt, None) }
    }

    /// With `as_json`, it prints nothing, and returns what it did for the caller to print.
    pub fn carry_out(self, dry_run: bool, as_json: bool) -> Result<Value> {
        let mut done = Vec::new();
        for change in &self.changes {
            let backup = if dry_run { None } else { change.apply()? };
            if !change.shown {
                continue;
            }
            let action = if change.new.is_some() { "write" } else { "remove" };
            let backup = backup.map(|path| path.display().to_string());
            done.push(json!({ "path": change.path.display().to_string(), "action": action, "backup": backup }));
            match (as_json, dry_run) {
                (true, _) => {}
                (false, true) if change.backup.is_some() => change.preview()?,
                (false, true) => output::text(&format!("Would {action} {}", change.path.display())),
                (false, false) => change.announce(backup),
            }
        }
        if !as_json {
            if done.is_empty() {
                output::text("There was nothing to change.");
            }
            for remark in &self.remarks {
                output::text(remark);
            }
        }
        Ok(json!({ "changes": done, "remarks": self.remarks, "dry_run": dry_run }))
    }
}

/// A checkout can bring links of its own, to have us write into `.git` or make a file anywhere.
fn refuse_a_trap(path: &Path) -> Result<()> {
    let is_dangling =
        path.is_symlink() && !path.exists() && path.ancestors().any(|it| it.join(".git").exists());
    let real = path.ancestors().find_map(|part| part.canonicalize().ok());
    let is_in_git = real.is_some_and(|real| real.iter().any(|part| part == ".git"));
    if is_dangling || is_in_git { Err(trap(path)) } else { Ok(()) }
}

fn trap(path: &Path) -> Error {
    Error::declined(
        format!("{} leads through a link that is not safe to write to", path.display()),
        "Nothing was changed. Remove the link, then run this again.",
    )
}

impl FileChange {
    /// Returns the backup, if it made one.
    fn apply(&self) -> Result<Option<PathBuf>> {
        let path = &self.path;
        let backup = match (&self.backup, &self.old) {
            (Some(name), Some(old)) => Some(back_up(path, name, old)?),
            _ => None,
        };
        // A host that is running may have saved its settings since they were read.
        if ![&self.old, &self.new].contains(&&disk::read(path)?) {
            return Err(Error::failed(
                format!("{} changed while it was being edited", path.display()),
                "Run this again.",
            ));
        }
        match &self.new {
            Some(text) => disk::replace(path, text)?,
            None if path.is_symlink() && self.backup.is_some() => disk::replace(path, "{}\n")?,
            None => {
                fs::remove_file(path).map_err(Error::io("delete", path))?;
                // This fails, as it should, unless the folder is now empty.
                let _ = path.parent().map(fs::remove_dir);
                let _ =
                    path.ancestors().nth(2).filter(|it| it.ends_with("skills")).map(fs::remove_dir);
            }
        }
        Ok(backup)
    }

    fn announce(&self, backup: Option<String>) {
        let verb = if self.new.is_some() { "Wrote" } else { "Removed" };
        let backup = backup.map_or(String::new(), |path| format!(" (backup: {path})"));
        output::text(&format!("{verb} {}{backup}", self.path.display()));
    }

    fn preview(&self) -> Result<()> {
        let name = self.path.display();
        let [old, new] =
            [&self.old, &self.new].map(|text| text.as_deref().unwrap_or_default().as_bytes());
        let diff = git2::Patch::from_buffers(old, None, new, None, None)
            .and_then(|mut patch| patch.to_buf());
        let diff = diff.map_err(|error| {
            Error::failed(format!("cannot show the diff of {name}: {error}"), "Try again.")
        })?;
        output::text(&format!("--- {name}\n+++ {name}"));
        for line in
            String::from_utf8_lossy(&diff).lines().skip_while(|line| !line.starts_with("@@"))
        {
            let style =
                [('+', GOOD), ('-', BAD)].into_iter().find(|(mark, _)| line.starts_with(*mark));
            output::styled(&[(style.map_or(PLAIN, |(_, style)| style), line)]);
        }
        Ok(())
    }
}

/// No backup is ever replaced, and none is more readable than the file it is of.
fn back_up(file: &Path, name: &Path, text: &str) -> Result<PathBuf> {
    let permissions = file.metadata().map_err(Error::io("read", file))?.permissions();
    let mut path = name.to_owned();
    let mut number = 1;
    while disk::read(&path)?.as_deref() != Some(text)
        && !disk::create(&path, text, Some(permissions.clone()))?
    {
        number += 1;
        path = format!("{}-{number}", name.display()).into();
    }
    Ok(path)
}
