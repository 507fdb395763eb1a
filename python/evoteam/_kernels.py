"""Compiles the methods of a `CompiledWorld` into loops over a batch."""

from __future__ import annotations

import threading
from collections import namedtuple
from collections.abc import Hashable, Sequence
from functools import wraps
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import errors, ir, types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.datamodel import models
from numba.core.typed_passes import NopythonTypeInference
from numba.extending import overload, overload_attribute, overload_method, register_model

from ._episodes import METHODS, Column, Copies, Kernels, Program, nested, replacement, truncation, unknown_field
from ._errors import InputError

_LOOP = """
def {method}(at, states, skipped, {arrays}):
    for episode in range(len(states)):
        if not skipped[episode]:
            at[0] = episode
            {body}
"""

_compiled: dict[Hashable, Kernels] = {}
_lock = threading.Lock()
# An entry point lives only as long as its dispatcher.
_dispatchers: list[Any] = []


@register_pass(mutates_CFG=False, analysis_only=True)
class _CheckAssignments(AnalysisPass):
    """Numba would drop a fraction that a whole number is given, and copy an array where Python would share it."""

    _name = "evoteam_check_assignments"

    def __init__(self) -> None:
        AnalysisPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            updated = {it.target.name for it in block.find_insts(ir.Assign) if _is_update(it)}
            for statement in block.find_insts(ir.SetAttr):
                record, value = state.typemap[statement.target.name], state.typemap[statement.value.name]
                if not isinstance(record, types.Record):
                    continue
                field, name = record.typeof(statement.attr), statement.attr
                if isinstance(field, (types.Integer, types.Boolean)) and isinstance(value, types.Float):
                    raise errors.TypingError(truncation(name), loc=statement.loc)
                if isinstance(field, types.Array) and statement.value.name not in updated:
                    raise errors.TypingError(replacement(name), loc=statement.loc)
        return False


def _is_update(statement: Any) -> bool:
    """Whether it is an operator such as `+=`, whose result goes to no variable of the user's."""
    return statement.target.is_temp and isinstance(statement.value, ir.Expr) and statement.value.op == "inplace_binop"


@register_pass(mutates_CFG=False, analysis_only=True)
class _CheckIndexing(AnalysisPass):
    """Numba never checks an index into `array.flat`."""

    _name = "evoteam_check_indexing"

    def __init__(self) -> None:
        AnalysisPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            indexed = [it.value for op in ("getitem", "static_getitem") for it in block.find_exprs(op)]
            indexed += [it.target for it in block.find_insts((ir.SetItem, ir.StaticSetItem))]
            for variable in indexed:
                if isinstance(state.typemap[variable.name], types.NumpyFlatType):
                    message = "an index into `.flat` is not checked: index the array, or `.reshape(-1)`"
                    raise errors.TypingError(message, loc=variable.loc)
        return False


class _Compiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheckAssignments, NopythonTypeInference)
        passes.add_pass_after(_CheckIndexing, NopythonTypeInference)
        passes.finalize()
        return [passes]


_OPTIONS: dict[str, Any] = {
    "boundscheck": True,
    "error_model": "numpy",
    "forceinline": True,
    "pipeline_class": _Compiler,
}


class _Functions(Copies):
    """Compiled copies of a world's functions."""

    def __init__(self, program: Program) -> None:
        super().__init__(program, lambda function: numba.njit(**_OPTIONS)(function))

    def attach(self, record: Any, name: str, member: Any) -> None:
        """Makes a member of the world an attribute of its state."""
        if isinstance(member, property):
            overload_attribute(record, name, **_overloading())(_giving(self.of(member.fget).py_func))
        elif isinstance(member, FunctionType) and name not in vars(self._program.world):
            overload_method(record, name, **_overloading())(_giving(self.of(member).py_func))
        else:
            constant = self.of(member.__func__ if isinstance(member, staticmethod) else member)
            overload_attribute(record, name, **_overloading())(_giving(lambda _: constant))


def _overloading() -> dict[str, Any]:
    return {"jit_options": dict(_OPTIONS), "strict": False}


def _giving(function: Any) -> Any:
    """What Numba's overloads take: a function with the signature of another, that gives the other."""
    return wraps(function)(lambda *_arguments, **_named: function)


def _truths_in(field: str) -> Any:
    return lambda record: record[field].view(np.bool_)


def _is_over(answer: Any) -> bool:
    return bool(answer)


@overload(_is_over, strict=False)
def _compile_is_over(answer: Any) -> Any:
    if isinstance(answer, types.NoneType):
        return lambda answer: False
    if isinstance(answer, types.Optional):
        return lambda answer: answer is not None and answer != 0
    if isinstance(answer, (types.Boolean, types.Integer)):
        return lambda answer: answer != 0
    raise errors.TypingError(f"`step` must return None, or whether the episode is over, but returns {answer}")


def _tuple_of(title: str, tree: dict[str, Any], names: dict[str, Any]) -> str:
    """The expression that makes a tree of expressions into named tuples, whose classes are added to `names`."""
    parts = [_tuple_of(name, it, names) if isinstance(it, dict) else it for name, it in tree.items()]
    kind = f"Kind{len(names)}"
    names[kind] = namedtuple("_" + title, tree, rename=True)
    return f"{kind}({', '.join(parts)})"


def _loop(method: str, function: Any, columns: Sequence[Column]) -> Any:
    """A loop that calls a method in each episode. Only numbers and our own names go into its source."""
    names = {"call": function, "truth": np.bool_, "is_over": _is_over, "blanks": tuple(it.blank for it in columns)}
    as_truths = {"?": ".view(truth)"}
    views = [f"array{number}[episode].values{as_truths.get(it.dtype, '')}" for number, it in enumerate(columns)]
    if method in ("reset", "measure"):
        lines = ["call(states[episode], array0[episode])"]
    elif method == "step":
        actions = _tuple_of("actions", nested(columns, views), names)
        lines = [f"skipped[episode] = is_over(call(states[episode], {actions}))"]
    else:
        lines = [f"{view}.fill(blanks[{number}])" for number, view in enumerate(views)]
        lines.append(f"call(states[episode], {_tuple_of('out', nested(columns, views), names)})")
    arrays = ", ".join(f"array{number}" for number in range(1 if method in ("reset", "measure") else len(columns)))
    exec(_LOOP.format(method=method, arrays=arrays, body="; ".join(lines)), names)
    return numba.njit(nogil=True)(names[method])


class _Fields(types.Record):
    """A record that says which fields it has, when it is asked for another."""

    def typeof(self, key: str) -> Any:
        if key not in self.fields:
            raise errors.TypingError(unknown_field(key, list(self.fields)))
        return super().typeof(key)


def _record_type(dtype: np.dtype[Any]) -> Any:
    """A type with a class of its own, to which methods can be attached."""
    kind, plain = type("State", (_Fields,), {}), numba.from_dtype(dtype)
    register_model(kind)(models.RecordModel)
    fields = [(name, {"type": it.type, "offset": it.offset}) for name, it in plain.fields.items()]
    return kind(fields, plain.size, plain.aligned)


def _state_type(program: Program, functions: _Functions) -> Any:
    # Numba's records cannot hold arrays of truths, so those are bytes under another name, and are read through a view.
    truths = {name: f"_bytes_{name}" for name, dtype, shape in program.described if shape and dtype.kind == "b"}
    fields = [(truths.get(name, name), "u1" if name in truths else it, shape) for name, it, shape in program.described]
    state = _record_type(np.dtype(fields, align=True))
    for name, stored in truths.items():
        overload_attribute(type(state), name, **_overloading())(_giving(_truths_in(stored)))
    for name, member in program.members.items():
        functions.attach(type(state), name, member)
    return state


def _compile(program: Program, columns: Sequence[Column], actions: Sequence[Column]) -> Kernels:
    functions, tables = _Functions(program), {"observe": columns, "step": actions}
    state = _state_type(program, functions)
    elements = {method: [numba.from_dtype(column.records()) for column in own] for method, own in tables.items()}
    elements |= {"reset": [types.int64], "measure": [_record_type(program.metrics)]}
    loops = {}
    for method in METHODS:
        loop = _loop(method, functions.of(program.members[method]), tables.get(method, ()))
        arrays = tuple(types.Array(it, 1, "C") for it in (types.int64, state, types.boolean, *elements[method]))
        try:
            # The entry point takes its arrays as they are declared here, so no call has to work out their types.
            loops[method] = loop.compile(arrays)
        except (errors.NumbaError, errors.UnsupportedBytecodeError) as cause:
            place, way_out = f"{type(program.world).__name__}.{method}", "With `compiled = False` it runs as Python"
            raise InputError(f"Numba cannot compile {place}. {way_out}.\n{cause}") from None
        _dispatchers.append(loop)
    return loops


def _frozen(value: Any) -> Any:
    """Something that is equal for two values only if code that is compiled with one serves for the other."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return type(value), *map(_frozen, value)
    try:
        hash(value)
    except TypeError:
        # Numba takes no such value as a constant.
        return None
    return type(value), value


def kernels(program: Program, columns: tuple[Column, ...], actions: tuple[Column, ...]) -> Kernels:
    """The loops of a world. Worlds that differ only in the values of their state share them."""
    reached = [program.members, *program.outer.values()]
    constants = tuple((name, _frozen(value)) for values in reached for name, value in values.items())
    key = (tuple(program.described), program.metrics, columns, actions, constants)
    with _lock:
        if key not in _compiled:
            _compiled[key] = _compile(program, columns, actions)
        return _compiled[key]
