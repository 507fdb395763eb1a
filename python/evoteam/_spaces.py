"""Translates between Gymnasium's spaces and a role's sensors, sets and actions."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import cloudpickle
import numpy as np

from ._errors import InputError, RunError
from ._worlds import Set

Part: TypeAlias = int | slice | Callable[[Any], Any]
Parts: TypeAlias = Mapping[str, Part] | Mapping[str, Mapping[str, Part]]
Options: TypeAlias = Sequence[str] | Sequence[Sequence[float]]
Sets: TypeAlias = Mapping[str, tuple[Set, slice | Callable[[Any], Any]]]


@dataclass(frozen=True, init=False)
class Product:
    """Several choices in one action space, as in `Product(move=["left", "right"], word=10)`.

    Each has a list of options, or their number. In a `Discrete` space the first choice varies fastest. A
    `MultiDiscrete` space has a choice for each element.
    """

    choices: Mapping[str, Options | int]

    def __init__(self, **choices: Options | int) -> None:
        vars(self).update(choices=choices)


class _Translator:
    """Names the parts of one role's observations, and builds its actions. Pickled teams hold one."""

    # Whether some part reaches from the start of an observation to its end, and so means another thing at another size.
    is_sized = False
    # For each field of a set that is a slice: where each element's value lies in an observation.
    lists: Mapping[str, list[int | slice]] = {}
    # The declaration of each set that the function with the name `SET.` gives.
    computed: Mapping[str, Set] = {}

    def __init__(self, observations: Any, actions: Any, options: Options | Product | None) -> None:
        from gymnasium import spaces

        self.observations, self.actions = observations, actions
        self.is_flat = isinstance(observations, spaces.Box) and len(observations.shape) == 1
        # Only functions can read a space without a fixed size.
        self.size = spaces.flatdim(observations) if observations.is_np_flattenable else 0
        self.places: dict[str, int | slice] = {}
        self.functions: dict[str, Callable[[Any], Any]] = {}
        # The value of each option, for each action that is a choice.
        self.choices: dict[str, dict[str | int, int]] = {}
        self.declared: dict[str, str | Options] = {}

        self.is_discrete = isinstance(actions, spaces.Discrete)
        if isinstance(options, Product):
            self._add_product(options)
        elif self.is_discrete:
            self._add_choice("action", int(actions.start), int(actions.n), options)
        elif options is not None:
            raise InputError(f"`actions` lists the options of a Discrete space, but this one is {actions}")
        elif isinstance(actions, spaces.MultiDiscrete):
            for place, (start, count) in enumerate(zip(actions.start.flat, actions.nvec.flat, strict=True)):
                self._add_choice(f"action{place}", int(start), int(count), None)
        elif isinstance(actions, spaces.Box) and actions.shape == (2,):
            self.declared["action"] = "vector"
        elif isinstance(actions, spaces.Box):
            self.declared = {f"action{place}": "number" for place in range(spaces.flatdim(actions))}
        else:
            raise InputError(f"an action space must be Discrete, MultiDiscrete or a Box, not {actions}")

    def _add_product(self, product: Product) -> None:
        counts = [it if isinstance(it, int) else len(it) for it in product.choices.values()]
        if self.is_discrete and counts and math.prod(counts) == self.actions.n:
            starts = [0] * len(counts)
        elif hasattr(self.actions, "nvec") and counts == self.actions.nvec.ravel().tolist():
            starts = self.actions.start.ravel().tolist()
        else:
            raise InputError(
                f"`actions` is a product of {' by '.join(map(str, counts))}, but the space is {self.actions}"
            )
        stride, offset = 1, int(self.actions.start) if self.is_discrete else 0
        for (name, options), start, count in zip(product.choices.items(), starts, counts, strict=True):
            self._add_choice(name, start, count, None if isinstance(options, int) else options)
            if self.is_discrete:
                # The values of the options that are taken add up to the action.
                self.choices[name] = {option: offset + stride * it for option, it in self.choices[name].items()}
                stride, offset = stride * count, 0

    def _add_choice(self, name: str, start: int, count: int, options: Options | None) -> None:
        options = [f"a{place}" for place in range(count)] if options is None else options
        if len(options) != count:
            raise InputError(f"`actions` lists {len(options)} options for {self.actions}")
        self.declared[name] = options
        self.choices[name] = {it if isinstance(it, str) else place: start + place for place, it in enumerate(options)}

    def whole(self) -> dict[str, Part]:
        """A part for each number of an observation."""
        if not self.size:
            raise InputError(f"`sensors` must name functions, since {self.observations} has no fixed size")
        self.is_sized = True
        return {f"obs{at}": at for at in range(self.size)}

    def add(self, parts: Mapping[str, Part], example: Any) -> dict[str, str]:
        """Notes how to read these parts, and gives their types. A slice of more than two is a number for each."""
        types = {}
        for name, part in parts.items():
            if callable(part):
                self.functions[name] = part
                types[name] = "vector" if np.ndim(part(example)) else "number"
                continue
            if not self.size:
                raise InputError(f"`{name}` must be a function, since {self.observations} has no fixed size")
            start, stop = (part.start or 0, part.stop or 0) if isinstance(part, slice) else (part, part + 1)
            places = range(self.size)[part if isinstance(part, slice) else slice(part, part + 1 or None)]
            if not places or max(start, stop) > self.size:
                raise InputError(f"`{name}` is {part}, but an observation has {self.size} numbers")
            self.is_sized |= isinstance(part, slice) and start >= 0 and stop <= 0
            if len(places) == 2 and isinstance(part, slice):
                self.places[name], types[name] = part, "vector"
            else:
                named = {name if len(places) == 1 else f"{name}{number}": at for number, at in enumerate(places)}
                self.places |= {it: at - self.size if start < 0 else at for it, at in named.items()}
                types |= dict.fromkeys(named, "number")
        return types

    def add_sets(self, sets: Sets) -> dict[str, Set]:
        """Notes how to read these sets, whose elements lie end to end, and gives their declarations."""
        for name, given in sets.items():
            is_pair = isinstance(given, tuple) and len(given) == 2 and isinstance(given[0], Set)
            if not (is_pair and (callable(given[1]) or isinstance(given[1], slice))):
                raise InputError(f"the set `{name}` must be a pair such as (Set(3, at='vector'), slice(4, 10))")
            declared, part = given
            if callable(part):
                self.functions[f"{name}."], self.computed = part, {**self.computed, name: declared}
                continue
            places, needed = range(self.size)[part], declared.most * _width(declared)
            if len(places) != needed or places.step != 1:
                raise InputError(f"`{name}` needs {needed} numbers in a row, but {part} has {len(places)}")
            # With more agents, an observation has other numbers in these places.
            self.is_sized, self.lists = True, {**self.lists, **_field_places(name, declared, places)}
        return {name: declared for name, (declared, _) in sets.items()}

    def sense(self, observation: Any, info: Any) -> dict[str, Any]:
        sensed = self._parts(observation) if self.places or self.lists else {}
        for name, function in self.functions.items():
            sensed[name] = function(observation)
        for name, declared in self.computed.items():
            numbers = np.ravel(sensed.pop(f"{name}.")).tolist()
            if len(numbers) % _width(declared):
                raise RunError(f"the set `{name}` has {len(numbers)} numbers, but an element has {_width(declared)}")
            for field, places in _field_places(name, declared, range(len(numbers))).items():
                sensed[field] = [numbers[place] for place in places]
        if self.choices and ((mask := _mask(observation)) is not None or (mask := _mask(info)) is not None):
            sensed |= self._masks(mask)
        return sensed

    def _parts(self, observation: Any) -> dict[str, Any]:
        if not self.is_flat:
            from gymnasium.spaces import flatten

            observation = flatten(self.observations, observation)
        flat, sensed = np.asarray(observation).tolist(), {}
        if len(flat) == self.size or not self.is_sized:
            try:
                for name, place in self.places.items():
                    sensed[name] = flat[place]
            except IndexError:
                pass
            else:
                for name, places in self.lists.items():
                    sensed[name] = [flat[place] for place in places]
                return sensed
        raise InputError(f"an observation has {len(flat)} numbers, but the sensors are laid out for {self.size}")

    def _masks(self, mask: Any) -> dict[str, list[Any]]:
        """The mask of each choice. Those of a MultiDiscrete space come in tuples, or end to end in one array."""
        truths, counts = _end_to_end(mask), [len(options) for options in self.choices.values()]
        wanted = math.prod(counts) if self.is_discrete else sum(counts)
        if len(truths) != wanted:
            raise RunError(f"an action_mask has {len(truths)} entries, but {self.actions} has {wanted} options")
        if self.is_discrete and len(counts) > 1:
            truths = _factors(truths, counts)
        rest = iter(truths)
        return {f"{name}.mask": list(islice(rest, count)) for name, count in zip(self.choices, counts, strict=True)}

    def __getstate__(self) -> dict[str, Any]:
        """Plain pickle would refuse lambdas."""
        return {**vars(self), "functions": cloudpickle.dumps(self.functions)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(state["functions"], bytes):
            self.functions = cloudpickle.loads(state["functions"])

    def act(self, decided: Mapping[str, Any]) -> Any:
        if self.is_discrete:
            action = 0
            for name, option in decided.items():
                action += self.choices[name][option]
            return action
        space = self.actions
        if self.choices:
            return np.array([self.choices[name][it] for name, it in decided.items()], space.dtype).reshape(space.shape)
        return np.array(list(decided.values())).reshape(space.shape).clip(space.low, space.high).astype(space.dtype)


def _width(declared: Set) -> int:
    """How many numbers an element has."""
    return sum(2 if kind == "vector" else 1 for kind in declared.fields.values())


def _field_places(name: str, declared: Set, numbers: range) -> dict[str, list[int | slice]]:
    """Where each element has each field, if the elements lie end to end in these places."""
    places: dict[str, list[int | slice]] = {}
    first = 0
    for field, kind in declared.fields.items():
        starts = numbers[first :: _width(declared)]
        places[f"{name}.{field}"] = [slice(start, start + 2) if kind == "vector" else start for start in starts]
        first += 2 if kind == "vector" else 1
    return places


def _mask(holder: Any) -> Any:
    """The action mask in an observation or an info, if it has one."""
    # Asking for the method is several times as fast as `isinstance` with an abstract class.
    return holder.get("action_mask") if hasattr(holder, "get") else None


def _factors(truths: list[Any], counts: list[int]) -> list[Any]:
    """The masks of the choices of a product, end to end, from the mask of their combinations."""
    joint, axes = np.array(truths, bool).reshape(counts, order="F"), range(len(counts))
    masks: list[Any] = [joint.any(tuple(other for other in axes if other != axis)) for axis in axes]
    if math.prod(mask.sum() for mask in masks) != joint.sum():
        raise RunError("an action_mask forbids a combination of options that it allows apart; declare one choice")
    return [truth for mask in masks for truth in mask.tolist()]


def _end_to_end(mask: Any) -> list[Any]:
    if isinstance(mask, (tuple, list)):
        return [truth for part in mask for truth in _end_to_end(part)]
    return list(np.ravel(mask).tolist())
