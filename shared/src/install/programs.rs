//! Where our programs are, and what put them there.

use std::fs;
use std::path::{Path, PathBuf};

use crate::host::HOOKS;
use crate::install::machine;
use crate::model::{Error, Result};

pub const REINSTALL: &str = "Install handoff again, with all eight of its programs in one folder.";

/// The folder that holds all of our programs.
pub fn folder() -> Result<PathBuf> {
    for folder in machine::own_folders() {
        if HOOKS.into_iter().all(|hook| machine::program_in(&folder, hook).is_file()) {
            return Ok(folder);
        }
    }
    Err(Error::failed("the seven hook programs are not beside `handoff`", REINSTALL))
}

/// What put the programs where they are, as far as their place shows.
#[derive(Debug, PartialEq, Eq)]
enum Installer {
    Uv,
    Pipx,
    Cargo,
    /// `uvx`, `pipx run` or `npx`, whose folders may be cleared at any time.
    Cache,
    Unknown,
}

impl Installer {
    fn detect(folder: &Path) -> Self {
        if folder.with_file_name(".crates.toml").exists() {
            return Self::Cargo;
        }
        // The two Python installers put links on PATH, to a folder of their own.
        let handoff = machine::program_in(folder, "handoff");
        match Self::by_path(folder) {
            Self::Unknown => match fs::read_link(handoff) {
                Ok(target) => Self::by_path(&target),
                Err(_) => Self::Unknown,
            },
            known => known,
        }
    }

    fn by_path(path: &Path) -> Self {
        let path = path.to_string_lossy().replace('\\', "/").to_lowercase();
        let signs = [
            ("/archive-v0/", Self::Cache),
            ("/environments-v2/", Self::Cache),
            ("/uv/cache/", Self::Cache),
            ("/.cache/uv/", Self::Cache),
            ("/_npx/", Self::Cache),
            ("/.cache/pipx/", Self::Cache),
            ("/caches/pipx/", Self::Cache),
            ("/pipx/.cache/", Self::Cache),
            ("/pipx/cache/", Self::Cache),
            ("/uv/tools/", Self::Uv),
            ("/pipx/venvs/", Self::Pipx),
        ];
        let found = signs.into_iter().find(|(sign, _)| path.contains(sign));
        found.map_or(Self::Unknown, |(_, installer)| installer)
    }
}

/// Settings outlive a cache, and would then name programs that are gone.
pub fn refuse_a_cache(folder: &Path) -> Result<()> {
    if Installer::detect(folder) != Installer::Cache {
        return Ok(());
    }
    Err(Error::declined(
        format!(
            "handoff is running from a cache that may be cleared at any time: {}",
            folder.display()
        ),
        "Install it to last, with `uv tool install` or `pipx install`, then run that `handoff install`.",
    ))
}

/// A sentence on how to remove the programs.
pub fn how_to_remove() -> Option<String> {
    let folder = machine::own_folders().next()?;
    let command = match Installer::detect(&folder) {
        Installer::Uv => "uv tool uninstall",
        Installer::Pipx => "pipx uninstall",
        Installer::Cargo => "cargo uninstall",
        Installer::Cache => return None,
        Installer::Unknown => {
            return Some(format!("The programs, in {}.", folder.display()));
        }
    };
    Some(format!("The programs. Last of all, `{command} handoff-hooks` removes them."))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("/home/a/.cache/uv/archive-v0/Xy12/bin", Installer::Cache)]
    #[case(r"C:\Users\a\AppData\Local\uv\cache\archive-v0\Xy12\Scripts", Installer::Cache)]
    #[case("/home/a/.npm/_npx/12ab/node_modules/.bin", Installer::Cache)]
    #[case("/Users/a/Library/Caches/pipx/12ab/bin", Installer::Cache)]
    #[case("/home/a/.local/share/uv/tools/handoff-hooks/bin", Installer::Uv)]
    #[case("/home/a/.local/share/pipx/venvs/handoff-hooks/bin", Installer::Pipx)]
    #[case("/home/a/.cache/my-tools/bin", Installer::Unknown)]
    fn a_place_shows_its_installer(#[case] folder: &str, #[case] expected: Installer) {
        assert_eq!(Installer::by_path(folder.as_ref()), expected);
    }
}
