"""Spectra and reading graphs, against networkx, scikit-learn and the best solver chosen by hand."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import approx_chol
import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg
from sklearn.manifold import spectral_embedding

import graphs
from benchmarks.race import gap, heading, public_file, report, timed

FILES = {
    "facebook": "facebook_combined.txt",
    "power grid": "out.opsahl-powergrid",
    "brightkite": "out.loc-brightkite_edges",
}


def adjacency(edges: np.ndarray) -> sparse.csr_array:
    """The adjacency matrix of the largest component."""
    size = edges.max() + 1
    tails, heads = edges.T.astype(np.int32)
    half = sparse.csr_array((np.ones(len(edges)), (tails, heads)), shape=(size, size))
    labels = csgraph.connected_components(half, directed=False)[1]
    kept = np.flatnonzero(labels == np.bincount(labels).argmax())
    return (half + half.T)[kept][:, kept]


def by_factoring(A: sparse.csr_array, tuned: bool = False) -> np.ndarray:
    """Lanczos on the pseudo-inverse, with one vertex grounded. It does not check for missed copies.

    `tuned` gives it the settings of SuperLU and the tolerance that eigenlab uses, in place of scipy's.
    """
    grounded = csgraph.laplacian(A).tocsc()[1:, 1:]
    grouping = {"relax": 1, "panel_size": 2} if tuned else {}
    options = {"SymmetricMode": True}
    factors = linalg.splu(grounded, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options, **grouping)

    def inverse(x):
        solved = np.append(0, factors.solve(x[1:] - x.mean(), trans="T" if tuned else "N"))
        return solved - solved.mean()

    start = np.random.default_rng(0).standard_normal(A.shape[0])
    values, _ = linalg.eigsh(linalg.LinearOperator(A.shape, inverse), 9, v0=start, tol=1e-9 if tuned else 0)
    return np.sort(1 / values)


def by_lobpcg(A: sparse.csr_array) -> np.ndarray:
    """The nine lowest non-zero eigenvalues, by scipy's LOBPCG with an approximate Cholesky factor."""
    L = csgraph.laplacian(A).tocsr()
    size = A.shape[0]
    factor = approx_chol.factorize(L)
    M = linalg.LinearOperator(A.shape, lambda x: factor.solve(np.ascontiguousarray(x.ravel())), dtype=float)
    start = np.random.default_rng(0).standard_normal((size, 12))
    with warnings.catch_warnings(action="ignore"):
        values = linalg.lobpcg(L, start, M=M, Y=np.ones((size, 1)), tol=1e-5, maxiter=500, largest=False)[0]
    return np.sort(values)[:9]


def by_scikit_learn(A: sparse.csr_array) -> np.ndarray:
    """The same, as Rayleigh quotients of scikit-learn's spectral embedding."""
    vectors = spectral_embedding(A, n_components=9, norm_laplacian=False, random_state=0)
    return np.sort(np.sum(vectors * (csgraph.laplacian(A) @ vectors), axis=0) / np.sum(vectors**2, axis=0))


def by_eigenlab(A: sparse.csr_array) -> np.ndarray:
    """The same, by `graphs.spectrum`, with the eigenvectors made too."""
    spectrum = graphs.spectrum(A, count=10)
    assert spectrum.vectors.shape == (A.shape[0], 10)
    return spectrum.values[1:]


def lowest(folder: Path) -> None:
    """Time the ten lowest eigenpairs of large graphs."""
    files = {name: file for name, short in FILES.items() if (file := public_file(f"graphs/{short}"))}
    files["300×300 grid"] = folder / "grid.txt"
    files["preferential attachment"] = folder / "attachment.txt"
    np.savetxt(files["300×300 grid"], graphs.grid(300).edges, "%d")
    np.savetxt(
        files["preferential attachment"], list(nx.barabasi_albert_graph(100_000, 3, seed=0).edges), "%d"
    )
    for name, file in files.items():
        A = adjacency(graphs.read(file).edges)
        work = f"10 lowest pairs, {name}"
        ours = timed(partial(by_eigenlab, A))
        if name in ("brightkite", "preferential attachment"):
            peers = [("lobpcg, approx-chol", by_lobpcg)]
        else:
            peers = [
                ("eigsh on splu", by_factoring),
                ("eigsh on splu, tuned as eigenlab is", partial(by_factoring, tuned=True)),
            ]
        if name != "preferential attachment":
            peers.append(("scikit-learn (the usual way)", by_scikit_learn))
        for peer, solve in peers:
            theirs = timed(partial(solve, A))
            differ = None if theirs.stopped else gap(ours.result, theirs.result)
            report(work, peer, ours, theirs, differ)


def degrees_by_loadtxt(file: Path) -> np.ndarray:
    """The sorted degrees of a file of numbered vertices, through its Laplacian, without repeats or loops."""
    tails, heads = np.loadtxt(file, dtype=np.int32, unpack=True)
    size = max(tails.max(), heads.max()) + 1
    half = sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(size, size))
    A = half + half.T
    A.data[:] = 1
    degrees = np.sort(csgraph.laplacian(A).diagonal())
    return degrees[degrees > 0]


def reading(folder: Path) -> None:
    """Time a file of a million edges, from its text to its Laplacian."""
    file = folder / "million.txt"
    rng = np.random.default_rng(0)
    np.savetxt(file, rng.integers(200_000, size=(1_000_000, 2)), "%d")
    ours = timed(lambda: np.sort(graphs.laplacian_matrix(graphs.read(file)).diagonal()))
    theirs = timed(partial(degrees_by_loadtxt, file))
    peer = "`numpy.loadtxt` and scipy.sparse"
    report("a million edges into a Laplacian", peer, ours, theirs, gap(ours.result, theirs.result))


def main() -> None:
    """Print the table of graph benchmarks."""
    heading()
    with tempfile.TemporaryDirectory() as folder:
        lowest(Path(folder))
        reading(Path(folder))
