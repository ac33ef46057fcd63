"""The fitted panel."""

from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import Covariates, Table, to_dataset
from ._results import Predictions


class Model:
    """A panel with its classifier, from `select_features`, `PanelClassifier` or `Model.load`.

    It finds its features in a frame by name, and in an array by position. Data that lacks them, or that is on another
    scale than the training data, raises `DataError`. A sample that is empty or far outside that data gets no call.
    """

    def __init__(self, core: _core.Model, classes: NDArray[Any]) -> None:
        self._core = core
        self._classes = classes

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file from `save`, or from the program's `select --model`. A file holds its classes as text."""
        core = _core.Model.load(path)
        return cls(core, np.array(core.class_names))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file that the program's `predict` and `inspect` read."""
        self._core.save(path)

    @property
    def classes(self) -> NDArray[Any]:
        """The class labels, in the order of the columns of probabilities and scores."""
        return self._classes

    @property
    def inputs(self) -> list[str]:
        """The names of the panel's features, and then of any covariates' columns."""
        return self._core.input_names

    @property
    def calibration_slope(self) -> float:
        """A class's probability is in proportion to exp(this x its score + an offset for the class)."""
        return self._core.calibration_slope

    def predict(self, X: Table, *, covariates: Covariates = None, align: bool = False) -> np.ma.MaskedArray[Any, Any]:
        """Give each sample's class, masked if it gets no call. The arguments are those of `predict_in_full`."""
        return self.predict_in_full(X, covariates=covariates, align=align).classes

    def predict_in_full(self, X: Table, *, covariates: Covariates = None, align: bool = False) -> Predictions:
        """Give each sample's class, probabilities and scores, or why it has none.

        `covariates` are needed if the model was trained with them. `align` brings a cohort from another platform or
        scale to the training data's. The cohort must have about the training data's mix of classes, and each sample's
        result then depends on the others.
        """
        return self._core.predict(to_dataset(X, covariates), align, self._classes)

    def __repr__(self) -> str:
        return f"Model(inputs={self.inputs}, classes={self.classes.tolist()})"
