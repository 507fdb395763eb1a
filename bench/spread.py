"""A compiled copy of mpe2's simple_spread: three agents cover three landmarks without touching each other."""

import math
from typing import Any

import numpy as np

import evoteam
from evoteam import Role, Set

MOVES = ((0.0, 0.0), (-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0))
THRUST, DAMPING, TICK, TOUCH, STIFFNESS, MARGIN = 5.0, 0.75, 0.1, 0.3, 100.0, 1e-3


class Spread(evoteam.CompiledWorld):
    metrics = {"reward": "max"}
    max_steps = 25

    def __init__(self, count: int = 3) -> None:
        sets = {"marks": Set(count, at="vector"), "peers": Set(count - 1, at="vector")}
        self.roles = {"agent": Role(count, sensors={"velocity": "vector"}, sets=sets, actions={"move": MOVES})}
        self.at, self.marks, self.velocity, self.force = np.zeros((4, count, 2))
        self.moves = np.array(MOVES)
        self.moves.flags.writeable = False
        self.reward = 0.0

    def reset(self, seed: int) -> None:
        for points in (self.at, self.marks):
            for i in range(len(points)):
                points[i] = self.uniform(-1, 1), self.uniform(-1, 1)

    def observe(self, out: Any) -> None:
        for i in range(len(self.at)):
            for axis in range(2):
                out.velocity[i, axis] = self.velocity[i, axis]
                for mark in range(len(self.marks)):
                    out.marks.at[i, mark, axis] = self.marks[mark, axis] - self.at[i, axis]
                for peer in range(len(self.at) - 1):
                    out.peers.at[i, peer, axis] = self.at[peer + (peer >= i), axis] - self.at[i, axis]

    def step(self, actions: Any) -> None:
        count = len(self.at)
        for i in range(count):
            for axis in range(2):
                self.force[i, axis] = THRUST * self.moves[actions.move[i], axis]
            for j in range(i):
                self.repel(i, j)
        for i in range(count):
            for axis in range(2):
                self.at[i, axis] += self.velocity[i, axis] * TICK
                self.velocity[i, axis] = self.velocity[i, axis] * DAMPING + self.force[i, axis] * TICK
        for i in range(count):
            nearest = math.inf
            for j in range(count):
                nearest = min(nearest, squared(self.marks, i, self.at, j))
                if j < i and squared(self.at, i, self.at, j) < TOUCH**2:
                    self.reward -= 1 / count
            self.reward -= 0.5 * math.sqrt(nearest)

    def repel(self, i: int, j: int) -> None:
        # Farther apart, the force is below 1e-9.
        if squared(self.at, i, self.at, j) < (TOUCH + 20 * MARGIN) ** 2:
            distance = math.sqrt(squared(self.at, i, self.at, j))
            depth = (TOUCH - distance) / MARGIN
            push = STIFFNESS * MARGIN * (depth if depth > 20 else math.log1p(math.exp(depth))) / distance
            for axis in range(2):
                self.force[i, axis] += push * (self.at[i, axis] - self.at[j, axis])
                self.force[j, axis] -= push * (self.at[i, axis] - self.at[j, axis])

    def measure(self, out: Any) -> None:
        out.reward = self.reward


def squared(points: Any, i: int, others: Any, j: int) -> float:
    """The square of the distance between two points."""
    return float((points[i, 0] - others[j, 0]) ** 2 + (points[i, 1] - others[j, 1]) ** 2)
