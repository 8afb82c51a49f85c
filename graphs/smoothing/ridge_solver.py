"""Solve the ridge filter's linear system on a graph of any size, by preconditioned conjugate gradients.

The filter solves (M + sL) f = My, where the diagonal M is 1 at each vertex that has a value, and s is the
strength mλ. For the normalised Laplacian, u = f/√degree solves the same system with L = D − A and with M
multiplied by the degrees. So the solver needs only D − A, and a "mass" for each vertex, its entry in M.
Divided by s, the matrix is D − A + diag(surplus), where the "surplus" of a vertex is its mass over s.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.monitor import UNMONITORED, Monitor
from graphs.laplacian import Laplacian

TOLERANCE = 1e-9  # the error of a solution, as a share of the values' largest distance from their mean

_WIDE_RATIO = 1e6  # of the heaviest weight to the lightest, past which rounding needs extra care
_TRIAL_STEPS = 30  # with the diagonal as preconditioner, before its rate of convergence is judged
_FACTOR_STEPS = 200  # steps with the diagonal that cost as much as a Cholesky factor and a solve with it
_MOST_STEPS = 1000
_MOST_REFINEMENTS = 8
_REUSE_RATIO = 4  # a factor also serves strengths within this ratio of its own
_LEAST_SURPLUS = 1e-13  # of a degree: a factorisation loses a smaller addition to the diagonal
_PINNED_SURPLUS = 1e3  # degrees: past this, a vertex's neighbours hardly move it

Operator = Callable[[Floats], Floats]


class IllConditioned(InputError):
    """Raised when the weights are so unequal that rounding would spoil the smoothed values."""

    def __init__(self) -> None:
        cause = "The weights differ by so many powers of ten that rounding hides the lightest edges. "
        remedy = Message("Remove those edges, or ignore the weights with ", Parameter("weights", False), ".")
        super().__init__(Message(cause, remedy), "weights")


def has_wide_weights(laplacian: Laplacian) -> bool:
    """Return whether the heaviest weight is over _WIDE_RATIO times the lightest, so degrees lose digits."""
    weights = laplacian.weights
    return bool(len(weights) and weights.max() > _WIDE_RATIO * weights.min())


class RidgeSolver:
    """Solve the ridge filter at any strength, for values at the vertices where `has_value`.

    `component` numbers each vertex's component from 0. The solver caches its last Cholesky factor, so a
    run of solves is quickest in ascending order of strength.
    """

    def __init__(self, laplacian: Laplacian, component: Ints, has_value: Bools) -> None:
        self.laplacian = laplacian
        self._combinatorial = replace(laplacian, normalized=False) if laplacian.normalized else laplacian
        self._scale = laplacian.scale
        self._component = component
        self._has_value = has_value
        # A component with no value is given zeros, so that the system has a single solution.
        is_fixed = has_value | (np.bincount(component, has_value) == 0)[component]
        self._mass = is_fixed / self._scale**2
        self._component_mass = np.bincount(component, self._mass)
        self._fixed_share = float(is_fixed.mean())
        self._is_wide = has_wide_weights(laplacian)
        self._factor: Any = None
        self._factor_strength = math.inf

    def solve(
        self,
        values: Floats,
        strength: float,
        monitor: Monitor = UNMONITORED,
        *,
        start: Floats | None = None,
        tolerance: float = TOLERANCE,
    ) -> Floats:
        """Return the (n,) `values` smoothed at `strength` mλ, with 0 in a component that has no value.

        `start` is a first guess, such as the solution at a nearby strength. `tolerance` is relative to the
        values' largest distance from their mean. Raise IllConditioned if it cannot be reached.
        """
        scale = self._scale
        target = np.where(self._has_value, values, 0) * scale
        mean = self._mean(target)
        target = np.where(self._has_value, target - mean, 0)
        unit = float(abs(target / scale).max())
        if unit == 0 or self.laplacian.norm_bound == 0:
            return np.asarray(mean / scale)
        target /= unit
        # Outside these bounds the solution no longer changes, while rounding and overflow set in.
        strength = min(max(strength, 1e-16 / self.laplacian.norm_bound), 1e150)
        surplus = self._mass / strength  # the system is divided by the strength
        if start is None:
            guess = target * (surplus / (surplus + self._combinatorial.degrees))
        else:
            guess = (start * scale - mean) / unit

        has_converged = False
        if not self._is_wide and strength < self._factor_strength / _REUSE_RATIO:
            has_converged = self._solve_by_diagonal(guess, target, surplus, tolerance, monitor)
        if not has_converged:
            self._update_factor(strength, surplus, monitor)
            self._solve_by_factor(guess, target, surplus, tolerance, monitor)
        return np.asarray(((guess - self._mean(guess)) * unit + mean) / scale)

    def _mean(self, vector: Floats) -> Floats:
        """Return the mean of each vertex's component, weighted by mass. The filter leaves it unchanged."""
        return self._total_over_mass(self._mass * vector)

    def _total_over_mass(self, vector: Floats) -> Floats:
        """Return the sum of `vector` over each vertex's component, divided by that component's mass."""
        if len(self._component_mass) == 1:
            return np.asarray(vector.sum() / self._component_mass)
        return (np.bincount(self._component, vector) / self._component_mass)[self._component]

    def _times_laplacian(self, vector: Floats) -> Floats:
        """Return (D − A) `vector`. With wide weights, differences along the edges keep the light ones."""
        if not self._is_wide:
            return np.asarray(self._combinatorial.sparse @ vector)
        return np.asarray(self._incidence.T @ (self._combinatorial.weights * (self._incidence @ vector)))

    @cached_property
    def _incidence(self) -> Any:
        """Return the (edges, n) matrix that takes the difference along each edge."""
        from scipy.sparse import csr_array

        edges = self._combinatorial.edges
        parts = np.tile([1.0, -1.0], len(edges)), edges.ravel(), np.arange(0, edges.size + 1, 2)
        return csr_array(parts, shape=(len(edges), self._combinatorial.n))

    def _solve_by_diagonal(
        self, guess: Floats, target: Floats, surplus: Floats, tolerance: float, monitor: Monitor
    ) -> bool:
        """Improve `guess` in place with the Jacobi preconditioner, and return whether it converged.

        Give up as soon as a Cholesky factor would finish sooner.
        """
        inverse_diagonal = 1 / (surplus + self._combinatorial.degrees)
        # With a value at every vertex, residual/surplus bounds the error. Other vertices are held in place
        # only through their edges, and then this is an estimate.
        stiffness = surplus
        if self._fixed_share < 1:
            stiffness = self._fixed_share * min(surplus[surplus > 0].min(), self._combinatorial.weights.min())
        to_error = 1 / (stiffness * self._scale)
        bounds = np.empty(len(guess))
        errors: list[float] = []
        for residual, _ in self._conjugate_gradients(
            guess, target, surplus, lambda residual: residual * inverse_diagonal
        ):
            np.multiply(residual, to_error, out=bounds)
            errors.append(float(max(bounds.max(), -bounds.min())))
            if errors[-1] <= tolerance:
                return True
            if len(errors) % 10 == 0:
                monitor.progress(_fraction_done(errors, tolerance))
                if len(errors) >= _TRIAL_STEPS and _steps_left(errors, tolerance) > _FACTOR_STEPS:
                    break
        return False

    def _update_factor(self, strength: float, surplus: Floats, monitor: Monitor) -> None:
        """Make an approximate Cholesky factor, unless the cached one is within _REUSE_RATIO of `strength`."""
        ratio = strength / self._factor_strength
        if 1 / _REUSE_RATIO <= ratio <= _REUSE_RATIO:
            return
        monitor.progress(0)
        # In an ascending sweep, make the factor for the greater strengths that follow.
        lookahead = _REUSE_RATIO if 1 < ratio <= _REUSE_RATIO**2 else 1
        self._factor = None  # free the old factor before making the new one
        self._factor_strength = math.inf
        self._factor = _approximate_cholesky(self._combinatorial, surplus / lookahead)
        if self._is_wide:
            self._check_factor(surplus / lookahead, monitor)
        self._factor_strength = strength * lookahead

    def _check_factor(self, surplus: Floats, monitor: Monitor) -> None:
        """Raise IllConditioned unless the factor can solve a test system, whose solution is 0.

        A group of vertices attached by edges too light for the factor would stay at the random first guess.
        """
        guess = 1 + np.random.default_rng(0).random(len(surplus))
        guess[surplus > 0] -= 1.5
        self._solve_by_factor(guess, np.zeros(len(guess)), surplus, TOLERANCE, monitor)
        if abs(guess - self._mean(guess)).max() > 1e-5:
            raise IllConditioned

    def _solve_by_factor(
        self, guess: Floats, target: Floats, surplus: Floats, tolerance: float, monitor: Monitor
    ) -> None:
        """Improve `guess` in place with the Cholesky preconditioner, or raise IllConditioned.

        The preconditioned residual is close to the error, and so measures it.
        """
        # The factor's rounding would swamp the tiny corrections of vertices that are held this firmly.
        pinned = np.flatnonzero(surplus > _PINNED_SURPLUS * self._combinatorial.degrees)

        def precondition(residual: Floats) -> Floats:
            # A residual sums to 0 on each component but for rounding, which the factor would magnify.
            residual -= self._mass * self._total_over_mass(residual)
            pinned_residual = residual[pinned]
            residual[pinned] = 0
            correction: Floats = self._factor.solve(residual)
            residual[pinned] = pinned_residual
            correction[pinned] = pinned_residual / surplus[pinned]
            correction -= self._mean(correction)
            return correction

        for _ in range(_MOST_REFINEMENTS):
            guess -= self._mean(guess)
            errors: list[float] = []
            for _, correction in self._conjugate_gradients(guess, target, surplus, precondition):
                errors.append(float(abs(correction / self._scale).max()))
                if errors[-1] <= tolerance:
                    break
                monitor.progress(_fraction_done(errors, tolerance))
            # With wide weights the updated residual drifts from the true one, so a fresh one must agree.
            if errors[-1] <= tolerance and (len(errors) == 1 or not self._is_wide):
                return
        raise IllConditioned

    def _conjugate_gradients(
        self, guess: Floats, target: Floats, surplus: Floats, precondition: Operator
    ) -> Iterator[tuple[Floats, Floats]]:
        """Run conjugate gradients on `guess` in place. Yield each residual, plain and preconditioned.

        The system is (D − A + diag(surplus)) f = surplus · target, where `target` holds the centred values.
        """
        residual = surplus * (target - guess) - self._times_laplacian(guess)
        direction = np.zeros(len(guess))
        scratch = np.empty(len(guess))
        previous_energy = 1.0
        for _ in range(_MOST_STEPS):
            correction = precondition(residual)
            yield residual, correction
            energy = float(residual @ correction)
            direction *= energy / previous_energy
            direction += correction
            image = self._times_laplacian(direction)
            image += np.multiply(surplus, direction, out=scratch)
            curvature = float(direction @ image)
            if not (energy > 0 and curvature > 0):  # only rounding is left
                return
            guess += np.multiply(direction, energy / curvature, out=scratch)
            residual -= np.multiply(image, energy / curvature, out=image)
            previous_energy = energy


def _approximate_cholesky(laplacian: Laplacian, surplus: Floats) -> Any:
    """Return an approximate factor of D − A + diag(`surplus`). It overwrites `surplus`."""
    import approx_chol

    degrees = laplacian.degrees
    np.clip(surplus, _LEAST_SURPLUS * degrees, _PINNED_SURPLUS * degrees, out=surplus)
    surplus[degrees == 0] = 1
    # Only the entries are copied, since this step needs more memory than any other.
    matrix = laplacian.sparse
    entries = matrix.data.copy()
    entries[entries >= 0] += surplus  # only the diagonal entries are not negative
    starts, columns = (
        part.astype(np.int32, copy=False).view(np.uint32) for part in (matrix.indptr, matrix.indices)
    )
    config = approx_chol.Config(backend=approx_chol.Backend.Approximate())
    try:
        return approx_chol.factorize_raw(starts, columns, entries, laplacian.n, config)
    except ValueError:
        raise IllConditioned from None


def _fraction_done(errors: list[float], tolerance: float) -> float:
    """Return the share of the wanted digits that the iteration has gained, given each step's error."""
    return math.log(errors[0] / min(errors)) / math.log(errors[0] / tolerance)


def _steps_left(errors: list[float], tolerance: float) -> float:
    """Predict the steps to `tolerance`, from the rate at which the later half of the `errors` fell."""
    half = len(errors) // 2
    gain = math.log(min(errors[:half]) / min(errors))
    return half * math.log(min(errors) / tolerance) / gain if gain > 0 else math.inf
