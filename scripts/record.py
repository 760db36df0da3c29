#!/usr/bin/env python3
"""Runs the guide's commands with the real programs, and draws the terminal as docs/recording.svg."""

import argparse
import html
import itertools
import os
import re
import subprocess
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
COLUMNS = 100
CELL_WIDTH, LINE_HEIGHT, MARGIN = 7.8, 18, 14
SECONDS_A_COMMAND = 1.2
# The terminal's style codes that the programs use, as CSS.
STYLES = {
    "1": "font-weight:bold",
    "2": "fill:#8b949e",
    "31": "fill:#ff7b72",
    "32": "fill:#7ee787",
    "33": "fill:#e3b341",
    "36": "fill:#79c0ff",
}
SET_UP = "git init -q -b main; echo intro > README.md; git add -A; git commit -qm readme"

# A piece of text, and the style codes that it is printed in.
Cell = tuple[str, tuple[str, ...]]


def record(programs: Path) -> list[str]:
    """What the terminal shows of each command: its prompt line, then its output."""
    commands = re.findall(r"^\$ (.+)", (DOCS / "guide.md").read_text(), re.MULTILINE)
    with tempfile.TemporaryDirectory() as home:
        Path(home, ".gitconfig").write_text("[user]\nname = T\nemail = t@example.com\n")
        project = Path(home, "project")
        project.mkdir()
        env = {"HOME": home, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "CLICOLOR_FORCE": "1"}
        subprocess.run(["sh", "-ec", SET_UP], cwd=project, env=env, check=True)
        subprocess.run(DOCS.with_name("scripts") / "cut-off-session.sh", cwd=project, env=env, check=True)
        shown = []
        for command in commands:
            output = subprocess.check_output(["sh", "-ec", command], cwd=project, env=env, text=True)
            shown.append(f"\x1b[36m$ {command}\x1b[0m\n{output.replace(home, '/home/you')}")
        return shown


def rows(text: str) -> list[list[Cell]]:
    """The characters of each row of the screen. A long line wraps, as it does in a terminal."""
    screen: list[list[Cell]] = []
    style: tuple[str, ...] = ()
    for line in text.splitlines():
        cells: list[Cell] = []
        for code, character in re.findall(r"\x1b\[(\d*)m|(.)", line):
            if character:
                cells.append((character, style))
            else:
                style = (*style, code) if code in STYLES else ()
        screen += [cells[start : start + COLUMNS] for start in range(0, len(cells) or 1, COLUMNS)]
    return screen


def spans(row: list[Cell]) -> str:
    markup = ""
    for style, cells in itertools.groupby(row, key=lambda cell: cell[1]):
        text = html.escape("".join(character for character, _ in cells), quote=False)
        css = ";".join(STYLES[code] for code in style)
        markup += f'<tspan style="{css}">{text}</tspan>' if css else text
    return markup


def draw(shown: list[str]) -> str:
    """Each command fades in after the last. A viewer that does not animate shows them all."""
    body = ""
    y = MARGIN
    for number, text in enumerate(shown):
        body += f'<g style="animation-delay:{number * SECONDS_A_COMMAND:.1f}s">\n'
        for row in rows(text):
            y += LINE_HEIGHT
            body += f'<text x="{MARGIN}" y="{y}">{spans(row)}</text>\n'
        body += "</g>\n"
    size = f'width="{round(COLUMNS * CELL_WIDTH) + 2 * MARGIN}" height="{y + MARGIN}"'
    return f"""<svg xmlns="http://www.w3.org/2000/svg" {size} xml:space="preserve" role="img">
<title>Status shows a session that was cut off, a note is saved, and wiped work is brought back</title>
<style>
text {{ font: 13px ui-monospace, Menlo, Consolas, monospace; fill: #e6edf3; white-space: pre }}
@keyframes appear {{ from {{ opacity: 0 }} }}
@media (prefers-reduced-motion: no-preference) {{ g {{ animation: appear .2s backwards }} }}
</style>
<rect width="100%" height="100%" rx="6" fill="#0d1117"/>
{body}</svg>
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds handoff and its hooks")
    (DOCS / "recording.svg").write_text(draw(record(parser.parse_args().programs.resolve())))


if __name__ == "__main__":
    main()
