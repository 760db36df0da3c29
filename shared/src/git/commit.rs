//! A commit's message and files, and the rule for whether it is worth a note.

use super::Repo;
use crate::config::Config;
use crate::model::{ObjectId, RepoPath, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Commit {
    pub id: ObjectId,
    pub tree: String,
    pub parents: Vec<ObjectId>,
    pub time: i64,
    pub message: String,
    pub files: Vec<RepoPath>,
}

impl Repo {
    /// The commits that `git log` selects with these arguments, in one call.
    pub(super) fn commits(&self, selection: &[&str]) -> Result<Vec<Commit>> {
        let log = ["log", "-z", "--root", "-M", "--name-only", "--format=%x00%H %T %ct %P%x00%B"];
        let text = self.text(&[&log[..], &["--ignore-missing"], selection, &["--"]].concat())?;
        // No file's name is empty, so an empty field starts the next commit.
        let mut fields = text.split('\0').skip(1);
        let mut next = || {
            let mut about = fields.next()?.split(' ');
            Some(Commit {
                id: ObjectId::from_git(about.next()?)?,
                tree: about.next()?.into(),
                time: about.next()?.parse().ok()?,
                parents: about.filter_map(ObjectId::from_git).collect(),
                message: fields.next()?.into(),
                files: (fields.by_ref().take_while(|name| !name.is_empty()))
                    .filter_map(|name| name.trim_start_matches('\n').parse().ok())
                    .collect(),
            })
        };
        Ok(std::iter::from_fn(&mut next).collect())
    }
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    pub fn work_files(&self) -> impl Iterator<Item = &RepoPath> {
        self.files.iter().filter(|path| !path.is_handoff_file())
    }

    pub fn only_saves_a_note(&self) -> bool {
        !self.files.is_empty() && self.work_files().next().is_none()
    }

    pub fn is_noise(&self, config: &Config) -> bool {
        self.only_saves_a_note() || is_noise_subject(self.subject(), config)
    }

    /// `first` says that the session has made no commit so far but noise.
    pub fn is_substantive(&self, first: bool, config: &Config) -> bool {
        !self.is_noise(config)
            && (first
                || self.work_files().count() > config.commit_files
                || self.body_is_longer_than(config.commit_body_chars))
    }

    fn body_is_longer_than(&self, chars: usize) -> bool {
        if self.message.len() <= chars {
            return false;
        }
        let signature = |line: &&str| line.to_lowercase().contains("generated with");
        let lines: Vec<_> = self.message.lines().filter(|line| !signature(line)).collect();
        let message = lines.join("\n");
        let mut body = message.split_once('\n').map_or("", |(_, body)| body).trim();
        if git2::message_trailers_strs(&message).is_ok_and(|trailers| trailers.len() > 0) {
            // Trailers are always the last paragraph.
            body = body.rsplit_once("\n\n").map_or("", |(before, _)| before.trim());
        }
        body.chars().count() > chars
    }
}

fn is_noise_subject(subject: &str, config: &Config) -> bool {
    let subject = subject.to_lowercase();
    let shortcode = subject.strip_prefix(':').and_then(|rest| rest.split_once(':'));
    let subject = shortcode.map_or(&*subject, |(_, rest)| rest);
    // A keycap emoji starts with a digit.
    let subject = subject
        .split_once('\u{20e3}')
        .filter(|(digit, _)| digit.len() <= 4)
        .map_or(subject, |(_, rest)| rest);
    let undecorated =
        |text: &str| text.trim_start_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let mut subject = undecorated(subject);
    // "docs(api)!: x" becomes "docs: x".
    if let Some((label, rest)) = subject.split_once(':') {
        let kind = label.split(['(', '!']).next().unwrap_or(label).trim_end();
        subject = format!("{kind}:{rest}");
    }
    let prefixes = config.noise_prefixes.iter().map(|prefix| undecorated(&prefix.to_lowercase()));
    prefixes.filter(|prefix| !prefix.is_empty()).any(|prefix| {
        let rest = subject.strip_prefix(&prefix);
        // "fix typo" covers "fix typos" but not "fix typography".
        rest.is_some_and(|rest| {
            !prefix.ends_with(char::is_alphanumeric)
                || !rest.trim_start_matches('s').starts_with(char::is_alphabetic)
        })
    })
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
        assert_eq!(commit(subject, &["a"]).is_noise(&Config::default()), noise);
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
        assert_eq!(commit(&message, files).is_substantive(first, &Config::default()), expected);
    }
}
