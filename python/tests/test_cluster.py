"""Executors: real processes, and a real Dask cluster."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from mpe2 import simple_spread_v4

import evoteam
from worlds import SMALL, Doomed, Rendezvous, die, divide_by_zero, essence

MOVES = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]


def files(folder):
    """All that a run wrote, but for the files that hold timings."""
    kept = (
        path for path in folder.rglob("*.*") if path.suffix in (".team", ".strategy", ".toml") or "history" in path.name
    )
    found = {path.relative_to(folder): path.read_bytes() for path in kept}
    assert len(found) >= 3
    return found


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def fuse(tmp_path):
    (tmp_path / "fuse").touch()
    return tmp_path / "fuse"


@pytest.mark.parametrize("world", ["navigation", "wumpus"])
def test_a_cluster_gives_the_bytes_of_one_machine(client, world, tmp_path):
    settings = {"search.generations": 3, "test.episodes": 600} | (
        {"search.population": 50} if world != "wumpus" else {}
    )
    here = evoteam.evolve(world, settings=settings, out=tmp_path / "here")
    there = evoteam.evolve(world, settings=settings, out=tmp_path / "there", executor=client.get_executor())
    assert essence(there) == essence(here)
    assert files(tmp_path / "there") == files(tmp_path / "here")


def test_a_cluster_spreads_the_runs_of_a_comparison(client, fuse, tmp_path):
    arguments = {"vary": {"channel.loss": [0, 0.5]}, "seeds": 2, "control": True, "settings": SMALL}
    evoteam.compare(Rendezvous(), out=tmp_path / "here", **arguments)
    world = Rendezvous()
    evoteam.compare(world, out=tmp_path / "there", executor=client, **arguments)
    assert not hasattr(world, "flag"), "an episode was run here"
    assert files(tmp_path / "there") == files(tmp_path / "here")


def test_a_worker_that_is_killed_midway_changes_nothing(client, fuse, tmp_path):
    there = evoteam.evolve(Doomed(fuse, die), settings=SMALL, out=tmp_path / "there", executor=client)
    assert not fuse.exists()
    assert essence(there) == essence(evoteam.evolve(Rendezvous(), settings=SMALL, out=tmp_path / "here"))
    assert files(tmp_path / "there") == files(tmp_path / "here")


@pytest.mark.parametrize(("strike", "error"), [(die, evoteam.RunError), (divide_by_zero, ZeroDivisionError)])
def test_a_run_resumes_after_its_pool_has_failed(strike, error, fuse, tmp_path):
    with ProcessPoolExecutor(2) as pool:
        with pytest.raises(error):
            evoteam.evolve(Doomed(fuse, strike), settings=SMALL, out=tmp_path / "run", executor=pool)
        with ThreadPoolExecutor(2) as threads:
            resumed = evoteam.resume(tmp_path / "run", Rendezvous(), executor=threads)
    assert essence(resumed) == essence(evoteam.evolve(Rendezvous(), settings=SMALL))


def test_a_pool_takes_a_pettingzoo_environment_and_lambdas():
    world = evoteam.PettingZooWorld(simple_spread_v4.parallel_env, {"mark": lambda seen: seen[4:6]}, actions=MOVES)
    with ProcessPoolExecutor(2) as pool:
        there = evoteam.evaluate(world, "all: mark", episodes=4, executor=pool)
    assert there.episodes == evoteam.evaluate(world, "all: mark", episodes=4).episodes


def test_workers_get_the_files_that_the_experiment_has_read(tmp_path):
    (floor := tmp_path / "floor.txt").write_text("0....a\n......\n")
    experiment = evoteam.Experiment("navigation", {"world.maps": floor})
    floor.write_text("0.#..a\n..#...\n......\n")
    assert evoteam.evaluate("navigation", "greedy", settings={"world.maps": floor}).scores["solved"].mean == 0
    with ProcessPoolExecutor(1) as pool:
        assert evoteam.evaluate(experiment, "greedy", episodes=4, executor=pool).scores["solved"].mean == 1


def test_the_workers_of_a_comparison_need_none_of_its_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("elsewhere").mkdir()
    Path("near.txt").write_text("0.a\n...\n")
    Path("far.txt").write_text("0....a\n......\n")
    for name, population in (("few", 8), ("many", 16)):
        Path(f"{name}.toml").write_text(f"search = {{ population = {population}, generations = 2 }}")
    arguments = {"vary": {"world.maps": ["near.txt", "far.txt"]}, "seeds": 2, "settings": {"test.episodes": 8}}
    evoteam.compare("few.toml", "many.toml", out="here", **arguments)
    with ProcessPoolExecutor(1, initializer=os.chdir, initargs=("elsewhere",)) as pool:
        evoteam.compare("few.toml", "many.toml", out="there", executor=pool, **arguments)
    assert files(Path("there")) == files(Path("here"))


def test_each_arm_of_a_comparison_has_its_own_world_on_the_workers(tmp_path):
    worlds = Rendezvous(), type("Brief", (Rendezvous,), {"measure": lambda _: {"distance": -1}})()
    arguments = {"vary": {"channel.loss": [0, 0.5]}, "seeds": 1, "control": True, "settings": SMALL, "out": tmp_path}
    with ThreadPoolExecutor(1) as pool:
        runs = evoteam.compare(*worlds, executor=pool, **arguments).runs
        assert [run["distance"] == -1 for run in runs] == [False, False, True, True, False]
        type(worlds[1]).measure = lambda _: {"distance": -2}
        with pytest.raises(evoteam.InputError, match="`distance` was -1, and is now -2"):
            evoteam.compare(*worlds, executor=pool, **arguments)


def test_workers_give_the_result_of_one_process_and_end_with_the_call():
    before = set(multiprocessing.active_children())
    alone = evoteam.evolve(Rendezvous(), settings=SMALL)
    assert essence(evoteam.evolve(Rendezvous(), settings=SMALL, workers=2)) == essence(alone)
    here, there = (evoteam.compare(Rendezvous(), settings=SMALL, seeds=2, workers=it).runs for it in (1, 2))
    assert [run["distance"] for run in here] == [run["distance"] for run in there]
    assert set(multiprocessing.active_children()) == before


def test_an_exception_in_a_worker_ends_them_all(fuse):
    before = set(multiprocessing.active_children())
    with pytest.raises(ZeroDivisionError):
        evoteam.evolve(Doomed(fuse, divide_by_zero), settings=SMALL, workers=2)
    assert set(multiprocessing.active_children()) == before
    with pytest.raises(evoteam.InputError, match="from 1 up"):
        evoteam.evolve(Rendezvous(), workers=0)
