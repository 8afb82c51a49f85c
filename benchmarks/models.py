"""The spline, trees and descent: a key against the default model, and whole curves against scikit-learn."""

from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from benchmarks.race import Timing, gap, heading, report, timed
from benchmarks.screen import DOWN, EIGENLAB, RIGHT, key_to_screen
from engine import curve_risk
from engine.arrays import Floats
from engine.risk.curves.problem import TRUTHS, CurveProblem
from engine.risk.curves.trees import bootstrap_counts

SIGMA, N, TREES = 0.7, 50, 50  # the lab's defaults
# Each key asks for a result that is not in the cache: the lab, its flags, keys to get to the field, the key.
KEYS = [
    ("tradeoff", "--model spline", "σ", "", RIGHT),
    ("tradeoff", "--model tree", "σ", "", RIGHT),
    ("tradeoff", "--model bagging", "σ", "", RIGHT),
    ("linear", "--method descent", "σ", DOWN * 4, RIGHT),
    ("linear", "--correlation 0.9", "σ", DOWN * 4, RIGHT),
    ("fit", "--method descent", "seed", "", "r"),
]


def our_curve(model: str, trials: int) -> Floats:
    """Return eigenlab's test error at each depth."""
    return curve_risk(model=model, design="random", trials=trials).test


def sklearn_curve(model: str, trials: int, depths: int) -> Floats:
    """Return the same from a scikit-learn tree for each set, bootstrap sample and depth."""
    problem = CurveProblem(truth=TRUTHS["sine"], n=N, random=True, seed=0)
    inputs, noise = next(problem.training_sets(trials, batch=trials))
    points, weights = problem.test_points(0)
    counts = np.ones((trials, 1, N), int)
    if model == "bagging":
        counts = bootstrap_counts(problem.resampling_rng(), trials, TREES, N)
    fits = np.zeros((trials, depths, len(points)))
    for trial, (x, y) in enumerate(zip(inputs, problem.truth(inputs) + SIGMA * noise, strict=True)):
        for sample in counts[trial]:
            fits[trial, 0] += np.average(y, weights=sample)
            for depth in range(1, depths):
                tree = DecisionTreeRegressor(max_depth=depth).fit(x[:, None], y, sample_weight=sample)
                fits[trial, depth] += tree.predict(points[:, None])
    misses = fits / counts.shape[1] - problem.truth(points)
    return np.asarray(SIGMA**2 + np.mean(misses**2 @ weights, axis=0))


def keys() -> None:
    """Print the time from a key to the chart with each model, beside that with its lab's default."""
    heading("A key to the chart, 95th percentile")
    defaults: dict[str, Timing] = {}
    for lab, flags, field, first, key in KEYS:
        if lab not in defaults:
            defaults[lab] = Timing(key_to_screen([*EIGENLAB, lab], first, key), None)
        ours = Timing(key_to_screen([*EIGENLAB, lab, *flags.split()], first, key), None)
        report(f"`{lab} {flags}`, {field}", "the lab's default", ours, defaults[lab], None)


def curves(tree_sets: int = 100, bagging_sets: int = 20) -> None:
    """Print the time of a whole bias-variance curve. Bagging has fewer sets, so that the loop ends."""
    heading("The curve over all depths, in random design")
    for model, trials in (("tree", tree_sets), ("bagging", bagging_sets)):
        ours = timed(partial(our_curve, model, trials))
        theirs = timed(partial(sklearn_curve, model, trials, len(ours.result)))
        differ = None if theirs.stopped else gap(ours.result, theirs.result)
        # scikit-learn rounds the inputs to single precision, which can move a threshold past a test point.
        report(f"{model}, {trials} sets of {N}", "a loop over scikit-learn", ours, theirs, differ, 1e-3)


def main() -> None:
    keys()
    curves()
