#!/usr/bin/env python3
"""Kills writers, fills the disk and passes the limits, then checks that nothing is lost.

usage: scripts/faults.py PROGRAMS [KILLS]

Linux only: the full and read-only disks are mounts in a namespace of the script's own.
"""

import json
import os
import random
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

STORES = ["files", "log", "next"]
MEMORY_CAP = 400 << 20


def require(condition: object, message: object) -> None:
    if not condition:
        sys.exit(f"FAILED: {message}")


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


class Machine:
    """A home folder with a repository in it."""

    def __init__(self, home: Path) -> None:
        self.home, self.project = home, home / "project"
        self.env = {"HOME": str(home), "PATH": f"{Path(sys.argv[1]).resolve()}:{os.environ['PATH']}"}
        self.project.mkdir()
        self.ok("git init -q; echo a > a; git add a; git -c user.name=T -c user.email=t@example.com commit -qm a")

    def run(self, script: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["sh", "-ec", script],
            cwd=self.project,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=cap_memory,
        )

    def ok(self, script: str) -> str:
        result = self.run(script)
        require(result.returncode == 0, result)
        return result.stdout

    def kill_after(self, command: str, seconds: float) -> bool:
        """Says whether the kill came before the command had finished."""
        child = subprocess.Popen(
            command.split(), cwd=self.project, env=self.env, stdout=subprocess.DEVNULL, start_new_session=True
        )
        time.sleep(seconds)
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        require(child.wait() in (0, -signal.SIGKILL), f"{command} failed")
        return child.returncode != 0

    def seconds(self, script: str) -> float:
        started = time.perf_counter()
        self.run(script)
        return time.perf_counter() - started

    def titles(self) -> list[str]:
        """The whole chain, each round of it read without a warning."""
        result = self.run("handoff chain --grep Last.line --json")
        require(result.returncode == 0 and not result.stderr, result)
        return [note["title"] for note in json.loads(result.stdout)]


@contextmanager
def machine() -> Iterator[Machine]:
    with tempfile.TemporaryDirectory() as home:
        yield Machine(Path(home))


def save(store: str, title: str) -> str:
    return f"handoff save --store {store} --title {title} --next Last.line"


def kill_saves(store: str, kills: int) -> None:
    landed = 0
    while landed < kills:
        with machine() as m:
            span = statistics.median(m.seconds(save(store, "First")) for _ in range(3))
            chain = m.titles()
            for attempt in range(50):
                killed = m.kill_after(save(store, f"T{attempt}"), random.uniform(0, span * 1.1))
                landed += killed
                before, chain = chain, m.titles()
                require(chain == [f"T{attempt}", *before] or (killed and chain == before), (before, chain))
            m.ok(save(store, "After"))
    print(f"save, {store} store: {landed} kills; the chain was whole after each")


STOP = """echo '{"cwd": ".", "hook_event_name": "Stop"}' | work-recorder"""
WIPE = "git reset -q --hard; git clean -qfd -e .handoffs"


def new_work(m: Machine) -> dict[str, bytes]:
    work = {name: random.randbytes(20_000) for name in ["a", *(f"new{n}" for n in range(9))]}
    for name, content in work.items():
        (m.project / name).write_bytes(content)
    return work


def has_work(m: Machine, work: dict[str, bytes]) -> bool:
    return all((m.project / name).exists() and (m.project / name).read_bytes() == work[name] for name in work)


def kill_keeps(kills: int) -> None:
    """After a kill, the keep before it is whole and the next keep works."""
    landed = 0
    while landed < kills:
        with machine() as m:
            (m.home / "stop").write_text(STOP)
            for _ in range(20):
                earlier = new_work(m)
                span = m.seconds(STOP)
                last = json.loads(m.ok("handoff restore --list --json"))[0]["id"]
                work = new_work(m)
                landed += m.kill_after("sh ../stop", random.uniform(0, span * 1.1))
                require(has_work(m, work), "keeping changed a file")
                m.ok(f"{STOP}; {WIPE}; handoff restore")
                require(has_work(m, work), "the next keep is not whole")
                m.ok(f"{WIPE}; handoff restore --at {last}")
                require(has_work(m, earlier), "the earlier keep is not whole")
    print(f"keeping: {landed} kills; the earlier keep and the next were whole after each")


def kill_turns(kills: int) -> None:
    """A kill costs at most the prompt that was being recorded."""
    landed = 0
    while landed < kills:
        with machine() as m:
            send = """echo '{{"cwd": ".", "session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt": "{}"}}'"""
            said = [f"Mend bug {n} of the lexer." for n in range(41)]
            span = m.seconds(f"{send.format(said[0])} | work-recorder")
            whole = [said[0]]
            for prompt in said[1:]:
                (m.home / "prompt").write_text(f"{send.format(prompt)} | work-recorder")
                if m.kill_after("sh ../prompt", random.uniform(0, span * 2)):
                    landed += 1
                else:
                    whole.append(prompt)
            recorded = m.ok("handoff resume --full --session s")
            require(all(recorded.count(prompt) == 1 for prompt in whole), (whole, recorded))
    print(f"recording: {landed} kills; every prompt whose hook had finished was there once")


def kill_restores(kills: int) -> None:
    landed = 0
    while landed < kills:
        with machine() as m:
            work = new_work(m)
            m.ok(f"{STOP}; {WIPE}")
            span = m.seconds("handoff restore")
            for _ in range(20):
                m.ok(WIPE)
                landed += m.kill_after("handoff restore", random.uniform(0, span * 1.1))
                require((m.project / "a").read_bytes() in (b"a\n", work["a"]), "a file is torn")
                m.ok("handoff restore")
                require(has_work(m, work), "the next restore did not finish it")
                require(len(m.ok("git status -s").splitlines()) == len(work), m.ok("git status -s"))
    print(f"restore: {landed} kills; no file was torn, and the next restore finished it")


def kill_imports(kills: int) -> None:
    with machine() as m:
        m.ok("git clone -q . ~/clone; git remote add origin ~/clone; git fetch -q; git switch -qc feat")
        m.ok("git -c user.name=T -c user.email=t@example.com commit -qm unpushed --allow-empty")
        work = new_work(m)
        m.ok(f"{save('files', 'Note')}; handoff export --output ~/out")
        fresh = "find . -mindepth 1 -delete; cp -a ~/clone/. ."
        m.ok(fresh)
        span, landed = m.seconds("handoff import ../out"), 0
        while landed < kills:
            m.ok(fresh)
            landed += m.kill_after("handoff import ../out", random.uniform(0, span * 1.1))
            m.ok("; ".join(json.loads(m.ok("handoff import ../out --json"))["then"]) + "; git fsck")
            require(has_work(m, work) and m.titles() == ["Note"], "the next import did not finish it")
    print(f"import: {landed} kills; the next import finished it, with one note")


def no_room_to_keep() -> None:
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", home], check=True)
        m = Machine(Path(home))
        saved = m.run(f"head -c 1200000 /dev/urandom > big; {save('files', 'Note')}")
        require(saved.returncode == 0 and "not kept" in saved.stderr, saved)
        require("Note" in m.ok("""echo '{"cwd": "."}' | session-start-reader"""), "no briefing")
        subprocess.run(["umount", home], check=True)
    print("no room for a keep: the note was saved and briefed")


def kill_installs(kills: int) -> None:
    install, old = "handoff install --hooks --allow", '{\n\t"hooks": {},\n\t"model": "mine"\n}'
    with machine() as m:
        settings = m.home / ".claude/settings.json"

        def reset() -> float:
            shutil.rmtree(settings.parent, ignore_errors=True)
            settings.parent.mkdir()
            settings.write_text(old)
            return 0

        span = statistics.median(reset() + m.seconds(install) for _ in range(3))
        new, landed = settings.read_text(), 0
        while landed < kills:
            reset()
            landed += m.kill_after(install, random.uniform(0, span * 1.1))
            require(settings.read_text() in (old, new), "the settings are torn")
            require("Kept" not in m.ok(install) and settings.read_text() == new, "the next install went wrong")
            m.ok("handoff uninstall")
            require(settings.read_text() == old, "uninstall did not restore the settings")
    print(f"install: {landed} kills; the settings were old or new after each, and uninstall restored them")


def broken_disk(store: str, name: str, damage: str, repair: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", home], check=True)
        m = Machine(Path(home))
        m.ok(f"{save(store, 'Before')}; mkdir ~/.claude; echo '{{}}' > ~/.claude/settings.json; {damage}")
        saved, installed = m.run(save(store, "During")), m.run("handoff install --hooks")
        require(saved.returncode == 2 and "Last.line" in saved.stdout, saved)
        require(installed.returncode == 2 and m.ok("cat ~/.claude/settings.json") == "{}\n", installed)
        edit = {"cwd": str(m.project), "tool_name": "Edit", "tool_input": {"file_path": "a"}}
        for hook, says in [("work-recorder", ""), ("stop-offer", ""), ("session-start-reader", "Before")]:
            result = m.run(f"echo '{json.dumps(edit)}' | {hook}")
            require(result.returncode == 0 and not result.stderr and says in result.stdout, result)
        m.ok(f"{repair}; {save(store, 'After')}; handoff install --hooks")
        require(m.titles() == ["After", "Before"], m.titles())
        subprocess.run(["umount", home], check=True)
    print(f"{name} disk, {store} store: refused with the note printed, and the next run worked")


def growth(name: str, m: Machine, file: str, text: Callable[[int], str], command: str, over_limit: int) -> None:
    """`text(n)` is about n bytes. Measures at a tenth of the largest size, at that size, and past the limit."""
    figures = []
    for size in (over_limit // 12, over_limit * 10 // 12, over_limit * 2):
        (m.project / file).write_text(text(size))
        timed = f"env time -q -f %M -o ~/memory {command}"
        seconds = min(m.seconds(timed) for _ in range(3))
        said = m.run(f"{timed} 2>&1; cat ~/.local/state/handoff/errors.log 2>&1").stdout
        require(("over the limit" in said) == (size > over_limit) and "deadline" not in said, said[:500])
        figures.append((size / 2**20, seconds * 1000, int((m.home / "memory").read_text()) / 1024))
    print(
        f"{name}: "
        + "; ".join(f"{size:.1f} MiB in {ms:.0f} ms and {memory:.0f} MB" for size, ms, memory in figures)
        + " (refused)"
    )


def limits() -> None:
    with machine() as m:
        call = {"cwd": str(m.project), "tool_name": "Bash", "tool_input": {"command": "make test"}}

        def payload(size: int) -> str:
            return json.dumps({**call, "tool_response": {"stdout": "a line of the output\n" * (size // 22)}})

        growth("hook input", m, "../input", payload, "work-recorder < ../input", 64 << 20)
    with machine() as m:
        entry = "## 2026-01-02 03:04 · a · b\nstatus: in-progress\n**Next:**\n" + "- a line of a note\n" * 100
        growth("log", m, "RepoHandover.md", lambda size: entry * (size // len(entry)), "handoff resume", 16 << 20)
    with machine() as m:
        growth(
            "one note",
            m,
            "N.md",
            lambda size: "## Next\n" + "- a line of a note\n" * (size // 19),
            "handoff show --briefing N.md",
            16 << 20,
        )


def main() -> None:
    require(len(sys.argv) > 1, __doc__)
    if "IN_NAMESPACE" not in os.environ:
        os.execvpe(
            "unshare",
            ["unshare", "-m" if os.geteuid() == 0 else "-rm", sys.executable, *sys.argv],
            {**os.environ, "IN_NAMESPACE": "1"},
        )
    random.seed(1)
    kills = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    for store in STORES:
        kill_saves(store, kills)
        broken_disk(store, "full", "cat /dev/zero > ~/filler || true", "rm ~/filler")
        broken_disk(store, "read-only", "mount -o remount,ro ~", "mount -o remount,rw ~")
    kill_keeps(kills)
    kill_turns(kills)
    kill_restores(kills)
    kill_imports(kills)
    no_room_to_keep()
    kill_installs(kills)
    limits()


main()
