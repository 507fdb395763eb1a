"""A world with its settings."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

from . import _native
from ._errors import InputError
from ._signals import sigterm_as_ctrl_c
from ._worlds import Declared

Path: TypeAlias = "str | os.PathLike[str]"
Settings: TypeAlias = Mapping[str, Any]
Source: TypeAlias = "Path | Declared | Experiment"


def toml_value(value: object) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, numbers.Real):
        return str(int(value) if isinstance(value, numbers.Integral) else float(value))
    if isinstance(value, (str, os.PathLike)):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{toml_value(key)} = {toml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Iterable):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    raise InputError(f"a setting cannot be {value!r}")


def name_or_path(name: Path) -> str:
    """A string as it is, and a path to something that exists in a form that no built-in name has."""
    is_path = not isinstance(name, str) and os.path.exists(name)
    return os.path.join(os.curdir, name) if is_path else os.fspath(name)


def _assignments(settings: Settings) -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, Mapping) and "." not in key:
            yield from (f"{key}.{name}={toml_value(item)}" for name, item in value.items())
        else:
            yield f"{key}={toml_value(value)}"


class Experiment:
    """A world with its settings, all checked. Every function that takes a world also takes one of these.

    `world` is a built-in name, a TOML file, a run folder, a world of your own or another experiment. `settings` has the
    keys of `--set`, as in `{"search.population": 500}`. For a world of your own, `file` is a TOML file or a run folder
    with its other settings.
    """

    _name: str
    _toml: str | None
    _assignments: list[str]
    _world: Declared | None

    def __init__(self, world: Source, settings: Settings | None = None, *, file: Path | None = None) -> None:
        if isinstance(world, Declared):
            name, toml = (type(world).__name__, "") if file is None else (os.path.join(os.curdir, file), None)
            self._name, self._toml, self._assignments, self._world = name, toml, [], world
        elif file is not None:
            raise InputError("only a world of your own goes with a file or a run folder")
        elif isinstance(world, Experiment):
            vars(self).update(world.__getstate__())
        elif isinstance(world, (str, os.PathLike)):
            self._name, self._toml, self._assignments, self._world = name_or_path(world), None, [], None
        else:
            hint = f"; pass an instance, as in {world.__name__}()" if isinstance(world, type) else ""
            raise InputError(f"{world!r} is no built-in name, path, evoteam world or Experiment{hint}")
        self._assignments = [*self._assignments, *_assignments(settings or {})]
        self._built: _native.Setup | None = self._build()

    def _build(self) -> _native.Setup:
        driver = None if self._world is None else self._world._driver()
        return _native.Setup(self._name, self._toml, self._assignments, driver)

    @property
    def _setup(self) -> _native.Setup:
        if self._built is None:
            self._built = self._build()
        return self._built

    def _release(self) -> None:
        if self._world is not None:
            self._world._release()

    def _without_simulator(self) -> Experiment:
        """This experiment with only the declaration of a world of your own, which is all that a design needs."""
        if self._world is None:
            return self
        # Settings that name files would only be in the way.
        bare = Experiment.__new__(Experiment)
        toml = str(self).split("\n[search]\n")[0]
        vars(bare).update(_name=self._name, _toml=toml, _assignments=[], _world=None, _built=None)
        return bare

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_built": None}

    def __str__(self) -> str:
        """Every setting, as commented TOML."""
        return self._setup.toml()

    def __repr__(self) -> str:
        return f"<evoteam.Experiment {' '.join([self._name, *self._assignments])}>"


def experiment_of(world: Source, settings: Settings | None = None) -> Experiment:
    return world if isinstance(world, Experiment) and not settings else Experiment(world, settings)


@contextmanager
def at_work(*experiments: Experiment) -> Iterator[None]:
    """Goes around every call that runs episodes. However that ends, what was opened for them is closed."""
    with sigterm_as_ctrl_c(), ExitStack() as stack:
        for experiment in experiments:
            stack.callback(experiment._release)
        yield
