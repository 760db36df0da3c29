//! Finds the commands of a line that could discard uncommitted work, and where they are aimed.

use std::path::{Path, PathBuf};

use super::effects::leaves_files_alone;
use super::masking::masked;
use super::syntax::{SHELLS, Simple, split};
use crate::checks::program_name;
use crate::model::local_path::native;

#[rustfmt::skip]
const GIT_VERBS: &[&str] = &[
    "reset", "checkout", "co", "switch", "restore", "clean", "rm", "stash", "read-tree", "checkout-index",
];
/// With PowerShell's and cmd's, in lower case.
const REMOVERS: &[&str] =
    &["rm", "unlink", "rmdir", "rd", "del", "erase", "ri", "remove-item", "clear-content"];
/// Words after which a command begins.
#[rustfmt::skip]
const LEAD_INS: &[&str] = &[
    "sudo", "env", "time", "nice", "nohup", "command", "xargs", "rtk", "timeout", "then", "do", "else", "if", "!", "{",
];
const MAX_WORDS: usize = 256;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Discarding {
    /// The first such command, masked. `None` if there is none.
    pub shown: Option<String>,
    /// The folders and files that they are aimed at.
    pub targets: Vec<PathBuf>,
    /// The arguments of those commands, as paths.
    pub named: Vec<PathBuf>,
    /// The arguments of the other commands, and the files that they write.
    pub mentioned: Vec<PathBuf>,
    /// The folders that the line went into.
    pub entered: Vec<PathBuf>,
    pub dropped: Option<Dropped>,
    /// Whether something else in the line could edit files.
    pub also_edits: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Dropped {
    Stash(String),
    EveryStash,
}

impl Discarding {
    /// The paths are relative to the folder that the line began in, unless they are absolute.
    pub fn of(line: &str, home: Option<&Path>) -> Self {
        let mut found = Self::default();
        found.read_line(line, PathBuf::new(), home, true);
        found
    }

    /// The paths that the line was aimed at. Beside a command that discards, it is not the others that lose work.
    pub fn aimed_at(&self) -> &[PathBuf] {
        if self.shown.is_some() { &self.named } else { &self.mentioned }
    }

    fn read_line(
        &mut self,
        line: &str,
        mut folder: PathBuf,
        home: Option<&Path>,
        may_go_deeper: bool,
    ) {
        for command in split(line).iter().take(MAX_WORDS) {
            let words: Vec<_> =
                command.words.iter().take(MAX_WORDS).map(|it| unquoted(it)).collect();
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            let Some((program, arguments)) = after_lead_ins(&words).split_first() else { continue };
            let path = |word: &str| resolved(&folder, word, home);
            let name = program_name(program).to_lowercase();
            match (name.as_str(), arguments) {
                ("cd" | "pushd", [.., to]) => {
                    folder = path(to);
                    self.entered.push(folder.clone());
                }
                (shell, [.., flag, script])
                    if may_go_deeper && SHELLS.contains(&shell) && flag.ends_with('c') =>
                {
                    self.read_line(script, folder.clone(), home, false);
                }
                ("git", _) => self.read_git(command, arguments, &folder, home),
                _ => {
                    let paths: Vec<_> =
                        operands(arguments).chain(command.output_file).map(path).collect();
                    let deletes = arguments.iter().any(|it| *it == "-delete" || *it == "rm");
                    if REMOVERS.contains(&name.as_str()) || (name == "find" && deletes) {
                        // What `xargs` or a variable will name is most likely here.
                        let is_vague =
                            paths.is_empty() || arguments.iter().any(|it| it.starts_with('$'));
                        self.discards(
                            command,
                            paths.iter().cloned().chain(is_vague.then(|| folder.clone())),
                        );
                        self.named.extend(paths);
                    } else {
                        self.also_edits |= !leaves_files_alone(command);
                        self.mentioned.extend(paths);
                    }
                }
            }
        }
    }

    fn read_git(
        &mut self,
        command: &Simple,
        mut words: &[&str],
        folder: &Path,
        home: Option<&Path>,
    ) {
        let mut folder = folder.to_owned();
        loop {
            words = match words {
                ["-C" | "--work-tree", to, rest @ ..] => {
                    folder = resolved(&folder, to, home);
                    self.entered.push(folder.clone());
                    rest
                }
                ["-c" | "--git-dir", _, rest @ ..] => rest,
                [option, rest @ ..] if option.starts_with('-') => rest,
                _ => break,
            };
        }
        let Some((verb, arguments)) = words.split_first() else { return };
        let paths: Vec<_> = operands(arguments).map(|word| resolved(&folder, word, home)).collect();
        match (*verb, arguments) {
            ("stash", ["list" | "show", ..]) => {}
            ("stash", ["pop" | "apply", ..]) => self.also_edits = true,
            ("stash", ["clear", ..]) => self.drops(command, folder, Dropped::EveryStash),
            ("stash", ["drop", rest @ ..]) => {
                let name = operands(rest).next().unwrap_or("0");
                let name = if name.starts_with("stash") {
                    name.into()
                } else {
                    format!("stash@{{{name}}}")
                };
                self.drops(command, folder, Dropped::Stash(name));
            }
            ("worktree", ["remove", ..]) => {
                self.discards(command, paths[1..].iter().cloned().chain([folder]))
            }
            ("merge" | "rebase" | "cherry-pick" | "revert" | "am", ["--abort" | "--skip", ..]) => {
                self.discards(command, [folder]);
            }
            _ if GIT_VERBS.contains(verb) => {
                self.discards(command, [folder]);
                self.named.extend(paths);
            }
            _ => {
                self.also_edits |= !leaves_files_alone(command);
                self.mentioned.extend(paths);
            }
        }
    }

    fn drops(&mut self, command: &Simple, folder: PathBuf, dropped: Dropped) {
        // After one has been dropped, the others have new numbers.
        self.dropped = Some(if self.dropped.is_some() { Dropped::EveryStash } else { dropped });
        self.discards(command, [folder]);
    }

    fn discards(&mut self, command: &Simple, targets: impl IntoIterator<Item = PathBuf>) {
        self.shown.get_or_insert_with(|| masked(after_lead_ins(&command.words)));
        self.targets.extend(targets);
    }
}

fn unquoted(word: &str) -> String {
    if !word.contains(['"', '\'', '\\']) {
        return word.into();
    }
    shlex::split(word).map_or(word.into(), |parts| parts.concat())
}

fn after_lead_ins<'a, 'w>(words: &'a [&'w str]) -> &'a [&'w str] {
    let is_before_the_program = |word: &&&str| {
        LEAD_INS.contains(word)
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    &words[words.iter().take_while(is_before_the_program).count()..]
}

fn operands<'w>(arguments: &[&'w str]) -> impl Iterator<Item = &'w str> {
    arguments.iter().copied().filter(|word| !word.starts_with('-'))
}

fn resolved(folder: &Path, word: &str, home: Option<&Path>) -> PathBuf {
    match (word.strip_prefix("~/").or(word.strip_prefix("$HOME/")), home) {
        (Some(below), Some(home)) => home.join(below),
        _ => folder.join(native(word.strip_prefix("$PWD/").unwrap_or(word))),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("git reset --hard", &[""])]
    #[case("cd api && git -c a=b -C ../web clean -fd", &["api/../web"])]
    #[case("sudo rm -rf 'my src' ~/other/a.rs", &["my src", "/home/ada/other/a.rs"])]
    #[case("zsh -lc 'cd api; git checkout .'", &["api"])]
    #[case("git worktree remove --force ../side", &["../side", ""])]
    #[case("ls *.tmp | xargs rm", &[""])]
    #[case("for f in a b; do rm $f; done", &["$f", ""])]
    #[case("DEL src/a.rs", &["src/a.rs"])]
    #[case("git rebase --abort", &[""])]
    #[case("git status; git stash list; git log --grep reset", &[])]
    #[case("echo 'git reset --hard'; grep -r rm .; cargo clean; docker rm x", &[])]
    fn where_a_line_could_discard(#[case] line: &str, #[case] targets: &[&str]) {
        let found = Discarding::of(line, Some(Path::new("/home/ada")));
        assert_eq!(found.targets, Vec::from_iter(targets.iter().map(PathBuf::from)));
        assert_eq!(found.shown.is_some(), !targets.is_empty());
    }

    #[rstest]
    #[case("git add -A && git commit -m x && git reset --hard | tail", false)]
    #[case("sed -i.bak s/a/b/ a.rs && rm a.rs.bak", true)]
    #[case("git stash && cargo fmt && git stash pop", true)]
    fn whether_it_also_edits(#[case] line: &str, #[case] expected: bool) {
        assert_eq!(Discarding::of(line, None).also_edits, expected);
    }
}
