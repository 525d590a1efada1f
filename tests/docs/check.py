"""Keeps the manual true: runs its console blocks, follows its links, and checks the man pages.

A ```console block holds `$ command` lines, each followed by what it prints. A line `...` stands for
any number of lines. Commands run in a scratch folder that links to the project's files.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples_in(page: Path) -> Iterator[tuple[str, list[str]]]:
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, output = re.split(r"(?<!\\)\n", example, maxsplit=1)
            yield command, output.rstrip().splitlines()


def matches(expected: list[str], output: str) -> bool:
    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line.rstrip()) + r" *\n"
                      for line in expected)
    return re.fullmatch(pattern, output.rstrip() + "\n" if output.strip() else "") is not None


def stale_examples(page: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("tests", "docs"):
            Path(folder, name).symlink_to(ROOT / name)
        for command, expected in examples_in(page):
            output = subprocess.run(["bash", "-c", command], cwd=folder, stdin=subprocess.DEVNULL,
                                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                    timeout=60, check=False).stdout
            if not matches(expected, output):
                yield f"$ {command}\nprints something else:\n{output}"


def broken_links(page: Path) -> Iterator[str]:
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        if not path.exists():
            yield f"links to {target}, which is missing"
        elif anchor and anchor not in anchors_of(path):
            yield f"links to {target}#{anchor}, which has no such heading"


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def undocumented_flags(page: Path) -> Iterator[str]:
    tool = page.name.removesuffix(".1.scd")
    text = page.read_text() + (page.parent / "libperfanalysis.7.scd").read_text()
    help_text = subprocess.run([tool, "--help"], stdout=subprocess.PIPE, text=True, check=True)
    for flag in re.findall(r"^  (--[\w-]+)", help_text.stdout, re.M):
        if not re.search(rf"\*{flag}(?![\w-])", text):
            yield f"does not describe {flag}"


def main() -> int:
    os.environ.pop("ROCSHMEM_DEADLOCK_COLOR", None)
    checks = [(page, check) for page in PAGES for check in (stale_examples, broken_links)]
    checks += [(page, undocumented_flags) for page in sorted(ROOT.glob("docs/man/*.1.scd"))]
    faults = [f"{page.relative_to(ROOT)}: {fault}"
              for page, check in checks for fault in check(page)]
    examples = sum(len(list(examples_in(page))) for page in PAGES)
    print("\n".join(faults) or f"{examples} examples print what the manual says.")
    return 1 if faults or not examples else 0


if __name__ == "__main__":
    sys.exit(main())
