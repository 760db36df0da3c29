"""In each real client, `work-keeper` keeps before a wipe, and cannot stop the command."""

import os
import shutil

from machine import Machine, bash
from model import Call

EDIT = "echo mine >> src/a.txt"
WIPE = "git reset -q --hard"


class Keeper:
    """The tests, for a host that `run_commands` plays a turn in."""

    def setUp(self):
        super().setUp()
        self.programs = self.home / "programs"
        self.programs.mkdir()
        for program in os.scandir(os.environ["PROGRAMS"]):
            if program.is_file() and os.access(program, os.X_OK):
                shutil.copy(program, self.programs)
        self.env["PATH"] = f"{self.programs}:{os.environ['PATH']}"
        self.write(".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
        self.write(".copilot/config.json", {"trustedFolders": [str(self.project)]})
        self.write(".profile", f"PATH={self.env['PATH']}\n")
        self.sh(f"handoff install --hooks {self.wiring}")

    def test_work_made_and_wiped_in_one_turn_is_told_and_comes_back(self):
        self.run_commands(EDIT, WIPE)
        self.assert_sent(2, "[handoff:lost]", "src/a.txt", WIPE)
        self.sh("handoff restore")
        self.assertEqual(self.sh("cat src/a.txt"), "one\nmine\n")

    def test_a_keeper_that_fails_or_is_missing_stops_nothing(self):
        keeper = self.programs / "work-keeper"
        keeper.write_text("#!/bin/sh\necho >> ~/tried; echo broken >&2; exit 2\n")
        self.run_commands("touch failing")
        self.assertTrue((self.home / "tried").exists())
        keeper.unlink()
        self.run_commands("touch missing")
        self.assertEqual(self.sh("ls failing missing"), "failing\nmissing\n")


class Claude(Keeper, Machine):
    wiring = "--host claude"

    def run_commands(self, *lines):
        self.claude("Do it.", *map(bash, lines), flags=["--allowedTools", "Bash"])


class Codex(Keeper, Machine):
    wiring = "--host codex"

    def run_commands(self, *lines):
        self.codex("Do it.", *(Call("exec_command", {"cmd": line}) for line in lines), sandbox="danger-full-access")


class Gemini(Keeper, Machine):
    wiring = "--host gemini"

    def run_commands(self, *lines):
        self.gemini("Do it.", *(Call("run_shell_command", {"command": line}) for line in lines))


class Qwen(Keeper, Machine):
    wiring = "--host qwen"

    def run_commands(self, *lines):
        self.qwen("Do it.", *(Call("run_shell_command", {"command": line, "is_background": False}) for line in lines))


class Copilot(Keeper, Machine):
    wiring = "--host copilot"

    def run_commands(self, *lines):
        self.copilot("Do it.", *(Call("bash", {"command": line, "description": "Run it"}) for line in lines))


class CopilotWithClaudesHooks(Copilot):
    wiring = "--host claude --scope project"
