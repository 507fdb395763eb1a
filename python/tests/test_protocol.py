"""Simulators in child processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import evoteam

EXPERIMENT = """
[world]
name = "process"
steps = 4
timeout = {timeout}
command = {command}
metrics = {{ total = "max", understood = "max" }}
roles.teller = {{ facts = {{ note = "any" }} }}
roles.walker = {{ count = 2, sensors = {{ way = "vector" }}, actions = {{ move = "vector" }} }}
"""
DESIGN = "all: way\nstrategy:\nsend note to all walkers\n"
SMALL = ["--set=search.population=4", "--set=search.generations=2", "--set=test.episodes=4"]


class Desk:
    def __init__(self, folder, fault, timeout=20):
        self.folder, self.file = folder, folder / "sim.toml"
        shutil.copy(Path(__file__).with_name("child.py"), folder)
        command = json.dumps([sys.executable, "-S", "child.py", fault])
        self.file.write_text(EXPERIMENT.format(command=command, timeout=timeout))
        (folder / "design.team").write_text(DESIGN)

    def start(self, *words):
        words = [sys.executable, "-m", "evoteam", *words]
        return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def run(self, *words):
        out, errors = (process := self.start(*words)).communicate()
        return process.returncode, out, errors

    def evaluate(self):
        return self.run("eval", self.file, self.folder / "design.team", "--repeats=3", "--threads=1", "--json")

    def started(self):
        return list(map(int, (self.folder / "started").read_text().split()))

    def await_child(self):
        while not ((self.folder / "started").exists() and self.started()):
            time.sleep(0.01)

    def running(self):
        def runs(pid):
            try:
                return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        return list(filter(runs, self.started()))


def test_one_child_runs_a_team_and_a_strategy(tmp_path):
    desk = Desk(tmp_path, "none")
    episodes = json.loads(desk.evaluate()[1])["episodes"]
    measured = [(it["total"], it["steps"], it["understood"], it["messages"]) for it in episodes]
    assert measured == [(4, 4, 1, 1), (6, 3, 1, 1), (6, 2, 1, 1)]
    assert (len(desk.started()), desk.running()) == (1, [])


def test_no_child_outlives_a_call_from_python(tmp_path):
    desk = Desk(tmp_path, "none")
    result = evoteam.evolve(desk.file, population=4, generations=2)
    assert desk.started()
    assert not desk.running()
    assert list(result.best({"way": (1, 2)}, agent=1)) == ["move"]


def test_a_child_that_dies_is_reported_and_replaced(tmp_path):
    status, out, errors = Desk(tmp_path, "die_once").evaluate()
    assert status == 0
    assert "warning" in errors
    assert "the last words" in errors
    assert json.loads(out)["episodes"][2]["total"] == 6


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("die", "exit status: 7"),
        ("hang", "no answer in 1 s"),
        ("rubbish", "`Loading...`"),
        ("typo", "unknown field `agnets`"),
        ("blind", "agent 1 has no `way`"),
    ],
)
def test_a_child_that_keeps_failing_ends_the_run(fault, words, tmp_path):
    desk = Desk(tmp_path, fault, timeout=1 if fault == "hang" else 20)
    status, _, errors = desk.evaluate()
    assert status == 1
    assert all(part in errors.split("error: ")[-1] for part in (words, "seed 3", "the last words"))
    assert not desk.running()


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)])
@pytest.mark.parametrize("command", ["eval", "replay"])
def test_a_signal_does_not_wait_for_a_child_that_hangs(command, stop, status, tmp_path):
    desk = Desk(tmp_path, "hang")
    process = desk.start(command, desk.file, tmp_path / "design.team", "--seed=3")
    desk.await_child()
    process.send_signal(stop)
    assert (process.communicate()[1], process.returncode) == ("interrupted\n", status)
    assert not desk.running()


@pytest.mark.parametrize("function", ["evaluate", "trace"])
def test_sigterm_in_python_leaves_no_child_behind(function, tmp_path):
    desk = Desk(tmp_path, "hang")
    script = f"import sys, evoteam; evoteam.{function}(*sys.argv[1:], seed=3)"
    process = subprocess.Popen([sys.executable, "-c", script, desk.file, tmp_path / "design.team"])
    desk.await_child()
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    assert not desk.running()


def test_a_child_reports_masks(tmp_path):
    script = """import json, sys
for request in map(json.loads, sys.stdin):
    if request["type"] == "step":
        taken = "abc".index(request["actions"][0]["job"])
    answer = {"metrics": {"taken": taken}} if request["type"] == "measure" else {"agents": [{"job.mask": [True, 0, 1]}]}
    print(json.dumps(answer), flush=True)"""
    (tmp_path / "sim.toml").write_text(
        'world = { name = "process", steps = 1, metrics.taken = "max", roles.robot.actions.job = ["a", "b", "c"] }'
    )
    team, settings = "all.job.a: 1  all.job.b: 3  all.job.c: 2", {"world.command": [sys.executable, "-c", script]}
    assert evoteam.evaluate(tmp_path / "sim.toml", team, episodes=1, settings=settings).episodes[0]["taken"] == 2


def test_reading_a_run_starts_nothing_and_resuming_works_from_anywhere(tmp_path):
    desk, run = Desk(tmp_path, "none"), tmp_path / "run"
    assert desk.run("evolve", os.path.relpath(desk.file), "--out", run, *SMALL)[0] == 0
    (tmp_path / "started").unlink()
    for words in (["init"], ["report"], ["simplify"], ["export", "--to=rust"]):
        assert desk.run(*words, run)[0] == 0
    evoteam.report(run)
    evoteam.Team.load(run)
    assert not (tmp_path / "started").exists()
    assert len(evoteam.resume(run, generations=3).history) == 3


@pytest.mark.parametrize(("command", "words"), [(["python3 child.py"], "a string of its own"), ([], "name a program")])
def test_no_shell_reads_the_command(command, words, tmp_path):
    with pytest.raises(evoteam.InputError, match=words):
        evoteam.evaluate(Desk(tmp_path, "none").file, DESIGN, settings={"world.command": command})
