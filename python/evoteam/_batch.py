"""Worlds that step a whole batch of episodes in NumPy."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import RunError
from ._worlds import Declared, Driver, Set

Array: TypeAlias = NDArray[Any]


class BatchWorld(Declared):
    """A simulator that steps many episodes in one call. It is declared as a `World` is.

    Arrays have the shape `(episodes, agents)`, and vectors `(episodes, agents, 2)`. Each episode must depend on its own
    seed and actions alone, which `Luck` makes easy and `evoteam.check` tests.
    """

    batch_size: int = 4096
    """The most episodes in one call."""

    @abstractmethod
    def reset(self, seeds: Array) -> None:
        """Starts an episode for each seed. Seeds repeat, since many designs are tried in the same episodes."""

    @abstractmethod
    def observe(self) -> Mapping[str, ArrayLike]:
        """An array for each sensor, fact, event and state, and optionally for `position` and `present`.

        An axis of length 1 is repeated. NaN in a fact or an event means no news. `"ACTION.mask"`, of the shape
        `(episodes, agents, options)`, says which options of a choice each agent may take. A set's `"SET.FIELD"` has
        the shape `(episodes, agents, most)`, or with a last axis of 2, and its optional `"SET.present"` the first.
        """

    @abstractmethod
    def step(self, actions: dict[str, Array]) -> ArrayLike | None:
        """Takes an array for each action, where a choice is the index of its option. Returns which episodes are over.

        One that is over has been measured, so it may go on in any way.
        """

    @abstractmethod
    def measure(self) -> Mapping[str, ArrayLike]:
        """Each metric of each episode, as if it ended now."""

    def hear(self, episodes: Array, senders: Array, recipients: Array, fact: str, values: Array) -> None:
        """Is told of all values of a fact that arrive, just before `step`. Programs get them as sensors in any case."""

    def shapes(self) -> Sequence[Mapping[str, Any]]:
        """A picture of the first episode, for replays."""
        return []

    def _driver(self) -> Driver:
        return Driver("batch", self._declaration(), partial(Tables, self), self.batch_size)


GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def mix(bits: Any) -> Any:
    """The output function of SplitMix64. Unlike `*`, `multiply` lets a single number overflow without a warning."""
    bits = np.multiply(bits ^ bits >> np.uint64(30), np.uint64(0xBF58476D1CE4E5B9))
    bits = np.multiply(bits ^ bits >> np.uint64(27), np.uint64(0x94D049BB133111EB))
    return bits ^ bits >> np.uint64(31)


def first_luck(seeds: ArrayLike) -> Array:
    """The state of each seed's generator, to which each draw adds `GOLDEN`."""
    return np.asarray(mix(np.add(np.asarray(seeds, dtype=np.uint64), GOLDEN)))


class Luck:
    """Random numbers for a batch, in which those of each episode depend on its seed alone.

    Each draw has the shape `(episodes, *shape)`. Make the same draws whatever state the episodes are in.
    """

    def __init__(self, seeds: ArrayLike) -> None:
        self._keys = first_luck(seeds).reshape(-1, 1)
        self._drawn = 0

    def uniform(self, low: float = 0.0, high: float = 1.0, shape: int | tuple[int, ...] = ()) -> Array:
        """Numbers from `low` up to `high`."""
        shape = (shape,) if isinstance(shape, int) else shape
        places = np.arange(self._drawn, self._drawn + math.prod(shape), dtype=np.uint64)
        self._drawn += len(places)
        unit = (mix(self._keys + places * GOLDEN) >> np.uint64(11)) * 2.0**-53
        return np.asarray(low + (high - low) * unit.reshape(len(self._keys), *shape))

    def integers(self, count: int, shape: int | tuple[int, ...] = ()) -> Array:
        """Whole numbers from 0 up to `count`."""
        return self.uniform(0, count, shape).astype(np.int64)

    def normal(self, mean: float = 0.0, deviation: float = 1.0, shape: int | tuple[int, ...] = ()) -> Array:
        """Normally distributed numbers."""
        radius = np.sqrt(-2 * np.log1p(-self.uniform(shape=shape)))
        return np.asarray(mean + deviation * radius * np.cos(self.uniform(0, math.tau, shape)))


def _fitted(name: str, values: ArrayLike, shape: tuple[int, ...], dtype: str) -> Array:
    """A contiguous array of this shape and type. It refuses what NumPy would broadcast along the wrong axis."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise RunError(f"{name} has the type {array.dtype}, but needs numbers or truths")
    if array.shape != shape:
        fits = array.ndim == len(shape) and all(it in (1, want) for it, want in zip(array.shape, shape, strict=True))
        if not (fits or array.ndim == 0):
            raise RunError(f"{name} has the shape {array.shape}, but needs {shape}")
        array = np.broadcast_to(array, shape)
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.aligned else array.copy()


Shapes: TypeAlias = list[tuple[str, list[int]]]
"""The name of each column or action, and its shape for one agent."""


def set_fields(world: Declared) -> set[str]:
    """The `SET.FIELD` of each set that a world must report."""
    roles = world.roles.values()
    parts = [part for role in roles for part in (*role.sets.items(), *role.actions.items())]
    return {f"{name}.{field}" for name, it in parts if isinstance(it, Set) for field in it.fields}


class Tables:
    """Checks the arrays that a world gives, and names those that it takes.

    The engine reads a C-contiguous array of `float32` where it lies. Any other is converted first.
    """

    def __init__(self, world: BatchWorld, agents: int, columns: Shapes, actions: Shapes) -> None:
        self._world, self._agents, self._actions = world, agents, actions
        self._columns = {name: tuple(shape) for name, shape in columns}
        roles = world.roles.values()
        self._facts = [name for role in roles for name in (*role.facts, *role.events)]
        self._fields = set_fields(world)
        self.listens = type(world).hear is not BatchWorld.hear
        self.shapes = world.shapes

    def reset(self, seeds: Array) -> None:
        self._rows = (len(seeds), self._agents)
        self._world.reset(seeds)

    def observe(self) -> list[Array | None]:
        observed = self._world.observe()
        for name in observed.keys() - self._columns.keys():
            raise RunError(f"unknown sensor, fact or state `{name}`; known are {', '.join(self._columns)}")
        for name in self._fields - observed.keys():
            raise RunError(f"`{name}` is missing; it needs the shape {self._rows + self._columns[name]}")
        return [
            None if (values := observed.get(name)) is None else _fitted(f"`{name}`", values, self._rows + shape, "f")
            for name, shape in self._columns.items()
        ]

    def hear(self, heard: Array) -> None:
        arrivals = heard.reshape(-1, 6)
        for number, fact in enumerate(self._facts):
            if len(rows := arrivals[arrivals[:, 3] == number]):
                episodes, senders, recipients = rows[:, :3].astype(np.int64).T
                self._world.hear(
                    episodes, senders, recipients, fact, rows[:, 4:] if self._columns[fact] else rows[:, 4]
                )

    def step(self, actions: list[Array]) -> Array | None:
        named = zip(self._actions, actions, strict=True)
        over = self._world.step({name: values.reshape(*self._rows, *shape) for (name, shape), values in named})
        return None if over is None else _fitted("the result of step", over, self._rows[:1], "?")

    def measure(self, episodes: Array) -> Array:
        measured, declared = self._world.measure(), self._world.metrics
        if measured.keys() != declared.keys():
            raise RunError(f"the world gave the metrics {list(measured)}, but declares {list(declared)}")
        columns = [_fitted(f"the metric `{name}`", measured[name], self._rows[:1], "d")[episodes] for name in declared]
        return np.stack(columns, axis=1)
