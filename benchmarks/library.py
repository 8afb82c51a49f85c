"""Single calls of the library, each against the call that it would replace."""

from functools import partial

import networkx as nx
import numpy as np
import scipy.linalg
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LassoCV, Ridge
from sklearn.neighbors import kneighbors_graph

import engine
import graphs
from benchmarks.race import Work, heading, report, timed

TOLERANCE = 1e-10  # of scikit-learn's coordinate descent
NEIGHBOURS = 15


def sample(n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw a Gaussian design, and noisy labels that depend on its first ten columns."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, d))
    return X, X[:, :10].sum(axis=1) + rng.standard_normal(n)


def race(work: str, peer: str, by_eigenlab: Work, by_peer: Work) -> None:
    """Time two calls that return the same array, and print their row."""
    ours, theirs = timed(by_eigenlab), timed(by_peer)
    differ = abs(ours.result - theirs.result).max() / abs(theirs.result).max()
    report(work, peer, ours, theirs, differ)


def linear_fits(n: int, d: int) -> None:
    """Time least squares, ridge and the lasso."""
    X, y = sample(n, d)
    size, lam = f"{n:,} × {d:,}", 0.05
    race(
        f"`ols`, {size}",
        "scipy's `lstsq` with `gelsy`",
        partial(engine.ols, X, y),
        lambda: scipy.linalg.lstsq(X, y, lapack_driver="gelsy")[0],
    )
    race(
        f"`ridge`, {size}",
        "scikit-learn",
        partial(engine.ridge, X, y, lam),
        lambda: Ridge(n * lam, fit_intercept=False).fit(X, y).coef_,
    )
    race(
        f"`lasso`, {size}",
        "scikit-learn",
        partial(engine.lasso, X, y, lam),
        lambda: Lasso(lam, fit_intercept=False, tol=TOLERANCE, max_iter=10_000).fit(X, y).coef_,
    )


def cross_validated_lasso(n: int, d: int) -> None:
    """Time the lasso's path on five folds of n rows. The folds differ, so the results are not compared."""
    X, y = sample(n + 10, d)
    train = np.arange(len(X)) < n
    peer = LassoCV(alphas=np.exp2(np.arange(10.0, -31, -1)), cv=5, tol=TOLERANCE)
    ours = timed(lambda: bool(engine.select_model(X, y, method="lasso", train=train, s_min=-30, s_max=10)))
    theirs = timed(lambda: peer.fit(X[train], y[train]).alpha_)
    report(f"cross-validated lasso, {n:,} × {d:,}, 41 λ", "`LassoCV`", ours, theirs, None)


def kernel_ridge(n: int) -> None:
    """Time one fit of the Gaussian kernel."""
    X, y = sample(n, 10)
    race(
        f"`KernelRidge`, {n:,} rows",
        "scikit-learn",
        lambda: engine.KernelRidge("gaussian", 1e-3).fit(X, y).alpha,
        lambda: KernelRidge(n * 1e-3, kernel="rbf").fit(X, y).dual_coef_,
    )


def all_eigenvalues(n: int) -> None:
    """Time the whole spectrum of a graph that has no closed form."""
    graph = nx.barabasi_albert_graph(n, 4, seed=0)
    race(
        f"all eigenvalues, {n:,} vertices",
        "networkx",
        lambda: graphs.spectrum(graph).values,
        partial(nx.laplacian_spectrum, graph),
    )


def neighbour_graph(n: int, d: int) -> None:
    """Time the graph of nearest neighbours. The results differ by the share of edges that only one has."""
    X, _ = sample(n, d)
    ours = timed(lambda: graphs.from_points(X, neighbors=NEIGHBOURS).edges)
    theirs = timed(partial(kneighbors_graph, X, NEIGHBOURS, mode="distance"))
    their_edges = np.sort(np.transpose(theirs.result.nonzero()))
    differ = len(np.setxor1d(ours.result @ [n, 1], their_edges @ [n, 1])) / len(ours.result)
    report(f"`from_points`, {n:,} × {d:,}", "scikit-learn's `kneighbors_graph`", ours, theirs, differ)


def main() -> None:
    """Print the table of the library's calls."""
    heading()
    linear_fits(100_000, 100)
    linear_fits(500, 3000)
    cross_validated_lasso(2000, 100)
    kernel_ridge(4000)
    all_eigenvalues(2000)
    neighbour_graph(50_000, 2)
    neighbour_graph(10_000, 50)
