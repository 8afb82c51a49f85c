"""Time the lowest eigenpairs against the best solver chosen by hand, and show where such solvers go wrong."""

import warnings
from functools import partial

import approx_chol
import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

import graphs
from benchmarks.race import gap, heading, public_file, report, timed

FILES = {
    "facebook": "facebook_combined.txt",
    "power grid": "out.opsahl-powergrid",
    "brightkite": "out.loc-brightkite_edges",
}


def adjacency(edges: np.ndarray) -> sparse.csr_array:
    """Return the adjacency matrix of the largest component."""
    size = edges.max() + 1
    tails, heads = edges.T.astype(np.int32)
    half = sparse.csr_array((np.ones(len(edges)), (tails, heads)), shape=(size, size))
    labels = csgraph.connected_components(half, directed=False)[1]
    kept = np.flatnonzero(labels == np.bincount(labels).argmax())
    return (half + half.T)[kept][:, kept]


def by_factoring(A: sparse.csr_array) -> np.ndarray:
    """Return the nine lowest non-zero eigenvalues, by `eigsh` on the inverse with one vertex grounded.

    SuperLU's settings and the tolerance are those that eigenlab uses. Nothing checks for missed copies.
    """
    grounded = csgraph.laplacian(A).tocsc()[1:, 1:]
    options = {"SymmetricMode": True}
    factors = linalg.splu(
        grounded, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=2, options=options
    )

    def inverse(x):
        solved = np.append(0, factors.solve(x[1:] - x.mean(), trans="T"))
        return solved - solved.mean()

    start = np.random.default_rng(0).standard_normal(A.shape[0])
    values, _ = linalg.eigsh(linalg.LinearOperator(A.shape, inverse), 9, v0=start, tol=1e-9)
    return np.sort(1 / values)


def by_lobpcg(A: sparse.csr_array) -> np.ndarray:
    """Return the nine lowest non-zero eigenvalues, by scipy's LOBPCG with an approximate Cholesky factor."""
    L = csgraph.laplacian(A).tocsr()
    size = A.shape[0]
    factor = approx_chol.factorize(L)
    M = linalg.LinearOperator(A.shape, lambda x: factor.solve(np.ascontiguousarray(x.ravel())), dtype=float)
    start = np.random.default_rng(0).standard_normal((size, 12))
    with warnings.catch_warnings(action="ignore"):
        values = linalg.lobpcg(L, start, M=M, Y=np.ones((size, 1)), tol=1e-5, maxiter=500, largest=False)[0]
    return np.sort(values)[:9]


def by_products(A: sparse.csr_array) -> np.ndarray:
    """Return the nine lowest non-zero eigenvalues, by `eigsh` on the Laplacian itself."""
    start = np.random.default_rng(0).standard_normal(A.shape[0])
    values, _ = linalg.eigsh(csgraph.laplacian(A).tocsr(), 10, which="SA", v0=start, ncv=40, tol=1e-9)
    return np.sort(values)[1:]


def by_eigenlab(A: sparse.csr_array) -> np.ndarray:
    """Return the nine lowest non-zero eigenvalues by `graphs.spectrum`, and make the eigenvectors too."""
    spectrum = graphs.spectrum(A, count=10)
    assert spectrum.vectors.shape == (A.shape[0], 10)
    return spectrum.values[1:]


PEERS = {
    by_factoring: "`eigsh` on `splu`, tuned",
    by_products: "`eigsh`, tuned",
    by_lobpcg: "`lobpcg` with approx-chol",
}


def lowest() -> None:
    """Time the ten lowest eigenpairs of large graphs, each against the fastest of the `PEERS` for it."""
    heading()
    cases = [
        (name, graphs.read(file).edges, by_lobpcg if name == "brightkite" else by_factoring)
        for name, short in FILES.items()
        if (file := public_file(f"graphs/{short}"))
    ]
    cases += [
        ("300×300 grid", graphs.grid(300).edges, by_factoring),
        ("30×35×40 mesh", edges_of(nx.grid_graph([30, 35, 40])), by_products),
        ("small world of 30,000", edges_of(nx.watts_strogatz_graph(30_000, 6, 0.1, seed=0)), by_products),
        (
            "preferential attachment of 20,000",
            edges_of(nx.barabasi_albert_graph(20_000, 3, seed=0)),
            by_lobpcg,
        ),
    ]
    for name, edges, solve in cases:
        A = adjacency(edges)
        ours, theirs = timed(partial(by_eigenlab, A)), timed(partial(solve, A))
        differ = None if theirs.stopped else gap(ours.result, theirs.result)
        report(f"10 lowest pairs, {name}", PEERS[solve], ours, theirs, differ)


def edges_of(graph: nx.Graph) -> np.ndarray:
    """Return a networkx graph's edges as an (m, 2) array of whole numbers."""
    return np.array(nx.convert_node_labels_to_integers(graph).edges)


def wrong_answers() -> None:
    """Print the errors of both sides on graphs whose eigenvalues are known exactly."""
    ring = 4 * np.sin(np.pi * np.arange(40) / 40) ** 2
    torus, torus_values = (
        adjacency(graphs.torus(40).edges),
        np.sort(np.add.outer(ring, ring), axis=None)[1:10],
    )
    cube, cube_values = adjacency(graphs.hypercube(10).edges), np.full(9, 2.0)
    cases = [
        ("40×40 torus", torus, torus_values, by_factoring),
        ("10-cube", cube, cube_values, by_factoring),
        ("10-cube", cube, cube_values, by_products),
    ]
    print("\n**The nine lowest non-zero eigenvalues: largest relative error against the closed form**\n")
    print(f"| graph, as a matrix | peer | eigenlab's error | peer's error |\n{'|---' * 4}|")
    for name, A, exact, solve in cases:
        ours, theirs = gap(by_eigenlab(A), exact), gap(solve(A), exact)
        if ours > 1e-9:
            raise SystemExit(f"{name}: eigenlab's eigenvalues are wrong by {ours:.1e}")
        print(f"| {name} | {PEERS[solve]} | {ours:.0e} | {theirs:.2g} |")


def main() -> None:
    """Print the tables of the lowest eigenpairs."""
    lowest()
    wrong_answers()
