//! A machine's own paths, as people and shells spell them.

use std::ops::Range;
use std::path::PathBuf;

/// A path that a shell or a host gave, as this system's own calls take it.
pub fn native(path: &str) -> PathBuf {
    if cfg!(windows) { with_a_drive(path).into() } else { path.into() }
}

/// Git Bash writes `C:\src` as `/c/src`, and some editors write it as `/c:/src`.
fn with_a_drive(path: &str) -> String {
    let Some(below_the_root) = path.strip_prefix('/') else { return path.into() };
    let (first, rest) = below_the_root.split_once('/').unwrap_or((below_the_root, ""));
    match first.as_bytes() {
        [drive] | [drive, b':'] if drive.is_ascii_alphabetic() => {
            format!("{}:/{rest}", char::from(drive.to_ascii_uppercase()))
        }
        _ => path.into(),
    }
}

/// Where `text` names `folder`, in order. A Windows folder is found in any of its spellings.
fn mentions(text: &str, folder: &str) -> Vec<Range<usize>> {
    let [drive, b':', ..] = folder.as_bytes() else { return ranges(text, folder) };
    // Neither change moves a byte, so a range in the one text is a range in the other.
    let text = text.to_ascii_lowercase().replace('\\', "/");
    let folder = folder.to_ascii_lowercase().replace('\\', "/");
    let in_git_bash = format!("/{}{}", char::from(drive.to_ascii_lowercase()), &folder[2..]);
    let mut found = [ranges(&text, &folder), ranges(&text, &in_git_bash)].concat();
    found.sort_by_key(|range| range.start);
    found
}

fn ranges(text: &str, part: &str) -> Vec<Range<usize>> {
    text.match_indices(part).map(|(start, _)| start..start + part.len()).collect()
}

/// What is written in place of a folder.
#[derive(Clone, Copy)]
pub struct StandIn {
    /// In place of the folder and the slash after it.
    as_prefix: &'static str,
    alone: &'static str,
}

pub const PROJECT: StandIn = StandIn { as_prefix: "", alone: "." };
pub const HOME: StandIn = StandIn { as_prefix: "~/", alone: "~" };

pub fn replace_folder(text: &str, folder: &str, stand_in: StandIn) -> String {
    let folder = folder.trim_end_matches(['/', '\\']);
    // A root folder is the start of every path.
    if matches!(folder.as_bytes(), [] | [_] | [_, b':']) {
        return text.into();
    }
    let mut result = String::new();
    let mut done = 0;
    for mention in mentions(text, folder) {
        if mention.start < done {
            continue;
        }
        result += &text[done..mention.start];
        done = mention.end;
        match role(last_word(&result), &text[mention.end..]) {
            Mention::PartOfAnotherPath => result += &text[mention],
            Mention::Alone => result += stand_in.alone,
            Mention::Prefix => {
                result += stand_in.as_prefix;
                done += 1;
            }
        }
    }
    result + &text[done..]
}

/// What the name of a folder is, where it stands in a text.
enum Mention {
    PartOfAnotherPath,
    Alone,
    /// It is followed by a slash and a name.
    Prefix,
}

/// `word` is what runs into the folder's name, and `after` is all that follows it.
fn role(word: &str, after: &str) -> Mention {
    // As in `-I/path`. Any other word that runs into the folder's name is a different path.
    let follows_a_flag = word.starts_with('-') && !word.contains('/');
    if !follows_a_flag && (word.ends_with(is_in_a_name) || word.ends_with(['.', '~'])) {
        return Mention::PartOfAnotherPath;
    }
    let Some(below) = after.strip_prefix(['/', '\\']) else {
        let name_goes_on = after.strip_prefix('.').unwrap_or(after).starts_with(is_in_a_name);
        return if name_goes_on { Mention::PartOfAnotherPath } else { Mention::Alone };
    };
    // In a URL, an option or a `from:/to` pair, a bare name would mean something else.
    let is_a_pair = after.split_whitespace().next().is_some_and(|rest| rest.contains(":/"));
    let needs_its_dot = follows_a_flag || word.ends_with('/') || is_a_pair;
    let has_a_name = below.starts_with(is_in_a_name) || below.starts_with('.');
    if has_a_name && !needs_its_dot { Mention::Prefix } else { Mention::Alone }
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c: char| c.is_whitespace() || "`'\"(=".contains(c)).next().unwrap_or(text)
}

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("see /w/app/src/a.rs.", "see src/a.rs.")]
    #[case("in `/w/app` and /w/app/ too", "in `.` and ./ too")]
    #[case("-v /w/app/src:/src -I/w/app/inc", "-v ./src:/src -I./inc")]
    #[case("/w/apple /w/app.old /mnt/w/app/x /W/App", "/w/apple /w/app.old /mnt/w/app/x /W/App")]
    fn only_the_folder_itself_is_replaced(#[case] text: &str, #[case] expected: &str) {
        assert_eq!(replace_folder(text, "/w/app", PROJECT), expected);
    }

    #[rstest]
    #[case("C:/users/ada/my app/a.rs", "a.rs")]
    #[case("é /c/users/ada/my app/a.rs", "é a.rs")]
    #[case(r"`c:\Users\Ada\My App\src\a.rs` in C:\Users\Ada\My App", r"`src\a.rs` in .")]
    #[case(
        "D:/users/ada/my app/a.rs /mnt/c/users/ada/my app",
        "D:/users/ada/my app/a.rs /mnt/c/users/ada/my app"
    )]
    fn a_windows_folder_is_replaced_in_any_spelling(#[case] text: &str, #[case] expected: &str) {
        assert_eq!(replace_folder(text, r"C:\Users\Ada\My App", PROJECT), expected);
    }

    #[rstest]
    #[case("/c/users/ada/my app", "C:/users/ada/my app")]
    #[case("/c:/src", "C:/src")]
    #[case("/d", "D:/")]
    #[case("/tmp/x", "/tmp/x")]
    #[case("c/src", "c/src")]
    fn git_bashs_paths_get_their_drive(#[case] path: &str, #[case] expected: &str) {
        assert_eq!(with_a_drive(path), expected);
    }
}
