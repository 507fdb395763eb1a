"""The fleet world as a PettingZoo parallel environment. It needs the `pettingzoo` extra."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from . import _native
from ._errors import InputError
from ._experiment import Settings, Source, experiment_of

__all__ = ["FleetEnv"]

_SIGHT = _native.FLEET_SIGHT
_SIDE = 2 * _SIGHT + 1
_ACTIONS = 5

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, Any]]


class FleetEnv(ParallelEnv):  # type: ignore[misc]
    """Agents that all move at once, by the rules of pogema.

    An action is 0 wait, 1 up, 2 down, 3 left or 4 right. An observation is 3 x 11 x 11 around the agent: walls, agents,
    and its goal, drawn at the rim if it is out of sight. The reward is 1 for reaching a goal or, in a one-shot episode,
    for all once all are on their goals. All agents end together, with the episode's metrics as their info. `reset`
    draws a training map, or with `test` a test map, unless its options have the number of a `map`.

    Maps differ in their numbers of agents, unless `world.agents` is set. Vector environments need that setting.

    `walls`, `positions` and `goals` hold the whole state, as `evoteam.fleet.Planner` takes it.
    """

    metadata = {"name": "evoteam_fleet_v0", "render_modes": ["ansi"]}

    def __init__(
        self,
        world: Source = "fleet",
        settings: Settings | None = None,
        *,
        test: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, "ansi"):
            raise InputError(f"the only render mode is 'ansi', not {render_mode!r}")
        self._experiment, self._test, self.render_mode = experiment_of(world, settings), test, render_mode
        self._start(0, 0)
        self.possible_agents = [f"agent_{number}" for number in range(self._simulator.most_agents())]
        self.agents: list[str] = []
        view = spaces.Box(0, 1, (3, _SIDE, _SIDE), np.float32)
        self.observation_spaces = dict.fromkeys(self.possible_agents, view)
        self.action_spaces = {agent: spaces.Discrete(_ACTIONS) for agent in self.possible_agents}
        self._random = seeding.np_random()[0]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def _start(self, map_: int, seed: int) -> None:
        self._simulator = _native.FleetSimulator(self._experiment._setup, self._test, map_, seed)
        self._episode = map_, seed
        self._steps: list[bytes] = []
        self.walls = np.array(self._simulator.walls())
        self.positions, self.goals = np.array(self._simulator.positions())
        self._is_one_shot = "solved" in dict(self._simulator.metrics())
        # As in pogema, one ring of wall lies around the map, and nothing beyond it.
        ringed = np.pad(np.pad(self.walls, 1, constant_values=True), _SIGHT - 1)
        self._layers = np.zeros((3, *ringed.shape), np.float32)
        self._layers[0] = ringed

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_simulator"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy gets to the same state by taking the same steps."""
        self.__dict__.update(state)
        self._simulator = _native.FleetSimulator(self._experiment._setup, self._test, *self._episode)
        for actions in self._steps:
            self._simulator.step(list(actions))

    def _observe(self) -> Observations:
        rows, columns = self.positions.T
        self._layers[1, rows + _SIGHT, columns + _SIGHT] = 1
        views = sliding_window_view(self._layers, (3, _SIDE, _SIDE))[0, rows, columns]
        self._layers[1, rows + _SIGHT, columns + _SIGHT] = 0
        down, right = np.clip(self.goals - self.positions, -_SIGHT, _SIGHT).T + _SIGHT
        views[np.arange(len(views)), 2, down, right] = 1
        return dict(zip(self.agents, views, strict=True))

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, Infos]:
        """Starts an episode. A seed means what it does to `evoteam eval`, and also seeds those that follow."""
        if seed is not None:
            self._random = seeding.np_random(seed)[0]
        map_, drawn = self._random.integers(2**32, size=2).tolist()
        self._start((options or {}).get("map", map_), drawn if seed is None else seed % 2**32)
        self.agents = self.possible_agents[: len(self.positions)]
        return self._observe(), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        agents = self.agents
        if not agents:
            raise InputError("no episode is under way: call reset")
        for agent in agents:
            if agent not in actions or np.ndim(actions[agent]) or actions[agent] not in range(_ACTIONS):
                raise InputError(f"{agent} needs an action from 0 to {_ACTIONS - 1}, not {actions.get(agent)!r}")
        self._steps.append(bytes(int(actions[agent]) for agent in agents))
        arrived, solved, over = self._simulator.step(list(self._steps[-1]))
        self.positions, self.goals = np.array(self._simulator.positions())
        observations, metrics = self._observe(), self._simulator.metrics() if over else []
        rewards = {agent: float(solved if self._is_one_shot else it) for agent, it in zip(agents, arrived, strict=True)}
        self.agents = [] if over else agents
        infos = {agent: dict(metrics) for agent in agents}
        return observations, rewards, dict.fromkeys(agents, solved), dict.fromkeys(agents, over and not solved), infos

    def render(self) -> str | None:
        """The map as text: `#` for walls, `o` for goals and the last digit of each agent's number."""
        if self.render_mode is None:
            return None
        signs = np.where(self.walls, "#", ".")
        signs[tuple(self.goals.T)] = "o"
        signs[tuple(self.positions.T)] = np.arange(len(self.positions)) % 10
        return "\n".join(map("".join, signs))
