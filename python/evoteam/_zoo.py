"""Any PettingZoo parallel environment as a world."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._errors import InputError
from ._worlds import Role, World

Part: TypeAlias = int | slice | Callable[[Any], Any]
Parts: TypeAlias = Mapping[str, Part] | Mapping[str, Mapping[str, Part]]
Options: TypeAlias = Sequence[str] | Sequence[Sequence[float]]


class _Translator:
    """Names the parts of one role's observations, and builds its actions."""

    def __init__(self, observations: Any, actions: Any, options: Options | None) -> None:
        from gymnasium import spaces

        self.observations, self.actions = observations, actions
        self.is_flat = isinstance(observations, spaces.Box) and len(observations.shape) == 1
        self.size = spaces.flatdim(observations)
        self.places: dict[str, int | slice] = {}
        self.functions: dict[str, Callable[[Any], Any]] = {}
        # The value of each option, for each action that is a choice.
        self.choices: dict[str, dict[str | int, int]] = {}
        self.declared: dict[str, str | Options] = {}

        self.is_discrete = isinstance(actions, spaces.Discrete)
        if self.is_discrete:
            self._add_choice("action", int(actions.start), int(actions.n), options)
        elif options is not None:
            raise InputError(f"`actions` lists the options of a Discrete space, but this one is {actions}")
        elif isinstance(actions, spaces.MultiDiscrete):
            for place, (start, count) in enumerate(zip(actions.start.flat, actions.nvec.flat, strict=True)):
                self._add_choice(f"action{place}", int(start), int(count), None)
        elif isinstance(actions, spaces.Box) and actions.shape == (2,):
            self.declared["action"] = "vector"
        elif isinstance(actions, spaces.Box):
            self.declared = {f"action{place}": "number" for place in range(spaces.flatdim(actions))}
        else:
            raise InputError(f"an action space must be Discrete, MultiDiscrete or a Box, not {actions}")

    def _add_choice(self, name: str, start: int, count: int, options: Options | None) -> None:
        options = [f"a{place}" for place in range(count)] if options is None else options
        if len(options) != count:
            raise InputError(f"`actions` lists {len(options)} options for {self.actions}")
        self.declared[name] = options
        self.choices[name] = {it if isinstance(it, str) else place: start + place for place, it in enumerate(options)}

    def add(self, parts: Mapping[str, Part], example: Any) -> dict[str, str]:
        """Notes how to read these parts, and gives their types. A slice of more than two is a number for each."""
        types = {}
        for name, part in parts.items():
            if callable(part):
                self.functions[name] = part
                types[name] = "vector" if np.ndim(part(example)) else "number"
                continue
            start, stop = (part.start or 0, part.stop or 0) if isinstance(part, slice) else (part, part + 1)
            places = range(self.size)[part if isinstance(part, slice) else slice(part, part + 1 or None)]
            if not places or max(start, stop) > self.size:
                raise InputError(f"`{name}` is {part}, but an observation has {self.size} numbers")
            if len(places) == 2 and isinstance(part, slice):
                self.places[name], types[name] = part, "vector"
            else:
                named = {name if len(places) == 1 else f"{name}{number}": at for number, at in enumerate(places)}
                self.places |= named
                types |= dict.fromkeys(named, "number")
        return types

    def sense(self, observation: Any) -> dict[str, Any]:
        if self.is_flat:
            flat = np.asarray(observation).tolist()
        else:
            from gymnasium.spaces import flatten

            flat = np.asarray(flatten(self.observations, observation)).tolist()
        sensed = {name: flat[place] for name, place in self.places.items()}
        for name, function in self.functions.items():
            sensed[name] = function(observation)
        return sensed

    def act(self, decided: Mapping[str, Any]) -> Any:
        if self.is_discrete:
            return self.choices["action"][decided["action"]]
        space = self.actions
        if self.choices:
            return np.array([self.choices[name][it] for name, it in decided.items()], space.dtype).reshape(space.shape)
        return np.array(list(decided.values())).reshape(space.shape).clip(space.low, space.high).astype(space.dtype)


class _Codec:
    def __init__(self, translators: dict[str, _Translator]) -> None:
        self.agents, self._translators = list(translators), translators

    def sense(self, agent: str, observation: Any) -> dict[str, Any]:
        return self._translators[agent].sense(observation)

    def act(self, agent: str, actions: Mapping[str, Any]) -> Any:
        return self._translators[agent].act(actions)


def _by_role(argument: str, given: Any, is_by_role: bool, roles: Mapping[str, object]) -> dict[str, Any]:
    if not is_by_role:
        return dict.fromkeys(roles, given)
    for role in given.keys() - roles.keys():
        raise InputError(f"`{argument}` names the role {role!r}; known are {', '.join(roles)}")
    return {role: given.get(role) for role in roles}


def _roles(env: Any) -> dict[str, list[str]]:
    """Agents share a role if their spaces are the same, and their names are but for a number at the end."""
    kinds: dict[str, list[str]] = {}
    for agent in env.possible_agents:
        kinds.setdefault(_word(re.sub(r"[\W_]*\d+$", "", str(agent))), []).append(agent)
    roles: dict[str, list[str]] = {}
    for kind, agents in kinds.items():
        spaces = [(env.observation_space(agent), env.action_space(agent)) for agent in agents]
        roles |= {kind: agents} if spaces.count(spaces[0]) == len(spaces) else {_word(it): [it] for it in agents}
    return roles


def _word(name: object) -> str:
    word = re.sub(r"\W", "_", str(name), flags=re.ASCII)
    return word if word[:1].isalpha() else f"agent{word}"


class PettingZooWorld(World):
    """A PettingZoo parallel environment, unmodified. Its metric `reward` is the mean return per agent.

    `make` gives a new environment. Agents such as `speaker_0` and `listener_0` have the roles `speaker` and `listener`,
    and each of the next three arguments is either for all roles or a dict by role.

    `sensors` names parts of the flattened observation: an index is a number, a slice of two a vector, and a function is
    given the observation. By default each number is a sensor. `facts` names parts that a strategy may tell the others.
    `actions` lists the options of a Discrete space: names, each of which gets a tree, or vectors, of which one tree
    picks the nearest.
    """

    def __init__(
        self,
        make: Callable[[], Any],
        sensors: Parts | None = None,
        *,
        facts: Parts | None = None,
        actions: Options | Mapping[str, Options] | None = None,
        commands: bool = False,
        baselines: Mapping[str, str] | None = None,
        max_steps: int = 10_000,
    ) -> None:
        from pettingzoo import ParallelEnv

        if not callable(make):
            raise InputError("pass the function that makes the environment, such as simple_spread_v4.parallel_env")
        self._make, self._env = make, make()
        if not isinstance(self._env, ParallelEnv):
            raise InputError("that makes no ParallelEnv: use parallel_env, or pettingzoo.utils.aec_to_parallel")
        self.commands, self.baselines, self.max_steps = commands, baselines or {}, max_steps

        members = _roles(self._env)
        sensors_of, facts_of = (
            _by_role(name, parts, any(isinstance(it, Mapping) for it in (parts or {}).values()), members)
            for name, parts in (("sensors", sensors), ("facts", facts))
        )
        options_of = _by_role("actions", actions, isinstance(actions, Mapping), members)
        examples, roles = self._env.reset(seed=0)[0], {}
        translators: dict[str, _Translator] = {}
        for role, agents in members.items():
            spaces = self._env.observation_space(agents[0]), self._env.action_space(agents[0])
            translator = _Translator(*spaces, options_of[role])
            example = examples[agents[0]] if agents[0] in examples else spaces[0].sample()
            parts = {f"obs{at}": at for at in range(translator.size)} if sensors_of[role] is None else sensors_of[role]
            sensed, told = translator.add(parts, example), translator.add(facts_of[role] or {}, example)
            roles[role] = Role(len(agents), sensed, translator.declared, told)
            translators |= dict.fromkeys(agents, translator)
        self.roles, self._translators, self._codec = roles, translators, _Codec(translators)
        self._groups = {"reward": list(translators)}
        self._groups |= {f"reward_{role}": agents for role, agents in members.items() if len(members) > 1}
        self.metrics = dict.fromkeys(self._groups, "max")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_env": None, "_observations": {}}

    def reset(self, seed: int) -> None:
        if self._env is None:
            self._env = self._make()
        self._observations = self._env.reset(seed=seed)[0]
        self._returns = dict.fromkeys(self._translators, 0.0)

    def observe(self) -> list[dict[str, Any] | None]:
        live, observations = set(self._env.agents), self._observations
        return [it.sense(observations[agent]) if agent in live else None for agent, it in self._translators.items()]

    def step(self, actions: list[Any]) -> bool:
        decided = zip(self._translators.items(), actions, strict=True)
        own = {agent: translator.act(it) for (agent, translator), it in decided if it is not None}
        self._observations, rewards, *_ = self._env.step(own)
        for agent, reward in rewards.items():
            self._returns[agent] += float(reward)
        return not self._env.agents

    def measure(self) -> dict[str, float]:
        return {name: sum(self._returns[it] for it in agents) / len(agents) for name, agents in self._groups.items()}
