"""Builds evoteam, and runs commands under a clock."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
EVOTEAM = RELEASE / "evoteam"
TIMED = RELEASE / "examples/timed"


@dataclass(frozen=True)
class Finished:
    output: str
    cpu: float
    wall: float
    megabytes: float

    def number(self, pattern: str) -> float:
        """The last number in the output that stands where `#` does in a pattern."""
        return float(re.findall(pattern.replace("#", r"([\d.]+)"), self.output)[-1])


def run(*command: object) -> Finished:
    """Run a command to its end, and measure it."""
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Finished(output, usage.ru_utime + usage.ru_stime, time.perf_counter() - start, megabytes)


def build() -> None:
    targets = ["--bin", "evoteam", "--example", "timed"]
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "evoteam", *targets], cwd=ROOT, check=True)
