"""A strategy at work in your own loop."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from . import _native


class Delivery(NamedTuple):
    """One value that reaches one agent. `sent` is the step in which it was sent, counted from 1."""

    sender: int
    recipient: int
    fact: str
    value: Any
    sent: int


class Courier:
    """Applies a strategy. A `StrategyWorld` is handed one, and `Strategy.courier` makes one for production.

    In each step, `report` what agents have come to know, and then call `exchange` once.
    """

    def __init__(self, native: _native.Courier) -> None:
        self._native = native

    def report(self, agent: int, fact: str, value: object) -> None:
        """Notes a value of a fact or an event. A fact may be reported whether it has changed or not."""
        try:
            hash(value)
        except TypeError:
            # A list that is changed in place must neither change on its way nor pass for old news.
            value = deepcopy(value)
        self._native.report(agent, fact, value)

    def exchange(
        self,
        *,
        positions: Sequence[Sequence[float]] | None = None,
        states: Mapping[int, str | Iterable[str]] | None = None,
        absent: Iterable[int] = (),
    ) -> list[Delivery]:
        """Takes one step: sends what is due, and gives what to deliver to whom.

        `positions` has each agent's coordinates; without them, the lowest number counts as the nearest. `states` has
        the state or states of each agent that is in any. Agents that are `absent` neither send nor hear.
        """
        listed = {agent: [it] if isinstance(it, str) else list(it) for agent, it in (states or {}).items()}
        return list(map(Delivery._make, self._native.exchange(listed, positions, list(absent))))

    @property
    def steps(self) -> int:
        """The steps so far."""
        return self._native.steps

    @property
    def messages(self) -> int:
        """The messages so far, lost ones too."""
        return self._native.messages
