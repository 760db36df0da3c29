//! Masks what someone typed or pasted. A mistake here costs one word, where in a note it would
//! refuse the save, so this goes further than the rules for notes.

use std::ops::Range;

use super::{is_key, is_password, with_places_masked};

/// How far from a secret the text that shows it to be one may stand, such as `password:`.
const CONTEXT_BYTES: usize = 100;
/// No token is longer.
const TOKEN_BYTES: usize = 8 << 10;
const SHORTEST_BARE_KEY: usize = 32;

/// Words after which a password may stand, in a sentence or on a command line.
#[rustfmt::skip]
const BEFORE_A_PASSWORD: &[&str] = &[
    "password", "passwd", "passphrase", "pwd", "пароль", "Пароль", "sshpass", "mysql ", "redis-cli", "curl ",
];
const BEFORE_A_KEY: &[&str] = &["key", "token", "secret"];
/// How many words later it may come, as in "the password for the staging db is …".
const WORDS_AHEAD: usize = 7;

/// That part of `text`, masked. A secret that lies across either end of the part is still found,
/// and yet the rest of a huge text is never read.
pub(crate) fn mask_part(text: &str, part: Range<usize>) -> String {
    let window = with_context(text, &part);
    let seen = &text[window.clone()];
    let mut places = super::places(seen);
    let lower = seen.to_ascii_lowercase();
    places.extend(words_after(BEFORE_A_PASSWORD, seen, &lower, looks_like_a_password));
    places.extend(words_after(BEFORE_A_KEY, seen, &lower, looks_like_a_key));
    places.extend(quoted_passwords(seen, &lower));
    places.extend(bare_keys(seen));
    with_places_masked(seen, part.start - window.start..part.end - window.start, places)
}

/// Whether it is one word that may be a password or a key.
pub(crate) fn may_be_a_bare_secret(answer: &str) -> bool {
    !answer.contains(char::is_whitespace)
        && (is_password(answer) || is_key(answer))
        && answer.len() >= 6
}

pub(crate) fn asks_for_a_secret(question: &str) -> bool {
    let lower = question.to_lowercase();
    BEFORE_A_PASSWORD.iter().chain(BEFORE_A_KEY).any(|word| lower.contains(word))
}

/// The first word that `is_one` accepts, soon after each of `names` and on the same line.
fn words_after(
    names: &[&str],
    text: &str,
    lower: &str,
    is_one: fn(&str) -> bool,
) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for name in names {
        for at in memchr::memmem::find_iter(lower.as_bytes(), name) {
            let mut start = at + name.len();
            let pieces = text[start..].split([' ', '\n', '"', '\'', '`', '=', ':', ';', ',']);
            for word in pieces.take(2 * WORDS_AHEAD) {
                if is_one(word) {
                    places.push(start..start + word.len());
                    break;
                }
                start += word.len() + 1;
                if text.as_bytes().get(start - 1) == Some(&b'\n') {
                    break;
                }
            }
        }
    }
    places
}

/// Letters with digits among them or after them. `sha256`, `v1.2.3`, paths and addresses are none.
fn looks_like_a_password(word: &str) -> bool {
    let word = word.trim_end_matches(['.', '?', ')']);
    (8..=64).contains(&word.len())
        && !word.contains(['/', '.', '_', '('])
        && word.chars().filter(char::is_ascii_alphabetic).count() >= 4
        && word.matches('-').count() <= 1
        && is_password(word)
}

fn looks_like_a_key(word: &str) -> bool {
    let word = word.trim_end_matches(['.', '?', ')']);
    let is_a_commit = word.len() == 40 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    word.len() >= 20 && digits >= 4 && !word.contains(['/', '.']) && !is_a_commit && is_key(word)
}

/// In quotes after `password is` or `password:`, anything is one, spaces and all.
fn quoted_passwords(text: &str, lower: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for name in ["password", "passphrase"] {
        for at in memchr::memmem::find_iter(lower.as_bytes(), name) {
            let after =
                text[at + name.len()..].trim_start_matches(['"', '\'']).trim_start_matches(' ');
            let value = ["is", ":", "="].iter().find_map(|link| after.strip_prefix(link));
            if let Some(quoted) =
                value.and_then(|it| it.trim_start_matches([':', ' ']).strip_prefix('"'))
                && let Some(length @ 6..=100) = quoted.find('"')
                && !quoted[..length].contains(['\n', '$', '{', '<'])
            {
                let start = text.len() - quoted.len();
                places.push(start..start + length);
            }
        }
    }
    places
}

fn with_context(text: &str, part: &Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    let before = bytes[..part.start].iter().rev().take(TOKEN_BYTES);
    let after = bytes[part.end..].iter().take(TOKEN_BYTES);
    let mut start = part.start - before.take_while(|byte| byte.is_ascii_graphic()).count();
    let mut end = part.end + after.take_while(|byte| byte.is_ascii_graphic()).count();
    start = start.saturating_sub(CONTEXT_BYTES);
    while !text.is_char_boundary(start) {
        start -= 1;
    }
    end = text.len().min(end + CONTEXT_BYTES);
    while !text.is_char_boundary(end) {
        end += 1;
    }
    start..end
}

/// Keys that were pasted with no name or prefix to go by.
fn bare_keys(text: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    let mut start = 0;
    for run in
        text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && !b"+/_-".contains(byte))
    {
        // An id in an address is as random as a key, and the address is no use without it.
        let is_in_an_address = text.as_bytes()[..start].ends_with(b".") && run.contains(&b'/');
        if run.len() >= SHORTEST_BARE_KEY && !is_in_an_address && looks_random(run) {
            places.push(start..start + run.len());
        }
        start += run.len() + 1;
    }
    places
}

/// A name or a path is mostly words in lower case, and a key has few letters in a row that could be
/// one. A commit's id and a UUID have only one case.
fn looks_random(run: &[u8]) -> bool {
    let in_lower_case = run.split(|byte| !byte.is_ascii_lowercase()).map(<[u8]>::len);
    let in_words: usize = in_lower_case.filter(|letters| *letters >= 4).sum();
    let changes_of_case =
        run.windows(2).filter(|pair| pair[0].is_ascii_lowercase() != pair[1].is_ascii_lowercase());
    in_words * 5 < run.len() * 2
        && changes_of_case.count() * 4 >= run.len()
        && run.iter().filter(|byte| byte.is_ascii_uppercase()).count() * 5 >= run.len()
        && run.iter().any(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn masked(text: &str) -> String {
        mask_part(text, 0..text.len())
    }

    #[rstest]
    #[case("the password is hunter42, try it", "the password is <redacted>, try it")]
    #[case(
        "The password for the staging db is Xk29fjq0Lm",
        "The password for the staging db is <redacted>"
    )]
    #[case("mysql -u root -pS3cretPw9 db", "mysql -u root <redacted> db")]
    #[case("Uid=sa;Pwd=S3cretPw9;", "Uid=sa;Pwd=<redacted>;")]
    #[case("Пароль: S3cretPw9", "Пароль: <redacted>")]
    #[case("the passphrase is \"blue horse staple\"", "the passphrase is \"<redacted>\"")]
    #[case("mysql --password 'hunter42' db", "mysql --password '<redacted>' db")]
    #[case("curl -u ada:hunter42 host", "curl -u ada:<redacted> host")]
    #[case("my key is 0f3a9c7e5b1d8f2a6c4e0b9d ok", "my key is <redacted> ok")]
    #[case("run --api-key 0f3a9c7e5b1d8f2a6c4e0b9d", "run --api-key <redacted>")]
    #[case("here: q7W3e9R2t5Y8u4K6pZ1xC0vB3nM5aS8d.", "here: <redacted>.")]
    fn a_secret_in_a_sentence_is_masked(#[case] text: &str, #[case] expected: &str) {
        assert_eq!(masked(text), expected);
    }

    #[rstest]
    fn ordinary_words_stay(
        #[values(
            "the password is required, and the key is src/auth/v2/refresh_token_store.rs",
            "revert 4c1d07be5f0a9c3e2b7d8a6f1e4c9b0d3a5f7e21 in 6eb7babd-8966-4877-a746-7a011fc147dd",
            "TestRun_IntegrationSha256ConvertsV2RefsInBatches in src/components/Oauth2/LoginForm",
            "shouldFallbackToV1AfterV2ProbeError and DATABASE_URL_FOR_S3_REPLICA_2_v2_EU",
            "hash the password with sha256 in v1.2.3, and run on ubuntu-22-04",
            "see https://docs.example.com/d/q7W3e9R2t5Y8u4K6pZ1xC0vB3nM5aS8d/edit"
        )]
        text: &str,
    ) {
        assert_eq!(masked(text), text);
    }

    #[test]
    fn no_cut_shows_a_piece_of_a_secret() {
        let body = "QQQQQQQQQQQQQQQQQQQQQQQQ\n".repeat(12);
        let key = format!("-----BEGIN {0}-----\n{body}QQ==\n-----END {0}-----", "PRIVATE KEY");
        for secret in [format!("gh{}_{}", 'p', "Q7".repeat(18)), "password: Q7Q7Q7Q7".into(), key] {
            let text = format!("ёж one {secret} two ёж");
            for cut in (0..text.len()).filter(|cut| text.is_char_boundary(*cut)) {
                for part in [0..cut, cut..text.len()] {
                    let shown = mask_part(&text, part);
                    assert!(!shown.contains('Q'), "{shown}");
                }
            }
        }
    }
}
