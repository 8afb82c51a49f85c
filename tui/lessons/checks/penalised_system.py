"""Generate the wrong solutions of the two regression tasks, which both solve (G + nλI)w = b."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import Floats
from tui.lessons.checks.task import Mistake, WrongSolution

# Past this, what a student's solver returns is mostly rounding.
_MAX_CONDITION = 1e8

# The term that is added to G in place of nλI: its cause, how it is written, and its multiple of I.
_WRONG_PENALTIES: list[tuple[str, str, Callable[[int, int, float], float]]] = [
    ("lam-not-n-lam", " + λI", lambda n, d, lam: lam),
    ("no-penalty", "", lambda n, d, lam: 0),
    ("wrong-penalty", " + 2nλI", lambda n, d, lam: 2 * n * lam),
    ("wrong-penalty", " + nλI/2", lambda n, d, lam: n * lam / 2),
    ("wrong-penalty", " + 2λI", lambda n, d, lam: 2 * lam),
    ("wrong-penalty", " + λI/n", lambda n, d, lam: lam / n),
    ("wrong-penalty", " + n²λI", lambda n, d, lam: n**2 * lam),
    ("wrong-penalty", " + (n − 1)λI", lambda n, d, lam: (n - 1) * lam),
    ("wrong-penalty", " + dλI", lambda n, d, lam: d * lam),
    ("wrong-penalty", " + nλ²I", lambda n, d, lam: n * lam**2),
    ("wrong-penalty", " − nλI", lambda n, d, lam: -n * lam),
]

CENTRED_LABELS = Mistake(
    "centred-labels",
    "You subtract the mean of y before solving. This model has no intercept: use y as it is given.",
)
FIXED_PENALTY = Mistake(
    "fixed-penalty", "Your result is the same for every lam. Use the argument lam, not a value of your own."
)


@dataclass(frozen=True)
class Notation:
    """Hold the symbols that a task uses for G, w and b in (G + nλI)w = b."""

    gram: str
    unknown: str
    right_side: str


@dataclass(frozen=True)
class Stage:
    """Hold one way to do a stage of the solution, and its mistake, or None if it is correct."""

    mistake: Mistake | None
    function: Callable[..., Any]


def solve(matrix: Floats, right_side: Floats) -> Floats | None:
    """Solve a square linear system, or return None if its condition number reaches _MAX_CONDITION."""
    singular = np.linalg.svdvals(matrix)
    if singular[-1] * _MAX_CONDITION <= singular[0]:
        return None
    return np.asarray(np.linalg.solve(matrix, right_side), float)


def wrong_solutions(notation: Notation, systems: list[Stage]) -> list[WrongSolution]:
    """Return every wrong way to build, penalise and solve the system that has one or two mistakes.

    Each of `systems` takes a case's arguments, without lam, and returns G and b. Solutions with fewer
    mistakes come first.
    """
    solutions = []
    for stages in itertools.product(_penalties(notation), systems, _solvers(notation)):
        mistakes = tuple(stage.mistake for stage in stages if stage.mistake)
        if 1 <= len(mistakes) <= 2:
            solutions.append(WrongSolution(mistakes, partial(_answer, *stages)))
    return sorted(solutions, key=lambda solution: len(solution.mistakes))


def _answer(penalty: Stage, system: Stage, solver: Stage, *, lam: float, **data: Any) -> Any:
    n, d = data["X"].shape
    gram, right_side = system.function(**data)
    return solver.function(penalty.function(gram, n, d, lam), right_side, n)


def _penalties(notation: Notation) -> list[Stage]:
    """Return the right and wrong ways to compute the system's matrix from G, n, d and λ."""
    gram = notation.gram
    unknown = notation.unknown

    def on_diagonal(multiple: Callable[[int, int, float], float]) -> Callable[..., Any]:
        return lambda G, n, d, lam: G + multiple(n, d, lam) * np.eye(len(G))

    stages = [Stage(None, on_diagonal(lambda n, d, lam: n * lam))]
    for cause, term, multiple in _WRONG_PENALTIES:
        matrix = f"({gram}{term})" if term else gram
        reason = "because it divides the squared error by n, the number of rows"
        if "nλ" in term:  # the factor n is there, so that is not what went wrong
            reason = "as you find by setting its gradient to 0"
        explanation = (
            f"Your {unknown} solves {matrix}{unknown} = {notation.right_side}; this objective gives "
            f"{gram} + nλI, {reason}."
        )
        if cause == "no-penalty":
            explanation = (
                f"Your {unknown} solves {matrix}{unknown} = {notation.right_side}, with no penalty; "
                f"this objective gives {gram} + nλI."
            )
        stages.append(Stage(Mistake(cause, explanation), on_diagonal(multiple)))
    everywhere = Mistake(
        "no-identity",
        f"You add the penalty to every entry of {gram}. Add nλ to the diagonal alone: n * lam * np.eye(…).",
    )
    stages.append(Stage(everywhere, lambda G, n, d, lam: G + n * lam))
    stages.append(Stage(everywhere, lambda G, n, d, lam: G + lam))
    return stages


def _solvers(notation: Notation) -> list[Stage]:
    """Return the right and wrong ways to compute the result from the matrix, the right side and n."""
    gram = notation.gram
    equation = f"({gram} + nλI){notation.unknown} = {notation.right_side}"
    too_large = Mistake(
        "factor-n",
        f"Your {notation.unknown} is n times too large. If you divide {gram} by n, "
        f"divide {notation.right_side} by n too: {equation}.",
    )
    too_small = Mistake("factor-n", f"Your {notation.unknown} is n times too small. It solves {equation}.")
    no_inverse = Mistake("no-inverse", f"You multiply by the matrix, not by its inverse. Solve {equation}.")
    entrywise = Mistake(
        "no-inverse",
        f"1 / A and A ** -1 invert each entry, not the matrix. Solve {equation} with np.linalg.solve.",
    )
    star = Mistake(
        "entrywise-product",
        f"You multiply the inverse by {notation.right_side} entry by entry, with *. A matrix product is @.",
    )
    return [
        Stage(None, lambda A, b, n: solve(A, b)),
        Stage(too_large, lambda A, b, n: solve(A, b * n)),
        Stage(too_small, lambda A, b, n: solve(A, b / n)),
        Stage(no_inverse, lambda A, b, n: A @ b),
        Stage(entrywise, lambda A, b, n: (1 / A) @ b if A.all() else None),
        Stage(star, lambda A, b, n: solve(A, np.diag(b))),
    ]


def random_rows(n: int, d: int, *, label_mean: float = 0.0) -> tuple[Floats, Floats]:
    """Return reproducible random X (n, d) and y (n,), with few decimals. The mean of y is `label_mean`."""
    generator = np.random.default_rng([n, d])
    X = generator.normal(0.3, 1, (n, d)).round(2)
    y = generator.integers(-9, 10, n).astype(float)
    y[-1] -= y.sum()
    return X, y + label_mean
