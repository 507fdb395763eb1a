"""Evolves what a team of agents should do, and what they should tell each other.

>>> result = evoteam.evolve("navigation", population=200, generations=20)
>>> print(result.best, result.test["solved"])
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._api import check, compare, evaluate, evolve, explain, export, gif, report, resume, simplify, trace
from ._courier import Courier, Delivery
from ._designs import Design, Strategy, Team
from ._errors import Error, InputError, RunError
from ._experiment import Experiment
from ._native import VERSION
from ._results import Comparison, Estimate, Evaluation, Explanation, Result, Scored
from ._worlds import Neighbours, Role, Set, StrategyWorld, World

if TYPE_CHECKING:
    from ._batch import BatchWorld, Luck
    from ._compiled import CompiledWorld
    from ._spaces import Product
    from ._zoo import GymnasiumWorld, PettingZooWorld

__version__ = VERSION

__all__ = [
    "BatchWorld",
    "Comparison",
    "CompiledWorld",
    "Courier",
    "Delivery",
    "Design",
    "Error",
    "Estimate",
    "Evaluation",
    "Experiment",
    "Explanation",
    "GymnasiumWorld",
    "InputError",
    "Luck",
    "Neighbours",
    "PettingZooWorld",
    "Product",
    "Result",
    "Role",
    "RunError",
    "Scored",
    "Set",
    "Strategy",
    "StrategyWorld",
    "Team",
    "World",
    "check",
    "compare",
    "evaluate",
    "evolve",
    "explain",
    "export",
    "gif",
    "report",
    "resume",
    "simplify",
    "trace",
]

# These import NumPy, which takes longer than many a command.
_LAZY = {
    "BatchWorld": "._batch",
    "CompiledWorld": "._compiled",
    "Luck": "._batch",
    "GymnasiumWorld": "._zoo",
    "PettingZooWorld": "._zoo",
    "Product": "._spaces",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name], __name__), name)

    def __dir__():
        return __all__
