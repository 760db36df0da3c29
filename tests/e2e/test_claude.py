"""The whole loop, in the real Claude Code."""

import json
import re
import threading

from machine import CHECKOUT, CLAUDE, Machine, bash
from model import Call

DRAFT = "# Lexer\n## Next Actions\n1. Handle raw strings\n## What not to repeat\n- Regexes backtrack\n"
COMMIT = bash("git commit -q --allow-empty -m 'Add a lexer'")
ANY_TOOL = ["--allowedTools", "Bash,Write"]


def saving(draft):
    """The steps of a model that follows the skill, using the path and command that it is given."""
    return [
        bash("handoff draft"),
        lambda sent: Call("Write", {"file_path": re.findall(r"draft to:\n  (.+)", sent)[-1], "content": draft}),
        lambda sent: bash(re.findall(r"Then run:\n  (.+)", sent)[-1]),
    ]


def in_powershell(step):
    """The same step of `saving`, for a Claude Code whose shell tool is PowerShell."""

    def answer(sent):
        call = step(sent) if callable(step) else step
        return call._replace(tool="PowerShell") if call.tool == "Bash" else call

    return answer


class Loop:
    skill, flags = "/handoff", ()

    def test_a_commit_signal_reaches_the_model(self):
        self.claude("Commit it.", COMMIT, flags=[*self.flags, *ANY_TOOL])
        self.assert_sent(1, "is substantive")

    def test_the_powershell_tool_is_matched_recorded_and_allowed(self):
        self.env["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
        self.write("project/src/Makefile", "test:\n\tfalse\n")
        steps = map(in_powershell, [COMMIT, bash("Set-Location .\\src; make test")])
        self.claude("Commit it.", *steps, flags=[*self.flags, "--allowedTools", "PowerShell"])
        self.assert_sent(1, "is substantive")
        flags = [*self.flags, "--output-format", "json"]
        result = self.claude(self.skill, *map(in_powershell, saving(DRAFT)), flags=flags)
        self.assertEqual(json.loads(result)["permission_denials"], [])
        self.assertRegex(self.sh("handoff show"), "cd src && make test.*failed")

    def test_the_skill_saves_with_no_permission_and_the_next_session_is_briefed(self):
        for folder in [".", "src"]:
            with self.subTest(folder):
                flags = [*self.flags, "--output-format", "json"]
                result = self.claude(
                    self.skill, *saving(DRAFT.replace("Lexer", f"In {folder}")), flags=flags, cwd=folder
                )
                self.assertEqual(json.loads(result)["permission_denials"], [])
                self.assertIn("source_host: claude", self.sh("cat $(handoff current | head -1)"))
                self.claude("Hello.", flags=self.flags)
                self.assert_sent(0, "An earlier session left a note", f'"In {folder}"', "Handle raw strings", "intact")


class Wired(Loop, Machine):
    def setUp(self):
        super().setUp()
        self.sh("handoff install --hooks")

    def test_without_the_skill_the_same_steps_are_denied(self):
        result = self.claude("Save.", bash("handoff draft"), flags=["--output-format", "json"])
        self.assertEqual(len(json.loads(result)["permission_denials"]), 1)

    def test_handover_starts_a_log(self):
        self.claude("/handover", bash("handoff draft --prefer-store log"), *saving(DRAFT)[1:])
        self.sh("handoff lint RepoHandover.md")

    def test_with_the_rules_a_wrap_up_phrase_saves_without_a_prompt(self):
        self.sh("handoff install --allow")
        self.claude("OK, we're done for now.", Call("Skill", {"skill": "handoff"}), *saving(DRAFT))
        self.assert_sent(0, "[handoff:wrap-up] The user is ending the session")
        self.assertIn("Lexer", self.sh("handoff current"))

    def test_with_the_rules_an_update_is_one_call_that_asks_for_nothing(self):
        self.sh("handoff install --allow; handoff save --title Lexer --next 'Handle raw strings' --next 'Add tests'")
        update = bash("handoff save --amend --done 1 --decision 'Raw strings are r\"…\", as in Rust'")
        result = self.claude("Go on.", update, flags=["--output-format", "json"])
        self.assert_sent(0, "`handoff save --amend`", "1. Handle raw strings")
        self.assertEqual(json.loads(result)["permission_denials"], [])
        self.claude("Go on.")
        self.assert_sent(0, "1. Add tests", "as in Rust")

    def test_the_hooks_add_no_request_and_leave_the_answer_alone(self):
        def run():
            return self.claude("Work.", bash("echo x >> src/a.txt"), COMMIT, "42", flags=ANY_TOOL), self.model.requests

        wired = run()
        self.sh("handoff uninstall")
        self.assertEqual(wired, run())
        self.assertEqual(wired[0], "42\n")

    def test_a_killed_session_is_recovered(self):
        self.write("project/Makefile", "test:\n\t@echo 2 failed; false\n")
        stuck, killed = threading.Event(), threading.Event()
        edit = Call("Write", {"file_path": str(self.project / "src/new.txt"), "content": "x"})
        self.model.script([edit, bash("make test"), lambda _: (stuck.set(), killed.wait(), "Too late.")[-1]])
        with self.start(CLAUDE, "-p", "Work.", *ANY_TOOL) as client:
            stuck.wait(60)
            client.kill()
        killed.set()
        self.claude("Hello.")
        self.assert_sent(0, "Uncommitted: src/new.txt", "`make test`: failed (2 failed)")

    def test_wiped_work_is_told_of_and_comes_back(self):
        self.write("project/src/a.txt", "the user's\n")
        edit = Call("Write", {"file_path": str(self.project / "src/new.txt"), "content": "the agent's\n"})
        self.claude("Work.", edit, flags=ANY_TOOL)
        self.claude("Tidy up.", bash("git reset --hard; git clean -fdx"), flags=["--continue", *ANY_TOOL])
        self.assert_sent(1, "[handoff:lost]", "src/a.txt, src/new.txt", "handoff restore", "only if they say so")
        self.assertEqual(self.sh("git status -s"), "")
        self.sh("handoff install --allow")
        result = self.claude("Hello.", bash("handoff restore"), flags=["--output-format", "json"])
        self.assertNotIn("Uncommitted work has gone", self.model.turns[0])
        self.assertEqual(len(json.loads(result)["permission_denials"]), 1)
        self.sh("handoff restore")
        self.assertEqual(self.sh("cat src/a.txt src/new.txt"), "the user's\nthe agent's\n")

    def test_compaction_brings_back_a_dead_end_from_two_rounds_earlier(self):
        self.claude("Hello.")
        self.write("draft.md", DRAFT)
        self.sh("handoff save ~/draft.md; for n in 2 3; do handoff save --title Round$n --next Step$n; done")
        self.claude("/compact", flags=["--continue"])
        self.claude("Go on.", flags=["--continue"])
        self.assert_sent(0, "The conversation was compacted", "Regexes backtrack")
        self.assertNotIn("Step3", self.model.turns[0])

    def edit_and_commit(self):
        write = Call("Write", {"file_path": str(self.project / "src/lexer.txt"), "content": "tokens\n"})
        return [write, bash("git add -A; git commit -qm 'Add a lexer'"), "Committed."]

    def review(self):
        self.sh("echo reviewed >> src/lexer.txt; git commit -qam 'Address review'")

    def assert_told_of_the_review_once(self):
        self.assertEqual(self.model.turns[-1].count("someone else has changed the repository"), 1)
        self.assert_sent(-1, '"Address review" changed src/lexer.txt.')

    def test_a_session_that_is_resumed_or_forked_hears_once_of_a_commit_to_its_file(self):
        self.claude("Write a lexer.", *self.edit_and_commit(), flags=ANY_TOOL)
        self.review()
        for flags in [["--continue", "--fork-session"], ["--continue"], ["--continue"]]:
            self.claude("What next?", "Tests.", flags=flags)
            self.assert_told_of_the_review_once()

    def test_a_session_that_is_left_open_hears_of_it_once(self):
        self.model.script(self.edit_and_commit())
        self.open_claude(*ANY_TOOL)
        self.type("Write a lexer.")
        self.see("When you finish, /handoff saves this work for next time.")
        self.review()
        for prompt, answer in [("What next?", "Add tests."), ("And then?", "Release it.")]:
            self.model.script([answer])
            self.type(prompt)
            self.see(answer)
            self.assert_told_of_the_review_once()

    def test_the_user_sees_the_start_line_and_the_offer(self):
        self.sh("handoff save --title Lexer --next 'Handle raw strings'")
        self.model.script([COMMIT, "Committed."])
        self.open_claude(*ANY_TOOL)
        self.see("the work is intact. Next: Handle raw strings")
        self.type("Commit it.")
        self.see("When you finish, /handoff saves this work for next time.")
        self.assertNotIn("saves this work", self.model.turns[-1])


class Teammate(Machine):
    def test_without_the_programs_a_projects_hooks_show_no_error(self):
        self.sh("handoff install --hooks --scope project")
        self.env["PATH"] = self.env["PATH"].partition(":")[2]
        self.model.script([COMMIT, "Committed."])
        self.open_claude(*ANY_TOOL)
        self.see("for shortcuts")
        self.type("Commit it.")
        self.see("Committed.")
        self.assertNotRegex(self.screen() + self.model.turns[-1], "hook error|: not found|command not found")


class Plugin(Loop, Machine):
    skill = "/handoff:handoff"

    def setUp(self):
        super().setUp()
        self.succeed(CLAUDE, "plugin", "marketplace", "add", CHECKOUT)
        self.succeed(CLAUDE, "plugin", "install", "handoff@handoff")

    def test_the_manifests_are_valid(self):
        for folder in [CHECKOUT, CHECKOUT / "install"]:
            self.assertIn("passed", self.succeed(CLAUDE, "plugin", "validate", "--strict", folder))

    def test_missing_programs_are_mentioned_once(self):
        self.env["PATH"] = self.env["PATH"].partition(":")[2]
        flags = ["--output-format", "stream-json", "--verbose"]
        told = ["so the plugin is idle" in self.claude("Hello.", flags=flags) for _ in range(2)]
        self.assertEqual(told, [True, False])

    def test_the_allow_rules_cover_its_skill(self):
        self.sh("handoff install --allow; rm -r ~/.claude/skills")
        self.claude("OK, we're done for now.", Call("Skill", {"skill": "handoff:handoff"}), *saving(DRAFT))
        self.assertIn("Lexer", self.sh("handoff current"))

    def test_doctor_notices_the_plugin_beside_the_settings(self):
        self.assertIn("wired twice", self.sh("handoff install --hooks; handoff doctor"))
