//! Finds likely credentials. A rule is compiled only when its keyword occurs in the text.

mod key_block;
mod names;
mod placeholder;
mod typed;
mod values;

use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::Regex;
pub use typed::{asks_for_a_secret, mask_part, may_be_a_bare_secret};

use self::placeholder::is_no_placeholder;
use crate::model::{Error, Result};

struct Rule {
    kind: &'static str,
    /// In lower case.
    keywords: &'static [&'static str],
    /// The first group is the secret.
    pattern: &'static str,
    /// Whether the rest of a line after a keyword could be a secret. It saves compiling and running
    /// the pattern for every "the tests pass".
    may_follow: fn(&str) -> bool,
    looks_real: fn(&str) -> bool,
    compiled: OnceLock<Regex>,
}

impl Rule {
    const fn new(
        kind: &'static str,
        keywords: &'static [&'static str],
        looks_real: fn(&str) -> bool,
        pattern: &'static str,
    ) -> Self {
        Self {
            kind,
            keywords,
            pattern,
            may_follow: |_| true,
            looks_real,
            compiled: OnceLock::new(),
        }
    }

    const fn before(mut self, may_follow: fn(&str) -> bool) -> Self {
        self.may_follow = may_follow;
        self
    }
}

const fn token(
    kind: &'static str,
    keywords: &'static [&'static str],
    pattern: &'static str,
) -> Rule {
    Rule::new(kind, keywords, is_no_placeholder, pattern).before(the_rest_of_a_token)
}

fn the_rest_of_a_token(after: &str) -> bool {
    after.bytes().take(8).filter(u8::is_ascii_graphic).count() == 8
}

fn a_user_name(after: &str) -> bool {
    after.bytes().take(1000).take_while(|byte| !byte.is_ascii_whitespace()).any(|byte| byte == b'@')
}

/// As after the "pass" of `"passphrase": `, or after `Bearer`.
fn a_value(after: &str) -> bool {
    let ending = ["word", "wd", "phrase", "_base"].iter().find_map(|it| after.strip_prefix(it));
    let after_the_name = ending.unwrap_or(after);
    let rest = after_the_name.trim_start_matches(['"', '\'', '`', '*', ' ', '\t']);
    let long_word = after.bytes().skip(1).take(20).filter(u8::is_ascii_graphic).count() == 20;
    rest.starts_with(['=', ':']) || (after.starts_with(' ') && long_word)
}

#[rustfmt::skip]
static RULES: [Rule; 23] = [
    token("an AWS access key", &["akia", "asia"], r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    token("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], r"\b(gh[pousr]_[A-Za-z0-9]{30,}|ghs_\d+_[\w.-]{30,}|github_pat_\w{30,})"),
    token("a GitLab token", &["glpat-", "glrt-", "gldt-", "glcbt-", "glptt-", "gloas-", "glagent-"], r"\b(gl(?:pat|rt|dt|cbt|ptt|oas|agent)-[\w.-]{20,})"),
    token("an Anthropic key", &["sk-ant-"], r"\b(sk-ant-[\w-]{20,})"),
    token("an OpenAI key", &["sk-"], r"\b(sk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,}))"),
    token("a Slack token", &["xox", "xapp-", "hooks.slack.com"], r"\b((?:xox[abeprs]|xapp)-[A-Za-z0-9-]{16,}|hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{24,})"),
    token("a Stripe key", &["k_live_", "k_test_", "k_prod_", "whsec_"], r"\b((?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9]{16,})"),
    token("a Google key", &["aiza", "gocspx-", "ya29."], r"\b(AIza[\w-]{35,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{30,})"),
    token("an Amazon Bedrock key", &["absk"], r"\b(ABSK[A-Za-z0-9+/]{40,}=*)"),
    token("a Hugging Face token", &["hf_"], r"\b(hf_[A-Za-z0-9]{30,})\b"),
    token("an OpenRouter key", &["sk-or-v1-"], r"\b(sk-or-v1-[A-Za-z0-9]{30,})"),
    token("a PyPI token", &["pypi-"], r"\b(pypi-[A-Z][\w-]{40,})"),
    token("a Vault token", &["hvs.", "hvb."], r"\b(hv[sb]\.[\w-]{24,})"),
    token("an Azure key", &["accountkey="], r"(?i)AccountKey=([A-Za-z0-9+/]{30,}=*)"),
    Rule::new("a password in a header", &["basic "], is_no_placeholder, r#"(?i)authorization["'`*]{0,2}[ \t]*[=:][ \t*"'`]*basic +([A-Za-z0-9+/]{8,}=*)"#),
    Rule::new("a token in a URL", &["://"], is_key, r"https?://([\w.+=%-]{20,})@\w").before(a_user_name),
    token("an npm token", &["npm_"], r"\b(npm_[A-Za-z0-9]{30,})"),
    token("a JSON web token", &["eyj"], r"\b(eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,})"),
    Rule::new("a private key", &["private key"], is_no_placeholder, r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)"),
    Rule::new("a password in a URL", &["://"], is_no_port,
        r"://[^\s/:@]*:([^\s@]+)@[\w\[]").before(a_user_name),
    Rule::new("a password", &["pass", "pwd"], is_password,
        r#"(?i)(?:pass(?:word|wd|phrase)|_pass|_pwd)["'`*]{0,2}[ \t]*[=:][ \t*]*["'`]?([^\s"'`]{6,})"#).before(a_value),
    Rule::new("a password", &["password"], is_spelled_password,
        r#"(?i)password=["']?([a-z][a-z-]{9,})(?:["'`\s]|$)"#),
    Rule::new("a key or token", &["secret", "key", "token", "bearer"], is_key,
        r#"(?i)(?:(?:secret|token|(?:api|access|secret|private|signing|encryption)[ _-]?key(?:_base)?)["'`*]{0,2}[ \t]*[=:][ \t*]*["'`]?|bearer )([\w/+.=-]{20,})"#).before(a_value),
];

/// In `https://host:8080/a@b`, what follows the colon is a port and a path.
fn is_no_port(value: &str) -> bool {
    is_no_placeholder(value)
        && value
            .split_once('/')
            .is_none_or(|(port, _)| port.parse::<u16>().is_err() && is_no_placeholder(port))
}

fn is_password(value: &str) -> bool {
    let is_call = value.contains(['(', '<', '[']) && value.contains([')', '>', ']', ',']);
    let value = value.trim_end_matches(['.', ',', ';', ')', '!', '?']);
    let is_code = is_call || value.ends_with('(') || value.contains("::") || value.contains("env.");
    let is_path = value.starts_with(['/', '~', '.']) || value.contains("://");
    is_no_placeholder(value)
        && !is_code
        && !is_path
        && value.contains(char::is_alphanumeric)
        && value.contains(|c: char| c.is_ascii_digit() || "!@#$%^&".contains(c))
}

fn is_spelled_password(value: &str) -> bool {
    is_no_placeholder(value) && !value.to_lowercase().contains("password")
}

fn is_key(value: &str) -> bool {
    let has_both_cases = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    let is_aws_secret = value.len() == 40 && has_both_cases && !value.contains(['.', '_', '-']);
    let is_uuid = value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    is_no_placeholder(value)
        && !is_uuid
        && (is_aws_secret || value.split(['.', '_', '-', '/']).any(is_long_and_mixed))
}

/// A name or a path breaks into short words, and a key does not.
fn is_long_and_mixed(part: &str) -> bool {
    part.len() >= 12
        && part.contains(|c: char| c.is_ascii_digit())
        && part.contains(char::is_alphabetic)
}

/// The place of each line that the rule could match. No rule matches across lines.
fn lines_for(rule: &Rule, lower: &str) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    for keyword in rule.keywords.iter().filter(|keyword| lower.contains(**keyword)) {
        let mut line = 0..0;
        for at in memchr::memmem::find_iter(lower.as_bytes(), keyword) {
            if at >= line.end && (rule.may_follow)(&lower[at + keyword.len()..]) {
                let start = lower[..at].rfind('\n').map_or(0, |before| before + 1);
                line = start..lower[at..].find('\n').map_or(lower.len(), |length| at + length + 1);
                lines.push(line.clone());
            }
        }
    }
    lines.sort_by_key(|line| line.start);
    lines.dedup();
    lines
}

/// Each likely secret's place and kind, in order of place.
fn scan_with(rules: &[Rule], text: &str) -> Vec<(Range<usize>, &'static str)> {
    let lower = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for rule in rules {
        for line in lines_for(rule, &lower) {
            let regex = rule
                .compiled
                .get_or_init(|| Regex::new(rule.pattern).expect("the rules are valid"));
            for value in regex.captures_iter(&text[line.clone()]).filter_map(|groups| groups.get(1))
            {
                if (rule.looks_real)(value.as_str()) {
                    found.push((line.start + value.start()..line.start + value.end(), rule.kind));
                }
            }
        }
    }
    found.sort_by_key(|(range, _)| range.start);
    found
}

pub fn holds_one(text: &str) -> bool {
    !scan_with(&RULES, text).is_empty()
}

/// Names the line and the kind of the first secret, and never its value.
pub fn refuse(text: &str) -> Result<()> {
    let Some((range, kind)) = scan_with(&RULES, text).into_iter().next() else { return Ok(()) };
    Err(Error::declined(
        format!(
            "line {} holds what looks like {kind}",
            text[..range.start].matches('\n').count() + 1
        ),
        "Write <redacted> in its place, or say where it is kept, then try again.",
    ))
}

/// For a command, a subject or a line of output.
pub fn mask(text: &str) -> String {
    let mut places = places(text);
    places.extend(values::places(text, &lower_case_in_place(text)));
    with_places_masked(text, 0..text.len(), places)
}

/// Lower case, but for the few letters whose length would change, so that offsets carry over.
fn lower_case_in_place(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = |c: char| c.to_lowercase().next().filter(|it| it.len_utf8() == c.len_utf8());
    text.chars().map(|c| lower(c).unwrap_or(c)).collect()
}

fn places(text: &str) -> Vec<Range<usize>> {
    let found = scan_with(&RULES, text).into_iter().map(|(place, _)| place);
    found.chain(key_block::places(text)).collect()
}

/// That part of `text`, with whatever it has of these places masked. They may overlap.
fn with_places_masked(text: &str, part: Range<usize>, mut places: Vec<Range<usize>>) -> String {
    places.retain(|place| place.start < part.end && place.end > part.start);
    places.sort_by_key(|place| place.start);
    let mut masked = String::new();
    let mut copied = part.start;
    for place in places {
        if place.start > copied || masked.is_empty() {
            masked.extend([&text[copied..place.start.max(copied)], "<redacted>"]);
        }
        copied = place.end.clamp(copied, part.end);
    }
    masked + &text[copied..part.end]
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    /// Tokens are put together at run time, so that no scanner flags this file.
    fn random(length: usize) -> String {
        "Q7W3E9R2T5Y8U4K6".chars().cycle().take(length).collect()
    }

    #[rstest]
    #[case("AKIA", 16, "", "AWS")]
    #[case("ghp_", 36, "", "GitHub")]
    #[case("github_pat_", 82, "", "GitHub")]
    #[case("glpat-", 20, "", "GitLab")]
    #[case("sk-", 48, "", "OpenAI")]
    #[case("sk-proj-", 64, "", "OpenAI")]
    #[case("sk-ant-api03-", 80, "", "Anthropic")]
    #[case("xoxb-12345-", 24, "", "Slack")]
    #[case("sk_live_", 24, "", "Stripe")]
    #[case("AIza", 35, "", "Google")]
    #[case("npm_", 36, "", "npm")]
    #[case("eyJhbGciOiJ9.eyJzdWIi.", 43, "", "web token")]
    #[case("-----BEGIN ", 3, " PRIVATE KEY-----", "private key")]
    #[case("postgres://app:", 9, "@db/main", "URL")]
    #[case("DB_PASSWORD=", 9, "", "password")]
    #[case("password=", 6, "(3x", "password")]
    #[case("postgres://app:a/", 9, "@db/main", "URL")]
    #[case("\"password\": \"", 12, "\"", "password")]
    #[case("Authorization: Bearer ", 32, "", "token")]
    #[case("Authorization: Basic ", 16, "", "header")]
    #[case("**token**: ", 32, "", "token")]
    #[case("API key: ", 32, "", "key")]
    #[case("`API_KEY`: ", 32, "", "key")]
    #[case("PRIVATE_KEY=", 32, "", "key")]
    #[case("SECRET_KEY_BASE=", 64, "", "key")]
    #[case("https://", 32, "@example.com/x", "URL")]
    #[case("ghs_123456_eyJ", 60, "", "GitHub")]
    #[case("glcbt-", 24, "", "GitLab")]
    #[case("https://hooks.slack.com/triggers/", 30, "", "Slack")]
    #[case("sk_prod_", 24, "", "Stripe")]
    #[case("ABSK", 110, "", "Bedrock")]
    #[case("hf_", 34, "", "Hugging Face")]
    #[case("sk-or-v1-", 64, "", "OpenRouter")]
    #[case("pypi-AgEI", 60, "", "PyPI")]
    #[case("hvs.", 90, "", "Vault")]
    #[case("AccountKey=", 86, "==", "Azure")]
    fn a_secret_is_refused_and_masked(
        #[case] before: &str,
        #[case] length: usize,
        #[case] after: &str,
        #[case] kind: &str,
    ) {
        let value = random(length);
        let text = format!("one\nключ {before}{value}{after} three");
        let cause = refuse(&text).unwrap_err().cause;
        assert!(cause.starts_with("line 2 ") && cause.contains(kind), "{cause}");
        assert!(!cause.contains(&value) && !mask(&text).contains(&value));
        assert!(mask(&text).ends_with(" three") && !holds_one(&mask(&text)));
    }

    #[rstest]
    fn ordinary_text_is_saved(
        #[values(
            "task-brief risk-check sk-learn task-0123456789abcdefghijklmnopqrstuv",
            "tokenType = 'refresh_token'",
            "password=$DB_PASSWORD password=<redacted> password: required",
            "let password = read_password(2);",
            "postgres://app:${PW}@db https://example.com:8080/a@b",
            "4c1d07be5f0a9c3e2b7d8a6f1e4c9b0d3a5f7e21 token: 6eb7babd-8966-4877-a746-7a011fc147dd",
            "token: src/auth/v2/refresh_token_store.rs"
        )]
        text: &str,
    ) {
        assert_eq!(refuse(text), Ok(()));
    }
}
