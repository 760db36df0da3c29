//! A settings file being edited, with the receipt that lets uninstall restore it byte for byte.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json::{self, Path};

const BOM: &str = "\u{feff}";

/// What cannot be told from the edited file itself. Later releases may only add keys.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    created_file: bool,
    /// The text of a file that held nothing but space.
    blank_file: Option<String>,
    /// The containers that were there and empty, by JSON pointer, with the space inside them.
    were_empty: BTreeMap<String, String>,
    pub added_rules: Vec<String>,
    /// The top-level keys that were added because the host needs them beside `hooks`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added_keys: Vec<String>,
    /// Whether the file had hooks before it had those keys.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub had_hooks_without_them: bool,
}

pub struct Settings {
    pub original: Option<String>,
    text: String,
    pub value: Value,
    pub receipt: Receipt,
    takes_comments: bool,
}

fn pointer(path: Path) -> String {
    path.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect()
}

fn is_empty(value: &Value) -> bool {
    *value == json!({}) || *value == json!([])
}

/// As strict as the hosts: to Claude Code, one comment or stray comma disables the whole file.
fn parse(text: &str, takes_comments: bool) -> Result<Value, String> {
    let text = &if takes_comments { json::without_comments(text) } else { text.into() };
    let value: Value = serde_json::from_str(text).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1));
        let from_the_error = line.and_then(|line| line.get(error.column().saturating_sub(1)..));
        if from_the_error.is_some_and(|rest| rest.starts_with('/')) {
            return format!("not valid JSON, which does not allow comments: {error}");
        }
        format!("not valid JSON: {error}")
    })?;
    if !value.is_object() {
        return Err("the top level is not an object".into());
    }
    match json::repeated_key(text, &["hooks", "permissions"]) {
        Some((key, line)) => Err(format!("the key `{key}` is a duplicate, at line {line}")),
        None if value.get("hooks").is_some_and(|hooks| !hooks.is_object()) => {
            Err("`hooks` is not an object".into())
        }
        None => Ok(value),
    }
}

impl Settings {
    pub fn parse(
        original: Option<String>,
        receipt: Receipt,
        takes_comments: bool,
    ) -> Result<Self, String> {
        let text = original
            .as_deref()
            .map(|text| text.trim_start_matches(BOM))
            .filter(|text| !text.trim().is_empty());
        let receipt = match text {
            Some(_) => receipt,
            None => Receipt {
                created_file: original.is_none(),
                blank_file: original.clone(),
                ..Receipt::default()
            },
        };
        let text = text.unwrap_or("{}\n").to_owned();
        Ok(Self { value: parse(&text, takes_comments)?, text, original, receipt, takes_comments })
    }

    /// The file's new text, or `None` if there should be no file.
    pub fn text(&self) -> Option<String> {
        let has_comments = json::without_comments(&self.text) != self.text;
        if is_empty(&self.value)
            && !has_comments
            && (self.receipt.created_file || self.receipt.blank_file.is_some())
        {
            return self.receipt.blank_file.clone();
        }
        let bom = self.original.as_ref().filter(|text| text.starts_with(BOM)).map_or("", |_| BOM);
        Some(format!("{bom}{}", self.text))
    }

    /// Adds `item` to the array `outer.inner`, making what is missing of that path.
    pub fn push(&mut self, [outer, inner]: [&str; 2], item: Value) -> Result<(), String> {
        let (path, key, value): (Path, _, _) =
            match (self.value.get(outer), self.value[outer].get(inner)) {
                (None, _) => (&[], Some(outer), json!({ inner: [item] })),
                (Some(Value::Object(_)), None) => (&[outer], Some(inner), json!([item])),
                (_, Some(Value::Array(_))) => (&[outer, inner], None, item),
                (_, None) => return Err(format!("`{outer}` is not an object")),
                (_, Some(_)) => return Err(format!("`{outer}.{inner}` is not an array")),
            };
        self.append(path, key, &value)
    }

    /// Adds a top-level key, unless it is there.
    pub fn add_key(&mut self, key: &str, value: &Value) -> Result<(), String> {
        if self.value.get(key).is_some() {
            return Ok(());
        }
        self.receipt.added_keys.push(key.into());
        self.receipt.had_hooks_without_them = self.value.get("hooks").is_some();
        self.append(&[], Some(key), value)
    }

    fn append(&mut self, path: Path, key: Option<&str>, value: &Value) -> Result<(), String> {
        if let Some(space) = json::append(&mut self.text, path, key, value) {
            self.receipt.were_empty.insert(pointer(path), space);
        }
        self.value = parse(&self.text, self.takes_comments)?;
        Ok(())
    }

    pub fn replace(&mut self, path: Path, value: &Value) -> Result<(), String> {
        json::replace(&mut self.text, path, value).ok_or("an entry could not be found again")?;
        self.value = parse(&self.text, self.takes_comments)?;
        Ok(())
    }

    /// Removes what is at `path`, and with it each container that we made and that is now empty.
    pub fn remove(&mut self, path: Path) -> Result<(), String> {
        let parent = &path[..path.len().saturating_sub(1)];
        let space = self.receipt.were_empty.get(&pointer(parent)).cloned();
        json::remove(&mut self.text, path, space.as_deref().unwrap_or_default())
            .ok_or("an entry could not be found again")?;
        self.value = parse(&self.text, self.takes_comments)?;
        let emptied = self.value.pointer(&pointer(parent)).is_some_and(is_empty)
            && !json::has_a_comment(&self.text, parent);
        if emptied && space.is_none() && !parent.is_empty() { self.remove(parent) } else { Ok(()) }
    }
}
