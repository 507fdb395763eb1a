"""The built-in worlds as PettingZoo environments. It needs the `pettingzoo` extra."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import NDArray
from pettingzoo import AECEnv

from . import _native
from ._errors import InputError
from ._experiment import Settings, Source, experiment_of

__all__ = ["MOVES", "GridEnv"]

MOVES = ((0, 0), (1, 0), (0, 1), (-1, 0), (0, -1))
"""The vector of each discrete action: stay, right, up, left and down."""


class GridEnv(AECEnv):  # type: ignore[misc]
    """Navigation, tiles, negotiation or pursuit, in which agents take turns to move and send no messages.

    An observation has the x and y of each of `sensors`, as they were at the agent's latest turn. An action is a place
    in `MOVES`, or a vector such as a program gives; `continuous_actions` says which of the two the action space holds.
    An agent's return is the team's `fitness`; in navigation it is the bonuses for its own arrival and progress, and for
    the team's speed. All agents end together, with the episode's metrics as their info. `reset` draws a training map,
    or with `test` a test map, unless its options have the number of a `map`.
    """

    metadata = {"name": "evoteam_grid_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(
        self,
        world: Source = "navigation",
        settings: Settings | None = None,
        *,
        test: bool = False,
        continuous_actions: bool = False,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        if render_mode not in (None, "ansi"):
            raise InputError(f"the only render mode is 'ansi', not {render_mode!r}")
        self._experiment, self._test, self.render_mode = experiment_of(world, settings), test, render_mode
        # That refuses a world without turns at once.
        self._start(0, 0)
        self.agents: list[str] = []
        sensors = _native.Stepper.sensors(self._experiment._setup)
        self.sensors = [name for name, _ in sensors]
        most_agents = _native.Stepper.most_agents(self._experiment._setup)
        self.possible_agents = [f"agent_{number}" for number in range(most_agents)]
        reach = np.repeat([length for _, length in sensors], 2).astype(np.float32)
        self.observation_spaces = {agent: spaces.Box(-reach, reach) for agent in self.possible_agents}
        self.action_spaces = {
            agent: spaces.Box(-2, 2, (2,)) if continuous_actions else spaces.Discrete(len(MOVES))
            for agent in self.possible_agents
        }
        self._random = seeding.np_random()[0]

    def _start(self, map_: int, seed: int) -> None:
        self._episode, self._stepper = (map_, seed), _native.Stepper(self._experiment._setup, self._test, map_, seed)
        self._moves: list[tuple[float, float]] = []

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_stepper"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy gets to the same state by making the same moves."""
        self.__dict__.update(state)
        self._start(*self._episode)
        self._stepper.next_turn()
        for move in state["_moves"]:
            self._act(*move)
            self._stepper.next_turn()

    def _act(self, x: float, y: float) -> list[float]:
        earned = self._stepper.act(x, y)
        self._moves.append((x, y))
        return earned

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts an episode. A seed means what it does to `evoteam eval`, and also seeds those that follow."""
        if seed is not None:
            self._random = seeding.np_random(seed)[0]
        map_, drawn = self._random.integers(2**32, size=2).tolist()
        map_, seed = (options or {}).get("map", map_), drawn if seed is None else seed % 2**32
        self._start(map_, seed)
        self.agents = self.possible_agents[: self._stepper.agents]
        self.rewards, self._cumulative_rewards, self._earned = (dict.fromkeys(self.agents, 0.0) for _ in range(3))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._seen = dict.fromkeys(self.possible_agents, [0.0] * 2 * len(self.sensors))
        self._advance()

    def _advance(self) -> None:
        if turn := self._stepper.next_turn():
            self.agent_selection = self.agents[turn[0]]
            self._seen[self.agent_selection] = turn[1]
            return
        metrics = dict(self._stepper.metrics())
        for agent in self.agents:
            (self.terminations if metrics["solved"] else self.truncations)[agent] = True
            self.infos[agent] = dict(metrics)
        self.agent_selection = self.agents[0]

    def observe(self, agent: str) -> NDArray[np.float32]:
        return np.array(self._seen[agent], dtype=np.float32)

    def step(self, action: Any) -> None:
        if not self.agents:
            raise InputError("no episode is under way: call reset")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if np.shape(action) != (2,):
            if np.ndim(action) or action not in range(len(MOVES)):
                raise InputError(f"an action is a number from 0 to {len(MOVES) - 1} or a vector, not {action!r}")
            action = MOVES[int(action)]
        earned = dict(zip(self.agents, self._act(*action), strict=True))
        self.rewards, self._earned = {it: earned[it] - self._earned[it] for it in self.agents}, earned
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self._advance()

    def render(self) -> str | None:
        """The map as text, with a digit for each agent."""
        return None if self.render_mode is None else self._stepper.picture()

    def close(self) -> None:
        """It holds nothing that needs closing."""
