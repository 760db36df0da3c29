"""Plans and refusals are recorded, and a session that is still open hears what was said in another."""

from machine import Machine, bash
from model import RATE_LIMIT, Call

PLAN = "1. Rename the lexer to scanner.\n2. Keep zebra mode working."
CORRECTION = "No: keep the old name as an alias."


class Record(Machine):
    def setUp(self):
        super().setUp()
        self.install_in_every_host()

    def write_the_plan(self, request):
        path = next(word for word in request.split() if "/.claude/plans/" in word).rstrip(".")
        return Call("Write", {"file_path": path, "content": PLAN})

    def test_a_plan_goes_to_codex_and_its_correction_comes_back(self):
        self.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
        self.open_claude("--permission-mode", "plan", "--allowedTools", "Bash")
        self.see("plan mode on")
        steps = [self.write_the_plan, Call("ExitPlanMode", {}), bash("echo two >> src/a.txt"), *[RATE_LIMIT] * 5]
        self.model.script(steps)
        self.type("Plan the renaming.")
        self.see("Would you like to proceed")
        self.press("Down", "Enter")
        self.see("429")

        self.codex("go on", "Renamed it.", sandbox="workspace-write")
        self.assert_sent(0, "Plan the renaming.", "Keep zebra mode working.", "usage limit")
        edit = Call("exec_command", {"cmd": "echo alias >> src/a.txt"})
        flags = ("resume", "--last")
        self.codex(CORRECTION, edit, "The alias is there.", sandbox="workspace-write", flags=flags)

        self.model.script(["Heard."])
        self.type("Where are we?")
        self.see("Heard.")
        self.assert_sent(0, CORRECTION, "The alias is there.")

    def test_the_reason_for_a_refusal_reaches_the_next_session(self):
        self.open_claude()
        self.see("? for shortcuts")
        self.model.script([bash("echo two >> src/a.txt"), "Understood."])
        self.type("Add a line.")
        self.see("Do you want to proceed")
        self.press("Up", "Tab")
        self.type("Never append to that file")
        self.see("Understood.")
        self.codex("go on", sandbox="workspace-write")
        self.assert_sent(0, "Never append to that file")
