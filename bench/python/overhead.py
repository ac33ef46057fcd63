"""What Python adds to the library's time: for each call of a fitness, and for select_features.

usage: python bench/python/overhead.py [path/to/bench_python_library]
"""

import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator

import numpy as np

import bitflock

ROUNDS = 3


def time_a_call(bits: int, engine: str) -> None:
    """The whole search's time for each evaluation, so with the engine's own work, less that of a plain call."""
    scores: Iterator[float] = iter(np.random.default_rng(0).random(10**6).tolist())

    def fitness(mask: object) -> float:
        return next(scores)

    own = min(timeit.repeat("f(None)", globals={"f": fitness}, number=50_000, repeat=ROUNDS)) / 50_000
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        result = bitflock.maximize(fitness, bits, engine=engine, evaluations=50_000)  # type: ignore[arg-type]
        times.append((time.perf_counter() - start) / result.evaluations)
    print(f"{bits} bits, {engine}: {1e6 * (min(times) - own):.2f} us more than Python's own call")


def time_a_selection(library: str, samples: int, features: int) -> None:
    """Python's time includes taking the array, and the library's starts with its Dataset made."""
    y = np.arange(samples) % 2
    X = np.random.default_rng(0).normal(size=(samples, features))
    X[:, :20] += 0.7 * y[:, None]
    ours, theirs = [], []
    with tempfile.NamedTemporaryFile() as cells:
        cells.write(X.tobytes(order="F"))
        cells.flush()
        for _ in range(ROUNDS):
            output = subprocess.check_output([library, cells.name, str(samples), str(features)])
            seconds, *answer = map(float, output.split())
            theirs.append(seconds)
            start = time.perf_counter()
            found = bitflock.select_features(X, y, max_features=10, threads=1)
            ours.append(time.perf_counter() - start)
            if answer != [found.held_out.balanced_accuracy, found.held_out.brier, *(f.index for f in found.features)]:
                sys.exit("Python and the library disagree")
    print(
        f"{samples} x {features}: {min(ours):.3f} s, library {min(theirs):.3f} s, ratio {min(ours) / min(theirs):.2f}"
    )


if __name__ == "__main__":
    for bits in (100, 1000):
        for engine in ("geometric", "random"):
            time_a_call(bits, engine)
    for library in sys.argv[1:]:
        for samples, features in ((40, 500), (100, 10_000), (400, 20_000)):
            time_a_selection(library, samples, features)
