"""The commit detector's idle path in Python: has the reflog grown since the last call?"""

import json
import os
import sys


def main() -> None:
    payload = json.load(sys.stdin)
    cursor = os.path.join(os.environ["HOME"], f"python-cursor-{payload['session_id']}")
    with open(os.path.join(payload["cwd"], ".git/logs/HEAD"), "rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - 1024))
        last = log.read().splitlines()[-1]
    with open(cursor, "a+b") as seen:
        seen.seek(0)
        if seen.read() == last:
            return
        seen.truncate(0)
        seen.write(last)
    if b"\tcommit" in last:
        print(json.dumps({"hookSpecificOutput": {"additionalContext": "[handoff:commit]"}}))


main()
