//! Finds likely credentials. A rule is compiled only when its keyword occurs in the text.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::model::{Error, Result};

struct Rule {
    kind: &'static str,
    /// In lower case.
    keywords: &'static [&'static str],
    /// The first group is the secret.
    pattern: &'static str,
    looks_real: fn(&str) -> bool,
}

const fn token(
    kind: &'static str,
    keywords: &'static [&'static str],
    pattern: &'static str,
) -> Rule {
    Rule { kind, keywords, pattern, looks_real: is_no_placeholder }
}

#[rustfmt::skip]
const RULES: &[Rule] = &[
    token("an AWS access key", &["akia", "asia"], r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    token("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], r"\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})"),
    token("a GitLab token", &["glpat-", "glrt-", "gldt-"], r"\b(gl(?:pat|rt|dt)-[\w.-]{20,})"),
    token("an Anthropic key", &["sk-ant-"], r"\b(sk-ant-[\w-]{20,})"),
    token("an OpenAI key", &["sk-"], r"\b(sk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,}))"),
    token("a Slack token", &["xox", "xapp-", "hooks.slack.com"], r"\b((?:xox[abeprs]|xapp)-[A-Za-z0-9-]{16,}|hooks\.slack\.com/services/[\w/]{24,})"),
    token("a Stripe key", &["k_live_", "k_test_", "whsec_"], r"\b((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,})"),
    token("a Google key", &["aiza", "gocspx-", "ya29."], r"\b(AIza[\w-]{35,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{30,})"),
    token("an npm token", &["npm_"], r"\b(npm_[A-Za-z0-9]{30,})"),
    token("a JSON web token", &["eyj"], r"\b(eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,})"),
    token("a private key", &["private key"], r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)"),
    Rule {
        kind: "a password in a URL", keywords: &["://"], looks_real: is_no_port,
        pattern: r"://[^\s/:@]*:([^\s@]+)@[\w\[]",
    },
    Rule {
        kind: "a password", keywords: &["pass", "pwd"], looks_real: is_password,
        pattern: r#"(?i)(?:pass(?:word|wd|phrase)|_pass|_pwd)["'`*]{0,2}[ \t]*[=:][ \t*]*["'`]?([^\s"'`]{6,})"#,
    },
    Rule {
        kind: "a password", keywords: &["password"], looks_real: is_spelled_password,
        pattern: r#"(?i)password=["']?([a-z][a-z-]{9,})(?:["'`\s]|$)"#,
    },
    Rule {
        kind: "a key or token", keywords: &["secret", "key", "token", "bearer"], looks_real: is_key,
        pattern: r#"(?i)(?:(?:secret|token|(?:api|access|secret)[_-]?key)["']?[ \t]*[=:][ \t]*["'`]?|bearer )([\w/+.=-]{20,})"#,
    },
];

fn is_no_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let stand_ins = ["redacted", "placeholder", "changeme", "your_", "your-", "...", "…", "***"];
    !(value.starts_with(['$', '<', '{', '%', '[', '('])
        || stand_ins.iter().any(|word| lower.contains(word))
        || lower.trim_start_matches('x').is_empty()
        || matches!(&*lower, "password" | "pass" | "pwd" | "secret" | "token"))
}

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
    // A name or a path breaks into short words, and a key does not.
    let mixed = |part: &str| {
        part.len() >= 12
            && part.contains(|c: char| c.is_ascii_digit())
            && part.contains(char::is_alphabetic)
    };
    let has_both_cases = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    let is_aws_secret = value.len() == 40 && has_both_cases && !value.contains(['.', '_', '-']);
    let is_uuid = value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    is_no_placeholder(value)
        && !is_uuid
        && (is_aws_secret || value.split(['.', '_', '-', '/']).any(mixed))
}

/// Each likely secret's place and kind, in order of place.
fn scan(text: &str) -> Vec<(Range<usize>, &'static str)> {
    static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    let lower = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for (rule, compiled) in RULES.iter().zip(&COMPILED) {
        if rule.keywords.iter().any(|keyword| lower.contains(keyword)) {
            let regex = compiled.get_or_init(|| {
                RegexBuilder::new(rule.pattern).unicode(false).build().expect("the rules are valid")
            });
            let values = regex.captures_iter(text.as_bytes()).filter_map(|groups| groups.get(1));
            let real = values.filter(|value| text.get(value.range()).is_some_and(rule.looks_real));
            found.extend(real.map(|value| (value.range(), rule.kind)));
        }
    }
    found.sort_by_key(|(range, _)| range.start);
    found
}

pub(crate) fn holds_one(text: &str) -> bool {
    !scan(text).is_empty()
}

/// Names the line and the kind of the first secret, and never its value.
pub(crate) fn refuse(text: &str) -> Result<()> {
    let Some((range, kind)) = scan(text).into_iter().next() else { return Ok(()) };
    Err(Error::declined(
        format!(
            "line {} holds what looks like {kind}",
            text[..range.start].matches('\n').count() + 1
        ),
        "Write <redacted> in its place, or say where it is kept, then try again.",
    ))
}

pub(crate) fn mask(text: &str) -> String {
    let mut masked = String::new();
    let mut copied = 0;
    for (range, _) in scan(text) {
        if range.start >= copied {
            masked.extend([&text[copied..range.start], "<redacted>"]);
        }
        copied = copied.max(range.end);
    }
    masked + &text[copied..]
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
