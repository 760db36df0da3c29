//! Finds the value that a secret's name is given: in an assignment, YAML, JSON, a flag or a sentence.
//! It is a secret whatever it looks like, unless it is plainly a count, a switch, code or prose.

use std::ops::Range;

use super::names::{self, Name, Secrecy};
use super::placeholder::is_no_placeholder;
use crate::model::text::first_line;

/// What joins a name to its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Connector {
    /// `NAME=value`, `--name value` or `<name>value`, where no prose can stand.
    Tight,
    /// `name: value` or `name = value`, which may be settings, code or prose.
    Spaced,
    /// "the password is value", or "the password for the database is value".
    Verb,
    /// Nothing, or words that may be about something else, as in "the password field is value".
    Loose,
}

struct Value<'a> {
    /// Where it begins in the text that follows the link.
    start: usize,
    text: &'a str,
    is_quoted: bool,
    /// What follows it on its line.
    after: &'a str,
}

#[rustfmt::skip]
const VERBS: &[&str] = &["is", "was", "to", "be", "ist", "lautet", "est", "es", "é", "это", "là"];
const UNSPACED_VERBS: [char; 5] = ['是', '为', '為', 'は', '는'];
const PREPOSITIONS: &[&str] = &["for", "of", "on", "für", "pour", "para", "от", "для"];
/// How many words may stand between a name and its verb.
const WORDS_BETWEEN: usize = 6;

#[rustfmt::skip]
const SWITCHES: &[&str] = &["true", "false", "yes", "no", "on", "off", "null", "nil", "none", "undefined", "enabled", "disabled",
    "include", "omit", "same-origin"];
/// Words that follow such a name in code and in prose.
#[rustfmt::skip]
const ORDINARY: &[&str] = &[
    "string", "str", "text", "varchar", "bytes", "int", "bool", "boolean", "number", "any", "await", "new", "self", "this",
    "read", "write", "inherit", "value", "flag", "flags", "option", "argument", "parameter", "required", "optional",
    "a", "an", "the", "that", "these", "it", "its", "itself", "my", "your", "our", "their", "we", "you", "i", "one", "each", "all", "same",
    "and", "or", "but", "if", "when", "then", "so", "as", "in", "at", "by", "to", "of", "for", "from", "with", "without", "via",
    "is", "are", "was", "be", "has", "have", "can", "must", "should", "will", "do", "does", "use", "see", "what", "which", "where",
    "not", "never", "always", "only", "also", "just", "still", "now", "too", "very", "already", "there", "here",
    "set", "unset", "sent", "kept", "shown", "hidden", "known", "unknown", "used", "saved", "reset", "lost", "gone", "given",
    "empty", "blank", "wrong", "right", "correct", "incorrect", "valid", "invalid", "weak", "strong", "short", "long", "fine", "ok",
    "good", "bad", "safe", "secure", "random", "plain", "plaintext", "present", "absent", "different", "default", "login", "log", "mandatory",
    "sha1", "sha256", "sha512", "base64", "argon2", "argon2id", "bcrypt", "pbkdf2", "oauth2", "ed25519", "hs256", "rs256",
];

/// The place of each such value. `lower` is the text in lower case, with the same offsets.
pub(super) fn places(text: &str, lower: &str) -> Vec<Range<usize>> {
    let mut places = Vec::<Range<usize>>::new();
    for name in names::find(text, lower) {
        if places.last().is_none_or(|last| last.end <= name.place.start) {
            places.extend(place_of_its_value(text, &name));
        }
    }
    places
}

fn place_of_its_value(text: &str, name: &Name) -> Option<Range<usize>> {
    let is_a_flag = text[name.place.clone()].starts_with("--");
    let (link, rest) = link(&text[name.place.end..], is_a_flag)?;
    let value = value(rest, link)?;
    let start = text.len() - rest.len() + value.start;
    if let Some(more) = rest_of_a_passphrase(text, name, link, &value) {
        return Some(start..start + value.text.len() + more.len());
    }
    is_a_secret(name, link, &value).then_some(start..start + value.text.len())
}

/// A passphrase needs no quotes in YAML, and gets none in many a `.env`. A name with one capital
/// begins a sentence instead.
fn rest_of_a_passphrase<'a>(
    text: &str,
    name: &Name,
    link: Connector,
    value: &Value<'a>,
) -> Option<&'a str> {
    let before = text[..name.place.start].chars().rev().find(|c| *c != ' ');
    let is_a_setting = before.is_none_or(|c| c == '\n')
        && match link {
            Connector::Tight => name.is_a_variable && name.secrecy > Secrecy::Possible,
            Connector::Spaced => {
                name.secrecy == Secrecy::Password
                    && text[name.place.clone()].starts_with(|c: char| c.is_ascii_lowercase())
            }
            Connector::Verb | Connector::Loose => false,
        };
    if !is_a_setting || value.is_quoted || !value.text.chars().all(char::is_alphabetic) {
        return None;
    }
    let more = value.after.split(" #").next()?.trim_end();
    let are_words = more.chars().all(|c| c.is_alphanumeric() || c == ' ');
    (are_words && more.starts_with(' ') && !value.text.is_empty()).then_some(more)
}

/// What joins a name to a value in the text `after` it, and the text that follows that.
fn link(after: &str, is_a_flag: bool) -> Option<(Connector, &str)> {
    if is_a_flag && after.starts_with(' ') {
        return Some((Connector::Tight, after.trim_start_matches(' ')));
    }
    let after = after.trim_start_matches(['"', '\'', '`', '*', ']', '\\']);
    let spaced = after.trim_start_matches([' ', '\t']);
    if ["==", "::", ":/"].iter().any(|code| spaced.starts_with(code)) {
        return None;
    }
    let in_an_element = after.strip_prefix('>').filter(|it| first_line(it).contains("</"));
    if let Some(rest) =
        in_an_element.or(after.strip_prefix('=').filter(|it| !it.starts_with([' ', '>'])))
    {
        return Some((Connector::Tight, rest));
    }
    // Kubernetes and Postman give the name and the value as two fields.
    let next_field =
        after.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | '"'));
    let field = ["value:", "value\":"].iter().find_map(|it| next_field.strip_prefix(it));
    // A declaration has the type in between.
    if let Some((kind, rest)) = after
        .strip_prefix(": ")
        .and_then(|it| it.split_at_checked(it.bytes().take(30).position(|byte| byte == b'=')?))
        && let (Some(kind), Some(rest)) = (kind.strip_suffix(' '), rest.strip_prefix("= "))
        && !kind.trim_start_matches("&'static ").contains(char::is_whitespace)
    {
        return Some((Connector::Spaced, rest));
    }
    let signs = [":=", "=>", "=", ":", "："];
    if let Some(rest) = field.or(signs.iter().find_map(|sign| spaced.strip_prefix(sign))) {
        return Some((Connector::Spaced, rest));
    }
    if let Some(rest) = spaced.strip_prefix(UNSPACED_VERBS) {
        return Some((Connector::Verb, rest.trim_start_matches([':', '：'])));
    }
    after.starts_with(char::is_whitespace).then(|| link_in_a_sentence(spaced))
}

fn link_in_a_sentence(sentence: &str) -> (Connector, &str) {
    let mut link = Connector::Verb;
    let mut rest = sentence;
    for index in 0..=WORDS_BETWEEN {
        let (word, later) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
        if VERBS.contains(&word.trim_end_matches(':')) || word.ends_with(':') || word == "=" {
            return (link, later);
        }
        if matches!(word, "-" | "–" | "—") {
            return (Connector::Loose, later);
        }
        let is_a_plain_word = word.chars().all(|c| c.is_alphanumeric() || "-_@".contains(c));
        if word.is_empty() || !is_a_plain_word || (index == 0 && looks_chosen(word)) {
            break;
        }
        if index == 0 && !PREPOSITIONS.contains(&word) {
            link = Connector::Loose;
        }
        rest = later.trim_start_matches(' ');
    }
    (Connector::Loose, sentence)
}

/// The value with which `rest` begins.
fn value(rest: &str, link: Connector) -> Option<Value<'_>> {
    let mut lines = rest.split_inclusive('\n');
    let mut line = lines.next()?;
    let mut start = 0;
    // A value may stand alone on the next line, or in a block.
    let is_filler = |line: &str| {
        matches!(line.trim(), "" | "**" | "|" | "|-" | ">" | ">-") || line.trim().starts_with("```")
    };
    while link != Connector::Tight && is_filler(line) {
        start += line.len();
        line = lines.next()?;
    }
    let mut text = line.trim_end();
    if link != Connector::Tight {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '*');
    }
    for scheme in ["Bearer ", "Basic ", "Token ", "bearer ", "token ", "now "] {
        text = text.strip_prefix(scheme).unwrap_or(text);
    }
    let is_on_a_later_line = start > 0;
    start += line.trim_end().len() - text.len();
    let mut value = quoted(text).unwrap_or_else(|| bare(text, link));
    value.start += start;
    let stands_alone = value.after.trim_matches(['"', '\'', '`', '”', '.']).is_empty()
        && !value.text.trim_end_matches('=').contains('=');
    (!is_on_a_later_line || stands_alone).then_some(value)
}

fn quoted(text: &str) -> Option<Value<'_>> {
    #[rustfmt::skip]
    const QUOTES: &[(&str, &str)] =
        &[("\\\"", "\\\""), ("\"", "\""), ("'", "'"), ("“", "”"), ("‘", "’"), ("«", "»"), ("„", "“"), ("「", "」")];
    let (open, close) = QUOTES.iter().find(|(open, _)| text.starts_with(open))?;
    let inside = &text[open.len()..];
    let mut ends = inside.match_indices(close).map(|(at, _)| at);
    let end = ends.find(|at| !inside[..*at].ends_with('\\'))?;
    Some(Value { start: open.len(), text: &inside[..end], is_quoted: true, after: &inside[end..] })
}

fn bare(text: &str, link: Connector) -> Value<'_> {
    let word = text.trim_start_matches(['`', '"', '\'']);
    // Chinese, Japanese and Korean prose runs straight on from a value.
    let mut end = word.find(|c: char| c.is_whitespace() || "\"`".contains(c) || c >= '\u{2e80}');
    // An address or a connection string goes on to other fields, and XML to a closing tag.
    for (at, _) in word[..end.unwrap_or(word.len())].rmatch_indices(['&', ';', '<']) {
        let next = word[at + 1..].trim_start_matches(|c: char| c.is_alphabetic() || c == '_');
        if next.starts_with('=') || word[at..].starts_with("</") {
            end = Some(at);
        }
    }
    let mut value = word[..end.unwrap_or(word.len())].trim_end_matches([',', ';', '\'', '.']);
    if link != Connector::Tight || !value.contains('(') {
        value = value.trim_end_matches([')', '}', ':', '?', '*', '.']);
    }
    Value {
        start: text.len() - word.len(),
        text: value,
        is_quoted: false,
        after: &word[value.len()..],
    }
}

fn is_a_secret(name: &Name, link: Connector, value: &Value) -> bool {
    let Value { text, is_quoted, after, .. } = *value;
    let is_elided = after.starts_with("...") || text.contains("xxxx");
    if is_elided || is_no_secret_anywhere(name, text) || (!is_quoted && is_code(name, text)) {
        return false;
    }
    let is_assigned = matches!(link, Connector::Tight | Connector::Spaced);
    let is_a_setting = name.is_a_variable && link == Connector::Tight;
    let is_a_label = text.contains(' ')
        && text.split(' ').any(|it| names::is_one(it.trim_end_matches(['?', '.'])));
    let is_a_reference = names::is_one(text) && !(link == Connector::Spaced && after.is_empty());
    let is_a_word = !is_quoted && !is_a_setting && (is_ordinary(text) || is_a_reference);
    match name.secrecy {
        _ if is_a_word || is_a_label => false,
        Secrecy::Password => match link {
            Connector::Tight | Connector::Spaced => true,
            Connector::Verb => is_quoted || !describes(text),
            Connector::Loose => looks_chosen(text) || (is_quoted && !text.contains(' ')),
        },
        Secrecy::Likely if is_assigned => {
            let ends_its_line = after.is_empty() || after.trim_start().starts_with('#');
            let is_an_argument = after.starts_with([',', ')']) && !is_a_setting;
            is_quoted
                || ends_its_line
                || looks_chosen(text)
                || (link == Connector::Tight && !is_an_argument)
        }
        Secrecy::Likely if link == Connector::Verb => looks_chosen(text),
        Secrecy::Likely => looks_generated(text),
        Secrecy::Possible if is_a_setting => !is_ordinary(text),
        Secrecy::Possible => link != Connector::Loose && looks_generated(text),
    }
}

/// A switch, a count, a placeholder, a path or an address.
fn is_no_secret_anywhere(name: &Name, text: &str) -> bool {
    let longest_count = if name.secrecy == Secrecy::Password { 3 } else { 7 };
    let is_a_count = text.len() <= longest_count
        && text.starts_with(|c: char| c.is_ascii_digit())
        && text.trim_end_matches(['s', 'm', 'h', 'd', 'k']).parse::<f64>().is_ok();
    !text.contains(char::is_alphanumeric)
        || is_a_count
        || SWITCHES.contains(&text.to_lowercase().as_str())
        || !is_no_placeholder(
            text.strip_prefix('$').filter(|it| is_no_variable(it)).unwrap_or(text),
        )
        || ["/", "~/", "./", "../", "--"].iter().any(|start| text.starts_with(start))
        || text.contains("://")
}

/// A call, an index, a type or a field. `john.smith` after `PASSWORD=` is none of those.
fn is_code(name: &Name, text: &str) -> bool {
    let is_in_a_path = |c: char| c.is_ascii_alphabetic() || "_.:&?".contains(c);
    let rest = text.trim_start_matches(is_in_a_path);
    let path = &text[..text.len() - rest.len()];
    let is_a_field = rest.is_empty() && path.contains(['.', '&']) && !name.is_a_variable;
    let has_arguments = rest.starts_with(['(', '[', '<', '{']) || rest.starts_with("!(");
    is_a_field || has_arguments || path.contains("::") || path.contains("env.")
}

/// As what follows the sign in `$unshine99` is not.
fn is_no_variable(name: &str) -> bool {
    name.starts_with(char::is_lowercase) && looks_chosen(name)
}

fn is_ordinary(text: &str) -> bool {
    ORDINARY.contains(&text.to_lowercase().as_str())
}

/// As in "the password is hashed", or "… missing", or "… visible".
fn describes(word: &str) -> bool {
    word.len() >= 6
        && word.chars().all(|c| c.is_lowercase() || matches!(c, '-' | '\''))
        && ["ed", "ing", "ly", "ble", "ive", "n't"].iter().any(|ending| word.ends_with(ending))
}

/// Letters with digits or signs among them, as a password's rules ask for.
fn looks_chosen(text: &str) -> bool {
    text.chars().count() >= 6
        && text.chars().filter(|c| c.is_alphabetic()).count() >= 3
        && text.trim_end_matches('!').contains(|c: char| c.is_numeric() || "!@#$%^".contains(c))
        && !text.contains([' ', '/'])
        && !is_ordinary(text)
}

/// Hexadecimal, a UUID, or the like.
fn looks_generated(text: &str) -> bool {
    text.len() >= 16
        && text.bytes().filter(u8::is_ascii_digit).count() >= 4
        && !text.contains([' ', '/', '.', ':'])
}
