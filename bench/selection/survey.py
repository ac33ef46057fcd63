"""Times select, compare and predict, in the library and in the program, beside scikit-learn, and prints a table.

usage: survey.py BIN_FOLDER golub | scaling | shapes [SAMPLESxFEATURESxCLASSES...]

  golub    the default job on the given folds against RFE(SVC(kernel="linear"), 10, step=0.01); needs BITFLOCK_DATA
  scaling  ten times the features, and two threads against one (the least wall times in 25 s of alternating runs)
  shapes   every job on simulated tables

Times are CPU seconds on one thread. In `shapes` the peer's time is that of one training fold times the number of
fits, with the faster of SVC and LinearSVC, and without Python's start-up. Needs pandas, scikit-learn and GNU time.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import RFE, SelectKBest, f_classif
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.svm import SVC, LinearSVC

warnings.simplefilter("ignore")
BIN = Path(sys.argv[1])
SHAPES = ["30x500x2", "72x7129x2", "720x70000x2", "5000x50x2", "50000x20x2", "300x20000x10"]


class Run(NamedTuple):
    cpu: float
    megabytes: float
    out: str


def once(*command: object) -> tuple[float, float, subprocess.CompletedProcess[str]]:
    first, start = getrusage(RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    wall, last = time.perf_counter() - start, getrusage(RUSAGE_CHILDREN)
    return last.ru_utime + last.ru_stime - first.ru_utime - first.ru_stime, wall, done


def run(program: str, *words: object, repeat: bool = True) -> Run:
    """The peak memory of one run under GNU time. As with `seconds`, a short job's time is the least of several."""
    cpu, _, done = once("/usr/bin/time", "-f", "%M", BIN / program, *words)
    times = [cpu]
    while repeat and sum(times) < 0.5:
        times.append(once(BIN / program, *words)[0])
    return Run(min(times), int(done.stderr.split()[-1]) / 1024, done.stdout)


def library(*words: object) -> Run:
    result = run("bench_pipeline", *words, repeat=False)
    return result._replace(cpu=float(result.out.split()[0]))


def seconds(job: Callable[[], object]) -> float:
    """The least of as many runs as fit in half a second."""
    times: list[float] = []
    while sum(times) < 0.5:
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def read(path: Path) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    table = pd.read_csv(path)
    return np.ascontiguousarray(table.iloc[:, 1:].to_numpy(float)), pd.factorize(table.iloc[:, 0])[0]


def write(folder: Path, shape: str) -> Path:
    path = folder / "table.csv"
    run("bench_pipeline", "write", path, *shape.split("x"), repeat=False)
    return path


def golub() -> None:
    folder = Path(os.environ["BITFLOCK_DATA"]) / "microarray"
    x, y = read(folder / "golub.csv")
    folds = pd.read_csv(folder / "golub.folds.csv").to_numpy()

    def peer() -> None:
        for test in (repeat == fold for repeat in folds.T for fold in np.unique(repeat)):
            model = make_pipeline(StandardScaler(), RFE(SVC(kernel="linear"), n_features_to_select=10, step=0.01))
            model.fit(x[~test], y[~test]).predict(x[test])

    theirs = seconds(peer)
    print(f"scikit-learn RFE: {theirs:.2f} s")
    for options in ([], ["--max-features", "10"]):
        ours = run("bitflock", "select", folder / "golub.csv", "--folds", folder / "golub.folds.csv", *options)
        print(
            f"bitflock select {' '.join(options)}: {ours.cpu:.2f} s, {ours.megabytes:.0f} MB, "
            f"{theirs / ours.cpu:.0f} times faster"
        )


def scaling(folder: Path) -> None:
    for small, large in (("72x7129x2", "72x71290x2"), ("300x2000x10", "300x20000x10"), ("5000x50x2", "5000x500x2")):
        few, many = (run("bitflock", "select", write(folder, shape), "--threads", 1) for shape in (small, large))
        print(
            f"{small} to {large}: {many.cpu / few.cpu:.1f} times the time, "
            f"{many.megabytes / few.megabytes:.1f} times the memory"
        )
    for shape in ("72x7129x2", "300x20000x10", "5000x50x2"):
        path = write(folder, shape)
        rounds: list[list[float]] = []
        while np.sum(rounds) < 25:
            rounds.append([once(BIN / "bitflock", "select", path, "--threads", n)[1] for n in (1, 2)])
        one, two = map(min, zip(*rounds))
        print(f"{shape}: {one:.3f} s on one thread, {two:.3f} s on two, {one / two:.2f} times as fast")


def survey(folder: Path, shape: str) -> None:
    path, model = write(folder, shape), folder / "model"
    reading = seconds(lambda: read(path))
    x, y = read(path)
    test = np.arange(len(y)) // (y.max() + 1) % 10 == 0
    train_x, train_y, test_x = x[~test], y[~test], x[test]

    def fold(*steps: BaseEstimator) -> float:
        return seconds(lambda: make_pipeline(StandardScaler(), *steps).fit(train_x, train_y).predict(test_x))

    def svms() -> list[BaseEstimator]:
        return [LinearSVC()] + ([SVC(kernel="linear")] if len(y) < 1000 else [])

    everything, svm = min(((fold(svm), svm) for svm in svms()), key=lambda pair: pair[0])
    ftest = min(fold(SelectKBest(f_classif, k=10), small) for small in svms())
    rfe = fold(RFE(svm, n_features_to_select=10, step=0.1))
    # With up to 50 features, ours drops one at a time.
    same_rfe = fold(RFE(svm, n_features_to_select=10, step=1)) if x.shape[1] <= 50 else rfe
    plain, ranked = (
        make_pipeline(SelectKBest(f_classif, k=10), scaler, LinearSVC()).fit(x, y)
        for scaler in (StandardScaler(), QuantileTransformer())
    )

    def predict_file() -> None:
        scores = ranked.decision_function(x).reshape(len(y), -1).T
        pd.DataFrame(dict([("class", ranked.predict(x)), *enumerate(scores)])).to_csv()

    common = ["--max-features", 10, "--threads", 1]
    for name, ours, peer, theirs in (
        ("f_statistics", library("f_statistics", path), "f_classif", seconds(lambda: f_classif(x, y))),
        ("select_features", library("auto", path), "RFE", 31 * rfe),
        ("select_features, rfe", library("rfe", path), "RFE", 31 * same_rfe),
        ("select_features, ftest, z-scores", library("ftest", path), "SelectKBest", 31 * ftest),
        (
            "bitflock select",
            run("bitflock", "select", path, "--model", model, *common),
            "read_csv, RFE, baselines",
            reading + 31 * rfe + 30 * (everything + ftest),
        ),
        ("compare", library("compare", path), "RFE, SelectKBest", 22 * (rfe + ftest)),
        (
            "bitflock compare",
            run("bitflock", "compare", path, "--methods", "auto,ftest", "--trials", 2, *common),
            "read_csv, RFE, SelectKBest",
            reading + 22 * (rfe + ftest),
        ),
        (
            "Model::predict",
            library("predict", path, "blend"),
            "QuantileTransformer, predict",
            seconds(lambda: ranked.predict(x)),
        ),
        (
            "Model::predict, z-scores",
            library("predict", path, "z-score"),
            "StandardScaler, predict",
            seconds(lambda: plain.predict(x)),
        ),
        (
            "bitflock predict",
            run("bitflock", "predict", model, path),
            "read_csv, predict, to_csv",
            reading + seconds(predict_file),
        ),
    ):
        print(
            f"| {shape} | {name} | {ours.cpu:.3g} | {ours.megabytes:.0f} | "
            f"{peer} | {theirs:.3g} | {theirs / ours.cpu:.1f} |",
            flush=True,
        )


with tempfile.TemporaryDirectory() as scratch:
    if sys.argv[2] == "golub":
        golub()
    elif sys.argv[2] == "scaling":
        scaling(Path(scratch))
    else:
        print("| Shape | Job | Seconds | Peak MB | Peer | Its seconds | Ratio |\n|---|---|---|---|---|---|---|")
        for each in sys.argv[3:] or SHAPES:
            survey(Path(scratch), each)
