import json
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import bitflock

ROOT = Path(__file__).parents[2]
QUICK = {"max_features": 2, "repeats": 1, "evaluations": 200}


def program(*arguments):
    if "BITFLOCK_PROGRAM" not in os.environ:
        pytest.skip("BITFLOCK_PROGRAM does not name the program")
    return subprocess.run(
        [os.environ["BITFLOCK_PROGRAM"], *map(str, arguments)], check=True, capture_output=True
    ).stdout


def test_the_panel_is_found_and_scikit_learn_agrees_with_its_figures(study):
    X, y = study
    selection = bitflock.select_features(X, y, max_features=2, evaluations=200)
    assert [(f.index, f.name, f.highest_in) for f in selection.features] == [(3, "g3", "ill"), (17, "g17", "ill")]
    held_out, truth = selection.held_out, np.tile(y, 3)
    assert held_out.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(truth, held_out.predictions.ravel())
    )
    assert np.array_equal(held_out.confusion, metrics.confusion_matrix(truth, held_out.predictions.ravel()))
    assert held_out.auc == pytest.approx(metrics.roc_auc_score(truth, held_out.probabilities[:, :, 1].ravel()))
    assert selection.baselines["majority"].balanced_accuracy == 0.5
    again = bitflock.select_features(X, y, max_features=2, evaluations=200, folds=selection.folds, threads=1)
    assert np.array_equal(again.held_out.probabilities, held_out.probabilities)


@pytest.mark.parametrize("size", [None, 5])
def test_the_program_gives_the_same_panel_figures_and_model(study, tmp_path, size):
    X, y = study
    X.join(y).to_csv(table := tmp_path / "study.csv", index_label="sample")
    limit = ["--max-features", size] if size else []
    theirs = json.loads(program("select", table, *limit, "--seed", 7, "--json", "-", "--model", tmp_path / "theirs"))
    ours = bitflock.select_features(X, y, max_features=size, seed=7)
    assert [f.name for f in ours.features] == [f["name"] for f in theirs["features"]]
    assert ours.stability == pytest.approx(theirs["stability"], abs=1e-9)
    for figure in ["accuracy", "balanced_accuracy", "auc", "brier"]:
        assert getattr(ours.held_out, figure) == pytest.approx(theirs["held_out"][figure], abs=1e-9)
    loaded = bitflock.Model.load(tmp_path / "theirs")
    assert loaded.predict_in_full(X).probabilities == pytest.approx(ours.model.predict_in_full(X).probabilities)
    ours.model.save(tmp_path / "ours")
    assert program("predict", tmp_path / "ours", table, "--csv", "-") == program(
        "predict", tmp_path / "theirs", table, "--csv", "-"
    )


def test_any_layout_of_the_cells_gives_one_result(study):
    X, y = study
    cells = X.to_numpy()
    layouts = [X, X.astype("Float64"), cells.tolist(), np.ascontiguousarray(cells), cells[::-1].copy()[::-1]]
    assert len({bitflock.select_features(layout, y, **QUICK).held_out.brier for layout in layouts}) == 1


@pytest.mark.parametrize("classes", [[2, 10], [-1.0, 1.0], [False, True], ["10", "2"], ["z", "é"]])
def test_labels_come_back_as_they_were_given(study, classes):
    X, y = study
    labels = np.array(classes)[(y == "ill").astype(int)]
    model = pickle.loads(pickle.dumps(bitflock.select_features(X, labels, **QUICK))).model
    assert model.classes.tolist() == classes
    assert (model.predict(X) == labels).mean() > 0.9


def test_groups_and_repeated_sample_names_stay_in_one_fold(patients):
    X, y, groups = patients
    named = pd.DataFrame(X, index=[f"patient {g}" for g in groups])
    for selection in [
        bitflock.select_features(X, y, groups=groups, **QUICK),
        bitflock.select_features(named, y, **QUICK),
    ]:
        assert (np.ptp(selection.folds.reshape(30, 3), axis=1) == 0).all()
    assert np.ptp(bitflock.select_features(named, y, independent=True, **QUICK).folds.reshape(30, 3), axis=1).any()
    with pytest.raises(bitflock.DataError, match=r"split group .* independent=True"):
        bitflock.select_features(X, y, groups=groups, folds=np.arange(90) % 5)


def test_batches_are_held_out_and_covariates_are_given_to_the_model(study):
    X, y = study
    covariates = pd.DataFrame({"age": np.linspace(20, 80, 60), "sex": ["f", "m", None, "m"] * 15}, index=X.index)
    sites = np.arange(60) // 20
    selection = bitflock.select_features(X, y, max_features=2, evaluations=200, batches=sites, covariates=covariates)
    assert np.array_equal(selection.folds[:, 0], sites)
    assert selection.baselines["covariates"].balanced_accuracy < selection.held_out.balanced_accuracy
    assert selection.model.inputs[:3] == ["g3", "g17", "age"]
    assert (selection.model.predict(X, covariates=covariates) == y.to_numpy()).mean() > 0.9
    with pytest.raises(bitflock.DataError, match="age"):
        selection.model.predict(X)


def test_limits_sizes_and_permutations(study):
    selection = bitflock.select_features(*study, required=["g5"], forbidden=[3], sizes=[1], permutations=3, **QUICK)
    assert [f.name for f in selection.features] == ["g5", "g17"]
    assert selection.by_size[1].balanced_accuracy < selection.held_out.balanced_accuracy
    assert selection.p_value == 0.25


def test_a_model_matches_by_name_and_withholds_what_it_cannot_know(study):
    X, y = study
    model = bitflock.select_features(X, y, **QUICK).model
    calls = model.predict(X).tolist()
    assert model.predict(X.iloc[:, ::-1]).tolist() == calls
    with pytest.raises(bitflock.DataError, match="g17"):
        model.predict(X.drop(columns="g17"))
    with pytest.raises(bitflock.DataError, match=r"scale.*align=True"):
        model.predict(2**X)
    assert (model.predict(3 * X + 5, align=True) == calls).mean() > 0.95
    X.iloc[0], X.iloc[1] = np.nan, 1000
    predictions = model.predict_in_full(X)
    assert predictions.classes.tolist() == [None, None, *calls[2:]]
    assert np.isnan(predictions.probabilities[:2]).all()
    assert all(predictions.withheld[:2])


def test_model_files(tmp_path):
    assert len(bitflock.Model.load(ROOT / "tests/stored/format1_linear.model").classes) >= 2
    (tmp_path / "damaged").write_bytes(b"\xff\xfe no model")
    with pytest.raises(bitflock.DataError, match="damaged"):
        bitflock.Model.load(tmp_path / "damaged")
    with pytest.raises(FileNotFoundError):
        bitflock.Model.load(ROOT / "tests/stored/format1_linear.model").save(tmp_path / "no folder" / "model")


def test_other_threads_run_meanwhile(study):
    started, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: started.wait() and ran.set())
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a release of the GIL lets the other thread in
    try:
        bitflock.select_features(*study, max_features=5, threads=1, progress=lambda _: started.set())
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        started.set()
        other.join()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X.join(y), y), "column 'class'"),
        (lambda X, y: (X.T, y), "60 labels for 80 samples"),
        (lambda X, y: (X["g0"], y), "shape"),
        (lambda X, y: (X.assign(g1=np.inf), y), "infinite"),
        (lambda X, y: (X, y.sort_values()), "another order"),
        (lambda X, y: (X, y.mask(y.index == "s4")), "missing in row 4"),
        (lambda X, y: (X, X["g0"]), "continuous"),
        (lambda X, y: (X, ["ill"] * 60), "two classes"),
    ],
)
def test_bad_data_is_named(study, change, message):
    with pytest.raises(bitflock.DataError, match=message):
        bitflock.select_features(*change(*study))
