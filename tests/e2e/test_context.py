"""A full context and a usage limit, in the real clients. These pin the hosts' thresholds."""

import json

from machine import Machine, bash
from model import RATE_LIMIT, Call, Using
from test_claude import ANY_TOOL, DRAFT, saving

SIGNAL = "[handoff:context] This conversation"
NOTE = DRAFT + "## Current State\nStopped at the second hash mark.\n## Constraints\n- No new crates\n"
# The client writes its transcript a moment after each reply.
WAIT = "sleep 0.3"


def rounds(*tokens, step=None):
    return [Using(count, step or bash(WAIT)) for count in tokens]


class Context(Machine):
    def setUp(self):
        super().setUp()
        self.write(".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
        self.sh("handoff install --hooks --host claude --host codex --host gemini")

    def signals(self):
        return [turn.count(SIGNAL) for turn in self.model.turns]

    def two_cycles(self, point):
        """The client must compact just past `point` tokens, and not just short of it."""
        self.sh("handoff install --allow")
        low, high = point * 78 // 100, point * 82 // 100
        save = [Call("Skill", {"skill": "handoff"}), *saving(NOTE)]
        steps = [*rounds(1000, low, low, high, high), *save, *rounds(point - 3000, point + 1000)]
        steps += rounds(1000, 1000, high, high, high)
        result = self.claude("Work.", *steps, flags=["--output-format", "json"])
        self.assertEqual(json.loads(result)["permission_denials"], [])

        [(compacted_at, request)] = self.model.compactions
        self.assertEqual(compacted_at, 11)
        self.assertIn("keep the rules that the user has set", request)
        self.assert_sent(11, "was compacted", "No new crates", "second hash mark", "Handle raw strings")
        signals = self.signals()
        self.assertEqual((signals[:4], signals[5:11]), ([0] * 4, [1] * 6))
        self.assertEqual((signals[11:14], signals[15:]), ([0] * 3, [1] * 2))

    def test_the_default_model(self):
        self.two_cycles(367_000)

    def test_a_200k_model(self):
        self.env["CLAUDE_CODE_DISABLE_1M_CONTEXT"] = "1"
        self.two_cycles(167_000)

    def test_a_configured_window(self):
        self.write("project/.claude/settings.json", {"autoCompactWindow": 250_000})
        self.two_cycles(217_000)

    def test_a_window_set_with_the_command(self):
        self.claude("/autocompact 200k")
        self.two_cycles(167_000)

    def test_a_window_in_the_variable(self):
        self.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "1m"
        self.two_cycles(967_000)

    def test_with_compaction_off_there_is_no_signal(self):
        self.sh("handoff install --allow")
        self.env["DISABLE_AUTO_COMPACT"] = "1"
        self.claude("Work.", *rounds(1000, 300_000, 380_000, 380_000, 380_000))
        self.assertEqual((self.signals(), self.model.compactions), ([0] * 6, []))

    def test_without_the_rules_the_user_sees_one_line(self):
        self.model.script([*rounds(1000, 300_000, 300_000, 300_000), "All finished."])
        self.open_claude()
        self.see("shortcuts")
        self.type("Work.")
        self.see("All finished.")
        self.assertEqual(self.screen().count("will soon be compacted. /handoff saves"), 1, self.screen())
        self.assertNotIn("soon be compacted", self.model.turns[-1])

    def test_a_subagent_gets_the_constraints(self):
        self.write("draft.md", NOTE)
        self.sh("handoff save ~/draft.md")
        task = {"description": "Look", "prompt": "Look around.", "run_in_background": False}
        self.claude("Go on.", bash("handoff resume"), Call("Agent", task), flags=ANY_TOOL)
        [subagents] = [turn for turn in self.model.turns if "your task is part of" in turn]
        self.assertIn("No new crates", subagents)
        self.assertNotIn("Handle raw strings", subagents)

    def test_a_usage_limit_in_claude_code_is_recovered_in_codex(self):
        edit = Call("Write", {"file_path": str(self.project / "src/new.txt"), "content": "x"})
        self.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
        self.model.script([edit, *[RATE_LIMIT] * 5])
        self.open_claude(*ANY_TOOL)
        self.see("shortcuts")
        self.type("Work.")
        self.see("429")
        self.codex("Go on.", sandbox="workspace-write")
        self.assert_sent(0, "it was stopped by a usage limit", "Uncommitted: src/new.txt")

    def test_codex_gets_the_signal_and_its_failing_check_is_recorded(self):
        self.write("project/Makefile", "test:\n\t@false\n")
        check = Call("exec_command", {"cmd": "make test 2>/dev/null"})
        self.codex("Work.", *rounds(190_000, 200_000, 200_000, 200_000, step=check), sandbox="workspace-write")
        self.assertEqual(self.signals(), [0, 0, 0, 1, 1])
        self.assertIn("`make test`: failed", self.sh("handoff draft"))

    def test_a_subagent_of_codex_gets_the_constraints(self):
        self.write("draft.md", NOTE)
        self.sh("handoff save ~/draft.md")
        spawn = Call("multi_agent_v1.spawn_agent", {"message": "Look around."})
        self.codex("Go on.", spawn, *[Call("exec_command", {"cmd": "sleep 2"})] * 2, sandbox="workspace-write")
        self.assertIn("No new crates", next(turn for turn in self.model.turns if "your task is part of" in turn))

    def test_gemini_gets_the_signal(self):
        calls = [Call("run_shell_command", {"command": f"echo {n}"}) for n in range(3)]
        self.gemini("Work.", *map(Using, [410_000, 430_000, 430_000], calls))
        self.assertEqual(self.signals(), [0, 0, 1, 1])
