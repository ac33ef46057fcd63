"""mRMR by F statistic and correlation in NumPy, as the peer of `bench_filters survey`.

usage: mrmr.py FILE SAMPLES CLASSES COUNT     FILE holds doubles, a feature at a time; sample i has class i % CLASSES
"""

import os
import sys
import time

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
import numpy as np
from numpy.typing import NDArray


def mrmr(x: NDArray[np.float64], members: NDArray[np.float64], count: int) -> list[int]:
    classes, samples = members.shape
    centred = x - x.mean(axis=1, keepdims=True)
    total = np.einsum("ij,ij->i", centred, centred)
    between = ((centred @ members.T) ** 2 / members.sum(axis=1)).sum(axis=1)
    f = between / (classes - 1) / ((total - between) / (samples - classes))
    length = np.sqrt(total)
    ranking = [int(f.argmax())]
    redundancy = np.zeros(len(x))
    while len(ranking) < count:
        redundancy += np.abs(centred @ centred[ranking[-1]]) / (length * length[ranking[-1]])
        score = f / np.maximum(redundancy / len(ranking), 1e-3)
        score[ranking] = -np.inf
        ranking.append(int(score.argmax()))
    return ranking


samples, classes, count = map(int, sys.argv[2:])
x = np.fromfile(sys.argv[1]).reshape(-1, samples)
members = (np.arange(samples) % classes == np.arange(classes)[:, None]).astype(float)
seconds = []
for _ in range(5):
    start = time.perf_counter()
    ranking = mrmr(x, members, count)
    seconds.append(time.perf_counter() - start)
print("Selected attributes:", *ranking)
print("Seconds:", min(seconds))
