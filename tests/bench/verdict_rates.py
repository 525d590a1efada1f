"""How often pfa-compare is wrong on reruns, and how often it names a planted regression.

Usage: verdict_rates.py PFA_COMPARE FOLDER FUNCTION
The folder holds runs named base-* and again-* of one program, and slow-* with the regression.
"""

import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

DRAWS, RUNS = 200, 5


def diff(tool: str, baseline: list[Path], candidate: list[Path]) -> Any:
    return json.loads(subprocess.check_output([tool, *baseline, "--vs", *candidate]))["diff"]


def main() -> None:
    tool, folder, planted = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
    same = sorted([*folder.rglob("base-*"), *folder.rglob("again-*")])
    slow = sorted(folder.rglob("slow-*"))
    chance = random.Random(1)
    false = found = 0
    for _ in range(DRAWS):
        runs = chance.sample(same, 2 * RUNS)
        false += diff(tool, runs[:RUNS], runs[RUNS:])["verdict"] != "unclear"
        rows = diff(tool, runs[:RUNS], chance.sample(slow, RUNS))["functions"]
        found += any(planted in row["name"]
                     and "regressed" in (row["flat_verdict"], row["cum_verdict"]) for row in rows)
    print(f"{folder.name}: {false / DRAWS:.1%} of reruns have a finding; "
          f"{found / DRAWS:.1%} of regressions name {planted}")


if __name__ == "__main__":
    main()
