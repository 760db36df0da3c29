//! Turns a PowerShell command line into the POSIX one that would do the same, as far as checks go.

/// Each cmdlet and alias that matters to a check, with the command that does its job.
#[rustfmt::skip]
const COMMANDS: &[(&str, &str)] = &[
    ("set-location", "cd"), ("sl", "cd"), ("push-location", "pushd"), ("pop-location", "popd"), ("get-location", "pwd"),
    ("select-string", "grep"), ("sls", "grep"), ("findstr", "grep"), ("tee-object", "tee"), ("out-string", "cat"),
    ("get-content", "cat"), ("get-childitem", "ls"), ("dir", "ls"), ("write-output", "echo"), ("write-host", "echo"),
    ("remove-item", "rm"),
];

/// What is not understood is left as it is, and so proves nothing about a check.
pub(super) fn to_posix(line: &str) -> String {
    let mut posix = String::new();
    let line = line.replace("`\r\n", " ").replace("`\n", " ");
    let mut rest = line.as_str();
    while !rest.is_empty() {
        let (command, after) = rest.split_at(command_length(rest));
        let body = command.trim_start();
        posix += &command[..command.len() - body.len()];
        posix += &translate(body);
        rest = after;
    }
    posix
}

/// The length of the first command, with the `;`, `|` or `&` that ends it.
fn command_length(text: &str) -> usize {
    let mut quote = None;
    for (index, c) in text.char_indices() {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, ';' | '|' | '\n') => return index + 1,
            (None, '&') if text[..index].ends_with('&') => return index + 1,
            _ => {}
        }
    }
    text.len()
}

fn translate(command: &str) -> String {
    // Setting a variable is set-up, and its value may be a secret.
    if let Some(assignment) = command.strip_prefix("$env:")
        && assignment.contains('=')
    {
        let end = command.trim_end_matches([';', '\n']).len();
        return format!("_=_{}", &command[end..]);
    }
    // `&` before a program only says to run it.
    let command = command.strip_prefix("& ").unwrap_or(command);
    // A backslash is no escape there. It is nearly always in a path, which takes a slash as well.
    let command = command.replace('\\', "/").replace("$null", "/dev/null");
    let command = command.replace("$LASTEXITCODE", "$?");
    let (name, arguments) =
        command.split_at(command.find([' ', ';', '|', '\n']).unwrap_or(command.len()));
    let lower_arguments = arguments.to_lowercase();
    let posix_name = match name.to_lowercase().as_str() {
        "select-object" | "select" if lower_arguments.starts_with(" -last") => "tail",
        "select-object" | "select" if lower_arguments.starts_with(" -first") => "head",
        other => {
            COMMANDS.iter().find(|(known, _)| *known == other).map_or(name, |(_, posix)| posix)
        }
    };
    format!("{posix_name}{arguments}")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case(r#"Set-Location "C:\my app\"; .\gradlew test"#, r#"cd "C:/my app/"; ./gradlew test"#)]
    #[case("pytest 2>&1 | Select-Object -Last 20", "pytest 2>&1 | tail -Last 20")]
    #[case("cargo build && Write-Host 'a; sl b'", "cargo build && echo 'a; sl b'")]
    #[case(
        r"$env:KEY = 'x'; & 'C:\py\pytest.exe' -q 2>$null",
        "_=_; 'C:/py/pytest.exe' -q 2>/dev/null"
    )]
    #[case("npm test `\r\n  --silent; echo $LASTEXITCODE", "npm test    --silent; echo $?")]
    fn it_reads_as_posix(#[case] line: &str, #[case] expected: &str) {
        assert_eq!(super::to_posix(line), expected);
    }
}
