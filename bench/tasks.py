"""Worlds for bench/search.py. Taxis and Coverage took no part in tuning the search."""

import math
from typing import Any

import numpy as np

import evoteam
from evoteam import Neighbours, Role, Set


class Switch(evoteam.CompiledWorld):
    """The switch riddle of Foerster et al. (2016). Each day one of three prisoners visits a room with a light, and may
    tell that all have been there. That gives 1 if it is true, and -1 if not. The optimum is 0.741."""

    metrics, max_steps = {"reward": "max"}, 6
    sensors, actions = {"light": "number", "day": "number"}, {"switch": "bool", "tell": "bool"}
    roles = {"prisoner": Role(3, sensors=sensors, memory={"m": "number"}, actions=actions)}

    def __init__(self) -> None:
        self.visited, self.light = np.zeros(3, bool), False
        self.visitor, self.day, self.reward = 0, 0, 0

    def reset(self, seed: int) -> None:
        self.visitor = int(self.uniform(0, 3))

    def observe(self, out: Any) -> None:
        for i in range(3):
            out.present[i], out.light[i], out.day[i] = i == self.visitor, self.light, self.day

    def step(self, actions: Any) -> bool:
        self.visited[self.visitor] = True
        self.light = actions.switch[self.visitor]
        if actions.tell[self.visitor]:
            self.reward = 1 if self.visited.all() else -1
        self.day += 1
        self.visitor = int(self.uniform(0, 3))
        return self.reward != 0

    def measure(self, out: Any) -> None:
        out.reward = self.reward


class Taxis(evoteam.CompiledWorld):
    """Four taxis in a town of 2 km, in metres. Whoever reaches one of six fares gets it, and a new one appears."""

    metrics, max_steps = {"income": "max"}, 40
    sets = {"fares": Set(6, at="vector", price="number")}
    roles = {"taxi": Role(4, sets=sets, neighbours=Neighbours(most=3), actions={"move": "vector"})}
    # The most money for each metre, of the fares to which no other taxi is nearer.
    baselines = {
        "handwritten": """
            let best = argmin(length(f.at)*(1 if length(f.at) < min(length(f.at - n.at) for n in neighbours) else 9)
                               / f.price for f in fares)
            all = best.at"""
    }

    def __init__(self) -> None:
        self.at, self.fares, self.income = np.zeros((4, 2)), np.zeros((6, 3)), 0.0

    def reset(self, seed: int) -> None:
        for i in range(4):
            self.at[i] = self.uniform(0, 2000), self.uniform(0, 2000)
        for fare in range(6):
            self.hail(fare)

    def hail(self, fare: int) -> None:
        self.fares[fare] = self.uniform(0, 2000), self.uniform(0, 2000), self.uniform(2, 20)

    def observe(self, out: Any) -> None:
        for i in range(4):
            out.position[i] = self.at[i, 0], self.at[i, 1]
            for fare in range(6):
                out.fares.at[i, fare] = self.fares[fare, 0] - self.at[i, 0], self.fares[fare, 1] - self.at[i, 1]
                out.fares.price[i, fare] = self.fares[fare, 2]

    def step(self, actions: Any) -> None:
        for i in range(4):
            x, y = float(actions.move[i, 0]), float(actions.move[i, 1])
            scale = 150 / max(150.0, math.sqrt(x * x + y * y))
            self.at[i] = self.at[i, 0] + scale * x, self.at[i, 1] + scale * y
            for fare in range(6):
                if (self.fares[fare, 0] - self.at[i, 0]) ** 2 + (self.fares[fare, 1] - self.at[i, 1]) ** 2 < 50**2:
                    self.income += self.fares[fare, 2]
                    self.hail(fare)

    def measure(self, out: Any) -> None:
        out.income = self.income


class Coverage(evoteam.CompiledWorld):
    """Twelve buoys start in a corner of the unit square, and must spread so that every point is near one of them."""

    metrics, max_steps = {"distance": "min"}, 30
    roles = {"buoy": Role(12, {"centre": "vector"}, {"move": "vector"}, neighbours=Neighbours(0.5, 6))}
    # Springs between neighbours, and a pull to the centre. Its three constants are the best of a grid.
    springs = "sum(max(0, 0.45 - length(n.at))*unit(n.at) for n in neighbours)"
    baselines = {"handwritten": f"all = 0.2*centre - 0.35*{springs}"}

    def __init__(self) -> None:
        self.at = np.zeros((12, 2))

    def reset(self, seed: int) -> None:
        for i in range(12):
            self.at[i] = self.uniform(0, 0.3), self.uniform(0, 0.3)

    def observe(self, out: Any) -> None:
        for i in range(12):
            out.position[i] = self.at[i, 0], self.at[i, 1]
            out.centre[i] = 0.5 - self.at[i, 0], 0.5 - self.at[i, 1]

    def step(self, actions: Any) -> None:
        for i in range(12):
            for axis in range(2):
                self.at[i, axis] += min(0.04, max(-0.04, actions.move[i, axis]))

    def measure(self, out: Any) -> None:
        """The mean distance to the nearest buoy, from a grid of points."""
        for point in range(144):
            x, y, nearest = (point % 12 + 0.5) / 12, (point // 12 + 0.5) / 12, math.inf
            for i in range(12):
                nearest = min(nearest, (self.at[i, 0] - x) ** 2 + (self.at[i, 1] - y) ** 2)
            out.distance += math.sqrt(nearest) / 144
