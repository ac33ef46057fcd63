import os

import numpy as np
import pandas as pd
import pytest

os.environ["SCIPY_ARRAY_API"] = "1"  # without it, check_estimator skips a check


@pytest.fixture
def study():
    """60 samples of 80 genes, of which g3 and g17 tell the classes."""
    rng = np.random.default_rng(0)
    ill = np.arange(60) % 3 == 0
    cells = rng.normal(8, 1, size=(60, 80))
    cells[:, [3, 17]] += 2.5 * ill[:, None]
    X = pd.DataFrame(cells, columns=[f"g{j}" for j in range(80)], index=[f"s{i}" for i in range(60)])
    return X, pd.Series(np.where(ill, "ill", "well"), index=X.index, name="class")


@pytest.fixture
def patients():
    """Noise in which the three samples of a patient resemble each other, and share a class."""
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), 3)
    return rng.normal(size=(30, 200))[groups] + rng.normal(0, 0.5, size=(90, 200)), groups % 2, groups
