//! The command lines that start a hook, for each shell that a host may use.

use crate::model::Host;
use crate::model::text::shell_word;

/// The system that wiring is written for. It is an argument so that each is tested on all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// Linux and macOS.
    Unix,
    /// Windows, where there may be no `sh`.
    Windows,
}

impl Platform {
    /// The one that this program was built for.
    pub const HERE: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };
}

/// One hook's program, as one host is to start it.
pub(super) struct Launch<'a> {
    pub event: &'a str,
    pub hook: &'a str,
    pub host: Host,
    /// `None` in settings that a team shares, where the program is looked up on PATH.
    pub folder: Option<&'a str>,
    pub platform: Platform,
}

impl Launch<'_> {
    pub fn is_shared(&self) -> bool {
        self.folder.is_none()
    }

    /// Whether these settings may be read on Windows, by their owner or by a teammate.
    pub fn may_run_on_windows(&self) -> bool {
        self.platform == Platform::Windows || self.is_shared()
    }

    pub fn program(&self) -> String {
        match (self.folder, self.platform) {
            (None, _) => self.hook.into(),
            (Some(folder), Platform::Unix) => format!("{folder}/{}", self.hook),
            // Windows takes forward slashes, and no shell takes them for escapes.
            (Some(folder), Platform::Windows) => {
                format!("{}/{}.exe", folder.replace('\\', "/"), self.hook)
            }
        }
    }

    /// Whether the host would refuse the user's command if the hook failed.
    pub fn could_stop_a_command(&self) -> bool {
        self.event == "PreToolUse"
    }

    pub fn line(&self, mut shell: Syntax) -> String {
        if shell == Syntax::Sh && self.could_stop_a_command() {
            shell = Syntax::ShNeverFailing;
        }
        let program = self.program();
        // No way of quoting suits every shell, so a path that would need it gives way to PATH.
        let takes_no_quotes = matches!(shell, Syntax::Any | Syntax::ShOrPowerShell);
        if takes_no_quotes && !program.chars().all(needs_no_quotes) {
            return shell.line(self.hook, self.host.as_str());
        }
        shell.line(&program, self.host.as_str())
    }
}

fn needs_no_quotes(c: char) -> bool {
    c.is_ascii_alphanumeric() || "/:._-".contains(c)
}

/// The shell that a line is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    /// Where the program is missing, the line does nothing.
    Sh,
    /// Where the program is missing or fails, the line says nothing and succeeds.
    ShNeverFailing,
    /// Where the program is missing, the line does nothing.
    PowerShell,
    /// Where the program is missing, the shell says so on stderr, but the line succeeds.
    ShOrPowerShell,
    /// Those two and cmd. Where the program is missing, the line fails.
    Any,
}

const POWERSHELL_QUOTES: [&str; 5] = ["'", "‘", "’", "‚", "‛"];

impl Syntax {
    fn line(self, program: &str, host: &str) -> String {
        match self {
            Self::Sh => {
                let program = shell_word(program);
                format!(
                    "if command -v {program} >/dev/null 2>&1; then exec {program} --host {host}; fi"
                )
            }
            Self::ShNeverFailing => {
                format!("{} --host {host} 2>/dev/null; exit 0", shell_word(program))
            }
            Self::PowerShell => {
                let mut program = program.to_owned();
                for quote in POWERSHELL_QUOTES {
                    program = program.replace(quote, &quote.repeat(2));
                }
                format!("try {{ & '{program}' --host {host} }} catch {{}}; exit 0")
            }
            Self::ShOrPowerShell => format!("{program} --host {host}; exit 0"),
            Self::Any => format!("{program} --host {host}"),
        }
    }

    /// The shell and the program, if `line` is exactly one that we would write.
    pub fn recognise(line: &str) -> Option<(Self, String)> {
        for shell in
            [Self::Sh, Self::ShNeverFailing, Self::PowerShell, Self::ShOrPowerShell, Self::Any]
        {
            if let Some(program) = shell.program_in(line)
                && Host::WORDS.iter().any(|host| shell.line(&program, host) == line)
            {
                return Some((shell, program));
            }
        }
        None
    }

    /// The word of `line` that stands where this shell's lines have the program.
    fn program_in(self, line: &str) -> Option<String> {
        match self {
            Self::Sh => shlex::split(line)?.into_iter().nth(3),
            Self::ShNeverFailing => shlex::split(line)?.into_iter().next(),
            Self::PowerShell => {
                let (quoted, _) = line.strip_prefix("try { & '")?.rsplit_once("' --host ")?;
                let mut program = quoted.to_owned();
                for quote in POWERSHELL_QUOTES {
                    program = program.replace(&quote.repeat(2), quote);
                }
                Some(program)
            }
            Self::ShOrPowerShell | Self::Any => {
                let (program, _) = line.split_once(' ')?;
                program.chars().all(needs_no_quotes).then(|| program.into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn on_windows(folder: &str) -> Launch<'_> {
        let platform = Platform::Windows;
        Launch {
            event: "Stop",
            hook: "stop-offer",
            host: Host::Codex,
            folder: Some(folder),
            platform,
        }
    }

    #[rstest]
    #[case(r"C:\bin", Syntax::Any, "C:/bin/stop-offer.exe --host codex")]
    #[case(r"C:\My Tools", Syntax::Any, "stop-offer --host codex")]
    #[case(r"C:\a&b", Syntax::ShOrPowerShell, "stop-offer --host codex; exit 0")]
    #[case(
        r"C:\O'Neil’s $x",
        Syntax::PowerShell,
        "try { & 'C:/O''Neil’’s $x/stop-offer.exe' --host codex } catch {}; exit 0"
    )]
    fn a_path_stays_a_path(#[case] folder: &str, #[case] shell: Syntax, #[case] line: &str) {
        assert_eq!(on_windows(folder).line(shell), line);
    }

    #[rstest]
    fn a_line_is_read_back(
        #[values(Syntax::Sh, Syntax::ShNeverFailing, Syntax::PowerShell)] shell: Syntax,
        #[values(r"C:\bin", "C:/it's ‘a’ --host $(x)")] folder: &str,
    ) {
        let launch = on_windows(folder);
        assert_eq!(Syntax::recognise(&launch.line(shell)), Some((shell, launch.program())));
    }

    #[rstest]
    fn a_line_that_does_more_is_not_ours(
        #[values(
            "stop-offer --host claude; say done",
            "x;stop-offer --host claude",
            "try { & 'x'; & 'stop-offer' --host claude } catch {}; exit 0"
        )]
        line: &str,
    ) {
        assert_eq!(Syntax::recognise(line), None);
    }
}
