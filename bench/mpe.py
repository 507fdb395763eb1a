"""Evolves teams for two environments of mpe2, and scores them beside baselines in 1,000 unseen episodes.

python bench/mpe.py spread --seeds 1 2 3 --workers 2
"""

import argparse
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext

from mpe2 import simple_speaker_listener_v4, simple_spread_v4

import evoteam
from evoteam import Set

MOVES = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]

# A world for a search, and baselines, each with the world that it needs.
Task = tuple[evoteam.Experiment, dict[str, tuple[evoteam.World, str]]]


def steer(target: str) -> str:
    """Always moves, along the longer axis of the way to the target less 0.3 times the velocity."""
    return f"(scale 1000 (- {target} (scale 0.3 velocity)))\n"


def spread() -> Task:
    make, velocity = simple_spread_v4.parallel_env, {"velocity": slice(0, 2)}
    sets = {"marks": (Set(3, at="vector"), slice(4, 10)), "peers": (Set(2, at="vector"), slice(10, 14))}
    world = evoteam.PettingZooWorld(make, velocity, sets=sets, actions=MOVES)
    nearest = "all = 1000*(argmin(length(m.at) for m in marks).at - 0.3*velocity)"
    # A set has no first element, so the last baseline needs a name for each landmark.
    marks = {"a": slice(4, 6), "b": slice(6, 8), "c": slice(8, 10)}
    named = evoteam.PettingZooWorld(make, velocity | marks, actions=MOVES)
    fixed = "".join(f"Agent{agent}: {steer(mark)}" for agent, mark in enumerate(marks))
    return evoteam.Experiment(world), {"nearest landmark": (world, nearest), "fixed landmark": (named, fixed)}


def speaker() -> Task:
    listener = {"velocity": slice(0, 2), "a": slice(2, 4), "b": slice(4, 6), "c": slice(6, 8), "word": slice(8, 11)}
    sensors = {"speaker": {"colour": slice(0, 3)}, "listener": listener}
    make, actions = simple_speaker_listener_v4.parallel_env, {"listener": MOVES}
    world = evoteam.PettingZooWorld(make, sensors, actions=actions)
    # The last baseline is told its goal at once, by our messages.
    wired = evoteam.PettingZooWorld(make, sensors, actions=actions, facts={"speaker": {"red": 0, "green": 1}})
    mute = "".join(f"all.speaker.action.a{word}: 0\n" for word in range(3)) + "all.listener.action: "
    told = mute + steer("(if< 0.5 heard_red a (if< 0.5 heard_green b c))")
    told += "strategy:\nsend red to all listeners\nsend green to all listeners"
    centre = mute + steer("(scale 0.333 (+ a (+ b c)))")
    experiment = evoteam.Experiment(world, {"search.population": 300, "search.generations": 70})
    return experiment, {"silent, to the centre": (world, centre), "told its goal": (wired, told)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["spread", "speaker"])
    parser.add_argument("--seeds", type=int, nargs="*", default=[1, 2, 3])
    parser.add_argument("--workers", type=int, default=0, help="processes; with 0, CPU seconds are those of the run")
    arguments = parser.parse_args()
    experiment, baselines = {"spread": spread, "speaker": speaker}[arguments.task]()

    with ProcessPoolExecutor(arguments.workers) if arguments.workers else nullcontext() as pool:
        # No search meets the seeds 1 to 1,000.
        for name, (world, team) in baselines.items():
            print(f"{name}: {evoteam.evaluate(world, team, seed=1, executor=pool).scores['reward']}", flush=True)
        rewards = []
        for seed in arguments.seeds:
            started = time.process_time()
            result = evoteam.evolve(experiment, seed=seed, executor=pool)
            effort = f"{result.episodes:,} episodes, {result.seconds:.0f} s, {time.process_time() - started:.0f} CPU s"
            rewards.append(evoteam.evaluate(experiment, result.best, seed=1, executor=pool).scores["reward"])
            print(f"seed {seed}: {rewards[-1]} after {effort}\n{result.best}", flush=True)
    if rewards:
        print(f"median: {statistics.median(reward.mean for reward in rewards):.2f}")


if __name__ == "__main__":
    main()
