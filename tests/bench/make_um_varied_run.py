#!/usr/bin/env python3
"""Writes a sound fault-only report, with a trace whose packets of about 40 bytes rarely look alike.

Every packet may come from another thread, every number has a width of its own, optional fields come
and go, and lengths are padded or not.
"""

import argparse
import random
from pathlib import Path

from make_um_run import BEGIN, COUNTER, END, double, nested, number, text, write_reports

PID = 41_000
FAULTS = 100
SEQUENCES = range(2, 200)
BLOCK_BYTES = 2_000_000
draw = random.Random(1)


def any_width(most: int, least: int = 1) -> int:
    return draw.getrandbits(draw.randint(least, most))


def message(field: int, content: bytes) -> bytes:
    return draw.choice([nested, text])(field, content)


def sometimes(chance: float, content: bytes) -> bytes:
    return content if draw.random() < chance else b""


def descriptor(uuid: int, name: bytes) -> bytes:
    return text(1, text(60, number(1, uuid) + number(5, 1) + text(2, name) + text(8, b"")))


def event(counters: list[int]) -> bytes:
    kind = draw.choice([BEGIN, END, COUNTER])
    fields = [number(9, kind)]
    if kind == COUNTER:
        value = draw.choice([number(30, any_width(40)), double(44, draw.random())])
        fields += [number(11, draw.choice(counters)), value]
    else:
        fields.append(sometimes(0.8, number(11, any_width(64, 30))))
    if kind == BEGIN:
        name = draw.choice([number(10, any_width(16)), text(23, b"k" * draw.randint(3, 24))])
        annotation = message(4, number(1, any_width(10)) + number(3, any_width(48)))
        fields += [name, sometimes(0.6, number(3, any_width(8))), sometimes(0.5, annotation)]
    draw.shuffle(fields)
    return message(11, b"".join(fields))


def packet(counters: list[int]) -> bytes:
    fields = [number(8, any_width(63, 30)), sometimes(0.8, number(13, 2)), event(counters),
              sometimes(0.3, number(58, 64)), sometimes(0.5, number(3, any_width(17))),
              sometimes(0.5, number(79, PID)), number(10, draw.choice(SEQUENCES))]
    return text(1, b"".join(fields))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--trace-bytes", type=int, default=10**8)
    args = parser.parse_args()
    counters = [3 + any_width(63, 30) for _ in range(40)]
    block = bytearray()
    while len(block) < BLOCK_BYTES:
        block += packet(counters)

    args.directory.mkdir(parents=True, exist_ok=True)
    with (args.directory / f"perfetto-trace-{PID}.proto").open("wb") as out:
        out.write(text(1, text(60, number(1, 1) + text(3, number(1, PID)))))
        out.write(descriptor(2, b"Unified Memory Page Faults [Device 0]"))
        out.writelines(descriptor(uuid, b"Metric %d" % uuid) for uuid in counters)
        out.writelines(block for _ in range(max(1, args.trace_bytes // BLOCK_BYTES)))
        for count in range(1, FAULTS + 1):
            out.write(text(1, text(11, number(9, COUNTER) + number(11, 2) + double(44, count))))
    write_reports(args.directory / f"unified_memory-{PID}", PID, FAULTS)


if __name__ == "__main__":
    main()
