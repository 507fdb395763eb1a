"""Finds the world in a Python file that the command line names."""

from __future__ import annotations

import importlib.util
import inspect
import sys
from pathlib import Path

from ._errors import InputError
from ._worlds import Declared, Driver

_MODULE = "__world__"


def load(file: str | Path) -> Driver:
    """Runs the file. Its world is its variable `world`, or else an instance of the one world that it defines."""
    path = Path(file).absolute()
    spec = importlib.util.spec_from_file_location(_MODULE, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InputError(f"there is no Python file {file}")
    # A script imports its neighbours, as it does under `python`.
    sys.path.insert(0, str(path.parent))
    module = sys.modules[_MODULE] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if isinstance(world := vars(module).get("world"), Declared):
        return world._driver()
    classes = {it for it in vars(module).values() if isinstance(it, type) and it.__module__ == _MODULE}
    worlds = [it for it in classes if issubclass(it, Declared) and not inspect.isabstract(it)]
    if len(worlds) != 1:
        found = " and ".join(sorted(it.__name__ for it in worlds)) or "no complete world"
        raise InputError(f"{file} defines {found}; name the one to use, as in `world = Drones(24)`")
    try:
        inspect.signature(worlds[0]).bind()
    except TypeError as cause:
        raise InputError(f"{file} must make its world, as in `world = {worlds[0].__name__}(...)`: {cause}") from None
    return worlds[0]()._driver()
