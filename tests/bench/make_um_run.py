#!/usr/bin/env python3
"""Writes a directory of sound fault-only reports, each with a trace laid out as the SDK does it."""

import argparse
import json
import random
import struct
from pathlib import Path

BEGIN, END, COUNTER = 1, 2, 4
THREADS, DEVICES = 8, 4
METRICS = ["Busy", "Temperature", "Power", "Memory Usage"]
BLOCK_BYTES = 4 << 20


def varint(value: int) -> bytes:
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out + bytes([value]))


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def double(field: int, value: float) -> bytes:
    return varint(field << 3 | 1) + struct.pack("<d", value)


def text(field: int, content: bytes) -> bytes:
    return varint(field << 3 | 2) + varint(len(content)) + content


def nested(field: int, content: bytes) -> bytes:
    """The SDK reserves four bytes for a length that it fills in later."""
    size = len(content)
    length = [size & 0x7F | 0x80, size >> 7 & 0x7F | 0x80, size >> 14 & 0x7F | 0x80, size >> 21]
    return varint(field << 3 | 2) + bytes(length) + content


class Process:
    """Threads make API calls and take page faults at random, and a sampler reads GPU metrics."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.random = random.Random(pid)
        self.clock = 81_234_000_000_000
        self.sequence = 2
        self.uuid = self.random.getrandbits(64)
        self.slice_tracks = self.uuids(DEVICES)
        self.fault_tracks = self.uuids(DEVICES)
        self.metric_tracks = self.uuids(DEVICES * len(METRICS))

    def uuids(self, count: int) -> list[int]:
        return [self.random.getrandbits(64) for _ in range(count)]

    def packet(self, content: bytes, flags: int = 2) -> bytes:
        self.clock += self.random.randrange(200, 40_000)
        head = number(8, self.clock) + number(13, flags)
        return text(1, head + content + number(3, 0) + number(10, self.sequence))

    def track(self, uuid: int, content: bytes) -> bytes:
        return self.packet(nested(60, number(1, uuid) + number(5, self.uuid) + content))

    def event(self, kind: int, content: bytes = b"") -> bytes:
        return self.packet(nested(11, number(9, kind) + content))

    def descriptors(self) -> bytes:
        out = b""
        for thread, uuid in enumerate(self.uuids(THREADS)):
            self.sequence = 2 + thread
            defaults = nested(59, nested(11, number(11, uuid)))
            out += self.packet(number(87, 1) + defaults + number(42, 1), flags=1)
            out += self.track(uuid, nested(4, number(1, self.pid) + number(2, self.pid + thread)))
        out += self.packet(nested(60, number(1, self.uuid) + nested(3, number(1, self.pid))))
        for device in range(DEVICES):
            out += self.track(self.slice_tracks[device], text(2, b"KFD Page Fault [%d]" % device))
            name = b"Unified Memory Page Faults [Device %d]" % device
            out += self.track(self.fault_tracks[device],
                              text(2, name) + nested(8, text(6, b"faults")))
        for i, uuid in enumerate(self.metric_tracks):
            name = f"GPU [{i // len(METRICS)}] {METRICS[i % len(METRICS)]}".encode()
            out += self.track(uuid, text(2, name) + nested(8, b""))
        return out

    def call(self) -> bytes:
        begin = number(3, 1) + number(10, self.random.randrange(1, 300))
        for _ in range(self.random.choice([0, 0, 1, 2])):
            value = self.random.getrandbits(self.random.choice([12, 20, 47]))
            begin += nested(4, number(1, self.random.randrange(1, 20)) + number(3, value))
        return self.event(BEGIN, begin) + self.event(END)

    def metric(self) -> bytes:
        value = (number(30, self.random.randrange(20_000)) if self.random.random() < 0.3
                 else double(44, self.random.uniform(0, 700)))
        return self.event(COUNTER, number(11, self.random.choice(self.metric_tracks)) + value)

    def block(self, size: int) -> tuple[bytearray, list[tuple[int, int]]]:
        """Packets, and for each fault its device and the place for the running count."""
        out = bytearray()
        faults: list[tuple[int, int]] = []
        while len(out) < size or not faults:
            if self.random.random() < 0.02:
                self.sequence = 2 + self.random.randrange(THREADS)
            draw = self.random.random()
            if draw < 0.2:
                out += self.call()
            elif draw < 0.4:
                out += self.metric()
            else:
                device = self.random.randrange(DEVICES)
                track = number(11, self.slice_tracks[device])
                out += self.event(BEGIN, number(10, 2) + track) + self.event(END, track)
                out += self.event(COUNTER, number(11, self.fault_tracks[device]) + double(44, 0))
                faults.append((device, len(out) - len(number(3, 0) + number(10, 2)) - 8))
        return out, faults


def write_trace(path: Path, pid: int, size: int) -> int:
    """Repeats one block of packets with the counts running on, and returns the faults."""
    process = Process(pid)
    counts = [0] * DEVICES
    with path.open("wb") as out:
        out.write(process.descriptors())
        block, faults = process.block(min(size, BLOCK_BYTES))
        for _ in range(max(1, round(size / len(block)))):
            for device, place in faults:
                counts[device] += 1
                struct.pack_into("<d", block, place, counts[device])
            out.write(block)
    return sum(counts)


def write_reports(stem: Path, pid: int, faults: int) -> None:
    stem.with_suffix(".txt").write_text(
        f"=={pid}== Unified Memory profiling result:\n Total Page Faults: {faults}\n")
    triggers = ["cpu_page_fault", "gpu_page_fault", "prefetch", "ttm_eviction", "unknown"]
    summary = {"migration_triggers": dict.fromkeys(triggers, 0), "total_page_faults": faults,
               "xnack_enabled": True}
    stem.with_suffix(".json").write_text(json.dumps({"devices": [], "summary": summary}, indent=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--trace-bytes", type=int, default=1000)
    parser.add_argument("--by-rank", action="store_true", help="name traces by MPI rank, not pid")
    args = parser.parse_args()
    args.directory.mkdir(parents=True, exist_ok=True)
    for rank in range(args.processes):
        pid = 41_000 + rank
        trace = args.directory / f"perfetto-trace-{rank if args.by_rank else pid}.proto"
        faults = write_trace(trace, pid, args.trace_bytes)
        write_reports(args.directory / f"unified_memory-{pid}", pid, faults)


if __name__ == "__main__":
    main()
