//! Whether a change to a file is to be found in some other version of it.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use git2::{DiffOptions, Patch};
use memchr::memmem;

use super::blocks::{changed_stretch, without_what_they_share};
use super::lines::with_line_feeds_alone;
use super::telling::Lines;
use crate::git::merge;
use crate::model::Edit;

/// How many added lines are sought word by word, in a text that does not have them as lines.
const LINES_BY_WORDS: usize = 100;
/// An edit of this many lines is not replaced by a much smaller one in the ordinary course of work.
const SUBSTANTIAL_LINES: usize = 8;
/// Fewer lines than this may be in another file by chance.
const LINES_THAT_TRAVEL: usize = 3;

/// Texts that are larger than this are cut down to where they differ.
const COMPARED_WHOLE: usize = 128 << 10;

/// How much of a change has to be there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    /// People go on editing, so half of it will do.
    Half,
    /// Nothing has run that could have edited it.
    All,
}

/// The work that made `new` out of `base`.
pub struct TextChange {
    base: Vec<u8>,
    new: Vec<u8>,
    edit: OnceCell<Edit>,
}

impl TextChange {
    pub fn between(base: &[u8], new: &[u8]) -> Self {
        Self {
            base: with_line_feeds_alone(base),
            new: with_line_feeds_alone(new),
            edit: OnceCell::new(),
        }
    }

    fn edit(&self) -> &Edit {
        self.edit.get_or_init(|| {
            let [base, new] = match self.new.len() > COMPARED_WHOLE {
                true => without_what_they_share([&self.base, &self.new]).map(|it| Lines::of(&it)),
                false => [&self.base, &self.new].map(|it| Lines::of(it)),
            };
            base.edit_to(&new)
        })
    }

    fn has_half_of_the_file(&self, lines: &Lines) -> Option<bool> {
        let whole = Lines::default().edit_to(&Lines::of(&self.new));
        (whole.size() > 0).then(|| lines.has_half_of(&whole))
    }

    /// Asks `question` of the change and of `version`, both cut down if they are large.
    fn ask(&self, version: &[u8], question: impl Fn(&Self, &[u8]) -> bool) -> bool {
        let version = with_line_feeds_alone(version);
        if self.new.len() <= COMPARED_WHOLE || self.new.contains(&0) {
            return question(self, &version);
        }
        let [base, new, version] = without_what_they_share([&self.base, &self.new, &version]);
        question(&Self { base, new, edit: OnceCell::new() }, &version)
    }

    /// Whether another version of the same file has it, reformatted or not.
    pub fn is_in(&self, version: &[u8], share: Share) -> bool {
        self.ask(version, |change, version| change.is_in_text(version, share))
    }

    /// The usual case while a file is being worked on, and far quicker to see than the others.
    fn is_word_for_word_in(&self, version: &[u8]) -> bool {
        let stretch = changed_stretch(&self.base, &self.new);
        stretch.ends_with(b"\n")
            && memmem::find(&self.base, stretch).is_none()
            && memmem::find(version, stretch).is_some_and(|at| at == 0 || version[at - 1] == b'\n')
    }

    fn is_in_text(&self, version: &[u8], share: Share) -> bool {
        if version == self.new || self.base == self.new {
            return version == self.new;
        }
        if self.is_word_for_word_in(version) {
            return true;
        }
        let lines = Lines::of(version);
        // Removed lines are missing from any unrelated text too.
        if self.edit().added.is_empty() && self.has_half_of_the_file(&lines) == Some(false) {
            return false;
        }
        let has_the_lines = match share {
            Share::Half => lines.has_half_of(self.edit()),
            Share::All => {
                self.edit().size() > 0 && lines.kept_of(self.edit()) == self.edit().size()
            }
        };
        has_the_lines
            || self.has_its_words(version, share)
            || merge(&self.base, version, &self.new).is_some_and(|merged| merged == version)
    }

    /// Whether its added lines have been moved into this other file.
    pub fn has_moved_to(&self, text: &[u8]) -> bool {
        self.edit().added.len() >= LINES_THAT_TRAVEL && Lines::of(text).has_half_of(self.edit())
    }

    /// Whether `text` is the file under another name, with the change or without it.
    pub fn is_the_file_in(&self, text: &[u8]) -> bool {
        with_line_feeds_alone(text) == self.new
            || self.has_half_of_the_file(&Lines::of(text)) == Some(true)
            || self.shares_most_words_with(text)
    }

    /// Renaming an identifier changes every line of a small file, and few of its words.
    fn shares_most_words_with(&self, text: &[u8]) -> bool {
        let (ours, theirs) = (words(&self.new), words(text));
        let [ours, theirs] =
            [&ours, &theirs].map(|it| it.split_whitespace().collect::<HashSet<_>>());
        let shared = ours.intersection(&theirs).count();
        shared >= 3 && 3 * shared >= 2 * ours.len().max(theirs.len())
    }

    /// A formatter moves spaces, line breaks, quotes and commas, and leaves the words in their order.
    fn has_its_words(&self, version: &[u8], share: Share) -> bool {
        let (base, version) = (words(&self.base), words(version));
        let added = Lines::text_of(&self.new, &self.edit().sample(LINES_BY_WORDS).added);
        let mut sought: Vec<_> = added.iter().map(|line| words(line.as_bytes())).collect();
        sought.retain(|line| !base.contains(line));
        let found = sought.iter().filter(|line| version.contains(*line)).count();
        found > 0 && (found == sought.len() || (share == Share::Half && 2 * found >= sought.len()))
    }

    /// For a version that does not have it: whether it was taken back, and not made into something
    /// else. Reworking an edit changes the same places.
    pub fn was_undone_in(&self, version: &[u8]) -> bool {
        self.ask(version, Self::was_undone_in_text)
    }

    fn was_undone_in_text(&self, version: &[u8]) -> bool {
        let (Some(ours), Some(theirs)) = (hunks(&self.base, &self.new), hunks(&self.base, version))
        else {
            return false;
        };
        if self.has_most_of_its_new_words(version) {
            return false;
        }
        let untouched = ours.iter().filter(|hunk| !theirs.iter().any(|other| hunk.meets(other)));
        let size: usize = ours.iter().map(|hunk| hunk.lines).sum();
        let has_shrunk = self.edit().added.len() >= SUBSTANTIAL_LINES
            && Lines::of(version).kept_of(self.edit()) == 0
            && 4 * theirs.iter().map(|hunk| hunk.lines).sum::<usize>() <= size;
        2 * untouched.map(|hunk| hunk.lines).sum::<usize>() > size || has_shrunk
    }

    fn has_most_of_its_new_words(&self, version: &[u8]) -> bool {
        let texts = [&self.base[..], &self.new, version].map(words);
        let [base, new, version] =
            [0, 1, 2].map(|at| texts[at].split_whitespace().collect::<HashSet<_>>());
        let added: Vec<_> = new.difference(&base).collect();
        2 * added.iter().filter(|word| version.contains(**word)).count() > added.len()
    }
}

/// A text's words, with one space before, between and after them.
fn words(text: &[u8]) -> String {
    let mut words = String::from(" ");
    for word in String::from_utf8_lossy(text).split(|c: char| !c.is_alphanumeric() && c != '_') {
        if !word.is_empty() {
            words.extend([word, " "]);
        }
    }
    words
}

struct Hunk {
    /// Where it is in the base. Line `n` is at `2n`, and the gap after it at `2n + 1`.
    place: RangeInclusive<u32>,
    lines: usize,
}

impl Hunk {
    fn meets(&self, other: &Self) -> bool {
        self.place.start() <= other.place.end() && other.place.start() <= self.place.end()
    }
}

/// `None` for a binary file.
fn hunks(base: &[u8], new: &[u8]) -> Option<Vec<Hunk>> {
    if base.contains(&0) || new.contains(&0) {
        return None;
    }
    let mut options = DiffOptions::new();
    let patch = Patch::from_buffers(base, None, new, None, Some(options.context_lines(0))).ok()?;
    let mut hunks = Vec::new();
    for index in 0..patch.num_hunks() {
        let (hunk, lines) = patch.hunk(index).ok()?;
        let (first, length) = (2 * hunk.old_start(), 2 * hunk.old_lines());
        let place = match length {
            0 => first + 1..=first + 1,
            // Lines that were added beside the changed ones could be on either side of them.
            _ if hunk.new_lines() > hunk.old_lines() => first - 1..=first + length - 1,
            _ => first..=first + length - 2,
        };
        hunks.push(Hunk { place, lines });
    }
    Some(hunks)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const BASE: &str = "fn one() {}\nfn two() {}\nfn three() {}\n";
    const NEW: &str = "fn one() {}\nfn two() { lex(input, 'raw'); }\nfn three() {}\n";

    #[rstest]
    #[case::crlf(&NEW.replace('\n', "\r\n"), true, false)]
    #[case::built_upon(&format!("{NEW}fn four() {{}}\n"), true, false)]
    #[case::reformatted(
        "fn one() {}\nfn two() {\n  lex(\n    input,\n    \"raw\",\n  );\n}\nfn three() {}\n",
        true,
        false
    )]
    #[case::renamed(&NEW.replace("lex", "scan"), false, false)]
    #[case::rewritten(&NEW.replace("lex(input, 'raw')", "todo!()"), false, false)]
    #[case::reverted(BASE, false, true)]
    #[case::reverted_beside_another_edit(&BASE.replace("three", "drei"), false, true)]
    fn what_became_of_an_edit(
        #[case] version: &str,
        #[case] is_in: bool,
        #[case] was_undone: bool,
    ) {
        let change = TextChange::between(BASE.as_bytes(), NEW.as_bytes());
        assert_eq!(change.is_in(version.as_bytes(), Share::All), is_in);
        assert_eq!(!is_in && change.was_undone_in(version.as_bytes()), was_undone);
    }
}
