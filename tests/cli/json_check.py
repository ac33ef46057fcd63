"""Recomputes the program's figures from its JSON alone, with scikit-learn and with the example script.

usage: json_check.py PROGRAM
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import numpy as np
    from sklearn import metrics
    from sklearn.calibration import calibration_curve
except ImportError:
    print("skipped: scikit-learn is not installed")
    sys.exit(4)

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[2] / "examples" / "cli"))
from predict_from_json import probabilities  # noqa: E402


def run(*arguments):
    return json.loads(subprocess.run([sys.argv[1], *arguments, "--json", "-"], capture_output=True, check=True).stdout)


def write_study(path, classes, samples, seed):
    random = np.random.default_rng(seed)
    labels = np.arange(samples) % classes
    x = np.exp((random.normal(size=(samples, 12)) + 0.9 * (np.arange(12) % classes == labels[:, None])) / 2).round(2)
    x[0, :3] = np.nan
    names = [f"g{j}" for j in range(12)]
    rows = [f"c{label}," + ",".join(map(str, row)) for label, row in zip(labels, x)]
    path.write_text("\n".join(["class," + ",".join(names), *rows]) + "\n")
    return [dict(zip(names, row)) for row in x]


def check_figures(figures, truth, predicted):
    names = list(figures["classes"])
    p = np.array([[row[name] for name in names] for row in predicted])
    errors = ((p - (np.array(truth)[:, None] == names)) ** 2).sum(axis=1)
    same = np.testing.assert_allclose
    for name, curves in figures["curves"].items():
        y, score = np.array(truth) == name, p[:, names.index(name)]
        false_positives, true_positives, _ = metrics.roc_curve(y, score, drop_intermediate=False)
        precision, recall, _ = metrics.precision_recall_curve(y, score)
        observed, mean = calibration_curve(y, score, n_bins=10)
        same(curves["auc"], metrics.roc_auc_score(y, score))
        same(curves["average_precision"], metrics.average_precision_score(y, score))
        same(
            [curves["roc"]["false_positive_rate"], curves["roc"]["true_positive_rate"]],
            [false_positives[1:], true_positives[1:]],
        )
        same(
            [curves["precision_recall"]["precision"], curves["precision_recall"]["recall"]],
            [precision[-2::-1], recall[-2::-1]],
        )
        same([curves["calibration"]["observed"], curves["calibration"]["predicted"]], [observed, mean])
        if len(names) == 2:
            same([figures["auc"], figures["brier"]], [curves["auc"], metrics.brier_score_loss(y, score)])
    assert len(figures["curves"]) == (1 if len(names) == 2 else len(names))
    same(figures["brier"], errors.mean() / (2 if len(names) == 2 else 1))


with tempfile.TemporaryDirectory() as folder:
    train, test, model = (Path(folder) / name for name in ("train.csv", "test.csv", "model"))
    for classes, transform in (2, "blend"), (2, "z-score"), (4, "blend"), (5, "rank"):
        write_study(train, classes, 60, seed=1)
        samples = write_study(test, classes, 200, seed=2)
        selected = run(
            "select", train, "--model", model, "--max-features", "6", "--transform", transform, "--method", "ftest"
        )
        pooled = [(row["class"], p) for row in selected["predictions"] for p in row["probabilities"]]
        check_figures(selected["held_out"], *zip(*pooled))

        predicted = run("predict", model, test)
        rows = predicted["predictions"]
        check_figures(predicted["metrics"], [row["class"] for row in rows], [row["probabilities"] for row in rows])
        written = run("inspect", model)
        by_script = [probabilities(written, sample) for sample in samples]
        np.testing.assert_allclose(by_script, [list(row["probabilities"].values()) for row in rows], atol=1e-9)
print("4 passed, 0 failed")
