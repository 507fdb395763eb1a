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
from ._worlds import Declared, Driver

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
        `(episodes, agents, options)`, says which options of a choice each agent may take.
        """

    @abstractmethod
    def step(self, actions: dict[str, Array]) -> ArrayLike | None:
        """Takes an array for each action, where a choice is the place of its option. Returns which episodes are over.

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


class Luck:
    """Random numbers for a batch, in which those of each episode depend on its seed alone.

    Each draw has the shape `(episodes, *shape)`. Make the same draws whatever state the episodes are in.
    """

    _GOLDEN = np.uint64(0x9E3779B97F4A7C15)

    def __init__(self, seeds: ArrayLike) -> None:
        self._keys = self._mix(np.asarray(seeds, dtype=np.uint64).reshape(-1, 1) + self._GOLDEN)
        self._drawn = 0

    @staticmethod
    def _mix(bits: Array) -> Array:
        """The output function of SplitMix64."""
        bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        return np.asarray(bits ^ bits >> np.uint64(31))

    def uniform(self, low: float = 0.0, high: float = 1.0, shape: int | tuple[int, ...] = ()) -> Array:
        """Numbers from `low` up to `high`."""
        shape = (shape,) if isinstance(shape, int) else shape
        places = np.arange(self._drawn, self._drawn + math.prod(shape), dtype=np.uint64)
        self._drawn += len(places)
        unit = (self._mix(self._keys + places * self._GOLDEN) >> np.uint64(11)) * 2.0**-53
        return np.asarray(low + (high - low) * unit.reshape(len(self._keys), *shape))

    def integers(self, count: int, shape: int | tuple[int, ...] = ()) -> Array:
        """Whole numbers from 0 up to `count`."""
        return self.uniform(0, count, shape).astype(np.int64)

    def normal(self, mean: float = 0.0, deviation: float = 1.0, shape: int | tuple[int, ...] = ()) -> Array:
        """Normally distributed numbers."""
        radius = np.sqrt(-2 * np.log1p(-self.uniform(shape=shape)))
        return np.asarray(mean + deviation * radius * np.cos(self.uniform(0, math.tau, shape)))


def _fitted(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    """Refuses what NumPy would broadcast along the wrong axis."""
    array = np.asarray(values)
    fits = array.ndim == len(shape) and all(have in (1, want) for have, want in zip(array.shape, shape, strict=True))
    if not (fits or array.ndim == 0):
        raise RunError(f"{name} has the shape {array.shape}, but needs {shape}")
    return np.broadcast_to(array, shape)


class Tables:
    """Turns the engine's tables, of two floats for each field, episode and agent, into a world's arrays and back."""

    def __init__(
        self, world: BatchWorld, agents: int, fields: list[tuple[str, bool]], actions: list[tuple[str, bool]]
    ) -> None:
        self._world, self._agents, self._actions = world, agents, actions
        self._fields = {name: (place, is_vector) for place, (name, is_vector) in enumerate(fields)}
        roles = world.roles.values()
        choices = [it for role in roles for it in role.actions.items() if not isinstance(it[1], str)]
        # Where roles have choices of one name, their mask is as long as the longest.
        self._choices = {name: max(len(options) for it, options in choices if it == name) for name, _ in choices}
        self._masks = {
            f"{name}.mask": (place, self._choices[name])
            for place, (name, _) in enumerate(actions)
            if name in self._choices
        }
        self._facts = [name for role in roles for name in (*role.facts, *role.events)]
        self.shapes = world.shapes

    def reset(self, seeds: list[int]) -> None:
        self._shape = (len(seeds), self._agents)
        self._table = np.zeros((len(self._fields), *self._shape, 2), np.float32)
        self._world.reset(np.array(seeds, dtype=np.int64))

    def observe(self) -> tuple[bytes, list[tuple[int, int, bytes]]]:
        observed = self._world.observe()
        for name in observed.keys() - self._fields.keys() - self._masks.keys():
            known = ", ".join([*self._fields, *self._masks])
            raise RunError(f"unknown sensor, fact or state `{name}`; known are {known}")
        for name, (place, is_vector) in self._fields.items():
            column = self._table[place] if is_vector else self._table[place, ..., 0]
            column[...] = _fitted(f"`{name}`", observed.get(name, np.nan), column.shape)
        masks = [
            (place, options, _fitted(f"`{name}`", mask, (*self._shape, options)).astype(bool).tobytes())
            for name, (place, options) in self._masks.items()
            if (mask := observed.get(name)) is not None
        ]
        return self._table.tobytes(), masks

    def step(self, actions: bytes, heard: bytes) -> bytes:
        arrivals = np.frombuffer(heard, np.float32).reshape(-1, 6)
        for number, fact in enumerate(self._facts if heard and type(self._world).hear is not BatchWorld.hear else ()):
            if len(rows := arrivals[arrivals[:, 3] == number]):
                episodes, senders, recipients = rows[:, :3].astype(np.int64).T
                values = rows[:, 4:] if self._fields[fact][1] else rows[:, 4]
                self._world.hear(episodes, senders, recipients, fact, values.astype(np.float64))
        table = np.frombuffer(actions, np.float32).reshape(len(self._actions), *self._shape, 2)
        decided = {
            name: (column if is_vector else column[..., 0]).astype(np.int64 if name in self._choices else np.float64)
            for (name, is_vector), column in zip(self._actions, table, strict=True)
        }
        over = self._world.step(decided)
        return _fitted("the result of step", False if over is None else over, self._shape[:1]).astype(bool).tobytes()

    def measure(self, episodes: list[int]) -> Any:
        measured, declared = self._world.measure(), self._world.metrics
        if measured.keys() != declared.keys():
            raise RunError(f"the world gave the metrics {list(measured)}, but declares {list(declared)}")
        columns = [_fitted(f"the metric `{name}`", measured[name], self._shape[:1])[episodes] for name in declared]
        return np.array(columns, dtype=np.float64).T.tolist()
