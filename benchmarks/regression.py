"""Whole curves of error against complexity, each beside the loop that a user would otherwise write."""

from functools import partial

import numpy as np
import scipy.io
from mlxtend.evaluate import bias_variance_decomp
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.tree import DecisionTreeRegressor

import engine
from benchmarks.race import gap, heading, public_file, report, timed
from engine.kernel.kernels import KERNELS, Kernel
from engine.risk.curves.problem import TRUTHS, CurveProblem
from engine.risk.curves.trees import bootstrap_counts
from engine.selection.kernel_fits import validate_kernels
from engine.selection.resampling import RowStructure
from engine.selection.splits import split_and_scale

N, D, TRIALS = 200, 50, 100
GRID = {"s_min": -10, "s_max": 2.25, "s_step": 0.25}
LAMS = np.exp2(-10 + 0.25 * np.arange(50))[::-1]
SIMULATION_NOISE = 0.08  # how far two simulations of 100 training sets may differ
SIGMA, TREE_ROWS, TREES = 0.7, 50, 50  # the defaults of the lab `tradeoff`
LANDMARKS = 1_000
EXACT_RMSE = 53_744  # of the exact Gaussian fit to the same housing rows, at its best λ = 2⁻¹⁹


def by_eigenlab(decay: float) -> np.ndarray:
    """Return the excess risk of ridge at each of LAMS, in random design."""
    sizes = {"n": N, "d": D, "sparsity": D, "trials": TRIALS}
    risk = engine.linear_risk(method="ridge", design="random", decay=decay, **sizes, **GRID)
    return risk.bias2 + risk.variance


def true_coefficients() -> np.ndarray:
    """Return the true coefficients θ* that the lab `linear` uses."""
    return np.full(D, D**-0.5)


def by_numpy(decay: float) -> np.ndarray:
    """Return ridge's excess risk from one eigendecomposition for each training set, with the noise integrated
    exactly.
    """
    rng = np.random.default_rng(0)
    theta = true_coefficients()
    spectrum = np.arange(1.0, D + 1) ** -decay
    fits = np.empty((TRIALS, len(LAMS), D))
    noise = np.zeros(len(LAMS))
    for trial in range(TRIALS):
        X = rng.standard_normal((N, D)) * np.sqrt(spectrum)
        values, vectors = np.linalg.eigh(X.T @ X)
        inverses = 1 / (values + N * LAMS[:, None])
        fits[trial] = (inverses * values * (theta @ vectors)) @ vectors.T
        noise += (inverses**2 * values) @ (spectrum @ vectors**2) / TRIALS
    bias2 = (fits.mean(axis=0) - theta) ** 2 @ spectrum
    return bias2 + fits.var(axis=0) @ spectrum + noise


class FirstRows(Ridge):
    """Fit ridge to the first N rows only.

    mlxtend resamples one training set. The first N rows of a large resampled pool are a fresh set.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> "FirstRows":
        """Fit to the first N rows."""
        return super().fit(X[:N], y[:N])


def by_mlxtend() -> list[float]:
    """Return ridge's excess risk for isotropic inputs, by refitting at each λ."""
    rng = np.random.default_rng(0)
    theta = true_coefficients()
    pool = rng.standard_normal((50 * N, D))
    tests = rng.standard_normal((5 * N, D))
    data = pool, pool @ theta + rng.standard_normal(len(pool)), tests, tests @ theta
    models = [FirstRows(alpha=N * lam, fit_intercept=False) for lam in LAMS]
    return [bias_variance_decomp(model, *data, "mse", TRIALS, 0)[0] for model in models]


def decomposition() -> None:
    """Time bias² and variance of ridge."""
    for decay, inputs in ((0, "isotropic"), (1, "decaying covariance")):
        work = f"bias² and variance of ridge, {inputs}"
        ours = timed(partial(by_eigenlab, decay))
        peers = [("a numpy loop, one `eigh` for each set", partial(by_numpy, decay))]
        if decay == 0:
            peers.append(("mlxtend (the usual way)", by_mlxtend))
        for peer, compute in peers:
            theirs = timed(compute)
            report(work, peer, ours, theirs, gap(ours.result, theirs.result), 2 * SIMULATION_NOISE)


def kernel_sweep() -> None:
    """Time every kernel at every λ on the building energy data."""
    if not (file := public_file("tables/energy/house_data.mat")):
        return
    data = scipy.io.loadmat(file)
    X, Y = data["X"].T.astype(float), data["Y"].T.astype(float)
    lams = np.exp2(np.arange(10.0, -31, -1))
    kernels = [Kernel(name, gamma=1 / 8) for name in KERNELS]
    train = RowStructure(len(X)).training_mask(test_fraction=0.5, seed=0)
    split = split_and_scale(X, Y, train)
    alphas = len(split.X) * lams

    def rmse(predicted: np.ndarray) -> np.ndarray:
        return np.sqrt(np.mean((predicted - split.Y_test) ** 2, axis=-2))

    def by_eigh() -> list[np.ndarray]:
        errors = []
        for kernel in kernels:
            values, vectors = np.linalg.eigh(kernel(split.X, split.X))
            inverses = 1 / (values + alphas[:, None])
            scaled = inverses[:, :, None] * (vectors.T @ split.Y)
            np.mean((vectors @ scaled / (inverses @ vectors.T**2)[:, :, None]) ** 2, axis=1)  # leave-one-out
            errors.append(rmse(kernel(split.X_test, split.X) @ vectors @ scaled))
        return errors

    def by_refitting() -> list[list[np.ndarray]]:
        errors = []
        for kernel in kernels:
            K, across = kernel(split.X, split.X), kernel(split.X_test, split.X)
            models = [KernelRidge(alpha, kernel="precomputed").fit(K, split.Y) for alpha in alphas]
            errors.append([rmse(model.predict(across)) for model in models])
        return errors

    work = "energy, 5 kernels × 41 λ × 2 targets"
    ours = timed(
        lambda: [path.test for path in validate_kernels(split_and_scale(X, Y, train), kernels, lams)]
    )
    for peer, compute in (
        ("numpy, one `eigh` for each kernel", by_eigh),
        ("scikit-learn, refitting (the usual way)", by_refitting),
    ):
        theirs = timed(compute)
        report(work, peer, ours, theirs, gap(ours.result, theirs.result), most=1e-4)


def tree_curve(model: str, trials: int) -> np.ndarray:
    """Return eigenlab's test error at each depth."""
    return engine.curve_risk(model=model, design="random", trials=trials).test


def tree_curve_by_scikit_learn(model: str, trials: int, depths: int) -> np.ndarray:
    """Return the test error at each depth, from a scikit-learn tree for each set, bootstrap sample and
    depth.
    """
    problem = CurveProblem(truth=TRUTHS["sine"], n=TREE_ROWS, random=True, seed=0)
    inputs, noise = next(problem.training_sets(trials, batch=trials))
    points, weights = problem.test_points(0)
    counts = np.ones((trials, 1, TREE_ROWS), int)
    if model == "bagging":
        counts = bootstrap_counts(problem.resampling_rng(), trials, TREES, TREE_ROWS)
    fits = np.zeros((trials, depths, len(points)))
    for trial, (x, y) in enumerate(zip(inputs, problem.truth(inputs) + SIGMA * noise, strict=True)):
        for sample in counts[trial]:
            fits[trial, 0] += np.average(y, weights=sample)
            for depth in range(1, depths):
                tree = DecisionTreeRegressor(max_depth=depth).fit(x[:, None], y, sample_weight=sample)
                fits[trial, depth] += tree.predict(points[:, None])
    misses = fits / counts.shape[1] - problem.truth(points)
    return np.asarray(SIGMA**2 + np.mean(misses**2 @ weights, axis=0))


def trees() -> None:
    """Time the test error at every depth. Bagging has fewer training sets, so that the peer's loop ends."""
    for model, trials in (("tree", 100), ("bagging", 10)):
        ours = timed(partial(tree_curve, model, trials))
        theirs = timed(partial(tree_curve_by_scikit_learn, model, trials, len(ours.result)))
        work = f"test error at every depth, {model}, {trials} sets of {TREE_ROWS}"
        # scikit-learn rounds the inputs to single precision, which can move a threshold past a test point.
        report(work, "a loop over scikit-learn", ours, theirs, gap(ours.result, theirs.result), most=1e-3)


def landmarks() -> None:
    """Time kernel ridge through landmarks on the California housing data, and check its test error."""
    file = public_file("tables/housing/housing.csv")
    if file is None:
        return
    lams = np.exp2(np.arange(-30.0, 11))
    table = engine.read_table(file, target="median_house_value")

    def select() -> float:
        return float(engine.select_model(table.X, table.y, kernel="gaussian").chosen["test_rmse"][0])

    split = engine.select_model(table.X, table.y, method="ols").split
    n, d = split.X.shape

    def nystroem() -> float:
        features = Nystroem(gamma=1 / d, n_components=LANDMARKS, random_state=0).fit(split.X)
        model = RidgeCV(alphas=n * lams).fit(features.transform(split.X), split.Y[:, 0])
        misses = model.predict(features.transform(split.X_test)) - split.Y_test[:, 0]
        return float(np.sqrt(np.mean(misses**2)))

    ours = timed(select)
    theirs = timed(nystroem, limit=200)
    work = f"housing, {LANDMARKS:,} landmarks, {len(lams)} λ"
    report(work, "Nystroem and RidgeCV", ours, theirs, gap(ours.result, theirs.result), most=0.02)
    excess = ours.result / EXACT_RMSE - 1
    print(f"\nWith landmarks, the test RMSE on housing is {excess:.2%} above that of the exact fit.")


def main() -> None:
    """Print the table of regression benchmarks."""
    heading()
    decomposition()
    trees()
    kernel_sweep()
    landmarks()
