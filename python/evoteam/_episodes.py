"""Runs a `CompiledWorld` in a batch of episodes, each of which has its state in a NumPy record."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ._batch import Array, Shapes, first_luck, set_fields
from ._errors import InputError, RunError
from ._worlds import Declared

if TYPE_CHECKING:
    from ._compiled import CompiledWorld

Kernels: TypeAlias = Mapping[str, Callable[..., None]]
"""Each method of a world as a compiled loop over a batch."""

METHODS = ("reset", "observe", "step", "measure")
_DECLARED = {*Declared.__annotations__, "compiled"}
# Numba has its own versions of their functions.
_LIBRARIES = {"numpy", "numba", "random", "scipy"}


class Column(NamedTuple):
    """One array of all agents, as a world's methods see it."""

    name: str
    shape: tuple[int, ...]
    dtype: str

    @property
    def blank(self) -> float:
        return 1.0 if self.name.rpartition(".")[2] in ("present", "mask") else np.nan

    def records(self) -> np.dtype[Any]:
        """The type that makes an episode's part one record. Numba then knows its shape, and counts no references."""
        return np.dtype([("values", "u1" if self.dtype == "?" else self.dtype, self.shape)], align=True)


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that a function mentions."""
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from names_in(inner)


def own_function(value: Any) -> FunctionType | None:
    """The Python function behind a value, if it is to be compiled with the world."""
    function = getattr(value, "py_func", value)
    is_own = isinstance(function, FunctionType) and (function.__module__ or "").partition(".")[0] not in _LIBRARIES
    return function if is_own else None


def _is_own_module(value: Any) -> bool:
    if not isinstance(value, ModuleType):
        return False
    package = value.__name__.partition(".")[0]
    return package not in _LIBRARIES and package not in sys.stdlib_module_names


def outer_values(function: FunctionType) -> dict[str, Any]:
    """The globals and the enclosing variables that a function mentions."""
    known = {name: function.__globals__[name] for name in names_in(function.__code__) if name in function.__globals__}
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return known | {name: cell.cell_contents for name, cell in cells}


def nested(columns: Sequence[Column], values: Sequence[Any]) -> dict[str, Any]:
    """The values by name, with a dict for the parts of each set or choice."""
    tree: dict[str, Any] = {}
    for column, value in zip(columns, values, strict=True):
        owner, _, part = column.name.rpartition(".")
        holder = tree.setdefault(owner, {}) if owner else tree
        if not isinstance(holder, dict) or part in holder:
            raise InputError(f"`out.{owner or part}` cannot be both a sensor and a set or a choice; rename one")
        holder[part] = value
    return tree


def _is_state(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.flags.writeable
    return isinstance(value, (int, float, complex, np.number, np.bool_))


class Program:
    """A world's first state, and all that its methods can reach."""

    def __init__(self, world: CompiledWorld) -> None:
        self.world = world
        state = {name: np.asarray(it) for name, it in vars(world).items() if name not in _DECLARED and _is_state(it)}
        state["_luck"] = np.zeros((), np.uint64)
        for name, value in state.items():
            if value.dtype.kind not in "biufc" or not value.size:
                raise InputError(f"`self.{name}` must hold at least one number or truth, but is {value!r}")
        self.state = {name: value.copy() for name, value in state.items()}
        self.described = [(name, value.dtype, value.shape) for name, value in state.items()]
        self.metrics = np.dtype([(name, "d") for name in world.metrics], align=True)
        # The methods and constants that are mentioned, and every name that is.
        self.members: dict[str, Any] = {}
        self.names: set[str] = set(METHODS)
        # What each function reads from outside, and the attributes of each module that are mentioned.
        self.outer: dict[FunctionType | ModuleType, dict[str, Any]] = {}
        for name in METHODS:
            self._add_member(name)
        self.kernels: Kernels | None = None
        # A helper that has `@njit` checks no index, so Python must call the function behind it.
        reached = [it for values in (self.members, *self.outer.values()) for it in values.values()]
        has_njit = any(hasattr(getattr(it, "__func__", it), "py_func") for it in reached)
        self.in_python: Callable[[Any], Any] = Copies(self, _unchanged).of if has_njit else _unchanged

    def _add_member(self, name: str) -> None:
        if name in self.members or name in self.state:
            return
        member = inspect.getattr_static(self.world, name, None)
        if name not in _DECLARED and isinstance(vars(self.world).get(name), (list, dict, set)):
            kind = type(member).__name__
            raise InputError(f"`self.{name}` is a {kind}; make it a NumPy array, or a tuple if it never changes")
        if member is not None:
            self.members[name] = member
            self._follow(member.fget if isinstance(member, property) else getattr(member, "__func__", member))

    def _follow(self, value: Any) -> None:
        """Adds all that can be reached through a function or a module."""
        function = own_function(value)
        if function is not None and function not in self.outer:
            self.outer[function] = outer_values(function)
            for outer in self.outer[function].values():
                self._follow(outer)
            for name in names_in(function.__code__):
                self.names.add(name)
                self._add_member(name)
            for module in [it for it in self.outer if isinstance(it, ModuleType)]:
                self._add_attributes(module)
        elif _is_own_module(value) and value not in self.outer:
            self.outer[value] = {}
            self._add_attributes(value)

    def _add_attributes(self, module: ModuleType) -> None:
        for name in sorted(self.names & vars(module).keys() - self.outer[module].keys()):
            self.outer[module][name] = vars(module)[name]
            self._follow(vars(module)[name])

    def dtype_of(self, action: str) -> str:
        kind = next(role.actions[action] for role in self.world.roles.values() if action in role.actions)
        return "q" if not isinstance(kind, str) else "?" if kind == "bool" else "d"


class Copies:
    """Copies of a world's functions and modules, which call each other. `prepare` is applied to each function."""

    def __init__(self, program: Program, prepare: Callable[[FunctionType], Any]) -> None:
        self._program, self._prepare = program, prepare
        self._copies: dict[FunctionType | ModuleType, Any] = {}

    def of(self, value: Any) -> Any:
        """The copy of one of the world's functions or modules. Any other value stays as it is."""
        original = value if isinstance(value, ModuleType) else own_function(value)
        if original is None or original not in self._program.outer:
            return value
        if original not in self._copies:
            self._copy(original)
        return self._copies[original]

    def _copy(self, original: FunctionType | ModuleType) -> None:
        cells: dict[str, CellType] = {}
        if isinstance(original, ModuleType):
            self._copies[original] = ModuleType(original.__name__)
            names = vars(self._copies[original])
            names.update(vars(original))
        else:
            code, names = original.__code__, dict(original.__globals__)
            cells = {name: CellType() for name in code.co_freevars}
            copy = FunctionType(code, names, original.__name__, original.__defaults__, tuple(cells.values()))
            copy.__kwdefaults__ = original.__kwdefaults__
            self._copies[original] = self._prepare(copy)
        for name, outer in self._program.outer[original].items():
            if name in cells:
                cells[name].cell_contents = self.of(outer)
            else:
                names[name] = self.of(outer)


def _unchanged(value: Any) -> Any:
    return value


class _Record:
    """One episode's record as an object, for code that is not compiled. `program` has its other attributes."""

    def __init__(self, records: Array, episode: int, program: Program | None = None) -> None:
        vars(self).update(_records=records, _episode=episode, _program=program)

    def __getattr__(self, name: str) -> Any:
        if name in self._records.dtype.fields:
            return self._records[name][self._episode]
        if self._program is None:
            raise AttributeError(f"there is no metric `{name}`; known are {', '.join(self._records.dtype.names)}")
        world, in_python = self._program.world, self._program.in_python
        member = inspect.getattr_static(world, name)
        if isinstance(member, property):
            return in_python(member.fget)(self)
        is_method = isinstance(member, FunctionType) and name not in vars(world)
        return MethodType(in_python(member), self) if is_method else in_python(getattr(world, name))

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._records.dtype.fields:
            raise AttributeError(unknown_field(name, self._records.dtype.names))
        if self._records.dtype[name].shape:
            # An operator such as `+=` has changed the array in its place, and assigns that very array.
            if getattr(value, "__array_interface__", None) != getattr(self, name).__array_interface__:
                raise InputError(replacement(name))
            return
        if self._records.dtype[name].base.kind in "biu" and np.asarray(value).dtype.kind in "fc":
            raise InputError(truncation(name))
        self._records[name][self._episode] = value


def unknown_field(name: str, fields: Sequence[str]) -> str:
    known = ", ".join(field for field in fields if not field.startswith("_")) or "none"
    return f"`{name}` is no metric, and no number or array that `__init__` has made; known here are: {known}"


def replacement(name: str) -> str:
    return f"an array keeps its place: write `{name}[:] = ...`"


def truncation(name: str) -> str:
    return f"`{name}` holds whole numbers, and would lose a fraction; start it at 0.0, or use int()"


def _namespace(tree: dict[str, Any]) -> SimpleNamespace:
    return SimpleNamespace(**{name: _namespace(it) if isinstance(it, dict) else it for name, it in tree.items()})


class Episodes:
    """A batch, with the methods of `Tables`. The engine reads the arrays that the world writes.

    Compiled code does not know the line of an error. So a `careful` batch keeps a copy of the state from before each
    call, and repeats in Python the call that fails.
    """

    listens = False

    def __init__(self, program: Program, careful: bool, agents: int, columns: Shapes, actions: Shapes) -> None:
        self._program, self._careful, self._names = program, careful, [name for name, _ in columns]
        # A column that the world never mentions is left out, which spares the engine a look at it.
        written = [(name, shape) for name, shape in columns if program.names.issuperset(name.split("."))]
        for name in sorted(set_fields(program.world) - dict(written).keys()):
            raise RunError(f"`observe` never writes `out.{name}`")
        self._columns = [Column(name, (agents, *shape), "f") for name, shape in written]
        self._actions = [Column(name, (agents, *shape), program.dtype_of(name)) for name, shape in actions]
        if program.world.compiled and program.kernels is None:
            try:
                from ._kernels import kernels
            except ImportError as cause:
                raise InputError(f"a CompiledWorld needs Numba: pip install 'evoteam[numba]' ({cause})") from cause
            program.kernels = kernels(program, tuple(self._columns), tuple(self._actions))
        self._action_types = [action.records() for action in self._actions]
        self._at = np.zeros(1, np.int64)

    def reset(self, seeds: Array) -> None:
        program = self._program
        first = np.zeros(1, np.dtype(program.described, align=True))
        for name, value in program.state.items():
            first[name] = value
        self._seeds, self._steps = seeds, 0
        self._states = np.tile(first.view(np.uint8), len(seeds)).view(first.dtype)
        self._states["_luck"] = first_luck(seeds)
        self._over = np.zeros(len(seeds), bool)
        self._tables = [np.zeros(len(seeds), column.records()) for column in self._columns]
        written = {column.name: table["values"] for column, table in zip(self._columns, self._tables, strict=True)}
        self._observed = [written.get(name) for name in self._names]
        self._call("reset", self._over, seeds)

    def observe(self) -> list[Array | None]:
        self._steps += 1
        self._call("observe", self._over, *self._tables)
        return self._observed

    def step(self, actions: list[Array]) -> Array:
        self._call("step", self._over, *map(np.ndarray.view, actions, self._action_types))
        return self._over

    def measure(self, episodes: Array) -> Array:
        metrics, skipped = np.zeros(len(self._states), self._program.metrics), np.ones_like(self._over)
        skipped[episodes] = False
        self._call("measure", skipped, metrics)
        return metrics.view("d").reshape(len(metrics), -1)[episodes]

    def shapes(self) -> Any:
        return _Record(self._states.view(np.uint8).copy().view(self._states.dtype), 0, self._program).shapes()

    def _call(self, method: str, skipped: Array, *arrays: Array) -> None:
        """Calls a method in each episode that is not skipped."""
        kernels = self._program.kernels
        if kernels is None:
            for episode in np.flatnonzero(~skipped).tolist():
                self._call_in_python(method, episode, arrays)
            return
        before = self._states.view(np.uint8).copy() if self._careful else None
        try:
            return kernels[method](self._at, self._states, skipped, *arrays)
        except Exception as cause:
            if before is None:
                raise
            fault = cause
        self._states = before.view(self._states.dtype)
        self._call_in_python(method, int(self._at[0]), arrays)
        raise RunError(f"`{method}` fails when compiled, but not in Python, {self._place(self._at[0])}") from fault

    def _call_in_python(self, method: str, episode: int, arrays: Sequence[Array]) -> None:
        argument: Any
        if method == "reset":
            argument = int(arrays[0][episode])
        elif method == "measure":
            argument = _Record(arrays[0], episode)
        else:
            columns = self._columns if method == "observe" else self._actions
            views = [array["values"][episode].view(it.dtype) for it, array in zip(columns, arrays, strict=True)]
            if method == "observe":
                for column, view in zip(columns, views, strict=True):
                    view.fill(column.blank)
            argument = _namespace(nested(columns, views))
        try:
            is_over = getattr(_Record(self._states, episode, self._program), method)(argument)
        except Exception as cause:
            if hasattr(cause, "add_note"):
                cause.add_note(f"That was {self._place(episode)}.")
            raise
        if method == "step" and is_over:
            self._over[episode] = True

    def _place(self, episode: int) -> str:
        return f"in step {self._steps} of the episode with seed {self._seeds[episode]}"
