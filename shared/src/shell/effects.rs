//! What a command could do to the repository. One that is not known could do anything.

use super::program::{git_call, plain_words, program_name};
use super::syntax::SimpleCommand;

#[rustfmt::skip]
const READERS: &[&str] = &[
    "echo", "printf", "tail", "head", "grep", "egrep", "rg", "true", "false", ":", "cd", "pushd", "popd", "pwd", "wc", "cat",
    "sort", "uniq", "ls", "tree", "cut", "tr", "jq", "exit", "sleep", "date", "which", "stat", "file", "diff", "du", "ps",
    "test", "[", "set", "handoff", "for", "done", "fi", "nl", "basename", "dirname", "realpath",
];

/// These write files, and run nothing else.
const WRITERS: &[&str] =
    &["sed", "awk", "tee", "cp", "mv", "rm", "mkdir", "touch", "chmod", "ln", "curl"];

const GIT_READERS: &[&str] =
    &["status", "diff", "log", "show", "blame", "grep", "rev-parse", "ls-files"];
/// These change refs or the index, and neither a file nor HEAD.
const GIT_BOOKKEEPERS: &[&str] = &["branch", "remote", "reflog", "fetch", "push", "add", "tag"];

fn leaves_head_and_files(verb: &str) -> bool {
    GIT_READERS.contains(&verb) || GIT_BOOKKEEPERS.contains(&verb)
}

fn git_subcommand<'w>(arguments: &[&'w str]) -> Option<&'w str> {
    git_call(arguments).1.first().copied()
}

/// Whether `find` is only asked to list, or `sed` to print.
fn only_prints(name: &str, arguments: &[&str]) -> bool {
    let writing: &[&str] = match name {
        "find" => &["-exec", "-delete", "-ok", "-fp", "-fls"],
        "sort" => &["-o", "--output"],
        "sed" => return !arguments.iter().any(|it| it.starts_with('-') && it.contains('i')),
        _ => return READERS.contains(&name),
    };
    !arguments.iter().any(|word| writing.iter().any(|option| word.starts_with(option)))
}

fn is_scratch(file: &str) -> bool {
    file.starts_with("/dev/") || file.starts_with("/tmp/")
}

pub fn leaves_files_alone(command: &SimpleCommand) -> bool {
    let writes_in_the_project = command.output_file.is_some_and(|file| !is_scratch(file));
    let Some((first, arguments)) = plain_words(&command.words).split_first() else {
        return !writes_in_the_project;
    };
    let is_harmless = match program_name(first) {
        "git" => git_subcommand(arguments)
            .is_some_and(|verb| verb == "commit" || leaves_head_and_files(verb)),
        "tee" => arguments.iter().all(|word| word.starts_with('-') || is_scratch(word)),
        "handoff" => !arguments.contains(&"restore"),
        name => only_prints(name, arguments),
    };
    is_harmless && !writes_in_the_project
}

/// Whether it is known to change nothing at all. Git's `commit` and `push` run the user's hooks.
pub fn only_reads(command: &SimpleCommand) -> bool {
    let is_a_reader = match plain_words(&command.words).split_first() {
        Some((first, arguments)) => match program_name(first) {
            "git" => git_subcommand(arguments).is_some_and(|verb| GIT_READERS.contains(&verb)),
            "handoff" => !arguments.contains(&"restore"),
            name => only_prints(name, arguments),
        },
        None => true,
    };
    is_a_reader
        && !runs_a_substitution(command)
        && command.output_file.is_none_or(|file| file.starts_with("/dev/"))
}

fn runs_a_substitution(command: &SimpleCommand) -> bool {
    command.words.iter().any(|word| word.contains("$(") || word.contains('`'))
}

/// Whether the commands `after` a check take back what was put in place for it.
pub fn puts_files_back(before: &[SimpleCommand], after: &[SimpleCommand]) -> bool {
    let swaps_files = |command: &SimpleCommand| {
        let name = plain_words(&command.words).first().map(|word| program_name(word));
        matches!(name, Some("git" | "cp" | "mv" | "sed" | "patch")) && !leaves_files_alone(command)
    };
    let restores = |command: &SimpleCommand| match plain_words(&command.words) {
        ["git", arguments @ ..] => {
            matches!(git_subcommand(arguments), Some("stash" | "restore"))
                || (git_subcommand(arguments) == Some("checkout") && arguments.contains(&"--"))
        }
        _ => false,
    };
    after.iter().any(restores) || (before.iter().any(swaps_files) && after.iter().any(swaps_files))
}

pub fn could_commit(command: &SimpleCommand) -> bool {
    if runs_a_substitution(command) {
        return true;
    }
    let Some((first, arguments)) = plain_words(&command.words).split_first() else { return false };
    match program_name(first) {
        "git" => !git_subcommand(arguments).is_some_and(leaves_head_and_files),
        name => !only_prints(name, arguments) && !WRITERS.contains(&name),
    }
}
