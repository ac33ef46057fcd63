"""Times bitflock's readers against their peers on generated files, and prints a table.

usage: readers.py BENCH_READ csv|formats|large

  csv      a 500 x 50,000 CSV file, with short and with full-precision numbers, and the peak memory
  formats  every format at 30 x 500, 72 x 7,129, 5,000 x 50 and 50,000 x 20
  large    every format at 300 x 20,000 and 720 x 70,000; a peer is stopped at three times bitflock's time

Needs pandas, scikit-learn and SciPy; Weka joins in if Debian's package is installed. Times are CPU seconds, the
least of three runs for small files. The peers only parse: they neither transpose nor check anything.
"""

import itertools
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
from scipy.io import arff
from sklearn.datasets import load_svmlight_file

WEKA = Path("/usr/share/java/weka.jar")

Join = Callable[[list[str]], str]
Peer = Callable[[str, int, float | None], float]


class Cells:
    """Lines of random numbers. A pool of 400,000 cells or more is reused, so that writing a file takes little time."""

    def __init__(self, count: int, width: int, style: str) -> None:
        pool = np.random.default_rng(1).normal(0, 100, (min(count, 400_000 // width + 1), width))
        self.texts = [[style % value for value in row] for row in pool.tolist()]
        self.count = count
        sums = [math.fsum(map(float, row)) for row in self.texts]
        self.sum = math.fsum(itertools.islice(itertools.cycle(sums), count))

    def lines(self, join: Join) -> Iterator[tuple[int, str]]:
        return zip(range(self.count), itertools.cycle([join(row) for row in self.texts]))


def names(prefix: str, count: int, separator: str) -> str:
    return separator.join(f"{prefix}{i}" for i in range(count))


def write_csv(out: IO[str], cells: Cells, samples: int, features: int, separator: str = ",", mark: str = ".") -> None:
    out.write(f"class{separator}{names('g', features, separator)}\n")
    for i, line in cells.lines(lambda row: separator.join(row).replace(".", mark)):
        out.write(f"{'AB'[i % 2]}{separator}{line}\n")


def write_genes(out: IO[str], cells: Cells, start: str, join: Join = "\t".join) -> None:
    for i, line in cells.lines(join):
        out.write(f"{start.format(i)}\t{line}\n")


def write_tsv(out: IO[str], cells: Cells, samples: int, features: int) -> None:
    out.write("gene\t" + names("s", samples, "\t") + "\n")
    write_genes(out, cells, "g{}")


def write_gct(out: IO[str], cells: Cells, samples: int, features: int) -> None:
    out.write(f"#1.2\n{features}\t{samples}\nName\tDescription\t" + names("s", samples, "\t") + "\n")
    write_genes(out, cells, "g{}\ta gene")


def write_res(out: IO[str], cells: Cells, samples: int, features: int) -> None:
    out.write("Description\tAccession\t" + names("s", samples, "\t\t") + f"\t\n\tscans\n{features}\n")
    write_genes(out, cells, "a gene\tg{}", lambda row: "\t".join(f"{cell}\t{'AP'[cell > '3']}" for cell in row))


def write_geo(out: IO[str], cells: Cells, samples: int, features: int) -> None:
    out.write('!Series_title\t"T"\n!series_matrix_table_begin\nID_REF\t' + names("GSM", samples, "\t") + "\n")
    write_genes(out, cells, '"g{}"')
    out.write("!series_matrix_table_end\n")


def write_arff(out: IO[str], cells: Cells, samples: int, features: int, sparse: bool = False) -> None:
    out.write("@relation r\n" + "".join(f"@attribute g{j} numeric\n" for j in range(features)))
    out.write("@attribute class {A,B}\n@data\n")
    for i, line in cells.lines(lambda row: ",".join(f"{j} {cell}" if sparse else cell for j, cell in enumerate(row))):
        out.write(f"{{{line},{features} {'AB'[i % 2]}}}\n" if sparse else f"{line},{'AB'[i % 2]}\n")


def write_libsvm(out: IO[str], cells: Cells, samples: int, features: int) -> None:
    for i, line in cells.lines(lambda row: " ".join(f"{j + 1}:{cell}" for j, cell in enumerate(row))):
        out.write(f"{i % 2} {line}\n")


def python_peer(read: Callable[[str], object]) -> Peer:
    """A peer gives its time, or infinity if it passes the limit. It runs in a child, which a CPU timer can end."""

    def run(path: str, runs: int, limit: float | None) -> float:
        reading, writing = os.pipe()
        if os.fork() == 0:
            signal.setitimer(signal.ITIMER_PROF, limit or 0)
            times = []
            for _ in range(runs):
                start = time.process_time()
                read(path)
                times.append(time.process_time() - start)
            os.write(writing, str(min(times)).encode())
            os._exit(0)
        os.close(writing)
        status = os.waitstatus_to_exitcode(os.wait()[1])
        with os.fdopen(reading) as result:
            return math.inf if status == -signal.SIGPROF else float(result.read())

    return run


def weka_peer(path: str, runs: int, limit: float | None) -> float:
    """The JVM's start is not counted. The limit is on elapsed time, so it holds only on a quiet machine."""
    command: list[str | Path] = ["java", "-cp", WEKA, Path(__file__).with_name("WekaRead.java"), path, str(runs)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as java:
        assert java.stdout
        java.stdout.readline()
        try:
            java.wait(limit)
        except subprocess.TimeoutExpired:
            java.kill()
            return math.inf
        return float(java.stdout.readline())


def pandas_peer(**options: object) -> dict[str, Peer]:
    return {"pandas": python_peer(lambda path: pd.read_csv(path, **options))}


weka: dict[str, Peer] = {"Weka": weka_peer} if WEKA.exists() and shutil.which("java") else {}

# name: (writer, whether genes are in rows, peers)
FORMATS: dict[str, tuple[Callable[[IO[str], Cells, int, int], None], bool, dict[str, Peer]]] = {
    "CSV": (write_csv, False, pandas_peer()),
    "CSV, decimal commas": (partial(write_csv, separator=";", mark=","), False, pandas_peer(sep=";", decimal=",")),
    "TSV, genes in rows": (write_tsv, True, pandas_peer(sep="\t")),
    "GCT": (write_gct, True, pandas_peer(sep="\t", skiprows=2)),
    "RES": (write_res, True, pandas_peer(sep="\t", skiprows=3, header=None)),
    "GEO series matrix": (write_geo, True, pandas_peer(sep="\t", comment="!")),
    "ARFF": (write_arff, False, {"SciPy": python_peer(arff.loadarff), **weka}),
    "ARFF, sparse": (partial(write_arff, sparse=True), False, weka),
    "LIBSVM": (write_libsvm, False, {"scikit-learn": python_peer(load_svmlight_file)}),
}


def measure(
    program: str, name: str, samples: int, features: int, style: str = "%.6g", patience: int | None = None
) -> None:
    write, genes_in_rows, peers = FORMATS[name]
    if not peers:
        return
    cells = Cells(features, samples, style) if genes_in_rows else Cells(samples, features, style)
    runs = 3 if samples * features < 1e7 else 1
    with tempfile.NamedTemporaryFile("w") as out:
        write(out, cells, samples, features)
        out.flush()
        results = [subprocess.check_output([program, out.name]).split() for _ in range(runs)]
        seconds, peak, *shape, total = min([float(word) for word in result] for result in results)
        assert shape == [samples, features] and math.isclose(total, cells.sum, rel_tol=1e-7), f"{name} was misread"
        limit = patience and patience * seconds * runs
        best, peer = min((run(out.name, runs, limit), peer) for peer, run in peers.items())
    if limit and best == math.inf:
        versus = f"over {limit / runs:.2g} | over {patience}"
    else:
        versus = f"{best:.3g} | {best / seconds:.1f}"
    label = name + (", 17 digits" if style == "%.17g" else "")
    print(
        f"| {label} | {samples:,} x {features:,} | {seconds:.3g} | {peer} | {versus} | "
        f"{peak / (8 * samples * features):.2f} |",
        flush=True,
    )


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[2] not in ("csv", "formats", "large"):
        sys.exit(__doc__)
    program, suite = sys.argv[1:]
    print("| File | Samples x features | bitflock, s | Fastest peer | Peer, s | Times faster | Peak memory / matrix |")
    print("|---|---|---|---|---|---|---|")
    if suite == "csv":
        for style in ("%.6g", "%.17g"):
            measure(program, "CSV", 500, 50_000, style)
    elif suite == "formats":
        for shape in ((30, 500), (72, 7129), (5000, 50), (50_000, 20)):
            measure(program, "CSV", *shape, "%.17g")
            for name in FORMATS:
                measure(program, name, *shape)
    else:
        for (samples, features), name in itertools.product(((300, 20_000), (720, 70_000)), FORMATS):
            measure(program, name, samples, features, patience=3)


if __name__ == "__main__":
    main()
