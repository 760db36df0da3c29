"""The github store, through the real gh, against an emulator of GitHub's REST API."""

import json
import socket

from machine import MODULES, Machine, wait_for

PORT = 4001
SEED = {
    "tokens": {"test-token": {"login": "team", "scopes": ["repo"]}},
    "github": {"users": [{"login": "team"}], "repos": [{"owner": "team", "name": "app"}]},
}


def is_listening():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


class GitHub(Machine):
    def setUp(self):
        super().setUp()
        self.write("seed.json", SEED)
        flags = ["--service", "github", "--port", str(PORT), "--seed", self.home / "seed.json"]
        emulator = self.enterContext(self.start(MODULES / ".bin/emulate", "start", *flags, cwd=".."))
        self.addCleanup(emulator.kill)
        wait_for(is_listening, lambda: "the emulator")
        # gh speaks plain HTTP to this one host name, and the emulator takes it as a proxy.
        self.env.update(GH_HOST="github.localhost", HTTP_PROXY=f"http://127.0.0.1:{PORT}", GH_TOKEN="test-token")
        self.env.update(GH_NO_UPDATE_NOTIFIER="1", GH_TELEMETRY="0")
        self.write("project/.handoff.toml", 'store = "github"\nrepo = "team/app"\n')
        self.sh("git remote add origin http://github.localhost/team/app; git add -A; git commit -qm settings")

    def test_a_chain_from_a_hand_written_issue_to_a_second_clone(self):
        self.assertIn("gh label create handoff", self.sh("! handoff tracks 2>&1"))
        self.sh("gh api repos/team/app/labels -f name=handoff")
        self.sh("gh api repos/team/app/issues -f title='By hand' -f body='The zebra flag breaks the build.'")
        self.sh("handoff adopt 1 --track lexer")
        self.sh("echo 'Second round.' | handoff new --track lexer --title Two --body-file -")
        self.sh("echo two >> src/a.txt; handoff save --track lexer --title Three --next 'Fuzz it'")

        found = json.loads(self.sh("handoff chain --grep zebra --json"))
        self.assertEqual([(round["number"], round["state"]) for round in found], [(1, "closed")])
        self.assertIn("already links", self.sh("handoff link --new 3 --previous 2"))
        self.assertEqual(self.sh("gh api repos/team/app/issues/2/comments --jq '.[].body'"), "Continued in #3.\n")

        self.sh("git clone -q . ../second; git -C ../second remote set-url origin http://github.localhost/team/app")
        resumed = json.loads(self.sh("! handoff resume --history 2 --json", cwd="../second"))
        self.assertEqual([resumed[key] for key in ["round", "next", "work"]], [3, "Fuzz it", "missing"])
        self.assertEqual([round["title"] for round in resumed["history"]], ["Two", "By hand"])

        self.sh("handoff close; handoff save --track lexer --title Four --next More")
        self.assertEqual(json.loads(self.sh("handoff current --json"))["round"], 4)

    def test_status_says_in_one_line_that_pull_requests_need_a_login(self):
        del self.env["GH_TOKEN"], self.env["GH_HOST"]
        self.sh("git rm -q .handoff.toml; git commit -qm local; git remote set-url origin https://github.com/team/app")
        self.sh("git switch -qc lexer; git update-ref refs/remotes/origin/lexer HEAD; git branch -qu origin/lexer")
        self.sh("handoff save --title T --next N")
        self.assertEqual(self.sh("handoff status 2>&1").count("gh auth login"), 1)
        self.assertEqual(json.loads(self.sh("handoff status --json"))[0]["pull_request"]["state"], "unknown")

    def test_being_logged_out_is_named(self):
        del self.env["GH_TOKEN"], self.env["GH_HOST"]
        self.assertIn("gh auth login", self.sh("handoff tracks --repo team/app 2>&1 || [ $? = 2 ]", cwd=".."))
