"""Each drone flies to a goal of its own, through the crowd of the others.

python examples/drones.py
"""

import math
from typing import Any

import numpy as np

import evoteam
from evoteam import Neighbours, Role

SIGHT, CLOSE, CRASH, SPEED, THRUST = 3.0, 0.8, 0.5, 0.4, 0.15
# `safe` is 1 in an episode without a crash. Crashes soon become rare, so close passes show the search the way.
GOAL = "distance + crashes - safe + 0.3*close"


def capped(x: float, y: float, most: float) -> tuple[float, float]:
    scale = min(1.0, most / max(math.sqrt(x * x + y * y), 1e-9))
    return x * scale, y * scale


class Drones(evoteam.CompiledWorld):
    metrics = {"distance": "min", "crashes": "min", "arrived": "max", "safe": "max", "close": "min"}

    def __init__(self, count: int = 24) -> None:
        sensors = {"goal": "vector", "velocity": "vector"}
        neighbours = Neighbours(sight=SIGHT, most=8, shows=["velocity"])
        self.roles = {"drone": Role(count, sensors=sensors, neighbours=neighbours, actions={"move": "vector"})}
        self.max_steps = int(50 * math.sqrt(count / 24))
        self.at, self.goal, self.velocity = np.zeros((3, count, 2))
        self.touching, self.crashes, self.close = np.zeros(count, bool), 0, 0

    def reset(self, seed: int) -> None:
        count = len(self.at)
        self.scatter(self.at, np.arange(count))
        self.scatter(self.goal, np.argsort(np.array([self.uniform() for _ in range(count)])))

    def scatter(self, points: Any, cells: Any) -> None:
        """Puts each point near the middle of its cell of a square grid."""
        side = math.ceil(math.sqrt(len(points)))
        for axis in range(2):
            for i, cell in enumerate(cells):
                points[i, axis] = 2 * divmod(cell, side)[axis] - (side - 1) + self.uniform(-0.5, 0.5)

    def observe(self, out: Any) -> None:
        for i, (x, y) in enumerate(self.at):
            out.position[i] = x, y
            out.goal[i] = capped(self.goal[i, 0] - x, self.goal[i, 1] - y, 1.0)
            out.velocity[i] = self.velocity[i, 0], self.velocity[i, 1]

    def step(self, actions: Any) -> None:
        for i, (vx, vy) in enumerate(self.velocity):
            x, y = capped(actions.move[i, 0], actions.move[i, 1], 1.0)
            ax, ay = capped(SPEED * x - vx, SPEED * y - vy, THRUST)
            self.velocity[i] = vx + ax, vy + ay
            self.at[i] = self.at[i, 0] + vx + ax, self.at[i, 1] + vy + ay
        for i, (x, y) in enumerate(self.at):
            near = close = -1  # A drone counts itself.
            for j in range(len(self.at)):
                squared = (self.at[j, 0] - x) ** 2 + (self.at[j, 1] - y) ** 2
                near, close = near + (squared < CRASH**2), close + (squared < CLOSE**2)
            self.crashes += near > 0 and not self.touching[i]
            self.touching[i] = near > 0
            self.close += close

    def measure(self, out: Any) -> None:
        count = len(self.at)
        for i, (x, y) in enumerate(self.at):
            distance = math.hypot(self.goal[i, 0] - x, self.goal[i, 1] - y)
            out.distance += distance
            out.arrived += distance < 0.5
        out.distance, out.arrived = out.distance / count, out.arrived / count
        out.crashes, out.safe = self.crashes / count, self.crashes == 0
        out.close = self.close / count


if __name__ == "__main__":
    print(evoteam.evolve(Drones(), goal=GOAL))
