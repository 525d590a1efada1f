"""Checks that each released command line keeps its exit code, its flags and its JSON keys.

A commands-VERSION.json holds `flags`, by tool, and `commands`, each with a `line` to run in
tests/data, its `exit` code and the `keys` that its JSON has. A later release may add to these.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterator

HERE = Path(__file__).resolve().parent
KINDS = {bool: "boolean", int: "number", float: "number", str: "string", list: "array",
         dict: "object"}


def keys_in(value: Any, path: str = "") -> Iterator[str]:
    """Each member as `path kind`, and as `path` alone, which is all that a null promises."""
    yield path
    if value is not None:
        yield f"{path} {KINDS[type(value)]}"
    if isinstance(value, dict):
        for key, member in value.items():
            yield from keys_in(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys_in(item, f"{path}[]")


def run(line: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(line, shell=True, cwd=HERE.parent / "data", capture_output=True,
                          stdin=subprocess.DEVNULL, check=False)


def flags_of(tool: str) -> list[str]:
    return re.findall(r"^  (--[\w-]+)", run(f"{tool} --help").stdout.decode(), re.M)


def breaks_of(release: dict[str, Any]) -> Iterator[str]:
    for tool, flags in release["flags"].items():
        for flag in sorted(set(flags.split()) - set(flags_of(tool))):
            yield f"{tool} has lost {flag}"
    for command in release["commands"]:
        result = run(command["line"])
        if result.returncode != command["exit"]:
            yield f"{command['line']}: exit {result.returncode}, not {command['exit']}"
        elif "keys" in command:
            for key in sorted(set(command["keys"]) - set(keys_in(json.loads(result.stdout)))):
                yield f"{command['line']}: has lost {key}"


def main() -> int:
    releases = sorted(HERE.glob("commands-*.json"))
    breaks = [f"{path.name}: {fault}" for path in releases
              for fault in breaks_of(json.loads(path.read_text()))]
    print("\n".join(breaks) or "Every released command line works.")
    return 1 if breaks or not releases else 0


if __name__ == "__main__":
    sys.exit(main())
