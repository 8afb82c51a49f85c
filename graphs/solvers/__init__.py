"""The eigenpairs of one connected graph, by the route that suits it."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Progress
from engine.errors import InputError
from engine.limits import Limits, require
from graphs.laplacian import Laplacian
from graphs.solvers import block, dense, factored
from graphs.solvers.fill import factors_cheaply
from graphs.solvers.pairs import SPARE, Pairs, Stalled

# Up to this size, every eigenpair by LAPACK takes less time than loading the sparse solvers.
ALWAYS_DENSE = 400


def goes_dense(n: int, count: int, limits: Limits) -> bool:
    return n <= ALWAYS_DENSE or count > n // 6 or (count > n // 20 and n <= limits.whole_spectrum)


def lowest_pairs(laplacian: Laplacian, count: int, limits: Limits, progress: Progress) -> Pairs:
    """The `count` lowest non-zero eigenpairs or more. Where a route stalls, the next one is tried."""
    n = laplacian.n
    if goes_dense(n, count, limits):
        return dense.every_pair(laplacian)
    size = n * block.width_for(count)
    require(size, limits.cells * 0.6, "numbers in the eigenvectors", "Ask for a lower --count.", "count")
    spare = max(min(SPARE, (limits.cells // 2 - size) // n), 0)
    routes: list[Callable[[], Pairs]] = []
    if factors_cheaply(laplacian):
        routes.append(lambda: factored.lowest(laplacian, count, spare, progress))
    # Iterate no longer than the dense route would take.
    work = min(limits.work, 20.0 * n**3) if n <= limits.whole_spectrum else limits.work
    routes.append(lambda: block.lowest(laplacian, count, spare, progress, work))
    for route in routes:
        try:
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                return route()
        except (Stalled, FloatingPointError, np.linalg.LinAlgError):
            continue
    if n <= limits.whole_spectrum:
        return dense.every_pair(laplacian)
    raise InputError(
        f"The eigenvalues of a component of {n:,} vertices did not converge, so none is given. "
        "Try a lower --count, the other --laplacian, or --no-weights."
    )
