"""Running the tradeoff lab: the survey of training sets, and the Result that follows from it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from engine import curve_risk
from engine.arrays import Floats
from engine.curve_risk import TRUTHS, Survey
from engine.curves import RESOLVED
from engine.limits import require
from engine.risk.terms import Risk, dominated
from engine.selection.minimum import first_minimum
from tui.core.context import Context
from tui.core.lab import Result
from tui.labs.grid import edge_note
from tui.labs.risk import RISK_LABELS, risk_table
from tui.labs.tradeoff.models import Model, model_of
from tui.labs.tradeoff.params import TradeoffParams

BATCH_NUMBERS = 500_000


@dataclass(frozen=True)
class Study:
    model: Model
    survey: Survey  # in fixed design of one set, which is all that the exact risk needs
    points: Floats  # where the test error is measured
    risk: Risk
    median: Floats | None  # of the sets' test errors, if a few sets dominate some mean


Outcome = Result[TradeoffParams, Study]


def evaluation(p: TradeoffParams) -> tuple[Floats, Floats]:
    """The test points and their weights."""
    if p.design == "fixed":
        return curve_risk.even_inputs(p.n), np.full(p.n, 1 / p.n)
    # Enough nodes to integrate the square of any polynomial here exactly.
    return curve_risk.quadrature(max(50, (p.max_degree or 0) + 1))


def sets_key(p: TradeoffParams, model: Model) -> Hashable:
    """All that the fits depend on, apart from how many there are. They are linear in σ."""
    kernel = (p.kernel, p.gamma, p.degree) if p.model == "kernel" else ()
    return p.model, kernel, model.complexities.tobytes(), p.truth, p.design, p.n, p.seed


def surveyed(
    p: TradeoffParams, model: Model, trials: int, context: Context, so_far: Callable[[Survey], None]
) -> Survey:
    fixed, count = p.design == "fixed", len(model.complexities)
    operations = model.operations + (0 if fixed else model.factoring)
    remedy = "Lower trials or n, or try fewer complexities."
    require(
        trials * operations, context.limits.work, "operations for these trials and n", remedy, "trials", "n"
    )
    require(20 * trials * count, context.limits.cells, "numbers for these trials", remedy, "trials")
    require(4 * model.numbers, context.limits.cells, "numbers for one set", "Lower n.", "n")

    def compute() -> Survey:
        (points, weights), truth = evaluation(p), TRUTHS[p.truth]
        batch = max(BATCH_NUMBERS // (count * p.n if fixed else model.numbers), 1)
        found: Survey | None = None
        waiting: list[Survey] = []
        for index, (x, noise) in enumerate(curve_risk.training_sets(p.n, trials, batch, fixed, p.seed)):
            context.progress(index * batch / trials, "fitting training sets")
            if index == 0 or not fixed:
                smoother = model.fit(
                    x, points, p.n if fixed else (p.n, p.seed, index * batch, len(x), len(points))
                )
            waiting.append(curve_risk.survey(smoother, truth(x), noise, truth(points), weights))
            # Joining in growing groups keeps the copying, and the memory, in proportion.
            held = len(waiting) * waiting[0].point_sums.size
            if found is None or len(waiting) * batch >= found.sets / 4 or held > 4 * BATCH_NUMBERS:
                found, waiting = curve_risk.joined(found or waiting.pop(), waiting), []
                if 2 <= found.sets < trials:
                    so_far(found)
        assert found is not None
        return curve_risk.joined(found, waiting)

    return context.cached(("curve survey", sets_key(p, model), trials), compute)


def run(p: TradeoffParams, context: Context) -> Outcome:
    model = model_of(p, context)
    trials = 1 if p.design == "fixed" else p.trials
    found = surveyed(
        p, model, trials, context, lambda part: context.estimate(lambda: _result(p, model, part))
    )
    return _result(p, model, found)


def _result(p: TradeoffParams, model: Model, found: Survey) -> Outcome:
    points, weights = evaluation(p)
    notes, median = [], None
    if p.design == "fixed":
        risk = curve_risk.fixed_risk(found, p.sigma, p.n)
    else:
        risk = curve_risk.random_risk(found, p.sigma, p.n, weights)
        errors = curve_risk.excess(found, p.sigma) + p.sigma**2
        if (heavy := dominated(errors)).any():
            median = np.median(errors, axis=0)
            notes.append(
                f"A few training sets dominate the mean test error, first at "
                f"{model.settings[np.argmax(heavy)]}, so it changes widely with the seed. The median is "
                f"drawn too."
            )
        # All n inputs fall within ε with probability about ε^(n−1), and the variance is then about
        # ε^(−2·degree).
        wild = max(p.n // 2, 1)
        if p.model == "poly" and p.sigma > 0 and model.complexities[-1] >= wild:
            notes.append(
                f"From degree {wild} on, the expected test error over random inputs is infinite (2·degree ≥ "
                "n − 1): those rows are means of the sets drawn, and do not settle with more trials."
            )
    best = first_minimum(risk.test)
    if p.model == "kernel":
        notes += edge_note(model.complexities, best)
        if (
            p.kernel not in ("linear", "poly")
            and model.complexities[-1] < RESOLVED * p.n * np.finfo(float).eps
        ):
            notes.append(
                "The smallest λ is near the size of rounding: eigenvalues of K below that count as 0."
            )
    summary = {
        "best_complexity": model.complexities[best],
        "best_test": risk.test[best],
        "best_df": risk.df[best],
        "noise": p.sigma**2,
        "exact": p.design == "fixed",
    }
    study = Study(model, found, points, risk, median)
    return Result(
        p, study, summary, {"risk": risk_table(model.complexities, risk)}, notes, labels=RISK_LABELS
    )
