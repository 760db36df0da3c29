//! Entry points for `scripts/fuzz.sh`, one for each parser that we wrote. Each panics if its
//! parser does, or if a property that must hold for any input does not.

use chrono::DateTime;

use crate::checks::ScriptChecks;
use crate::format::{
    carry, checkpoint, draft, evidence, formats, issue, items, log, next, reading, secrets, steps,
    validate,
};
use crate::git::reflog::{Cursor, candidates};
use crate::hook::wrap_up::intent;
use crate::host::Ending;
use crate::keep::archive::Archive;
use crate::model::{Outcome, Role, Sections, Time};
use crate::shell::{Discards, Script, without_inner_shells};

type Target = (&'static str, fn(&str));

pub const TARGETS: &[Target] = &[
    ("notes", notes),
    ("marker", marker),
    ("reflog", reflog),
    ("checks", commands),
    ("powershell", |text| commands(&crate::shell::powershell::to_posix(text))),
    ("phrases", phrases),
    ("export", export),
];

fn time() -> Time {
    DateTime::UNIX_EPOCH.fixed_offset()
}

fn notes(text: &str) {
    let _ = (formats::detect(text), checkpoint::skim(text), checkpoint::parse(text));
    let _ = (
        next::parse(text, time()),
        formats::attempted_by(text).map(|format| (format.lint)(text, time())),
        validate::text(text),
    );
    let mut sections = draft::parse(text).sections;
    let mut note = draft::hand_written(text, "name", time());
    let _ = (
        items::lines(sections.get(Role::State)),
        steps::next_actions(&sections),
        crate::format::state::stopped_at(&sections),
        reading::to_share("", &sections),
        evidence::compose(sections.get(Role::State), &[]),
    );
    let mut previous = Sections::default();
    previous.add(Role::DeadEnds, sections.get(Role::State));
    sections.add(Role::Questions, note.sections.get(Role::State));
    assert_eq!(carry::forward(&mut sections, &previous, &[]), Ok(()));

    let entries = log::entries(text);
    for entry in &entries {
        drop(entry.header(text).and_then(|header| entry.note(text, header)));
    }
    note.sections = Sections::default();
    let saved = log::prepend(text, &note, entries.first(), None);
    let (before, after) =
        text.split_at(entries.first().map_or(text.len(), |entry| entry.range.start));
    assert!(saved.starts_with(before) && saved.ends_with(after), "a save changed old bytes");
    log::prepend(text, &note, entries.first(), entries.last());
}

fn marker(text: &str) {
    let ours = issue::Marker { track: Default::default(), round: 7, previous: Some(3) };
    let body = ours.after(issue::without_last_marker(text));
    assert_eq!(issue::Marker::find(&body), Some(Ok(ours.clone())), "the body hid our marker");
    issue::parse(
        text,
        text,
        issue::Marker::find(text).and_then(Result::ok).unwrap_or(ours),
        time(),
    );
}

fn reflog(text: &str) {
    assert!(candidates(text, &Cursor::at(0), false).len() <= text.lines().count());
}

fn commands(text: &str) {
    let discarding = Discards::find_in(&Script::parse(text, None));
    assert!(discarding.shown.is_some() || discarding.targets.is_empty(), "a target of no command");
    let (line, output) = text.split_once("\n\n").unwrap_or((text, text));
    let line = without_inner_shells(line);
    let script = Script::parse(&line, None);
    let line = ScriptChecks::find(&script, &[]);
    let no_evidence = Ending { lacks_its_end: true, ..Ending::default() };
    for found in line.settle(&no_evidence) {
        assert_eq!(found.result.outcome, Outcome::Unknown, "an outcome was guessed");
    }
    for succeeded in [Some(true), Some(false), None] {
        line.settle(&Ending { succeeded, output: output.into(), ..Ending::default() });
    }
    let _ = (line.could_commit(), script.only_reads(), secrets::mask(text));
}

/// The text is read as it is, and again with a true checksum, which a fuzzer would never hit on.
fn export(text: &str) {
    let signed = format!("{text}{}", crate::model::text::sha256(text.as_bytes()));
    for archive in
        [text, &signed].into_iter().filter_map(|text| Archive::parse(text.as_bytes()).ok())
    {
        let paths = archive.contents.keep.iter().flat_map(|keep| keep.files.keys());
        let mut parts = paths.flat_map(|path| path.as_str().split('/'));
        assert!(
            parts
                .all(|part| !part.eq_ignore_ascii_case(".git") && part != ".." && !part.is_empty())
        );
        assert_eq!(Archive::parse(&archive.to_bytes()), Ok(archive));
    }
}

fn phrases(text: &str) {
    intent(text, &[]);
    assert_eq!(intent(&format!("/skill {text}"), &[]), None);
}

#[cfg(test)]
mod tests {
    /// Inputs that once broke a parser, and the seeds that fuzzing starts from.
    #[test]
    fn kept_inputs_break_no_parser() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz-inputs");
        let files: Vec<_> =
            std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(!files.is_empty());
        for file in files {
            let text = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
            for (_, target) in super::TARGETS {
                target(&text);
            }
        }
    }
}
