"""Any PettingZoo environment, or multi-agent Gymnasium environment, as a world."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from copy import copy
from typing import Any

from ._adapters import Lists, Turns, from_pettingzoo
from ._errors import InputError, RunError
from ._spaces import Options, Parts, Product, Sets, _mask, _Translator
from ._worlds import Neighbours, Role, World


class _Codec:
    """The translator of each agent. Those of a role share one. Pickled teams hold a codec."""

    needs_infos = False
    is_listed = False

    def __init__(self, translators: dict[Any, _Translator]) -> None:
        self.agents, self._translators = list(translators), translators

    def __contains__(self, agent: Any) -> bool:
        return agent in self._translators

    def counts(self) -> list[int]:
        """How many agents each role has."""
        return list(Counter(self._translators.values()).values())

    def joined_by(self, agents: list[Any]) -> _Codec:
        """A copy with more agents. Each is added to the role whose agents have its name, but for the number."""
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
    """A PettingZoo environment, parallel or turn-based, unmodified. Its metric `reward` is the mean return per agent.

    `make` gives a new environment. Agents such as `speaker_0` and `listener_0` have the roles `speaker` and `listener`,
    and each argument from `sensors` to `actions` is either for all roles or a dict by role.

    `sensors` names parts of the flattened observation: an index is a number, a slice of two a vector, and a function is
    given the observation. By default each number is a sensor. `facts` names parts that a strategy may tell the others.
    `sets` pairs each `Set` with the slice, or the function, that gives its elements end to end. `neighbours` and
    `memory` are those of a `Role`. `actions` lists the options of a Discrete space: names, each of which gets a tree,
    or vectors, of which one tree picks the nearest. It may also be a `Product` of such lists.
    An `action_mask` in an agent's observation, or else in its info, is applied.

    An environment is made for each call of evoteam that runs episodes, and closed when that call ends.
    """

    fresh: bool = False
    """Whether each episode has a new environment. One whose `reset` does not forget the last episode needs that."""

    _codec: _Codec
    _adapt: Callable[[Any], Any] = staticmethod(from_pettingzoo)

    def __init__(
        self,
        make: Callable[[], Any],
        sensors: Parts | None = None,
        *,
        facts: Parts | None = None,
        sets: Sets | Mapping[str, Sets] | None = None,
        neighbours: Neighbours | Mapping[str, Neighbours] | None = None,
        memory: Mapping[str, str] | Mapping[str, Mapping[str, str]] | None = None,
        actions: Options | Product | Mapping[str, Options | Product] | None = None,
        commands: bool = False,
        baselines: Mapping[str, str] | None = None,
        max_steps: int = 10_000,
    ) -> None:
        if not callable(make):
            raise InputError("pass the function that makes the environment, such as simple_spread_v4.parallel_env")
        env = self._adapt(make())
        self.commands, self.baselines, self.max_steps = commands, baselines or {}, max_steps
        self._make = make
        self._env: Any = None
        with closing(env):
            if isinstance(env, Turns) and (facts or commands or neighbours):
                raise InputError("agents that take turns act alone, and have no facts, commands or neighbours")
            members = _roles(env)
            examples, infos = env.reset(seed=0)
            spaces = {role: (env.observation_space(it[0]), env.action_space(it[0])) for role, it in members.items()}

        sensors_of, facts_of, sets_of, memory_of = (
            _by_role(name, parts, any(isinstance(it, Mapping) for it in (parts or {}).values()), members)
            for name, parts in (("sensors", sensors), ("facts", facts), ("sets", sets), ("memory", memory))
        )
        options_of = _by_role("actions", actions, isinstance(actions, Mapping), members)
        neighbours_of = _by_role("neighbours", neighbours, isinstance(neighbours, Mapping), members)
        roles: dict[str, Role] = {}
        translators: dict[Any, _Translator] = {}
        for role, agents in members.items():
            translator = _Translator(*spaces[role], options_of[role])
            example = examples[agents[0]] if agents[0] in examples else spaces[role][0].sample()
            parts = translator.whole() if sensors_of[role] is None and not sets_of[role] else sensors_of[role] or {}
            sensed, told = translator.add(parts, example), translator.add(facts_of[role] or {}, example)
            own_sets, kept = translator.add_sets(sets_of[role] or {}), memory_of[role] or {}
            roles[role] = Role(
                len(agents),
                sensed,
                translator.declared,
                told,
                sets=own_sets,
                neighbours=neighbours_of[role],
                memory=kept,
            )
            translators |= dict.fromkeys(agents, translator)
        self.roles, self._codec = roles, _Codec(translators)
        self._codec.is_listed = isinstance(env, Lists)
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
        if self.fresh:
            self._release()
        if self._env is None:
            self._env = self._adapt(self._make())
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


class GymnasiumWorld(PettingZooWorld):
    """A Gymnasium environment with a list of observations, actions and rewards, as lbforaging and rware have.

    It takes the arguments of `PettingZooWorld`. Its agents are `agent_0`, `agent_1` and so on, and a policy takes and
    gives lists.
    """

    # lbforaging keeps new players off the cells where the last episode left them.
    fresh = True
    _adapt = Lists
