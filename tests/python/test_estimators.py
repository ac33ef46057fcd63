import pickle

import numpy as np
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import bitflock
from bitflock import PanelClassifier, PanelSelector


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("estimator", [PanelSelector(), PanelClassifier()], ids=repr)
def test_every_check_of_scikit_learn_passes(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] != "passed"] == []
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("size", [None, 6])
def test_both_choose_the_panel_of_select_features(patients, size):
    X, y, groups = patients
    selection = bitflock.select_features(X, y, max_features=size, groups=groups, seed=5, repeats=1)
    selector = PanelSelector(size, random_state=5).fit(X, y, groups)
    assert np.array_equal(selector.transform(X), X[:, [feature.index for feature in selection.features]])
    classifier = PanelClassifier(size, random_state=5, repeats=1).fit(X, y, groups)
    assert classifier.selection_.features == selection.features
    assert np.array_equal(classifier.predict(X), selection.model.predict(X))


def test_a_pipeline_keeps_names_and_pickles(study):
    X, y = study
    pipeline = make_pipeline(PanelSelector(max_features=2), LogisticRegression()).set_output(transform="pandas")
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(X, y)))
    assert pipeline[-1].feature_names_in_.tolist() == ["g3", "g17"]
    assert pipeline.score(X, y) > 0.9


def test_the_likeliest_class_is_the_predicted_one_even_if_it_is_rare():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [160, 30, 10])
    X = rng.normal(size=(200, 4)) + y[:, None]
    classifier = PanelClassifier(2, repeats=1, evaluations=200).fit(X, y)
    assert np.array_equal(classifier.predict_proba(X).argmax(axis=1), classifier.predict(X))


def test_a_sample_without_a_call_is_masked_and_another_scale_is_refused(study):
    X, y = study
    classifier = PanelClassifier(2, repeats=1, evaluations=200).fit(X, y)
    calls = classifier.predict(X)
    assert type(calls) is np.ndarray
    with pytest.raises(bitflock.DataError, match="scale"):
        classifier.predict(2**X)
    X.iloc[0], X.iloc[1] = np.nan, 1000
    with pytest.warns(bitflock.NoCallWarning, match="2 of 60"):
        assert classifier.predict(X).tolist() == [None, None, *calls[2:]]
        assert classifier.score(X, y) == (y == ["ill", "ill", *calls[2:]]).mean()
        assert (classifier.predict_proba(X)[:2] == 0.5).all()
        assert (classifier.decision_function(X)[:2] == 0).all()


def test_an_outlying_sample_does_not_end_a_search(study):
    X, y = study
    X.iloc[0] = 1000
    scoring = ["accuracy", "balanced_accuracy", "f1", "roc_auc", "neg_log_loss"]
    search = GridSearchCV(
        PanelClassifier(repeats=1, evaluations=200), {"max_features": [1, 2]}, scoring=scoring, refit="f1", cv=3
    )
    with pytest.warns(bitflock.NoCallWarning):
        search.fit(X, y == "ill")
    assert all(np.isfinite(search.cv_results_[f"mean_test_{name}"]).all() for name in scoring)
    assert search.best_score_ > 0.7


def test_routed_groups_reach_the_classifier(study):
    X, y = study
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(PanelClassifier(repeats=1, evaluations=200), {"max_features": [2]}, cv=GroupKFold(2))
        search.fit(X, y, groups=np.arange(60) // 2)
    assert (np.ptp(search.best_estimator_.selection_.folds.reshape(30, 2), axis=1) == 0).all()
