"""Scores fleet programs on the POGEMA benchmark's own instances, beside its published results.

    python bench/fleet.py DATA evolved pibt my-run/best.team

DATA holds 01-random/maps.yaml, 02-mazes/maps.yaml and 03-warehouse/maps.yaml from algorithms/experiments of
github.com/Cognitive-AI-Systems/pogema-benchmark. If it also holds published-throughput.csv (set, agents, policy,
throughput), those results are shown too. Where pogema is installed, --pogema times its own stepping in the same run.
"""

import argparse
import csv
import json
import statistics
import time
from collections import defaultdict
from pathlib import Path

import measure

# The folder of each set, its fleets, and the arguments that give its instances: seed 0 on each map, or seeds 0 to 127.
SETS = {
    "random": ("01-random", [8, 16, 24, 32, 48, 64], ["--set", "world.instance=0"]),
    "mazes": ("02-mazes", [8, 16, 24, 32, 48, 64], ["--set", "world.instance=0"]),
    "warehouse": ("03-warehouse", [32, 64, 96, 128, 160, 192], ["--seed", "0", "--repeats", "128"]),
}
SETTINGS = [(name, agents) for name, (_, fleets, _) in SETS.items() for agents in fleets]
RIVALS = ["Follower", "MATS-LP"]

Episodes = dict[tuple[str, int], list[dict[str, float]]]
Columns = dict[str, dict[tuple[str, int], float]]


def score(args: argparse.Namespace, design: str) -> tuple[Episodes, dict[str, float]]:
    """The episodes of each setting, and the CPU seconds of each set: whole processes, on one thread."""
    episodes: Episodes = {}
    seconds: dict[str, float] = defaultdict(float)
    for name, (folder, fleets, instances) in SETS.items():
        # The fleets of one map share its survey. The warehouse is one map, and each fleet gets a process.
        for sizes in [[agents] for agents in fleets] if name == "warehouse" else [fleets]:
            command = [args.evoteam, "eval", "fleet", design, "--maps", str(args.data / folder / "maps.yaml")]
            for setting in [f"world.agents={sizes}", f"world.mode={args.mode}", *args.set]:
                command += ["--set", setting]
            done = measure.run(*command, *instances, "--threads", "1", "--json")
            seconds[name] += done.cpu
            for episode in json.loads(done.output)["episodes"]:
                episodes.setdefault((name, episode["agents"]), []).append(episode)
    return episodes, seconds


def published(data: Path) -> Columns:
    results: Columns = defaultdict(dict)
    path = data / "published-throughput.csv"
    for row in csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()) if path.exists() else []:
        results[row["policy"]][row["set"], int(row["agents"])] = float(row["throughput"])
    return results


def pogema_speed(data: Path) -> float:
    """Agent-steps a CPU second of pogema's `step` alone, under random actions, in one instance of each setting."""
    import yaml
    from pogema import GridConfig, pogema_v0

    turns, seconds = 0, 0.0
    for name, agents in SETTINGS:
        plan = next(iter(yaml.safe_load((data / SETS[name][0] / "maps.yaml").read_text()).values()))
        rules = {"on_target": "restart", "collision_system": "soft", "observation_type": "POMAPF"}
        env = pogema_v0(GridConfig(map=plan, num_agents=agents, seed=0, max_episode_steps=256, **rules))
        env.reset()
        actions = [list(env.unwrapped.sample_actions()) for _ in range(256)]
        started = time.process_time()
        for step in actions:
            env.step(step)
        turns, seconds = turns + 256 * agents, seconds + time.process_time() - started
    return turns / seconds


def print_table(title: str, columns: Columns) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for name, agents in SETTINGS:
        print(f"| {name} {agents} | {' | '.join(f'{column[name, agents]:.3f}' for column in columns.values())} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of the benchmark's maps")
    parser.add_argument("designs", nargs="+", help="baselines, team files or run folders")
    parser.add_argument("--mode", choices=["lifelong", "one-shot"], default="lifelong")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="passed on to evoteam")
    parser.add_argument("--evoteam", help="the command to run, in place of a fresh release build")
    parser.add_argument("--pogema", action="store_true", help="time pogema's own stepping too")
    args = parser.parse_args()

    if args.evoteam is None:
        measure.build()
        args.evoteam = measure.EVOTEAM
    results = {design: score(args, design) for design in args.designs}

    def means(metric: str) -> Columns:
        return {
            design: {setting: statistics.fmean(row[metric] for row in rows) for setting, rows in episodes.items()}
            for design, (episodes, _) in results.items()
        }

    others = published(args.data) if args.mode == "lifelong" else {}
    for metric in ["throughput"] if args.mode == "lifelong" else ["solved", "arrived"]:
        print_table(metric, means(metric) | others)
    theirs = pogema_speed(args.data) if args.pogema else None
    print(f"\npogema: {theirs:,.0f} agent-steps a second" if theirs else "")
    for design, (episodes, seconds) in results.items():
        turns = {name: sum(row["turns"] for n in SETS[name][1] for row in episodes[name, n]) for name in SETS}
        speed = sum(turns.values()) / sum(seconds.values())
        facts = [f"{statistics.fmean(means('messages')[design].values()):.2f} messages an agent-step"]
        if all(rival in others for rival in RIVALS):
            ours = means("throughput")[design]
            wins = sum(all(ours[setting] > others[rival][setting] for rival in RIVALS) for setting in SETTINGS)
            facts.append(f"above {' and '.join(RIVALS)} in {wins} of {len(SETTINGS)}")
        by_set = ", ".join(f"{name} {turns[name] / seconds[name] / 1e6:.1f}" for name in SETS)
        facts.append(f"{speed / 1e6:.1f} million agent-steps a second ({by_set})")
        facts += [f"{speed / theirs:.0f} times pogema"] if theirs else []
        print(f"{design}: {'; '.join(facts)}")


if __name__ == "__main__":
    main()
