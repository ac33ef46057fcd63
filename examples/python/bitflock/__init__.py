"""Swarm optimisation over bit strings, with feature selection built in."""

from importlib.metadata import version
from typing import TYPE_CHECKING

from ._model import Model
from ._results import (
    DataError,
    Feature,
    HeldOut,
    NoCallWarning,
    NoFeasibleMask,
    ParetoPoint,
    ParetoResult,
    Predictions,
    Progress,
    Result,
    ScoredMask,
    Selection,
)
from ._search import OptimizeOptions, SearchOptions, maximize, minimize, pareto
from ._select import select_features

__version__ = version("bitflock")
__all__ = [
    "DataError",
    "Feature",
    "HeldOut",
    "Model",
    "NoCallWarning",
    "NoFeasibleMask",
    "OptimizeOptions",
    "PanelClassifier",
    "PanelSelector",
    "ParetoPoint",
    "ParetoResult",
    "Predictions",
    "Progress",
    "Result",
    "ScoredMask",
    "SearchOptions",
    "Selection",
    "maximize",
    "minimize",
    "pareto",
    "select_features",
]

if TYPE_CHECKING:
    from ._estimators import PanelClassifier, PanelSelector
else:

    def __getattr__(name: str) -> type:
        # scikit-learn takes a second to import, and only these two need it.
        if name not in ("PanelClassifier", "PanelSelector"):
            raise AttributeError(f"module 'bitflock' has no attribute {name!r}")
        from . import _estimators

        return getattr(_estimators, name)

    def __dir__() -> list[str]:
        return __all__
