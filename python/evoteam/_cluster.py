"""Spreads episodes, or whole runs, over any `concurrent.futures` executor."""

from __future__ import annotations

import math
import multiprocessing
import signal
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

import cloudpickle

from ._errors import InputError, RunError
from ._experiment import Experiment, at_work

_T = TypeVar("_T")
Files: TypeAlias = Iterable[tuple[str, str]]
"""The path and the text of an experiment's settings, and of each file that they name."""

# Sending a task costs about 5 ms, so one should hold ten times as much work.
TASK_SECONDS = 0.05
FIRST_TASKS = 16
MOST_TASKS = 2048
# Nothing tells a worker that a run has ended, so it lets go of its world, and of any child process, after this long.
IDLE_SECONDS = 5

_worker = threading.local()


@contextmanager
def pooled(executor: Executor | None, workers: int | None) -> Iterator[Executor | None]:
    """The user's executor, or a pool of this many processes that ends with the call."""
    if workers is not None and (executor is not None or not isinstance(workers, int) or workers < 1):
        raise InputError("`workers` must be a whole number from 1 up, and takes the place of `executor`")
    if workers in (None, 1):
        yield executor
        return
    # A forked worker does not run the user's script again, so that needs no `if __name__ == "__main__"`.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    # A terminal sends Ctrl-C to the workers too, but it is this process that decides what becomes of their work.
    with ProcessPoolExecutor(workers, context, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _standard(executor: Any) -> Executor:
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


def _write(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    # A folder counts as begun once it has its experiment.
    for name, contents in sorted(files, key=lambda file: file[0] == "experiment.toml"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)


class _Shipment(NamedTuple):
    """An experiment on its way to a worker, which then needs none of the files that the settings name."""

    world: bytes
    """A world of the user's own, or `None`, pickled."""
    files: Files

    @contextmanager
    def opened(self) -> Iterator[Experiment]:
        with tempfile.TemporaryDirectory() as folder:
            _write(Path(folder), ((name, text.encode()) for name, text in self.files))
            world = cloudpickle.loads(self.world)
            yield Experiment(folder) if world is None else Experiment(world, file=folder)


class _Kept:
    """The experiment that one thread of a worker keeps between the tasks of a run."""

    def __init__(self, token: str, experiment: Experiment) -> None:
        self.token, self._lock, self._used = token, threading.Lock(), time.monotonic()
        self._experiment: Experiment | None = experiment
        threading.Thread(target=self._release_when_idle).start()

    def run(self, task: bytes) -> tuple[bytes, float] | None:
        """The answer and the seconds that it took, unless the experiment has been released."""
        with self._lock:
            if self._experiment is None:
                return None
            setup, started = self._experiment._setup, time.perf_counter()
            try:
                return setup.work(task), time.perf_counter() - started
            finally:
                self._used = time.monotonic()

    def release(self) -> None:
        with self._lock:
            experiment, self._experiment = self._experiment, None
            if experiment is not None:
                experiment._release()

    def _release_when_idle(self) -> None:
        """Or when the worker ends. That of a process pool runs no `atexit` functions, but it waits for this thread."""
        main = threading.main_thread()
        while self._experiment is not None and main.is_alive():
            if not self._lock.locked() and time.monotonic() - self._used > IDLE_SECONDS:
                break
            time.sleep(0.05)
        self.release()


def _run_episodes(token: str, shipment: _Shipment, task: bytes) -> tuple[bytes, float]:
    kept: _Kept | None = getattr(_worker, "kept", None)
    while kept is None or kept.token != token or (answer := kept.run(task)) is None:
        if kept is not None:
            kept.release()
        with shipment.opened() as experiment:
            kept = _worker.kept = _Kept(token, experiment)
    return answer


class Spreader:
    """Runs the episodes of one experiment in tasks. How they are cut changes no result."""

    def __init__(self, executor: Executor, shipment: _Shipment) -> None:
        self._executor, self._shipment, self._token = executor, shipment, uuid.uuid4().hex
        self._seconds_each: float | None = None

    def task_size(self, episodes: int) -> int:
        tasks = FIRST_TASKS if self._seconds_each is None else int(episodes * self._seconds_each / TASK_SECONDS)
        return max(1, math.ceil(episodes / min(max(tasks, 1), MOST_TASKS)))

    def run(self, tasks: list[bytes], episodes: int) -> list[bytes]:
        done = dict(_gather(self._executor, _run_episodes, ((self._token, self._shipment, task) for task in tasks)))
        self._seconds_each = sum(seconds for _, seconds in done.values()) / max(episodes, 1)
        return [done[number][0] for number in range(len(tasks))]


class Workers:
    """An executor, and the worlds of the experiments that it works on. `origin` is the place of one of those."""

    def __init__(self, executor: Any, experiments: list[Experiment]) -> None:
        self._executor = _standard(executor)
        self._worlds = [_packed(experiment._world) for experiment in experiments]
        self._runs: list[tuple[_Shipment, Path]] = []
        # The runs of a comparison have the same maps, of which one copy is kept.
        self._texts: dict[str, str] = {}

    def _shipment(self, origin: int, files: Files) -> _Shipment:
        return _Shipment(self._worlds[origin], [(name, self._texts.setdefault(text, text)) for name, text in files])

    def spreader(self, origin: int, files: Files) -> Spreader:
        return Spreader(self._executor, self._shipment(origin, files))

    def add(self, origin: int, files: Files, folder: Path) -> None:
        """Notes a run for `fill`."""
        self._runs.append((self._shipment(origin, files), folder))

    def fill(self) -> None:
        """Has each run made by a worker, and writes its folder here. So workers need no shared disk."""
        runs, self._runs = self._runs, []
        for number, files in _gather(self._executor, _run_whole, ((shipment,) for shipment, _ in runs)):
            _write(runs[number][1], files.items())


def _run_whole(shipment: _Shipment) -> dict[str, bytes]:
    """Makes one run, and gives its files."""
    with shipment.opened() as experiment, at_work(experiment), tempfile.TemporaryDirectory() as folder:
        experiment._setup.work_whole(folder)
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
