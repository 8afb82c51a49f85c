"""The bias-variance decomposition and the kernel sweep, against their peers."""

from functools import partial

import numpy as np
import scipy.io
from mlxtend.evaluate import bias_variance_decomp
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

import engine
from benchmarks.race import gap, heading, public_file, report, timed
from engine.kernel.kernels import KERNELS, Kernel
from engine.selection.kernel_paths import validate_kernels
from engine.selection.splits import split_and_scale
from engine.selection.structure import RowStructure

N, D, TRIALS = 200, 50, 100
GRID = {"s_min": -10, "s_max": 2.25, "s_step": 0.25}
LAMS = np.exp2(-10 + 0.25 * np.arange(50))[::-1]
SIMULATION_NOISE = 0.08  # how far two simulations of 100 training sets may differ


def by_eigenlab(decay: float) -> np.ndarray:
    """The excess risk of ridge at each of LAMS, in random design."""
    sizes = {"n": N, "d": D, "sparsity": D, "trials": TRIALS}
    risk = engine.linear_risk(method="ridge", design="random", decay=decay, **sizes, **GRID)
    return risk.bias2 + risk.variance


def true_coefficients() -> np.ndarray:
    """The lab's θ*."""
    return np.full(D, D**-0.5)


def by_numpy(decay: float) -> np.ndarray:
    """The same, with one eigendecomposition for each training set, and the noise integrated exactly."""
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
    """mlxtend resamples one training set. The first N rows of a resampled large pool are a fresh set."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "FirstRows":
        """Fit to the first N rows."""
        return super().fit(X[:N], y[:N])


def by_mlxtend() -> list[float]:
    """The same for isotropic inputs, by refitting at each λ."""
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


def main() -> None:
    """Print the table of regression benchmarks."""
    heading()
    decomposition()
    kernel_sweep()
