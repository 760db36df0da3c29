//! How a host is started in a terminal.

use crate::model::SessionId;

pub struct CommandLine {
    pub program: &'static str,
    /// The word before the id of a session that is to be reopened.
    pub(super) resume: &'static str,
    /// The option that takes a first prompt, unless that is an argument of its own.
    pub(super) prompt_option: Option<&'static str>,
    /// Whether a session that is reopened with a prompt still has its history.
    pub resumes_with_a_prompt: bool,
}

impl CommandLine {
    pub(super) const fn new(program: &'static str, prompt_option: Option<&'static str>) -> Self {
        Self { program, resume: "--resume", prompt_option, resumes_with_a_prompt: true }
    }

    /// The program and its arguments. The prompt cannot pass for an option or a subcommand.
    pub fn words(&self, reopened: Option<&SessionId>, prompt: Option<&str>) -> Vec<String> {
        let mut words = vec![self.program.to_owned()];
        words.extend(reopened.into_iter().flat_map(|id| [self.resume.into(), id.to_string()]));
        if let Some(prompt) = prompt {
            let space =
                if self.prompt_option.is_some() && prompt.starts_with('-') { " " } else { "" };
            words.extend([self.prompt_option.unwrap_or("--").into(), format!("{space}{prompt}")]);
        }
        words
    }
}
