"""Runs the default search on one core, and scores each winner in episodes that no search meets.

PYTHONPATH=examples python bench/search.py spread drones --seeds 501 502 503
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import evoteam
from drones import GOAL, Drones
from spread import Spread
from tasks import Coverage, Switch, Taxis


class Task(NamedTuple):
    world: Callable[[], Any]
    metrics: list[str]
    settings: dict[str, Any] = {}
    elsewhere: tuple[str, Callable[[], Any], int] | None = None
    """Another world in which the winner is scored too: its name, its maker and the number of episodes."""
    episodes: int = 20_000


def real_spread() -> evoteam.Experiment:
    from mpe import spread

    return spread()[0]


TASKS = {
    "spread": Task(Spread, ["reward"]),
    "spread-medium": Task(Spread, ["reward"], {"search.episodes": 1_200_000}),
    "spread-small": Task(Spread, ["reward"], {"search.episodes": 80_000}, ("in mpe2", real_spread, 1000)),
    "drones": Task(Drones, ["safe", "distance"], {"goal": GOAL}, ("with 100", lambda: Drones(100), 500), 3000),
    "switch": Task(Switch, ["reward"]),
    "taxis": Task(Taxis, ["income"]),
    "coverage": Task(Coverage, ["distance"]),
}


def run(name: str, seeds: list[int]) -> None:
    task = TASKS[name]
    world = task.world()

    def score(world: Any, design: Any, episodes: int = task.episodes, label: str = "") -> dict[str, float]:
        scores = evoteam.evaluate(world, design, seed=1, episodes=episodes, threads=1).scores
        return {f"{metric} {label}".strip(): scores[metric].mean for metric in task.metrics}

    evoteam.check(world)  # Compiles it.
    for baseline, design in world.baselines.items():
        print(name, baseline, score(world, design))
    rows = []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            started = time.process_time()
            result = evoteam.evolve(world, seed=seed, threads=1, settings=task.settings, out=folder)
            row = {"CPU s": time.process_time() - started} | score(world, result.best)
            stored = json.loads(Path(folder, "result.json").read_text())
        small = [rung["design"] for rung in stored["ladder"] if rung["nodes"] <= 20]
        row |= {"nodes": stored["nodes"]} | score(world, small[-1], label="within 20 nodes")
        if task.elsewhere:
            label, other, episodes = task.elsewhere
            row |= score(other(), str(result.best), episodes, label)
        rows.append(row)
        print(f"{name}, seed {seed}: {described(row)}\n{result.best}", flush=True)
    medians = {key: statistics.median(row[key] for row in rows) for key in rows[0]}
    print(f"{name}, median: {described(medians)}\n", flush=True)


def described(row: dict[str, float]) -> str:
    return ", ".join(f"{key} {value:.4g}" for key, value in row.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TASKS), metavar=f"{{{','.join(TASKS)}}}")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(501, 506))
    arguments = parser.parse_args()
    for name in arguments.tasks:
        run(name, arguments.seeds)
