use std::path::Path;

use clap::Args;

use crate::cli::flags::Global;
use crate::cli::output;
use crate::install::{
    self, Client, InstallPlaces, Plan, SettingsScope, Target, machine, programs, rules, skills,
    wiring,
};
use crate::model::text::shell_word;
use crate::model::{Error, Host, Result};

/// Install the skill and, with --hooks, wire the hooks; run it again to upgrade
#[derive(Args)]
#[command(after_help = "Example:\n  handoff install --hooks --host claude --host codex --dry-run")]
pub struct Install {
    /// Add the hooks to the host's settings, after a backup; without it they are only printed
    #[arg(long)]
    hooks: bool,
    /// Add the rules that let Claude Code save and read notes without asking
    #[arg(long)]
    allow: bool,
    /// The agent to install for; repeat it for more
    #[arg(long, default_value = "claude", value_parser = install::host_parser())]
    host: Vec<Host>,
    /// Whose settings: yours, the project's shared ones, or yours in this project
    #[arg(long, default_value = "user")]
    scope: SettingsScope,
    /// Show the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn warn_of_other_scopes(target: &Target, places: &InstallPlaces) {
    for other in Target::all(places) {
        if other.client.host == target.client.host
            && other.settings != target.settings
            && other.is_wired()
        {
            output::warning(&format!(
                "{} is wired too, so the hooks would run twice; `handoff uninstall --scope {}` removes that",
                other.settings.display(),
                other.scope
            ));
        }
    }
}

impl Install {
    pub fn run(self, global: &Global) -> Result<()> {
        let clients: Vec<_> =
            install::clients().filter(|client| self.host.contains(&client.host)).collect();
        if self.allow && !clients.iter().any(|client| client.layout.takes_allow_rules) {
            return Err(Error::declined(
                "--allow has rules only for Claude Code",
                "Drop it, or add --host claude.",
            ));
        }
        let programs = programs::folder()?;
        programs::refuse_a_cache(&programs)?;
        let places = InstallPlaces::find(global.environment(), global.bundled)?;
        let mut plan = Plan::default();
        let mut advice = Vec::new();
        for client in clients {
            advice.push(self.plan_for(client, &programs, &places, &mut plan)?);
        }
        let mut report = plan.carry_out(self.dry_run, global.json)?;
        if self.dry_run && self.hooks {
            advice.clear();
        }
        let env = global.environment();
        // Without --hooks, the wiring that is printed would keep them too.
        advice.extend(env.notice_of_kept_prompts());
        if self.hooks && !self.dry_run && self.scope == SettingsScope::Project {
            // At worst, the first prompt brings the same notice.
            let _ = env.mark_notice_as_seen();
        }
        if global.json {
            report["advice"] = advice.into();
            output::json(&report);
        } else {
            for line in &advice {
                output::text(line);
            }
        }
        if machine::on_path("handoff").is_none() {
            output::warning(&format!(
                "the skill runs `handoff` by name, so add {} to PATH",
                shell_word(&programs.to_string_lossy())
            ));
        }
        Ok(())
    }

    /// Adds one host's changes to the plan, and returns what its user should be told.
    fn plan_for(
        &self,
        client: Client,
        programs: &Path,
        places: &InstallPlaces,
        plan: &mut Plan,
    ) -> Result<String> {
        let name = client.host.product_name();
        let Some(target) = Target::new(client, self.scope, places) else {
            return Err(Error::declined(
                format!("{name} has no local settings"),
                "Use --scope user or --scope project.",
            ));
        };
        // A project's settings are shared, and a teammate's programs are somewhere else.
        let is_shared = self.scope == SettingsScope::Project;
        let wanted = client.wiring(if is_shared { None } else { Some(programs) });
        let adds_rules = self.allow && client.layout.takes_allow_rules;
        if self.hooks || adds_rules {
            plan.edit_settings(&target, |settings| {
                if self.hooks {
                    wiring::wire(settings, &wanted)?;
                }
                if adds_rules {
                    rules::add(settings, places.bundled, is_shared || cfg!(windows))?;
                }
                Ok(())
            })?;
        }
        skills::install(places.bundled, &target.skills, plan)?;
        if !self.hooks && target.is_wired() {
            return Ok(format!(
                "{name}'s hooks are wired already. With --hooks, this also brings them up to date."
            ));
        }
        if !self.hooks {
            let file = target.settings.display();
            return Ok(format!(
                "{name}'s hooks were left alone. Run this again with --hooks, or merge this into {file}:\n{wanted:#}"
            ));
        }
        warn_of_other_scopes(&target, places);
        Ok(client.layout.after_wiring.into())
    }
}
