//! The skills' files. One that is not ours, or that the user has edited, is never touched.

use std::path::{Path, PathBuf};

use super::Plan;
use super::bundled::Bundled;
use crate::disk;
use crate::model::Result;
use crate::model::text::fingerprint;

/// Lists a fingerprint of each version that was installed here, one a line.
const STAMP: &str = ".handoff-installed";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkillState {
    Absent,
    Current,
    Outdated,
    /// Someone else's, or ours with the user's edits.
    NotOurs,
}

pub struct Skill {
    pub path: PathBuf,
    pub state: SkillState,
    ours: &'static str,
    stamps: String,
}

pub fn survey(bundled: Bundled, folder: &Path) -> Result<Vec<Skill>> {
    let mut skills = Vec::new();
    for (name, ours) in bundled.skills {
        let path = folder.join(name).join("SKILL.md");
        let stamps = disk::read(&path.with_file_name(STAMP))?.unwrap_or_default();
        let state = match disk::read(&path) {
            Ok(None) => SkillState::Absent,
            Ok(Some(text)) if text == ours => SkillState::Current,
            Ok(Some(text)) if stamps.contains(&fingerprint(text.as_bytes())) => {
                SkillState::Outdated
            }
            _ => SkillState::NotOurs,
        };
        skills.push(Skill { path, state, ours, stamps });
    }
    Ok(skills)
}

fn kept(skill: &Skill) -> String {
    format!(
        "Kept {}: it is not ours, or it has been edited. Move it away and install again to get ours.",
        skill.path.display()
    )
}

pub fn install(bundled: Bundled, folder: &Path, plan: &mut Plan) -> Result<()> {
    for skill in survey(bundled, folder)? {
        let stamp = fingerprint(skill.ours.as_bytes());
        if skill.state == SkillState::NotOurs {
            plan.remark(kept(&skill));
            continue;
        }
        // The stamp goes first and keeps the old line, so that a kill leaves the skill provably ours.
        if !skill.stamps.contains(&stamp) {
            plan.record(
                skill.path.with_file_name(STAMP),
                Some(format!("{}{stamp}\n", skill.stamps)),
            )?;
        }
        plan.change(skill.path, Some(skill.ours.into()))?;
    }
    Ok(())
}

pub fn uninstall(bundled: Bundled, folder: &Path, plan: &mut Plan) -> Result<()> {
    for skill in survey(bundled, folder)? {
        if skill.state == SkillState::NotOurs {
            plan.remark(format!(
                "Kept {}: it is not ours, or it has been edited.",
                skill.path.display()
            ));
        } else {
            plan.change(skill.path.clone(), None)?;
            plan.record(skill.path.with_file_name(STAMP), None)?;
        }
    }
    Ok(())
}
