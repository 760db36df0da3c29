//! Masks what someone typed or pasted. A mistake here costs one word, where in a note it would
//! refuse the save, so this goes further than the rules for notes.

use std::ops::Range;

use super::{is_key, is_password, lower_case_in_place, values, with_places_masked};

/// How far from a secret the text that shows it to be one may stand, such as `password:`.
const CONTEXT_BYTES: usize = 100;
/// No token is longer.
const TOKEN_BYTES: usize = 8 << 10;
const SHORTEST_BARE_KEY: usize = 32;

/// Words after which a password may stand, in a sentence or on a command line.
#[rustfmt::skip]
const BEFORE_A_PASSWORD: &[&str] = &[
    "password", "passwd", "passphrase", "pwd", "пароль", "sshpass", "mysql ", "redis-cli", "curl ",
    "login", "pass:", "cookie:", "secret set", "secret_", "_token ", "the token", "?key",
];
const BEFORE_A_KEY: &[&str] = &["key", "token", "secret"];
/// How many words later it may come, as in "the password for the staging db is …".
const WORDS_AHEAD: usize = 7;

/// That part of `text`, masked. A secret that lies across either end of the part is still found,
/// and yet the rest of a huge text is never read.
pub fn mask_part(text: &str, part: Range<usize>) -> String {
    let window = with_context(text, &part);
    let seen = &text[window.clone()];
    let mut places = super::places(seen);
    let lower = lower_case_in_place(seen);
    places.extend(values::places(seen, &lower));
    let mut guesses = bare_keys(seen);
    guesses.extend(words_after(BEFORE_A_PASSWORD, seen, &lower, looks_like_a_password));
    guesses.extend(words_after(BEFORE_A_KEY, seen, &lower, looks_like_a_key));
    guesses.extend(words_before_their_name(seen, &lower));
    places.extend(guesses.into_iter().filter(|place| !is_public(&lower, place)));
    with_places_masked(seen, part.start - window.start..part.end - window.start, places)
}

/// Whether it is one word that may be a password or a key.
pub fn may_be_a_bare_secret(answer: &str) -> bool {
    !answer.contains(char::is_whitespace)
        && (is_password(answer) || is_key(answer))
        && answer.len() >= 6
}

pub fn asks_for_a_secret(question: &str) -> bool {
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

/// As in "use Maple4river as the password".
fn words_before_their_name(text: &str, lower: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for phrase in [" is the password", " as the password", " is my password", " as password"] {
        for end in memchr::memmem::find_iter(lower.as_bytes(), phrase) {
            let word = text[..end].rsplit(char::is_whitespace).next().unwrap_or_default();
            places.extend(looks_like_a_password(word).then_some(end - word.len()..end));
        }
    }
    places
}

/// Letters with digits among them or after them. `sha256`, `v1.2.3`, paths and addresses are none.
fn looks_like_a_password(word: &str) -> bool {
    let word = word.trim_end_matches(['.', '?', ')']);
    (8..=64).contains(&word.len())
        && !word.starts_with("Test")
        && !word.contains(['/', '.', '_', '('])
        && word.chars().filter(char::is_ascii_alphabetic).count() >= 4
        && word.matches('-').count() <= 1
        && is_password(word)
}

fn looks_like_a_key(word: &str) -> bool {
    let word = word.trim_end_matches(['.', '?', ')']);
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    word.len() >= 20
        && digits >= 4
        && !word.contains(['/', '.'])
        && !is_a_commit(word)
        && is_key(word)
}

/// Whether what looks like a key or a password at `place` is meant for everyone to see.
fn is_public(lower: &str, place: &Range<usize>) -> bool {
    #[rustfmt::skip]
    const BEFORE_A_PUBLIC_ONE: &[&str] = &[
        "ssh-rsa", "ssh-dss", "ssh-ed25519", "-nistp256", "-nistp384", "-nistp521", "@openssh.com", "sha256", "public key",
        "public_key", "publickey", "public key is", "fingerprint", "fingerprint is",
    ];
    let (before, word) = (&lower[..place.start], &lower[place.clone()]);
    let is_a_pinned_commit = word.rsplit_once('@').is_some_and(|(_, commit)| is_a_commit(commit));
    let is_in_a_public_block = before.rsplit_once("-----begin ").is_some_and(|(_, block)| {
        (block.starts_with("public key") || block.starts_with("certificate"))
            && !block.contains("-----end ")
    });
    let label = before.trim_end_matches([' ', ':', '=', '"', '`']);
    BEFORE_A_PUBLIC_ONE.iter().any(|it| label.ends_with(it))
        || ["sha256-", "sha384-", "sha512-"].iter().any(|it| word.starts_with(it))
        || word.trim_matches(|c: char| !c.is_alphanumeric()) == "1password"
        || is_a_pinned_commit
        || is_in_a_public_block
}

fn is_a_commit(word: &str) -> bool {
    word.len() == 40 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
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
        let is_a_name = is_in_an_address || run.starts_with(b"Test");
        if run.len() >= SHORTEST_BARE_KEY && !is_a_name && looks_random(run) {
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

    /// The secret is between the two bars.
    #[rstest]
    fn the_value_of_a_secrets_name_is_masked(
        #[values(
            "POSTGRES_PASSWORD=|Sunflower_Meadow|\r\nPORT=5432",
            "export JWT_SECRET=|my-long-phrase|",
            "docker run -e DB_PASS=|sunshine| -e \"PGPASSWORD=|john.smith|\" db",
            "MAPS_API_KEY=|6eb7babd-8966-4877-a746-7a011fc147dd| PROXY_AUTH=|0f3a9c7e5b1d|",
            "STRIPE_KEY=|abcdefgh|, DB_PASSWORD_PROD=|sunshine|, PIN_PASSWORD=|4711|",
            "db:\n  password: |meadow|\n  api_key: |meadow| # staging\n  passphrase: |blue horse staple|",
            "env:\n- name: DB_PASSWORD\n  value: |meadow|",
            "{\"clientSecret\": \"|in two words|\", \"token\":\"|abc|\", \"user\": \"ada\"}",
            "{user: ada, password: |meadow|, port: 1}",
            "[db]\npassword = |meadow|\n$config['password'] = '|meadow|';",
            "<password>|meadow|</password>",
            "deploy --token |Tr0ut9xQ2w| --password=|meadow| --api-key |abcdefgh| now",
            "https://example.com/?token=|abcdefgh|&page=2",
            "Authorization: Bearer |abc123def|",
            "CREATE USER ada WITH PASSWORD '|meadow|';",
            "the password is |Summer.2024!|",
            "the password is |sunshine|, and the admin password is '|a blue horse|'.",
            "the password for the staging db is |Sunflower_Meadow|. Try it",
            "I set the password to “|meadow|”. **Password:** `|meadow|`",
            "the password is:\n\n|meadow|\nTry it",
            "here is the password\n|Summer.2024|",
            "my API key is |Tr0ut9xQ2w|",
            "ПАРОЛЬ: |Ёжик2031|, пароль от базы |Yozhik2031|",
            "Passwort: |Sonnenblume|, mot de passe : |tournesol|",
            "PASSWORD=|$unshine99|\nJWT_SECRET=|correct horse battery staple|\npassword: |my dog has fleas|",
            "Server=db;Uid=sa;Pwd=|bluebadger|;",
            "const PASSWORD: &str = \"|bluebadger|\";\nconst API_KEY: &'static str = \"|Maple4river|\";",
            "IDENTIFIED BY '|Maple4river|'\nrequirepass |Maple4river|\nset -x API_TOKEN |Maple4river|",
            "docker login -u bob -p |Maple4river|\nuser: bob pass: |Maple4river|\nCookie: sessionid=|Maple4river|",
            "use |Maple4river| as the password, and here is the token |Maple4river|",
            "数据库密码是|meadow|，谢谢"
        )]
        marked: &str,
    ) {
        let parts = marked.split('|').zip([false, true].into_iter().cycle());
        let expected: String =
            parts.map(|(part, is_secret)| if is_secret { "<redacted>" } else { part }).collect();
        assert_eq!(masked(&marked.replace('|', "")), expected);
    }

    #[rstest]
    fn ordinary_words_stay(
        #[values(
            "the password is required, and the key is src/auth/v2/refresh_token_store.rs",
            "revert 4c1d07be5f0a9c3e2b7d8a6f1e4c9b0d3a5f7e21 in 6eb7babd-8966-4877-a746-7a011fc147dd",
            "TestRun_IntegrationSha256ConvertsV2RefsInBatches in src/components/Oauth2/LoginForm",
            "shouldFallbackToV1AfterV2ProbeError and DATABASE_URL_FOR_S3_REPLICA_2_v2_EU",
            "hash the password with sha256 in v1.2.3, and run on ubuntu-22-04",
            "the password is in 1Password, and 1Password is slow",
            "my key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIq7W3e9R2t5Y8u4K6pZ1xC0vB3nM5aS8d ada@host",
            "ED25519 key fingerprint is SHA256:q7W3e9R2t5Y8u4K6pZ1xC0vB3nM5aS8dq7W3e9R2t5Y.",
            "uses: actions/create-github-app-token@4c1d07be5f0a9c3e2b7d8a6f1e4c9b0d3a5f7e21",
            "MAX_TOKENS=4096 TOKEN_TTL=3600 USE_AUTH=true PASSWORD_FILE=/run/db DB_PASSWORD=$PW",
            "let token = lexer.next();\nconnect(password=password, token=self.token)",
            "struct Login { password: String, token: Option<Token>, secret: &str }",
            "API_KEY = os.environ['API_KEY']\nif password == other: pass",
            "the password field is too narrow, and the password is hashed",
            "Refresh token: stored in a cookie. Use the --token flag.",
            "--- PASS: TestLexer2 (0.01s)\npermissions:\n  id-token: write",
            "DB_PASSWORD=\nDB_HOST=db\npassword:\n  minimum: 8",
            "credentials: 'include'\n\"forgotPassword\": \"Forgot your password?\"\n密码是必填项",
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
