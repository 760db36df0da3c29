//! The only code of the command line that prints. Colour is dropped in a pipe and under
//! `NO_COLOR`, and no control character in a note reaches the terminal.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::model::text::{CLOSE, DATA, OPEN, defused, one_line, printable};
use crate::model::{Error, ErrorKind};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

pub type Cell = (Style, String);

/// The first failure to write to stdout.
static FAILURE: OnceLock<io::Error> = OnceLock::new();

static IS_FOR_AN_AGENT: AtomicBool = AtomicBool::new(false);

/// From now on, nothing that is printed can pass for a host's message or for one of our signals.
pub fn address_an_agent() {
    IS_FOR_AN_AGENT.store(true, Ordering::Relaxed);
}

fn is_for_an_agent() -> bool {
    IS_FOR_AN_AGENT.load(Ordering::Relaxed)
}

/// A reader that has gone away, as `head` does, is no error.
fn remember(written: io::Result<()>) {
    if let Err(error) = written
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        FAILURE.get_or_init(|| error);
    }
}

/// Fails if any of the output was lost.
pub fn finish() -> Result<(), Error> {
    remember(anstream::stdout().flush());
    match FAILURE.get() {
        Some(error) => Err(Error::failed(
            format!("cannot write to standard output: {error}"),
            "The command itself was carried out. Check where its output goes.",
        )),
        None => Ok(()),
    }
}

/// If stderr cannot be written, there is nowhere left to say so.
fn complain(parts: &[(Style, &str)]) {
    let _ = emit(anstream::stderr(), parts);
}

fn emit(mut stream: impl Write, parts: &[(Style, &str)]) -> io::Result<()> {
    let mut line = String::new();
    for (style, text) in parts {
        let text = if is_for_an_agent() { defused(&printable(text)) } else { printable(text) };
        line += &format!("{style}{text}{style:#}");
    }
    writeln!(stream, "{line}")
}

pub fn styled(parts: &[(Style, &str)]) {
    remember(emit(anstream::stdout(), parts));
}

pub fn text(text: &str) {
    styled(&[(PLAIN, text)]);
}

/// Text that has been quoted for an agent already, as a briefing has.
pub fn verbatim(text: &str) {
    remember(writeln!(anstream::stdout(), "{text}"));
}

/// For an agent, what `print` prints is quoted as it would be in a briefing.
pub fn quoted(print: impl FnOnce()) {
    if !is_for_an_agent() {
        return print();
    }
    verbatim(OPEN);
    print();
    verbatim(&format!("{CLOSE}\n{DATA}"));
}

/// A line of a banner, such as "Next:      Run the tests".
pub fn labelled(label: &str, style: Style, value: &str) {
    styled(&[(BOLD, &format!("{label:<10}")), (style, &one_line(value))]);
}

/// An agent may read it unparsed, so for one it is spelled with escapes that parse to the same.
pub fn json(value: &serde_json::Value) {
    let json = format!("{value:#}");
    if !is_for_an_agent() {
        return verbatim(&json);
    }
    let mut escaped = String::new();
    for (c, safe) in json.chars().zip(defused(&json).chars()) {
        if c == safe && printable(c.encode_utf8(&mut [0; 4])).starts_with(c) {
            escaped.push(c);
        } else {
            escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    verbatim(&escaped);
}

/// Pads each row so that the columns line up, and returns the rows ready for `row`.
pub fn aligned(mut rows: Vec<Vec<Cell>>) -> Vec<Vec<Cell>> {
    for (_, text) in rows.iter_mut().flatten() {
        *text = one_line(text);
    }
    for column in 0..rows.first().map_or(0, |row| row.len().saturating_sub(1)) {
        let width = rows.iter().map(|row| row[column].1.width()).max().unwrap_or_default();
        for (_, text) in rows.iter_mut().map(|row| &mut row[column]) {
            *text += &" ".repeat(width + 2 - text.width());
        }
    }
    rows
}

pub fn table(rows: Vec<Vec<Cell>>) {
    for cells in aligned(rows) {
        row(&cells);
    }
}

pub fn row(cells: &[Cell]) {
    styled(&cells.iter().map(|(style, text)| (*style, text.as_str())).collect::<Vec<_>>());
}

/// Something on the side, which a program reading stdout should not see.
pub fn aside(text: &str) {
    complain(&[(PLAIN, text)]);
}

pub fn warning(text: &str) {
    complain(&[(DOUBTFUL, "warning: "), (PLAIN, text)]);
}

pub fn error(error: &Error) -> ExitCode {
    let separator = if error.cause.contains('\n') { "\n" } else { ". " };
    complain(&[
        (BAD, "error: "),
        (PLAIN, error.cause.trim_end_matches('.')),
        (PLAIN, separator),
        (PLAIN, &error.hint),
    ]);
    ExitCode::from(if error.kind == ErrorKind::Declined { 1 } else { 2 })
}

/// clap's own status for a usage error is 2, which here means "could not run".
pub fn usage(error: &clap::Error) -> ExitCode {
    let printed = error.print();
    if error.use_stderr() {
        return ExitCode::from(1);
    }
    remember(printed);
    finish().map_or_else(|lost| self::error(&lost), |()| ExitCode::SUCCESS)
}
