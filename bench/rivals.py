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
    return run(sys.executable, BENCH / f"peer_{name}.py", MAPS, *arguments)


def evolve(seed: int, threads: int) -> Finished:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--seed", seed, "--threads", threads, "--out", folder, "--json"]
        return run(EVOTEAM, "evolve", "navigation-paper", *options)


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
    print("| Seed | evoteam | Numba | evoteam on 2 threads, wall | Speed-up | Peak MB |\n" + "|---" * 6 + "|")
    rows = []
    for seed in range(1, seeds + 1):
        one, two, numba = evolve(seed, 1), evolve(seed, 2), peer("numba", "--seed", seed)
        if json.loads(one.output)["best"] != json.loads(two.output)["best"]:
            raise SystemExit("the number of threads changed the result")
        rows.append((one.cpu, numba.number(r"# CPU s \("), two.wall, one.wall / two.wall, two.megabytes))
        print(f"| {seed} | " + " | ".join(f"{value:.2f}" for value in rows[-1]) + " |", flush=True)
    ours, numba_median, *rest = map(median, zip(*rows, strict=True))
    print("| median | " + " | ".join(f"{value:.2f}" for value in (ours, numba_median, *rest)) + " |")
    deap = peer("deap", "--population", 40, "--generations", 10).number("# turns/s")
    print(
        f"\nevoteam is {numba_median / ours:.2f} times as fast as Numba. Its time includes validation, test and report;"
    )
    print(f"Numba's leaves out starting and compiling. DEAP searches at {deap / 1e6:.2f} million turns a second.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="timings of each population; the best counts")
    parser.add_argument("--seeds", type=int, default=5, help="whole searches")
    arguments = parser.parse_args()
    build()
    if arguments.rounds:
        populations(arguments.rounds)
    if arguments.seeds:
        searches(arguments.seeds)


if __name__ == "__main__":
    main()
