//! The only code of the command line that reads the process's environment.

#![expect(clippy::disallowed_methods, reason = "this is their one home")]

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

pub fn program_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{}", env::consts::EXE_SUFFIX))
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&variable("PATH")?)
        // On Windows, npm installs a program as a script.
        .flat_map(|folder| {
            [
                Some(program_in(&folder, name)),
                cfg!(windows).then(|| folder.join(format!("{name}.cmd"))),
            ]
        })
        .flatten()
        .find(|path| path.is_file())
}

/// The folders that this program may be said to be in. The one it was reached through comes
/// first: a version manager's link outlives an upgrade, and its target does not.
pub fn own_folders() -> impl Iterator<Item = PathBuf> {
    let invoked =
        env::args_os().next().map(PathBuf::from).and_then(|path| match path.components().count() {
            1 => on_path(path.file_stem()?.to_str()?),
            _ => Some(path),
        });
    let programs = invoked.into_iter().chain(env::current_exe());
    programs.filter_map(|program| Some(std::path::absolute(program).ok()?.parent()?.into()))
}
