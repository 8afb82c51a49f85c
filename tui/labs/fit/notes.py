"""What could mislead a reader of these errors."""

import numpy as np

from engine.phrases import listed
from engine.sweep_kernels import KernelSweep
from tui.formatting import number, penalty
from tui.labs.fit.params import FitParams
from tui.labs.fit.study import Study
from tui.labs.grid import edge_note

MOST = 3  # notes of one kind


def notes(params: FitParams, study: Study) -> list[str]:
    if study.draft:
        return [f"A first estimate, {study.draft}.", *study.dataset.notes]
    found = [*study.dataset.notes, *_features(params, study), *_kernels(study)]
    if params.penalised:
        found += _edges(study)
    found += _gamma_edges(study)[:MOST]
    found += _flattery(params, study)[:MOST]
    if params.split_column and "test_fraction" in params.given():
        found.append("split-column marks the training rows, so test-fraction is not used.")
    if study.new is not None:
        found += [f"In the new rows: {note}" for note in study.new.notes]
    return found


def _features(params: FitParams, study: Study) -> list[str]:
    (n, d), dataset, found = study.problem.X.shape, study.dataset, []
    spread = study.problem.deviations
    if flat := [dataset.features[j] for j in np.flatnonzero(spread == 0) if np.ptp(dataset.X[:, j])]:
        found.append(f"The same in every training row, so no model can learn from it: {listed(flat)}.")
    if study.rank < d and params.method == "ols":
        found.append(
            f"The {d:,} features have rank {study.rank:,} on the {n:,} training rows, so many sets of "
            "coefficients fit equally well. These are the ones of least norm, after scaling."
        )
    if params.method == "pcr" and 4 * d > n and d > 1:
        found.append(
            "Leave-one-out keeps the principal components of all the training rows, the one left out "
            f"included. With {d:,} features for {n:,} rows, it can overstate the error of many components."
        )
    if not params.standardize and spread.max() > 100 * spread[spread > 0].min(initial=np.inf):
        found.append(
            f"The features are not standardised, and {dataset.features[spread.argmax()]} spreads over 100 "
            "times as far as another. Distances and penalties then depend on the units."
        )
    return found


def _kernels(study: Study) -> list[str]:
    found, blurred = [], []
    for model in study.models:
        if not isinstance(sweep := model.sweep, KernelSweep):
            continue
        if sweep.negative is not None:
            found.append(
                f"The kernel {model.label} is indefinite: K has the eigenvalue {number(sweep.negative)}. "
                "α still solves (K + nλI)α = y, but errors spike where nλ nears a negative eigenvalue's size."
            )
        if any(sweep.blurred[sweep.best(target)] for target in range(len(study.dataset.targets))):
            blurred.append(model.label)
    if blurred:
        found.append(
            f"At the best λ, K + nλI is singular to working precision for {listed(blurred)}. "
            "Eigenvalues of rounding size count as 0, and α has no part along them."
        )
    return found


def _edges(study: Study) -> list[str]:
    lams, found = study.models[0].sweep.complexity, []
    for edge, inner in ((0, 1), (len(lams) - 1, len(lams) - 2))[: 2 * (len(lams) > 1)]:
        hits = [
            (f"{model.label} on {name}", model.sweep.cv[[edge, inner], target])
            for target, name in enumerate(study.dataset.targets)
            for model in study.models
            if model.sweep.best(target) == edge
        ]
        if hits:
            (note,) = edge_note(lams, edge, f"The best λ for {listed([name for name, _ in hits])}")
            flat = all(np.ptp(errors) <= 1e-4 * errors[0] for _, errors in hits)
            found.append(note + " The curve is almost flat there, so expect little gain." * flat)
    return found


def _gamma_edges(study: Study) -> list[str]:
    tried, found = sorted({model.gamma for model in study.models if model.gamma}), []
    for target, name in enumerate(study.dataset.targets):
        gamma = study.chosen(target).gamma
        if len(tried) > 1 and gamma in (tried[0], tried[-1]):
            end, beyond = ("smallest", "smaller") if gamma == tried[0] else ("largest", "larger")
            found.append(
                f"The best γ on {name} is the {end} tried, so a better one may lie past it: "
                f"add a {beyond} one to --gamma."
            )
    return found


def _flattery(params: FitParams, study: Study) -> list[str]:
    """Where peeking at the test rows would give a clearly lower figure than the honest one."""
    found = []
    for target, name in enumerate(study.dataset.targets):
        model = study.chosen(target)
        test = np.where(np.isnan(model.sweep.test[:, target]), np.inf, model.sweep.test[:, target])
        honest, peeked = model.sweep.best(target), int(test.argmin())
        if test[peeked] < 0.98 * test[honest] and test[honest] > 1e-9 * abs(study.problem.Y[:, target]).max():
            at = model.sweep.complexity[peeked]
            where = f"λ = {penalty(at)}" if params.penalised else f"complexity {at:.0f}"
            found.append(
                f"On {name}, {model.label} has test RMSE {number(test[peeked])} at {where}, but choosing "
                f"on the test rows flatters the result: report {number(test[honest])}, chosen without them."
            )
    return found
