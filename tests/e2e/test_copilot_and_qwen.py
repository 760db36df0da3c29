"""Copilot CLI and Qwen Code, from installing to uninstalling."""

import re

from machine import COPILOT, Machine
from model import Call, Using
from test_claude import DRAFT
from test_context import NOTE, SIGNAL

COMMIT = "git commit -q --allow-empty -m 'Add a lexer'"


class Loop:
    """What both do. Each says how its client is run, and what its tools are called."""

    def setUp(self):
        super().setUp()
        self.sh(f"handoff install --hooks --host {self.host}")

    def test_the_skill_saves_and_the_next_session_is_briefed(self):
        self.ask(
            "/handoff",
            *self.loading_the_skill,
            self.shell("handoff draft > ../told"),
            lambda _: self.create(self.told(r"draft to:\n  (.+)"), DRAFT),
            lambda _: self.shell(self.told(r"Then run:\n  (.+)")),
        )
        self.assert_sent(1, "Run `handoff` by its bare name")
        note = self.sh("cat $(handoff current | head -1)")
        self.assertIn(f"source_host_name: {self.host}", note)
        self.assertRegex(note, r'session_id: "[0-9a-f-]{36}"')

        self.ask("Hello.")
        self.assert_sent(0, "An earlier session left a note", "Handle raw strings")

    def told(self, pattern):
        return re.findall(pattern, (self.home / "told").read_text())[-1]

    def test_the_signals_arrive_and_the_journal_is_kept(self):
        self.write("project/Makefile", "test:\n\tfalse\nlint:\n\ttrue\n")
        steps = [self.shell(line) for line in [COMMIT, "make test", "make lint"]]
        self.ask("Commit it. Then we're done for now.", *steps, self.create("src/new.txt", "two\n"))
        self.assert_sent(0, "The user is ending the session")
        self.assert_sent(1, "is substantive")

        self.ask("Hello.")
        self.assert_sent(0, "src/new.txt", "Add a lexer", "`make test`: failed", f"`{self.host} --resume ")
        self.assertIn("`make lint`: passed", self.sh("handoff draft"))

    def test_doctor_passes_and_uninstalling_ends_it(self):
        self.assertRegex(self.sh("handoff doctor"), rf"ok .*\.{self.host}/.*: ran \d+ wired hooks")
        self.sh(f"handoff save --title T --next 'The old step'; handoff uninstall --host {self.host}")
        self.ask("Hello.")
        self.assertNotIn("The old step", self.model.turns[0])
        self.assertNotIn("Saves or resumes a handoff note", self.model.turns[0])


class Copilot(Loop, Machine):
    host, ask = "copilot", Machine.copilot
    # Only its interactive client expands a typed skill. Here the model is left to ask for it.
    loading_the_skill = (Call("skill", {"skill": "handoff"}),)

    def shell(self, line):
        return Call("bash", {"command": line, "description": "Run it"})

    def create(self, path, text):
        return Call("create", {"path": str(self.project / path), "file_text": text})

    def trust_the_project(self):
        self.write(".copilot/config.json", {"trustedFolders": [str(self.project)]})

    def test_a_check_that_outlasts_its_wait_gets_its_status(self):
        self.write("project/Makefile", "test:\n\t@sleep 33; false\n")
        self.ask("Test it.", self.shell("make test"), Call("read_bash", {"shellId": "0", "delay": 15}))
        self.assert_sent(1, "is still running")
        self.assertIn("`make test`: failed", self.sh("handoff draft"))

    def test_a_projects_claude_code_hooks_brief_it_once(self):
        self.trust_the_project()
        self.sh("handoff install --hooks --scope project; handoff save --title T --next 'The old step'")
        for wired in ["in both", "for Claude Code only"]:
            with self.subTest(wired):
                self.ask("Hello.")
                self.assertEqual(self.model.turns[0].count("An earlier session left a note"), 1)
                self.sh("handoff uninstall --host copilot")

    def test_the_user_sees_the_start_line_and_the_offer_from_a_projects_hooks(self):
        self.trust_the_project()
        self.sh("handoff uninstall; handoff install --hooks --host copilot --scope project")
        self.sh("handoff save --title T --next 'The old step'")
        self.open_terminal(COPILOT, "--allow-all")
        self.see("/ commands")
        self.model.script([self.create("src/new.txt", "two\n")])
        self.type("Add a file.")
        self.see("The old step")
        self.see("/handoff saves this work")


class Qwen(Loop, Machine):
    host, ask = "qwen", Machine.qwen
    loading_the_skill = ()

    def shell(self, line):
        return Call("run_shell_command", {"command": line, "is_background": False})

    def create(self, path, text):
        return Call("write_file", {"file_path": str(self.project / path), "content": text})

    def test_it_is_signalled_before_it_compacts_and_its_summary_is_steered(self):
        self.ask("Hello.")
        steps = [
            Using(tokens, self.shell(f"sleep 0.3; echo {n}"))
            for n, tokens in enumerate([130_000, 140_000, 164_000, 168_000])
        ]
        self.ask("Work.", *steps, Using(100, "Done."))
        self.assertEqual([turn.count(SIGNAL) for turn in self.model.turns[:4]], [0, 0, 1, 1])
        steered = ["keep the rules that the user has set" in turn for turn in self.model.turns[:5]]
        self.assertEqual(steered, [False] * 4 + [True])

    def test_only_a_subagent_whose_prompt_has_a_place_for_them_gets_the_constraints(self):
        self.write("draft.md", NOTE)
        self.sh("handoff save ~/draft.md")
        self.write(".qwen/agents/own.md", "---\nname: own\ndescription: Looks.\n---\nYou look.\n\n${hook_context}\n")
        for kind, is_told in [("own", True), ("general-purpose", False)]:
            with self.subTest(kind):
                task = {"description": "Look", "prompt": "Look.", "subagent_type": kind, "run_in_background": False}
                self.ask("Go on.", Call("agent", task))
                self.assert_sent(1, "Look.")
                told = [part in self.model.turns[1] for part in ("your task is part of", "No new crates")]
                self.assertEqual(told, [is_told, is_told])

    def test_settings_with_a_comment_are_wired_and_keep_it(self):
        self.write(".qwen/settings.json", '{\n  // mine\n  "ui": {} // also\n}\n')
        self.sh("handoff install --hooks --host qwen; handoff save --title T --next 'The old step'")
        self.ask("Hello.")
        self.assert_sent(0, "The old step")
