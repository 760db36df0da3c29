//! Splits a shell command line into simple commands, well enough to tell whose exit status it has.

use std::mem::take;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    And,
    Or,
    Pipe,
    Background,
    /// A semicolon, a line break or the end.
    Then,
}

#[derive(Debug, PartialEq, Eq)]
pub struct SimpleCommand<'a> {
    /// As typed, with their quotes, and without redirections.
    pub words: Vec<&'a str>,
    /// What follows the command.
    pub join: Join,
    /// Whether it may have been skipped without the line failing for that, as after `||`.
    pub is_fallback: bool,
    /// Whether it is in a group that comes after `&&`, and so may not have been entered.
    pub is_in_a_conditional_group: bool,
    /// The file that its output is redirected into.
    pub output_file: Option<&'a str>,
    /// Whether its errors are redirected into a file.
    pub hides_errors: bool,
    /// If a subshell ends with it, the index of that subshell's first command.
    pub ends_subshell: Option<usize>,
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

fn follows(join: Join, commands: &[SimpleCommand], index: usize) -> bool {
    index > 0 && commands[index - 1].join == join
}

/// What follows a brace that opens or closes a group, as one does only in a command's place.
fn brace<'a>(rest: &'a str, words: &[&str], which: &str) -> Option<&'a str> {
    rest.strip_prefix(which).filter(|_| words.is_empty() && word_length(rest.as_bytes()) == 1)
}

pub fn split(line: &str) -> Vec<SimpleCommand<'_>> {
    const OPERATORS: [(&str, Join); 7] = [
        ("&&", Join::And),
        ("||", Join::Or),
        ("|&", Join::Pipe),
        ("|", Join::Pipe),
        ("&", Join::Background),
        (";", Join::Then),
        ("\n", Join::Then),
    ];
    let mut commands: Vec<SimpleCommand> = Vec::new();
    let mut words = Vec::new();
    let mut here_documents = Vec::new();
    // Where each open group starts, and the group that has just closed.
    let mut groups = Vec::new();
    let mut closed = None;
    let mut rest = line;
    let mut output_file = None;
    let mut hides_errors = false;
    let mut ends_subshell = None;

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
        } else if let Some(after) = rest.strip_prefix('(').or(brace(rest, &words, "{")) {
            groups.push(commands.len());
            rest = after;
        } else if let Some(after) = rest.strip_prefix(')').or(brace(rest, &words, "}")) {
            closed = groups.pop();
            match commands.last_mut() {
                _ if !rest.starts_with(')') => {}
                Some(last) if words.is_empty() => last.ends_subshell = closed,
                _ => ends_subshell = closed,
            }
            rest = after;
        } else if let Some((operator, join)) = OPERATORS
            .into_iter()
            .find(|(op, _)| rest.starts_with(op))
            .or(rest.is_empty().then_some(("", Join::Then)))
        {
            if !words.is_empty() {
                let starts = || groups.iter().rev().take(8).copied().chain(closed);
                let mut own_and_groups = starts().chain([commands.len()]);
                let is_fallback = own_and_groups.any(|start| follows(Join::Or, &commands, start));
                let is_in_a_conditional_group = starts().any(|start| {
                    let first = commands.get(start..).unwrap_or(&[]);
                    follows(Join::And, &commands, start)
                        && first.iter().any(|it| it.join == Join::Then)
                });
                commands.push(SimpleCommand {
                    words: take(&mut words),
                    join,
                    is_fallback,
                    is_in_a_conditional_group,
                    output_file: output_file.take(),
                    hides_errors: take(&mut hides_errors),
                    ends_subshell: ends_subshell.take(),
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
                let mut may_have_stopped = false;
                for command in commands.iter_mut().skip(start).take(64) {
                    command.is_fallback |= may_have_stopped;
                    may_have_stopped |= command.join == Join::And && command.words[0] != "cd";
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
