"""Runs the Python script beside pfa-compare, and exits 1 if their JSON differs."""

import contextlib
import io
import json
import math
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator, Optional

CORPUS = Path(sys.argv[1])
SCRIPT = str(CORPUS / "reference.py")
SCHEMA = Path(__file__).resolve().parents[2] / "proto" / "profile.proto"

CASES = """recursion:cpu emd-leaf-a:emd-leaf-b emd-leaf-a:emd-root-b cpu:block wall-then-cpu:cpu
    cpu:heap-a cpu:count-only count-only:cpu cpu:cpu-ms cpu-ms:cpu cpu-two-members:sparse-ids
    inlined:unnamed semicolon-a:semicolon-b negative:positive net-zero-a:net-zero-b
    net-zero-a:positive unsymbolized-a:unsymbolized-b drop-frames:default-type ties-a:ties-b
    zero-rows:kl-a no-samples:no-samples no-samples:cpu empty-stack:unnamed big-value:cpu
    real-base:real-diff-base""".split()
FILES = [
    ("recorded/go-cpu/base-01.pb.gz", "recorded/go-cpu/slow-01.pb.gz"),
    ("recorded/node/base-01.pb.gz", "recorded/gperftools-c/base.symbolized.pb.gz"),
    ("public/pprof/go-collector-cpu-1.prof", "public/pprof/go-collector-cpu-2.prof"),
    ("public/pprof/cxx-no-samples-type.pb.gz", "public/pprof/go-stripped.pprof"),
]
# The script is right about these, so the default mode must agree with what it computes.
SOUND = ["kl-a:positive", "emd-leaf-a:emd-root-b"]


def difference(ours: Any, theirs: Any, where: str = "") -> Optional[str]:
    """Where the two first differ, or None."""
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        parts = [(ours[key], theirs[key], f"{where}.{key}") for key in ours]
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        parts = [(*pair, f"{where}[{i}]") for i, pair in enumerate(zip(ours, theirs))]
    elif isinstance(ours, float) and isinstance(theirs, float):
        close = math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-12)
        return None if close else f"{where}: {ours} against {theirs}"
    else:
        same = type(ours) is type(theirs) and ours == theirs
        return None if same else f"{where}: {ours!r} against {theirs!r}"[:300]
    return next(filter(None, (difference(*part) for part in parts)), None)


def tool(*arguments: str) -> Any:
    return json.loads(subprocess.check_output(["pfa-compare", *arguments]))


def script(*arguments: str) -> Any:
    sys.argv = [SCRIPT, *arguments]
    with contextlib.redirect_stdout(io.StringIO()) as output:
        with contextlib.redirect_stderr(io.StringIO()):
            runpy.run_path(SCRIPT, run_name="__main__")
    return json.loads(output.getvalue())


def case_paths(pair: str) -> list[str]:
    return [str(CORPUS / f"recorded/cases/{name}.pb.gz") for name in pair.split(":")]


def differences() -> Iterator[tuple[list[str], Optional[str]]]:
    real = [[str(CORPUS / name) for name in pair] for pair in FILES]
    commands = [[*paths, "--detailed"] for paths in [*map(case_paths, CASES), *real]]
    commands += [[*paths, "--metric", "samples", "--top-n", "3", "--stack-top-k", "500"]
                 for paths in [case_paths("heap-a:heap-b"), *real]]
    for command in commands:
        yield command, difference(tool("--classic", *command), script(*command))

    analyzer = runpy.run_path(SCRIPT)["ProfileAnalyzer"]()
    for paths in [*map(case_paths, SOUND), real[0]]:
        ours = tool("--detailed", *paths)["metrics"]["cpu"]
        theirs = analyzer.compare(*paths).metrics["cpu"]
        for key in ["function_global"] + ["function_summary"] * (paths != real[0]):
            yield paths, difference(by_name(ours[key]), by_name(theirs[key]))


def by_name(value: Any) -> Any:
    """Tables in the order of their names, since the two break ties differently."""
    if isinstance(value, list):
        return sorted(value, key=lambda row: str(row["function"]))
    return {key: by_name(part) for key, part in value.items()} if isinstance(value, dict) else value


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["protoc", f"-I{SCHEMA.parent}", f"--python_out={folder}", SCHEMA.name],
                       check=True)
        sys.path.insert(0, folder)
        found = [f"{command}: {text}" for command, text in differences() if text]
    sys.exit("\n".join(found) or 0)


if __name__ == "__main__":
    main()
