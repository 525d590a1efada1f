"""pfa-simpleperf: how the builder scales, and what a recording costs beyond the recorder."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, Bench, Command, measure

SCALING_GOAL = 12


def argv_command(bench: Bench, config: Path) -> Command:
    return [bench.tool("pfa-simpleperf"), "argv", "--config", config]


def small_command(bench: Bench) -> Command:
    return argv_command(bench, ROOT / "tests/data/simpleperf/configs/renderer.json")


def with_events(bench: Bench, count: int) -> Command:
    def make(path: Path) -> None:
        events = [f"r{number:x}" for number in range(count)]
        path.write_text(json.dumps({"target": "system_wide", "call_graph_mode": "fp",
                                    "events": events, "output": "perf.data"}))

    return argv_command(bench, bench.generated(f"simpleperf-{count}.json", make))


def measure_recording(bench: Bench, directory: str) -> None:
    plain: Command = ["perf", "record", "--no-bpf-event", "--call-graph", "fp", "-e",
                      "cpu-clock:u", "-o", f"{directory}/plain.data", "--", "true"]
    if not shutil.which("perf") or subprocess.run(plain, capture_output=True).returncode:
        print("  perf cannot record here, so the recording's cost is not measured.")
        return
    ours: Command = [bench.tool("pfa-simpleperf"), "record", "--recorder", "perf", "--events",
                     "cpu-clock:u", "--profile-output", f"{directory}/ours.data", "--", "true"]
    plain_time, our_time = measure(plain, ours, runs=11)
    bench.show("perf record of an empty command", plain_time)
    bench.show("the same through pfa-simpleperf record", our_time)


def run(bench: Bench) -> None:
    small, large = measure(with_events(bench, 10_000), with_events(bench, 100_000), runs=11)
    bench.show("a configuration of 10,000 events", small)
    bench.show("a configuration of 100,000 events", large)
    bench.at_most("ten times the events", large.seconds / small.seconds, SCALING_GOAL)
    with tempfile.TemporaryDirectory() as directory:
        measure_recording(bench, directory)
