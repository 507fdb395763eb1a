"""Worlds that Numba compiles."""

import json
import sys
import traceback
from types import ModuleType

import numba
import numpy as np
import pytest
from mpe2 import simple_spread_v4

import evoteam
from drones import Drones
from evoteam import Role, Set
from spread import MOVES, Spread
from worlds import SMALL, essence

FLY = "all = goal - 0.2*sum(n.at/length2(n.at) for n in neighbours)"
COVER = "all = 9*(argmin(length(m.at)/min(length(p.at - m.at) for p in peers) for m in marks).at - 0.3*velocity)"


def uncompiled(world):
    world.compiled = False
    return world


def scores(world, design, episodes=6, **means):
    return evoteam.evaluate(world, design, episodes=episodes, **means).episodes


def test_the_drones_fly_as_they_do_in_python():
    compiled, plain = scores(Drones(), FLY, 3), scores(uncompiled(Drones()), FLY, 3)
    for metric in Drones.metrics:
        assert [it[metric] for it in compiled] == pytest.approx([it[metric] for it in plain], rel=1e-12)
    assert sum(it["crashes"] for it in compiled) < sum(it["crashes"] for it in scores(Drones(), "all = goal", 3))
    evoteam.check(Drones())


def test_a_copy_of_spread_has_the_rewards_of_mpe2():
    sets = {"marks": (Set(3, at="vector"), slice(4, 10)), "peers": (Set(2, at="vector"), slice(10, 14))}
    real = evoteam.PettingZooWorld(simple_spread_v4.parallel_env, {"velocity": slice(0, 2)}, sets=sets, actions=MOVES)
    team, rewards = evoteam.Team.parse(COVER, real), []
    for seed in range(1, 7):
        env, policy, luck, reward = simple_spread_v4.parallel_env(), team.policy(), evoteam.Luck([seed]), 0
        env.reset()
        world = env.unwrapped.world
        for body in (*world.agents, *world.landmarks):
            body.state.p_pos = luck.uniform(-1, 1, 2)[0]
        observations = {agent: env.unwrapped.observe(agent) for agent in env.agents}
        while env.agents:
            observations, gains, *_ = env.step(policy(observations, env.agents))
            reward += sum(gains.values()) / 3
        rewards.append(reward)
    assert [it["reward"] for it in scores(Spread(), COVER)] == pytest.approx(rewards, abs=1e-4)


def test_threads_workers_and_simd_levels_give_one_result(monkeypatch):
    alone = essence(evoteam.evolve(Spread(), settings=SMALL, threads=1))
    assert essence(evoteam.evolve(Spread(), settings=SMALL, threads=3)) == alone
    assert essence(evoteam.evolve(Spread(), settings=SMALL, workers=2)) == alone
    many = scores(Spread(), COVER, 3000, threads=4)
    monkeypatch.setenv("EVOTEAM_SIMD", "scalar")
    assert essence(evoteam.evolve(Spread(), settings=SMALL)) == alone
    assert scores(Spread(), COVER, 3000, threads=1) == many


def test_a_design_runs_with_another_number_of_agents(tmp_path):
    team = evoteam.evolve(Spread(), settings=SMALL, out=tmp_path / "run").best
    larger = uncompiled(Spread(7))
    assert scores(larger, team, 2) == scores(larger, tmp_path / "run", 2) == scores(larger, str(team), 2)
    assert scores(larger, team, 1)[0]["turns"] == 7 * 25
    assert all(it["arrived"] > 0.8 for it in scores(uncompiled(Drones(40)), evoteam.Team.parse(FLY, Drones()), 1))


def doubled(value):
    return 2 * value


class Everything(evoteam.CompiledWorld):
    """Uses each kind of state, constant, helper, observation and action."""

    cards = Set(3, worth="number")
    roles = {
        "agent": Role(
            2,
            sensors={"dice": "number"},
            sets={"cards": cards},
            events={"bell": "number"},
            actions={"tell": "number", "flip": "bool", "job": ["a", "b"]},
        )
    }
    metrics, max_steps, bonus = dict.fromkeys(["told", "flips", "jobs", "drawn", "bonus"], "max"), 9, 100

    def __init__(self):
        self.now, self.told, self.jobs, self.drawn = 0, 0.0, 0, 0.0
        self.flipped, self.ends = np.zeros(2, bool), (2, 3, 4)

    @property
    def last_step(self):
        return self.ends[self.jobs % 3]

    def reset(self, seed):
        self.drawn = self.uniform(high=3.0) + self.integer(10) + self.normal(1, 2)
        self.jobs = seed

    def observe(self, out):
        out.dice[:] = self.drawn
        out.job.mask[0, 1] = False
        if self.now == 0:
            out.bell[1] = 5
            out.cards.worth[0, 2] = 7
        out.present[1] = self.now != 1

    def step(self, actions):
        self.now += 1
        self.told += actions.tell.sum()
        self.flipped[:] = self.flipped ^ actions.flip
        if self.now == self.last_step:
            self.jobs += 3 * actions.job.sum()
            return True

    def measure(self, out):
        out.told, out.jobs, out.drawn = self.told, self.jobs, self.drawn
        out.flips, out.bonus = (~self.flipped).sum(), doubled(self.bonus)


@pytest.mark.parametrize("prepare", [uncompiled, lambda world: world])
def test_each_part_of_a_world_does_what_it_should(prepare):
    design = "all.tell = sum(c.worth for c in cards)\nall.flip = 1\nall.job.a = 0\nall.job.b = 1\n"
    design += "strategy:\nsend bell to all agents"
    luck = evoteam.Luck([1, 2, 3])
    drawn = luck.uniform(0, 3) + luck.integers(10) + luck.normal(1, 2)
    columns = evoteam.evaluate(prepare(Everything()), design, episodes=3).columns
    wanted = {"steps": [3, 4, 2], "jobs": [4, 5, 3], "told": [7] * 3, "messages": [1] * 3, "flips": [1] * 3}
    assert {name: list(columns[name]) for name in wanted} == wanted
    assert list(columns["drawn"]) == pytest.approx(drawn, rel=1e-12) and list(columns["bonus"]) == [200] * 3


class Small(evoteam.CompiledWorld):
    roles = {"agent": Role(2, sensors={"at": "number"}, actions={"move": "number"})}
    metrics, max_steps, factor = {"total": "max"}, 5, 1

    def __init__(self):
        self.cells, self.grid, self.place, self.stride = np.zeros(3), np.zeros((3, 2)), 0, 0

    def reset(self, seed):
        self.stride = 1 if seed == 700 else 0

    def observe(self, out):
        out.at[:] = self.place

    def step(self, actions):
        self.place += self.stride
        self.act()

    def act(self):
        self.cells[0] += self.factor

    def measure(self, out):
        out.total = self.cells.sum()


def acting(act, **members):
    return type("Faulty", (Small,), {"act": act, **members})()


def read(values, place):
    return values[place]


def write_a_cell(self):
    self.cells[self.place] = 1


def write_a_row(self):
    self.grid[self.place] = 1.0, 2.0


def read_in_a_helper(self):
    self.cells[0] = read(self.cells, -1 - self.place)


@pytest.mark.parametrize(
    ("act", "line"),
    [
        (write_a_cell, "self.cells[self.place] = 1"),
        (write_a_row, "self.grid[self.place] = 1.0, 2.0"),
        (read_in_a_helper, "return values[place]"),
    ],
)
def test_an_index_out_of_range_is_an_error_with_its_line(act, line):
    with pytest.raises(IndexError, match="out of bounds") as raised:
        scores(acting(act), "all = at", 2000, threads=2)
    assert traceback.extract_tb(raised.tb)[-1].line == line
    if sys.version_info >= (3, 11):
        assert raised.value.__notes__ == ["That was in step 3 of the episode with seed 700."]


def lose_a_fraction(self):
    self.place += 0.5


def replace_an_array(self):
    self.cells = np.ones(2)


def add_an_attribute(self):
    self.fresh = 1


def index_flat(self):
    self.cells[0] = self.grid.flat[self.place]


def assign_to_flat(self):
    self.grid.flat[9] = 1


def use_python(self):
    self.place = len(json.dumps(1))


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lose_a_fraction, r"(?s)`place` holds whole numbers.*self.place \+= 0.5"),
        (replace_an_array, r"write `cells\[:\] = ...`"),
        (add_an_attribute, "`fresh` is no metric, and no number or array that `__init__` has made"),
        (index_flat, "an index into `.flat` is not checked"),
        (assign_to_flat, "an index into `.flat` is not checked"),
        (use_python, "(?s)cannot compile Faulty.step.*dumps"),
    ],
)
def test_code_that_cannot_be_compiled_is_refused_with_its_cause(act, words):
    with pytest.raises(evoteam.InputError, match=words):
        scores(acting(act), "all = at")


def test_a_list_is_no_state():
    world = uncompiled(Small())
    world.cells = [0, 0, 0]
    with pytest.raises(evoteam.InputError, match=r"`self.cells` is a list; make it a NumPy array"):
        scores(world, "all = at")


def test_a_changed_constant_is_compiled_anew():
    totals = [scores(acting(Small.act, factor=factor), "all = at", 1)[0]["total"] for factor in (1, 2)]
    assert totals == [5, 10]


@pytest.mark.parametrize("compiled", [True, False])
def test_a_helper_in_a_module_has_its_indices_checked(compiled):
    package = ModuleType("package")
    package.util = ModuleType("package.util")
    package.util.get = numba.njit(read)

    def act(self):
        self.cells[0] = package.util.get(self.cells, self.factor) + 1

    assert scores(acting(act, compiled=compiled, factor=0), "all = at", 1)[0]["total"] == 5
    with pytest.raises(IndexError, match="index 3 is out of bounds"):
        scores(acting(act, compiled=compiled, factor=3), "all = at", 1)


def test_a_changed_constant_of_a_module_is_compiled_anew():
    params = ModuleType("params")

    def act(self):
        self.cells[0] += params.GAIN

    for params.GAIN in (1.0, 2.0):
        assert scores(acting(act), "all = at", 1)[0]["total"] == 5 * params.GAIN


def swap_arrays(self):
    self.cells, self.other = self.other, self.cells


def assign_a_sum(self):
    self.cells = self.cells + 1


def assign_another_that_was_updated(self):
    other = self.other
    other += 1
    self.cells = other


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("act", [swap_arrays, assign_a_sum, assign_another_that_was_updated])
def test_an_array_cannot_be_assigned(act, compiled):
    world = acting(act, compiled=compiled)
    world.other = np.ones(3)
    with pytest.raises(evoteam.InputError, match=r"write `cells\[:\] = ...`"):
        scores(world, "all = at", 1)


@pytest.mark.parametrize("compiled", [True, False])
def test_an_operator_changes_an_array_in_place(compiled):
    def act(self):
        self.cells += 1 if self.place else 2

    assert scores(acting(act, compiled=compiled), "all = at", 1)[0]["total"] == 30
