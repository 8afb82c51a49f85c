"""The linear lab's run: one method's risk at every complexity, with theory, summary and notes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import theory
from engine.approximation import searchable, sparse_approximation
from engine.arrays import Bools, Floats
from engine.linear_problem import Problem
from engine.linear_risk import Sweep, noise_check, sweep
from engine.methods import METHODS, Method, Smoother
from engine.phrases import counted
from engine.selection.minimum import first_minimum
from tui.charts.model import Axis, Columns
from tui.core.context import Context
from tui.core.lab import CursorAxis, Result
from tui.formatting import penalty
from tui.labs.grid import edge_note, penalties, penalty_axis
from tui.labs.linear.example import Directions, directions, example_path, shrinkage
from tui.labs.linear.params import LinearParams, require_affordable
from tui.labs.risk import RISK_LABELS, risk_table

LABELS = RISK_LABELS | {
    "samples_needed": "rows needed",
    "expected_norm2": "E‖θ̂‖²",
    "effective_dimension": "effective dim.",
    "simulated_se": "± simulated",
    "singular_value": "singular value",
}


@dataclass(frozen=True)
class Study:
    """Each array has an entry per complexity."""

    problem: Problem
    method: Method
    sweep: Sweep
    approximation: Floats
    theory: Floats  # the test error by formula: infinite where the mean is, NaN where there is none
    check: tuple[Floats, Floats] | None  # beside an exact risk, the simulated one and its standard error
    directions: Directions

    @property
    def best(self) -> int:
        return first_minimum(self.sweep.risk.test)

    @property
    def excess(self) -> Floats:
        return self.sweep.risk.bias2 + self.sweep.risk.variance

    @property
    def estimation(self) -> Floats:
        return self.excess - self.approximation

    def setting(self, at: int) -> str:
        return setting(self.method, self.sweep.complexity[at])

    def axis(self) -> Axis:
        if self.method.penalised:
            return penalty_axis(self.sweep.complexity)
        return Axis(f"{self.method.unit}s used", integer=True)


Linear = Result[LinearParams, Study]


def setting(method: Method, complexity: float) -> str:
    return f"λ = {penalty(complexity)}" if method.penalised else counted(int(complexity), method.unit)


def complexity_track(result: Linear) -> CursorAxis:
    study = result.data
    name = "λ" if study.method.penalised else f"{study.method.unit}s"
    return CursorAxis(name, study.sweep.complexity, study.best, study.method.penalised)


def run(params: LinearParams, context: Context) -> Linear:
    problem, method, lams = params.problem(), METHODS[params.method], penalties(params)
    require_affordable(params, params.method, lams, context.limits)
    axes = directions(problem, params.sigma, context)
    exact = params.method == "subset" or searchable(problem)
    check = None
    if isinstance(method, Smoother) and not problem.design.random:
        check = noise_check(problem, method, lams, params.sigma, params.trials, context)

    def approximation(found: Sweep) -> Floats:
        if method.penalised:  # a penalty rules out no θ
            return np.zeros(len(lams))
        if found.unreachable is not None:
            return found.unreachable
        key = ("linear approximation", problem, exact)
        return context.cached(key, lambda: sparse_approximation(problem, exact, context.progress))

    def result(found: Sweep) -> Linear:
        least = np.minimum(approximation(found), found.risk.bias2 + found.risk.variance)
        study = Study(problem, method, found, least, _theory(params, problem, found), check, axes)
        tables: dict[str, Columns | Callable[[], Columns]] = {
            "risk": _risk_table(study),
            "directions": _directions_table(params, study),
            "coefficients": lambda: _coefficients_table(params, study, Context(context.policy)),
        }
        return Result(
            params, study, _summary(params, study), tables, _notes(params, study, exact), labels=LABELS
        )

    def offer(estimate: Callable[[], Sweep]) -> None:
        context.estimate(lambda: result(estimate()))

    return result(sweep(problem, method, lams, params.sigma, params.trials, context, offer))


def _theory(params: LinearParams, problem: Problem, found: Sweep) -> Floats:
    if found.trials == 0:
        return found.risk.test
    if params.method == "ols":
        return params.sigma**2 + theory.first_columns_excess(problem, params.sigma)
    if params.method == "ridge":
        return params.sigma**2 + theory.ridge_excess(problem, params.sigma, found.complexity)
    return np.full(len(found.complexity), np.nan)


def samples_needed(params: LinearParams) -> int:
    return theory.samples_needed(params.d, params.sigma, params.delta, random=params.design == "random")


def _complexities(study: Study) -> list[float]:
    return list(study.sweep.complexity.astype(float if study.method.penalised else int).tolist())


def _risk_table(study: Study) -> Columns:
    table = {
        **risk_table(_complexities(study), study.sweep.risk),
        "approximation": study.approximation,
        "estimation": study.estimation,
        "theory": np.where(np.isfinite(study.theory), study.theory, np.nan),
    }
    if study.check is not None:
        table["simulated"], table["simulated_se"] = study.check
    return table


def _directions_table(params: LinearParams, study: Study) -> Columns:
    axes = study.directions
    return {
        "singular_value": axes.factors.singular,
        "shrinkage": shrinkage(params.method, axes.factors, study.sweep.complexity, study.best),
        "signal": axes.signal,
        "noise": axes.noise,
    }


def _coefficients_table(params: LinearParams, study: Study, context: Context) -> Columns:
    path = example_path(study.problem, study.method, study.sweep.complexity, params.sigma, context)
    return {"column": np.arange(1, params.d + 1), "truth": study.problem.theta, "estimate": path[study.best]}


def _summary(params: LinearParams, study: Study) -> dict[str, Any]:
    risk, best = study.sweep.risk, study.best
    return {
        "best_complexity": _complexities(study)[best],
        "best_test": float(risk.test[best]),
        "best_test_se": float(risk.test_se[best]),
        "samples_needed": samples_needed(params),
        "expected_norm2": study.directions.expected_norm2,
        "effective_dimension": study.directions.effective_dimension,
    }


def _notes(params: LinearParams, study: Study, exact: bool) -> list[str]:
    found, method, notes = study.sweep, study.method, []
    n, d, random = params.n, params.d, study.problem.design.random

    def span(rows: Bools) -> str:
        first, last = np.flatnonzero(rows)[[0, -1]]
        if first == last:
            return f"At {study.setting(first)}"
        return f"Between {study.setting(first)} and {study.setting(last)}"

    if 0 < found.trials < params.trials:
        notes.append(f"A first estimate, from {found.trials:,} of {params.trials:,} training sets.")
    infinite = np.isinf(study.theory)
    if infinite.any():
        notes.append(
            f"{span(infinite)} the expected test error is infinite: with n = {n} rows, some random X are all "
            "but singular. So theory is blank there, and the simulated mean never settles."
        )
    elif random and params.sigma > 0 and abs(n - d) <= 1:
        notes.append(
            f"With n = {n} and d = {d}, least squares on all columns has an infinite expected test error, so "
            "a simulated mean never settles for fits that come close to it."
        )
    # Where the fit has about as many columns as rows, and noise or omitted columns to be misled by.
    noisy = params.sigma**2 + study.approximation > 0
    near = np.array([theory.heavy_tailed(n, int(p)) for p in found.complexity]) & noisy & ~infinite
    if random and params.method in ("ols", "sketch") and near.any():
        notes.append(
            f"{span(near)} the fit has about as many {method.unit}s as rows, and rare training sets carry "
            "much of the mean test error. A simulation tends to fall short there, by more than its "
            "standard error suggests."
        )
    if (found.dominated & ~infinite).any():
        notes.append(
            f"{span(found.dominated & ~infinite)} a few training sets make most of the mean test error, "
            "which is therefore unsteady. The median shows a typical set."
        )
    if method.penalised:
        notes += edge_note(found.complexity, study.best)
    if params.method == "ridge" and random and found.complexity.max() > 0:
        notes.append(
            "Ridge's theory in random design is a limit for large n and d, so it is approximate here."
        )
    if not (method.smoother or method.penalised or exact) and min(study.problem.sparsity, n) > 1:
        notes.append(
            "There are too many columns to search exactly, so approximation is a bound from above, from the "
            "best columns that stepwise selection finds without noise."
        )
    if params.sparsity > d and "sparsity" in params.given():
        notes.append(f"sparsity ({params.sparsity}) is above d ({d}), so every entry of θ* is non-zero.")
    return notes
