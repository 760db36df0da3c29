//! The rule for whether a commit is worth a note.

use crate::config::Config;
use crate::git::Commit;

/// Why a commit is substantive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Substance {
    First,
    ManyFiles,
    LongMessage,
}

pub(super) fn is_noise(commit: &Commit, config: &Config) -> bool {
    let subject = plain_subject(commit.subject());
    commit.only_saves_a_note()
        || config.noise_prefixes.iter().any(|prefix| starts_with_word(&subject, prefix))
}

/// `is_first` says that the session has made no commit so far but noise.
pub(super) fn substance(commit: &Commit, is_first: bool, config: &Config) -> Option<Substance> {
    if is_noise(commit, config) {
        None
    } else if commit.work_files().count() > config.commit_files {
        Some(Substance::ManyFiles)
    } else if has_body_longer_than(&commit.message, config.commit_body_chars) {
        Some(Substance::LongMessage)
    } else {
        is_first.then_some(Substance::First)
    }
}

fn has_body_longer_than(message: &str, chars: usize) -> bool {
    if message.len() <= chars {
        return false;
    }
    let lines = message.lines().filter(|line| !line.to_lowercase().contains("generated with"));
    let message = lines.collect::<Vec<_>>().join("\n");
    let mut body = message.split_once('\n').map_or("", |(_, body)| body).trim();
    if git2::message_trailers_strs(&message).is_ok_and(|trailers| trailers.len() > 0) {
        // Trailers are always the last paragraph.
        body = body.rsplit_once("\n\n").map_or("", |(before, _)| before.trim());
    }
    body.chars().count() > chars
}

fn from_first_word(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// In lower case, and with no emoji or scope: ":memo: Docs(api)!: x" becomes "docs: x".
fn plain_subject(subject: &str) -> String {
    let lower = subject.to_lowercase();
    let mut subject = lower.as_str();
    if let Some((_shortcode, rest)) =
        subject.strip_prefix(':').and_then(|rest| rest.split_once(':'))
    {
        subject = rest;
    }
    // A keycap emoji starts with a digit.
    if let Some((digit, rest)) = subject.split_once('\u{20e3}')
        && digit.len() <= 4
    {
        subject = rest;
    }
    let subject = from_first_word(subject);
    match subject.split_once(':') {
        Some((label, rest)) => {
            format!("{}:{rest}", label.split(['(', '!']).next().unwrap_or(label).trim_end())
        }
        None => subject.into(),
    }
}

/// "fix typo" covers "fix typos" but not "fix typography".
fn starts_with_word(subject: &str, prefix: &str) -> bool {
    let prefix = from_first_word(prefix).to_lowercase();
    let Some(rest) = subject.strip_prefix(&prefix) else { return false };
    let runs_on = prefix.ends_with(char::is_alphanumeric)
        && rest.trim_start_matches('s').starts_with(char::is_alphabetic);
    !prefix.is_empty() && !runs_on
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn commit(message: &str, files: &[&str]) -> Commit {
        Commit {
            id: "abcd".parse().unwrap(),
            tree: String::new(),
            parents: Vec::new(),
            time: 0,
            message: message.into(),
            files: files.iter().map(|file| file.parse().unwrap()).collect(),
        }
    }

    #[rstest]
    #[case("docs(api): explain", true)]
    #[case("Chore!: bump", true)]
    #[case("1️⃣ docs: explain", true)]
    #[case("📝 docs: explain", true)]
    #[case(":memo: docs: explain", true)]
    #[case("Fix typos in the guide", true)]
    #[case("fix typography on the start page", false)]
    #[case("docsify: add a plugin", false)]
    #[case("feat(docs): add search", false)]
    fn noise_is_known_by_its_subject(#[case] subject: &str, #[case] noise: bool) {
        assert_eq!(is_noise(&commit(subject, &["a"]), &Config::default()), noise);
    }

    #[rstest]
    #[case::first("fix: x".into(), &["a"], true, true)]
    #[case::small_second("fix: x".into(), &["a", "b", "c"], false, false)]
    #[case::four_files("fix: x".into(), &["a", "b", "c", "d"], false, true)]
    #[case::notes_are_not_files("fix: x".into(), &["a", "b", "c", ".handoffs/n.md"], false, false)]
    #[case::only_a_note("save".into(), &["RepoHandover.md"], true, false)]
    #[case::long_body(format!("fix: x\n\n{}", "я".repeat(201)), &["a"], false, true)]
    #[case::body_at_the_limit(format!("fix: x\n\n{}", "я".repeat(200)), &["a"], false, false)]
    #[case::trailers(
        format!("fix: x\n\n{}\n\n🤖 Generated with a tool\n\nSigned-off-by: {}\n", "y".repeat(190), "z".repeat(40)),
        &["a"], false, false
    )]
    fn the_substantive_rule(
        #[case] message: String,
        #[case] files: &[&str],
        #[case] first: bool,
        #[case] expected: bool,
    ) {
        assert_eq!(
            substance(&commit(&message, files), first, &Config::default()).is_some(),
            expected
        );
    }
}
