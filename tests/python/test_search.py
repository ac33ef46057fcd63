import itertools
import math
import pickle
import signal
import subprocess
import sys
from typing import get_args, get_type_hints

import numpy as np
import pytest

import bitflock

WEIGHTS = np.random.default_rng(0).normal(size=40)
PROFITS, COSTS = np.random.default_rng(1).integers(1, 50, size=(2, 12))
EVERY_MASK = np.array(list(itertools.product([False, True], repeat=12)))
ENGINES = get_args(get_type_hints(bitflock.OptimizeOptions)["engine"])


def linear(mask):
    return WEIGHTS[mask].sum()


def test_both_directions_reach_the_optimum():
    assert np.array_equal(bitflock.maximize(linear, 40).best, WEIGHTS > 0)
    result = bitflock.minimize(linear, 40)
    assert np.array_equal(result.best, WEIGHTS < 0)
    assert result.score == linear(result.best) == result.history[-1]
    assert pickle.loads(pickle.dumps(result)).score == result.score


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_keeps_to_the_space_and_the_budget(engine):
    seen = []
    space = {"min_size": 2, "max_size": 5, "required": np.array([1]), "forbidden": {2, 3}}
    result = bitflock.maximize(lambda m: seen.append(m) or linear(m), 40, engine=engine, evaluations=100, **space)
    assert result.evaluations == len(seen) <= 100
    assert result.score == max(map(linear, seen))
    assert all(m.dtype == bool and 2 <= m.sum() <= 5 and m[1] and not m[2:4].any() for m in seen)


def test_one_bit_of_each_group_is_set():
    best = bitflock.maximize(linear, 40, one_of=np.arange(40).reshape(4, 10)).best
    assert np.array_equal(best.reshape(4, 10).nonzero()[1], WEIGHTS.reshape(4, 10).argmax(axis=1))


def test_batches_threads_and_a_fitness_that_changes_its_mask_give_one_course():
    def destructive(mask):
        score = linear(mask)
        mask[:] = False
        return score

    history = bitflock.maximize(linear, 40, seed=3).history
    for f, more in [(lambda rows: map(linear, rows), {"batch": np.True_}), (linear, {"threads": 3}), (destructive, {})]:
        assert np.array_equal(bitflock.maximize(f, 40, seed=3, **more).history, history)
    assert not np.array_equal(bitflock.maximize(linear, 40, seed=4).history, history)


def test_engine_options_reach_the_engine():
    shapes = []
    options = {"engine": "random", "engine_options": {"batch_size": 7}, "iterations": 2}
    bitflock.maximize(lambda rows: shapes.append(rows.shape) or rows @ WEIGHTS, 40, batch=True, **options)
    assert shapes == [(7, 40), (7, 40)]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"iterations": 3}, "iterations"),
        ({"evaluations": 50}, "evaluations"),
        ({"patience": 2}, "stalled"),
        ({"target": 1}, "target"),
        ({"seconds": 1e-9}, "time"),
        ({"observer": lambda progress: np.bool_(progress.iterations < 2)}, "observer"),
    ],
)
def test_stop_rules(rule, reason):
    assert bitflock.maximize(linear, 40, **rule).stop_reason == reason


def test_nan_marks_an_invalid_mask():
    result = bitflock.maximize(lambda m: math.nan if m[0] else m.sum(), 4)
    assert result.best.tolist() == [False, True, True, True]
    assert result.invalid > 0


def test_starting_masks_and_known_scores_are_used():
    optimum = WEIGHTS > 0
    assert bitflock.maximize(linear, 40, starting_masks=[optimum.tolist()], iterations=1).score == linear(optimum)
    assert bitflock.maximize(linear, 40, known_scores=[(optimum, 99.0)], iterations=1).score == 99


def test_a_noisy_score_comes_with_its_error():
    rng = np.random.default_rng(0)
    result = bitflock.maximize(lambda m: m.sum() + rng.normal(), 20, noisy=True)
    assert abs(result.score - result.best.sum()) < 4 * result.standard_error


def test_best_by_size():
    found = bitflock.maximize(linear, 40, min_size=1, max_size=3, best_by_size=True).best_by_size
    assert [score for _, score in found] == pytest.approx(np.sort(WEIGHTS)[::-1].cumsum()[:3])


def test_a_knapsack_agrees_with_brute_force():
    best = (EVERY_MASK @ PROFITS)[EVERY_MASK @ COSTS <= 100].max()
    assert bitflock.maximize(lambda m: (m @ PROFITS, max(0, m @ COSTS - 100)), 12, constrained=True).score == best

    def by_rows(rows):
        return np.column_stack([rows @ PROFITS, np.maximum(0, rows @ COSTS - 100)])

    assert bitflock.maximize(by_rows, 12, constrained=True, batch=True).score == best


def test_a_repaired_mask_is_the_one_reported():
    def repairing(mask):
        mask[0] = False
        return mask.sum(), 0, mask

    assert bitflock.maximize(repairing, 4, constrained=True).best.tolist() == [False, True, True, True]


def test_no_feasible_mask_is_an_error_with_the_nearest():
    with pytest.raises(bitflock.NoFeasibleMask, match=r"^no feasible mask") as raised:
        bitflock.maximize(lambda m: (0, 7 - m.sum()), 6, constrained=True)
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.nearest.all()
    assert error.violation == 1


def test_pareto_agrees_with_brute_force():
    every = np.column_stack([EVERY_MASK @ PROFITS, -(EVERY_MASK @ COSTS)])
    front = {tuple(p) for p in every if not ((every >= p).all(axis=1) & (every != p).any(axis=1)).any()}
    result = bitflock.pareto(lambda m: (m @ PROFITS, -(m @ COSTS)), 12, evaluations=4000)
    assert {point.scores for point in result.points} == front
    assert all(scores[0] == mask @ PROFITS for mask, scores in result.points)
    assert len(bitflock.pareto(lambda rows: rows[:, :3] * 1.0, 5, objectives=3, batch=True).points) == 1


@pytest.mark.parametrize("options", [{}, {"batch": True}, {"threads": 2}, {"threads": 2, "in_flight": 4}])
def test_the_very_exception_reaches_the_caller(options):
    error = KeyError("mine")

    def failing(_):
        raise error

    with pytest.raises(KeyError) as raised:
        bitflock.maximize(failing, 40, **options)
    assert raised.value is error


def test_an_interrupted_run_resumes_from_its_checkpoint(tmp_path):
    calls = itertools.count()

    def interrupted(mask):
        if next(calls) == 200:
            raise KeyboardInterrupt
        return linear(mask)

    with pytest.raises(KeyboardInterrupt):
        bitflock.maximize(interrupted, 40, checkpoint=tmp_path / "run")
    assert (tmp_path / "run").exists()
    resumed = bitflock.maximize(linear, 40, checkpoint=tmp_path / "run")
    assert np.array_equal(resumed.history, bitflock.maximize(linear, 40).history)


@pytest.mark.parametrize(
    "call",
    [
        "maximize(len, 5000, seconds=600, observer=ready)",
        "maximize(len, 5000, seconds=600, threads=2, in_flight=4, observer=ready)",
        "select_features(np.random.rand(40, 50), [0, 1] * 20, permutations=10**6, progress=ready)",
    ],
)
def test_ctrl_c_stops_a_run(call):
    # Neither len nor print runs any Python code, which would see to the signal by itself.
    program = (
        "import functools, signal, numpy as np, bitflock; signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"ready = functools.partial(print, flush=True); bitflock.{call}"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]
        finally:
            child.kill()


@pytest.mark.parametrize(
    ("f", "options", "error", "message"),
    [
        (linear, {"evaluation": 5}, TypeError, "no option 'evaluation'"),
        (linear, {"evaluations": -1}, TypeError, "evaluations cannot be -1"),
        (linear, {"max_size": 2.5}, TypeError, "max_size cannot be 2.5"),
        (linear, {"max_size": np.float32(2.5)}, TypeError, "max_size cannot be 2.5"),
        (linear, {"min_size": 3, "max_size": 2}, ValueError, "min_size exceeds"),
        (linear, {"required": WEIGHTS > 0}, TypeError, "required must hold indices"),
        (linear, {"starting_masks": [[0, 1]]}, TypeError, "a bool for each bit"),
        (linear, {"starting_masks": [[True]]}, ValueError, "1 bools"),
        (linear, {"engine": "swarm"}, ValueError, "not one of " + " ".join(ENGINES)),
        (linear, {"engine_options": {"clans": 2}}, TypeError, "no engine option 'clans'"),
        (linear, {"engine": "binary", "constrained": True}, ValueError, "default engine"),
        (linear, {"constrained": True}, TypeError, "value, violation"),
        (lambda m: (1, 0), {}, TypeError, "constrained=True"),
        (lambda m: None, {}, TypeError, "gave None"),
        (lambda m: "3", {}, TypeError, "gave '3'"),
        (np.sum, {"batch": True}, TypeError, "each row"),
        (lambda rows: [1], {"batch": True}, ValueError, "1 scores"),
    ],
)
def test_a_mistake_is_named(f, options, error, message):
    with pytest.raises(error, match=message):
        bitflock.maximize(f, 40, **options)


def test_pareto_names_a_wrong_number_of_objectives():
    with pytest.raises(TypeError, match="objectives=2"):
        bitflock.pareto(lambda m: (1, 2, 3), 5)
