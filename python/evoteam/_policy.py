"""A team at work in your own loop, in a world of your own."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from typing import Any, TypeAlias

from . import _native
from ._adapters import listed_infos
from ._errors import InputError
from ._worlds import Codec

MakeAgents: TypeAlias = Callable[[list[int] | None], _native.AgentBatch]
"""Starts an episode with this many agents in each role, or else with the numbers that the world declares."""

_LARGER_WORLD = "read the team for a world that has them all, as in Team.parse(str(team), larger_world)"
_PASS_THE_WORLD = (
    "for the observations of a PettingZoo environment, load the team with its world, as in Team.load(folder, world)"
)


def place_of(agent: Any, names: Sequence[Any]) -> int:
    """The number of an agent that is given by its name or its number."""
    if agent in names:
        return names.index(agent)
    if isinstance(agent, str) or agent not in range(len(names)):
        raise InputError(f"there is no agent {agent!r}: they go from 0 ({names[0]}) to {len(names) - 1} ({names[-1]})")
    return int(agent)


class ListPolicy:
    """All agents of an episode, whose observations and actions are lists, as in a `World`."""

    def __init__(self, make: MakeAgents, reads_position: bool) -> None:
        self._make, self._agents, self._has_begun = make, make(None), False
        self._reads_position = reads_position

    def __call__(self, observations: Sequence[Mapping[str, Any] | None]) -> list[Any]:
        if isinstance(observations, Mapping):
            raise InputError(f"the observations must be a list with a dict for each agent; {_PASS_THE_WORLD}")
        counts = self._agents.counts
        given = len(observations) if isinstance(observations, Sized) else sum(counts)
        if given != sum(counts) and len(counts) == 1 and not self._has_begun:
            self._agents = self._make([given])
        elif given > sum(counts):
            why = "have joined during the episode" if self._has_begun else "could have any of several roles"
            raise InputError(f"the agents after the first {sum(counts)} {why}; {_LARGER_WORLD}")
        self._has_begun = True
        return self._agents.decide(observations)

    def alone(self, observation: Any, agent: Any, _info: Any) -> Any:
        """What one agent does at the start of an episode that no other takes part in."""
        if not isinstance(observation, Mapping):
            raise InputError(f"an observation must be a dict of sensors; {_PASS_THE_WORLD}")
        agents = sum(self._agents.counts)
        place = place_of(agent, [f"agent_{number}" for number in range(agents)])
        if not self._reads_position:
            # An agent that is alone has no neighbours, wherever it is.
            observation = {"position": 0, **observation}
        self._agents.reset()
        return self._agents.decide([observation if number == place else None for number in range(agents)])[place]


class DictPolicy:
    """All agents of an episode, whose observations and actions are dicts by their names, as in PettingZoo."""

    def __init__(self, make: MakeAgents, codec: Codec) -> None:
        self._make, self._agents, self._codec = make, make(None), codec
        self._acted: set[Any] | None = None

    def __call__(
        self,
        observations: Mapping[Any, Any] | Sequence[Any],
        agents: Iterable[Any] | None = None,
        infos: Mapping[Any, Any] | None = None,
    ) -> Any:
        if self._codec.is_listed and not isinstance(observations, Mapping):
            named = {f"agent_{number}": observation for number, observation in enumerate(observations)}
            info = agents if isinstance(agents, Mapping) else infos
            actions = self(named, named.keys(), None if info is None else listed_infos(info, len(named)))
            return [actions[agent] for agent in named]
        if not isinstance(observations, Mapping) or (isinstance(agents, Mapping) and infos is None):
            raise InputError("call it as policy(observations, env.agents, infos), with observations by agent")
        # PettingZoo lets observations have a "common" part, which is no agent's.
        living = dict.fromkeys(agents if agents is not None else (it for it in observations if it != "common"))
        if agents is None and (gone := (self._acted or set()) - living.keys()):
            # By then its last observation has been taken for that of a living agent.
            raise InputError(
                f"{gone.pop()!r} has left, and observations alone do not say when: "
                "call policy(observations, env.agents, infos)"
            )
        self._admit(living)
        self._acted = set(living)
        return self._decide({agent: _observation(observations, agent) for agent in living}, infos)

    def alone(self, observation: Any, agent: Any, info: Any) -> Any:
        """What one agent does at the start of an episode that no other takes part in."""
        if isinstance(agent, str):
            self._admit([agent])
        agent = self._codec.agents[place_of(agent, self._codec.agents)]
        self._agents.reset()
        return self._decide({agent: observation}, None if info is None else {agent: info})[agent]

    def _admit(self, agents: Iterable[Any]) -> None:
        """Makes room for those that the team's own world does not have."""
        if new := [agent for agent in agents if agent not in self._codec]:
            if self._acted is not None:
                raise InputError(f"{new[0]!r} has joined during the episode, and is new to this team; {_LARGER_WORLD}")
            codec = self._codec.joined_by(new)
            self._agents, self._codec = self._make(codec.counts()), codec

    def _decide(self, observations: Mapping[Any, Any], infos: Mapping[Any, Any] | None) -> dict[Any, Any]:
        codec = self._codec
        if infos is None and codec.needs_infos:
            call = "policy(observations, info)" if codec.is_listed else "policy(observations, env.agents, infos)"
            raise InputError(
                f"this environment has its action masks in infos: call {call}, or team(observation, agent, info)"
            )
        decided = zip(codec.agents, self._agents.decide(codec.sense(observations, infos or {})), strict=True)
        return {agent: codec.act(agent, actions) for agent, actions in decided if actions is not None}


def _observation(observations: Mapping[Any, Any], agent: Any) -> Any:
    if agent not in observations:
        raise InputError(f"there is no observation for the agent {agent!r}")
    return observations[agent]
