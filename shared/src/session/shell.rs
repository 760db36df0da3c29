//! Splits a shell command line into simple commands, well enough to tell whose exit status it has.

use std::mem::take;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    And,
    Or,
    Pipe,
    Background,
    /// A semicolon, a line break or the end.
    Then,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Simple<'a> {
    /// As typed, with their quotes, and without redirections.
    pub words: Vec<&'a str>,
    /// What follows the command.
    pub join: Join,
    /// Whether an `||` before it, or before its group, may have skipped it.
    pub is_fallback: bool,
    /// The file that its output is redirected into.
    pub output_file: Option<&'a str>,
    /// Whether its errors are redirected into a file.
    pub hides_errors: bool,
}

/// The length of the word that `text` starts with.
fn word_length(text: &[u8]) -> usize {
    let mut closers = Vec::new();
    let mut index = 0;
    while let Some(&byte) = text.get(index) {
        match (closers.last(), byte) {
            (Some(&closer), _) if closer == byte => drop(closers.pop()),
            (Some(b'\''), _) => {}
            (_, b'\\') => index += 1,
            (_, b'$') if text.get(index + 1) == Some(&b'(') => {
                closers.push(b')');
                index += 1;
            }
            (Some(b'"'), _) => {}
            (_, b'\'' | b'"' | b'`') => closers.push(byte),
            (Some(b')'), b'(') => closers.push(b')'),
            (None, _) if byte.is_ascii_whitespace() || b";&|()<>".contains(&byte) => break,
            _ => {}
        }
        index += 1;
    }
    index.min(text.len())
}

fn after_here_document<'a>(text: &'a str, delimiter: &str) -> &'a str {
    let delimiter = delimiter.trim_matches(['\'', '"', '\\']);
    let mut length = 0;
    text.split_inclusive('\n').find(|line| {
        length += line.len();
        line.trim() == delimiter
    });
    &text[length..]
}

fn follows_or(commands: &[Simple], index: usize) -> bool {
    index > 0 && commands[index - 1].join == Join::Or
}

pub(super) fn split(line: &str) -> Vec<Simple<'_>> {
    const OPERATORS: [(&str, Join); 7] = [
        ("&&", Join::And),
        ("||", Join::Or),
        ("|&", Join::Pipe),
        ("|", Join::Pipe),
        ("&", Join::Background),
        (";", Join::Then),
        ("\n", Join::Then),
    ];
    let mut commands: Vec<Simple> = Vec::new();
    let mut words = Vec::new();
    let mut here_documents = Vec::new();
    // Where each open group starts, and the group that has just closed.
    let mut groups = Vec::new();
    let mut closed = None;
    let mut rest = line;
    let mut output_file = None;
    let mut hides_errors = false;

    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\x0c']);
        let redirection = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if let Some(after) = rest.strip_prefix("\\\n") {
            rest = after;
        } else if rest.starts_with('#') {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if redirection.starts_with(['<', '>']) || rest.starts_with("&>") {
            let target =
                redirection.trim_start_matches(['<', '>', '&', '-']).trim_start_matches(' ');
            let (word, after) = target.split_at(word_length(target.as_bytes()));
            if !redirection.starts_with('<') && word.parse::<u8>().is_err() {
                if rest.starts_with('2') {
                    hides_errors = true;
                } else {
                    output_file = Some(word);
                }
            }
            here_documents.extend(
                (redirection.starts_with("<<") && !redirection.starts_with("<<<")).then_some(word),
            );
            rest = after;
        } else if let Some(after) = rest.strip_prefix('(') {
            groups.push(commands.len());
            rest = after;
        } else if let Some(after) = rest.strip_prefix(')') {
            (closed, rest) = (groups.pop(), after);
        } else if let Some((operator, join)) = OPERATORS
            .into_iter()
            .find(|(op, _)| rest.starts_with(op))
            .or(rest.is_empty().then_some(("", Join::Then)))
        {
            if !words.is_empty() {
                let mut starts =
                    groups.iter().rev().take(8).copied().chain(closed).chain([commands.len()]);
                let is_fallback = starts.any(|start| follows_or(&commands, start));
                commands.push(Simple {
                    words: take(&mut words),
                    join,
                    is_fallback,
                    output_file: output_file.take(),
                    hides_errors: take(&mut hides_errors),
                });
            }
            // A redirection that comes after a group is that of all of its commands.
            if let Some(start) = closed
                && output_file.is_some()
            {
                for command in commands.iter_mut().skip(start).take(64) {
                    command.output_file = output_file;
                }
            }
            output_file = None;
            hides_errors = false;
            // What is piped, backgrounded or caught is the whole group, not its last command.
            if let Some(start) = closed.take()
                && !matches!(join, Join::And | Join::Then)
            {
                for command in commands.iter_mut().skip(start).take(64) {
                    command.join = join;
                }
            }
            if operator.is_empty() {
                return commands;
            }
            rest = &rest[operator.len()..];
            if operator == "\n" {
                rest = here_documents.drain(..).fold(rest, after_here_document);
            }
        } else {
            let (word, after) = rest.split_at(word_length(rest.as_bytes()));
            words.push(word);
            rest = after;
        }
    }
}
