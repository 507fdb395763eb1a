"""Worlds that are written in plain Python."""

from __future__ import annotations

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from ._courier import Courier
from ._errors import InputError


@dataclass(frozen=True, init=False)
class Set:
    """At most `most` like things with named fields, as in `Set(3, at="vector", colour="number")`.

    Programs read a set through `sum`, `mean`, `min`, `max`, `argmin` and `count`. As an action, it is a choice among
    its elements, of which one tree scores each.
    """

    most: int
    fields: Mapping[str, str]

    def __init__(self, most: int, /, **fields: str) -> None:
        if "most" in fields:
            raise InputError("a set cannot have a field called `most`; its size comes first, as in Set(3, at='vector')")
        vars(self).update(most=most, fields=fields)


@dataclass(frozen=True)
class Neighbours:
    """The set `neighbours`: the `most` nearest agents within `sight`, which the engine finds from `position`.

    Each has the field `at`, the way to it, and each of its sensors in `shows`. With `roles`, only their agents count.
    """

    sight: float = math.inf
    most: int = 8
    shows: Sequence[str] = ()
    roles: Sequence[str] = ()


@dataclass(frozen=True)
class Role:
    """`count` agents that sense and do the same things.

    Each sensor, fact and event is a `"number"` or a `"vector"`. An action is one of those, a `"bool"`, or a choice:
    a list of names, a list of `(x, y)` or a `Set`. `memory` is kept from step to step, and starts at 0. A new value of
    a fact replaces the one before, while each value of an event is news of its own. In a `StrategyWorld` they hold any
    value, so a list of their names will do.
    """

    count: int = 1
    sensors: Mapping[str, str] = field(default_factory=dict)
    actions: Mapping[str, str | Sequence[str] | Sequence[Sequence[float]] | Set] = field(default_factory=dict)
    facts: Mapping[str, str] | Sequence[str] = ()
    events: Mapping[str, str] | Sequence[str] = ()
    states: Sequence[str] = ()
    sets: Mapping[str, Set] = field(default_factory=dict)
    neighbours: Neighbours | None = None
    memory: Mapping[str, str] = field(default_factory=dict)


class Driver(NamedTuple):
    """A world as the engine takes it."""

    form: str
    declaration: str
    target: object
    at_once: int = 1
    threaded: object = None


class Codec(Protocol):
    """Translates between a simulator's own observations and actions and those of its declaration."""

    agents: list[Any]
    """Their names, role after role."""
    needs_infos: bool
    """Whether action masks come in the infos."""
    is_listed: bool
    """Whether the simulator has lists in place of dicts by agent."""

    def __contains__(self, agent: Any) -> bool: ...
    def counts(self) -> list[int]: ...
    def joined_by(self, agents: list[Any]) -> Codec: ...
    def sense(self, observations: Mapping[Any, Any], infos: Mapping[Any, Any]) -> list[dict[str, Any] | None]: ...
    def act(self, agent: Any, actions: Mapping[str, Any]) -> Any: ...


def to_json(value: object) -> str:
    def plain(value: Any) -> object:
        if isinstance(value, Role):
            told = {"facts": value.facts, "events": value.events}
            named = {key: dict.fromkeys(it, "any") for key, it in told.items() if isinstance(it, (list, tuple))}
            return vars(value) | named
        if isinstance(value, Set):
            return {"most": value.most, **value.fields}
        if isinstance(value, Neighbours):
            return vars(value) | {"sight": None if value.sight == math.inf else value.sight}
        if isinstance(value, Mapping):
            return dict(value)
        if hasattr(value, "tolist"):
            return value.tolist()
        raise InputError(f"{value!r} has no place in a world's declaration or shapes")

    return json.dumps(value, default=plain)


class Declared(ABC):
    """What every world of your own declares, in its class or in `__init__`."""

    roles: Mapping[str, Role]
    """The kinds of agent. Agents are numbered from 0, role after role."""
    metrics: Mapping[str, str]
    """What it measures, each with "max" or "min". The first is the default goal."""
    max_steps: int = 1000
    """The step after which an episode ends, if it has not before."""
    commands: bool = False
    """Whether programs can send each other values, with `Send1` and `Receive`."""
    baselines: Mapping[str, str] = {}
    """The texts of designs that results are shown beside."""

    _codec: Codec | None = None

    @abstractmethod
    def _driver(self) -> Driver: ...

    def _release(self) -> None:  # noqa: B027
        """Closes whatever evoteam has opened for its episodes. The next episode opens it again."""

    def _declaration(self) -> str:
        for name in ("roles", "metrics"):
            if not isinstance(getattr(self, name, None), Mapping):
                raise InputError(f"{type(self).__name__} must declare `{name}` as a dict; see help(evoteam.World)")
        declared = {name: getattr(self, name) for name in ("roles", "metrics", "commands", "baselines")}
        return to_json(declared | {"steps": self.max_steps})


class World(Declared):
    """A simulator of one episode at a time, whose course depends on the seed and the agents' actions alone.

    Declare `roles`, as in `{"robot": Role(3, sensors={"goal": "vector"}, actions={"move": "vector"})}`, and `metrics`,
    as in `{"distance": "min"}`. `max_steps`, `commands` and `baselines` are optional.
    """

    @abstractmethod
    def reset(self, seed: int) -> None:
        """Starts an episode, and forgets the one before."""

    @abstractmethod
    def observe(self) -> Sequence[dict[str, Any] | None]:
        """For each agent its sensors, facts, events, states and `position` by name, or `None` if it takes no part.

        `"ACTION.mask"` is a truth for each option of a choice, and says which the agent may take. `"SET.FIELD"` is a
        list with a value for each element that the set has now.
        """

    @abstractmethod
    def step(self, actions: list[Any]) -> bool | None:
        """Takes each agent's actions by name, or `None` if it took no part. Returns true if the episode is over."""

    @abstractmethod
    def measure(self) -> dict[str, float]:
        """The metrics of the episode that has ended."""

    def hear(self, sender: int, recipient: int, fact: str, value: Any) -> None:
        """Is told of each fact that arrives, just before `step`. Programs get it as a sensor in any case."""

    def shapes(self) -> Sequence[Mapping[str, Any]]:
        """A picture for replays. Without one they show the agents at their positions."""
        return []

    def _driver(self) -> Driver:
        return Driver("plain", self._declaration(), self)


class StrategyWorld(Declared):
    """A simulator that keeps its own loop and agent logic, and lets a strategy say who tells whom.

    Declare `roles`, as in `{"scout": Role(4, facts=["position"], events=["find"], states=["busy"])}`, and `metrics`.
    """

    @abstractmethod
    def run(self, seed: int, courier: Courier) -> dict[str, float]:
        """Runs an episode in which all messages go through the courier, and gives its metrics."""

    def _driver(self) -> Driver:
        return Driver("looped", self._declaration(), lambda seed, courier: self.run(seed, Courier(courier)))
