"""Totals the test cases in meson's logs, which count only whole programs, and explains skips."""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def main(logs: list[str]) -> None:
    totals: Counter[str] = Counter()
    for line in (line for log in logs for line in Path(log).read_text().splitlines()):
        program = json.loads(line)
        output = program["stdout"] + program.get("stderr", "")
        passed = len(re.findall(r"^\[ +OK \]", output, re.M))
        skips = re.findall(r"^skipped: (.*)", output, re.M)
        succeeded = program["result"] == "OK"
        totals.update(passed=passed or int(succeeded and not skips), failed=int(not succeeded),
                      skipped=len(skips))
        for reason in sorted(set(skips)):
            print(f"skipped in {program['name']}: {reason}")
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")


if __name__ == "__main__":
    main(sys.argv[1:])
