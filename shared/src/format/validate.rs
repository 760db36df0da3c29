//! What a note must be before it is saved.

use super::markdown::{self, LineKind};
use super::template::PLACEHOLDER;
use super::{secrets, steps};
use crate::model::{Error, Result, Sections, Status};

const WARN_BYTES: usize = 12 << 10;
const MAX_BYTES: usize = 60 << 10;

fn first_line_where(text: &str, test: impl Fn(&str) -> bool) -> Option<usize> {
    markdown::lines(text)
        .position(|line| line.kind != LineKind::Quoted && test(line.text))
        .map(|i| i + 1)
}

pub fn no_conflict(text: &str) -> Result<()> {
    if !text.contains("<<<<<<< ") {
        return Ok(());
    }
    // A conflict can split a fence, so a whole set of markers counts even where one end is quoted.
    match first_line_where(text, |line| {
        line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ")
    }) {
        Some(number) => Err(Error::declined(
            format!("line {number} is a git conflict marker"),
            "Resolve the conflict, keeping both sides' notes, then try again.",
        )),
        None => Ok(()),
    }
}

/// Refuses a note that is too large, and returns a warning for one that is merely long.
pub fn size(bytes: usize) -> Result<Option<String>> {
    let size = format!("the note is {} KB", bytes.div_ceil(1024));
    if bytes > MAX_BYTES {
        let hint = "Shorten it: link to files and issues instead of retelling them.";
        return Err(Error::declined(format!("{size}, over the limit of 60 KB"), hint));
    }
    Ok((bytes > WARN_BYTES).then(|| format!("{size}; over 12 KB, its reader is likely to skim it")))
}

/// Checks text as its author wrote it, so that line numbers are theirs.
pub fn text(text: &str) -> Result<()> {
    size(text.len())?;
    no_conflict(text)?;
    secrets::refuse(text)?;
    match first_line_where(text, has_a_bare_placeholder) {
        Some(number) => Err(Error::declined(
            format!("line {number} is still template text"),
            "Fill it in or delete it; a section with nothing to say can be left out.",
        )),
        None => Ok(()),
    }
}

/// Checks the texts that were given as flags, each after its flag's name.
pub fn flags(texts: &[(&str, &String)]) -> Result<()> {
    size(texts.iter().map(|(_, text)| text.len()).sum())?;
    for (flag, text) in texts {
        if !text.contains(char::is_alphanumeric) {
            return Err(Error::declined(
                format!("{flag} has no text"),
                "Give it some, or drop it.",
            ));
        }
        self::text(text).map_err(|error| error.within(flag))?;
    }
    Ok(())
}

/// One in a code span is being spoken of, and was not left in.
fn has_a_bare_placeholder(line: &str) -> bool {
    line.contains(PLACEHOLDER) && !line.contains(&format!("`{PLACEHOLDER}`"))
}

/// Refuses a note with no title, or with nothing to do next unless it is done.
pub fn content(title: &str, sections: &Sections, status: Status) -> Result<()> {
    if title.trim().is_empty() {
        return Err(Error::declined(
            "the note has no title",
            "Start it with a line `# Title`, or give `--title` some text.",
        ));
    }
    if status != Status::Done && steps::next_actions(sections).is_empty() {
        return Err(Error::declined(
            "the note has no next action",
            "Give one under `## Next Actions` or with `--next`, or pass `--status done`.",
        ));
    }
    Ok(())
}

/// A file is taken as it is, so it may be far longer than a note that is being written.
const MAX_FILE_BYTES: usize = 1 << 20;

/// For text that is taken in as it was written.
pub fn adopted(text: &str) -> Result<()> {
    if !text.contains(char::is_alphanumeric) {
        return Err(Error::declined("it is empty", "Write the note first."));
    }
    if text.len() > MAX_FILE_BYTES {
        return Err(Error::declined(
            "it is over the limit of 1 MiB",
            "Adopt a file with only its current part.",
        ));
    }
    no_conflict(text)?;
    secrets::refuse(text)
}
