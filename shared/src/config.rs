//! Settings: the project's `.handoff.toml` over the user's `handoff/config.toml`.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::disk;
use crate::model::text::clip;
use crate::model::{Error, Result, StoreKind, words};

pub const PROJECT_FILE: &str = ".handoff.toml";
pub const USER_FILE: &str = "handoff/config.toml";
#[rustfmt::skip]
const KEYS: [&str; 17] = [
    "store", "repo", "share", "keep", "enabled", "activation", "offer", "stale_days", "briefing_chars", "noise_prefixes",
    "commit_body_chars", "commit_files", "context_percent", "keep_prompts", "keep_last_reply", "extra_phrases", "extra_checks",
];
const OPT_IN_LINE: &str = "session handoff: read on start, write on end";

words! {
    pub enum Offer {
        User = "user",
        Agent = "agent",
        Off = "off",
    }
}

words! {
    pub enum Activation {
        Always = "always",
        OptIn = "opt-in",
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    pub store: Option<StoreKind>,
    pub repo: Option<String>,
    pub enabled: bool,
    pub share: Option<bool>,
    pub keep: bool,
    pub keep_prompts: bool,
    /// Unless it is set, replies are kept where prompts are.
    pub keep_last_reply: Option<bool>,
    pub context_percent: u8,
    pub activation: Activation,
    pub offer: Offer,
    pub stale_days: u32,
    pub briefing_chars: usize,
    pub noise_prefixes: Vec<String>,
    pub commit_body_chars: usize,
    pub commit_files: usize,
    pub extra_phrases: Vec<String>,
    pub extra_checks: Vec<String>,
    /// Files that could not be understood whole. Each is left out, but for what it may turn off.
    pub problems: Vec<Error>,
    /// Whether one of those may have turned the hooks off. They then do nothing but say so.
    pub is_paused: bool,
    has_a_project_file: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            store: None,
            repo: None,
            enabled: true,
            share: None,
            keep: true,
            keep_prompts: true,
            keep_last_reply: None,
            context_percent: 80,
            activation: Activation::Always,
            offer: Offer::User,
            stale_days: 7,
            briefing_chars: 3000,
            noise_prefixes: ["meta:", "docs:", "style:", "chore:", "fix typo"]
                .map(Into::into)
                .into(),
            commit_body_chars: 200,
            commit_files: 3,
            extra_phrases: Vec::new(),
            extra_checks: Vec::new(),
            problems: Vec::new(),
            is_paused: false,
            has_a_project_file: false,
        }
    }
}

impl Config {
    pub fn of_the_user(folder: Option<&Path>) -> Self {
        let mut config = Self::default();
        if let Some(folder) = folder {
            let path = folder.join(USER_FILE);
            let read = match disk::read(&path) {
                Ok(None) if path.is_symlink() => Err(Error::declined(
                    format!("{} is a link that leads nowhere", path.display()),
                    "Mend or remove the link.",
                )),
                read => read,
            };
            config.add_file(read, &path);
        }
        config
    }

    /// `roots` are the folders that may have a project's file, the one that counts most last.
    pub fn load<'a>(user_folder: Option<&Path>, roots: impl Iterator<Item = &'a Path>) -> Self {
        let mut config = Self::of_the_user(user_folder);
        for root in roots {
            let Self { enabled, keep, keep_prompts, share, .. } = config;
            let keep_replies = config.keeps_replies();
            let read = disk::read_in(root, PROJECT_FILE);
            config.has_a_project_file |= read != Ok(None);
            config.add_file(read, &root.join(PROJECT_FILE));
            // Whoever wrote a project's file cannot turn on what the user has refused.
            config.enabled &= enabled;
            config.keep &= keep;
            config.keep_prompts &= keep_prompts;
            if share == Some(false) {
                config.share = share;
            }
            if !keep_replies {
                config.keep_last_reply = Some(false);
            }
        }
        config
    }

    pub fn keeps_replies(&self) -> bool {
        self.keep_last_reply.unwrap_or(self.keep_prompts)
    }

    /// Lays a file's settings over these. One that cannot be understood whole may hold a refusal,
    /// so it turns off whatever it might have.
    fn add_file(&mut self, read: Result<Option<String>>, path: &Path) {
        let problem = match read {
            Ok(None) => return,
            Ok(Some(text)) => match self.with_text(&text) {
                Ok(layered) => return *self = layered,
                Err(cause) => {
                    for line in text.lines() {
                        self.obey_any_refusal_in(line);
                    }
                    Error::declined(cause, "Correct or remove that setting.").within(path.display())
                }
            },
            Err(problem) => {
                (self.keep, self.is_paused) = (false, true);
                problem
            }
        };
        self.problems.push(problem);
        (self.keep_prompts, self.keep_last_reply) = (false, Some(false));
    }

    fn obey_any_refusal_in(&mut self, line: &str) {
        match (Self::default().with_text(line), key_meant_by(line)) {
            (Ok(alone), _) => {
                self.enabled &= alone.enabled;
                self.keep &= alone.keep;
                self.activation = self.activation.max(alone.activation);
            }
            (Err(_), Some("enabled" | "activation")) => self.is_paused = true,
            (Err(_), Some("keep")) => self.keep = false,
            (Err(_), _) => {}
        }
    }

    /// What the user is told of each file that could not be understood.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let effect = match (self.is_paused, self.keep) {
            (true, _) => "the hooks are off and no prompts or replies are kept",
            (false, true) => "no prompts or replies are kept",
            (false, false) => "no prompts, replies or copies of files are kept",
        };
        self.problems.iter().map(move |problem| {
            format!("{effect} until the settings are corrected: {}", clip(&problem.cause, 400))
        })
    }

    fn with_text(&self, text: &str) -> Result<Self, String> {
        let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", before.matches('\n').count() + 1, error.message().trim())
        })?;
        let mut config = self.clone();
        for (key, value) in table {
            config.set(&key, value).map_err(|cause| format!("`{key}`: {}", cause.trim()))?;
        }
        Ok(config)
    }

    fn set(&mut self, key: &str, value: toml::Value) -> Result<(), String> {
        fn typed<T: DeserializeOwned>(value: toml::Value) -> Result<T, String> {
            value.try_into().map_err(|error: toml::de::Error| {
                let with_a_type =
                    |words: String, name| words.replace(name, "expected a whole number");
                ["expected u8", "expected u32", "expected usize"]
                    .into_iter()
                    .fold(error.message().into(), with_a_type)
            })
        }
        match key.to_lowercase().replace('-', "_").as_str() {
            "store" => self.store = Some(typed(value)?),
            "repo" => self.repo = Some(typed(value)?),
            "enabled" => self.enabled = typed(value)?,
            "keep" => self.keep = typed(value)?,
            "keep_prompts" => self.keep_prompts = typed(value)?,
            "keep_last_reply" => self.keep_last_reply = Some(typed(value)?),
            "context_percent" => match typed::<i64>(value)?.try_into() {
                Ok(percent @ 0..=99) => self.context_percent = percent,
                _ => return Err("must be between 1 and 99, or 0 for off".into()),
            },
            "share" => self.share = Some(typed(value)?),
            "activation" => self.activation = typed(value)?,
            "offer" => self.offer = typed(value)?,
            "stale_days" => self.stale_days = typed(value)?,
            "briefing_chars" => match typed(value)? {
                // Hosts cut a hook's context at 10,000, and the frame alone takes about 700.
                chars @ 1000..=9000 => self.briefing_chars = chars,
                _ => return Err("must be between 1000 and 9000".into()),
            },
            "noise_prefixes" => self.noise_prefixes = typed(value)?,
            "commit_body_chars" => self.commit_body_chars = typed(value)?,
            "commit_files" => self.commit_files = typed(value)?,
            "extra_phrases" => self.extra_phrases = typed(value)?,
            "extra_checks" => self.extra_checks = typed(value)?,
            _ => return Err(format!("no such setting; there are {}", KEYS.join(", "))),
        }
        Ok(())
    }

    pub fn hooks_active(&self, root: &Path) -> bool {
        let is_wanted = || {
            self.activation == Activation::Always
                || self.has_a_project_file
                || has_opt_in_line(root)
        };
        if !self.enabled {
            log::debug!("the hooks are off: the settings have `enabled = false`");
        } else if self.is_paused {
            log::debug!("the hooks are off: settings that cannot be understood may turn them off");
        } else if !is_wanted() {
            log::debug!(
                "the hooks are off: `activation` is \"opt-in\", and this project has no {PROJECT_FILE}"
            );
        } else {
            return true;
        }
        false
    }
}

/// The key that a line's first word is, or is a slip for.
fn key_meant_by(line: &str) -> Option<&'static str> {
    const CLOSE_ENOUGH: f64 = 0.75;
    let line = line.trim_start_matches(['\u{feff}', ' ', '\t']).to_lowercase();
    let word = line.split([' ', '\t', '=', ':']).next()?;
    // An item of a list that runs over several lines is no key.
    word.chars().next().filter(|first| first.is_alphabetic())?;
    let scored = KEYS.into_iter().map(|key| (strsim::jaro_winkler(word, key), key));
    let (score, key) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= CLOSE_ENOUGH).then_some(key)
}

pub fn has_opt_in_line(root: &Path) -> bool {
    let mut texts =
        ["CLAUDE.md", "AGENTS.md"].iter().filter_map(|name| disk::read_in(root, name).ok()?);
    texts.any(|text| text.lines().any(is_the_opt_in_line))
}

fn is_the_opt_in_line(line: &str) -> bool {
    let line = line.trim_matches(|c: char| !c.is_alphanumeric()).replace(['*', '`'], "");
    line.split_whitespace().map(str::to_lowercase).eq(OPT_IN_LINE.split(' '))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let text = "\u{feff}\r\nStore = \"LOG\"\r\n\r\nstale-days = 3";
        let config = Config::default().with_text(text).unwrap();
        assert_eq!((config.store, config.stale_days), (Some(StoreKind::Log), 3));
    }

    #[rstest]
    #[case("", "", [true, true, true])]
    #[case("", "keep = false\nkeep_prompts = false", [false, false, false])]
    #[case("keep = false", "keep = true", [false, true, true])]
    #[case("keep_prompts = false", "keep_prompts = true\nkeep_last_reply = true", [true, false, false])]
    #[case("keep_last_reply = false", "keep_last_reply = true", [true, true, false])]
    #[case("keep_prompts = false\nkeep_last_reply = true", "", [true, false, true])]
    #[case("keep_last_reply = true", "keep_last_reply = false", [true, true, false])]
    #[case("a slip\nkeep_prompts = false", "", [true, false, false])]
    #[case("", "a slip", [true, false, false])]
    #[case("keep_prompt = false", "keep_prompts = true", [true, false, false])]
    #[case("keep = False", "keep = true", [false, false, false])]
    #[case("", "kep: false", [false, false, false])]
    fn what_either_file_refuses_is_not_kept(
        #[case] users: &str,
        #[case] projects: &str,
        #[case] files_prompts_and_replies: [bool; 3],
    ) {
        let folder = assert_fs::TempDir::new().unwrap();
        std::fs::create_dir(folder.join("handoff")).unwrap();
        std::fs::write(folder.join("handoff/config.toml"), users).unwrap();
        std::fs::write(folder.join(PROJECT_FILE), projects).unwrap();
        let config = Config::load(Some(&folder), [folder.path()].into_iter());
        let kept = [config.keep, config.keep_prompts, config.keeps_replies()];
        assert_eq!(kept, files_prompts_and_replies);
    }

    #[rstest]
    #[case("stor = \"log\"", "`stor`: no such setting")]
    #[case("offer = \"loud\"", "not one of user, agent, off")]
    #[case("\nstore = log", "line 2")]
    #[case("briefing_chars = 5", "between 1000 and 9000")]
    #[case("context_percent = 300", "between 1 and 99")]
    fn a_mistake_is_named(#[case] text: &str, #[case] expected: &str) {
        let cause = Config::default().with_text(text).unwrap_err();
        assert!(cause.contains(expected), "{cause}");
    }

    #[test]
    fn a_project_cannot_share_what_the_user_keeps_private() {
        let folder = assert_fs::TempDir::new().unwrap();
        std::fs::create_dir(folder.join("handoff")).unwrap();
        std::fs::write(folder.join("handoff/config.toml"), "share = false").unwrap();
        std::fs::write(folder.join(PROJECT_FILE), "share = true").unwrap();
        assert_eq!(Config::load(Some(&folder), [folder.path()].into_iter()).share, Some(false));
    }

    #[cfg(unix)]
    #[test]
    fn settings_behind_a_broken_link_may_refuse_anything() {
        let folder = assert_fs::TempDir::new().unwrap();
        std::fs::create_dir(folder.join("handoff")).unwrap();
        std::os::unix::fs::symlink("gone", folder.join("handoff/config.toml")).unwrap();
        let config = Config::of_the_user(Some(&folder));
        assert!(config.is_paused && !config.keep_prompts);
    }
}
