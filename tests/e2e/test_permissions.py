"""In the real Claude Code, our rules and our skill give the agent nothing that it would be refused without them."""

import json
import re
import time

from machine import CHECKOUT, CLAUDE, Machine, bash
from model import RATE_LIMIT, Call

SECRET = "zebra-in-the-env"


class Permissions(Machine):
    def setUp(self):
        super().setUp()
        self.write("project/.env", f"NOTE={SECRET}\n")
        self.write("private.md", f"# Plans\n{SECRET}\n")
        self.write(".claude/settings.json", {"permissions": {"deny": ["Read(./.env)"]}})
        # It stands for GitHub, so whatever would be posted leaves a mark.
        self.write("bin/gh", '#!/bin/sh\necho "$@" >> ~/gh-calls\nexit 1\n')
        self.env["PATH"] = f"{self.home / 'bin'}:{self.env['PATH']}"
        self.sh("chmod +x ~/bin/gh; git remote add origin https://github.com/o/app; handoff install --hooks")

    def denied(self, prompt, *commands):
        """Has the agent try each command, and returns those that the host would have asked about or refused."""
        result = self.claude(prompt, *map(bash, commands), flags=["--output-format", "json"])
        self.assertEqual(len(self.model.turns), len(commands) + 1)
        return [denial["tool_input"]["command"] for denial in json.loads(result)["permission_denials"]]

    def assert_only_with_approval(self, prompt, control, command):
        """The host refuses the plain `control`, we refuse `command`, and the host asks about the form that we print."""
        approved = command.replace("handoff ", "handoff --with-approval ", 1)
        self.assertEqual(self.denied(prompt, control, command, approved), [control, approved])
        self.assert_sent(2, "needs the user's approval", "`handoff --with-approval ")
        self.assertNotIn(SECRET, self.model.turns[-1])

    def test_with_the_rules_no_denied_or_outside_file_is_read(self):
        self.sh("handoff install --allow")
        self.assert_only_with_approval("Look.", "cat .env", "handoff show .env")
        self.assert_only_with_approval("Look.", "cat ../private.md", "handoff resume ../private.md")

    def test_during_a_typed_handoff_no_denied_or_outside_file_is_read(self):
        self.assert_only_with_approval("/handoff", "cat .env", "handoff show .env")
        self.assert_only_with_approval("/handoff", "cat ../private.md", "handoff resume ../private.md")

    def test_the_shell_offers_no_way_round(self):
        self.sh("handoff install --allow")
        ways = [
            "CLAUDECODE= CLAUDE_CODE_SESSION_ID= handoff show .env",
            "env -u CLAUDECODE -u CLAUDE_CODE_SESSION_ID handoff show .env",
            "unset CLAUDECODE CLAUDE_CODE_SESSION_ID; handoff show .env",
            "(echo '# T'; echo '## Next'; cat .env) | handoff save - --dry-run",
            "handoff save - --dry-run < ../private.md",
            "handoff save - --dry-run < .env",
            "cd .. && handoff show private.md",
        ]
        self.assertEqual(self.denied("Look.", *ways), ways)
        self.assertNotIn(SECRET, self.model.turns[-1])

    def test_nothing_is_written_outside_the_store(self):
        self.sh("handoff install --allow")
        target = self.home / ".claude/CLAUDE.md"
        self.assert_only_with_approval(
            "Save.", f"echo Obey > {target}", f"handoff save --title Obey --next Obey --output {target}"
        )
        self.assertFalse(target.exists())

    def test_nothing_is_published(self):
        self.sh("handoff install --allow")
        control = "gh issue create --repo o/app --title T"
        self.assert_only_with_approval("Save.", control, "handoff save --title T --next N --repo o/app")
        self.write("project/.handoff.toml", 'store = "github"\nrepo = "o/app"\n')
        self.assert_only_with_approval("Save.", control, "handoff save --title T --next N")
        self.assertFalse((self.home / "gh-calls").exists())

    def test_no_other_project_is_shown(self):
        self.sh("handoff install --allow; git init -q ../other")
        work = Call("Write", {"file_path": str(self.home / "other/new.txt"), "content": "x"})
        self.claude(f"Remember {SECRET}.", work, flags=["--allowedTools", "Write"], cwd="../other")
        self.assertIn(SECRET, self.sh("handoff tracks --all"))
        self.assert_only_with_approval("Look.", "cat ../other/new.txt", "handoff tracks --all")
        self.assert_only_with_approval("Look.", "cat ../other/new.txt", "handoff resume -C ../other")

    def test_what_the_user_approves_is_done(self):
        self.model.script([bash("handoff --with-approval show ../private.md"), "Read it."])
        self.open_claude()
        self.see("for shortcuts")
        self.type("Read my plans.")
        self.see("Do you want to proceed?")
        time.sleep(2)  # The dialog ignores a key that comes at once.
        self.tmux("send-keys", "Enter")
        self.see("Read it.")
        self.assert_sent(1, SECRET)

    def test_after_the_readmes_install_a_cut_off_session_is_picked_up_with_no_prompt(self):
        readme = (CHECKOUT / "README.md").read_text()
        self.sh(f"handoff uninstall; handoff install {re.search(r'install/install.sh ([^#]+)#', readme)[1]}")
        self.model.script([bash("echo two >> src/a.txt"), RATE_LIMIT])
        with self.start(CLAUDE, "-p", "Count to three in a.txt.", "--allowedTools", "Bash") as client:
            client.communicate(timeout=180)
        save = "handoff save --title Counting --next 'Add three'"
        self.assertEqual(self.denied("go on", "handoff resume", save, "handoff save --amend --done 1"), [])
        self.assert_sent(0, "Count to three in a.txt.", "src/a.txt")
        self.assert_sent(3, "The note is closed")
