"""Any PettingZoo parallel environment as a world."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from copy import copy
from itertools import islice
from typing import Any, TypeAlias

import cloudpickle
import numpy as np

from ._errors import InputError, RunError
from ._worlds import Role, World

Part: TypeAlias = int | slice | Callable[[Any], Any]
Parts: TypeAlias = Mapping[str, Part] | Mapping[str, Mapping[str, Part]]
Options: TypeAlias = Sequence[str] | Sequence[Sequence[float]]


class _Translator:
    """Names the parts of one role's observations, and builds its actions. Pickled teams hold one."""

    # Whether some part reaches from the start of an observation to its end, and so means another thing at another size.
    is_sized = False

    def __init__(self, observations: Any, actions: Any, options: Options | None) -> None:
        from gymnasium import spaces

        self.observations, self.actions = observations, actions
        self.is_flat = isinstance(observations, spaces.Box) and len(observations.shape) == 1
        # Only functions can read a space without a fixed size.
        self.size = spaces.flatdim(observations) if observations.is_np_flattenable else 0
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

    def whole(self) -> dict[str, Part]:
        """A part for each number of an observation."""
        if not self.size:
            raise InputError(f"`sensors` must name functions, since {self.observations} has no fixed size")
        self.is_sized = True
        return {f"obs{at}": at for at in range(self.size)}

    def add(self, parts: Mapping[str, Part], example: Any) -> dict[str, str]:
        """Notes how to read these parts, and gives their types. A slice of more than two is a number for each."""
        types = {}
        for name, part in parts.items():
            if callable(part):
                self.functions[name] = part
                types[name] = "vector" if np.ndim(part(example)) else "number"
                continue
            if not self.size:
                raise InputError(f"`{name}` must be a function, since {self.observations} has no fixed size")
            start, stop = (part.start or 0, part.stop or 0) if isinstance(part, slice) else (part, part + 1)
            places = range(self.size)[part if isinstance(part, slice) else slice(part, part + 1 or None)]
            if not places or max(start, stop) > self.size:
                raise InputError(f"`{name}` is {part}, but an observation has {self.size} numbers")
            self.is_sized |= isinstance(part, slice) and start >= 0 and stop <= 0
            if len(places) == 2 and isinstance(part, slice):
                self.places[name], types[name] = part, "vector"
            else:
                named = {name if len(places) == 1 else f"{name}{number}": at for number, at in enumerate(places)}
                self.places |= {it: at - self.size if start < 0 else at for it, at in named.items()}
                types |= dict.fromkeys(named, "number")
        return types

    def sense(self, observation: Any, info: Any) -> dict[str, Any]:
        sensed = self._parts(observation) if self.places else {}
        for name, function in self.functions.items():
            sensed[name] = function(observation)
        if self.choices and ((mask := _mask(observation)) is not None or (mask := _mask(info)) is not None):
            sensed |= self._masks(mask)
        return sensed

    def _parts(self, observation: Any) -> dict[str, Any]:
        if self.is_flat:
            flat = np.asarray(observation).tolist()
        else:
            from gymnasium.spaces import flatten

            flat = np.asarray(flatten(self.observations, observation)).tolist()
        if len(flat) == self.size or not self.is_sized:
            with suppress(IndexError):
                return {name: flat[place] for name, place in self.places.items()}
        raise InputError(f"an observation has {len(flat)} numbers, but the sensors are laid out for {self.size}")

    def _masks(self, mask: Any) -> dict[str, list[Any]]:
        """The mask of each choice. Those of a MultiDiscrete space come in tuples, or end to end in one array."""
        truths, counts = _end_to_end(mask), [len(options) for options in self.choices.values()]
        if len(truths) != sum(counts):
            raise RunError(f"an action_mask has {len(truths)} entries, but {self.actions} has {sum(counts)} options")
        rest = iter(truths)
        return {f"{name}.mask": list(islice(rest, count)) for name, count in zip(self.choices, counts, strict=True)}

    def __getstate__(self) -> dict[str, Any]:
        """Plain pickle would refuse lambdas."""
        return {**vars(self), "functions": cloudpickle.dumps(self.functions)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(state["functions"], bytes):
            self.functions = cloudpickle.loads(state["functions"])

    def act(self, decided: Mapping[str, Any]) -> Any:
        if self.is_discrete:
            return self.choices["action"][decided["action"]]
        space = self.actions
        if self.choices:
            return np.array([self.choices[name][it] for name, it in decided.items()], space.dtype).reshape(space.shape)
        return np.array(list(decided.values())).reshape(space.shape).clip(space.low, space.high).astype(space.dtype)


def _mask(holder: Any) -> Any:
    """The action mask in an observation or an info, if it has one."""
    return holder.get("action_mask") if isinstance(holder, Mapping) else None


def _end_to_end(mask: Any) -> list[Any]:
    if isinstance(mask, (tuple, list)):
        return [truth for part in mask for truth in _end_to_end(part)]
    return list(np.ravel(mask).tolist())


class _Codec:
    """The translator of each agent. Those of a role share one. Pickled teams hold a codec."""

    needs_infos = False

    def __init__(self, translators: dict[Any, _Translator]) -> None:
        self.agents, self._translators = list(translators), translators

    def __contains__(self, agent: Any) -> bool:
        return agent in self._translators

    def counts(self) -> list[int]:
        """How many agents each role has."""
        return list(Counter(self._translators.values()).values())

    def joined_by(self, agents: list[Any]) -> _Codec:
        """The same with more agents. Each is added to the role whose agents have its name, but for the number."""
        members: dict[_Translator, list[Any]] = {}
        for agent, translator in self._translators.items():
            members.setdefault(translator, []).append(agent)
        for agent in agents:
            roles = [role for role in members.values() if _kind(role[0]) == _kind(agent)]
            if len(roles) != 1:
                known = ", ".join(repr(role[0]) for role in members.values())
                raise InputError(
                    f"the name {agent!r} does not tell which role it has; the roles are those of {known}. "
                    "If it is no agent, call policy(observations, env.agents, infos)"
                )
            roles[0].append(agent)
        joined = copy(self)
        joined._translators = {agent: translator for translator, role in members.items() for agent in role}
        joined.agents = list(joined._translators)
        return joined

    def sense(self, observations: Mapping[Any, Any], infos: Mapping[Any, Any]) -> list[dict[str, Any] | None]:
        """What each agent reports. One without an observation takes no part."""
        return [
            translator.sense(observations[agent], infos.get(agent)) if agent in observations else None
            for agent, translator in self._translators.items()
        ]

    def act(self, agent: Any, actions: Mapping[str, Any]) -> Any:
        return self._translators[agent].act(actions)


def _by_role(argument: str, given: Any, is_by_role: bool, roles: Mapping[str, object]) -> dict[str, Any]:
    if not is_by_role:
        return dict.fromkeys(roles, given)
    for role in given.keys() - roles.keys():
        raise InputError(f"`{argument}` names the role {role!r}; known are {', '.join(roles)}")
    return {role: given.get(role) for role in roles}


def _roles(env: Any) -> dict[str, list[str]]:
    """Agents share a role if their spaces are the same, and their names are but for a number at the end."""
    if not getattr(env, "possible_agents", None):
        raise InputError("the environment needs `possible_agents`: a list of all agents that an episode can have")
    kinds: dict[str, list[str]] = {}
    for agent in env.possible_agents:
        kinds.setdefault(_kind(agent), []).append(agent)
    roles: dict[str, list[str]] = {}
    for kind, agents in kinds.items():
        spaces = [(env.observation_space(agent), env.action_space(agent)) for agent in agents]
        roles |= {kind: agents} if spaces.count(spaces[0]) == len(spaces) else {_word(it): [it] for it in agents}
    return roles


def _kind(agent: object) -> str:
    return _word(re.sub(r"[\W_]*\d+$", "", str(agent)))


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
    picks the nearest. An `action_mask` in an agent's observation, or else in its info, is applied.

    An environment is made for each call of evoteam that runs episodes, and closed when that call ends.
    """

    _codec: _Codec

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
        env = make()
        if not isinstance(env, ParallelEnv):
            raise InputError("that makes no ParallelEnv: use parallel_env, or pettingzoo.utils.aec_to_parallel")
        self.commands, self.baselines, self.max_steps = commands, baselines or {}, max_steps
        self._make = make
        self._env: Any = None
        with closing(env):
            members = _roles(env)
            examples, infos = env.reset(seed=0)
            spaces = {role: (env.observation_space(it[0]), env.action_space(it[0])) for role, it in members.items()}

        sensors_of, facts_of = (
            _by_role(name, parts, any(isinstance(it, Mapping) for it in (parts or {}).values()), members)
            for name, parts in (("sensors", sensors), ("facts", facts))
        )
        options_of = _by_role("actions", actions, isinstance(actions, Mapping), members)
        roles: dict[str, Role] = {}
        translators: dict[Any, _Translator] = {}
        for role, agents in members.items():
            translator = _Translator(*spaces[role], options_of[role])
            example = examples[agents[0]] if agents[0] in examples else spaces[role][0].sample()
            parts = translator.whole() if sensors_of[role] is None else sensors_of[role]
            sensed, told = translator.add(parts, example), translator.add(facts_of[role] or {}, example)
            roles[role] = Role(len(agents), sensed, translator.declared, told)
            translators |= dict.fromkeys(agents, translator)
        self.roles, self._codec = roles, _Codec(translators)
        self._codec.needs_infos = any(
            translator.choices and _mask(examples.get(agent)) is None and _mask((infos or {}).get(agent)) is not None
            for agent, translator in translators.items()
        )
        self._groups = {"reward": list(translators)}
        self._groups |= {f"reward_{role}": agents for role, agents in members.items() if len(members) > 1}
        self.metrics = dict.fromkeys(self._groups, "max")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_env": None, "_observations": {}, "_infos": {}}

    def _release(self) -> None:
        env, self._env = self._env, None
        if env is not None:
            env.close()

    def reset(self, seed: int) -> None:
        if self._env is None:
            self._env = self._make()
        self._observations, self._infos = self._env.reset(seed=seed)
        self._returns = dict.fromkeys(self._codec.agents, 0.0)

    def observe(self) -> list[dict[str, Any] | None]:
        living = {agent: self._observations[agent] for agent in self._env.agents}
        for agent in living.keys() - self._returns.keys():
            raise RunError(f"the agent {agent!r} is not among the environment's `possible_agents`")
        return self._codec.sense(living, self._infos or {})

    def step(self, actions: list[Any]) -> bool:
        decided = zip(self._codec.agents, actions, strict=True)
        own = {agent: self._codec.act(agent, it) for agent, it in decided if it is not None}
        self._observations, rewards, *_, self._infos = self._env.step(own)
        for agent, reward in rewards.items():
            self._returns[agent] += float(reward)
        return not self._env.agents

    def measure(self) -> dict[str, float]:
        return {name: sum(self._returns[it] for it in agents) / len(agents) for name, agents in self._groups.items()}
