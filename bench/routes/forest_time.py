"""Times the default job beside scikit-learn's random-forest selection, on each table of BITFLOCK_DATA/wide.

usage: forest_time.py BIN_FOLDER [TABLE...]

Times are CPU seconds on one thread, on the tables' own folds, without reading the file. The peer grows 200 trees in
each fold and only ranks the features. Our job also chooses the size, predicts, runs its baselines and fits a model.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier


def forest_seconds(path: Path) -> float:
    table = pd.read_csv(path)
    cells = table.iloc[:, 1:]
    x, y = cells.fillna(cells.median()).to_numpy(np.float32), pd.factorize(table.iloc[:, 0])[0]
    folds = pd.read_csv(path.with_suffix(".folds.csv")).to_numpy()
    start = time.process_time()
    for train in (repeat != fold for repeat in folds.T for fold in np.unique(repeat)):
        forest = RandomForestClassifier(200, class_weight="balanced", random_state=0).fit(x[train], y[train])
        np.argsort(forest.feature_importances_)
    return time.process_time() - start


def main(programs: Path, names: list[str]) -> None:
    folder = Path(os.environ["BITFLOCK_DATA"]) / "wide"
    ratios = []
    print("| Table | Default job, s | Forest, s | Ratio |\n|---|--:|--:|--:|")
    for name in names or sorted(path.name.removesuffix(".folds.csv") for path in folder.glob("*.folds.csv")):
        path = folder / f"{name}.csv"
        ours = float(subprocess.check_output([programs / "bench_routes", "time", path]))
        theirs = forest_seconds(path)
        ratios.append(ours / theirs)
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ratios[-1]:.2f} |", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.3f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
