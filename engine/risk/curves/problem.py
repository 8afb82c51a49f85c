"""The simulated problem y = f(x) + σε on [−1, 1]: the true curves, the training sets and the test points."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from engine import checks
from engine.arrays import Floats
from engine.errors import InputError, Message, Parameter
from engine.risk.curves.formula import parse_formula

Curve = Callable[[Floats], Floats]  # elementwise, on an array of any shape

TRUTHS: dict[str, Curve] = {
    "sine": lambda x: np.sin(np.pi * x),
    "step": lambda x: np.where(x >= 0, 1.0, -1.0),
    "runge": lambda x: 1 / (1 + 25 * x**2),
    "linear": lambda x: x,
}


@dataclass(frozen=True)
class _UserCurve:
    """Wrap a user's function of x as a Curve, which raises InputError if the values are unusable."""

    function: Callable[[Any], object]

    def __call__(self, x: Floats) -> Floats:
        flat = x.flatten()
        try:
            given = self.function(flat)
        except (TypeError, ValueError):  # it may take one number at a time, as math.sin does
            given = [self.function(point) for point in x.ravel().tolist()]
        try:
            values = checks.numbers(given, "its result")
        except InputError as error:
            raise InputError(f"truth gave unusable values: {error}", "truth") from None
        if values.shape not in ((), flat.shape):
            raise InputError(f"truth must give a value for each of {x.size} x, not {values.shape}.", "truth")
        if abs(values).max() > checks.LARGEST_SCALE:
            raise InputError(f"truth must stay within ±{checks.LARGEST_SCALE:g}. Rescale it.", "truth")
        return np.broadcast_to(values, flat.shape).reshape(x.shape)


def true_curve(truth: object) -> Curve:
    """Return the curve for a name in TRUTHS, a formula in x or a function, or else raise InputError."""
    if callable(truth):
        return _UserCurve(truth)
    if isinstance(truth, str):
        name = truth.strip().lower()
        if name in TRUTHS:
            return TRUTHS[name]
        is_word = name.isalpha() and name not in ("x", "e", "pi", "π")
        if name and not is_word:
            return parse_formula(truth.strip())
    rule = f" must be one of {', '.join(TRUTHS)}, or a formula in x such as sin(3*x), not {truth!r:.40}."
    raise InputError(Message(Parameter("truth"), rule), "truth")


@dataclass(frozen=True, kw_only=True)
class CurveProblem:
    """Hold a true curve and a way to draw n inputs. σ is not included, so that cached fits serve every σ."""

    truth: Curve
    n: int
    random: bool  # whether each set draws its inputs uniformly; otherwise they are evenly spaced
    seed: int

    def training_sets(self, trials: int, batch: int) -> Iterator[tuple[Floats, Floats]]:
        """Yield sorted inputs and standard normal noise (sets, n) for `trials` sets, `batch` sets at a time.

        A fixed design's inputs are (1, n), shared by all sets. The sets do not depend on `batch`.
        """
        input_rng, noise_rng = np.random.default_rng(self.seed).spawn(2)
        for first in range(0, trials, batch):
            shape = (min(batch, trials - first), self.n)
            x = np.sort(input_rng.uniform(-1, 1, shape)) if self.random else even_inputs(self.n)[None]
            yield x, noise_rng.standard_normal(shape)

    def resampling_rng(self) -> np.random.Generator:
        """Return the random stream for bootstrap samples, which is independent of the training sets."""
        return np.random.default_rng(self.seed).spawn(3)[2]

    def test_points(self, degree: int) -> tuple[Floats, Floats]:
        """Return the points at which test error is measured, and their weights in its mean.

        A fixed design is tested on its inputs. In random design the points integrate the square of a
        polynomial of this `degree` exactly.
        """
        if self.random:
            return quadrature(max(50, degree + 1))
        return even_inputs(self.n), np.full(self.n, 1 / self.n)

    def outruns_test_points(self, degree: int) -> bool:
        """Return whether the true curve varies too fast for a random design's `test_points(degree)`.

        That is so if they miss its variance over x by more than 2%.
        """
        if not self.random:
            return False
        points, weights = self.test_points(degree)
        everywhere = self.truth(np.arange(-1999, 2000, 2) / 2000)
        measured = (self.truth(points) - everywhere.mean()) ** 2 @ weights
        return bool(abs(measured - everywhere.var()) > 0.02 * everywhere.var() + 1e-12)


@cache
def quadrature(nodes: int) -> tuple[Floats, Floats]:
    """Return points and weights for a mean over [−1, 1], by Gauss's rule with `nodes` points on each half.

    The halves are separate because the step curve jumps at 0.
    """
    points, weights = np.polynomial.legendre.leggauss(nodes)
    return np.concatenate([points - 1, points + 1]) / 2, np.concatenate([weights, weights]) / 4


def even_inputs(n: int) -> Floats:
    """Return n evenly spaced points from −1 to 1."""
    # From whole numbers, so that the middle point is exactly 0.
    return np.arange(1 - n, n, 2) / max(n - 1, 1)
