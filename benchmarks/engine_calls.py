"""Time each public call of `engine` against the best other way to do its work, and show where peers err."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.linalg
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LassoCV, LinearRegression, Ridge, RidgeCV, lasso_path
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeRegressor

import engine
from benchmarks.race import Work, distance, heading, public_file, report, timed

# eigenlab's lasso is exact, so scikit-learn's coordinate descent runs to a tight tolerance.
TIGHT = {"tol": 1e-10, "max_iter": 100_000}
LAMS = np.exp2(np.arange(10.0, -31, -1))  # the grid of `select_model`
TRIALS = 100
OTHER_FOLDS = 0.02  # how far two test errors may differ if each side draws its own folds
OTHER_SETS = 0.15  # how far two simulations may differ if each side draws its own training sets


@dataclass(frozen=True)
class Case:
    """Hold two calls that return the same array, to within the share `most` of its largest entry."""

    work: str
    peer: str
    by_eigenlab: Work
    by_peer: Work
    most: float = 1e-6


def sample(n: int, d: int, correlation: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """Draw Gaussian columns with one `correlation` for all pairs, and noisy labels from the first ten."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, d))
    if correlation:
        X = (1 - correlation) ** 0.5 * X + correlation**0.5 * rng.standard_normal((n, 1))
    return X, X[:, :10].sum(axis=1) + rng.standard_normal(n)


def size(n: int, d: int, correlation: float = 0) -> str:
    """Describe a `sample` in a few characters."""
    return f"{n:,} × {d:,}" + (f", ρ = {correlation}" if correlation else "")


def single_fits(n: int, d: int, correlation: float = 0) -> Iterator[Case]:
    """Yield least squares, ridge and the lasso at one penalty."""
    X, y = sample(n, d, correlation)
    shape, lam = size(n, d, correlation), 0.05
    yield Case(
        f"`ols`, {shape}",
        "scipy's `gelsy`",
        partial(engine.ols, X, y),
        lambda: scipy.linalg.lstsq(X, y, lapack_driver="gelsy")[0],
    )
    yield Case(
        f"`ridge`, {shape}",
        "`Ridge`",
        partial(engine.ridge, X, y, lam),
        lambda: Ridge(n * lam, fit_intercept=False).fit(X, y).coef_,
    )
    yield Case(
        f"`lasso`, {shape}",
        "`Lasso`",
        partial(engine.lasso, X, y, lam),
        lambda: (
            Lasso(lam, fit_intercept=False, precompute=n > d and correlation > 0, **TIGHT).fit(X, y).coef_
        ),
    )


def hard_least_squares(n: int, d: int) -> Iterator[Case]:
    """Yield least squares on designs that the normal equations cannot solve."""
    X, y = sample(n, d)
    nearly, dependent = X.copy(), X.copy()
    nearly[:, -1] = X[:, 0] + 1e-6 * X[:, -1]
    dependent[:, -1] = X[:, 0] + X[:, 1]
    for kind, design in (("nearly dependent", nearly), ("dependent", dependent)):
        yield Case(
            f"`ols`, {size(n, d)}, {kind}",
            "scipy's `gelsy`",
            partial(engine.ols, design, y),
            lambda design=design: scipy.linalg.lstsq(design, y, cond=1e-12, lapack_driver="gelsy")[0],
        )


def ridge_formulas(n: int, d: int) -> Iterator[Case]:
    """Yield ridge's objective, its derivatives and its exact risk, against the bare formulas."""
    X, y = sample(n, d)
    theta, lam = np.ones(d), 0.05

    def risk_by_eigh() -> np.ndarray:
        values, vectors = np.linalg.eigh(X.T @ X)
        squares = (y @ X @ vectors) ** 2 / values
        gains = values / (values + n * LAMS[:, None])
        return 1 + ((1 - gains) ** 2 @ squares + y @ y - squares.sum() + (gains**2).sum(axis=1)) / n

    pairs = {
        "ridge_objective": (
            partial(engine.ridge_objective, X, y, lam, theta),
            lambda: (np.mean((y - X @ theta) ** 2) + lam * theta @ theta) / 2,
        ),
        "ridge_gradient": (
            partial(engine.ridge_gradient, X, y, lam, theta),
            lambda: (X @ theta - y) @ X / n + lam * theta,
        ),
        "ridge_hessian": (partial(engine.ridge_hessian, X, lam), lambda: X.T @ X / n + lam * np.eye(d)),
        "ridge_risk": (lambda: engine.ridge_risk(X, y, 1, LAMS).test, risk_by_eigh),
    }
    for name, calls in pairs.items():
        yield Case(f"`{name}`, {size(n, d)}", "numpy, with no checks", *calls)


def kernel_fit(kernel: str, n: int, d: int, new_rows: int = 0) -> Iterator[Case]:
    """Yield one fit of kernel ridge, or else its predictions at this many `new_rows`."""
    X, y = sample(n, d)
    ours = engine.KernelRidge(kernel, 1e-3)
    theirs = KernelRidge(n * 1e-3, kernel={"gaussian": "rbf", "laplace": "laplacian"}.get(kernel, kernel))
    if new_rows:
        Z, _ = sample(new_rows, d)
        work = f"`KernelRidge.predict`, {kernel}, {size(n, d)}, at {new_rows:,} rows"
        calls = partial(ours.fit(X, y).predict, Z), partial(theirs.fit(X, y).predict, Z)
    else:
        work = f"`KernelRidge.fit`, {kernel}, {size(n, d)}"
        calls = lambda: ours.fit(X, y).alpha, lambda: theirs.fit(X, y).dual_coef_
    yield Case(work, "`KernelRidge`", *calls)


# Takes scaled training rows, their centred targets and scaled test rows, and predicts the test rows.
Tuner = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def by_ridge_cv(X: np.ndarray, Y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """Tune ridge by leave-one-out."""
    return RidgeCV(len(X) * LAMS, alpha_per_target=True).fit(X, Y).predict(X_test)


def by_lasso_cv(X: np.ndarray, Y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """Tune the lasso on five folds."""
    return LassoCV(alphas=LAMS, cv=5, **TIGHT).fit(X, Y[:, 0]).predict(X_test)


def by_kernel_loop(X: np.ndarray, Y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """Tune four kernels by leave-one-out, with one eigendecomposition for each."""
    n, d = X.shape
    rows = np.vstack([X, X_test])
    products = rows @ X.T
    grams = (
        lambda: products,
        lambda: np.square(base := 1 + products / d) * base,
        lambda: np.exp(cdist(rows, X, "sqeuclidean") / -d),
        lambda: np.exp(cdist(rows, X, "cityblock") / -d),
    )
    fits = []
    for gram in grams:
        K = gram()
        values, vectors = np.linalg.eigh(K[:n])
        inverses = 1 / (values[:, None] + n * LAMS)
        alphas = vectors @ (inverses * (vectors.T @ Y))
        errors = np.mean((alphas / (vectors**2 @ inverses)) ** 2, axis=0)
        fits.append((errors.min(), K[n:] @ alphas[:, errors.argmin()]))
    return min(fits, key=lambda fit: fit[0])[1]


def by_forward_loop(X: np.ndarray, Y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """Tune forward stepwise on five folds, by sweeping the Gram matrix."""

    def path(X: np.ndarray, y: np.ndarray) -> np.ndarray:
        d = X.shape[1]
        both = np.column_stack([X - X.mean(axis=0), y - y.mean()])
        G, thetas, is_in = both.T @ both, np.zeros((d, d)), np.zeros(d, bool)
        for theta in thetas:
            best = np.where(is_in, -1, G[:d, d] ** 2 / np.where(is_in, 1, G.diagonal()[:d])).argmax()
            pivot = G[best] / G[best, best]
            G -= np.outer(G[:, best], pivot)
            G[best], is_in[best] = pivot, True
            theta[is_in] = G[:d, d][is_in]
        return thetas.T

    errors = sum(
        np.sum(
            ((X[out] - X[kept].mean(axis=0)) @ path(X[kept], Y[kept]) + Y[kept].mean() - Y[out]) ** 2, axis=0
        )
        for kept, out in KFold(5).split(X)
    )
    return X_test @ path(X, Y)[:, np.argmin(errors)]


TUNERS: dict[str, tuple[str, Tuner, float]] = {
    "ridge": ("`RidgeCV`", by_ridge_cv, 1e-6),
    "lasso": ("`LassoCV`", by_lasso_cv, OTHER_FOLDS),
    "forward": ("numpy, sweeping XᵀX", by_forward_loop, OTHER_FOLDS),
    "kernel": ("numpy, an `eigh` for each kernel", by_kernel_loop, OTHER_FOLDS),
}


def selection(method: str, n: int, d: int, correlation: float = 0, targets: int = 1) -> Iterator[Case]:
    """Yield the tuning of a method on n training rows. Each side returns its error on n test rows."""
    X, y = sample(2 * n, d, correlation)
    Y = y[:, None] + np.arange(targets) * np.sin(X[:, :targets])
    train = np.arange(2 * n) < n
    peer, tune, most = TUNERS[method]

    def by_eigenlab() -> np.ndarray:
        return engine.select_model(X, Y, method=method, train=train, s_min=-30, s_max=10).chosen["test_rmse"]

    def by_peer() -> np.ndarray:
        scaled = (X - X[:n].mean(axis=0)) / X[:n].std(axis=0)
        centred = Y - Y[:n].mean(axis=0)
        predicted = tune(scaled[:n], centred[:n], scaled[n:]).reshape(n, targets)
        return np.sqrt(np.mean((predicted - centred[n:]) ** 2, axis=0))

    work = f"`select_model`, {method}, {size(n, d, correlation)}" + (f", {targets} targets" * (targets > 1))
    yield Case(work, peer, by_eigenlab, by_peer, most)


def curve_risks(n: int) -> Iterator[Case]:
    """Yield the test and training errors of nearest neighbours and of polynomials, over random sets."""
    points = (np.arange(100) + 0.5) / 50 - 1
    counts = engine.curve_risk(model="knn", n=n).complexity.astype(int)

    def neighbours(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        nearest_first = y[np.argsort(abs(np.append(points, x)[:, None] - x), axis=1)]
        return (nearest_first.cumsum(axis=1)[:, counts - 1] / counts).T

    def polynomials(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        columns = np.polynomial.legendre.legvander(np.append(points, x), 5)
        basis = columns @ np.linalg.inv(np.linalg.qr(columns[len(points) :], mode="r"))
        return (basis * (y @ basis[len(points) :])).cumsum(axis=1).T

    def by_eigenlab(model: str) -> np.ndarray:
        risk = engine.curve_risk(model=model, n=n, design="random", max_degree=5)
        return np.array([risk.test, risk.train])

    def by_peer(fit: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        rng = np.random.default_rng(0)
        tests, trains = [], []
        for x in rng.uniform(-1, 1, (TRIALS, n)):
            y = np.sin(np.pi * x) + 0.7 * rng.standard_normal(n)
            at_points, at_inputs = np.hsplit(fit(x, y), [len(points)])
            tests.append(at_points.copy())
            trains.append(np.mean((at_inputs - y) ** 2, axis=1))
        excess = (np.mean(tests, axis=0) - np.sin(np.pi * points)) ** 2 + np.var(tests, axis=0)
        return np.array([0.7**2 + excess.mean(axis=1), np.mean(trains, axis=0)])

    for model, fit in (("knn", neighbours), ("poly", polynomials)):
        yield Case(
            f"`curve_risk`, {model}, {TRIALS} sets of {n:,}",
            "a numpy loop",
            partial(by_eigenlab, model),
            partial(by_peer, fit),
            OTHER_SETS,
        )


def lasso_risk(n: int, d: int) -> Iterator[Case]:
    """Yield the lasso's test error at each penalty, over random training sets."""
    theta = (np.arange(d) < 5) / 5**0.5
    lams = np.exp2(np.arange(4, -12.5, -0.5))

    def by_peer() -> np.ndarray:
        rng = np.random.default_rng(0)
        sets = (rng.standard_normal((n, d)) for _ in range(TRIALS))
        paths = [lasso_path(X, X @ theta + rng.standard_normal(n), alphas=lams, **TIGHT)[1] for X in sets]
        return 1 + np.mean(np.sum((paths - theta[:, None]) ** 2, axis=1), axis=0)

    yield Case(
        f"`linear_risk`, lasso, {TRIALS} sets of {size(n, d)}",
        "a loop over `lasso_path`",
        lambda: engine.linear_risk(method="lasso", design="random", n=n, d=d).test,
        by_peer,
        OTHER_SETS,
    )


def decomposition(n: int, d: int) -> Iterator[Case]:
    """Yield the decomposition of a tree's test error in fixed design. The fits take most of the time."""
    X, _ = sample(n, d)
    tree = DecisionTreeRegressor(max_depth=3, random_state=0)

    def by_peer() -> float:
        labels = X[:, 0] + np.random.default_rng(0).standard_normal((TRIALS, n))
        fits = np.array([clone(tree).fit(X, y).predict(X) for y in labels])
        return float(1 + np.mean((fits.mean(axis=0) - X[:, 0]) ** 2 + fits.var(axis=0)))

    yield Case(
        f"`decompose`, a tree, {TRIALS} sets of {size(n, d)}",
        "a loop over the same fits",
        lambda: engine.decompose(tree, X, lambda X: X[:, 0], 1, trials=TRIALS).test,
        by_peer,
        OTHER_SETS,
    )


def cases() -> Iterator[Case]:
    """Yield every case. The data of each is drawn only when its turn comes."""
    yield from single_fits(50, 10)
    yield from single_fits(100_000, 100)
    yield from single_fits(500, 3000)
    yield from single_fits(3000, 300, correlation=0.9)
    yield from hard_least_squares(20_000, 100)
    yield from ridge_formulas(100_000, 100)
    yield from kernel_fit("gaussian", 100, 10)
    yield from kernel_fit("gaussian", 4000, 10)
    yield from kernel_fit("laplace", 1500, 100)
    yield from kernel_fit("linear", 3000, 20)
    yield from kernel_fit("gaussian", 1000, 10, new_rows=20_000)
    yield from selection("ridge", 100, 10)
    yield from selection("ridge", 200_000, 10)
    yield from selection("ridge", 5000, 100, correlation=0.9, targets=10)
    yield from selection("ridge", 300, 2000)
    yield from selection("lasso", 100, 10)
    yield from selection("lasso", 2000, 100)
    yield from selection("forward", 2000, 100)
    yield from selection("kernel", 150, 10)
    yield from selection("kernel", 1500, 10)
    yield from curve_risks(50)
    yield from curve_risks(1000)
    yield from lasso_risk(50, 20)
    yield from lasso_risk(300, 100)
    yield from decomposition(200, 5)


def print_errors(work: str, peer: str, ours: Any, theirs: Any, exact: Any) -> None:
    """Print the errors of both sides, as shares of the largest entry of `exact`."""
    print(f"| {work} | {peer} | {distance(ours, exact):.0e} | {distance(theirs, exact):.0e} |", flush=True)


def nist_errors() -> None:
    """Compare least squares with the coefficients that NIST certifies. Each is measured against itself."""
    peers = {
        "the normal equations": lambda X, y: np.linalg.solve(X.T @ X, y @ X),
        "`LinearRegression`": lambda X, y: LinearRegression(fit_intercept=False).fit(X, y).coef_,
    }
    for name, wrong_peers in (("Filip", peers), ("Longley", ["`LinearRegression`"])):
        if not (file := public_file(f"tables/nist/{name}.dat")):
            continue
        lines = file.read_text().splitlines()
        certified = np.array([float(line.split()[1]) for line in lines if re.match(r"\s+B\d+\s", line)])
        data = np.loadtxt(lines[60:])
        x, y = data[:, 1:], data[:, 0]
        X = x ** np.arange(len(certified)) if name == "Filip" else np.column_stack([np.ones(len(x)), x])
        for peer in wrong_peers:
            ratios = (solve(X, y) / certified for solve in (engine.ols, peers[peer]))
            print_errors(f"`ols`, NIST's {name}", peer, *ratios, 1)


def lasso_error() -> None:
    """Compare the lasso with coefficients that meet its optimality conditions by construction."""
    n, d, lam = 200, 20, 0.01
    X, _ = sample(n, d, correlation=0.99)
    theta = np.where(np.arange(d) < 10, (-1.0) ** np.arange(d), 0)
    y = X @ theta + np.linalg.lstsq(X.T, n * lam * np.sign(theta))[0]  # so Xᵀ(y − Xθ)/n = λ sign θ
    with warnings.catch_warnings(action="ignore"):
        theirs = Lasso(lam, fit_intercept=False).fit(X, y).coef_
    print_errors(
        f"`lasso`, {size(n, d, 0.99)}", "`Lasso`, as it comes", engine.lasso(X, y, lam), theirs, theta
    )


def kernel_error() -> None:
    """Compare kernel ridge on points far from the origin with a fit to their exact differences."""
    n, lam = 200, 1e-3
    X, y = sample(n, 3)
    X += 1e7
    exact = np.linalg.solve(np.exp(-cdist(X, X, "sqeuclidean") / 3) + n * lam * np.eye(n), y)
    with warnings.catch_warnings(action="ignore"):
        theirs = KernelRidge(n * lam, kernel="rbf").fit(X, y).dual_coef_
    ours = engine.KernelRidge("gaussian", lam).fit(X, y).alpha
    print_errors("`KernelRidge`, gaussian, features near 10⁷", "`KernelRidge`", ours, theirs, exact)


def main() -> None:
    """Print the table of times, and then the table of errors."""
    heading()
    for case in cases():
        ours, theirs = timed(case.by_eigenlab), timed(case.by_peer)
        report(case.work, case.peer, ours, theirs, distance(ours.result, theirs.result), case.most)
    print("\n**Where a peer is wrong: the largest relative error**\n")
    print(f"| work | against | eigenlab | peer |\n{'|---' * 4}|")
    nist_errors()
    lasso_error()
    kernel_error()
