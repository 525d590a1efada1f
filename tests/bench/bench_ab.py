"""pfa-absplit on a 500 MB driver log, and on inputs in which every line counts."""

import random
import subprocess
import sys
from functools import partial
from pathlib import Path

from harness import HERE, ROOT, Bench, Command, measure

PHASES = 41


def write_log(megabytes: int, path: Path) -> None:
    with path.open("wb") as log:
        subprocess.run([sys.executable, HERE / "make_ab_log.py", "--phases", str(PHASES),
                        "--size-mb", str(megabytes)], stdout=log, check=True)


def write_samples(lines: int, path: Path) -> None:
    """A phase for every 50 samples, so that the analysis grows with the input too."""
    rng = random.Random(1)
    with path.open("w") as log:
        for line in range(lines):
            if line % 50 == 0:
                log.write(f"[ab] phase {'AB'[line // 50 % 2]} {line // 50} begins\n")
            log.write(f"[ab] sample latency_ms={20 + rng.random():.3f} queue={line % 7}\n")


def write_frames(rows: int, path: Path) -> None:
    rng = random.Random(1)
    with path.open("w") as table:
        table.write("fps,frametime,cpu_load,gpu_load,cpu_temp,gpu_temp,elapsed\n")
        for row in range(rows):
            ms = 9.5 + rng.random()
            table.write(f"{1000 / ms:.4f},{ms:.4f},25.5,97,60,70,{row * 10_000_000}\n")


def driver_log(bench: Bench) -> None:
    tool = bench.tool("pfa-absplit")
    small, large = (bench.generated(f"ab-{size}mb.log", partial(write_log, size))
                    for size in (50, 500))
    ours, tenth, grep, wc = measure([tool, large], [tool, small], ["grep", "-cF", "[ab] ", large],
                                    ["wc", "-l", large])
    bench.show("pfa-absplit, 500 MB log", ours)
    bench.show("grep -cF '[ab] '", grep)
    bench.show("wc -l", wc)
    reference = bench.reference("ab")
    if reference:
        theirs, = measure([*reference, large], runs=1)
        bench.show("the reference script", theirs)
        bench.at_least("reference / pfa-absplit", theirs.seconds / ours.seconds, 20)
    bench.at_most("pfa-absplit / grep", ours.seconds / grep.seconds, 1)
    bench.at_most("peak memory", ours.megabytes, 16, "MB")
    bench.at_most("500 MB / 50 MB", ours.seconds / tenth.seconds, 12)


def run(bench: Bench) -> None:
    driver_log(bench)
    for name, write, options in (("samples", write_samples, ""),
                                 ("frames", write_frames, "--period 30 --settle 2")):
        paths = [bench.generated(f"ab-{name}-{count}", partial(write, count))
                 for count in (2_000_000, 200_000)]
        command: Command = [bench.tool("pfa-absplit"), *options.split()]
        large, small = measure([*command, paths[0]], [*command, paths[1]])
        bench.show(f"pfa-absplit, 2 million {name}", large)
        bench.at_most(f"2 million {name} / 200,000", large.seconds / small.seconds, 12)


def small_command(bench: Bench) -> Command:
    return [bench.tool("pfa-absplit"), ROOT / "tests/data/ab/logs/01-ordinary.log"]
