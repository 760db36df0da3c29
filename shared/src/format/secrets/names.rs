//! Which names say that their value is secret.

use std::ops::Range;

/// How surely a name's value is secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Secrecy {
    /// `key` and `auth` usually mean something else, so the value must look the part.
    Possible,
    /// A token or a key. Prose and code use these words too.
    Likely,
    /// People choose passwords, so any word may be one.
    Password,
}

pub(super) struct Name {
    pub place: Range<usize>,
    pub secrecy: Secrecy,
    /// Whether it is written as an environment variable is, in capitals.
    pub is_a_variable: bool,
}

#[rustfmt::skip]
const PASSWORDS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "wachtwoord", "lösenord", "contraseña", "senha",
    "hasło", "heslo", "şifre", "пароль", "mot de passe", "mật khẩu", "requirepass", "storepass", "keypass", "identified by",
];
/// In these languages no space parts a word from its neighbours.
const UNSPACED_PASSWORDS: &[&str] = &["密码", "密碼", "口令", "パスワード", "비밀번호"];
#[rustfmt::skip]
const SECRETS: &[&str] = &["secret", "token", "apikey", "credential", "credentials", "authorization", "токен", "секрет"];
/// These are passwords in a longer name, such as `DB_PASS`.
const ABBREVIATIONS: &[&str] = &["pass", "pwd", "pw"];
const AMBIGUOUS: &[&str] = &["key", "auth", "ключ"];
#[rustfmt::skip]
const BEFORE_A_SECRET_KEY: &[&str] = &[
    "api", "access", "secret", "private", "signing", "encryption", "master", "license", "auth", "client", "app", "service",
];
/// A name that ends in one of these says something about a secret, and does not hold it.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "url", "uri", "endpoint", "host", "port", "domain", "path", "file", "dir", "name", "user", "username", "id", "type", "kind",
    "mode", "method", "provider", "scheme", "algorithm", "header", "field", "label", "prefix", "env", "var", "length", "size",
    "count", "limit", "ttl", "timeout", "expiry", "policy", "enabled", "required", "stdin", "helper", "store", "fingerprint",
];
const LONGEST_NAME: usize = 60;

/// Each such name in `text`, in order. `lower` is the text in lower case, with the same offsets.
pub(super) fn find(text: &str, lower: &str) -> Vec<Name> {
    let mut places = Vec::new();
    for word in [PASSWORDS, SECRETS, ABBREVIATIONS, AMBIGUOUS].concat() {
        let found = lower.match_indices(word).map(|(at, _)| at..at + word.len());
        places.extend(found.map(|place| whole_name(text, place)));
    }
    places.sort_by_key(|place| (place.start, std::cmp::Reverse(place.end)));
    places.dedup_by_key(|place| place.start);

    let mut names = Vec::new();
    for place in places {
        let name = &text[place.clone()];
        let is_a_variable = name.is_ascii() && !name.contains(char::is_lowercase);
        let word_before = lower[..place.start].strip_suffix(' ').and_then(last_word);
        if let Some(secrecy) = secrecy(name, word_before, is_a_variable) {
            names.push(Name { place, secrecy, is_a_variable });
        }
    }
    for word in UNSPACED_PASSWORDS {
        names.extend(text.match_indices(word).map(|(at, _)| Name {
            place: at..at + word.len(),
            secrecy: Secrecy::Password,
            is_a_variable: false,
        }));
    }
    names.sort_by_key(|name| name.place.start);
    names
}

fn last_word(text: &str) -> Option<&str> {
    text.rsplit(|c: char| !c.is_alphabetic()).next()
}

fn whole_name(text: &str, part: Range<usize>) -> Range<usize> {
    fn length(chars: impl Iterator<Item = char>) -> usize {
        let name = chars.take_while(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
        name.take(LONGEST_NAME).map(char::len_utf8).sum()
    }
    part.start - length(text[..part.start].chars().rev())
        ..part.end + length(text[part.end..].chars())
}

/// The words of `DB_PASS`, `api-key` or `clientSecret2`, in lower case.
pub(super) fn words_in(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut is_after_lower_case = false;
    for c in name.chars() {
        if c.is_uppercase() && is_after_lower_case {
            spaced.push(' ');
        }
        is_after_lower_case = c.is_lowercase();
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn secrecy(name: &str, word_before: Option<&str>, is_a_variable: bool) -> Option<Secrecy> {
    if PASSWORDS.contains(&name.to_lowercase().as_str()) {
        return Some(Secrecy::Password);
    }
    let words = words_in(name);
    let is_public = word_before == Some("public")
        || words.iter().any(|word| matches!(word.as_str(), "public" | "publishable"));
    // 1Password is a product, and a sentence about it names no secret.
    if name.eq_ignore_ascii_case("1password") || DESCRIPTIONS.contains(&words.last()?.as_str()) {
        return None;
    }
    let mut surest = None;
    for (index, word) in words.iter().enumerate() {
        let before = index.checked_sub(1).map(|index| words[index].as_str()).or(word_before);
        let own = match word.as_str() {
            "key" if is_public => continue,
            "key" if before.is_some_and(|it| BEFORE_A_SECRET_KEY.contains(&it)) => Secrecy::Likely,
            word if PASSWORDS.iter().any(|it| word.ends_with(it)) => Secrecy::Password,
            word if ABBREVIATIONS.contains(&word) && index > 0 => Secrecy::Password,
            "pwd" | "pw" if !is_a_variable => Secrecy::Password,
            word if SECRETS.iter().any(|it| word.ends_with(it)) => Secrecy::Likely,
            word if ABBREVIATIONS.contains(&word) || AMBIGUOUS.contains(&word) => Secrecy::Possible,
            _ => continue,
        };
        // `DB_PASSWORD_PROD` holds a password, and `passwordInput` does not.
        let is_last = index + 1 == words.len();
        surest = surest.max(Some(match (is_last, is_a_variable) {
            (true, _) => own,
            (false, true) => own.min(Secrecy::Likely),
            (false, false) => Secrecy::Possible,
        }));
    }
    surest
}

/// Whether a value is itself such a name, as `new_password` is in `password = new_password`.
pub(super) fn is_one(value: &str) -> bool {
    let is_an_identifier = value.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let lists = [PASSWORDS, SECRETS, ABBREVIATIONS, AMBIGUOUS];
    let is_listed = |word: &String| lists.iter().any(|list| list.contains(&word.as_str()));
    is_an_identifier && words_in(value).iter().any(is_listed)
}
