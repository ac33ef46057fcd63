"""A linear model's probabilities, from what `bitflock inspect MODEL --json` writes and nothing else."""

import math
from bisect import bisect_left, bisect_right
from typing import Any


def transformed(t: dict[str, Any], value: float) -> float:
    ends = bisect_left(t["values"], value), bisect_right(t["values"], value)
    rank = sum(t["below"][end] for end in ends) / 2 if t["below"] else 0
    limit = t["limit"] or math.inf
    z = max(-limit, min(limit, t["scale"] * (value - t["mean"])))
    return 0 if math.isnan(value) else float((t["rank_weight"] * rank + z - t["centre"]) * t["final_scale"])


def probabilities(model: dict[str, Any], sample: dict[str, float]) -> list[float]:
    columns = model["features"] + model["covariates"]
    inputs = [(f["weights"], transformed(f["transform"], sample[f["name"]])) for f in columns]
    margins = [b + sum(w[k] * z for w, z in inputs) for k, b in enumerate(model["intercepts"])]
    leads = [[m if c == p[0] else -m for p, m in zip(model["pairs"], margins) if c in p] for c in model["classes"]]
    scores = [min(own) for own in leads]
    if max(scores) <= 0 and model["precedence"]:  # no class beats all others, so the votes decide
        scores[max(model["precedence"], key=lambda c: sum(m > 0 for m in leads[c]))] = 0
    odds = [math.exp(model["calibration"]["slope"] * s + o) for s, o in zip(scores, model["calibration"]["offsets"])]
    return [odd / sum(odds) for odd in odds]
