"""A fleet's team as a policy for any simulator, and for pogema. Neither pogema nor PettingZoo is imported."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._designs import Team
from ._errors import InputError
from ._experiment import Path

__all__ = ["Planner", "pogema_policy"]


class Planner:
    """Runs one program in all agents of one episode, with the messages between them.

    `team` is a team of the fleet world, whose experiment sets the rounds and the channel, or else a file, a run
    folder or a baseline such as "evolved". `walls` is a 2-D array that is true at walls. `seed` is the episode's luck.
    """

    def __init__(self, team: Team | Path, walls: ArrayLike, agents: int, seed: int = 0) -> None:
        grid = np.asarray(walls)
        if grid.ndim != 2 or grid.dtype.kind not in "biuf":
            raise InputError("the walls must be a 2-D array of numbers or booleans")
        if not isinstance(team, Team):
            team = Team.load(team, None if os.path.isdir(team) else "fleet")
        setup, rows = team._experiment._setup, grid.astype(bool).tolist()
        self._planner = _native.FleetPlanner(setup, team._written, rows, max(agents, 0), seed % 2**32)

    def __call__(self, positions: ArrayLike, goals: ArrayLike) -> list[int]:
        """Takes a (row, column) for each agent and for its goal, once in each step, and gives an action for each:
        0 wait, 1 up, 2 down, 3 left or 4 right.
        """
        return list(self._planner.plan(_places(positions), _places(goals)))

    @property
    def messages(self) -> int:
        """How many broadcasts there have been."""
        return self._planner.messages()


def _places(places: ArrayLike) -> list[list[int]]:
    array = np.asarray(places)
    if array.shape[1:] != (2,) or array.dtype.kind not in "iu":
        raise InputError("positions and goals are lists of (row, column), in whole numbers")
    return array.tolist()  # type: ignore[no-any-return]


def pogema_policy(team: Team | Path, env: Any, seed: int = 0) -> Callable[[], list[int]]:
    """A function that gives the next actions for a pogema environment, which must just have been reset.

    >>> act = pogema_policy("evolved", env)
    >>> observations, rewards, terminated, truncated, infos = env.step(act())

    It reads the walls, positions and goals from `env`, and each agent senses only what it would in evoteam. That
    takes an `obs_radius` of 5 or more.
    """
    pogema = env.unwrapped
    config, grid = pogema.grid_config, pogema.grid
    if config.collision_system != "soft" or config.on_target == "finish":
        raise InputError("a fleet needs collision_system='soft', and on_target='restart' or 'nothing'")
    if config.obs_radius < _native.FLEET_SIGHT:
        raise InputError(
            f"a fleet's agents see {_native.FLEET_SIGHT} cells far, but obs_radius={config.obs_radius} allows them less"
        )
    if grid is None:
        raise InputError("reset the environment first")
    planner = Planner(team, grid.get_obstacles(ignore_borders=True), config.num_agents, seed)

    def act() -> list[int]:
        if pogema.grid is not grid:
            raise InputError("the environment has been reset: each episode needs a policy of its own")
        return planner(grid.get_agents_xy(ignore_borders=True), grid.get_targets_xy(ignore_borders=True))

    return act
