"""Time evoteam, the Numba peer and the DEAP peer side by side, on fixed populations and on the chapter's whole search.

It needs numpy, numba and deap, and builds evoteam itself. Times are CPU seconds on one core, unless marked.
"""

import argparse
import json
import sys
import tempfile
from statistics import geometric_mean, median

from measure import BENCH, EVOTEAM, ROOT, TIMED, Finished, build, run

MAPS = ROOT / "crates/evoteam-worlds/maps/passage-train.txt"
POPULATIONS = (0, 10, 30, 60, 100)
DEAP_EVERY = 25


def peer(name: str, *arguments: object) -> Finished:
    return run("env", "NUMBA_NUM_THREADS=1", sys.executable, BENCH / f"peer_{name}.py", MAPS, *arguments)


def evolve(seed: int, threads: int) -> Finished:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--seed", seed, "--threads", threads, "--out", folder, "--json"]
        return run(EVOTEAM, "evolve", "navigation-paper", *options)


def search_alone(seed: int) -> Finished:
    """What the peer does too: no validation, no test to speak of, no run folder and no report."""
    settings = [f"seed={seed}", "validation.episodes=0", "test.episodes=9"]
    return run("env", "RAYON_NUM_THREADS=1", TIMED, "evolve", "navigation-paper", *settings)


def populations(rounds: int) -> None:
    print("| Population | Mean fitness | evoteam | Numba | DEAP | Against Numba | Against DEAP |\n" + "|---" * 7 + "|")
    ratios = []
    for generation in POPULATIONS:
        file = BENCH / f"population-{generation}.txt"
        # The two take turns, so that a machine that changes speed treats them alike.
        pairs = [
            (run(TIMED, "population", file, 15), peer("numba", "--evaluate", file, "--repeat", 15))
            for _ in range(rounds)
        ]
        (fitness,) = {side.number("mean fitness #") for pair in pairs for side in pair}
        ours = max(side.number("# turns,") / side.number("# s") for side, _ in pairs)
        numba = max(side.number("# turns/s") for _, side in pairs)
        deap = peer("deap", "--evaluate", file, "--every", DEAP_EVERY).number("# turns/s")
        ratios.append(ours / numba)
        speeds = f"{ours / 1e6:.0f} | {numba / 1e6:.0f} | {deap / 1e6:.2f}"
        print(f"| {generation} | {fitness} | {speeds} | {ours / numba:.2f} | {ours / deap:.0f} |", flush=True)
    print(f"\nMillions of turns a second. The geometric mean against Numba is {geometric_mean(ratios):.2f}.\n")


def searches(seeds: int) -> None:
    print("| Seed | evoteam | Numba |\n" + "|---" * 3 + "|")
    rows = []
    for seed in range(1, seeds + 1):
        rows.append((search_alone(seed).cpu, peer("numba", "--seed", seed).number(r"# CPU s \(")))
        print(f"| {seed} | {rows[-1][0]:.2f} | {rows[-1][1]:.2f} |", flush=True)
    ours, numba = map(median, zip(*rows, strict=True))
    print(f"| median | {ours:.2f} | {numba:.2f} |\n\nevoteam is {numba / ours:.2f} times as fast as Numba.")
    deap = peer("deap", "--population", 40, "--generations", 10).number("# turns/s")
    print(
        f"Numba's time leaves out starting and compiling. DEAP searches at {deap / 1e6:.2f} million turns a second.\n"
    )


def commands(seeds: int) -> None:
    print("| Seed | The whole command | On 2 threads, wall | Speed-up | Peak MB |\n" + "|---" * 5 + "|")
    for seed in range(1, seeds + 1):
        one, two = evolve(seed, 1), evolve(seed, 2)
        if json.loads(one.output)["best"] != json.loads(two.output)["best"]:
            raise SystemExit("the number of threads changed the result")
        print(
            f"| {seed} | {one.cpu:.2f} | {two.wall:.2f} | {one.wall / two.wall:.2f} | {two.megabytes:.0f} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="timings of each population; the best counts")
    parser.add_argument("--seeds", type=int, default=5, help="whole searches")
    parser.add_argument("--commands", type=int, default=5, help="whole commands, on one thread and on two")
    arguments = parser.parse_args()
    build()
    if arguments.rounds:
        populations(arguments.rounds)
    if arguments.seeds:
        searches(arguments.seeds)
    if arguments.commands:
        commands(arguments.commands)


if __name__ == "__main__":
    main()
