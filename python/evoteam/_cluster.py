"""Spreads episodes, or whole runs, over any `concurrent.futures` executor."""

from __future__ import annotations

import math
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, as_completed
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from . import _native
from ._errors import InputError, RunError
from ._experiment import Experiment

_T = TypeVar("_T")

# Sending a task costs about 5 ms, so one should hold ten times as much work.
TASK_SECONDS = 0.05
FIRST_TASKS = 16
MOST_TASKS = 2048
# Nothing tells a worker that a run has ended, so it lets go of its world, and of any child process, after this long.
IDLE_SECONDS = 5

_worker = threading.local()


def standard(executor: Any) -> Executor:
    """Takes a Dask client too, and starts a pool's workers."""
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    if not hasattr(executor, "submit"):
        raise InputError(f"{executor!r} is no concurrent.futures executor and no Dask client")
    # A worker that is forked later would inherit the engine's threads' locks, and the lock on the run folder.
    list(_gather(executor, int, [()]))
    return executor  # type: ignore[no-any-return]


def _gather(executor: Executor, work: Callable[..., _T], tasks: Iterable[tuple[Any, ...]]) -> Iterator[tuple[int, _T]]:
    """The number and the result of each task as it ends. If one fails, the rest are cancelled."""
    futures = {}
    try:
        for number, task in enumerate(tasks):
            futures[executor.submit(work, *task)] = number
        for future in as_completed(futures):
            yield futures[future], future.result()
    except (BrokenExecutor, CancelledError) as cause:
        raise RunError(f"the executor has broken down, and a new one is needed to go on: {cause!r}") from cause
    finally:
        for future in futures:
            future.cancel()


def _packed(cargo: object) -> bytes:
    """Each worker unpacks a copy of its own. Plain pickle would refuse lambdas, and PettingZoo's `parallel_env`."""
    try:
        return bytes(cloudpickle.dumps(cargo))
    except Exception as cause:
        raise InputError(f"a world must be picklable to be sent to an executor: {cause}") from cause


def _run_episodes(token: str, experiment: bytes, task: bytes) -> tuple[bytes, float]:
    kept = vars(_worker)
    if timer := kept.pop("timer", None):
        timer.cancel()
    setup = kept.pop(token, None) or cloudpickle.loads(experiment)._setup
    kept.clear()
    started = time.perf_counter()
    answer, seconds = setup.work(task), time.perf_counter() - started
    timer = threading.Timer(IDLE_SECONDS, kept.clear)
    kept.update({token: setup, "timer": timer})
    timer.daemon = True
    timer.start()
    return answer, seconds


class Spreader:
    """Runs the episodes of one experiment in tasks. How they are cut changes no result."""

    def __init__(self, executor: Any, experiment: Experiment) -> None:
        self._executor, self._experiment, self._token = standard(executor), _packed(experiment), uuid.uuid4().hex
        self._seconds_each: float | None = None

    def task_size(self, episodes: int) -> int:
        tasks = FIRST_TASKS if self._seconds_each is None else int(episodes * self._seconds_each / TASK_SECONDS)
        return max(1, math.ceil(episodes / min(max(tasks, 1), MOST_TASKS)))

    def run(self, tasks: list[bytes], episodes: int) -> list[bytes]:
        done = dict(_gather(self._executor, _run_episodes, ((self._token, self._experiment, task) for task in tasks)))
        self._seconds_each = sum(seconds for _, seconds in done.values()) / max(episodes, 1)
        return [done[number][0] for number in range(len(tasks))]


class Arms:
    """The arms of a comparison, in a form that can be sent."""

    def __init__(self, experiments: list[Experiment], sweeps: list[str], seeds: int, control: bool) -> None:
        self._experiments, self._rest = experiments, (sweeps, seeds, control)

    def native(self) -> _native.Arms:
        return _native.Arms([experiment._setup for experiment in self._experiments], *self._rest)

    def fill(self, executor: Executor, runs: list[tuple[int, list[str], Path]]) -> None:
        """Has each run made by a worker, and writes its folder here. So workers need no shared disk."""
        arms = _packed(self)
        for number, files in _gather(executor, _run_whole, ((arms, arm, settings) for arm, settings, _ in runs)):
            # A folder counts as begun once it has its experiment.
            for name in sorted(files, key=lambda name: name == "experiment.toml"):
                path = runs[number][2] / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(files[name])


def _run_whole(arms: bytes, arm: int, settings: list[str]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        cloudpickle.loads(arms).native().work(arm, settings, folder)
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
