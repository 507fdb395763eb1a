"""The package on built-in worlds, against the command line."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pandas
import pytest

import evoteam

SMALL = {"search.population": 60, "search.generations": 5, "test.episodes": 90}
SET = [f"--set={key}={value}" for key, value in SMALL.items()]


def command(*words):
    return subprocess.run([sys.executable, "-m", "evoteam", *map(str, words)], capture_output=True, text=True)


def test_a_run_is_that_of_the_command_line(tmp_path):
    rows = []
    result = evoteam.evolve("navigation", seed=3, settings=SMALL, out=tmp_path / "ours", progress=rows.append)
    printed = json.loads(command("evolve", "navigation", "--seed=3", *SET, "--out", tmp_path / "its", "--json").stdout)
    assert str(result.best) == printed["best"]
    assert {name: score.mean for name, score in result.test.items()} == printed["test"]
    assert rows == result.history
    history = pandas.read_csv(tmp_path / "its/history.csv")
    pandas.testing.assert_frame_equal(pandas.DataFrame(result.history), history)
    assert evoteam.Team.load(result.folder) == result.best
    assert "<svg" in (result.folder / "report.html").read_text(encoding="utf-8")
    assert evoteam.evaluate(result.folder, result.best).scores == result.test


def test_an_evaluation_is_that_of_the_command_line():
    printed = json.loads(command("eval", "pursuit", "asking", "--seed=7", "--repeats=5", "--json").stdout)
    assert evoteam.evaluate("pursuit", "asking", seed=7, episodes=5).episodes == printed["episodes"]


def test_the_command_has_its_exit_statuses():
    assert command("list").returncode == 0
    refused = command("evolve", "navigatoin")
    assert refused.returncode == 2
    assert "did you mean `navigation`" in refused.stderr


@pytest.mark.parametrize(
    ("kind", "world", "text"),
    [
        (evoteam.Team, "navigation", "all: (+ Goal (/2 Rand))\n"),
        (evoteam.Strategy, "wumpus", "(2,1,1,5)"),
    ],
)
def test_designs_print_parse_and_pickle(kind, world, text):
    design = kind.parse(text, world)
    assert kind.parse(str(design), world) == design == pickle.loads(pickle.dumps(design))
    assert design != evoteam.Design.load("greedy", "navigation")


def test_a_team_is_a_policy():
    team = pickle.loads(pickle.dumps(evoteam.Team.parse("all: (+ Goal (->90 Ag1))\nAgent2: Goal", "navigation")))
    assert team({"Goal": (3, 4), "Ag1": (0, 1)}) == (4, 4)
    assert team({"goal": (3, 4)}, "agent_2") == (3, 4)
    with pytest.raises(evoteam.InputError, match="ag1"):
        team({"Goal": (3, 4)}, 1)


def test_a_table_of_q_values_survives_pickling():
    result = evoteam.evolve("open-field-q", generations=2, settings={"test.episodes": 4})
    best = pickle.loads(pickle.dumps(result)).best
    assert evoteam.evaluate("open-field-q", best, settings={"test.episodes": 4}).scores == result.test


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: evoteam.evolve("navigation", settings={"search": {"populaton": 5}}), "did you mean `population`"),
        (lambda: evoteam.evolve("navigation", goal="fitnes"), "did you mean `fitness`"),
        (lambda: evoteam.evolve(evoteam.World), "pass an instance"),
        (lambda: evoteam.Team.parse("all: (+ Goal)", "navigation"), "takes 2 arguments"),
        (lambda: evoteam.Strategy.load("greedy", "navigation"), "is a Team"),
        (lambda: evoteam.evaluate("navigation", "greedy", episodes=0), "at least one"),
        (lambda: evoteam.export("navigation", "greedy", "java"), "known are c, rust, python"),
        (lambda: evoteam.compare("navigation", metric="time"), "unknown metric"),
        (lambda: evoteam.resume("nowhere"), "no run folder"),
    ],
)
def test_bad_input_is_an_input_error(call, words):
    with pytest.raises(evoteam.InputError, match=words):
        call()


def test_ctrl_c_keeps_the_best_so_far_and_the_run_resumes(tmp_path):
    def press_at_the_first_checkpoint():
        """This thread can only run if the GIL is free."""
        while not (tmp_path / "run/checkpoint.bin").exists():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_at_the_first_checkpoint, daemon=True).start()
    stopped = evoteam.evolve("navigation", settings=SMALL, generations=10**8, out=tmp_path / "run")
    assert (stopped.stopped, stopped.test) == ("interrupted", {})
    assert evoteam.Team.load(tmp_path / "run") == stopped.best

    generations = len(stopped.history) + 2
    resumed = evoteam.resume(tmp_path / "run", generations=generations)
    unbroken = evoteam.evolve("navigation", settings=SMALL, generations=generations)
    assert (resumed.best, resumed.history, resumed.test) == (unbroken.best, unbroken.history, unbroken.test)


def test_ctrl_c_stops_the_command(tmp_path):
    words = [
        sys.executable,
        "-m",
        "evoteam",
        "evolve",
        "navigation",
        "--set=search.seconds=3",
        "--out",
        tmp_path / "run",
    ]
    words += ["--set=search.generations=100000000", "--set=search.population=50"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        assert "generation" in child.stderr.readline()
        child.send_signal(signal.SIGINT)
        assert "best so far" in child.communicate()[0]
    assert child.returncode == 130


def test_a_comparison_has_a_row_for_each_run():
    comparison = evoteam.compare("navigation", vary={"search.elites": [1, 4]}, seeds=2, settings=SMALL)
    runs = pandas.DataFrame(comparison.runs).set_index(["arm", "seed"])
    alone = evoteam.evolve("navigation", seed=2, settings=SMALL | {"search.elites": 4})
    assert runs.loc[("search.elites=4", 2), "fitness"] == alone.test["fitness"].mean
    assert len(runs) == 4


def test_explain_simplify_and_export():
    assert "all = Goal" in str(evoteam.simplify("navigation", "all: (inv (inv Goal))"))
    explanation = evoteam.explain("pursuit", "asking", settings={"test.episodes": 64})
    assert explanation.details["messages"] > 0
    assert explanation.conclusion in str(explanation)
    subprocess.run([sys.executable, "-c", evoteam.export("pursuit", "asking", "python")], check=True)


def test_a_run_folder_with_the_name_of_an_experiment_keeps_its_own_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = evoteam.evolve("tiles", settings=SMALL, out="navigation")
    assert evoteam.evaluate("navigation", "navigation").scores == result.test
    assert evoteam.evaluate(Path("navigation"), result).scores == result.test
    assert evoteam.Team.load("navigation") == result.best
