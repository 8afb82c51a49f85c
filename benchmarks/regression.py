"""The bias-variance decomposition and the kernel sweep, against their peers."""

import numpy as np
import scipy.io
from himalaya.kernel_ridge import KernelRidgeCV
from mlxtend.evaluate import bias_variance_decomp
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

import engine
from benchmarks.race import gap, heading, public_file, report, timed
from engine.kernel.kernels import KERNELS, Kernel
from engine.selection.kernel_paths import validate_kernels
from engine.selection.splits import split_and_scale, training_mask
from tui.core.context import Context
from tui.labs.linear import LAB

N, D = 200, 50
LAMS = np.exp2(-10 + 0.25 * np.arange(50))[::-1]


class FirstRows(Ridge):
    """mlxtend resamples one training set. The first N rows of a resampled large pool are a fresh set."""

    def fit(self, X, y):
        return super().fit(X[:N], y[:N])


def decomposition() -> None:
    rng, theta = np.random.default_rng(0), np.full(D, D**-0.5)
    pool, tests = rng.standard_normal((2, 20_000, D))
    labels = pool @ theta + rng.standard_normal(len(pool))

    def mlxtend(model, rows, lams):
        data = pool[:rows], labels[:rows], tests[:rows], tests[:rows] @ theta
        models = [model(alpha=N * lam, fit_intercept=False) for lam in lams]
        return [bias_variance_decomp(one, *data, "mse", 100, 0)[0] for one in models]

    def lab(decay):
        grid = {"s_min": -10, "s_max": 2.25, "s_step": 0.25}
        params = LAB.params.parse(
            {"method": "ridge", "design": "random", "n": N, "d": D, "decay": decay, **grid}
        )
        return LAB.run(params, Context()).table("risk")["test"] - 1

    theirs, ours = timed(lambda: mlxtend(Ridge, N, LAMS)), timed(lambda: lab(0))
    differ = gap(ours.result[::12], mlxtend(FirstRows, len(pool), LAMS[::12]))
    report("ridge, random design", "mlxtend", ours, theirs, 100, differ, most=0.08)
    report("the same, covariance decay 1", "mlxtend", timed(lambda: lab(1)), theirs, 100, None)

    X = pool[:N]
    ours = timed(lambda: engine.ridge_risk(X, X @ theta, 1.0, LAMS).test)
    hats = [X @ np.linalg.solve(X.T @ X + N * lam * np.eye(D), X.T) for lam in LAMS]
    exact = [1 + np.mean((H @ X @ theta - X @ theta) ** 2) + np.sum(H**2) / N for H in hats]
    report(
        "ridge, fixed design, exact (another quantity)",
        "mlxtend",
        ours,
        theirs,
        2000,
        gap(ours.result, exact),
    )


def kernel_sweep() -> None:
    if not (file := public_file("tables/energy/house_data.mat")):
        return
    data = scipy.io.loadmat(file)
    X, Y = data["X"].T.astype(float), data["Y"].T.astype(float)
    lams = np.exp2(np.arange(10.0, -31, -1))
    kernels = [Kernel(name, gamma=1 / 8) for name in KERNELS]
    train = training_mask(len(X), test_fraction=0.5, seed=0)
    split = split_and_scale(X, Y, train)
    rows, tests = split.X, split.X_test
    labels, answers = split.Y, split.Y_test
    alphas = len(rows) * lams

    def rmse(predicted):
        return np.sqrt(np.mean((predicted - answers) ** 2, axis=0))

    # The peers get each Gram matrix once, which spares them most of their usual work.
    def refit():
        errors = []
        for K, across in ((kernel(rows, rows), kernel(tests, rows)) for kernel in kernels):
            errors.append(
                [rmse(KernelRidge(a, kernel="precomputed").fit(K, labels).predict(across)) for a in alphas]
            )
        return errors

    def himalaya():
        found = []
        for K, across in ((kernel(rows, rows), kernel(tests, rows)) for kernel in kernels):
            model = KernelRidgeCV(alphas, kernel="precomputed", cv=5).fit(K, labels)
            found.append(
                (abs(alphas[:, None] / model.best_alphas_ - 1).argmin(axis=0), rmse(model.predict(across)))
            )
        return found

    ours = timed(
        lambda: [path.test for path in validate_kernels(split_and_scale(X, Y, train), kernels, lams)]
    )
    work = "energy, 5 kernels × 41 λ × 2 targets"
    theirs = timed(refit)
    report(work, "scikit-learn, refitting", ours, theirs, 10, gap(ours.result, theirs.result), most=1e-4)
    theirs = timed(himalaya)
    differ = max(
        gap(test[at, [0, 1]], errors) for test, (at, errors) in zip(ours.result, theirs.result, strict=True)
    )
    report(work, "himalaya, 5 folds", ours, theirs, 5, differ, most=1e-4)
    grams = [kernel(rows, rows) for kernel in kernels]
    report(
        work,
        "five eigendecompositions",
        ours,
        timed(lambda: [np.linalg.eigh(K)[0] for K in grams]),
        1 / 1.5,
        None,
    )


def main() -> None:
    heading("Regression")
    decomposition()
    kernel_sweep()
