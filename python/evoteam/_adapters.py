"""Turn-based and Gymnasium environments in the form of PettingZoo's parallel ones."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._errors import InputError, RunError
from ._spaces import _mask


def from_pettingzoo(env: Any) -> Any:
    from pettingzoo import AECEnv, ParallelEnv
    from pettingzoo.utils import aec_to_parallel

    if isinstance(env, ParallelEnv):
        return env
    if not isinstance(env, AECEnv):
        raise InputError("that makes no ParallelEnv and no AECEnv; for a Gymnasium environment, use GymnasiumWorld")
    return aec_to_parallel(env) if getattr(env, "metadata", {}).get("is_parallelizable") else Turns(env)


class Turns:
    """An AEC environment, in each step of which only the agent whose turn it is takes part."""

    def __init__(self, env: Any) -> None:
        self._env, self.possible_agents = env, getattr(env, "possible_agents", None)
        self.observation_space, self.action_space, self.close = env.observation_space, env.action_space, env.close
        self.agents: list[Any] = []

    def reset(self, seed: int) -> tuple[dict[Any, Any], dict[Any, Any]]:
        self._env.reset(seed=seed)
        return self._next_turn()

    def step(self, actions: Mapping[Any, Any]) -> tuple[dict[Any, Any], dict[Any, float], dict[Any, Any]]:
        self._env.step(actions[self.agents[0]])
        # `last` tells an agent its rewards only in its next turn, which may lie beyond the step limit.
        rewards = dict(self._env.rewards)
        observations, infos = self._next_turn()
        return observations, rewards, infos

    def _next_turn(self) -> tuple[dict[Any, Any], dict[Any, Any]]:
        """The observation and info of the next living agent whose turn it is. Those who are done pass theirs."""
        while self._env.agents:
            agent = self._env.agent_selection
            observation, _, terminated, truncated, info = self._env.last()
            if not (terminated or truncated):
                self.agents = [agent]
                return {agent: observation}, {agent: info}
            self._env.step(None)
        self.agents = []
        return {}, {}


def listed_agents(count: int) -> list[str]:
    return [f"agent_{number}" for number in range(count)]


def listed_infos(info: Any, count: int) -> dict[str, Any]:
    """Each agent's info, from that of a Gymnasium environment, whose `action_mask` has a mask for each agent."""
    masks = _mask(info)
    if masks is None:
        return {}
    if len(masks) != count:
        raise RunError(f"the environment gave {len(masks)} action masks for {count} agents")
    return {agent: {"action_mask": mask} for agent, mask in zip(listed_agents(count), masks, strict=True)}


class Lists:
    """A Gymnasium environment with a list of observations, actions and rewards. All agents act until all are done."""

    def __init__(self, env: Any) -> None:
        spaces = [getattr(env, name, None) for name in ("observation_space", "action_space")]
        if not all(isinstance(getattr(space, "spaces", space), (list, tuple)) for space in spaces):
            raise InputError("`observation_space` and `action_space` must each be a Tuple with a space for each agent")
        self._env, self.close = env, env.close
        self.possible_agents, self.agents = listed_agents(len(env.action_space)), list[str]()
        self.observation_space = self._by_agent("observation spaces", env.observation_space).__getitem__
        self.action_space = self._by_agent("action spaces", env.action_space).__getitem__

    def _by_agent(self, what: str, values: Any) -> dict[str, Any]:
        if len(values) != len(self.possible_agents):
            raise RunError(f"the environment gave {len(values)} {what} for {len(self.possible_agents)} agents")
        return dict(zip(self.possible_agents, values, strict=True))

    def reset(self, seed: int) -> tuple[dict[str, Any], dict[str, Any]]:
        self.agents = self.possible_agents
        observations, info = self._env.reset(seed=seed)
        return self._by_agent("observations", observations), listed_infos(info, len(self.agents))

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self._env.step([actions[it] for it in self.agents])
        infos = listed_infos(info, len(self.agents))
        if np.ndim(rewards) == 0:
            rewards = [rewards] * len(self.agents)
        if np.logical_or(terminated, truncated).all():
            self.agents = []
        return self._by_agent("observations", observations), self._by_agent("rewards", rewards), infos
