//! The settings by which a host leaves hooks unrun, though they are wired.

use std::path::Path;

use serde_json::Value;

use super::findings::Diagnosis;
use crate::disk;
use crate::install::wiring::Wire;
use crate::install::{InstallPlaces, SettingsScope, Target, json};
use crate::model::text::count;
use crate::model::{Error, Host, Result};

pub(super) fn check(
    target: &Target,
    wires: &[Wire],
    places: &InstallPlaces,
    findings: &mut Diagnosis,
) {
    // The one that counts most comes first.
    let scopes = [SettingsScope::Project, SettingsScope::User]
        .map(|scope| Target::new(target.client, scope, places));
    let [Some(project), Some(user)] = &scopes else { return };
    let checked = match target.client.host {
        Host::Codex => codex(target, wires, [project, user], findings),
        Host::Gemini => gemini(wires, [project, user], places, findings),
        _ => Ok(()),
    };
    if let Err(error) = checked {
        findings.warn(error.cause, error.hint);
    }
}

fn read(path: &Path, parse: fn(&str) -> Option<Value>) -> Result<Value> {
    let Some(text) = disk::read(path)? else { return Ok(Value::Null) };
    parse(text.trim_start_matches('\u{feff}')).ok_or_else(|| {
        Error::failed(
            format!("{} does not parse, so whether the hooks may run is unknown", path.display()),
            "Correct that file.",
        )
    })
}

/// It keeps each hook's approval under the hook's place in its file.
fn codex(
    target: &Target,
    wires: &[Wire],
    scopes: [&Target; 2],
    findings: &mut Diagnosis,
) -> Result<()> {
    let paths = scopes.map(|scope| scope.settings.with_file_name("config.toml"));
    let [project, user] = paths.each_ref().map(|path| read(path, |text| toml::from_str(text).ok()));
    let (project, user) = (project?, user?);
    let switch = [&project, &user].into_iter().zip(&paths).find_map(|(config, path)| {
        let key = ["hooks", "codex_hooks"]
            .into_iter()
            .find(|key| config["features"][key].is_boolean())?;
        Some((config["features"][key] == true, key, path))
    });
    if let Some((false, key, path)) = switch {
        findings.warn(
            format!("{} turns Codex's hooks off", path.display()),
            format!("Remove `{key} = false` from `[features]`."),
        );
        return Ok(());
    }
    let file = target.settings.display();
    let state = |wire: &&Wire| {
        let (group, entry) = wire.place();
        let letters = wire.event.chars().flat_map(|c| [c.is_uppercase().then_some('_'), Some(c)]);
        let event: String = letters.flatten().collect();
        &user["hooks"]["state"]
            [format!("{file}:{}:{group}:{entry}", event.trim_start_matches('_').to_lowercase())]
    };
    let fix = "Start `codex`, and approve them when asked or under `/hooks`.";
    let off = wires.iter().filter(|wire| state(wire)["enabled"] == false).count();
    if off > 0 {
        findings.warn(
            format!("Codex has {} of {file} turned off", count(off, "hook")),
            "Turn them on under `/hooks` in `codex`.",
        );
    }
    let unapproved = wires.iter().filter(|wire| state(wire)["trusted_hash"].is_null()).count();
    if unapproved > 0 {
        findings.warn(
            format!(
                "Codex skips {} of {file} that you have not approved",
                count(unapproved, "hook")
            ),
            fix,
        );
    }
    Ok(())
}

fn gemini(
    wires: &[Wire],
    scopes: [&Target; 2],
    places: &InstallPlaces,
    findings: &mut Diagnosis,
) -> Result<()> {
    // A file that cannot be read has been reported already.
    let settings: Vec<_> = scopes
        .iter()
        .filter_map(|it| Some((it.read().ok()?.value, it.settings.display())))
        .collect();
    let switch = |pointer| {
        settings.iter().find_map(|(it, file)| Some((it.pointer(pointer)?.as_bool()?, file)))
    };
    if let Some((false, file)) = switch("/hooksConfig/enabled") {
        findings.warn(
            format!("{file} turns Gemini CLI's hooks off"),
            "Remove `enabled` from its `hooksConfig`.",
        );
    }
    for (value, file) in &settings {
        let disabled = value["hooksConfig"]["disabled"].as_array();
        let names = disabled.into_iter().flatten().filter_map(Value::as_str);
        let ours: Vec<_> =
            names.filter(|name| wires.iter().any(|wire| wire.runs.hook == *name)).collect();
        if !ours.is_empty() {
            findings.warn(
                format!("{file} turns off {}", ours.join(", ")),
                "Take our hooks out of `disabled` in its `hooksConfig`.",
            );
        }
    }
    let list = scopes[1].settings.with_file_name("trustedFolders.json");
    let folders = read(&list, |text| serde_json::from_str(&json::without_comments(text)).ok())?;
    let rules = folders.as_object().into_iter().flatten().filter_map(|(folder, rule)| {
        let folder = Path::new(folder);
        let covered = if *rule == "TRUST_PARENT" { folder.parent()? } else { folder };
        places
            .project
            .starts_with(covered)
            .then(|| (covered.as_os_str().len(), *rule != "DO_NOT_TRUST"))
    });
    let is_trusted = rules.max().is_some_and(|(_, is_trusted)| is_trusted);
    if !is_trusted && !matches!(switch("/security/folderTrust/enabled"), Some((false, _))) {
        findings.warn(
            format!(
                "Gemini CLI has not been told to trust {}, so it runs no hooks there",
                places.project.display()
            ),
            "Start `gemini` there, and trust the folder when asked.",
        );
    }
    Ok(())
}
