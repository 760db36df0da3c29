"""A home folder, a project and the real clients, cut off from everything but a scripted model."""

import fcntl
import json
import os
import shlex
import socket
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from model import Call, Model

CHECKOUT = Path(__file__).resolve().parents[2]
MODULES = Path(os.environ["TOOLS"], "node_modules")
CLAUDE = next(MODULES.glob("@anthropic-ai/claude-code-linux-*/claude"))
CODEX = next(MODULES.glob("@openai/codex-linux-*/vendor/*/bin/codex"))
COPILOT = next(MODULES.glob("@github/copilot-linux-*/copilot"))
KEY = "a-key-for-the-scripted-model"


def bring_up_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("These tests run only with no network: start them with tests/e2e/run.")
    set_flags, up = 0x8914, 0x1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH14x", b"lo", up))


bring_up_loopback()


def bash(command):
    return Call("Bash", {"command": command})


def wait_for(condition, what):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what()}")
        time.sleep(0.1)
    return result


class Machine(unittest.TestCase):
    def setUp(self):
        # Codex's sandbox lets a command write anywhere in /tmp, which a real home is not in.
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/var/tmp", ignore_cleanup_errors=True)))
        self.project = self.home / "project"
        self.model = Model()
        self.addCleanup(self.model.close)
        self.env = {
            "PATH": f"{os.environ['PROGRAMS']}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_MODEL": "scripted",
        }
        (self.home / "tmp").mkdir()
        self.write(".gitconfig", "[user]\nname = T\nemail = t@example.com\n")
        self.write("project/src/a.txt", "one\n")
        self.sh("git init -q -b main; git add -A; git commit -qm base")

    def tearDown(self):
        log = self.home / ".local/state/handoff/errors.log"
        self.assertEqual(log.read_text() if log.exists() else "", "", "a hook logged an error")

    def write(self, path, content):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    def start(self, *argv, cwd="."):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(argv, cwd=self.project / cwd, env=self.env, text=True, **pipes)

    def succeed(self, *argv, cwd="."):
        with self.start(*argv, cwd=cwd) as child:
            try:
                out, err = child.communicate(timeout=180)
            finally:
                child.kill()
        self.assertEqual(child.returncode, 0, f"{argv}\n{out}\n{err}")
        return out

    def sh(self, script, cwd="."):
        return self.succeed("sh", "-ec", script, cwd=cwd)

    def install_in_every_host(self):
        self.write(".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
        self.write(".copilot/config.json", {"trustedFolders": [str(self.project)]})
        # Codex runs commands in a login shell, which sets PATH afresh.
        self.write(".profile", f"PATH={self.env['PATH']}\n")
        self.sh("handoff install --hooks --host claude --host codex --host gemini --host copilot --host qwen")

    def claude(self, prompt, *steps, flags=(), cwd="."):
        """Returns the answer. `self.model.turns` then has the text of each request."""
        self.model.script(steps)
        return self.succeed(CLAUDE, "-p", prompt, *flags, cwd=cwd)

    def configure_codex(self, more=""):
        provider = f'[model_providers.x]\nname = "scripted"\nbase_url = "{self.model.url}/v1"\nwire_api = "responses"\n'
        self.write(".codex/config.toml", f'model = "scripted"\nmodel_provider = "x"\n{provider}{more}')

    def codex(self, prompt, *steps, sandbox, flags=()):
        self.configure_codex()
        self.model.script(steps)
        return self.succeed(CODEX, "exec", "--dangerously-bypass-hook-trust", "--sandbox", sandbox, *flags, prompt)

    def gemini_command(self):
        self.write(".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})
        return [MODULES / ".bin/gemini", "--yolo", "-m", "gemini-2.5-pro"]

    def gemini(self, prompt, *steps):
        self.model.script(steps)
        return self.succeed(*self.gemini_command(), "-p", prompt)

    def copilot(self, prompt, *steps, flags=()):
        self.model.script(steps)
        return self.succeed(COPILOT, "--allow-all", *flags, "-p", prompt)

    def qwen_command(self):
        provider = ["--auth-type=openai", f"--openai-api-key={KEY}", f"--openai-base-url={self.model.url}/v1"]
        return [MODULES / ".bin/qwen", *provider, "--model=scripted", "--yolo"]

    def qwen(self, prompt, *steps, flags=()):
        self.model.script(steps)
        return self.succeed(*self.qwen_command(), *flags, prompt)

    def tmux(self, *argv):
        return self.succeed("tmux", "-S", self.home / "tmux", *argv)

    def open_terminal(self, *argv):
        self.tmux("new-session", "-d", "-x", "140", "-y", "50", shlex.join(map(str, argv)))
        self.addCleanup(self.tmux, "kill-server")

    def prepare_claude(self):
        state = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY[-20:]]}}
        self.write(".claude.json", {**state, "projects": {str(self.project): {"hasTrustDialogAccepted": True}}})

    def open_claude(self, *flags):
        self.prepare_claude()
        self.open_terminal(CLAUDE, "--permission-mode", "default", *flags)

    def screen(self):
        return self.tmux("capture-pane", "-p", "-S", "-50")

    def see(self, text):
        wait_for(lambda: text in self.screen(), self.screen)

    def type(self, line):
        self.tmux("send-keys", "-l", line)
        self.see(line)
        time.sleep(1)  # An Enter that comes too soon is taken as part of a paste.
        self.tmux("send-keys", "Enter")

    def press(self, *keys):
        for key in keys:
            time.sleep(1)  # A dialog ignores a key that comes too soon.
            self.tmux("send-keys", key)

    def press_enter_until(self, text):
        wait_for(lambda: text in self.screen() or self.tmux("send-keys", "Enter"), self.screen)

    def assert_sent(self, turn, *parts):
        for part in parts:
            self.assertTrue(part in self.model.turns[turn], f"no {part!r} in:\n{self.model.turns[turn][-3000:]}")
