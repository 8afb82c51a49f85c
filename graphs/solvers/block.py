"""The lowest eigenpairs with no factorisation: a preconditioned block method (LOBPCG).

The block starts at random and is wider than the number wanted, so it holds every wanted copy of a
repeated eigenvalue. Vectors are rows throughout.
"""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats, Progress
from graphs.eigenspaces import SAME
from graphs.laplacian import Laplacian
from graphs.solvers.pairs import Pairs, Stalled, tolerances, verified

_ITERATIONS = 2000
_FAINTEST = 1e-11


def width_for(count: int) -> int:
    return count + max(4, count // 4)


def lowest(laplacian: Laplacian, count: int, spare: int, progress: Progress, work: float) -> Pairs:
    """The block widens to hold up to `spare` copies of the last value beyond the `count`."""
    rng = np.random.default_rng(0)
    precondition = _preconditioner(laplacian)
    width = width_for(count)
    widest = max(width, min(count + spare + 1, (laplacian.n - 1) // 3))
    rows = np.empty((0, laplacian.n))
    while True:
        start = np.vstack([rows, precondition(rng.standard_normal((width - len(rows), laplacian.n)))])
        cost = width * (40 * width * laplacian.n + 10 * laplacian.sparse.nnz)
        rows, found = _iterate(
            laplacian, precondition, start, count, min(_ITERATIONS, work // cost), progress
        )
        if found < width or width == widest:
            return verified(laplacian, rows[:found], found < width, _FAINTEST)
        width = min(2 * width, widest)


def _preconditioner(laplacian: Laplacian) -> Callable[[Floats], Floats]:
    """Roughly L⁺ on each row: by an approximate Cholesky factor or, failing that, by the diagonal."""
    try:
        import approx_chol

        unit = laplacian.weights / laplacian.weights.max()
        plain = not laplacian.normalized and laplacian.weights.max() == 1
        matrix = (laplacian if plain else Laplacian(laplacian.n, laplacian.edges, unit, False)).sparse
        factor = approx_chol.factorize(matrix, approx_chol.Config(backend=approx_chol.Backend.Approximate()))
    except (ImportError, ValueError):
        diagonal = laplacian.diagonal / laplacian.bound
        return lambda rows: rows / diagonal
    roots = laplacian.null / laplacian.null.max()

    def solve(rows: Floats) -> Floats:
        solved = np.empty(rows.shape)
        for row, out in zip(rows, solved, strict=True):
            factor.solve_into(row * roots, out)
            out *= roots
        return solved

    return solve


def _iterate(
    laplacian: Laplacian,
    precondition: Callable[[Floats], Floats],
    start: Floats,
    count: int,
    iterations: float,
    progress: Progress,
) -> tuple[Floats, int]:
    """The block, and how many of its rows are wanted: `count`, and any further copies of the last."""
    width, n = start.shape
    matrix, bound = laplacian.sparse, laplacian.bound
    # An orthonormal basis: the null vector, the block, its last move, then new directions.
    basis, twin, residuals = np.empty((3 * width + 1, n)), np.empty((3 * width + 1, n)), np.empty((width, n))
    basis[0] = twin[0] = laplacian.null
    kept, fresh, projected = 0, start, np.empty((0, 0))
    active = np.arange(0)
    for _ in range(int(iterations)):
        fresh = _orthonormal(fresh, basis[: kept + 1])
        size = kept + len(fresh)
        if size < width or size == kept:
            break
        basis[kept + 1 : size + 1] = fresh
        border = (matrix @ np.ascontiguousarray(fresh.T)).T @ basis[1 : size + 1].T
        projected = np.block([[projected, border[:, :kept].T], [border]])
        values, turns = np.linalg.eigh(projected)
        # Each unconverged vector's move, as a mix of the higher Ritz vectors: orthogonal to the block.
        moves = np.linalg.qr(turns[width:, width:].T @ turns[width:, active])[0]
        mix = np.hstack([turns[:, :width], turns[:, width:] @ moves])
        kept, projected = mix.shape[1], mix.T @ projected @ mix
        np.matmul(mix.T, basis[1 : size + 1], out=twin[1 : kept + 1])
        basis, twin = twin, basis

        block, values = basis[1 : width + 1], values[:width]
        np.multiply(block, -values[:, None], out=residuals)
        residuals += (matrix @ np.ascontiguousarray(block.T)).T
        residuals /= bound
        norms = np.sqrt(np.einsum("ij,ij->i", residuals, residuals)) * bound
        excess = norms / tolerances(laplacian, abs(values))
        found = max(count, int(np.sum(values <= values[count - 1] * (1 + SAME))))
        # The next Ritz value must stand clear of the last, or it could yet turn out to be a copy.
        clear = (
            found == width or excess[found] <= 1 or norms[found] < (values[found] - values[found - 1]) / 30
        )
        if excess[:found].max() <= 1 and clear:
            return block.copy(), found
        progress(float(np.clip(1 - np.log10(max(excess[:count].max(), 1)) / 7, 0, 1)))
        active = np.flatnonzero(excess > 0.5)
        fresh = precondition(residuals[active])
    raise Stalled


def _orthonormal(rows: Floats, others: Floats) -> Floats:
    """An orthonormal basis of what `rows` add to the orthonormal `others`."""
    for _ in range(3):
        overlap = rows @ others.T
        rows -= overlap @ others
        gram = rows @ rows.T
        if not np.isfinite(gram).all():
            raise Stalled
        lengths = np.sqrt(gram.diagonal() + np.sum(overlap**2, axis=1)) + 1e-150
        shares, turns = np.linalg.eigh(gram / lengths / lengths[:, None])
        keep = shares > max(1e-14 * shares.max(initial=0), 1e-26)
        rows = (turns[:, keep] / np.sqrt(shares[keep]) / lengths[:, None]).T @ rows
        if shares[keep].min(initial=1) > 1e-4:  # little cancelled, so little rounding is left to remove
            break
    return rows
