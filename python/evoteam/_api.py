"""The functions of the package. Each takes a world as `Experiment` does, and frees the GIL while the engine works."""

from __future__ import annotations

import json
import os
import pathlib
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack
from typing import Any, TypeAlias

from . import _native
from ._cluster import Spreader, Workers, pooled
from ._designs import Design, Written
from ._errors import InputError
from ._experiment import Experiment, Path, Settings, Source, at_work, experiment_of, name_or_path, toml_value
from ._results import Comparison, Evaluation, Explanation, Result, Row, Scored, estimates, row
from ._worlds import Declared

Progress = Callable[[Row], object]
Subject: TypeAlias = "Design | Result | Path"


def _with(settings: Settings | None, shortcuts: Settings) -> Settings:
    return {**(settings or {}), **{key: value for key, value in shortcuts.items() if value is not None}}


def evolve(
    world: Source,
    *,
    goal: str | Iterable[str] | None = None,
    seed: int | None = None,
    population: int | None = None,
    generations: int | None = None,
    settings: Settings | None = None,
    out: Path | None = None,
    progress: Progress | None = None,
    threads: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Result:
    """Searches for the best design, and scores it on unseen episodes.

    Nothing is written unless `out` names a new folder, from which the run can be resumed. `progress` is called with
    each generation's row of the history. `workers` spreads the episodes over so many processes, and `executor` over
    its own; neither they nor `threads` change the result. Ctrl-C ends the search, and gives the best so far. SIGTERM
    saves it too, and then ends the process.
    """
    shortcuts = {"goal": goal, "seed": seed, "search.population": population, "search.generations": generations}
    experiment = experiment_of(world, _with(settings, shortcuts))
    with pooled(executor, workers) as pool:
        return _finish(experiment, out, False, progress, threads, pool)


def resume(
    folder: Path,
    world: Declared | None = None,
    *,
    generations: int | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
    threads: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Result:
    """Goes on with a run that was stopped, or extends one. A world of your own must be passed again."""
    experiment = _stored(folder, world, _with(settings, {"search.generations": generations}))
    with pooled(executor, workers) as pool:
        return _finish(experiment, folder, True, progress, threads, pool)


def report(folder: Path, world: Declared | None = None) -> str:
    """The HTML page of a run. In a world of your own, pass that world for new replays and a new explanation."""
    experiment = _stored(folder, world, {})
    with at_work(experiment):
        return experiment._setup.report(folder)


def _stored(folder: Path, world: Declared | None, settings: Settings) -> Experiment:
    if not os.path.isdir(folder):
        raise InputError(f"there is no run folder {os.fspath(folder)}")
    file = os.path.abspath(folder)
    return Experiment(file, settings) if world is None else Experiment(world, settings, file=file)


def _means(
    experiment: Experiment, threads: int | None, executor: Executor | None
) -> tuple[int | None, Spreader | None]:
    if executor is None:
        return threads, None
    return threads, Workers(executor, [experiment]).spreader(0, experiment._setup.snapshot())


def _finish(
    experiment: Experiment,
    folder: Path | None,
    resume: bool,
    progress: Progress | None,
    threads: int | None,
    executor: Executor | None,
) -> Result:
    watch = None if progress is None else lambda latest: progress(row(json.loads(latest)))
    means = _means(experiment, threads, executor)
    with at_work(experiment):
        text, outcome, best = experiment._setup.evolve(folder, resume, watch, means)
        parsed = json.loads(outcome)
        if parsed["stopped"] == "interrupted":
            print("evoteam: interrupted; the result is the best so far, and has not been tested", file=sys.stderr)
    return Result(
        best=Design._of(best, experiment),
        test=estimates(parsed["test"], parsed["interval"]),
        history=[row(generation) for generation in parsed["history"]],
        front=[Scored._of(point, experiment) for point in parsed["front"]],
        ladder=[Scored._of(rung, experiment) for rung in parsed["ladder"]],
        baselines={baseline["name"]: Scored._of(baseline, experiment) for baseline in parsed["baselines"]},
        folder=None if folder is None else pathlib.Path(folder),
        _text=text,
        **{key: parsed[key] for key in ("cautions", "stopped", "seed", "episodes", "seconds")},
    )


def _subject(world: Source, design: Subject, settings: Settings | None) -> tuple[Experiment, Written]:
    """A design is a `Design`, the best of a `Result`, a file, a run folder, a baseline's name, or its own text."""
    path = os.fspath(design) if isinstance(design, (str, os.PathLike)) else ""
    if isinstance(world, str) and path and _native.is_design_of_run(path, world):
        # A run folder may have the name of a built-in experiment or of a baseline.
        world, design = pathlib.Path(world), pathlib.Path(path)
    experiment = experiment_of(world, settings)
    if isinstance(design, (Design, Result)):
        return experiment, (design if isinstance(design, Design) else design.best)._written
    if not isinstance(design, (str, os.PathLike)):
        raise InputError(f"{design!r} is no design, result, path or text")
    is_file = os.path.exists(design) or os.fspath(design).endswith((".team", ".strategy", ".policy"))
    if isinstance(design, str) and not is_file and not re.fullmatch(r"[\w./\\-]+", design):
        return experiment, experiment._setup.parse(design)
    return experiment, experiment._setup.open(name_or_path(design))


def evaluate(
    world: Source,
    design: Subject,
    *,
    episodes: int | None = None,
    seed: int | None = None,
    settings: Settings | None = None,
    threads: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Evaluation:
    """Scores a design, or a file, run folder, baseline or text that holds one.

    It runs the experiment's test episodes, unless `episodes` or `seed` is given. Then it goes through the test maps in
    turn, and episode number e has the seed `seed + e`. The defaults of the two are 1,000 and 1.
    """
    experiment, written = _subject(world, design, settings)
    seeded = (1 if seed is None else seed, 1000 if episodes is None else episodes)
    if seeded[1] < 1 or not 0 <= seeded[0] < 2**32:
        raise InputError("there must be at least one episode, and a seed is from 0 to 4,294,967,295")
    with pooled(executor, workers) as pool:
        means = _means(experiment, threads, pool)
        with at_work(experiment):
            summary, table = experiment._setup.evaluate(written, None if episodes is seed is None else seeded, means)
    parsed = json.loads(summary)
    scores = estimates(parsed["mean"], parsed["interval"])
    return Evaluation(scores, parsed["cautions"], parsed["maps"], parsed["metrics"], table)


def compare(
    *worlds: Source,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = 10,
    control: bool = False,
    metric: str | None = None,
    settings: Settings | None = None,
    out: Path | None = None,
    threads: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Comparison:
    """Runs each world with each combination of the values in `vary`, over many seeds, and tests the differences.

    `control` adds random search at the first arm's budget. With the same `out`, it picks up where it was stopped,
    unless the simulator has changed. `workers` or `executor` spreads the runs.
    """
    # A string is read as `--vary` reads it.
    listed = {key: it if isinstance(it, str) else ",".join(map(toml_value, it)) for key, it in (vary or {}).items()}
    sweeps = [f"{key}={values}" for key, values in listed.items()]
    experiments = [experiment_of(world, settings) for world in worlds]
    arms = _native.Arms([experiment._setup for experiment in experiments], sweeps, seeds, control)
    with pooled(executor, workers) as pool:
        spread = None if pool is None else Workers(pool, experiments)
        with at_work(*experiments), ExitStack() as stack:
            if spread is not None and out is None:
                out = stack.enter_context(tempfile.TemporaryDirectory())
            text, study = arms.compare(out, metric, threads, spread)
    parsed = json.loads(study)
    runs = [
        {"arm": arm["label"], **{key: run[key] for key in ("seed", "best", "nodes", "episodes", "seconds")}}
        | row(run["test"])
        for arm in parsed["arms"]
        for run in arm.pop("runs")
    ]
    return Comparison(parsed["metric"], parsed["arms"], runs, text)


def explain(
    world: Source, design: Subject, *, settings: Settings | None = None, threads: int | None = None
) -> Explanation:
    """Finds what each message is worth, who talks to whom, and what a worse link does."""
    experiment, written = _subject(world, design, settings)
    with at_work(experiment):
        text, explanation = experiment._setup.explain(written, threads)
    parsed = json.loads(explanation)
    return Explanation(parsed["conclusion"], parsed, text)


def simplify(
    world: Source,
    design: Subject,
    *,
    prune: bool = False,
    settings: Settings | None = None,
    threads: int | None = None,
) -> Design:
    """A shorter design that keeps every move and message. `prune` also cuts what it does as well without."""
    experiment, written = _subject(world, design, settings)
    with at_work(experiment):
        return Design._of(experiment._setup.simplify(written, prune, threads), experiment)


def export(
    world: Source, design: Subject, to: str, *, turns: int | None = None, settings: Settings | None = None
) -> str:
    """One source file in "c", "rust" or "python", whose self-test replays up to `turns` turns of the engine."""
    experiment, written = _subject(world, design, settings)
    with at_work(experiment):
        return experiment._setup.export(written, to, turns)


def trace(world: Source, design: Subject, *, seed: int = 1, settings: Settings | None = None) -> Row:
    """One episode in full: its scenery, its metrics, and frames with the shapes, messages and turns of each step."""
    experiment, written = _subject(world, design, settings)
    with at_work(experiment):
        return dict(json.loads(experiment._setup.trace(written, seed)))


def gif(world: Source, design: Subject, *, seed: int = 1, settings: Settings | None = None) -> bytes:
    """One episode as an animation."""
    experiment, written = _subject(world, design, settings)
    with at_work(experiment):
        return experiment._setup.gif(written, seed)


def check(world: Source, *, settings: Settings | None = None) -> None:
    """Raises an error if a world breaks its declaration, or if an episode depends on more than its design and seed."""
    experiment = experiment_of(world, settings)
    with at_work(experiment):
        experiment._setup.check()
