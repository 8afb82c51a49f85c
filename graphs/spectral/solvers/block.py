"""Find the lowest eigenpairs without an exact factorisation, by a preconditioned block method (LOBPCG).

The block of vectors starts at random and is wider than the number wanted, so it holds every wanted copy of a
repeated eigenvalue.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from graphs.eigenspaces import SAME_VALUE
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.eigenpairs import Eigenpairs, NotConverged, residual_tolerances, verified_pairs
from graphs.spectral.solvers.lanczos import top_ritz_value

_MAX_ITERATIONS = 2000
_RESOLUTION = 1e-11
_UNEQUAL_WEIGHTS = 1000  # the heaviest over the lightest
_MAX_VERTICES_IN_CACHE = 10_000  # vertices of a graph whose block fits in the processor's cache, in any order
_EXPANDER_GAP = 0.35  # from this ν₂, a Cholesky factor saves too few iterations to pay for itself
_PROBE_STEPS = 12

Preconditioner = Callable[[Floats], Floats]  # roughly L⁺, on each row


def block_width(count: int) -> int:
    """Return the number of vectors with which the search for `count` eigenpairs starts."""
    return count + max(4, count // 4)


def lowest_pairs(
    laplacian: Laplacian, count: int, *, extra_copies: int, work: float, monitor: Monitor = UNMONITORED
) -> Eigenpairs:
    """Return the `count` lowest non-zero eigenpairs, with up to `extra_copies` further copies of the last.

    Raises NotConverged if a block needs more than about `work` operations.
    """
    search = partial(_search, count=count, extra_copies=extra_copies, work=work, monitor=monitor)
    if is_expander(laplacian):  # no numbering keeps its neighbours together, and any factor of it is large
        return search(laplacian, _diagonal_preconditioner(laplacian))
    if laplacian.n <= _MAX_VERTICES_IN_CACHE:
        return search(laplacian, _cholesky_preconditioner(laplacian))
    new_index = _banded_numbering(laplacian)
    renumbered = replace(laplacian, edges=np.sort(new_index[laplacian.edges], axis=1))
    pairs = search(renumbered, _cholesky_preconditioner(renumbered))
    return replace(pairs, vectors=pairs.vectors[:, new_index])


def is_expander(laplacian: Laplacian) -> bool:
    """Return whether the graph seems to have no bottleneck: its second normalised eigenvalue ν₂ is large."""
    normalized = laplacian if laplacian.normalized else replace(laplacian, normalized=True)
    matrix, null_vector = normalized.sparse, normalized.null_vector

    def reflected(x: Floats) -> Floats:
        """Multiply by 2I − L without its null vector. The largest eigenvalue of that is 2 − ν₂."""
        return np.asarray(2 * (x - (null_vector @ x) * null_vector) - matrix @ x)

    return 2 - top_ritz_value(reflected, laplacian.n, _PROBE_STEPS)[0] >= _EXPANDER_GAP


def _banded_numbering(laplacian: Laplacian) -> Ints:
    """Return a new index for each vertex that puts neighbours close in memory, which speeds up products."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    return np.argsort(reverse_cuthill_mckee(laplacian.sparse, symmetric_mode=True))


def _search(
    laplacian: Laplacian,
    precondition: Preconditioner,
    *,
    count: int,
    extra_copies: int,
    work: float,
    monitor: Monitor,
) -> Eigenpairs:
    """Run LOBPCG for `lowest_pairs`, doubling the block while copies of the last eigenvalue fill it."""
    n = laplacian.n
    rng = np.random.default_rng(0)
    width = block_width(count)
    widest = max(width, min(count + extra_copies + 1, (n - 1) // 3))
    block = np.empty((0, n))
    while True:
        start = np.vstack([block, precondition(rng.standard_normal((width - len(block), n)))])
        work_per_iteration = width * (40 * width * n + 10 * laplacian.sparse.nnz)
        iterations = int(min(_MAX_ITERATIONS, work // work_per_iteration))
        block, wanted = _iterate(
            laplacian, precondition, start, count, iterations=iterations, monitor=monitor
        )
        all_copies = wanted < width  # if copies fill the block, there may be more of them
        if all_copies or width == widest:
            return verified_pairs(laplacian, block[:wanted], all_copies=all_copies, resolution=_RESOLUTION)
        width = min(2 * width, widest)


def _diagonal_preconditioner(laplacian: Laplacian) -> Preconditioner:
    """Return the preconditioner that divides by the Laplacian's diagonal."""
    diagonal = laplacian.diagonal / laplacian.norm_bound
    return lambda vectors: vectors / diagonal


def _cholesky_preconditioner(laplacian: Laplacian) -> Preconditioner:
    """Return the preconditioner that solves with an approximate Cholesky factor.

    Fall back on the diagonal if approx-chol is not installed, or rejects the matrix.
    """
    try:
        import approx_chol

        # approx-chol factors D − A, with weights of at most 1.
        heaviest = laplacian.weights.max()
        combinatorial = laplacian
        if laplacian.normalized or heaviest != 1:
            weights = laplacian.weights / heaviest
            combinatorial = Laplacian(laplacian.n, laplacian.edges, weights, normalized=False)
        # Among very unequal weights, a finer factor saves more iterations than it costs.
        split = 2 if heaviest > _UNEQUAL_WEIGHTS * laplacian.weights.min() else None
        config = approx_chol.Config(split=split, backend=approx_chol.Backend.Approximate())
        factor = approx_chol.factorize(combinatorial.sparse, config)
    except (ImportError, ValueError):
        return _diagonal_preconditioner(laplacian)
    # The normalised Laplacian's inverse is D^½ L⁺ D^½, and its null vector is proportional to D^½.
    scale = laplacian.null_vector / laplacian.null_vector.max()

    def solve(vectors: Floats) -> Floats:
        solutions = np.empty(vectors.shape)
        for vector, solution in zip(vectors, solutions, strict=True):
            factor.solve_into(vector * scale, solution)
            solution *= scale
        return solutions

    return solve


def _iterate(
    laplacian: Laplacian,
    precondition: Preconditioner,
    start: Floats,
    count: int,
    *,
    iterations: int,
    monitor: Monitor,
) -> tuple[Floats, int]:
    """Improve the (width, n) block `start` until its `count` lowest Ritz pairs converge.

    Return the block, and how many of its first rows are wanted: `count`, plus any further copies of the last
    eigenvalue. Raises NotConverged after `iterations` steps.
    """
    width, n = start.shape
    matrix = laplacian.sparse
    norm_bound = laplacian.norm_bound
    # An orthonormal basis: the null vector, the block, its last move, then new directions.
    # It alternates between two buffers, so that an iteration allocates little.
    basis = np.empty((3 * width + 1, n))
    next_basis = np.empty((3 * width + 1, n))
    basis[0] = next_basis[0] = laplacian.null_vector
    residuals = np.empty((width, n))
    carried = 0  # rows of the basis, after the null vector, that come from the last iteration
    projected = np.empty((0, 0))  # L in the basis of those rows
    unconverged = np.arange(0)
    directions = start
    for _ in range(iterations):
        directions = _orthonormalized(directions, basis[: carried + 1])
        size = carried + len(directions)
        if size < width or size == carried:
            break
        basis[carried + 1 : size + 1] = directions

        # Rayleigh and Ritz's step: the best vectors within the basis.
        border = (matrix @ np.ascontiguousarray(directions.T)).T @ basis[1 : size + 1].T
        projected = np.block([[projected, border[:, :carried].T], [border]])
        ritz_values, ritz_vectors = np.linalg.eigh(projected)
        # Each unconverged vector's move, as a mix of the higher Ritz vectors: orthogonal to the block.
        moves, _ = np.linalg.qr(ritz_vectors[width:, width:].T @ ritz_vectors[width:, unconverged])
        rotation = np.hstack([ritz_vectors[:, :width], ritz_vectors[:, width:] @ moves])
        carried = rotation.shape[1]
        projected = rotation.T @ projected @ rotation
        np.matmul(rotation.T, basis[1 : size + 1], out=next_basis[1 : carried + 1])
        basis, next_basis = next_basis, basis

        block = basis[1 : width + 1]
        values = ritz_values[:width]
        np.multiply(block, -values[:, None], out=residuals)
        residuals += (matrix @ np.ascontiguousarray(block.T)).T
        residuals /= norm_bound  # so that their squares neither overflow nor vanish
        norms = np.sqrt(np.einsum("ij,ij->i", residuals, residuals)) * norm_bound
        excess = norms / residual_tolerances(laplacian, abs(values))
        wanted = max(count, int(np.sum(values <= values[count - 1] * (1 + SAME_VALUE))))
        # The next Ritz value must be well separated from the last, or it could yet turn out to be a copy.
        next_is_clear = (
            wanted == width
            or excess[wanted] <= 1
            or norms[wanted] < (values[wanted] - values[wanted - 1]) / 30
        )
        if excess[:wanted].max() <= 1 and next_is_clear:
            return block.copy(), wanted

        digits_missing = np.log10(max(excess[:count].max(), 1))
        monitor.progress(float(np.clip(1 - digits_missing / 7, 0, 1)))
        unconverged = np.flatnonzero(excess > 0.5)
        directions = precondition(residuals[unconverged])
    raise NotConverged


def _orthonormalized(vectors: Floats, basis: Floats) -> Floats:
    """Return orthonormal rows that span what `vectors` add to the orthonormal `basis`.

    `vectors` is overwritten.
    """
    for _ in range(3):
        overlap = vectors @ basis.T
        vectors -= overlap @ basis
        gram = vectors @ vectors.T
        if not np.isfinite(gram).all():
            raise NotConverged
        lengths = np.sqrt(gram.diagonal() + np.sum(overlap**2, axis=1)) + 1e-150  # before the projection
        shares, rotation = np.linalg.eigh(gram / lengths / lengths[:, None])
        independent = shares > max(1e-14 * shares.max(initial=0), 1e-26)
        shares = shares[independent]
        vectors = (rotation[:, independent] / np.sqrt(shares) / lengths[:, None]).T @ vectors
        if shares.min(initial=1) > 1e-4:  # little cancelled, so little rounding is left to remove
            break
    return vectors
