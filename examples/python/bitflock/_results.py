"""What the library gives back, and what it raises. The extension module makes these."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._model import Model

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Interval = tuple[float, float]


class DataError(ValueError):
    """Data that cannot be used, such as samples on another scale than a model's, or a damaged file."""


class NoCallWarning(UserWarning):
    """Some samples got no call, being empty or far outside the training data."""


class NoFeasibleMask(RuntimeError):
    """A constrained search saw no feasible mask. It came `nearest` with this mask, `value` and `violation`."""

    def __init__(self, message: str, nearest: Mask, value: float, violation: float) -> None:
        super().__init__(message, nearest, value, violation)  # all of them, so that it pickles
        self.nearest = nearest
        self.value = value
        self.violation = violation

    def __str__(self) -> str:
        return str(self.args[0])


class ScoredMask(NamedTuple):
    """A mask with its score."""

    mask: Mask
    score: float


@dataclass(frozen=True, eq=False)
class Progress:
    """A search after one of its iterations."""

    best: Mask | None
    """None until a score is valid."""
    score: float
    iterations: int
    evaluations: int
    seconds: float
    fraction: float | None
    """How much is spent of the nearest limit on iterations, evaluations or time."""


@dataclass(frozen=True, eq=False)
class Result:
    """What `maximize` or `minimize` found."""

    best: Mask
    """Of equal scores, the mask with the fewest set bits."""
    score: float
    standard_error: float
    """Of the score of a noisy search, and otherwise 0."""
    evaluations: int
    """Masks that the fitness scored. A repeated mask is free."""
    invalid: int
    """Evaluations that gave NaN."""
    iterations: int
    stop_reason: str
    """One of iterations, evaluations, stalled, target, time, observer, exhausted and finished."""
    history: Floats = field(repr=False)
    """The best score after each iteration."""
    best_by_size: list[ScoredMask] = field(repr=False)
    """On request, the best mask of each size, smallest first."""


class ParetoPoint(NamedTuple):
    """A mask that no other beats in one objective without losing in another."""

    mask: Mask
    scores: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class ParetoResult:
    """What `pareto` found. The counts are as in `Result`."""

    points: list[ParetoPoint]
    """By their first score, highest first."""
    evaluations: int
    invalid: int
    iterations: int
    stop_reason: str


@dataclass(frozen=True)
class Feature:
    """A feature of a panel. It can stand for its index."""

    index: int
    name: str
    frequency: float
    """The fraction of the outer folds that chose it too."""
    effect: float
    """The gap between the highest and the lowest class, in standard deviations. Selection inflates it."""
    highest_in: Any
    """The class with the highest mean."""
    rivals: list[tuple[int, float]]
    """The index and the correlation of each feature that could stand in for it."""

    def __index__(self) -> int:
        return self.index


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Figures from samples that took no part in making the models that predicted them.

    They pool all repeats. Intervals are of 95%. Classes come in the order of `Model.classes`.
    """

    accuracy: float
    accuracy_interval: Interval
    balanced_accuracy: float
    balanced_accuracy_interval: Interval
    macro_f1: float
    auc: float | None
    """For two classes."""
    auc_interval: Interval | None
    brier: float | None
    brier_interval: Interval | None
    recall: Floats = field(repr=False)
    precision: Floats = field(repr=False)
    confusion: NDArray[np.intc] = field(repr=False)
    """A row for each true class, and a column for each predicted one."""
    predictions: NDArray[Any] = field(repr=False)
    """The class that each sample was given: repeats x samples."""
    probabilities: Floats | None = field(repr=False)
    """Repeats x samples x classes, each calibrated without its sample. The majority baseline has none."""


@dataclass(frozen=True, eq=False)
class Selection:
    """What `select_features` found."""

    features: list[Feature]
    """The panel, chosen from all samples, in the order of the columns."""
    held_out: HeldOut
    """The figures to report."""
    stability: float
    """Nogueira's index of the folds' panels."""
    p_value: float | None
    """Of the balanced accuracy against shuffled labels, if permutations were asked for."""
    gain_p_value: float | None
    """Of the balanced accuracy against that of the covariates alone, if there are any."""
    route: str
    """Whether the panel was chosen for a linear or a nonlinear classifier."""
    notes: list[str]
    """What a user should know about the data and the result."""
    model: Model = field(repr=False)
    baselines: dict[str, HeldOut] = field(repr=False)
    """The same folds for majority, all_features, ftest, and any covariates."""
    by_size: dict[int, HeldOut] = field(repr=False)
    """For each of the sizes that were asked for."""
    search_score: float = field(repr=False)
    """What the search maximised: optimistic, and no estimate of accuracy."""
    frequencies: Floats = field(repr=False)
    """For every feature, the fraction of the outer folds that chose it."""
    folds: NDArray[np.int_] = field(repr=False)
    """The outer fold of each sample: samples x repeats."""
    fold_panels: list[list[int]] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a model says of new samples. Columns come in the order of `Model.classes`."""

    classes: np.ma.MaskedArray[Any, Any]
    """Masked without a call. Calls weigh the classes equally, so a rare one can win with less probability."""
    probabilities: Floats
    """For samples that come in the training data's mix of classes. NaN without a call."""
    scores: Floats
    """Each class's lead over its nearest rival. NaN without a call."""
    missing: NDArray[np.int_]
    """How many of the panel's cells had to be filled in."""
    in_training: Mask
    """Whether the sample's values are those of a training sample."""
    withheld: list[str]
    """Why a sample has no call; empty if it has one."""
