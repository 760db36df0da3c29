//! The permission rules that let an agent save and read notes without asking.

use serde_json::Value;

use super::Settings;
use super::bundled::Bundled;

/// The list of allowed rules. An item that is not text keeps its place, as `None`.
fn allowed(settings: &Value) -> Vec<Option<&str>> {
    settings["permissions"]["allow"].as_array().into_iter().flatten().map(Value::as_str).collect()
}

pub fn add(settings: &mut Settings, bundled: Bundled, with_powershell: bool) -> Result<(), String> {
    let ours = serde_json::from_str(bundled.rules).expect("the snippet is JSON");
    for rule in allowed(&ours).into_iter().flatten() {
        let is_of_use = with_powershell || !rule.starts_with("PowerShell(");
        if is_of_use && !allowed(&settings.value).contains(&Some(rule)) {
            settings.push(["permissions", "allow"], rule.into())?;
            settings.receipt.added_rules.push(rule.into());
        }
    }
    Ok(())
}

/// Removes the rules that the receipt says we added.
pub(super) fn remove(settings: &mut Settings) -> Result<(), String> {
    for rule in std::mem::take(&mut settings.receipt.added_rules).iter().rev() {
        if let Some(index) = allowed(&settings.value).iter().rposition(|it| *it == Some(rule)) {
            settings.remove(&["permissions", "allow", &index.to_string()])?;
        }
    }
    Ok(())
}
