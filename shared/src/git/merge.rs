//! A three-way merge of one file, in memory.

use git2::MergeFileInput;

/// Both sides' changes to `base` together. `None` if they conflict, or if the file is binary.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    if [base, ours, theirs].iter().any(|text| text.contains(&0)) {
        return None;
    }
    // `merge_file` does not start libgit2, and without that it cannot allocate. Hashing does.
    git2::Oid::hash_object(git2::ObjectType::Blob, b"").inspect_err(log_failure).ok()?;
    let [base, ours, theirs] = [base, ours, theirs].map(|text| {
        let mut input = MergeFileInput::new();
        input.content(text);
        input
    });
    let merged = git2::merge_file(&base, &ours, &theirs, None).inspect_err(log_failure).ok()?;
    merged.is_automergeable().then(|| merged.content().to_vec())
}

/// The caller then leaves the file alone, as it does after a conflict.
fn log_failure(error: &git2::Error) {
    log::warn!("libgit2 could not merge a file: {error}");
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", Some("A\nb\nC\n"))]
    #[case("a\n", "b\n", "c\n", None)]
    #[case("a\n", "", "", Some(""))]
    #[case("\0", "\0", "\0\0", None)]
    fn only_a_clean_merge_has_a_result(
        #[case] base: &str,
        #[case] ours: &str,
        #[case] theirs: &str,
        #[case] expected: Option<&str>,
    ) {
        let merged = super::merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes());
        assert_eq!(merged.as_deref(), expected.map(str::as_bytes));
    }
}
