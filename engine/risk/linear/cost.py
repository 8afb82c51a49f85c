"""What a simulation of the linear problem would cost, refused before anything is allocated."""

from engine.arrays import Floats
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.linear.methods import SUBSET, LinearSmoother, Method
from engine.linear.subset import require_searchable, unprunable_subsets
from engine.risk.linear.problem import Design
from engine.threads import allow_threads_for

SMALLER_PROBLEM = Message("Lower ", Parameter("trials"), ", ", Parameter("d"), " or ", Parameter("n"), ".")


def require_affordable(design: Design, method: Method, lams: Floats, trials: int, limits: Limits) -> None:
    """Refuse to simulate the method's risk, if memory or work would pass the limits."""
    n, d = design.n, design.d
    rank = min(n, d)
    allow_threads_for(max(n, d), d)
    remedy = Message("Lower ", Parameter("n"), " or ", Parameter("d"), ".")
    require(4 * max(n, d) * d, limits.cells, "numbers to factorise n rows by d", remedy, "n", "d")
    complexities = len(method.complexity(d, lams))
    remedy = Message("Lower ", Parameter("trials"), " or ", Parameter("d"), ", or use fewer penalties.")
    cells = 6 * trials * max(complexities, rank)
    require(cells, limits.cells, "numbers to keep of the trials", remedy, "trials", "d")

    # In arithmetic operations, with the interpreter's own time counted as the work it could have done.
    path_work = 4 * complexities * rank * d
    solve_work = 2e6 + 20 * rank**2 * d + path_work
    if not method.shrinks:
        solve_work += 6 * d**3
    if not isinstance(method, LinearSmoother):
        trial_work = 8e5 * (rank + complexities) + 80 * rank**2 * d + path_work
    elif design.random:
        trial_work = solve_work
    else:
        trial_work = 3e5 + n * (200 + 2 * rank) + 4 * complexities * rank
    if design.correlation and design.random:  # multiplying by the root of Σ
        trial_work += 2 * (2 * rank + complexities) * d**2
    if method is SUBSET:
        require_searchable(d, rank, limits, "method", "d", "n")
        trial_work += 10 * 2**d + 1e4 * unprunable_subsets(d, rank)
    work = 20 * n * d * rank + solve_work + trials * trial_work
    if design.correlation:
        work += 2 * n * d**2 + 20 * d**3
    require(work, limits.work, "operations for this simulation", SMALLER_PROBLEM, "trials", "d", "n")
