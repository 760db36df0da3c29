//! Which program a simple command runs, once assignments, wrappers and their options are seen through.

/// Words that run whatever follows them, in order of how much they may change what that does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wrapper {
    /// The command does what it would have done alone.
    Transparent,
    /// It runs once and gives the exit status, but perhaps as another user or another program.
    Launcher,
    /// It may run any number of times, and its exit status is not passed on.
    Conditional,
}

#[rustfmt::skip]
const WRAPPERS: &[(Wrapper, &[&str])] = &[
    (Wrapper::Transparent, &["env", "time", "nice", "command", "export", "timeout", "do", "then", "else"]),
    (Wrapper::Launcher, &[
        "corepack", "sudo", "nohup", "stdbuf", "xvfb-run", "rtk test", "rtk proxy", "rtk", "npx", "bunx", "pnpx", "uvx",
        "uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "pixi run", "pipx run", "pnpm exec", "pnpm dlx", "npm exec",
        "yarn exec", "yarn dlx", "bun x", "bundle exec", "mise exec", "mise x", "nix develop", "coverage run", "python", "php",
    ]),
    (Wrapper::Conditional, &["xargs", "if", "elif", "while", "until", "!", "{"]),
];

/// Options that take the next word as their value.
#[rustfmt::skip]
const WITH_VALUE: &[&str] = &[
    "-C", "-f", "-F", "-Z", "-x", "-pl", "--prefix", "--filter", "--cwd", "--dir", "--directory", "--workspace", "--with", "--project",
    "--package", "--extra", "--group", "--python", "--color", "--config", "--env-file", "--exclude-task", "workspace",
];

/// Those that do so for one program only.
#[rustfmt::skip]
const OWN_WITH_VALUE: &[(&str, &[&str])] = &[
    ("npm", &["-w"]), ("npx", &["-p"]), ("nice", &["-n"]), ("env", &["-u", "--unset"]), ("python", &["-W", "-X"]),
    ("timeout", &["-k", "-s", "--signal", "--kill-after"]), ("sudo", &["-u", "-g"]), ("xargs", &["-n", "-I", "-L", "-P", "-d"]),
];

/// A word's last component, less what varies between installations.
pub fn program_name(word: &str) -> &str {
    let name = word.trim_matches(['"', '\'']).rsplit(['/', '\\']).next().unwrap_or(word);
    let name =
        [".exe", ".cmd", ".bat"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    match name {
        "gradlew" => "gradle",
        "mvnw" => "mvn",
        "gtimeout" => "timeout",
        _ if name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" => {
            "python"
        }
        // As in `npx eslint@9`.
        _ => name.split('@').next().unwrap_or(name),
    }
}

fn is_assignment(word: &str) -> bool {
    let name = word.split_once('=').map_or("", |(name, _)| name);
    !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

fn takes_value(program: &str, option: &str) -> bool {
    let mut own = OWN_WITH_VALUE.iter().filter(|(name, _)| *name == program);
    WITH_VALUE.contains(&option) || own.any(|(_, options)| options.contains(&option))
}

pub fn after_options<'a, 'w>(program: &str, mut words: &'a [&'w str]) -> &'a [&'w str] {
    while let [option, rest @ ..] = words
        && (option.starts_with(['-', '+']) || takes_value(program, option))
    {
        words = if takes_value(program, option) { rest.get(1..).unwrap_or(&[]) } else { rest };
    }
    words
}

/// What follows the assignment or wrapper that `words` start with, unless it is one past `deepest`.
fn after_a_wrapper<'a, 'w>(words: &'a [&'w str], deepest: Wrapper) -> Option<&'a [&'w str]> {
    let (first, rest) = match words {
        [first, rest @ ..] if is_assignment(first) => return Some(rest),
        [] | ["command", "-v" | "-V", ..] | ["do" | "then" | "else"] => return None,
        [first, rest @ ..] => (program_name(first), rest),
    };
    let rest = after_options(first, rest);
    let allowed = WRAPPERS.iter().filter(|(kind, _)| *kind <= deepest);
    allowed.flat_map(|(_, names)| *names).find_map(|name| match name.strip_prefix(first)? {
        // Its duration comes before the command.
        "" if first == "timeout" => Some(rest.get(1..).unwrap_or(&[])),
        "" => Some(rest),
        verb => {
            (verb.strip_prefix(' ')? == *rest.first()?).then(|| after_options(first, &rest[1..]))
        }
    })
}

fn after_wrappers<'a, 'w>(mut words: &'a [&'w str], deepest: Wrapper) -> &'a [&'w str] {
    while let Some(rest) = after_a_wrapper(words, deepest) {
        words = rest;
    }
    words
}

/// A command's words without the assignments and wrappers that change nothing about it.
pub fn plain_words<'a, 'w>(words: &'a [&'w str]) -> &'a [&'w str] {
    after_wrappers(words, Wrapper::Transparent)
}

/// The command that a launcher such as `npx` or `sudo` is given, if `words` start with one.
pub fn launched_by<'a, 'w>(words: &'a [&'w str]) -> Option<&'a [&'w str]> {
    after_a_wrapper(words, Wrapper::Launcher)
}

/// The command that may run in the end, inside every wrapper.
pub fn innermost_words<'a, 'w>(words: &'a [&'w str]) -> &'a [&'w str] {
    after_wrappers(words, Wrapper::Conditional)
}

/// The folders that git is told to work in, and its words from the subcommand on.
pub fn git_call<'a, 'w>(mut words: &'a [&'w str]) -> (Vec<&'w str>, &'a [&'w str]) {
    let mut folders = Vec::new();
    loop {
        words = match words {
            ["-C" | "--work-tree", folder, rest @ ..] => {
                folders.push(*folder);
                rest
            }
            ["-c" | "--git-dir", _, rest @ ..] => rest,
            [option, rest @ ..] if option.starts_with('-') => rest,
            _ => return (folders, words),
        };
    }
}

pub fn unquoted(word: &str) -> String {
    if !word.contains(['"', '\'', '\\']) {
        return word.into();
    }
    shlex::split(word).map_or(word.into(), |parts| parts.concat())
}
