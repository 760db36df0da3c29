"""Where one host behaves unlike the others."""

import os
import signal
from pathlib import Path

from machine import CODEX, COPILOT, Machine, wait_for
from model import Call


class Quirks(Machine):
    def setUp(self):
        super().setUp()
        self.install_in_every_host()

    def say(self, prompt, *steps):
        self.model.script([*steps, f"Heard {len(prompt)}."])
        self.type(prompt)
        self.see(f"Heard {len(prompt)}.")

    def test_copilot_hears_of_a_goodbye_and_a_loss_at_one_prompt(self):
        self.sh("echo hours of work >> src/a.txt")
        self.open_terminal(COPILOT, "--allow-all")
        self.see("/ commands")
        self.say("Look at it.")
        self.sh("git checkout -q .")
        self.say("I'm done for today.")
        self.assert_sent(0, "[handoff:lost]", "[handoff:wrap-up] The user")

    def test_a_check_that_typing_sent_to_copilots_background_gets_its_status(self):
        self.write("project/Makefile", "test:\n\t@touch ../began; sleep 8; false\nlint:\n\t@touch ../began; sleep 8\n")
        self.open_terminal(COPILOT, "--allow-all")
        self.see("/ commands")
        for target, outcome in [("test", "failed"), ("lint", "passed")]:
            with self.subTest(target):
                self.model.script([Call("bash", {"command": f"make {target}", "description": "d"})])
                self.type(f"Run {target}.")
                wait_for((self.home / "began").exists, self.screen)
                (self.home / "began").unlink()
                self.type(f"And be quick with {target}.")
                line = f"`make {target}`: {outcome}"
                wait_for(lambda line=line: line in self.sh("handoff draft"), lambda: self.model.turns[-1][-900:])
                self.assert_sent(1, "moved to background")

    def test_gemini_hears_what_moved_at_the_first_prompt_after_a_resume(self):
        self.gemini("Add a line.", Call("run_shell_command", {"command": "echo two >> src/a.txt"}))
        self.sh("echo three >> src/a.txt; git commit -qam 'Review by a teammate'")
        self.open_terminal(*self.gemini_command(), "--resume", "latest")
        self.see("Function Response")
        self.say("Go on.")
        self.assert_sent(0, "[handoff:moved]", "Review by a teammate")

    def test_geminis_prompt_goes_when_our_programs_cannot_run(self):
        self.sh(f"mkdir ~/broken; cp {os.environ['PROGRAMS']}/*-* {os.environ['PROGRAMS']}/handoff ~/broken")
        self.sh("~/broken/handoff install --hooks --host gemini")
        for program in self.home.glob("broken/*-*"):
            program.write_bytes(b"\x7fELF\0")
        self.gemini("Does this get through?")
        self.assert_sent(0, "Does this get through?")

    def end_the_daemon(self):
        """Ends only what was started with this test's home."""
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if f"HOME={self.home}".encode() in (process / "environ").read_bytes().split(b"\0"):
                    os.kill(int(process.name), signal.SIGKILL)
            except OSError:
                continue

    def test_codexs_ordinary_client_runs_the_hooks_in_its_daemon(self):
        self.addCleanup(self.end_the_daemon)
        self.configure_codex(f'[projects."{self.project}"]\ntrust_level = "trusted"\n')
        self.sh("handoff save --title T --next 'The old step'")
        self.open_terminal(CODEX)
        self.see("Trust all")
        self.press("Down", "Enter")
        self.see("scripted")
        self.say("Add a line.", Call("exec_command", {"cmd": "echo two >> src/a.txt"}))
        self.assert_sent(0, "The old step")
        self.assertIn("Uncommitted: src/a.txt", self.sh("handoff resume || true"))

        # The daemon has the first launch's environment, so only a setting can turn the hooks off.
        for turn_off, is_briefed in [("export HANDOFF_DISABLE=1", True), ("echo enabled=false > .handoff.toml", False)]:
            with self.subTest(turn_off):
                self.tmux("new-window", f"{turn_off}; exec {CODEX}")
                self.see("scripted")
                self.say("Hello.")
                self.assertEqual("The old step" in self.model.turns[0], is_briefed)
