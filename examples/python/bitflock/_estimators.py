"""The selection as scikit-learn estimators."""

import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._inputs import Table, require_same_order, sample_names, to_indices, to_training_data
from ._results import Floats, Mask, NoCallWarning, Predictions
from ._select import Kernel, Method, Transform


class _Calls(np.ma.MaskedArray[Any, Any]):
    """A masked array that can be scored. Metrics drop the mask, but first list the labels, and fail on a masked one."""

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function is np.unique:
            return np.unique(np.asarray(self), *args[1:], **kwargs)
        return super().__array_function__(function, types, args, kwargs)


class _PanelEstimator(BaseEstimator):  # type: ignore[misc]
    """What both estimators share: the options of the search for a panel, and the way to the library."""

    __metadata_request__fit: ClassVar = {"groups": True}  # where they are routed, to ignore them would leak

    def __init__(
        self,
        max_features: int | None = None,
        *,
        method: Method = "auto",
        required: Sequence[int | str] = (),
        forbidden: Sequence[int | str] = (),
        evaluations: int | None = None,
        independent: bool = False,
        counts: bool | None = None,
        scaling: Transform = "blend",
        kernel: Kernel = "linear",
        C: float | None = None,
        gamma: float | None = None,
        random_state: int | np.random.RandomState | None = 1,
    ) -> None:
        self.max_features = max_features
        self.method = method
        self.required = required
        self.forbidden = forbidden
        self.evaluations = evaluations
        self.independent = independent
        self.counts = counts
        self.scaling = scaling
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _job(
        self, X: Table, y: ArrayLike, groups: ArrayLike | None
    ) -> tuple[_core.Dataset, NDArray[Any], dict[str, Any]]:
        """Check the training data as scikit-learn does, and give it, its classes and the options to the library."""
        require_same_order(X, y=y, groups=groups)
        cells, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=2)
        check_classification_targets(y)
        names = list(getattr(self, "feature_names_in_", ()))
        data, classes = to_training_data(
            cells, y, groups, self.independent, feature_names=names, sample_names=sample_names(X)
        )
        state = self.random_state
        options = {
            "max_features": self.max_features,
            "method": self.method,
            "required": to_indices(self.required, "required", names),
            "forbidden": to_indices(self.forbidden, "forbidden", names),
            "evaluations": self.evaluations,
            "counts": self.counts,
            "transform": self.scaling,
            "kernel": self.kernel,
            "C": self.C,
            "gamma": self.gamma,
            "seed": state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1),
        }
        return data, classes, options


class PanelSelector(SelectorMixin, _PanelEstimator):  # type: ignore[misc]
    """Keeps the panel that `select_features` would choose, at the cost of one search. It estimates no accuracy.

    The parameters are those of `select_features`, with `scaling` for its `transform` and `random_state` for its `seed`.
    They shape the search alone: the columns that `transform` keeps are unchanged, even if they are counts.

    Attributes
    ----------
    support_
        Whether each feature is in the panel.
    n_features_in_, feature_names_in_
        As for any estimator.
    """

    def fit(self, X: Table, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the panel. Samples of one of the `groups` stay together in the search's own tests."""
        data, _, options = self._job(X, y, groups)
        self.support_: Mask = np.isin(np.arange(self.n_features_in_), _core.select_panel(data, options))
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "support_")
        return self.support_


class PanelClassifier(ClassifierMixin, _PanelEstimator):  # type: ignore[misc]
    """Chooses a panel and classifies by it, weighing the classes equally. Its model is that of `select_features`.

    The parameters are those of `select_features`, with `scaling` for its `transform`, `random_state` for its `seed`,
    and `n_jobs`, in scikit-learn's sense, for its `threads`. The outer folds calibrate the probabilities.

    Data on another scale than the training data raises `DataError`. A sample that is empty, or far outside that data,
    gets no call, with a `NoCallWarning`: its class is masked, its probabilities are equal, and its decision is 0.

    Attributes
    ----------
    selection_
        The `Selection`, with the panel and its held-out figures, but without baselines.
    model_
        Its `Model`, which can be saved for the program.
    classes_, n_features_in_, feature_names_in_
        As for any classifier.
    """

    def __init__(
        self,
        max_features: int | None = None,
        *,
        method: Method = "auto",
        required: Sequence[int | str] = (),
        forbidden: Sequence[int | str] = (),
        evaluations: int | None = None,
        independent: bool = False,
        counts: bool | None = None,
        scaling: Transform = "blend",
        kernel: Kernel = "linear",
        C: float | None = None,
        gamma: float | None = None,
        fold_count: int | None = None,
        repeats: int | None = None,
        random_state: int | np.random.RandomState | None = 1,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            max_features,
            method=method,
            required=required,
            forbidden=forbidden,
            evaluations=evaluations,
            independent=independent,
            counts=counts,
            scaling=scaling,
            kernel=kernel,
            C=C,
            gamma=gamma,
            random_state=random_state,
        )
        self.fold_count = fold_count
        self.repeats = repeats
        self.n_jobs = n_jobs

    def fit(self, X: Table, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the panel and fit its model. Samples of one of the `groups` stay in one fold."""
        data, classes, options = self._job(X, y, groups)
        options.update(
            fold_count=self.fold_count, repeats=self.repeats, threads=effective_n_jobs(self.n_jobs), baselines=False
        )
        self.selection_ = _core.select_features(data, classes, options)
        self.model_ = self.selection_.model
        self.classes_ = classes
        return self

    def predict(self, X: Table) -> NDArray[Any]:
        """Give each sample's class. If some get no call, the array is a masked one.

        scikit-learn's metrics ignore masks. They see the first class there, which scores as a blind guess.
        """
        calls = self._predictions(X).classes
        return _Calls(calls) if np.ma.is_masked(calls) else np.asarray(calls)

    def predict_proba(self, X: Table) -> Floats:
        """Give probabilities for classes that are equally common, so that the likeliest class is the predicted one.

        `model_.predict_in_full` gives those for the training data's mix of classes.
        """
        scores = np.nan_to_num(self._predictions(X).scores)
        return np.asarray(softmax(self.model_.calibration_slope * scores, axis=1))

    def decision_function(self, X: Table) -> Floats:
        """Give each class's lead over its nearest rival; for two classes, only the second's."""
        scores = np.nan_to_num(self._predictions(X).scores)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def _predictions(self, X: Table) -> Predictions:
        check_is_fitted(self, "model_")
        cells = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        predictions = self.model_.predict_in_full(cells)
        if rows := [row for row, reason in enumerate(predictions.withheld) if reason]:
            message = f"{len(rows)} of {len(cells)} samples got no call; row {rows[0]}: {predictions.withheld[rows[0]]}"
            warnings.warn(message, NoCallWarning, stacklevel=3)
        return predictions
