"""The lines that a team shares with Windows, run by the real PowerShell. It is Linux's build of it."""

import json
import subprocess

from machine import CHECKOUT, Machine


class PowerShell(Machine):
    def test_each_line_runs_its_hook_and_forgives_a_missing_one(self):
        def start_line(host):
            item = json.loads((CHECKOUT / f"settings-snippets/{host}.json").read_text())["hooks"]["SessionStart"][0]
            entry = item.get("hooks", [item])[0]
            return entry.get("commandWindows") or entry.get("powershell") or entry["command"]

        def run(line, env, session="s1"):
            start = json.dumps({"cwd": str(self.project), "session_id": session, "source": "startup"})
            argv = ["pwsh", "-NoProfile", "-Command", line]
            return subprocess.run(argv, input=start, env=env, text=True, capture_output=True, timeout=60, check=False)

        self.sh("handoff save --title T --next 'Greet in Русский'")
        for host in ["claude", "codex", "copilot"]:
            with self.subTest(host):
                # One session is briefed once, however many copies of the hook run.
                ran = run(start_line(host), self.env, session=host)
                self.assertEqual((ran.returncode, ran.stderr), (0, ""))
                self.assertIn("Greet in Русский", ran.stdout)

        without = {**self.env, "PATH": self.env["PATH"].partition(":")[2]}
        ran = run(start_line("claude"), without)
        self.assertEqual((ran.returncode, ran.stdout), (0, ""))
        # Gemini's line is of this kind too, and whatever it wrote would replace a tool's result.
        ran = run(start_line("copilot"), without)
        self.assertEqual((ran.returncode, ran.stdout, ran.stderr), (0, "", ""))
