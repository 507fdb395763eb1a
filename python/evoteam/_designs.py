"""Teams and strategies, as values and at work."""

from __future__ import annotations

import numbers
import os
import pathlib
import re
import warnings
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, TypeAlias, TypeVar

from . import _native
from ._courier import Courier
from ._errors import InputError
from ._experiment import Experiment, Path, Source, experiment_of, name_or_path
from ._policy import DictPolicy, ListPolicy, place_of

Written: TypeAlias = tuple[str, bytes | None]
_D = TypeVar("_D", bound="Design")


class Design:
    """A team or a strategy. It prints as the text of its file, and pickles without the simulator that it came from."""

    def __init__(self, written: Written, experiment: Experiment) -> None:
        self._written = written
        self._experiment = experiment._without_simulator()
        self._codec = None if experiment._world is None else experiment._world._codec

    @classmethod
    def parse(cls: type[_D], text: str, world: Source) -> _D:
        """Reads the text of a design for a world."""
        experiment = experiment_of(world)
        return cls._of(experiment._setup.parse(text), experiment)

    @classmethod
    def load(cls: type[_D], name: Path, world: Source | None = None) -> _D:
        """Reads a file, a baseline or the best of a run folder. A run folder needs no `world`."""
        if world is None and not os.path.isdir(name):
            raise InputError(f"{os.fspath(name)} is no run folder; for a file or a baseline, name its world as well")
        if world is None:
            world = name = pathlib.Path(name)
        experiment = experiment_of(world)
        return cls._of(experiment._setup.open(name_or_path(name)), experiment)

    @classmethod
    def _of(cls: type[_D], written: Written, experiment: Experiment) -> _D:
        design = (Team if experiment._setup.has_programs() else Strategy)(written, experiment)
        if not isinstance(design, cls):
            raise InputError(f"a design for this world is a {type(design).__name__}, not a {cls.__name__}")
        return design

    def save(self, file: Path) -> None:
        """Writes the file that `load` and the command line read: a `.team`, `.strategy` or `.policy`."""
        text, table = self._written
        if (table is not None) != os.fspath(file).endswith(".policy"):
            raise InputError(f"{os.fspath(file)}: a table of Q-values, and nothing else, goes in a .policy file")
        pathlib.Path(file).write_bytes(text.encode() if table is None else table)

    def courier(self, seed: int | None = None) -> Courier:
        """A new courier that applies the strategy.

        With a `seed`, messages cross the experiment's `[channel]` with the luck of that episode. Without one they all
        arrive at once, which leaves loss and delay to your real network.
        """
        return Courier(self._experiment._setup.courier(self._written, seed))

    def __str__(self) -> str:
        return self._written[0]

    def __repr__(self) -> str:
        return f"<evoteam.{type(self).__name__}\n{self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Design) and self._written == other._written

    def __hash__(self) -> int:
        return hash(self._written)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("_written", "_experiment", "_codec")}


class Strategy(Design):
    """Which facts agents send, when, and to whom."""


class Team(Design):
    """The programs of all agents, and their strategy if the world has facts too."""

    def __call__(self, observation: Any, agent: int | str = 0, info: Mapping[str, Any] | None = None) -> Any:
        """What one agent does on an observation, if it has heard nothing. Both have the form that its world uses.

        `info` is needed where a PettingZoo environment has its action masks there.
        """
        return self._decide(observation, agent, info)

    def policy(self, seed: int | None = None) -> Callable[..., Any]:
        """All agents of a world of your own, with their messages, for one episode. `seed` is as for `courier`.

        Call it in each step with all observations, and it gives all actions. With PettingZoo, that is
        `policy(observations, env.agents, infos)`.
        """
        return self._policy(seed)

    def _policy(self, seed: int | None) -> ListPolicy | DictPolicy:
        if not self._experiment._setup.is_declared():
            raise InputError("the agents of a built-in world take turns: call team(observation, agent) in each")
        make = partial(_native.AgentBatch, self._experiment._setup, self._written, seed)
        if self._codec is None:
            return ListPolicy(make, reads_position=bool(re.search(r"\bposition\b", str(self))))
        return DictPolicy(make, self._codec)

    @cached_property
    def _decide(self) -> Callable[[Any, int | str, Any], Any]:
        if not self._experiment._setup.is_declared():
            return self._built_in()
        if re.search(r"\b(heard_|Receive\b)", str(self)):
            message = "this team listens, but called for one agent it hears nothing; team.policy() delivers messages"
            warnings.warn(message, stacklevel=4)
        return self._policy(None).alone

    def _built_in(self) -> Callable[[Any, int | str, Any], Any]:
        setup = self._experiment._setup
        programs, sensors = _native.Programs(setup, self._written), [name for name, _ in _native.Stepper.sensors(setup)]
        names = [f"agent_{number}" for number in range(_native.Stepper.most_agents(setup))]

        def decide(observation: Any, agent: int | str, _info: Any) -> Any:
            if not isinstance(observation, Mapping):
                if len(observation) != 2 * len(sensors):
                    raise InputError(f"an observation has an x and a y for each of {', '.join(sensors)}")
                observation = {name: observation[2 * place : 2 * place + 2] for place, name in enumerate(sensors)}
            pairs = {name.lower(): (it, 0) if isinstance(it, numbers.Real) else it for name, it in observation.items()}
            values = programs.decide(place_of(agent, names), pairs)
            return values if len(values) > 1 else values.popitem()[1]

        return decide
