//! Reads a test's script as plain commands where it can, so that those need no shell. The tests
//! that use only such scripts run on Windows as it comes. The rest need Git Bash's `sh` on PATH.

/// A program with its arguments, and the variables that are set for it.
pub struct Plain {
    pub variables: Vec<(String, String)>,
    pub program: String,
    pub arguments: Vec<String>,
}

/// `None` unless the script only runs git and our programs, one after another.
pub fn plain_commands(script: &str) -> Option<Vec<Plain>> {
    if script.contains(|c| "|&<>$`(){}[]*?~#!\n".contains(c)) {
        return None;
    }
    let mut commands = Vec::new();
    for command in script.split(';') {
        let mut words = shlex::split(command)?.into_iter().peekable();
        let mut variables = Vec::new();
        while let Some(assignment) = words.next_if(|word| word.contains('=')) {
            let (name, value) = assignment.split_once('=')?;
            variables.push((name.into(), value.into()));
        }
        let program = words.next()?;
        let is_known = program == "git"
            || program.ends_with("handoff")
            || crate::world::HOOKS.contains(&&*program);
        if !is_known {
            return None;
        }
        commands.push(Plain { variables, program, arguments: words.collect() });
    }
    Some(commands)
}
