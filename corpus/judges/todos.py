"""Fails while a file that the session wrote has a TODO with no ticket. Its output is JSON findings.

wrapUp:
  enabled: true
  judges:
    todos: { command: [python3, .ctxroute/judges/todos.py], paths: src/** }
"""

import json
import re
import sys
from pathlib import Path

BARE_TODO = re.compile(r"\bTODO\b(?!\()")


def findings_in(file: Path) -> list[dict[str, str]]:
    lines = file.read_text(encoding="utf-8", errors="replace").splitlines()
    return [
        {
            "file": f"{file}:{number}",
            "severity": "warning",
            "message": "do this now, or name its ticket as TODO(ID)",
        }
        for number, line in enumerate(lines, 1)
        if BARE_TODO.search(line)
    ]


def main() -> int:
    files = [Path(name) for name in json.load(sys.stdin)["touched"]["files"]]
    findings = [found for file in files if file.is_file() for found in findings_in(file)]
    json.dump({"findings": findings}, sys.stdout)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
