//! How full Claude Code's context is, where it compacts, and whether it may save unasked.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::disk;
use crate::host::dialect::LastWindow;
use crate::host::{Payload, Places, Usage, transcript};

pub(super) const FOLDER: &str = ".claude";
pub(super) const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
pub(super) const SETTINGS: &str = "settings.json";
pub(super) const LOCAL_SETTINGS: &str = "settings.local.json";
pub(super) const SHELL_TOOLS: &[&str] = &["Bash", "PowerShell"];

/// Unless another is set, it compacts within this window, however large the model's is.
const DEFAULT_WINDOW: u64 = 400_000;
/// It raises a smaller setting to this.
const SMALLEST_WINDOW: u64 = 100_000;
/// Every model has one of these two.
const SMALL_MODEL: u64 = 200_000;
const LARGE_MODEL: u64 = 1_000_000;
/// It compacts this far short of the window.
const MARGIN: u64 = 33_000;
/// A percentage override is of the window less this.
const RESERVED_FOR_OUTPUT: u64 = 20_000;

pub(super) fn usage(payload: &Payload, places: &Places, _: LastWindow) -> Option<Usage> {
    let (tokens, last_model) = last_turn(payload)?;
    let model = payload.model.as_ref().and_then(Value::as_str).or(last_model.as_deref());
    let configured = configured_window(model.unwrap_or_default(), places);
    let models_window = match payload.context_window["context_window_size"].as_u64() {
        Some(reported) => Some(reported),
        // 2.1.340 and older do not say.
        None if is_on(places, "CLAUDE_CODE_DISABLE_1M_CONTEXT") => Some(SMALL_MODEL),
        None => (configured.is_some() || tokens > SMALL_MODEL).then_some(LARGE_MODEL),
    };
    let compacts_at = models_window.and_then(|window| compaction_point(window, configured, places));
    Some(Usage { tokens, compacts_at })
}

/// The size of the last request, and the model that answered it.
fn last_turn(payload: &Payload) -> Option<(u64, Option<String>)> {
    #[derive(Deserialize)]
    struct TranscriptRecord {
        #[serde(default, rename = "isSidechain")]
        is_a_subagents: bool,
        message: Message,
    }
    #[derive(Deserialize)]
    struct Message {
        model: Option<String>,
        usage: Tokens,
    }
    #[derive(Deserialize)]
    struct Tokens {
        input_tokens: u32,
        cache_creation_input_tokens: Option<u32>,
        cache_read_input_tokens: Option<u32>,
        /// With a tool that runs on the server, the counts above are the sum of these.
        iterations: Option<Vec<Tokens>>,
    }
    transcript::last(payload, "\"usage\"", |TranscriptRecord { is_a_subagents, message }| {
        let used = message.usage.iterations.iter().flatten().next_back().unwrap_or(&message.usage);
        let parts = [
            Some(used.input_tokens),
            used.cache_creation_input_tokens,
            used.cache_read_input_tokens,
        ];
        let tokens = parts.into_iter().flatten().map(u64::from).sum();
        // The records that it makes up itself have a usage of zero.
        (tokens > 0 && !is_a_subagents).then_some((tokens, message.model))
    })
}

fn configured_window(model: &str, places: &Places) -> Option<u64> {
    let in_the_settings = || {
        let setting = settings_with("autoCompactWindow", places).find_map(|settings| {
            let mut by_model = settings["modelSettings"].as_object().into_iter().flatten();
            let own = by_model.find(|(name, _)| is_a_spelling_of(name, model));
            own.and_then(|(_, it)| it.get("autoCompactWindow"))
                .or(settings.get("autoCompactWindow"))
                .cloned()
        });
        // It may also be "auto".
        setting?.as_u64()
    };
    let variable = (places.variable)("CLAUDE_CODE_AUTO_COMPACT_WINDOW");
    variable.as_deref().and_then(size).or_else(in_the_settings).map(|it| it.max(SMALLEST_WINDOW))
}

/// A model's name may have a provider's prefix, and a date or `[1m]` after it.
fn is_a_spelling_of(name: &str, model: &str) -> bool {
    model.split_once(name).is_some_and(|(_, rest)| {
        !rest.starts_with('-') || rest.starts_with("-20") || rest.starts_with("-v")
    })
}

/// As in `200000`, `200k` or `0.5m`.
fn size(text: &str) -> Option<u64> {
    let text = text.trim().to_lowercase().replace('k', "e3").replace('m', "e6");
    text.parse::<f64>().ok().filter(|size| size.is_finite() && *size >= 1.0).map(|size| size as u64)
}

fn compaction_point(models_window: u64, configured: Option<u64>, places: &Places) -> Option<u64> {
    let point = models_window.min(configured.unwrap_or(DEFAULT_WINDOW)).checked_sub(MARGIN)?;
    let usable = models_window.min(configured.unwrap_or(models_window)) - RESERVED_FOR_OUTPUT;
    match (places.variable)("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE").as_deref().and_then(size) {
        Some(percent) => Some(point.min(usable / 100 * percent.min(100))),
        None => Some(point),
    }
}

fn is_on(places: &Places, variable: &str) -> bool {
    let value = (places.variable)(variable).map(|value| value.trim().to_lowercase());
    matches!(value.as_deref(), Some("1" | "true" | "yes" | "on"))
}

pub(super) fn compacts(places: &Places) -> bool {
    const KEY: &str = "autoCompactEnabled";
    // `/config` has kept this key in a file of its own.
    let folder = (places.variable)(FOLDER_VARIABLE).map(PathBuf::from);
    let own_file = folder.or(places.home.map(Into::into)).map(|it| it.join(".claude.json"));
    let mut files = settings_with(KEY, places).chain(read_with(KEY, own_file));
    !is_on(places, "DISABLE_AUTO_COMPACT")
        && !is_on(places, "DISABLE_COMPACT")
        && files.find_map(|it| it[KEY].as_bool()).unwrap_or(true)
}

/// Its settings files that mention `word`, the one that counts most first. It ignores one that does
/// not parse, and so do we.
fn settings_with(word: &str, places: &Places) -> impl Iterator<Item = Value> {
    let project =
        (places.variable)("CLAUDE_PROJECT_DIR").map_or(places.project.into(), PathBuf::from);
    let project = project.join(FOLDER);
    let user = (places.variable)(FOLDER_VARIABLE).map(PathBuf::from);
    let user = user.or(places.home.map(|home| home.join(FOLDER)));
    let files = [
        Some(project.join(LOCAL_SETTINGS)),
        Some(project.join(SETTINGS)),
        user.map(|folder| folder.join(SETTINGS)),
    ];
    read_with(word, files.into_iter().flatten())
}

fn read_with(word: &str, files: impl IntoIterator<Item = PathBuf>) -> impl Iterator<Item = Value> {
    let texts = files.into_iter().filter_map(|path| disk::read(&path).ok()?);
    texts
        .filter(move |text| text.contains(word))
        .filter_map(|text| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok())
}

pub(super) fn saves_unasked(payload: &Payload, places: &Places) -> bool {
    match payload.permission_mode.as_deref() {
        Some("plan") => return false,
        Some("bypassPermissions" | "auto") => return true,
        _ => {}
    }
    let settings: Vec<_> = settings_with("allow", places).collect();
    let rules = settings.iter().filter_map(|it| it["permissions"]["allow"].as_array()).flatten();
    let rules: Vec<_> = rules.filter_map(Value::as_str).collect();
    // A save takes the skill, a draft's file, and two commands.
    has_any(&rules, &["Skill(handoff)", "Skill(handoff:handoff)", "Skill"])
        && has_any(&rules, &["Edit(//**/.handoffs/drafts/**)", "Edit"])
        && SHELL_TOOLS.iter().any(|tool| allows_a_save(&rules, tool))
}

fn allows_a_save(rules: &[&str], tool: &str) -> bool {
    ["draft", "save"].iter().all(|command| {
        let only_that = format!("{tool}(handoff {command} *)");
        has_any(
            rules,
            &[&only_that, &format!("{tool}(handoff *)"), &format!("{tool}(handoff:*)"), tool],
        )
    })
}

fn has_any(rules: &[&str], wanted: &[&str]) -> bool {
    wanted.iter().any(|rule| rules.contains(rule))
}
