"""Worlds of one episode, in ordinary loops and arrays, that Numba compiles."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ._batch import GOLDEN, mix
from ._episodes import Episodes, Program
from ._worlds import Declared, Driver

# The agents in a batch: enough that a step holds the GIL for little of its time, and few enough to stay in the cache.
_ROWS = 8192


class CompiledWorld(Declared):
    """A simulator of one episode, which Numba compiles and runs on all cores. It is declared as a `World` is.

    The numbers and NumPy arrays that `__init__` gives `self` are the state, of which each episode starts with a copy.
    Each keeps its type and shape. Attributes of the class, tuples and read-only arrays are constants. The four methods
    may call other methods and plain functions, in the part of Python and NumPy that Numba knows.
    """

    compiled: bool = True
    """If false, the same code runs in Python on the calling thread, where a debugger can follow it."""

    _luck: np.uint64

    @abstractmethod
    def reset(self, seed: int) -> None:
        """Starts an episode. `uniform`, `integer` and `normal` have been seeded."""

    @abstractmethod
    def observe(self, out: Any) -> None:
        """Writes each sensor, fact, event and state, as in `out.goal[agent] = x, y`.

        `out` also has `position`, `present`, `SET.FIELD[agent, element]` and `ACTION.mask[agent, option]`. It is blank
        in each step: a fact that is not written is no news, and an element that is not written is absent.
        """

    @abstractmethod
    def step(self, actions: Any) -> bool | None:
        """Takes actions such as `actions.move[agent]`, where a choice is the index of its option.

        Returns true if the episode is over.
        """

    @abstractmethod
    def measure(self, out: Any) -> None:
        """Writes each metric of the episode that has ended, as in `out.distance = 1.5`. They start at 0."""

    def shapes(self) -> Sequence[Mapping[str, Any]]:
        """A picture for replays. It is never compiled."""
        return []

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """A random number from `low` up to `high`. An episode draws the numbers that `Luck` gives its seed."""
        bits = mix(self._luck) >> np.uint64(11)
        self._luck = np.add(self._luck, GOLDEN)
        return low + (high - low) * (float(bits) * 2.0**-53)

    def integer(self, count: int) -> int:
        """A random whole number from 0 up to `count`."""
        return int(self.uniform(0, count))

    def normal(self, mean: float = 0.0, deviation: float = 1.0) -> float:
        """A normally distributed random number."""
        radius = math.sqrt(-2 * math.log1p(-self.uniform()))
        return mean + deviation * radius * math.cos(self.uniform(0, 2 * math.pi))

    def _driver(self) -> Driver:
        declaration, program = self._declaration(), Program(self)
        agents = sum(role.count for role in self.roles.values())
        threaded = partial(Episodes, program, False) if self.compiled else None
        return Driver("batch", declaration, partial(Episodes, program, True), max(_ROWS // max(agents, 1), 1), threaded)
