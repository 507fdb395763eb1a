"""Drones escort a drifting ship without crowding each other: one world in plain Python, and again in NumPy."""

import math
import random
from collections.abc import Mapping
from typing import Any

import numpy as np

import evoteam

DRONES = 6
CROWDED = 0.3
SENSORS = {"ship": "vector", "velocity": "vector", "neighbour": "vector"}
ROLES = {"drone": evoteam.Role(DRONES, sensors=SENSORS, actions={"thrust": "vector"})}
METRICS = {"cost": "min", "distance": "min", "crowding": "min"}


class Escort(evoteam.World):
    """One episode at a time. A place or a velocity is a complex number."""

    roles, metrics, max_steps = ROLES, METRICS, 40

    def reset(self, seed: int) -> None:
        luck = random.Random(seed)
        self.start([complex(luck.uniform(-1, 1), luck.uniform(-1, 1)) for _ in range(DRONES + 1)])

    def start(self, points: list[complex]) -> None:
        self.ship, self.drift, self.places = 0j, 0.05 * points[0], points[1:]
        self.velocities = [0j] * DRONES
        self.distance = self.crowding = 0.0

    def neighbour(self, drone: int) -> complex:
        return min((place - self.places[drone] for other, place in enumerate(self.places) if other != drone), key=abs)

    def observe(self) -> list[dict[str, Any]]:
        observations = []
        for drone, place in enumerate(self.places):
            sensed = {"ship": self.ship - place, "velocity": self.velocities[drone], "neighbour": self.neighbour(drone)}
            observations.append({name: (value.real, value.imag) for name, value in sensed.items()})
        return observations

    def step(self, actions: list[Any]) -> None:
        self.ship += self.drift
        for drone, action in enumerate(actions):
            thrust = complex(*action["thrust"])
            self.velocities[drone] = 0.9 * self.velocities[drone] + 0.3 * thrust / max(1, abs(thrust))
            self.places[drone] += 0.1 * self.velocities[drone]
        self.distance += math.fsum(abs(self.ship - place) for place in self.places)
        self.crowding += sum(abs(self.neighbour(drone)) < CROWDED for drone in range(DRONES))

    def measure(self) -> dict[str, float]:
        distance, crowding = (total / DRONES / self.max_steps for total in (self.distance, self.crowding))
        return {"cost": distance + crowding, "distance": distance, "crowding": crowding}

    def shapes(self) -> list[dict[str, Any]]:
        drones: list[dict[str, Any]] = [
            {"x": at.real, "y": at.imag, "agent": drone} for drone, at in enumerate(self.places)
        ]
        ship: dict[str, Any] = {"look": "goal", "x": self.ship.real, "y": self.ship.imag}
        return [shape | {"width": 0.15, "height": 0.15} for shape in [ship, *drones]]


class BatchEscort(evoteam.BatchWorld):
    """The escort world for many episodes at once. A row for each drone keeps NumPy's loops long."""

    roles, metrics, max_steps = ROLES, METRICS, 40

    def reset(self, seeds: Any) -> None:
        x, y = evoteam.Luck(seeds).uniform(-1, 1, (DRONES + 1, 2)).T
        points = np.ascontiguousarray(x + 1j * y)
        self.ship, self.drift, self.places = np.zeros_like(points[0]), 0.05 * points[0], points[1:]
        self.velocities = np.zeros_like(self.places)
        self.distance, self.crowding = np.zeros((2, len(seeds)))
        self.look_around()

    def look_around(self) -> None:
        self.neighbours, self.gaps2 = np.zeros_like(self.places), np.full(self.places.shape, np.inf)
        for other, place in enumerate(self.places):
            ways = place - self.places
            gaps2 = ways.real**2 + ways.imag**2
            gaps2[other] = np.inf
            self.neighbours = np.where(gaps2 < self.gaps2, ways, self.neighbours)
            self.gaps2 = np.minimum(gaps2, self.gaps2)

    def observe(self) -> Mapping[str, Any]:
        sensed = {"ship": self.ship - self.places, "velocity": self.velocities, "neighbour": self.neighbours}
        return {name: value.T[..., None].view(float) for name, value in sensed.items()}

    def step(self, actions: dict[str, Any]) -> None:
        thrust = np.ascontiguousarray(actions["thrust"].view(complex)[..., 0].T)
        self.ship += self.drift
        self.velocities = 0.9 * self.velocities + thrust * (0.3 / np.maximum(1, abs(thrust)))
        self.places += 0.1 * self.velocities
        self.look_around()
        self.distance += abs(self.ship - self.places).sum(axis=0)
        self.crowding += (self.gaps2 < CROWDED**2).sum(axis=0)

    def measure(self) -> Mapping[str, Any]:
        distance, crowding = (total / DRONES / self.max_steps for total in (self.distance, self.crowding))
        return {"cost": distance + crowding, "distance": distance, "crowding": crowding}


if __name__ == "__main__":
    print(evoteam.evolve(BatchEscort()))
