"""Times each option of a study beside the plain job, in CPU seconds on one thread, reading included.

usage: additions.py BIN_FOLDER [SAMPLESxFEATURES...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

BIN = Path(sys.argv[1]).resolve()


def seconds(folder: Path, words: str) -> float:
    """The least of as many runs as fit in a second."""
    times: list[float] = []
    while sum(times) < 1:
        before = sum(getrusage(RUSAGE_CHILDREN)[:2])
        subprocess.run([BIN / "bitflock", *words.split()], cwd=folder, capture_output=True, check=True)
        times.append(sum(getrusage(RUSAGE_CHILDREN)[:2]) - before)
    return min(times)


def write_study(folder: Path, shape: str) -> None:
    """A simulated table, with a site, a sex and an age for each sample."""
    subprocess.run([BIN / "bench_pipeline", "write", folder / "bare.csv", *shape.split("x"), "2"], check=True)
    with (folder / "bare.csv").open() as bare, (folder / "study.csv").open("w") as study:
        study.write(f"site,sex,{bare.readline().rstrip()},age\n")
        for i, line in enumerate(bare):
            study.write(f"site {i // 2 % 10},{'FMMFM'[i % 5]},{line.rstrip()},{40 + i * 7 % 31}\n")


SELECT = "select study.csv --threads 1 --max-features 10"
JOBS = {
    f"{SELECT} --repeats 1 --model m": [
        f"{SELECT} --repeats 1 --classes c0,c1 --where sex=M",
        f"{SELECT} --batch site",
        f"{SELECT} --repeats 1 --covariates age,sex",
        f"{SELECT} --repeats 1 --json out.json --report out.html",
    ],
    "predict m study.csv": [
        "predict m study.csv --align",
        "predict m study.csv --report out.html",
        "inspect m --json -",
    ],
}

with tempfile.TemporaryDirectory() as scratch:
    for shape in sys.argv[2:] or ["72x7129", "720x70000"]:
        write_study(Path(scratch), shape)
        for plain, additions in JOBS.items():
            base = seconds(Path(scratch), plain)
            print(f"{shape}: {plain}: {base:.3f} s", flush=True)
            for addition in additions:
                print(f"  {addition}: {seconds(Path(scratch), addition) / base:.2f} times that", flush=True)
