#!/bin/sh
# Plays the session of the README and the guide through the hooks, in the repository that it is run in.
# It is asked for something, edits a file, sees a test fail, and is then killed.
set -eu

send() {
    printf '{"session_id": "7c1e2a90", "cwd": ".", "hook_event_name": "%s", %s}' "$2" "$3" | "$1"
}

send session-start-reader SessionStart '"source": "startup"'
send work-recorder UserPromptSubmit '"prompt": "Make the lexer handle raw strings, then document them. Add no dependencies."'
echo 'fn lex() {}' >lex.rs
send work-recorder PostToolUse '"tool_name": "Write", "tool_input": {"file_path": "lex.rs"}'
send work-recorder PostToolUseFailure '"tool_name": "Bash", "tool_input": {"command": "cargo test"}, "error": "Exit code 101\ntest result: FAILED. 11 passed; 1 failed"'
send work-recorder SessionEnd '"reason": "other"'
