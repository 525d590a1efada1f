"""Writes one log in which Open MPI has tagged the gdb backtraces of many ranks.

Every rank prints its first line before any prints its second, which is the worst order for a
reader: all of them are in the middle of a dump at once. Addresses and arguments differ by rank.
"""

import argparse
from pathlib import Path

HEADING = 'Thread 1 (Thread 0x7f{rank:07x}740 (LWP {pid}) "app"):'
WAITING = (
    HEADING,
    "#0  0x00007f{rank:07x}737 in sched_yield () from /lib/libc.so.6",
    "#1  0x00007f{rank:07x}568 in PMPI_Barrier () from /lib/libmpi.so.40",
    "#2  0x000055{rank:07x}1eb in end_step (rank={rank}, step=3) at app.c:13",
    "#3  0x000055{rank:07x}25a in main (argc=1, argv=0x7ff{rank:07x}b8) at app.c:24",
)
STUCK = (
    HEADING,
    "#0  0x00007f{rank:07x}c85 in nanosleep () from /lib/libc.so.6",
    "#1  0x00007f{rank:07x}4ca in sleep () from /lib/libc.so.6",
    "#2  0x000055{rank:07x}1d0 in load_block (rank={rank}) at app.c:9",
    "#3  0x000055{rank:07x}279 in main (argc=1, argv=0x7ff{rank:07x}b8) at app.c:20",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--ranks", type=int, default=1000)
    parser.add_argument("--culprit", type=int, default=777)
    parser.add_argument("--dumps", type=int, default=1, help="how often each rank is dumped")
    options = parser.parse_args()
    with options.out.open("w") as log:
        for usual, stuck in zip(WAITING * options.dumps, STUCK * options.dumps):
            log.writelines(
                f"[1,{rank}]<stdout>:"
                + (stuck if rank == options.culprit else usual).format(rank=rank, pid=2000 + rank)
                + "\n"
                for rank in range(options.ranks))


if __name__ == "__main__":
    main()
