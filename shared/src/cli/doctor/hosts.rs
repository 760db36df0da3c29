//! Each host's settings, wiring and skills.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::findings::Diagnosis;
use super::scratch::Scratch;
use crate::Platform;
use crate::install::skills::{self, SkillState};
use crate::install::wiring::{Wire, wires_in};
use crate::install::{self, InstallPlaces, SettingsScope, Target, machine};
use crate::model::text::count;

/// For each event and hook, the places that wire it.
type Sources = BTreeMap<(String, &'static str), Vec<String>>;

fn install_command(target: &Target) -> String {
    format!("`handoff install --hooks --host {} --scope {}`", target.client.host, target.scope)
}

pub(super) fn check(places: &InstallPlaces, scratch: &Scratch, findings: &mut Diagnosis) {
    let mut targets = Target::all(places);
    // Run in the home folder, the project's settings are the user's.
    targets.dedup_by(|a, b| a.settings == b.settings);
    let mut in_use = false;
    for client in install::clients() {
        let mut sources = Sources::new();
        for target in targets.iter().filter(|target| target.client.host == client.host) {
            let Some(settings) = read_settings(target, findings) else { continue };
            let wires = wires_in(&settings);
            if !wires.is_empty() {
                run_wires(target, &wires, places, scratch, findings);
                check_for_missing_wires(target, &wires, findings);
                super::switches::check(target, &wires, places, findings);
            }
            let file = target.settings.display().to_string();
            add_source(&mut sources, &wires, &file);
            if enables_the_plugin(&settings) {
                add_source(&mut sources, &wires_in(&client.wiring(None)), "the plugin");
            }
            if settings["disableAllHooks"] == true {
                findings.warn(format!("{file} turns all hooks off"), "Remove `disableAllHooks`.");
            }
            check_skills(target, places, !wires.is_empty(), findings);
        }
        in_use |= !sources.is_empty();
        check_for_double_wiring(&sources, findings);
    }
    if !in_use {
        findings
            .warn("the hooks are not wired in any host".into(), "Run `handoff install --hooks`.");
    }
}

fn read_settings(target: &Target, findings: &mut Diagnosis) -> Option<Value> {
    match target.read() {
        Ok(settings) => return Some(settings.value),
        // What we refuse to edit may be fine by its host.
        Err(error) if !target.may_hold_ours() && !target.client.layout.takes_allow_rules => {
            findings.warn(error.cause, "Correct that before installing for this host.");
        }
        Err(error) => {
            findings.broken(error.cause, "Correct that; the host may be ignoring the whole file.");
        }
    }
    None
}

fn enables_the_plugin(settings: &Value) -> bool {
    let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    plugins.any(|(name, is_on)| name.starts_with("handoff@") && *is_on == true)
}

fn add_source(sources: &mut Sources, wires: &[Wire], source: &str) {
    for wire in wires {
        sources.entry((wire.event.clone(), wire.runs.hook)).or_default().push(source.into());
    }
}

fn check_for_double_wiring(sources: &Sources, findings: &mut Diagnosis) {
    if let Some(((event, hook), places)) = sources.iter().find(|(_, places)| places.len() > 1) {
        findings.ok(format!(
 "{hook} is wired twice on {event}, in {}. Each thing is still said once; `handoff uninstall --scope SCOPE` would save the second run",
 places.join(" and in ")
 ));
    }
}

fn run_wires(
    target: &Target,
    wires: &[Wire],
    places: &InstallPlaces,
    scratch: &Scratch,
    findings: &mut Diagnosis,
) {
    let file = target.settings.display();
    let fix = format!("Run {}.", install_command(target));
    if wires.iter().any(|wire| wire.runs.is_foreign_to(Platform::HERE)) {
        return findings.warn(
            format!("{file} is wired for another system's shell, so its hooks may not run here"),
            fix,
        );
    }
    let mut all_ran = true;
    for wire in wires {
        if let Err(why) = run_wire(wire, target.scope, places, scratch) {
            all_ran = false;
            findings.broken(format!("{file}: {} on {} {why}", wire.runs.program, wire.event), &fix);
        }
    }
    if all_ran {
        findings.ok(format!("{file}: ran {}", count(wires.len(), "wired hook")));
    }
}

/// An error is the rest of a sentence about the program.
fn run_wire(
    wire: &Wire,
    scope: SettingsScope,
    places: &InstallPlaces,
    scratch: &Scratch,
) -> Result<(), String> {
    let program = Path::new(&wire.runs.program);
    if program.components().count() == 1 {
        if machine::on_path(&wire.runs.program).is_none() {
            return Err("is not on PATH".into());
        }
    } else if scope != SettingsScope::User
        && (program.is_relative() || program.starts_with(&places.project))
    {
        // A checkout's settings could name any program, and doctor is no reason to run it.
        return Err("is inside the project, so it was not run".into());
    } else if program.is_absolute() && !program.is_file() {
        return Err("does not exist".into());
    }
    scratch.try_entry(&wire.runs, &wire.event)
}

fn check_for_missing_wires(target: &Target, wires: &[Wire], findings: &mut Diagnosis) {
    let mut missing = Vec::new();
    for Wire { event, runs, .. } in wires_in(&target.client.wiring(None)) {
        if !wires.iter().any(|wire| wire.event == event && wire.runs.hook == runs.hook) {
            missing.push(format!("{} on {event}", runs.hook));
        }
    }
    if !missing.is_empty() {
        findings.warn(
            format!("{} lacks {}", target.settings.display(), missing.join(", ")),
            format!(
                "Run {} to add what is missing. The other hooks work meanwhile.",
                install_command(target)
            ),
        );
    }
}

fn check_skills(target: &Target, places: &InstallPlaces, wired: bool, findings: &mut Diagnosis) {
    let fix = format!("Run {}.", install_command(target).replace(" --hooks", ""));
    for skill in
        findings.require(skills::survey(places.bundled, &target.skills)).into_iter().flatten()
    {
        let path = skill.path.display().to_string();
        if findings.0.iter().any(|finding| finding.what.contains(&path)) {
            continue;
        }
        match skill.state {
            SkillState::Current => findings.ok(format!("{path} is up to date")),
            SkillState::Outdated => {
                findings.broken(format!("{path} is outdated: it is from another release"), &fix)
            }
            SkillState::NotOurs if wired => findings.warn(
                format!("{path} is not ours, or has been edited"),
                format!("To get ours, move it away. {fix}"),
            ),
            SkillState::Absent if wired => findings.warn(format!("{path} is missing"), &fix),
            SkillState::NotOurs | SkillState::Absent => {}
        }
    }
}
