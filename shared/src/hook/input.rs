//! Reads a hook's one JSON object, as hosts really send it.

use std::io::{self, Read};

use crate::model::{Error, Result};

const MAX_BYTES: usize = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Stops at the object's closing brace, because some hosts leave stdin open after it.
pub fn read_object(mut source: impl Read) -> Result<Vec<u8>> {
    let mut input = Vec::new();
    let mut scanner = Scanner::default();
    let mut chunk = [0; 8 << 10];
    loop {
        let bytes = match source.read(&mut chunk) {
            Ok(0) => break,
            Ok(length) => &chunk[..length],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(bad_input(format!("cannot read stdin: {error}"))),
        };
        let end = scanner.end_in(bytes);
        input.extend_from_slice(&bytes[..end.map_or(bytes.len(), |end| end + 1)]);
        if input.len() > MAX_BYTES {
            return Err(bad_input("its input is over the limit of 64 MiB".into()));
        }
        if end.is_some() {
            break;
        }
    }
    if input.starts_with(BYTE_ORDER_MARK) {
        input.drain(..BYTE_ORDER_MARK.len());
    }
    if scanner.has_unicode_escape {
        replace_lone_surrogates(&mut input);
    }
    Ok(input)
}

pub fn bad_input(cause: String) -> Error {
    Error::declined(cause, "Check how the hook is wired.")
}

#[derive(Default)]
struct Scanner {
    depth: usize,
    in_string: bool,
    after_backslash: bool,
    has_unicode_escape: bool,
}

impl Scanner {
    /// Where in these bytes the object closes, if it does.
    fn end_in(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut index = 0;
        loop {
            // Nearly all of a large input is the inside of a string.
            if self.in_string && !self.after_backslash {
                index += memchr::memchr2(b'"', b'\\', &bytes[index..])?;
            }
            if self.ends_at(*bytes.get(index)?) {
                return Some(index);
            }
            index += 1;
        }
    }

    fn ends_at(&mut self, byte: u8) -> bool {
        if self.after_backslash {
            self.after_backslash = false;
            self.has_unicode_escape |= byte == b'u';
            return false;
        }
        match (self.in_string, byte) {
            (true, b'\\') => self.after_backslash = true,
            (_, b'"') => self.in_string = !self.in_string,
            (false, b'{') => self.depth += 1,
            (false, b'}') if self.depth > 1 => self.depth -= 1,
            (false, b'}') => return true,
            _ => {}
        }
        false
    }
}

/// A host that cuts its text in the middle of an emoji sends half of it, which JSON parsers refuse.
fn replace_lone_surrogates(json: &mut [u8]) {
    let mut index = 0;
    while index < json.len() {
        if json[index] != b'\\' {
            index += 1;
            continue;
        }
        match (escaped_unit(json, index), escaped_unit(json, index + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => index += 12,
            (Some(0xd800..=0xdfff), _) => json[index..index + 6].copy_from_slice(br"\ufffd"),
            _ => index += 2,
        }
    }
}

fn escaped_unit(json: &[u8], index: usize) -> Option<u16> {
    let digits = json.get(index..index + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("\u{feff}{\"a\": {}}", "{\"a\": {}}")]
    #[case(r#"{"a": "}\"}\\"} more"#, r#"{"a": "}\"}\\"}"#)]
    #[case(
        r#"{"a": "\ud83d \ud83d\ude00 \ude00 \\ud83d"}"#,
        r#"{"a": "\ufffd \ud83d\ude00 \ufffd \\ud83d"}"#
    )]
    fn one_object_is_read(#[case] input: &str, #[case] expected: &str) {
        assert_eq!(super::read_object(input.as_bytes()).unwrap(), expected.as_bytes());
    }
}
