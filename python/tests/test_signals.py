"""SIGTERM, as Slurm sends it, and the GIL."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import evoteam
from worlds import SMALL, Rendezvous, essence

SCRIPT = """
import os, signal, sys
from concurrent.futures import ProcessPoolExecutor
import evoteam, psutil
from worlds import SMALL, Rendezvous

def terminate(row):
    if row["generation"] == 2:
        print(*(child.pid for child in psutil.Process().children()), flush=True)
        os.kill(os.getpid(), signal.SIGTERM)

{preamble}
evoteam.evolve(Rendezvous(), settings=SMALL, out=sys.argv[1], progress=terminate, executor=pool)
"""


@pytest.mark.parametrize(
    ("preamble", "status"),
    [
        ("pool = None", -signal.SIGTERM),
        ("pool = ProcessPoolExecutor(2)", -signal.SIGTERM),
        ("pool = None; signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))", 7),
        ("pool = None; signal.signal(signal.SIGTERM, lambda *_: None)", 0),
    ],
)
def test_sigterm_keeps_the_run_and_leaves_no_worker_behind(preamble, status, tmp_path):
    words = [sys.executable, "-c", SCRIPT.format(preamble=preamble), tmp_path]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path])}
    # Workers share its output, so that ends only once they have all gone.
    ended = subprocess.run(words, env=environment, stdout=subprocess.PIPE, text=True, timeout=120)
    assert ended.returncode == status
    assert (len(ended.stdout.split()) > 0) == ("Pool" in preamble)

    rows = []
    resumed = evoteam.resume(tmp_path, Rendezvous(), progress=rows.append)
    assert [row["generation"] for row in rows] == ([3, 4, 5, 6, 7] if status else [])
    assert essence(resumed) == essence(evoteam.evolve(Rendezvous(), settings=SMALL))


def test_the_handler_of_sigterm_is_put_back():
    evoteam.evaluate("navigation", "greedy", episodes=1)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize("call", [evoteam.trace, evoteam.gif, lambda *subject: evoteam.export(*subject, "c")])
def test_other_threads_run_during_a_call(call):
    experiment = evoteam.Experiment("fleet", {"world.agents": 40, "world.steps": 40})
    team, gate, has_run = evoteam.Team.load("evolved", experiment), threading.Lock(), threading.Event()
    gate.acquire()
    thread = threading.Thread(target=lambda: gate.acquire() and has_run.set())
    # With so long an interval, the thread runs only where this one lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        gate.release()
        call(experiment, team)
        assert has_run.is_set()
    finally:
        sys.setswitchinterval(interval)
        thread.join()
