"""Times Nightdesk beside its peers, and prints the speed figures for docs/measurements.md."""

import argparse
import importlib
import os
import platform
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmarks.speed.timing import HEADING, TOOLS, Missing
from nightdesk.core import bytecode
from nightdesk.steps import gate

ROWS = (
    *("harvest", "nightly", "archive", "redact", "send", "reply", "idle", "startup"),
    *("wire", "ask", "readers", "tokens", "drill"),
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}. Default: all.")
    rows = parser.parse_args().rows or ROWS
    if unknown := set(rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)}")

    print(machine(), HEADING, sep="\n\n", flush=True)
    # Not under /tmp, which may lie in memory, where an fsync costs nothing.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=TOOLS) as scratch:
        os.environ |= {
            "HOME": scratch,
            "XDG_CACHE_HOME": f"{scratch}/cache",
            "NIGHTDESK_HOME": f"{scratch}/none",
        }
        bytecode.ensure()
        gate.scanner_cache()
        worked = [run(row, Path(tempfile.mkdtemp(prefix=f"{row}-", dir=scratch))) for row in rows]
    sys.exit(not all(worked))


def run(row: str, folder: Path) -> bool:
    """A row that fails says so, and costs the others nothing."""
    started = time.monotonic()
    try:
        for line in importlib.import_module(f"benchmarks.speed.{row}").lines(folder):
            print(line, flush=True)
    except Missing as missing:
        print(f"| {row}: not run, for lack of {missing} | | | | |", flush=True)
    except Exception:
        traceback.print_exc()
        print(f"| {row}: **failed** | | | | |", flush=True)
        return False
    print(f"({row} took {time.monotonic() - started:.0f} s)", file=sys.stderr)
    return True


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{gigabytes:.0f} GB, Python {platform.python_version()}. "
        f"Load average at the start: {os.getloadavg()[0]:.1f}."
    )


if __name__ == "__main__":
    main()
