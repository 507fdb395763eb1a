"""Measures what the engine costs in worlds of your own. Each figure is the least of several runs.

PYTHONPATH=examples python bench/own_worlds.py
"""

import argparse
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from mpe2 import simple_spread_v4

import evoteam
from evoteam import Neighbours, Role, Set
from evoteam._episodes import Episodes
from spread import MOVES, Spread

COVER = "all = 9*(argmin(length(m.at)/min(length(p.at - m.at) for p in peers) for m in marks).at - 0.3*velocity)"


class Clock:
    """Adds up the CPU seconds that are spent in some functions."""

    seconds = 0.0

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **named: Any) -> Any:
            started = time.thread_time()
            try:
                return function(*arguments, **named)
            finally:
                self.seconds += time.thread_time() - started

        return timed


def least(repeats: int, work: Callable[[], float], clock: Clock | None = None) -> tuple[float, float, float]:
    """The CPU seconds, the wall seconds and the clock's seconds for each of the units of work that `work` counts."""

    def once() -> tuple[float, float, float]:
        inner = clock or Clock()
        inner.seconds, cpu, wall = 0.0, time.process_time(), time.perf_counter()
        units = work()
        return (time.process_time() - cpu) / units, (time.perf_counter() - wall) / units, inner.seconds / units

    return min((once() for _ in range(repeats)), key=lambda times: times[1])


def whole_search(world: Any, generations: int, threads: int) -> float:
    """Evolves for spread, and gives the billions of agent-steps that it took."""
    settings = {"search.episodes_each": 32}
    result = evoteam.evolve(world, population=500, generations=generations, threads=threads, settings=settings)
    return 75e-9 * result.episodes


def rust(repeats: int, generations: int) -> None:
    def fixed(design: str) -> float:
        evoteam.evaluate("spread", design, episodes=100_000, threads=1)
        return 75e-9 * 100_000

    cpu, _, _ = least(repeats, lambda: whole_search("spread", generations, 1))
    print(f"spread in Rust: {cpu:.1f} ns an agent-step in a whole search")
    for name, design in {"no reducer": "all = Rand - 0.3*velocity", "nested reducers": COVER}.items():
        print(f"  {least(repeats, partial(fixed, design))[0]:.1f} ns for one program with {name}", flush=True)


def compiled(repeats: int, generations: int) -> None:
    def search(threads: int) -> float:
        return whole_search(Spread(), generations, threads)

    evoteam.evaluate(Spread(), COVER, episodes=1)
    (cpu, one, _), (_, two, _) = least(repeats, lambda: search(1)), least(repeats, lambda: search(2))
    print(f"compiled spread: {cpu:.1f} ns an agent-step in a whole search; {one / two:.2f} times as fast on two cores")
    clock, untimed = Clock(), Episodes._call
    Episodes._call = clock.around(untimed)  # type: ignore[method-assign]
    cpu, _, world = least(repeats, lambda: search(1), clock)
    Episodes._call = untimed  # type: ignore[method-assign]
    print(f"  {world:.1f} ns in the world, and {(cpu - world) / world:.2f} times that in the engine", flush=True)


class Crowd(evoteam.BatchWorld):
    """Agents that stand still, one to each four units of area, so that nearly all work is the engine's."""

    metrics, max_steps = {"nothing": "max"}, 20

    def __init__(self, count: int) -> None:
        self.roles, self.count = (
            {"agent": Role(count, neighbours=Neighbours(3.0, 8), actions={"move": "vector"})},
            count,
        )

    def reset(self, seeds: Any) -> None:
        self.places = evoteam.Luck(seeds).uniform(0, 2 * math.sqrt(self.count), (self.count, 2)).astype(np.float32)

    def observe(self) -> dict[str, Any]:
        return {"position": self.places}

    def step(self, actions: dict[str, Any]) -> None:
        pass

    def measure(self) -> dict[str, Any]:
        return {"nothing": 0}


def neighbours(repeats: int) -> None:
    def cost(count: int) -> float:
        design, episodes = "all = sum(n.at/length2(n.at) for n in neighbours)", 100_000 // count

        def work() -> float:
            evoteam.evaluate(Crowd(count), design, episodes=episodes, threads=1)
            return 1e-9 * episodes * count * Crowd.max_steps

        return least(repeats, work)[0]

    costs = {count: cost(count) for count in (10, 100, 1000, 10_000)}
    for count, each in costs.items():
        growth = f", {10 * each / costs[count // 10]:.1f} times the time of {count // 10:,}" if count > 10 else ""
        print(f"{count:,} agents with neighbours: {each:.1f} ns an agent-step{growth}", flush=True)


def pettingzoo(repeats: int, generations: int) -> None:
    clock = Clock()

    def make() -> Any:
        env = simple_spread_v4.parallel_env()
        env.reset, env.step = clock.around(env.reset), clock.around(env.step)
        return env

    def search() -> float:
        settings = {"search.episodes_each": 2, "validation.episodes": 0, "test.episodes": 10}
        return 75e-6 * evoteam.evolve(world, population=16, generations=generations, settings=settings).episodes

    sets = {"marks": (Set(3, at="vector"), slice(4, 10)), "peers": (Set(2, at="vector"), slice(10, 14))}
    world = evoteam.PettingZooWorld(make, {"velocity": slice(0, 2)}, sets=sets, actions=MOVES)
    cpu, _, theirs = least(repeats, search, clock)
    print(f"mpe2's spread: {cpu:.0f} microseconds an agent-step, of which {1 - theirs / cpu:.1%} are evoteam's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["rust", "compiled", "neighbours", "pettingzoo"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--generations", type=int, default=30)
    arguments = parser.parse_args()
    if "rust" in arguments.parts:
        rust(arguments.repeats, arguments.generations)
    if "compiled" in arguments.parts:
        compiled(arguments.repeats, arguments.generations)
    if "neighbours" in arguments.parts:
        neighbours(arguments.repeats)
    if "pettingzoo" in arguments.parts:
        pettingzoo(arguments.repeats, arguments.generations)


if __name__ == "__main__":
    main()
