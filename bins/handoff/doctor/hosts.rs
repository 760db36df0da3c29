//! Each host's settings, wiring and skills.

use std::collections::BTreeMap;
use std::path::Path;

use handoff_shared::model::text::count;

use super::Findings;
use super::scratch::Scratch;
use crate::installer::skills::{self, State};
use crate::installer::wiring::{self, Wire};
use crate::installer::{self, Places, Scope, Target};
use crate::machine;

fn install_command(target: &Target) -> String {
    format!("`handoff install --hooks --host {} --scope {}`", target.client.host, target.scope)
}

pub(super) fn check(places: &Places, scratch: &Scratch, findings: &mut Findings) {
    let mut targets = Target::all(places);
    // Run in the home folder, the project's settings are the user's.
    targets.dedup_by(|a, b| a.settings == b.settings);
    let mut in_use = false;
    for client in installer::clients() {
        let mut sources = BTreeMap::<_, Vec<String>>::new();
        for target in targets.iter().filter(|target| target.client.host == client.host) {
            let file = target.settings.display();
            let settings = match target.read() {
                Ok(settings) => settings,
                // Gemini allows comments, so what we refuse to edit may be fine by its host.
                Err(error) if !target.may_hold_ours() && !client.layout.takes_allow_rules => {
                    findings.warn(error.cause, "Correct that before installing for this host.");
                    continue;
                }
                Err(error) => {
                    findings.broken(
                        error.cause,
                        "Correct that; the host may be ignoring the whole file.",
                    );
                    continue;
                }
            };
            let wires = wiring::wired(&settings);
            check_wires(target, &wires, places, scratch, findings);
            let mut plugins = settings.value["enabledPlugins"].as_object().into_iter().flatten();
            let by_plugin = plugins
                .any(|(name, on)| name.starts_with("handoff@") && *on == true)
                .then(|| wiring::wanted(client, None));
            let from_file = wires.iter().map(|wire| (wire, file.to_string()));
            for (wire, source) in
                from_file.chain(by_plugin.iter().flatten().map(|wire| (wire, "the plugin".into())))
            {
                sources.entry((wire.event.clone(), wire.hook)).or_default().push(source);
            }
            if settings.value["disableAllHooks"] == true {
                findings.warn(format!("{file} turns all hooks off"), "Remove `disableAllHooks`.");
            }
            check_skills(target, !wires.is_empty(), findings);
        }
        in_use |= !sources.is_empty();
        if let Some(((event, hook), sources)) =
            sources.iter().find(|(_, sources)| sources.len() > 1)
        {
            let what = format!(
                "{hook} is wired twice on {event}, so it runs twice: in {}",
                sources.join(" and in ")
            );
            findings.broken(what, "Keep one: `handoff uninstall --scope SCOPE` removes a scope's, and installing again mends a file.");
        }
    }
    if !in_use {
        findings
            .warn("the hooks are not wired in any host".into(), "Run `handoff install --hooks`.");
    }
}

fn check_wires(
    target: &Target,
    wires: &[Wire],
    places: &Places,
    scratch: &Scratch,
    findings: &mut Findings,
) {
    if wires.is_empty() {
        return;
    }
    let file = target.settings.display();
    let fix = format!("Run {}.", install_command(target));
    let mut all_run = true;
    for wire in wires {
        let program = Path::new(&wire.program);
        let is_bare = program.components().count() == 1;
        let result = match () {
            // A checkout's settings could name any program, and doctor is no reason to run it.
            () if target.scope != Scope::User
                && !is_bare
                && (program.is_relative() || program.starts_with(&places.project)) =>
            {
                Err("is inside the project, so it was not run".into())
            }
            () if is_bare && machine::on_path(&wire.program).is_none() => {
                Err("is not on PATH".into())
            }
            () if program.is_absolute() && !program.is_file() => Err("does not exist".into()),
            () => scratch.try_entry(&wire.entry, &wire.event),
        };
        if let Err(why) = result {
            all_run = false;
            findings.broken(format!("{file}: {} on {} {why}", wire.program, wire.event), &fix);
        }
    }
    if all_run {
        findings.ok(format!("{file}: ran {}", count(wires.len(), "wired hook")));
    }
    let is_missing = |wanted: &Wire| {
        !wires.iter().any(|wire| wire.event == wanted.event && wire.hook == wanted.hook)
    };
    let missing: Vec<_> = wiring::wanted(target.client, None)
        .into_iter()
        .filter(is_missing)
        .map(|w| format!("{} on {}", w.hook, w.event))
        .collect();
    if !missing.is_empty() {
        findings.warn(
            format!("{file} lacks {}", missing.join(", ")),
            format!("{fix} It adds them, and what is wired works without."),
        );
    }
}

fn check_skills(target: &Target, wired: bool, findings: &mut Findings) {
    let fix = format!("Run {}.", install_command(target).replace(" --hooks", ""));
    for skill in findings.require(skills::survey(&target.skills)).into_iter().flatten() {
        let path = skill.path.display().to_string();
        if findings.0.iter().any(|finding| finding.what.contains(&path)) {
            continue;
        }
        match skill.state {
            State::Current => findings.ok(format!("{path} is up to date")),
            State::Outdated => {
                findings.broken(format!("{path} is outdated: it is from another release"), &fix)
            }
            State::NotOurs if wired => findings.warn(
                format!("{path} is not ours, or has been edited"),
                format!("To get ours, move it away. {fix}"),
            ),
            State::Absent if wired => findings.warn(format!("{path} is missing"), &fix),
            State::NotOurs | State::Absent => {}
        }
    }
}
