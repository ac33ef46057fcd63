"""Turns arrays, frames and labels into what the library takes. It needs no pandas to take pandas' objects."""

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._results import DataError, Floats

Table = Any
"""An array or a data frame, with a sample in each row."""
Covariates = Any
"""A data frame, or a dict from each covariate's name to its values."""


def to_indices(items: Iterable[Any], option: str, names: Sequence[str] = ()) -> list[int]:
    """Take indices, or any of the names. A bool is refused, since a mask would pass for the indices 0 and 1."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise TypeError(f"{option} must be a list, not {items!r}")
    indices = []
    for item in items:
        if isinstance(item, str):
            if item not in names:
                raise ValueError(f"{option}: nothing is named {item!r}")
            indices += [j for j, name in enumerate(names) if name == item]
        elif isinstance(item, bool | np.bool_) or not hasattr(item, "__index__"):
            raise TypeError(f"{option} must hold indices, not {item!r}")
        else:
            indices.append(item.__index__())
    return indices


def feature_names(X: Table) -> list[str]:
    """A frame's headings, unless they only count its columns."""
    headings = list(getattr(X, "columns", ()))
    return [] if headings == list(range(len(headings))) else [str(heading) for heading in headings]


def sample_names(X: Table) -> list[str]:
    """A frame's index, if it is text. Numbers often repeat only because frames were joined."""
    index = list(X.index) if hasattr(X, "iloc") else []
    return index if all(isinstance(name, str) for name in index) else []


def to_cells(X: Table) -> Floats:
    """The table's numbers, with NaN for each missing one."""
    if hasattr(X, "tocsr"):
        raise TypeError("X is sparse, and must be dense: use X.toarray()")
    if hasattr(X, "iloc") and X.ndim == 2:
        others = X.select_dtypes(exclude=["number", "bool"]).columns
        if len(others) > 0:
            raise DataError(f"column {others[0]!r} of X does not hold numbers: drop it, or give it as a covariate")
        X = X.to_numpy(dtype=float, na_value=np.nan)
    if np.iscomplexobj(X):
        raise DataError("X holds complex numbers")
    cells = np.ma.filled(X.astype(float), np.nan) if np.ma.isMaskedArray(X) else np.asarray(X, dtype=float)
    if cells.ndim != 2 or cells.size == 0:
        raise DataError(f"X needs a row for each sample and a column for each feature, but has the shape {cells.shape}")
    return cells if cells.flags.forc else np.ascontiguousarray(cells)


def to_labels(values: ArrayLike, option: str) -> list[int] | list[str]:
    """Classes, groups or batches, as whole numbers or as text."""
    items = _column(values, option)
    if None in items:
        raise DataError(f"{option} is missing in row {items.index(None)}")
    if not all(isinstance(item, Real) and not isinstance(item, bool) for item in items):
        return [str(item) for item in items]
    if not all(isinstance(item, Integral) or float(item).is_integer() for item in items):
        raise DataError(f"{option} is continuous, and must hold whole numbers or text")
    return [int(item) for item in items]


def to_dataset(X: Table, covariates: Covariates = None, **annotations: object) -> _core.Dataset:
    """A table with its names. The annotations may replace those."""
    given = [] if covariates is None else [_covariate(name, values, X) for name, values in covariates.items()]
    names = {"feature_names": feature_names(X), "sample_names": sample_names(X)}
    return _core.Dataset(to_cells(X), covariates=given, **{**names, **annotations})


def to_training_data(
    X: Table, y: ArrayLike, groups: ArrayLike | None, independent: bool, batches: ArrayLike | None = None, **more: Any
) -> tuple[_core.Dataset, NDArray[Any]]:
    """The labelled table, and the distinct values of `y` in the library's order. `more` goes to `to_dataset`."""
    if independent and groups is not None:
        raise ValueError("groups and independent=True contradict each other")
    labels = to_labels(y, "y")
    for option, values in {"groups": groups, "batches": batches}.items():
        more[option] = None if values is None else to_labels(values, option)
    row_of: dict[Any, int] = {label: row for row, label in enumerate(labels)}
    classes = np.asarray(y).ravel()[[row_of[label] for label in sorted(row_of)]]
    return to_dataset(X, labels=labels, independent=independent, **more), classes


def require_same_order(X: Table, **others: Any) -> None:
    """Rows are matched by position, so refuse a series whose index shows X's samples in another order."""
    for option, values in others.items():
        indices = [table.index for table in (X, values) if hasattr(table, "iloc")]
        if len(indices) == 2 and not indices[0].equals(indices[1]) and set(indices[0]) == set(indices[1]):
            raise DataError(f"{option} has X's samples in another order: use {option}.loc[X.index]")


def _covariate(name: object, values: ArrayLike, X: Table) -> tuple[str, list[float], list[str]]:
    require_same_order(X, covariates=values)
    items = _column(values, f"covariate {name}")
    categorical = str(getattr(values, "dtype", "")) == "category"
    if not categorical and all(item is None or isinstance(item, Real) for item in items):
        return str(name), [np.nan if item is None else float(item) for item in items], []
    return str(name), [], ["" if item is None else str(item) for item in items]


def _column(values: Any, option: str) -> list[Any]:
    """One value for each sample, with None for each missing one."""
    if hasattr(values, "iloc"):
        values = values.astype(object).where(values.notna(), None)
    array = np.ma.asarray(values, dtype=object)
    if array.ndim == 0 or array.size != len(array):
        raise DataError(f"{option} needs one value for each sample, but has the shape {array.shape}")
    return [None if item != item or item == "" else item for item in array.ravel().tolist()]
