//! Sees through `bash -c`, which some hosts put around every command.

use std::borrow::Cow;

use super::program::{plain_words, program_name};
use super::syntax::split;

pub const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash"];

/// The line with each `bash -c 'SCRIPT'` written as `(SCRIPT)`, which does the same.
pub fn without_inner_shells(line: &str) -> Cow<'_, str> {
    if !line.contains("sh -") {
        return line.into();
    }
    let offset = |word: &str| word.as_ptr() as usize - line.as_ptr() as usize;
    let (mut plain, mut copied) = (String::new(), 0);
    for command in split(line) {
        let [shell, flags @ .., script] = plain_words(&command.words) else { continue };
        let letters: String =
            flags.iter().flat_map(|flag| flag.strip_prefix('-').unwrap_or("?").chars()).collect();
        let runs_the_script = SHELLS.contains(&program_name(shell))
            && letters.contains('c')
            && letters.chars().all(|letter| "celiux".contains(letter))
            && !command.words.iter().any(|word| program_name(word) == "timeout");
        // One that is not whole, or ends in a comment, would swallow what comes after it.
        if runs_the_script
            && let Some([text]) = shlex::split(script).as_deref()
            && split(&format!("{text}\n) ; end")).last().is_some_and(|it| it.words == ["end"])
        {
            let set_up = if letters.contains('e') { "set -e; " } else { "" };
            let end = if text.contains(['#', '\n']) { "\n)" } else { ")" };
            plain += &format!("{}({set_up}{text}{end}", &line[copied..offset(command.words[0])]);
            copied = offset(script) + script.len();
        }
    }
    (plain + &line[copied..]).into()
}
