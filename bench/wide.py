"""Time every world, search and command through the command line, Rust and Python, at the usual size and ten times it.

It builds the command and the Rust example itself, and needs the Python package installed. Times are wall seconds on all
cores. The command line's include starting, writing the run folder and the report; the others' are those of the call.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

from measure import EVOTEAM, TIMED, build, run

NAVIGATION = "navigation search.generations=20 search.population=500 test.episodes=900"
ROOMS = "navigation search.generations=5 search.population=200 test.episodes=200"
WUMPUS = "wumpus search.episodes=3000 test.episodes=200"
TEN_CAVES = "world.carriers=50 world.fighters=30 world.rooms=120 world.wumpuses=50 world.gold=100 world.steps=20000"
FLEET = "fleet pibt-lanes test.episodes=12"

# Each is a name, what is run, and what makes it ten times the size: more settings, or another experiment.
EVOLVE = [
    ("navigation: population", NAVIGATION, "search.population=5000"),
    ("navigation: program size", NAVIGATION, "trees.max_nodes=400 trees.first_depth=8 trees.mutation_depth=5"),
    ("navigation: maps", f"{ROOMS} world.maps=24.txt search.episodes_each=0", "world.maps=240.txt"),
    ("navigation: agents", f"{ROOMS} world.maps=32.txt world.agents=4", "world.agents=40"),
    ("navigation: map area", f"{ROOMS} world.maps=32.txt world.agents=4", "world.maps=100.txt"),
    ("navigation, 30% loss: population", f"{NAVIGATION} channel.loss=0.3", "search.population=5000"),
    ("co-evolution: population", f"{NAVIGATION} search.breeding=coevolutionary", "search.population=5000"),
    ("random search: population", f"{NAVIGATION} search.method=random", "search.population=5000"),
    ("tiles: population", "tiles search.generations=20 search.population=500", "search.population=5000"),
    ("negotiation: population", "negotiation search.generations=20 search.population=500", "search.population=5000"),
    ("pursuit: agents", "pursuit search.generations=5 search.population=200", "world.agents=40"),
    ("pursuit-joint: population", "pursuit-joint search.generations=5 search.population=100", "search.population=1000"),
    ("Q-learning: trials", "open-field-q search.generations=2 search.population=500", "search.population=5000"),
    ("QGP: trials", "open-field-qgp search.generations=2 search.population=800", "search.population=8000"),
    ("wumpus, racing: agents, rooms, gold", WUMPUS, TEN_CAVES),
    ("wumpus, GA: population", "wumpus-paper search.generations=50 test.episodes=200", "search.population=300"),
    (
        "fleet, growth: population",
        "fleet search.generations=2 search.population=8 test.episodes=2",
        "search.population=80",
    ),
    ("a child process, racing: facts", "4-facts.toml search.episodes=600 test.episodes=20", "40-facts.toml"),
]
EVAL = [
    ("one episode on each map", "navigation-paper greedy test.episodes=9", "test.episodes=90"),
    ("navigation: episodes", "navigation-paper small.team test.episodes=90000", "test.episodes=900000"),
    ("wumpus: episodes", "wumpus min-energy test.episodes=5000", "test.episodes=50000"),
    ("fleet: agents", f"{FLEET} world.maps=100.txt world.test_maps=100.txt world.agents=100", "world.agents=1000"),
]
COMMANDS = [
    "simplify navigation-paper @.team",
    "simplify navigation-paper @.team --prune test.episodes=900",
    "explain navigation-paper @.team test.episodes=900",
    "export navigation-paper @.team --to c",
    "replay navigation-paper @.team --gif replay.gif",
    "report @-run",
    "resume @-run search.generations=3",
    "compare tiles --seeds 4 search.generations=5 search.team=@-tiles.team trees.max_nodes=1000 search.population=200",
]

PYTHON = """
import sys, time, evoteam
command, *words = sys.argv[1:]
names = [word for word in words if "=" not in word]
settings = dict(word.split("=", 1) for word in words if "=" in word)
settings = {key: float(v) if v.startswith("0.") else int(v) if v.isdigit() else v for key, v in settings.items()}
start = time.perf_counter()
(evoteam.evolve if command == "evolve" else evoteam.evaluate)(*names, settings=settings)
print(f"{time.perf_counter() - start:.6f} s")
"""

# A simulator in which each fact is news in every fifth step, and every other fact is of use.
CHILD = """
import json, sys
facts = [f"fact{number}" for number in range(int(sys.argv[1]))]
for request in map(json.loads, sys.stdin):
    step = request.get("step", 0)
    known = 0 if request["type"] == "reset" else known + sum(it["value"] % 2 for it in request.get("heard", ()))
    news = {fact: 2 * step + number % 2 for number, fact in enumerate(facts) if (number + step) % 5 == 0}
    answer = {"metrics": {"known": known}} if request["type"] == "measure" else {"agents": [news, news, {}]}
    print(json.dumps(answer), flush=True)
"""
FACTS = """
goal = "known - 0.3*messages"
[world]
name = "process"
command = ['{python}', "child.py", "{count}"]
steps = 10
metrics.known = "max"
roles.scout.count = 2
roles.scout.facts = {{ {facts} }}
roles.base.count = 1
"""


def grid(rng: Random, side: int, signs: str = "") -> str:
    cells = list(signs) + rng.choices(".#", [6, 1], k=side * side - len(signs))
    rng.shuffle(cells)
    return "".join("".join(cells[row * side : (row + 1) * side]) + "\n" for row in range(side))


def program(rng: Random, nodes: int, target: str) -> str:
    if nodes < 5:
        return rng.choice([target, target, "Ag1", "last", "Rand"])
    heads = [("if_dot", 4), ("if>=", 4), ("+", 2), ("-", 2)] + [("Send1_Y", 1), ("Receive", 1)] * (target == "Goal")
    name, arity = rng.choice(heads)
    return f"({name} {' '.join(program(rng, 3 * nodes // (2 * arity + 1) - 1, target) for _ in range(arity))})"


def write_inputs(seed: int) -> None:
    rng = Random(seed)
    for side in (32, 100):
        Path(f"{side}.txt").write_text(grid(rng, side))
    for count in (24, 240):
        Path(f"{count}.txt").write_text("\n".join(grid(rng, 10, "0123abcd") for _ in range(count)))
    Path("child.py").write_text(CHILD)
    for count in (4, 40):
        facts = ", ".join(f'fact{number} = "number"' for number in range(count))
        Path(f"{count}-facts.toml").write_text(FACTS.format(python=sys.executable, count=count, facts=facts))
    for name, nodes in (("small", 40), ("large", 400)):
        for suffix, target in (("", "Goal"), ("-tiles", "Tile")):
            tries = (program(rng, rng.randint(5, nodes), target) for _ in range(500))
            Path(f"{name}{suffix}.team").write_text(
                "all: " + min(tries, key=lambda text: abs(len(text.split()) - nodes))
            )
        line = f"evolve navigation-paper search.team={name}.team search.generations=2 --out {name}-run"
        run(EVOTEAM, *options(line))


def options(line: str) -> Iterator[str]:
    for word in line.split():
        yield from ("--set", word) if "=" in word else (word,)


def doors(command: str, line: str, repeats: int) -> list[str]:
    """The time through each door, and the command line's peak memory."""
    words, extra = line.split(), []
    if command == "eval":
        episodes = int([word for word in words if word.startswith("test.episodes=")][-1].split("=")[1])
        extra = ["--repeats", str(episodes // 9 if words[0].startswith("navigation") else episodes)]
    shell = min((run(EVOTEAM, command, *options(line), *extra) for _ in range(repeats)), key=lambda done: done.wall)
    rust = min(run(TIMED, command, *words).number("# s") for _ in range(repeats))
    python = min(run(sys.executable, "-c", PYTHON, command, *words).number("# s") for _ in range(repeats))
    return [f"{shell.wall:.3f}", f"{rust:.3f}", f"{python:.3f}", f"{shell.megabytes:.0f}"]


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the random maps and teams")
    parser.add_argument("--repeats", type=int, default=2, help="timings of each; the best counts")
    parser.add_argument("--only", default="", help="run only the rows whose name holds this")
    arguments = parser.parse_args()
    build()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_inputs(arguments.seed)
        for command, cases in (("evolve", EVOLVE), ("eval", EVAL)):
            row(
                f"`{command}`",
                *(f"{door}{size}" for size in ("", " x10") for door in ("Command", "Rust", "Python", "MB")),
            )
            row(*["---"] * 9)
            for name, usual, change in (case for case in cases if arguments.only in case[0]):
                larger = f"{usual} {change}" if "=" in change else f"{change} {usual.split(maxsplit=1)[1]}"
                row(name, *doors(command, usual, arguments.repeats), *doors(command, larger, arguments.repeats))
            print()
        row("Command", "40 nodes", "MB", "400 nodes", "MB")
        row(*["---"] * 5)
        for line in (line for line in COMMANDS if arguments.only in line):
            both = [run(EVOTEAM, *options(line.replace("@", size))) for size in ("small", "large")]
            name = line.split()[0] + " --prune" * ("--prune" in line)
            row(f"`{name}`", *(cell for done in both for cell in (f"{done.wall:.3f}", f"{done.megabytes:.0f}")))


if __name__ == "__main__":
    main()
