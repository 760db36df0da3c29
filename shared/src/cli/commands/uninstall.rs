use clap::Args;

use crate::cli::flags::Global;
use crate::cli::output;
use crate::environment::Environment;
use crate::install::{self, Plan, SettingsScope, Target, programs, skills, wiring};
use crate::model::{Host, Result};

/// Remove the hooks, rules and skills that `install` added; notes are never touched
#[derive(Args)]
#[command(after_help = "Example:\n  handoff uninstall --host codex --dry-run")]
pub struct Uninstall {
    /// The agent to remove it from; repeat it for more [default: all]
    #[arg(long, value_parser = install::host_parser())]
    host: Vec<Host>,
    /// Whose settings: yours, the project's shared ones, or yours in this project
    #[arg(long, default_value = "user")]
    scope: SettingsScope,
    /// Show the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Uninstall {
    pub fn run(self, global: &Global) -> Result<()> {
        let places = install::InstallPlaces::find(global.environment(), global.bundled)?;
        let (meant, others): (Vec<_>, Vec<_>) =
            Target::all(&places).into_iter().partition(|target| self.means(target));
        let mut plan = Plan::default();
        for target in &meant {
            // Settings that never had our hooks are none of our business, valid or not.
            if target.may_hold_ours() {
                plan.edit_settings(target, wiring::remove)?;
            }
            match others.iter().find(|other| needs_the_skills_of(other, target)) {
                Some(other) => plan.remark(format!(
                    "Kept the skills in {}: {} still uses them.",
                    target.skills.display(),
                    other.settings.display()
                )),
                None => skills::uninstall(places.bundled, &target.skills, &mut plan)?,
            }
        }
        for other in others.iter().filter(|other| other.scope != self.scope && other.is_wired()) {
            if meant.iter().all(|target| target.settings != other.settings) {
                plan.remark(format!(
                    "{} is still wired; `--scope {}` removes that.",
                    other.settings.display(),
                    other.scope
                ));
            }
        }
        let mut report = plan.carry_out(self.dry_run, global.json)?;
        let remains = what_remains(&global.environment());
        if global.json {
            report["advice"] = remains.into();
            output::json(&report);
        } else if !self.dry_run {
            output::text(&remains.join("\n"));
        }
        Ok(())
    }

    fn means(&self, target: &Target) -> bool {
        target.scope == self.scope
            && (self.host.is_empty() || self.host.contains(&target.client.host))
    }
}

fn needs_the_skills_of(other: &Target, leaving: &Target) -> bool {
    other.skills == leaving.skills && other.settings != leaving.settings && other.is_wired()
}

/// What is still on the machine, and how to delete each part.
fn what_remains(env: &Environment) -> Vec<String> {
    let state = env.state_folder().map(|folder| format!(", in {}", folder.display()));
    let mut lines = vec![
        "These stay on this machine:".to_owned(),
        format!(
            "- Your prompts and the agents' replies{}. `handoff forget --sessions --all` deletes them.",
            state.unwrap_or_default()
        ),
        "- Copies of uncommitted files, in each project's .git/handoff/kept-v1. Delete that folder to delete them.".into(),
        "- Notes, and their safety copies in .git/handoff. `handoff forget FILE` deletes both.".into(),
    ];
    lines.extend(programs::how_to_remove().map(|sentence| format!("- {sentence}")));
    lines
}
