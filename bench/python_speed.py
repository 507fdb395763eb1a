"""Measures what Python costs, in CPU seconds on one thread, as the least of several runs.

PYTHONPATH=examples python bench/python_speed.py target/release/evoteam
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import evoteam
from escort import DRONES, BatchEscort, Escort

REPEATS = 5
SEARCH = {"search.population": 64, "search.generations": 3, "validation.episodes": 0, "test.episodes": 2}


def seconds(*works: Callable[[], object]) -> list[float]:
    """They take turns, so that all meet the same load. Child processes count."""

    def once(work: Callable[[], object]) -> float:
        started = time.process_time() + sum(os.times()[2:4])
        work()
        return time.process_time() + sum(os.times()[2:4]) - started

    return [min(times) for times in zip(*([once(work) for work in works] for _ in range(REPEATS)), strict=True)]


def built_in(binary: str) -> None:
    def command() -> None:
        with tempfile.TemporaryDirectory() as out:
            words = ["evolve", "navigation", "--threads=1", "--set=search.generations=60", "--out", out]
            subprocess.run([binary, *words], check=True, capture_output=True)

    def package() -> None:
        with tempfile.TemporaryDirectory() as out:
            evoteam.evolve("navigation", threads=1, generations=60, out=out)

    alone, wrapped = seconds(command, package)
    print(f"navigation: {alone:.2f} s on the command line, {wrapped:.2f} s from Python ({wrapped / alone - 1:+.1%})")


class Idle(Escort):
    """The example's declaration, and no work of its own."""

    def reset(self, seed: int) -> None:
        self.seen = [{"ship": (1.0, 2.0), "velocity": (0.5, 0.1), "neighbour": (0.3, 0.4)}] * DRONES

    def observe(self) -> list[dict[str, Any]]:
        return self.seen

    def step(self, actions: list[Any]) -> None:
        pass

    def measure(self) -> dict[str, float]:
        return dict.fromkeys(self.metrics, 0)


def own_worlds() -> None:
    searches = [partial(evoteam.evolve, world(), settings=SEARCH, threads=1) for world in (Idle, Escort, BatchEscort)]
    steps = [search().episodes * DRONES * Escort.max_steps for search in searches]
    idle, plain, batch = (1e6 * total / count for total, count in zip(seconds(*searches), steps, strict=True))
    print(f"microseconds for each agent and step: {idle:.2f} in a plain world that does nothing,")
    print(f"{plain:.2f} in Escort and {batch:.3f} in BatchEscort, which is {plain / batch:.1f} times as fast")


if __name__ == "__main__":
    own_worlds()
    if len(sys.argv) > 1:
        built_in(sys.argv[1])
