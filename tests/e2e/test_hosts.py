"""A note passes from Claude Code to Codex, and from Codex to Gemini."""

from machine import Machine
from model import Call
from test_claude import DRAFT, saving

COMMIT = "git commit -q --allow-empty -m 'Add a lexer'"


class Hosts(Machine):
    def setUp(self):
        super().setUp()
        self.write(".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
        # Codex runs commands in a login shell, which sets PATH afresh.
        self.write(".profile", f"PATH={self.env['PATH']}\n")
        self.sh("handoff install --hooks --host claude --host codex --host gemini")

    def test_a_note_goes_round_the_hosts(self):
        self.claude("/handoff", *saving(DRAFT))

        save = "handoff draft >/dev/null && handoff save --title 'From Codex' --next 'Fuzz the lexer'"
        self.codex("$handoff", Call("exec_command", {"cmd": save}), sandbox="workspace-write")
        self.assert_sent(0, "An earlier session left a note", "Handle raw strings", "Run `handoff` by its bare name")
        # The warning shows that the sandbox was in force, and that the save got by without .git.
        self.assert_sent(1, "Saved:", "no safety copy was kept")
        self.assertIn("source_host: codex", self.sh("cat $(handoff current | head -1)"))

        self.gemini("Hello.")
        self.assert_sent(0, "An earlier session left a note", "Fuzz the lexer", "Regexes backtrack")

    def test_a_commit_signal_reaches_codex(self):
        self.codex("Commit it.", Call("exec_command", {"cmd": COMMIT}), sandbox="danger-full-access")
        self.assert_sent(1, "is substantive")

    def test_gemini_gets_the_signals_and_its_checks_are_recorded(self):
        self.write("project/Makefile", "test:\n\tfalse\nlint:\n\ttrue\n")
        steps = [Call("run_shell_command", {"command": line}) for line in [COMMIT, "make test", "make lint"]]
        self.gemini("Commit it. Then we're done for now.", *steps)
        self.assert_sent(0, "The user is ending the session")
        self.assert_sent(1, "is substantive")
        draft = self.sh("handoff draft")
        self.assertIn("`make test`: failed", draft)
        self.assertIn("`make lint`: passed", draft)

    def test_gemini_is_briefed_after_clear(self):
        self.sh("handoff save --title Before --next 'The old step'")
        self.open_terminal(*self.gemini_command())
        self.see("The old step [session-start-reader]")
        self.sh("handoff save --title After --next 'The new step'")
        self.type("/clear")
        self.see("The new step")
        self.model.script(["Understood."])
        self.type("Hello.")
        self.see("Understood.")
        self.assert_sent(0, "An earlier session left a note", "The new step")
