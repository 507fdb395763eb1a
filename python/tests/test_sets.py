"""Sets, neighbours, masks and memory in each kind of world, against NumPy."""

import json
import sys

import numpy as np
import pytest

import evoteam
from evoteam import Neighbours, Role, Set

AGENTS, MOST, STEPS, SIGHT, NEAREST = 7, 5, 4, 2.5, 3
ROLE = Role(
    AGENTS,
    sensors={"goal": "vector", "load": "number"},
    sets={"marks": Set(MOST, at="vector", worth="number")},
    neighbours=Neighbours(SIGHT, NEAREST, shows=["load"]),
    memory={"kept": "number"},
    actions={
        "move": "vector",
        "power": "number",
        "fire": "bool",
        "job": ["a", "b", "c"],
        "aim": Set(MOST, cost="number"),
    },
)
IDLE = {
    "move": "goal",
    "power": "0",
    "fire": "0",
    "job.a": "0",
    "job.b": "0",
    "job.c": "0",
    "aim": "0",
    "next.kept": "0",
}


def design(trees):
    return "".join(f"all.{name} = {tree}\n" for name, tree in (IDLE | trees).items())


def scene(seed, step):
    """All that is observed. Some sets are empty, and some masks allow nothing."""
    luck = np.random.default_rng([seed, step])
    shapes = {"position": (2,), "goal": (2,), "load": (), "marks.at": (MOST, 2), "marks.worth": (MOST,)}
    values = {name: luck.uniform(-3, 3, (AGENTS, *shape)) for name, shape in (shapes | {"aim.cost": (MOST,)}).items()}
    masks = {"marks.present": MOST, "job.mask": 3, "aim.mask": MOST}
    truths = {name: luck.random((AGENTS, size)) < 0.45 for name, size in masks.items()}
    return {name: it.astype("f") for name, it in values.items()} | truths | {"present": luck.random(AGENTS) < 0.85}


def listed(seen):
    """A scene as a plain world reports it, with only the elements that are present."""

    def report(agent):
        own = {name: values[agent] for name, values in seen.items() if "present" not in name}
        own |= {name: own[name][seen["marks.present"][agent]] for name in ("marks.at", "marks.worth")}
        return {name: values.tolist() for name, values in own.items()}

    return [report(agent) if seen["present"][agent] else None for agent in range(AGENTS)]


class Agent:
    """What one agent knows, worked out by brute force."""

    def __init__(self, seen, agent, step, before):
        self.goal, self.load, self.step, self.before = seen["goal"][agent], seen["load"][agent], step, before
        present = seen["marks.present"][agent]
        self.at, self.worth = seen["marks.at"][agent][present], seen["marks.worth"][agent][present]
        self.cost, self.aims, self.jobs = (seen[name][agent] for name in ("aim.cost", "aim.mask", "job.mask"))
        ways = seen["position"] - seen["position"][agent]
        near = [it for it in np.argsort(length(ways)) if it != agent and seen["present"][it]]
        near = [it for it in near if length(ways[it]) <= SIGHT][:NEAREST]
        self.ways, self.loads = ways[near], seen["load"][near]


def length(vectors):
    return np.linalg.norm(vectors, axis=-1)


def best(scores, allowed):
    return int(np.argmax(np.where(allowed, scores, -np.inf)))


def least(values, keys):
    return values[np.argmin(keys)] if len(keys) else np.zeros(values.shape[1:])


# The action that is looked at, the trees that differ from `IDLE`, and the action by NumPy.
CASES = {
    "sum": ("move", {"move": "sum(m.worth*m.at for m in marks)"}, lambda a: a.worth @ a.at),
    "mean": (
        "move",
        {"move": "mean(m.at - goal for m in marks)"},
        lambda a: (a.at - a.goal).sum(0) / max(len(a.at), 1),
    ),
    "min": ("power", {"power": "min(2, min(m.worth for m in marks))"}, lambda a: a.worth.min(initial=2)),
    "max": ("power", {"power": "max(-2, max(m.worth for m in marks))"}, lambda a: a.worth.max(initial=-2)),
    "count": ("power", {"power": "count(marks) + 10*count(neighbours)"}, lambda a: len(a.at) + 10 * len(a.ways)),
    "argmin": (
        "move",
        {"move": "argmin(length(m.at - goal) for m in marks).at"},
        lambda a: least(a.at, length(a.at - a.goal)),
    ),
    "neighbours": ("move", {"move": "sum(n.load*n.at for n in neighbours)"}, lambda a: a.loads @ a.ways),
    "nested": (
        "power",
        {"power": "sum(min(4, min(length(n.at - m.at) for n in neighbours)) for m in marks)"},
        lambda a: sum(length(a.ways - at).min(initial=4) for at in a.at),
    ),
    "one set twice": (
        "power",
        {"power": "sum(max(m.worth*k.worth for k in marks) for m in marks)"},
        lambda a: sum((worth * a.worth).max() for worth in a.worth),
    ),
    "branch": (
        "move",
        {"move": "sum(m.at if m.worth < load else goal for m in marks) if load < 1 else goal"},
        lambda a: np.where((a.worth < a.load)[:, None], a.at, a.goal).sum(0) if a.load < 1 else a.goal,
    ),
    "memory": (
        "power",
        {"power": "kept", "next.kept": "0.5*kept + load"},
        lambda a: sum(0.5**age * it.load for age, it in enumerate(reversed(a.before))),
    ),
    "last": ("power", {"power": "last + load*step"}, lambda a: sum(it.load * it.step for it in (*a.before, a))),
    "bool": ("fire", {"fire": "load - 1"}, lambda a: a.load > 1),
    "mask": (
        "job",
        {"job.a": "load", "job.b": "x(goal)", "job.c": "1"},
        lambda a: best([a.load, a.goal[0], 1], a.jobs),
    ),
    "among": ("aim", {"aim": "load*option.cost"}, lambda a: best(a.load * a.cost, a.aims)),
}


def weigh(action, agent, step):
    """A number to which each agent's action in each step adds in its own way."""
    action = "abc".index(action) if isinstance(action, str) else action
    return float(np.resize(np.asarray(action, float), 2) @ [1, 0.37]) * (1 + agent + 0.1 * step)


def expected(case, seed):
    total, histories = 0.0, [[] for _ in range(AGENTS)]
    for step in range(1, STEPS + 1):
        seen = scene(seed, step)
        for agent in np.flatnonzero(seen["present"]):
            knowledge = Agent(seen, agent, step, list(histories[agent]))
            histories[agent].append(knowledge)
            total += weigh(CASES[case][2](knowledge), agent, step)
    return total


class Plain(evoteam.World):
    roles, metrics, max_steps = {"agent": ROLE}, dict.fromkeys(ROLE.actions, "max"), STEPS

    def reset(self, seed):
        self.seed, self.now, self.totals = seed, 1, dict.fromkeys(self.metrics, 0.0)

    def observe(self):
        return listed(scene(self.seed, self.now))

    def step(self, actions):
        for agent, own in enumerate(actions):
            for name, action in (own or {}).items():
                self.totals[name] += weigh(action, agent, self.now)
        self.now += 1

    def measure(self):
        return self.totals


class Batch(evoteam.BatchWorld):
    roles, metrics, max_steps = Plain.roles, Plain.metrics, STEPS

    def reset(self, seeds):
        self.episodes = [Plain() for _ in seeds]
        for episode, seed in zip(self.episodes, seeds, strict=True):
            episode.reset(seed)

    def observe(self):
        scenes = [scene(episode.seed, episode.now) for episode in self.episodes]
        return {name: np.stack([seen[name] for seen in scenes]) for name in scenes[0]}

    def step(self, actions):
        for row, episode in enumerate(self.episodes):
            episode.step([{name: it[row, agent] for name, it in actions.items()} for agent in range(AGENTS)])

    def measure(self):
        return {name: [episode.totals[name] for episode in self.episodes] for name in self.metrics}


TOML = f"""
[world]
name = "process"
command = {json.dumps([sys.executable, __file__])}
steps = {STEPS}
metrics = {{ move = "max", power = "max", fire = "max", job = "max", aim = "max" }}

[world.roles.agent]
count = {AGENTS}
sensors = {{ goal = "vector", load = "number" }}
sets.marks = {{ most = {MOST}, at = "vector", worth = "number" }}
neighbours = {{ sight = {SIGHT}, most = {NEAREST}, shows = ["load"] }}
memory = {{ kept = "number" }}
actions.move = "vector"
actions.power = "number"
actions.fire = "bool"
actions.job = ["a", "b", "c"]
actions.aim = {{ most = {MOST}, cost = "number" }}
"""


def serve():
    """`Plain` as a child process."""
    world = Plain()
    for request in map(json.loads, sys.stdin):
        if request["type"] == "reset":
            world.reset(request["seed"])
        elif request["type"] == "step":
            world.step(request["actions"])
        answer = {"metrics": world.measure()} if request["type"] == "measure" else {"agents": world.observe()}
        print(json.dumps(answer), flush=True)


def assert_as_numpy(case, totals):
    assert list(totals) == pytest.approx([expected(case, 1 + number) for number in range(len(totals))], abs=2e-3)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("world", [Plain, Batch])
def test_programs_give_what_numpy_does(world, case):
    action, trees, _ = CASES[case]
    assert_as_numpy(case, evoteam.evaluate(world(), design(trees), episodes=21).columns[action])


@pytest.mark.parametrize("case", CASES)
def test_a_policy_gives_what_numpy_does(case):
    action, trees, _ = CASES[case]
    team, world, totals = evoteam.Team.parse(design(trees), Plain()), Plain(), []
    for seed in (1, 2, 3):
        world.reset(seed)
        policy = team.policy()
        for _ in range(STEPS):
            world.step(policy(world.observe()))
        totals.append(world.totals[action])
    assert_as_numpy(case, totals)


@pytest.mark.parametrize("cases", [("neighbours", "memory", "bool", "mask", "among"), ("argmin", "nested")])
def test_a_child_process_gives_what_numpy_does(cases, tmp_path):
    (tmp_path / "sets.toml").write_text(TOML)
    trees = {name: tree for case in cases for name, tree in CASES[case][1].items()}
    columns = evoteam.evaluate(tmp_path / "sets.toml", design(trees), episodes=5, threads=1).columns
    for case in cases:
        assert_as_numpy(case, columns[CASES[case][0]])


class Crowd(evoteam.BatchWorld):
    """Keeps what agents at given places decide."""

    metrics, max_steps = {"nothing": "max"}, 1

    def __init__(self, places, neighbours):
        self.places, self.names = places.astype("f"), np.arange(len(places)) % 97
        role = {"sensors": {"name": "number"}, "neighbours": neighbours, "actions": {"names": "number"}}
        self.roles = {"ant": Role(len(places) - 20, **role), "bee": Role(20, **role)}

    def reset(self, seeds):
        pass

    def observe(self):
        return {"position": self.places[None], "name": self.names[None]}

    def step(self, actions):
        self.decided = actions["names"][0]

    def measure(self):
        return {"nothing": 0}


PLACES = {
    "even": lambda luck, count: luck.uniform(-20, 20, (count, 2)),
    "clusters": lambda luck, count: luck.normal(0, 1, (count, 2)) + 500 * luck.integers(-2, 2, (count, 2)),
    "line": lambda luck, count: luck.uniform(0, 300, (count, 2)) * [1, 0],
    "ties": lambda luck, count: luck.integers(0, 9, (count, 2)),
    "one point": lambda luck, count: np.ones((count, 2)),
    "outlier": lambda luck, count: np.vstack([[1e6, -1e6], luck.uniform(0, 5, (count - 1, 2))]),
}


@pytest.mark.parametrize("places", PLACES)
@pytest.mark.parametrize(
    ("sight", "most", "roles"), [(1.5, 4, []), (np.inf, 5, []), (6.5, 40, ["ant"]), (np.inf, 2, ["bee"])]
)
@pytest.mark.parametrize("count", [50, 700])
def test_neighbours_are_those_of_brute_force(places, sight, most, roles, count):
    world = Crowd(PLACES[places](np.random.default_rng(count), count), Neighbours(sight, most, ["name"], roles))
    tree = "sum(n.name + 1000 for n in neighbours)"
    evoteam.evaluate(world, f"all.ant.names = {tree}\nall.bee.names = {tree}", episodes=1)

    squares = ((world.places[None] - world.places[:, None]) ** 2).sum(-1)
    counts = np.isin(np.where(np.arange(count) < count - 20, "ant", "bee"), roles or ["ant", "bee"])
    seen = counts & ~np.eye(count, dtype=bool) & (squares <= sight**2)
    nearest = np.argsort(np.where(seen, squares, np.inf), axis=1, kind="stable")[:, :most]
    wanted = ((world.names[nearest] + 1000) * np.take_along_axis(seen, nearest, 1)).sum(1)
    assert world.decided.tolist() == wanted.tolist()


def test_every_simd_level_gives_the_same_bytes(monkeypatch):
    trees = {name: tree for case in ("neighbours", "nested", "mask", "among") for name, tree in CASES[case][1].items()}
    widest = evoteam.evaluate(Batch(), design(trees), episodes=40).episodes
    monkeypatch.setenv("EVOTEAM_SIMD", "scalar")
    assert evoteam.evaluate(Batch(), design(trees), episodes=40, threads=1).episodes == widest


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            lambda seen: seen | {"marks.at": seen["marks.at"][:, :, :4]},
            r"`marks.at` has the shape .* needs \(2, 7, 5, 2\)",
        ),
        (
            lambda seen: seen | {"job.mask": seen["aim.mask"]},
            r"`job.mask` has the shape \(2, 7, 5\), but needs \(2, 7, 3\)",
        ),
        (lambda seen: seen | {"marks.worth": seen["marks.worth"].astype(str)}, "`marks.worth` has the type"),
        (lambda seen: seen | {"marks.worth": np.nan}, "has no `marks.worth`, or NaN, for element"),
        (lambda seen: seen | {"marks.size": 0}, "unknown .* `marks.size`; known are .*marks.at"),
        (lambda seen: {name: it for name, it in seen.items() if name != "aim.cost"}, "`aim.cost` is missing"),
        (lambda seen: seen | {"position": None}, "no `position`, or NaN, which `neighbours` needs"),
    ],
)
def test_an_error_names_the_array(change, words):
    world = type("Faulty", (Batch,), {"observe": lambda self: change(Batch.observe(self))})()
    with pytest.raises(evoteam.RunError, match=words):
        evoteam.evaluate(world, design({}), episodes=2)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"marks.at": [[0, 0]] * 6}, "`marks.at` of agent 0: it has 6 elements, but at most 5"),
        ({"marks.at": [1, 2, 3]}, "`marks.at` of agent 0: it is declared as a list of vectors"),
        ({"marks.at": [[0, 0]] * 2, "marks.worth": [1]}, "has no `marks.worth`, or NaN, for element 1"),
    ],
)
def test_an_error_names_the_list(change, words):
    observations = [it and it | change for it in listed(scene(1, 1) | {"present": [True] * AGENTS})]
    with pytest.raises(evoteam.InputError, match=words):
        evoteam.Team.parse(design({}), Plain()).policy()(observations)


if __name__ == "__main__":
    serve()
