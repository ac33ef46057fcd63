"""Searches over bit strings with a Python function as the fitness."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _core
from ._inputs import to_indices
from ._results import Floats, Mask, ParetoResult, Progress, Result

Fitness = Callable[[Mask], Any]


class SearchOptions(TypedDict, total=False):
    """The keywords of `maximize`, `minimize` and `pareto`. The run ends when any given stop rule is met."""

    min_size: int
    """The fewest set bits."""
    max_size: int | None
    """The most set bits."""
    required: Iterable[int]
    """Indices of bits that are always set."""
    forbidden: Iterable[int]
    """Indices of bits that are never set."""
    one_of: Iterable[Iterable[int]]
    """Groups of indices. Exactly one bit of each is set, and does not count towards the size."""
    prior: Sequence[float] | Floats
    """A weight for each bit: how readily it is tried."""

    evaluations: int | None
    """Stop after scoring so many masks."""
    iterations: int | None
    """Stop after so many iterations."""
    patience: int | None
    """Stop after so many iterations in a row without a better score."""
    target: float | None
    """Stop at a score that is this good."""
    seconds: float | None
    """Stop after this time, which is checked between iterations."""

    seed: int
    """One seed gives one result, on any number of threads."""
    batch: bool
    """The fitness gets a two-dimensional array, a mask in each row, and returns an answer for each."""
    threads: int
    """For a fitness that releases the GIL; 0 means one for each core."""
    in_flight: int
    """The most calls under way at once, so that a slow call does not hold up the other threads."""
    starting_masks: Iterable[ArrayLike]
    """Masks to search from."""
    observer: Callable[[Progress], bool | None]
    """Called after each iteration. It stops the run by returning False."""
    checkpoint: str | PathLike[str]
    """A file that the run is saved to, and resumes from if it exists."""
    cache_size: int
    """How many scores are remembered."""


class OptimizeOptions(SearchOptions, total=False):
    """The further keywords of `maximize` and `minimize`."""

    constrained: bool
    """The fitness returns (value, violation) or (value, violation, repaired mask). A feasible mask's violation is 0."""
    noisy: bool
    """The fitness gives another score on each call."""
    engine: Literal["geometric", "multi", "binary", "index", "weka", "evolutionary", "greedy", "random"]
    """The first is the default."""
    engine_options: Mapping[str, float]
    """Such as {"particles": 64}."""
    best_by_size: bool
    """Also find the best mask of each size."""
    known_scores: Iterable[tuple[ArrayLike, float]]
    """Masks with their scores, which are searched from and never paid for."""


def maximize(f: Fitness, bits: int, **options: Unpack[OptimizeOptions]) -> Result:
    """Find the mask of `bits` bits for which `f` is highest.

    `f` gets a NumPy array of bools, which it may keep or change, and returns a number, or NaN for an invalid mask. An
    exception that it raises reaches the caller. A constrained search that sees no feasible mask raises
    `NoFeasibleMask`.

    Keywords, which `SearchOptions` and `OptimizeOptions` explain:

    - the space: min_size, max_size, required, forbidden, one_of, prior
    - stop rules: evaluations, iterations, patience, target, seconds
    - the fitness: batch, constrained, noisy, threads, in_flight
    - the run: seed, engine, engine_options, starting_masks, known_scores, best_by_size, observer, checkpoint,
      cache_size
    """
    return _core.optimize(f, bits, True, _plain(f, bits, options))


def minimize(f: Fitness, bits: int, **options: Unpack[OptimizeOptions]) -> Result:
    """Find the mask of `bits` bits for which `f` is lowest. All else is as in `maximize`."""
    return _core.optimize(f, bits, False, _plain(f, bits, options))


def pareto(f: Fitness, bits: int, *, objectives: Literal[2, 3] = 2, **options: Unpack[SearchOptions]) -> ParetoResult:
    """Find the masks that no other beats in one objective without losing in another.

    `f` returns a number for each of the `objectives`, and all are maximised. The observer and the target see the first.
    `SearchOptions` explains the keywords.
    """
    return _core.pareto(f, bits, objectives, _plain(f, bits, options))


def _plain(f: Fitness, bits: int, options: Mapping[str, Any]) -> dict[str, Any]:
    """Check the arguments, and give the options with lists and dicts for any other containers."""
    if not callable(f):
        raise TypeError(f"the fitness must be a function of a mask, not {f!r}")
    if not hasattr(bits, "__index__") or bits < 1:
        raise ValueError(f"bits must be a whole number of 1 or more, not {bits!r}")
    converters: dict[str, Callable[[Any], object]] = {
        "required": lambda given: to_indices(given, "required"),
        "forbidden": lambda given: to_indices(given, "forbidden"),
        "one_of": lambda groups: [to_indices(group, "each group of one_of") for group in groups],
        "starting_masks": list,
        "known_scores": list,
        "engine_options": dict,
    }
    return {
        name: converters[name](value) if name in converters and value is not None else value
        for name, value in options.items()
    }
