"""`handoff go` in a terminal, with each real client."""

import shlex

from machine import CLAUDE, CODEX, COPILOT, Machine, bash, wait_for
from model import Call

LEXER = "Make the lexer handle raw strings."
LOGO = "Draw a logo for the site."


class Go(Machine):
    def setUp(self):
        super().setUp()
        # The two tasks share a worktree, and `go` is typed in another.
        self.sh("git worktree add -q ../side")
        self.main, self.project = self.project, self.home / "side"
        self.env["PATH"] = f"{self.home}/bin:{self.env['PATH']}"
        self.install_in_every_host()
        self.prepare_claude()
        self.clients = {
            "claude": [CLAUDE],
            "codex": [CODEX, "--dangerously-bypass-hook-trust"],
            "gemini": self.gemini_command(),
            "copilot": [COPILOT, "--allow-all"],
            "qwen": self.qwen_command(),
        }
        for name, command in self.clients.items():
            self.write(f"bin/{name}", f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
            (self.home / "bin" / name).chmod(0o755)
        self.open_terminal("sleep", "900")
        self.tmux("set-option", "-g", "remain-on-exit", "on")

    def go(self, *arguments, keys=()):
        """Returns once the model has had its first request."""
        trusted = f'[projects."{self.project}"]\ntrust_level = "trusted"\n'
        self.configure_codex(trusted + trusted.replace(str(self.project), str(self.main)))
        self.model.script(["Going on."])
        self.tmux("new-window", "-c", self.main, "handoff", "go", *arguments)
        try:
            if keys:
                self.see("Go on with")
                self.press(*keys)
            wait_for(lambda: self.model.turns, self.screen)
            self.see("Going on.")
            self.assertEqual(self.tmux("display-message", "-p", "#{pane_current_path}").strip(), str(self.project))
        finally:
            self.tmux("kill-window")

    def leave_two_tasks(self):
        for request, file in [(LEXER, "lex.rs"), (LOGO, "logo.svg")]:
            self.copilot(request, Call("bash", {"command": f"echo x > {file}", "description": "d"}))

    def assert_leads_with_the_lexer(self):
        latest = self.model.turns[0].rpartition("<handoff-note>")[2].partition("</handoff-note>")[0]
        self.assertIn(f"User: {LEXER}", latest)
        self.assertNotIn(f"User: {LOGO}", latest)

    def test_a_new_session_in_each_host_is_told_of_the_chosen_task(self):
        self.leave_two_tasks()
        for host in self.clients:
            with self.subTest(host):
                self.go("side:make-the-lexer", "--in", host, "--fresh")
                self.assert_leads_with_the_lexer()

    def test_the_picker_starts_what_is_chosen(self):
        self.leave_two_tasks()
        self.go("--fresh", keys=["Down", "Enter"])
        self.assert_leads_with_the_lexer()

    def test_each_host_reopens_its_own_session(self):
        write = "echo x >> lex.rs"
        shell = Call("run_shell_command", {"command": write, "is_background": False})
        hosts = {
            "claude": lambda ask: self.claude(ask, bash(write), flags=["--allowedTools", "Bash"]),
            "codex": lambda ask: self.codex(ask, Call("exec_command", {"cmd": write}), sandbox="workspace-write"),
            "copilot": lambda ask: self.copilot(ask, Call("bash", {"command": write, "description": "d"})),
            "qwen": lambda ask: self.qwen(ask, shell),
        }
        for host, ask in hosts.items():
            with self.subTest(host):
                ask(f"Lex as {host} would.")
                self.go("side", "--", "--help me; $(false)")
                # The command is in the session's own history, and in no briefing.
                self.assert_sent(0, f"Lex as {host} would.", write, "--help me; $(false)")
                self.sh("git add -A; git commit -qm lexed; git -C ../project merge -q side")

    def test_gemini_reopens_its_session_with_no_prompt(self):
        write = "echo x >> lex.rs"
        self.gemini(LEXER, Call("run_shell_command", {"command": write}))
        self.tmux("new-window", "-c", self.main, "handoff", "go", "side")
        self.see("Function Response")
        self.model.script(["Going on."])
        self.type("Go on.")
        self.see("Going on.")
        self.assert_sent(0, LEXER, write)
