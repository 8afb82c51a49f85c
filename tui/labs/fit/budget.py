"""What a fit would cost, refused before anything is allocated."""

import math

from engine.kernels import KERNELS
from engine.limits import Limits, require
from tui.labs.fit.params import FitParams

CALL = 20_000  # arithmetic operations that take as long as one call of a user's kernel
STEP = 1_000_000  # and as long as one step of a selection method


def require_affordable(
    params: FitParams, rows: int, n: int, d: int, targets: int, complexities: int, limits: Limits
) -> None:
    """Check a fit of `n` training rows among `rows`, with `d` features."""
    names = [name for name, _ in params.models()]
    grams = [name for name in names if params.kernelised and name != "linear"]
    fits, rank = complexities * targets, min(n, d)
    coarser = "a larger --s-step" if params.penalised else "fewer features"
    smaller = f"Use fewer rows (--sample N), fewer targets, or {coarser}."
    fields = ("s_step" if params.penalised else "features", "sample", "target")

    if grams:
        fitting = math.floor(min(limits.kernel_rows, 2000) * rows / n)
        remedy = f"Try --sample {fitting}, or a linear method such as --method ridge."
        require(n, limits.kernel_rows, "training rows for a kernel", remedy, "sample")
        remedy = "Use fewer rows, with --sample N."
        require((rows - n) * n, limits.cells, "pairs of a test row and a training row", remedy, "sample")
        require(len(grams) * (rows + n) * fits, limits.cells, "weights and predictions", smaller, *fields)
    require(d * fits, limits.cells, "coefficients", f"Use fewer targets or {coarser}.", *fields)
    require(10 * len(names) * fits, limits.cells, "cells in the table of models", smaller, *fields)

    work = 6.0 * n * d * rank + rows * fits * (4 * d + 20)
    for name in grams:
        work += 3 * n**3 + 4 * rows * n * fits + rows * n * (5 * d if name in KERNELS else CALL)
    if not params.exact:
        work += 6 * targets * (rank + complexities) * (30 * rank * d + STEP)
    elif params.method == "sketch":
        # Once it interpolates, each further projection needs a factorisation of its own.
        work += 4 * d**3 + 10 * max(d - n, 0) * d * n**2
    remedy = "Use fewer rows (--sample N), features, targets or kernels."
    require(work, limits.work, "arithmetic operations", remedy, "sample", "features", "kernel")
