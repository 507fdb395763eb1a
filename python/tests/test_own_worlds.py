"""Worlds in Python: plain, in NumPy, and with a loop of their own."""

import pickle
import random
import re
import subprocess
import sys
import threading
import traceback

import numpy as np
import pytest

import evoteam
from escort import DRONES, BatchEscort, Escort
from evoteam import Role
from parcels import Parcels
from worlds import SMALL, Doomed, Rendezvous, divide_by_zero, essence, press_ctrl_c

LISTENING = "all: (- heard_flag position)\nstrategy:\nsend flag to all walkers"


def test_the_defaults_evolve_a_team_with_its_strategy():
    result = evoteam.evolve(Rendezvous(), generations=15)
    assert "send flag to all walkers" in str(result.best)
    assert result.test["distance"].mean < 0.1


def test_a_policy_does_what_the_engine_did():
    experiment = evoteam.Experiment(Rendezvous(), {"channel.loss": 0.5, "channel.delay": 1})
    team = pickle.loads(pickled := pickle.dumps(evoteam.Team.parse(LISTENING, experiment)))
    assert b"worlds" not in pickled
    episodes = evoteam.evaluate(experiment, team, episodes=12).episodes
    for episode in episodes:
        world, policy = Rendezvous(), team.policy(episode["seed"])
        world.reset(episode["seed"])
        for _ in range(world.max_steps):
            world.step(policy(world.observe()))
        assert world.measure()["distance"] == episode["distance"]
    assert {episode["distance"] < 1e-5 for episode in episodes} == {False, True}
    with pytest.warns(UserWarning, match="hears nothing"):
        assert team({"position": 2}, agent=1) == {"move": -2}


class TwinEscort(Escort):
    def reset(self, seed):
        self.start([complex(*point) for point in evoteam.Luck([seed]).uniform(-1, 1, (DRONES + 1, 2))[0]])


def test_the_two_forms_of_the_example_agree():
    team = "all: (- (*2 ship) (+ neighbour velocity))"
    plain, batch = (evoteam.evaluate(world, team, episodes=9).episodes for world in (TwinEscort(), BatchEscort()))
    assert plain == [pytest.approx(episode) for episode in batch]
    assert len({episode["cost"] for episode in plain}) == 9


@pytest.mark.parametrize("world", [Escort, BatchEscort, Parcels, Rendezvous])
def test_the_examples_conform_and_are_kept_with_a_report(world, tmp_path):
    evoteam.check(world())
    result = evoteam.evolve(world(), settings={"search.episodes": 300, "test.episodes": 5}, population=8, out=tmp_path)
    assert evoteam.Design.load(tmp_path) == result.best
    (tmp_path / "report.html").unlink()
    assert len(evoteam.report(tmp_path, world())) > len(evoteam.report(tmp_path))


def test_a_world_without_shapes_is_drawn_from_its_positions():
    frames, world = evoteam.trace(Rendezvous(), LISTENING, seed=4)["frames"], Rendezvous()
    world.reset(4)
    assert [shape["x"] for shape in frames[0]["shapes"]] == pytest.approx([0, *world.places])
    assert 0 < frames[0]["shapes"][0]["width"] < 0.3
    assert [(message["from"], message["to"]) for message in frames[1]["messages"]] in (
        [(0, 1), (0, 2)],
        [(0, 2), (0, 1)],
    )
    assert evoteam.gif(Parcels(), "broadcast").startswith(b"GIF89a")


class Countdown(evoteam.BatchWorld):
    """Each episode lasts as long as its seed says, and its first agent tells the second the time."""

    roles = {"clock": Role(facts={"time": "number"}), "judge": Role(actions={"verdict": ["no", "yes"]})}
    metrics = {"time": "max", "told": "max", "yes": "max"}

    def reset(self, seeds):
        self.ends, (self.time, self.told, self.yes) = seeds, np.zeros((3, len(seeds)))

    def observe(self):
        return {"time": self.time[:, None]}

    def hear(self, episodes, senders, recipients, fact, values):
        self.told[episodes] += values * recipients

    def step(self, actions):
        self.time += 1
        self.yes += actions["verdict"][:, 1]
        return self.time == self.ends

    def measure(self):
        return {"time": self.time, "told": self.told, "yes": self.yes}


def test_episodes_of_a_batch_are_measured_as_each_ends():
    team = "all.verdict.no: 1.5  all.verdict.yes: heard_time\nstrategy:\nsend time to all judges"
    episodes = evoteam.evaluate(Countdown(), team, episodes=5).episodes
    measured = [[episode[name] for episode in episodes] for name in ("time", "steps", "messages", "told", "yes")]
    assert measured == [[1, 2, 3, 4, 5]] * 3 + [[0, 1, 3, 6, 10], [0, 0, 1, 2, 3]]


def test_luck_belongs_to_the_seed_and_has_its_distribution():
    assert (evoteam.Luck([7, 8, 9]).uniform(shape=4)[2] == evoteam.Luck([9]).uniform(shape=4)[0]).all()
    luck = evoteam.Luck(range(20_000))
    first, second = luck.normal(3, 2), luck.uniform(-1, 1)
    assert [first.mean(), first.std(), second.mean(), second.var()] == pytest.approx([3, 2, 0, 1 / 3], abs=0.04)
    assert abs(np.corrcoef([first[1:], first[:-1], second[1:]])[0, 1:]).max() < 0.03
    assert set(luck.integers(3)) == {0, 1, 2}


def test_the_check_finds_luck_that_is_not_the_episodes_own():
    class Unseeded(Rendezvous):
        def reset(self, seed):
            super().reset(random.random())

    class Shared(BatchEscort):
        def reset(self, seeds):
            super().reset(np.random.default_rng(seeds).integers(1000, size=len(seeds)))

    with pytest.raises(evoteam.RunError, match="when it is run again"):
        evoteam.check(Unseeded())
    with pytest.raises(evoteam.RunError, match="when it is run alone"):
        evoteam.check(Shared())


def test_the_check_blames_drawing_only_when_drawing_is_at_fault():
    class Remembering(Rendezvous):
        last = None

        def reset(self, seed):
            super().reset(seed + (seed == self.last))
            self.last = seed

    class Disturbed(Rendezvous):
        def shapes(self):
            self.flag += 1
            return []

    with pytest.raises(evoteam.RunError, match="Let reset forget the last episode"):
        evoteam.check(Remembering())
    with pytest.raises(evoteam.RunError, match="Drawing must change nothing"):
        evoteam.check(Disturbed())


def altered(world, **attributes):
    return type("Altered", (world,), attributes)()


@pytest.mark.parametrize(
    ("world", "words"),
    [
        (altered(Rendezvous, observe=lambda _: [{}, {}, {}]), "agent 1 has no `position`"),
        (altered(Rendezvous, observe=lambda _: [{"flga": 1}] * 3), "did you mean `flag`"),
        (altered(Rendezvous, observe=lambda _: [{"flag": (1, 2)}] * 3), "declared as a number"),
        (altered(Rendezvous, observe=lambda _: [{"flag": "far"}] * 3), "`flag` must be a number"),
        (altered(Rendezvous, observe=lambda _: [{}]), "reports 1 agents, but declares 3"),
        (altered(Rendezvous, observe=lambda _: None), "a list with a dict for each agent"),
        (altered(Rendezvous, measure=lambda _: {}), "no value for its metric `distance`"),
        (altered(Rendezvous, shapes=lambda _: [{"look": "cloud"}]), "unknown variant `cloud`"),
        (altered(Countdown, observe=lambda self: {"time": self.time}), r"`time` has the shape \(12,\)"),
        (altered(Countdown, observe=lambda _: {"date": 1}), "unknown sensor, fact or state `date`"),
        (altered(Rendezvous, roles={"a": Role(sensors={"b": "float"})}), "expected one of `number`"),
        (altered(Rendezvous, roles={"a": Role(actions={"b": 5})}), "a list of names"),
        (altered(Rendezvous, roles={"a": Role(sensors={"b": "number"})}), "nothing to evolve"),
        (altered(Rendezvous, metrics=["distance"]), "must declare `metrics`"),
        (altered(Parcels, run=lambda _, seed, courier: courier.report(0, "errand", 1)), "agent 0 is a scout"),
        (altered(Parcels, run=lambda _, seed, courier: courier.exchange(states={3: "bsy"})), "did you mean `busy`"),
        (altered(Parcels, run=lambda _, seed, courier: courier.exchange(states={9: "busy"})), "no agent 9"),
    ],
)
def test_a_broken_contract_is_named(world, words):
    with pytest.raises(evoteam.Error, match=words):
        evoteam.check(world)


def test_an_exception_arrives_with_its_traceback_and_the_run_resumes(tmp_path):
    (fuse := tmp_path / "fuse").touch()
    with pytest.raises(ZeroDivisionError) as caught:
        evoteam.evolve(Doomed(fuse, divide_by_zero), settings=SMALL, out=tmp_path / "run")
    assert [frame.name for frame in traceback.extract_tb(caught.tb)][-2:] == ["reset", "divide_by_zero"]
    rows = []
    resumed = evoteam.resume(tmp_path / "run", Rendezvous(), progress=rows.append)
    assert rows[0]["generation"] > 0
    assert essence(resumed) == essence(evoteam.evolve(Rendezvous(), settings=SMALL))
    with pytest.raises(evoteam.InputError, match="not what this world declares"):
        evoteam.resume(tmp_path / "run", Escort())


def test_ctrl_c_inside_a_world_keeps_the_best_so_far(tmp_path):
    (fuse := tmp_path / "fuse").touch()
    result = evoteam.evolve(Doomed(fuse, press_ctrl_c), settings=SMALL)
    assert result.stopped == "interrupted"
    assert 0 < len(result.history) < SMALL["search.generations"]


def test_a_world_runs_on_the_calling_thread_alone():
    threads = set()
    world = altered(Rendezvous, measure=lambda _: threads.add(threading.get_ident()) or {"distance": 0})
    evoteam.compare(world, seeds=2, settings=SMALL, threads=2)
    assert threads == {threading.get_ident()}


def test_the_command_line_reads_a_run_without_its_world(tmp_path):
    evoteam.evolve(Rendezvous(), settings=SMALL, out=tmp_path)
    statuses = {
        words[0]: subprocess.run([sys.executable, "-m", "evoteam", *words, tmp_path], capture_output=True).returncode
        for words in (["report"], ["simplify"], ["export", "--to=c"], ["eval"])
    }
    assert statuses == {"report": 0, "simplify": 0, "export": 0, "eval": 2}


def test_exported_code_replays_the_turns_of_a_world():
    world = altered(Rendezvous, commands=True)
    team = "all: (Send2 position (- (Receive heard_flag) (* age_flag position)))\nstrategy:\nsend flag to all walkers"
    subprocess.run([sys.executable, "-c", evoteam.export(world, team, "python")], check=True)


def test_a_courier_applies_a_strategy_in_production():
    text = "send parcel to the nearest van\nsend errand to all vans while busy"
    courier = pickle.loads(pickle.dumps(evoteam.Strategy.parse(text, Parcels()))).courier()
    places, errand = np.arange(7.0)[:, None], [1, 2]
    courier.report(0, "parcel", {"id": 1})
    courier.report(0, "parcel", {"id": 2})
    delivered = courier.exchange(positions=places, absent=[3])
    assert delivered == [(0, 4, "parcel", {"id": 1}, 1), (0, 4, "parcel", {"id": 2}, 1)]

    def tell(value, state):
        courier.report(3, "errand", value)
        return [delivery.recipient for delivery in courier.exchange(states={3: state})]

    assert [tell(errand, "busy"), tell(errand, "busy")] == [[4, 5, 6], []]
    errand[0] = 0
    assert [tell(errand, "busy"), tell("home", "idle")] == [[4, 5, 6], []]
    assert [tell(np.ones(2), "busy"), tell(np.ones(2), "busy")] == [[4, 5, 6], []]
    assert (courier.steps, courier.messages) == (7, 10)


def test_an_evolved_strategy_beats_both_baselines():
    goal = "fetched - 0.05*messages"
    result = evoteam.evolve(Parcels(), goal=goal, settings={"search.episodes": 1000})
    assert all(result.test[goal].low > baseline.test[goal].high for baseline in result.baselines.values())


def test_a_step_that_returns_a_tuple_is_refused():
    class GymStyle(Rendezvous):
        def step(self, actions):
            super().step(actions)
            return self.observe(), 0.0, False, {}

    with pytest.raises(evoteam.RunError, match="what `step` returns"):
        evoteam.check(GymStyle())


def test_a_result_is_a_design_and_its_best_can_be_saved(tmp_path):
    result = evoteam.evolve(Rendezvous(), settings=SMALL)
    result.best.save(tmp_path / "best.team")
    assert evoteam.Team.load(tmp_path / "best.team", Rendezvous()) == result.best
    assert evoteam.evaluate(Rendezvous(), result, settings=SMALL).scores == result.test


class Picky(evoteam.World):
    """Agent n may take the options whose bits are set in the seed plus n."""

    roles = {"robot": Role(2, actions={"job": ["a", "b", "c"]})}
    metrics, max_steps = {"first": "max", "second": "max"}, 1

    def reset(self, seed):
        self.seed = seed

    def observe(self):
        return [{"job.mask": [bool(self.seed + agent >> bit & 1) for bit in range(3)]} for agent in range(2)]

    def step(self, actions):
        self.taken = ["abc".index(action["job"]) for action in actions]

    def measure(self):
        return dict(zip(self.metrics, self.taken, strict=True))


class BatchPicky(evoteam.BatchWorld):
    roles, metrics, max_steps = Picky.roles, Picky.metrics, 1
    reset, measure = Picky.reset, Picky.measure

    def observe(self):
        return {"job.mask": (self.seed[:, None] + np.arange(2))[..., None] >> np.arange(3) & 1}

    def step(self, actions):
        self.taken = actions["job"].T


@pytest.mark.parametrize("world", [Picky, BatchPicky])
def test_an_agent_takes_the_best_option_that_its_mask_allows(world):
    columns = evoteam.evaluate(world(), "all.job.a: -3  all.job.b: -1  all.job.c: -2", episodes=6).columns
    assert [list(columns[name]) for name in Picky.metrics] == [[0, 1, 1, 2, 2, 1], [1, 1, 2, 2, 1, 1]]
    short = {"job.mask": [True, False]}
    with pytest.raises(evoteam.RunError, match=r"job\.mask"):
        evoteam.check(altered(world, observe=lambda _: [short] * 2 if world is Picky else short))


def test_a_policy_acts_for_more_agents_of_the_only_role():
    policy = evoteam.Team.parse("all.job.a: 1  all.job.b: 3  all.job.c: 2", Picky()).policy()
    assert policy([{}, {}, {"job.mask": [1, 0, 1]}]) == [{"job": "b"}, {"job": "b"}, {"job": "c"}]
    with pytest.raises(evoteam.InputError, match="several roles"):
        evoteam.Team.parse(LISTENING, Rendezvous()).policy()([{"position": 0}] * 4)


def test_a_policy_acts_for_fewer_agents_of_the_only_role():
    policy = evoteam.Team.parse("all.job.a: 1  all.job.b: 3  all.job.c: 2", Picky()).policy()
    assert policy([{"job.mask": [1, 0, 1]}]) == [{"job": "c"}]


def test_an_agent_alone_needs_a_position_only_to_read_it():
    class Flock(Picky):
        roles = {"bird": Role(2, actions={"move": "number"}, neighbours=evoteam.Neighbours())}

    assert evoteam.Team.parse("all = 5 + sum(1 for n in neighbours)", Flock())({}, 0) == {"move": 5}
    with pytest.raises(evoteam.InputError, match="no `position`"):
        evoteam.Team.parse("all = position", Rendezvous())({}, 1)


class Taxed(Rendezvous):
    """It adds a tax to the distance, where that is below a limit."""

    def __init__(self, tax, limit=1e9):
        self.tax, self.limit = tax, limit

    def measure(self):
        distance = super().measure()["distance"]
        return {"distance": distance + self.tax * (distance < self.limit)}


def test_a_comparison_goes_on_only_with_its_own_simulator(tmp_path):
    arguments = {"settings": SMALL | {"search.generations": 2}, "seeds": 3}
    evoteam.compare(Taxed(0), out=tmp_path, **arguments | {"seeds": 2})
    with pytest.raises(evoteam.InputError, match="another simulator"):
        evoteam.compare(Taxed(100), out=tmp_path, **arguments)
    extended, whole = evoteam.compare(Taxed(0), out=tmp_path, **arguments), evoteam.compare(Taxed(0), **arguments)
    assert [run["distance"] for run in extended.runs] == [run["distance"] for run in whole.runs]


def test_a_run_notices_a_change_that_only_its_winner_meets(tmp_path):
    (tmp_path / "start.team").write_text("all: (- heard_flag position)")
    settings = SMALL | {"search.team": tmp_path / "start.team", "search.strategy": "broadcast"}
    assert evoteam.evolve(Taxed(0), settings=settings, out=tmp_path / "run").test["distance"].mean < 1e-4
    for call in (evoteam.resume, evoteam.report):
        with pytest.raises(evoteam.InputError, match="another simulator"):
            call(tmp_path / "run", Taxed(1, limit=1e-4))


def test_a_metric_that_never_repeats_does_not_stop_a_resume(tmp_path):
    def timed(tax):
        def measure(self):
            return {"distance": Rendezvous.measure(self)["distance"] + tax, "seconds": random.random()}

        return altered(Rendezvous, metrics={"distance": "min", "seconds": "min"}, measure=measure)

    evoteam.evolve(timed(0), settings=SMALL, out=tmp_path)
    assert len(evoteam.resume(tmp_path, timed(0), generations=9).history) == 9
    with pytest.raises(evoteam.InputError, match="`distance` was"):
        evoteam.resume(tmp_path, timed(1), generations=10)


def from_episodes(page):
    """The replays and the explanation in a report."""
    parts = (
        re.search(r'id="film">(.*?)</script>', page),
        re.search(r'messages\?</h2>\s*(<p class="lead">.*?)\s*</section>', page, re.DOTALL),
    )
    return [part and part[1] for part in parts]


def test_a_report_without_the_world_keeps_the_replays_and_the_explanation(tmp_path):
    world, page = altered(Rendezvous, max_steps=2), tmp_path / "run/report.html"
    (tmp_path / "start.team").write_text("all: (if< position heard_flag 1 -1)")
    settings = SMALL | {"search.team": tmp_path / "start.team", "search.strategy": "broadcast"}
    evoteam.evolve(world, settings=settings, out=tmp_path / "run")
    film, explanation = from_episodes(text := page.read_text())
    assert film
    if not explanation:
        pytest.skip("a page has an explanation only where episodes are quick enough")
    subprocess.run([sys.executable, "-m", "evoteam", "report", tmp_path / "run"], check=True)
    assert from_episodes(page.read_text()) == from_episodes(evoteam.report(tmp_path / "run")) == [film, explanation]

    page.write_text(text.replace(explanation, explanation + "<img src=x onerror=alert(1)>"))
    assert from_episodes(evoteam.report(tmp_path / "run")) == [film, None]
    page.write_text(re.sub(r"(file</summary><pre>).*?(</pre>)", r"\1all: 123\2", text, flags=re.DOTALL))
    assert from_episodes(evoteam.report(tmp_path / "run")) == [None, None]
