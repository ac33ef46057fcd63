"""scikit-learn's side of bench_classifiers.

Usage: sklearn_peer.py FILE SAMPLES FEW CLASSIFIER,JOB,LIMIT...
Prints, for each job, the seconds and megabytes of the fastest estimator, or inf if all passed the limit.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import resource
import signal
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC, LinearSVC

warnings.simplefilter("ignore")
table = np.fromfile(sys.argv[1]).reshape(-1, int(sys.argv[2]))
x, y, folds = np.ascontiguousarray(table[:-2].T), table[-2].astype(int), table[-1].astype(int)
few = int(sys.argv[3])
ESTIMATORS = {
    "linear": [LinearSVC(), SVC(kernel="linear")],
    "rbf": [SVC(gamma="auto")],
    "bayes": [GaussianNB()],
}


def prepare(estimator: BaseEstimator, job: str) -> Callable[[], object]:
    if job == "fit":
        return lambda: estimator.fit(x, y)
    if job == "predict":
        estimator.fit(x[:few], y[:few])
        return lambda: estimator.predict(x)
    return lambda: [estimator.fit(x[folds != k], y[folds != k]).predict(x[folds == k]) for k in range(folds.max() + 1)]


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(estimator: BaseEstimator, job: str, limit: float) -> tuple[float, ...]:
    reader, writer = os.pipe()
    if os.fork() == 0:
        before = peak_megabytes()
        call = prepare(estimator, job)
        signal.setitimer(signal.ITIMER_PROF, limit + 0.02)  # the first call also warms up the interpreter
        times: list[float] = []
        while sum(times) < (1 if len(times) < 3 else 0.25):
            start = time.thread_time()
            call()
            times.append(time.thread_time() - start)
            signal.setitimer(signal.ITIMER_PROF, 0)
        os.write(writer, f"{min(times)} {peak_megabytes() - before}".encode())
        os._exit(0)
    os.close(writer)
    answer = os.read(reader, 100).split()
    os.close(reader)
    _, status = os.wait()
    if not answer and os.waitstatus_to_exitcode(status) != -signal.SIGPROF:
        sys.exit(f"{estimator} failed")
    return tuple(map(float, answer)) or (float("inf"), 0)


for request in sys.argv[4:]:
    classifier, job, limit = request.split(",")
    print(*min(measure(estimator, job, float(limit)) for estimator in ESTIMATORS[classifier]))
