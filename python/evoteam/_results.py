"""What runs and evaluations give. Every list of rows is ready for `pandas.DataFrame`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ._designs import Design
from ._experiment import Experiment

Row: TypeAlias = dict[str, Any]


def row(parsed: Mapping[str, Any]) -> Row:
    """JSON has only null for a number that is not finite."""
    return {name: math.nan if value is None else value for name, value in parsed.items()}


class Estimate(NamedTuple):
    """A mean with its 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.5g} ({self.low:.5g} to {self.high:.5g})" if self.low < self.high else f"{self.mean:.5g}"

    def __float__(self) -> float:
        return self.mean


def estimates(means: Mapping[str, Any], intervals: Mapping[str, Any]) -> dict[str, Estimate]:
    def estimate(name: str) -> Estimate:
        return Estimate(*(math.nan if it is None else it for it in (means[name], *intervals[name])))

    return {name: estimate(name) for name in means}


@dataclass(frozen=True)
class Scored:
    """A design with its test scores."""

    design: Design
    test: dict[str, Estimate]

    @classmethod
    def _of(cls, parsed: Mapping[str, Any], experiment: Experiment) -> Scored:
        return cls(Design._of((parsed["design"], None), experiment), estimates(parsed["test"], parsed["interval"]))


class _Printed:
    """Shows in a notebook as it does on the command line."""

    _text: str

    def __repr__(self) -> str:
        return self._text


@dataclass(frozen=True, repr=False)
class Result(_Printed):
    """What a run found."""

    best: Any
    """The winner, a `Team` or a `Strategy`."""
    test: dict[str, Estimate]
    """Its scores in unseen episodes. It is empty if the run was interrupted."""
    history: list[Row]
    """For each generation: generation, episodes, best, mean, worst and size."""
    front: list[Scored]
    """With several goals, the Pareto front."""
    ladder: list[Scored]
    """With one goal, the best design of each size, from the smallest to the largest."""
    baselines: dict[str, Scored]
    cautions: list[str]
    """What a reader of the scores could easily miss, a sentence each."""
    stopped: str
    """Why the search stopped, such as "generations" or "interrupted"."""
    seed: int
    episodes: int
    seconds: float
    folder: Path | None
    _text: str


def _whole_if_all_are(values: list[Any]) -> list[Any]:
    return list(map(int, values)) if all(map(float.is_integer, values)) else values


@dataclass(frozen=True, repr=False)
class Evaluation:
    """How one design did."""

    scores: dict[str, Estimate]
    cautions: list[str]
    """What a reader of the scores could easily miss, a sentence each."""
    _maps: list[str]
    _metrics: list[str]
    _table: bytes

    @cached_property
    def columns(self) -> dict[str, list[Any]]:
        """`map`, `seed` and each metric, with a value for each episode."""
        width, table = 2 + len(self._metrics), memoryview(self._table).cast("d")
        maps, seeds, *metrics = (_whole_if_all_are(table[place::width].tolist()) for place in range(width))
        return {"map": [self._maps[it] for it in maps], "seed": seeds} | dict(zip(self._metrics, metrics, strict=True))

    @cached_property
    def episodes(self) -> list[Row]:
        """For each episode: its map, its seed and its metrics."""
        return [dict(zip(self.columns, values, strict=True)) for values in zip(*self.columns.values(), strict=True)]

    def __repr__(self) -> str:
        width = max(map(len, self.scores))
        lines = [f"{name:{width}}   {score}" for name, score in self.scores.items()]
        notes = [f"Note: {caution}" for caution in self.cautions]
        count = len(memoryview(self._table).cast("d")) // (2 + len(self._metrics))
        return "\n".join([f"Means of {count:,} episodes, with 95% intervals:", *lines, *notes])


@dataclass(frozen=True, repr=False)
class Comparison(_Printed):
    """What a comparison found."""

    metric: str
    """The test score that is compared."""
    arms: list[Row]
    """For each arm: its label, score and median, and its contrast with the first."""
    runs: list[Row]
    """For each run: its arm, seed, design, nodes, episodes, seconds and mean test scores."""
    _text: str


@dataclass(frozen=True, repr=False)
class Explanation(_Printed):
    """What a design's messages are worth."""

    conclusion: str
    details: Row
    """All that `evoteam explain --json` prints."""
    _text: str
