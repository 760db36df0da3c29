use std::process::ExitCode;

use handoff_shared::Bundled;

/// These are embedded here, since a package of the library cannot reach files outside its folder.
const BUNDLED: Bundled = Bundled {
    skills: [
        ("handoff", include_str!("../../install/skills/handoff/SKILL.md")),
        ("handover", include_str!("../../install/skills/handover/SKILL.md")),
    ],
    rules: include_str!("../../settings-snippets/claude-permissions.json"),
};

fn main() -> ExitCode {
    handoff_shared::run_command(BUNDLED)
}
