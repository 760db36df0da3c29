"""What was asked in one real client reaches the next, with no note."""

import json
import os
import signal

from machine import CODEX, COPILOT, Machine, bash, wait_for
from model import Call

REQUEST = "Rename the lexer to scanner, and add no dependencies."
CORRECTION = "No: keep the old name as an alias."
OPTIONS = [{"label": "nom", "description": "A library"}, {"label": "By hand", "description": "No library"}]
QUESTION = {"question": "Which parser?", "header": "Parser", "options": OPTIONS}


class NoNote(Machine):
    def setUp(self):
        super().setUp()
        self.install_in_every_host()

    def recorded(self):
        return json.loads(self.sh("handoff resume --json || true"))

    def test_claude_is_killed_in_mid_turn_and_codex_is_sent_the_request_and_the_correction(self):
        self.open_claude("--allowedTools", "Bash")
        self.see("? for shortcuts")
        self.model.script(["Renamed it.", bash("echo two >> src/a.txt"), bash("touch ../working; sleep 30")])
        self.type(REQUEST)
        self.see("Renamed it.")
        self.type(CORRECTION)
        wait_for((self.home / "working").exists, self.screen)
        self.tmux("set-option", "remain-on-exit", "on")
        os.killpg(int(self.tmux("display-message", "-p", "#{pane_pid}")), signal.SIGKILL)

        self.codex("go on", Call("exec_command", {"cmd": "handoff resume"}), sandbox="workspace-write")
        self.assert_sent(0, "[handoff:briefing]", REQUEST, CORRECTION, "Uncommitted: src/a.txt")
        self.assert_sent(1, "- Agent: Renamed it.")
        self.assertEqual(self.recorded()["requests"], [REQUEST, CORRECTION, "go on"])

    def test_each_hosts_prompt_and_reply_reach_the_next_host(self):
        hosts = {
            "codex": lambda *steps: self.codex(*steps, sandbox="workspace-write"),
            "gemini": self.gemini,
            "copilot": self.copilot,
            "qwen": self.qwen,
        }
        before = None
        for name, ask in [*hosts.items(), ("codex again", hosts["codex"])]:
            with self.subTest(name):
                ask(f"Why is the build slow under {name}?", f"The cause, says {name}, is the linker.")
                if before:
                    self.assert_sent(0, "The latest task", f"slow under {before}?")
                recorded = self.recorded()
                self.assertEqual(recorded["requests"], [f"Why is the build slow under {name}?"])
                self.assertFalse(recorded["unfinished"])
                reply = None if name == "copilot" else f"The cause, says {name}, is the linker."
                self.assertEqual(recorded["last_reply"], reply)
                before = name

    def test_what_a_copilot_subagent_does_is_its_sessions_work(self):
        task = Call("task", {"agent_type": "general-purpose", "prompt": "A brief", "description": "d", "name": "n"})
        create = Call("create", {"path": str(self.project / "src/new.txt"), "file_text": "two\n"})
        self.copilot(REQUEST, task, create, "Created.", "Done.")
        recorded = self.recorded()
        self.assertEqual((recorded["requests"], recorded["other_work"]), ([REQUEST], []))
        self.assertIn("Uncommitted: src/new.txt", recorded["unsaved"])

    def answer_and_leave(self, ready, question, leave):
        """Plays a turn with a question in the open client, and leaves it with that command."""
        self.see(ready)
        self.model.script([question, "Understood."])
        self.type(REQUEST)
        self.see("By hand")
        self.press_enter_until("Understood.")
        self.tmux("set-option", "remain-on-exit", "on")
        self.type(leave)
        state = self.home / ".local/state/handoff"
        states = "sessions-v1/*/*/state.json"
        wait_for(lambda: any('"has_ended":true' in it.read_text() for it in state.glob(states)), self.screen)
        recorded = self.recorded()
        self.assertEqual(recorded["requests"], [REQUEST])
        self.assertEqual(recorded["answers"], [{"question": "Which parser?", "answer": "nom"}])

    def test_claudes_answers_and_ending(self):
        self.open_claude()
        question = Call("AskUserQuestion", {"questions": [{**QUESTION, "multiSelect": False}]})
        self.answer_and_leave("? for shortcuts", question, "/clear")

    def test_codexs_answers_and_ending(self):
        asks = "[features]\ndefault_mode_request_user_input = true\n"
        self.configure_codex(f'{asks}[projects."{self.project}"]\ntrust_level = "trusted"\n')
        self.open_terminal(CODEX, "--dangerously-bypass-hook-trust")
        question = Call("request_user_input", {"questions": [{**QUESTION, "id": "parser"}]})
        self.answer_and_leave("scripted", question, "/quit")

    def test_codex_has_no_complaint_about_the_wiring(self):
        self.configure_codex()
        with self.start(CODEX, "exec", "--dangerously-bypass-hook-trust", "Hello.") as codex:
            said = codex.communicate(timeout=180)[1]
        self.assertIn("SessionStart", said)
        self.assertNotIn("hooks.json", said)

    def test_geminis_answers_and_ending(self):
        self.open_terminal(*self.gemini_command())
        question = Call("ask_user", {"questions": [{**QUESTION, "type": "choice"}]})
        self.answer_and_leave("Type your message", question, "/quit")

    def test_copilots_answers_and_ending(self):
        self.open_terminal(COPILOT, "--allow-all")
        form = {"properties": {"parser": {"type": "string", "enum": ["nom", "By hand"]}}}
        question = Call("ask_user", {"message": "Which parser?", "requestedSchema": form})
        self.answer_and_leave("/ commands", question, "/exit")

    def test_qwens_answers_and_ending(self):
        self.open_terminal(*self.qwen_command())
        question = Call("ask_user_question", {"questions": [{**QUESTION, "multiSelect": False}]})
        self.answer_and_leave("Type your message", question, "/quit")
