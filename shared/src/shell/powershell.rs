//! Turns a PowerShell command line into the POSIX one that would do the same, as far as checks go.

/// Each cmdlet and alias that matters to a check, with the command that does its job.
#[rustfmt::skip]
const COMMANDS: &[(&str, &str)] = &[
    ("set-location", "cd"), ("sl", "cd"), ("cd", "cd"), ("chdir", "cd"), ("get-location", "pwd"),
    ("push-location", "pushd"), ("pushd", "pushd"), ("pop-location", "popd"), ("popd", "popd"),
    ("select-string", "grep"), ("sls", "grep"), ("findstr", "grep"), ("tee-object", "tee"), ("out-string", "cat"),
    ("get-content", "cat"), ("get-childitem", "ls"), ("dir", "ls"), ("write-output", "echo"), ("write-host", "echo"),
    ("remove-item", "rm"), ("exit", "exit"), ("return", "exit"), ("throw", "exit"), ("break", "exit"), ("continue", "exit"),
];

/// What opens and closes each kind of text that is neither a command nor part of a check's name,
/// and what stands in for it.
const BLOCKS: [(&str, &str, &str); 3] =
    [("<#", "#>", " "), ("@'", "\n'@", "''"), ("@\"", "\n\"@", "''")];

/// What is not understood is left as it is, and so proves nothing about a check.
pub fn to_posix(line: &str) -> String {
    let mut posix = String::new();
    let mut words = Vec::new();
    let mut rest = line;
    while !rest.is_empty() {
        rest = rest.trim_start_matches([' ', '\t', '\r']);
        if let Some(after) = rest.strip_prefix("`\n").or(rest.strip_prefix("`\r\n")) {
            rest = after;
        } else if rest.starts_with('#') {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if let Some((_, closer, stand_in)) =
            BLOCKS.iter().find(|(opener, ..)| rest.starts_with(opener))
        {
            words.push(*stand_in);
            rest = rest.split_once(closer).map_or("", |(_, after)| after);
        } else if let Some(operator) =
            ["&&", "||", "|", ";", "\n"].iter().find(|it| rest.starts_with(**it))
        {
            posix += &format!("{} {operator} ", command(&std::mem::take(&mut words)));
            rest = &rest[operator.len()..];
        } else if let Some(after) = rest.strip_prefix(['{', '}']) {
            // Whatever a block belongs to, it may run any number of times, as a loop's body may.
            let keyword = if rest.starts_with('{') { "for" } else { "done" };
            posix += &format!("{} ; {keyword} ; ", command(&std::mem::take(&mut words)));
            rest = after;
        } else {
            let (word, after) = rest.split_at(word_length(rest));
            words.push(word);
            rest = after;
        }
    }
    posix + &command(&words)
}

/// The length of the word that `text` starts with. A backtick escapes, except in single quotes.
fn word_length(text: &str) -> usize {
    let mut quote = None;
    let mut is_in_a_name = false;
    let mut chars = text.char_indices();
    while let Some((index, c)) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '`') => drop(chars.next()),
            (Some(open), _) if open == c => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, ' ' | '\t' | '\r' | '\n' | ';' | '|') => return index,
            // As in `${env:A}`, `stash@{0}` and `HEAD^{tree}`.
            (None, '{') if text[..index].ends_with(['$', '@', '^']) => is_in_a_name = true,
            (None, '}') if is_in_a_name => is_in_a_name = false,
            (None, '{' | '}') => return index,
            (None, '&') if text[index..].starts_with("&&") => return index,
            _ => {}
        }
    }
    text.len()
}

fn command(words: &[&str]) -> String {
    let words: Vec<_> = words.iter().copied().filter(|word| !word.trim().is_empty()).collect();
    let (program, arguments) = match &words[..] {
        [] => return String::new(),
        // Setting a variable is set-up, and its value may be a secret.
        [first, ..]
            if first.starts_with("$env:") && words.iter().any(|word| word.contains('=')) =>
        {
            return "_=_".into();
        }
        // `&` before a program only says to run it.
        ["&", program, arguments @ ..] | [program, arguments @ ..] => (program, arguments),
    };
    let option = arguments.first().map(|word| word.to_lowercase());
    let name = match (program.to_lowercase().as_str(), option.as_deref()) {
        ("select-object" | "select", Some("-last")) => "tail",
        ("select-object" | "select", Some("-first")) => "head",
        (other, _) => {
            COMMANDS.iter().find(|(known, _)| *known == other).map_or(*program, |(_, posix)| posix)
        }
    };
    let mut posix = vec![name.replace('\\', "/")];
    for argument in arguments {
        posix.push(word(argument, matches!(name, "cd" | "pushd")));
    }
    posix.join(" ")
}

fn word(word: &str, is_a_folder: bool) -> String {
    if let Some(target) = word.strip_prefix("*>") {
        return if target == "&1" {
            "2>&1".into()
        } else {
            format!("&>{}", target.replace("$null", "/dev/null"))
        };
    }
    // A backslash is no escape in PowerShell. Unless it is in a quoted pattern, it is in a path,
    // which takes a slash as well.
    let is_a_path = is_a_folder
        || !word.starts_with(['\'', '"'])
        || word.contains(":\\")
        || word.ends_with("\\\"");
    let word = if is_a_path { word.replace('\\', "/") } else { word.into() };
    if word.starts_with('\'') {
        return word;
    }
    word.replace('`', "\\").replace("$null", "/dev/null").replace("$LASTEXITCODE", "$?")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case(r#"Set-Location "C:\my app\"; .\gradlew test"#, r#"cd "C:/my app/" ; ./gradlew test"#)]
    #[case(r"CD 'a\b'&&npm test", "cd 'a/b' && npm test")]
    #[case("pytest 2>&1 | Select-Object -Last 20", "pytest 2>&1 | tail -Last 20")]
    #[case("cargo test *>&1; pytest *> out.txt", "cargo test 2>&1 ; pytest &> out.txt")]
    #[case(r"go test .\... -run 'Test\d+'", r"go test ./... -run 'Test\d+'")]
    #[case(
        r"$env:KEY = 'x'; & 'C:\py\pytest.exe' -q 2>$null",
        "_=_ ; 'C:/py/pytest.exe' -q 2>/dev/null"
    )]
    #[case("npm test `\r\n  --silent; echo $LASTEXITCODE", "npm test --silent ; echo $?")]
    #[case("Write-Host \"say `\"hi; npm test\"", r#"echo "say \"hi; npm test""#)]
    #[case("<#\nnpm test\n#> ls # don't; npm test", "ls")]
    #[case("git commit -m @'\nDon't skip it\nnpm test\n'@; ls", "git commit -m '' ; ls")]
    #[case("If($a){npm test}", "If($a) ; for ; npm test ; done ; ")]
    #[case("git stash show stash@{0}", "git stash show stash@{0}")]
    fn it_reads_as_posix(#[case] line: &str, #[case] expected: &str) {
        assert_eq!(super::to_posix(line), expected);
    }
}
