"""The whole job: a panel, its held-out accuracy, and a model."""

from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._inputs import Covariates, Table, feature_names, require_same_order, to_indices, to_labels, to_training_data
from ._results import Selection

Method = Literal[
    "auto", "linear", "mpso", "bpso", "random", "ftest", "rfe", "cfs-pso", "cfs-greedy", "cfs-evolutionary", "cfs-mrmr"
]
Transform = Literal["blend", "rank", "z-score"]
Kernel = Literal["linear", "rbf"]


def select_features(
    X: Table,
    y: ArrayLike,
    *,
    max_features: int | None = None,
    method: Method = "auto",
    required: Iterable[int | str] = (),
    forbidden: Iterable[int | str] = (),
    evaluations: int | None = None,
    groups: ArrayLike | None = None,
    independent: bool = False,
    batches: ArrayLike | None = None,
    covariates: Covariates = None,
    folds: ArrayLike | None = None,
    fold_count: int | None = None,
    repeats: int | None = None,
    permutations: int = 0,
    sizes: Iterable[int] = (),
    baselines: bool = True,
    counts: bool | None = None,
    transform: Transform = "blend",
    kernel: Kernel = "linear",
    C: float | None = None,
    gamma: float | None = None,
    seed: int = 1,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Selection:
    """Choose a panel of features, and measure it on samples that took no part in the choice.

    Parameters
    ----------
    X
        An array or a data frame of numbers, with a sample in each row and NaN for a missing cell. Every column is a
        candidate. A frame's headings name the features, and an index of text names the samples.
    y
        Each sample's class, as whole numbers or text.
    max_features
        The most features in the panel. Without it, the training samples decide.
    method
        How to choose them.
    required, forbidden
        Features that the panel must or must not hold, by index or by name.
    evaluations
        The budget of each search.
    groups
        Samples of one group, such as a patient, are never split between training and testing. Nor are near copies, or
        samples of one name.
    independent
        Declares that no two samples belong together, however alike they are.
    batches
        Each sample's batch, site or cohort. Whole batches are then held out.
    covariates
        A frame or dict of numbers and categories that every model gets, and that do not count towards the panel.
    folds
        Your own outer folds: each sample's fold number, with a column for each repeat.
    fold_count, repeats
        The outer folds to draw instead: by default 10, drawn 3 times.
    permutations
        Redo the job on so many shuffles of the labels, for a p-value.
    sizes
        Redo the job at each of these panel sizes, for accuracy against size.
    baselines
        Whether to score the baselines on the same folds.
    counts
        Whether to take log counts per million first. Without it, that is done for evident sequencing counts.
    transform
        How each feature is scaled. A blend is half rank, half z-score.
    kernel, C, gamma
        The SVM's. C and gamma follow the panel's size unless they are given.
    seed
        One seed gives one result, on any number of threads, and the same as in C++ and the program.
    threads
        By default, one for each core.
    progress
        Called with the fraction of the work that is done.
    """
    if sum([batches is not None, folds is not None, fold_count is not None or repeats is not None]) > 1:
        raise ValueError("give only one of batches, folds, and fold_count with repeats: each makes the folds")
    require_same_order(X, y=y, groups=groups, batches=batches, folds=folds)
    data, classes = to_training_data(X, y, groups, independent, batches, covariates=covariates)
    names = feature_names(X)
    options = {
        "max_features": max_features,
        "method": method,
        "required": to_indices(required, "required", names),
        "forbidden": to_indices(forbidden, "forbidden", names),
        "evaluations": evaluations,
        "folds": None
        if folds is None
        else [to_labels(repeat, "folds") for repeat in np.atleast_2d(np.transpose(folds))],
        "fold_count": fold_count,
        "repeats": repeats,
        "permutations": permutations,
        "sizes": list(sizes),
        "baselines": baselines,
        "counts": counts,
        "transform": transform,
        "kernel": kernel,
        "C": C,
        "gamma": gamma,
        "seed": seed,
        "threads": threads,
        "progress": progress,
    }
    return _core.select_features(data, classes, options)
