//! What stands where a secret would, and is none.

pub(super) fn is_no_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let stand_ins = ["redacted", "placeholder", "changeme", "your_", "your-", "...", "…", "***"];
    !(value.starts_with(['$', '<', '{', '%', '[', '('])
        || stand_ins.iter().any(|word| lower.contains(word))
        || lower.trim_start_matches('x').is_empty()
        || matches!(&*lower, "password" | "pass" | "pwd" | "secret" | "token"))
}
