"""Worlds in Python files, from the command line."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import evoteam
from spread import Spread
from worlds import SMALL, Rendezvous


def command(folder, *words):
    done = subprocess.run([sys.executable, "-m", "evoteam", *words], cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


SCRIPT = "from worlds import Rendezvous\nopen('ran', 'w').close()\nworld = Rendezvous()\n"
SETTINGS = [f"--set={key}={value}" for key, value in SMALL.items()]


@pytest.fixture
def desk(tmp_path):
    (tmp_path / "worlds.py").write_text(Path(__file__).with_name("worlds.py").read_text())
    return tmp_path


def test_the_command_runs_a_script_only_for_episodes(desk):
    (desk / "mine.py").write_text(SCRIPT)
    assert command(desk, "evolve", "mine.py", *SETTINGS)[0] == 0
    run, ran = "runs/mine-1", desk / "ran"
    assert evoteam.Team.load(desk / run) == evoteam.evolve(Rendezvous(), settings=SMALL).best
    for words in (["report"], ["simplify"], ["init"], ["export", "--to=c"]):
        ran.unlink(missing_ok=True)
        assert command(desk, *words, run)[0] == 0 and not ran.exists(), words
    for words in (["eval"], ["explain"], ["replay"], ["report", "--simulate"], ["resume", "--generations=9"]):
        ran.unlink(missing_ok=True)
        assert command(desk, *words, run)[0] == 0 and ran.exists(), words
    assert len(evoteam.resume(desk / run, Rendezvous(), generations=10).history) >= 10


def test_the_command_runs_a_compiled_world(tmp_path):
    script = Path(__file__).parents[2] / "bench/spread.py"
    design = "all = sum(m.at for m in marks)"
    (tmp_path / "cover.team").write_text(design)
    episodes = json.loads(command(tmp_path, "eval", script, "cover.team", "--repeats=6", "--json")[1])["episodes"]
    assert [it["reward"] for it in episodes] == [
        it["reward"] for it in evoteam.evaluate(Spread(), design, episodes=6).episodes
    ]


@pytest.mark.parametrize(
    ("script", "status", "words"),
    [
        (None, 2, "there is no Python file"),
        ("x = 1", 2, "defines no complete world"),
        ("from worlds import *\nclass A(Rendezvous): pass\nclass B(A): pass", 2, "defines A and B; name the one"),
        ("from worlds import *\nclass A(Doomed): pass", 2, "world = A(...)"),
        ("from worlds import *\nclass A(Rendezvous):\n  def reset(self, seed): 1/0", 1, 'mine.py", line 3'),
    ],
)
def test_the_command_says_what_is_wrong_with_a_script(desk, script, status, words):
    if script is not None:
        (desk / "mine.py").write_text(script)
    code, _, errors = command(desk, "evolve", "mine.py")
    assert (code, errors.count(words)) == (status, 1), errors
