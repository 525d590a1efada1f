"""Records a build's ABI, and checks a build against every ABI that was ever recorded.

abidiff alone passes a library without debug information and a symbol added to a released node, and
it sees no constant that is absent from the signatures. Each of those is checked here. Records are
also read from git history, so that writing one again cannot hide a break.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator, Union

RECORDS = "tests/abi/released"
USAGE = "usage: gate.py check|record LIBRARY, from the project's root"


def output_of(*command: Union[str, Path], feed: str = "") -> str:
    return subprocess.run(command, input=feed, stdout=subprocess.PIPE, text=True, check=True).stdout


def dump_types(library: Path) -> str:
    return output_of("abidw", "--headers-dir", "include/perfanalysis", "--drop-private-types",
                     "--exported-interfaces-only", "--no-corpus-path", "--no-comp-dir-path",
                     "--no-show-locs", "--no-architecture", "--no-elf-needed", "--short-locs",
                     "--type-id-style", "hash", library)


def dump_symbols(library: Path) -> str:
    """Lines of `name@@node`."""
    rows = (line.split() for line in output_of("nm", "-D", "--defined-only", library).splitlines())
    return "".join(sorted(f"{name}\n" for _, kind, name in rows if kind != "A"))


def dump_constants() -> str:
    """Lines of `NAME value` for each enumerator and numeric macro, as a compiler sees them."""
    headers = sorted(Path("include/perfanalysis").glob("*.h"))
    text = "".join(header.read_text() for header in headers)
    names = set(re.findall(r"^\s*(PFA_\w+) =", text, re.M))
    names |= set(re.findall(r"^#define (PFA_(?!API\b|VERSION_)\w+) +\S", text, re.M))
    source = "".join(f"#include <perfanalysis/{header.name}>\n" for header in headers)
    prints = "".join(f'printf("{name} %lld\\n", (long long){name});' for name in sorted(names))
    with tempfile.TemporaryDirectory() as folder:
        output_of("cc", "-Iinclude", "-x", "c", "-", "-o", f"{folder}/constants",
                  feed=f"{source}#include <stdio.h>\nint main(void) {{ {prints} }}\n")
        return output_of(f"{folder}/constants")


def dump(library: Path) -> dict[str, str]:
    if ".debug_info" not in output_of("readelf", "-SW", library):
        sys.exit(f"{library} has no debug information, so its types cannot be checked")
    return {".abi": dump_types(library), ".symbols": dump_symbols(library),
            ".constants": dump_constants()}


def recorded() -> set[tuple[str, str]]:
    """The path and content of every record, in the tree and in each commit that touched one."""
    records = {(str(path), path.read_text()) for path in Path(RECORDS).glob("*")}
    if Path(".git").exists():
        for commit in output_of("git", "log", "--format=%H", "--", RECORDS).split():
            for path in output_of("git", "ls-tree", "-r", "--name-only", commit, RECORDS).split():
                records.add((path, output_of("git", "show", f"{commit}:{path}")))
    return records


def changed_types(old: str, new: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "old.abi").write_text(old)
        Path(folder, "new.abi").write_text(new)
        result = subprocess.run(["abidiff", "--no-added-syms", "old.abi", "new.abi"], cwd=folder,
                                stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        yield f"abidiff exits with {result.returncode}:\n{result.stdout}"


def changed_lines(old: str, new: str) -> Iterator[str]:
    for line in sorted(set(old.splitlines()) - set(new.splitlines())):
        yield f"gone or changed: {line}"


def changed_symbols(old: str, new: str) -> Iterator[str]:
    yield from changed_lines(old, new)
    released_nodes = {symbol.partition("@@")[2] for symbol in old.split()}
    for symbol in sorted(set(new.split()) - set(old.split())):
        if symbol.partition("@@")[2] in released_nodes:
            yield f"added to a released node: {symbol}"


def find_breaks(library: Path) -> Iterator[str]:
    current, records = dump(library), recorded()
    comparisons = {".abi": changed_types, ".symbols": changed_symbols, ".constants": changed_lines}
    for suffix in set(comparisons) - {Path(path).suffix for path, _ in records}:
        yield f"{RECORDS} has no {suffix} record"
    for symbol in current[".symbols"].split():
        if not re.fullmatch(r"pfa_\w+@@PFA_\d+\.\d+", symbol):
            yield f"not ours to export: {symbol}"
    for path, old in sorted(records):
        suffix = Path(path).suffix
        yield from (f"{path}: {fault}" for fault in comparisons[suffix](old, current[suffix]))


def record(library: Path) -> None:
    version = re.search(r"\.so\.(\d+\.\d+)", library.resolve().name)
    assert version is not None
    Path(RECORDS).mkdir(exist_ok=True)
    for suffix, content in dump(library).items():
        Path(RECORDS, version[1] + suffix).write_text(content)


def main(arguments: list[str]) -> int:
    if len(arguments) != 2 or arguments[0] not in ("check", "record"):
        sys.exit(USAGE)
    if arguments[0] == "record":
        record(Path(arguments[1]))
    breaks = list(find_breaks(Path(arguments[1])))
    print("\n".join(breaks) or "The ABI keeps every release's promise.")
    return 1 if breaks else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
