//! Finds the commands of a line that could discard uncommitted work, and where they are aimed.

use std::path::{Path, PathBuf};

use super::effects::leaves_files_alone;
use super::folders::Folder;
use super::inner_shells::SHELLS;
use super::masking::masked;
use super::program::{git_call, innermost_words, program_name, unquoted};
use super::script::Script;
use super::syntax::SimpleCommand;

#[rustfmt::skip]
const GIT_VERBS: &[&str] = &[
    "reset", "checkout", "co", "switch", "restore", "clean", "rm", "stash", "read-tree", "checkout-index",
];
/// With PowerShell's and cmd's, in lower case.
const REMOVERS: &[&str] =
    &["rm", "unlink", "rmdir", "rd", "del", "erase", "ri", "remove-item", "clear-content"];
const MAX_WORDS: usize = 256;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Discards {
    /// The first such command, masked. `None` if there is none.
    pub shown: Option<String>,
    /// The folders and files that they are aimed at.
    pub targets: Vec<PathBuf>,
    /// The arguments of those commands, as paths.
    pub named: Vec<PathBuf>,
    /// The arguments of the other commands, and the files that they write.
    pub mentioned: Vec<PathBuf>,
    /// The files that its output is redirected into.
    pub written: Vec<PathBuf>,
    /// The folders that the line went into.
    pub entered: Vec<PathBuf>,
    pub dropped: Option<Dropped>,
    /// Whether something else in the line could edit files.
    pub also_edits: bool,
    /// Whether one of those commands is git.
    pub is_by_git: bool,
    pub removes_a_worktree: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Dropped {
    Stash(String),
    EveryStash,
}

impl Discards {
    /// The paths are relative to the folder that the line began in, unless they are absolute.
    pub fn find_in(script: &Script) -> Self {
        let mut found = Self::default();
        found.read_script(script, true);
        found
    }

    /// The paths that the line was aimed at. Beside a command that discards, it is not the others that lose work.
    pub fn aimed_at(&self) -> &[PathBuf] {
        if self.shown.is_some() { &self.named } else { &self.mentioned }
    }

    fn read_script(&mut self, script: &Script, may_go_deeper: bool) {
        let home = script.home;
        for (command, folder) in script.commands.iter().zip(&script.folders) {
            let words = innermost_words(&command.words).iter().take(MAX_WORDS);
            let words: Vec<_> = words.map(|it| unquoted(it)).collect();
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            let Some((program, arguments)) = words.split_first() else { continue };
            let path = |word: &str| folder.join(word, home).path;
            self.written.extend(
                command
                    .output_file
                    .filter(|it| !it.starts_with("/dev/"))
                    .map(|it| path(&unquoted(it))),
            );
            let name = program_name(program).to_lowercase();
            match (name.as_str(), arguments) {
                ("cd" | "pushd", [.., to]) => self.entered.push(path(to)),
                (shell, [.., flag, inner])
                    if may_go_deeper && SHELLS.contains(&shell) && flag.ends_with('c') =>
                {
                    self.read_script(&Script::parse_in(folder.clone(), inner, home), false);
                }
                ("git", _) => self.read_git(command, arguments, folder.clone(), home),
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
                            paths.iter().cloned().chain(is_vague.then(|| folder.path.clone())),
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
        command: &SimpleCommand,
        words: &[&str],
        mut folder: Folder,
        home: Option<&Path>,
    ) {
        let (folders, words) = git_call(words);
        for to in folders {
            folder = folder.join(to, home);
            self.entered.push(folder.path.clone());
        }
        let Some((verb, arguments)) = words.split_first() else { return };
        let paths: Vec<_> = operands(arguments).map(|word| folder.join(word, home).path).collect();
        let folder = folder.path;
        match (*verb, arguments) {
            ("stash", ["list" | "show", ..]) => {}
            ("stash", ["apply", ..]) => self.also_edits = true,
            // The rest of the line may discard what this takes out of the stash.
            ("stash", ["pop", ..]) => {
                (self.also_edits, self.dropped) = (true, Some(Dropped::EveryStash))
            }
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
            ("submodule", ["foreach" | "update" | "deinit", ..]) => {
                self.discards(command, [folder])
            }
            ("worktree", ["remove", ..]) => {
                self.removes_a_worktree = true;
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

    fn drops(&mut self, command: &SimpleCommand, folder: PathBuf, dropped: Dropped) {
        // After one has been dropped, the others have new numbers.
        self.dropped = Some(if self.dropped.is_some() { Dropped::EveryStash } else { dropped });
        self.discards(command, [folder]);
    }

    fn discards(&mut self, command: &SimpleCommand, targets: impl IntoIterator<Item = PathBuf>) {
        self.shown.get_or_insert_with(|| masked(innermost_words(&command.words)));
        self.is_by_git |=
            innermost_words(&command.words).first().is_some_and(|it| program_name(it) == "git");
        self.targets.extend(targets);
    }
}

fn operands<'w>(arguments: &[&'w str]) -> impl Iterator<Item = &'w str> {
    arguments.iter().copied().filter(|word| !word.starts_with('-'))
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
    #[case("sudo -u ada xargs -n 1 -I {} git -C api checkout .", &["api"])]
    #[case("(cd api && make); git clean -fd", &[""])]
    #[case("git rebase --abort", &[""])]
    #[case("git status; git stash list; git log --grep reset", &[])]
    #[case("echo 'git reset --hard'; grep -r rm .; cargo clean; docker rm x", &[])]
    fn where_a_line_could_discard(#[case] line: &str, #[case] targets: &[&str]) {
        let found = Discards::find_in(&Script::parse(line, Some(Path::new("/home/ada"))));
        assert_eq!(found.targets, Vec::from_iter(targets.iter().map(PathBuf::from)));
        assert_eq!(found.shown.is_some(), !targets.is_empty());
    }

    #[rstest]
    #[case("git add -A && git commit -m x && git reset --hard | tail", false)]
    #[case("sed -i.bak s/a/b/ a.rs && rm a.rs.bak", true)]
    #[case("git stash && cargo fmt && git stash pop", true)]
    fn whether_it_also_edits(#[case] line: &str, #[case] expected: bool) {
        assert_eq!(Discards::find_in(&Script::parse(line, None)).also_edits, expected);
    }
}
