//! A check's command as it may be stored.

use crate::format::secrets;
use crate::model::text::clip;

const MAX_COMMAND_CHARS: usize = 200;
const SECRET_NAMES: [&str; 9] =
    ["token", "secret", "pass", "password", "passwd", "pwd", "key", "auth", "credential"];

/// Masks by name too, since a short password on a command line looks like any other word.
pub fn masked(words: &[&str]) -> String {
    let mut shown = Vec::new();
    let mut previous = "";
    // Quoted words are taken apart, as they often hold another command's arguments.
    for piece in words.iter().flat_map(|word| word.split_whitespace()).take(MAX_COMMAND_CHARS) {
        let mut equals_signs = piece.match_indices('=').map(|(at, _)| at).take(8);
        shown.push(match equals_signs.find(|at| names_a_secret(&piece[..*at])) {
            _ if introduces_a_secret(previous) && !piece.starts_with('-') => "<redacted>".into(),
            Some(at) => format!("{}<redacted>", &piece[..=at]),
            None => piece.to_owned(),
        });
        previous = piece;
    }
    clip(&secrets::mask(&shown.join(" ")), MAX_COMMAND_CHARS)
}

fn names_a_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    SECRET_NAMES.iter().any(|ending| name.ends_with(ending))
}

fn introduces_a_secret(piece: &str) -> bool {
    let piece = piece.rsplit(['"', '\'', '=']).next().unwrap_or(piece);
    (piece.starts_with("--") && names_a_secret(piece)) || matches!(piece, "Basic" | "Bearer")
}
