use clap::Args;
use handoff_shared::model::text::shell_word;
use handoff_shared::model::{Error, Host, Result};

use crate::cli::Global;
use crate::installer::{self, Plan, Scope, Target, skills, wiring};
use crate::{machine, output};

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
    #[arg(long, default_value = "claude", value_parser = installer::host_parser())]
    host: Vec<Host>,
    /// Whose settings: yours, the project's shared ones, or yours in this project
    #[arg(long, default_value = "user")]
    scope: Scope,
    /// Show the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn warn_of_other_scopes(target: &Target, places: &installer::Places) {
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
        let clients = || installer::clients().filter(|client| self.host.contains(&client.host));
        if self.allow && !clients().any(|client| client.layout.takes_allow_rules) {
            return Err(Error::declined(
                "--allow has rules only for Claude Code",
                "Drop it, or add --host claude.",
            ));
        }
        let programs = wiring::program_folder()?;
        let places = installer::Places::find(global)?;
        let mut plan = Plan::default();
        let mut advice = Vec::new();
        for client in clients() {
            let name = client.host.product_name();
            let target = Target::new(client, self.scope, &places).ok_or_else(|| {
                Error::declined(
                    format!("{name} has no local settings"),
                    "Use --scope user or --scope project.",
                )
            })?;
            // A project's settings are shared, and a teammate's programs are somewhere else.
            let wanted =
                wiring::wanted(client, (self.scope != Scope::Project).then_some(&programs));
            let allow = self.allow && client.layout.takes_allow_rules;
            if self.hooks || allow {
                plan.edit_settings(&target, |settings| {
                    if self.hooks {
                        wiring::wire(settings, &wanted)?;
                    }
                    if allow { wiring::allow(settings) } else { Ok(()) }
                })?;
            }
            skills::install(&target.skills, &mut plan)?;
            if self.hooks {
                advice.push(client.layout.after_wiring.to_owned());
                warn_of_other_scopes(&target, &places);
            } else {
                let file = target.settings.display();
                advice.push(format!("{name}'s hooks were left alone. Run this again with --hooks, or merge this into {file}:\n{:#}", wiring::snippet(&wanted)));
            }
        }
        let mut report = plan.carry_out(self.dry_run, global.json)?;
        if self.dry_run && self.hooks {
            advice.clear();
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
}
