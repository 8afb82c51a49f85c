"""Diagnostics of one simulated training set: its singular directions, coefficient paths and loss contours."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.linalg.qr import orthogonal_part
from engine.linalg.svd import ThinSVD
from engine.linear.least_squares import ridge_gradient, ridge_objective
from engine.linear.methods import LASSO, OLS, RIDGE, LinearSmoother, Method, acts_along_svd
from engine.monitor import UNMONITORED, Monitor
from engine.risk.bias_variance import standard_error
from engine.risk.linear.fixed_design import example_factors, noise_coordinates
from engine.risk.linear.problem import LinearProblem

REDRAWN_CELLS = 2_000_000  # the most coefficients that are kept of the fits to redrawn labels


@dataclass(frozen=True, kw_only=True)
class PathLengths:
    """Hold the norm of each fit on a path, and its distances from θ* and least squares: (complexities,)."""

    norms: Floats  # ‖θ̂‖
    from_truth: Floats  # ‖θ̂ − θ*‖
    from_least_squares: Floats  # ‖θ̂ − X⁺y‖, and 0 where that is rounding
    least_squares_norm: float  # ‖X⁺y‖


@dataclass(frozen=True, kw_only=True)
class RidgeMinimum:
    """Hold the value, gradient and curvature of ridge's objective at its solution."""

    lam: float
    objective: float
    gradient_norm: float  # 0, but for rounding
    least_eigenvalue: float  # of XᵀX/n
    largest_eigenvalue: float

    @property
    def least_curvature(self) -> float:
        """Return the Hessian's least eigenvalue."""
        return self.least_eigenvalue + self.lam

    @property
    def largest_curvature(self) -> float:
        """Return the Hessian's largest eigenvalue."""
        return self.largest_eigenvalue + self.lam


@dataclass(frozen=True, kw_only=True)
class LossPlane:
    """Hold the loss ‖y − Xθ‖²/2n in a plane through one fit, as a quadratic in the plane's two coordinates.

    With one column, the plane is a line, and each 2 in the shapes below is 1.
    """

    columns: tuple[int, ...]  # the columns that are the axes; empty if those are singular directions
    path: Floats  # the coordinates of the fit at each complexity, (complexities, 2)
    truth: Floats  # the coordinates of θ*, (2,)
    bottom: Floats  # the minimiser of the loss in the plane; of several, the one nearest 0
    hessian: Floats  # (2, 2)

    def rise(self, points: Floats) -> Floats:
        """Return how far the loss at each point (…, 2) lies above its minimum in the plane."""
        offsets = points - self.bottom
        return np.asarray(np.maximum(np.vecdot(offsets @ self.hessian, offsets), 0) / 2)

    def contour(self, rise: float, reach: float) -> Floats:
        """Return the ellipse (2, points) on which the loss is `rise` above its minimum in the plane.

        A semi-axis longer than `reach`, as along a direction in which the loss is flat, is cut to that
        length.
        """
        curvatures, axes = np.linalg.eigh(self.hessian)
        lengths = np.sqrt(2 * rise / np.maximum(curvatures, max(2 * rise / reach**2, 1e-300)))
        angles = np.linspace(0, 2 * np.pi, 241)
        return np.asarray(self.bottom[:, None] + (axes * lengths) @ [np.cos(angles), np.sin(angles)])


@dataclass(frozen=True)
class ExampleSet:
    """Hold one training set to examine: the fixed design's X = U diag(s) Vᵀ, with the first trial's noise."""

    problem: LinearProblem
    sigma: float
    svd: ThinSVD

    @classmethod
    def draw(cls, problem: LinearProblem, sigma: float, monitor: Monitor = UNMONITORED) -> "ExampleSet":
        """Draw the problem's example X and factorise it, for labels with noise level `sigma`."""
        svd = example_factors(problem.design, RIDGE, monitor)
        assert isinstance(svd, ThinSVD)
        return cls(problem, sigma, svd)

    @property
    def signal(self) -> Floats:
        """Return |⟨v_j, θ*⟩|, the size of the true coefficients along each singular direction: (r,)."""
        return abs(self.problem.theta @ self.svd.directions)

    @property
    def noise(self) -> Floats:
        """Return σ/s_j, the standard deviation of least squares along each singular direction: (r,)."""
        return self.sigma / self.svd.singular

    @property
    def signal_norm2(self) -> float:
        """Return Σ ⟨v_j, θ*⟩², the signal's part of E‖θ̂‖² for least squares."""
        return float(np.sum(self.signal**2))

    @property
    def noise_norm2(self) -> float:
        """Return Σ σ²/s_j², the noise's part of E‖θ̂‖² for least squares."""
        return float(np.sum(self.noise**2))

    @property
    def expected_norm2(self) -> float:
        """Return E‖θ̂‖² for least squares, averaged over the noise."""
        return self.signal_norm2 + self.noise_norm2

    @property
    def effective_dimension(self) -> float:
        """Return Σ s_j²/s₁²: the number of directions, each weighted by how much X varies along it."""
        return float(np.sum((self.svd.singular / self.svd.singular[0]) ** 2))

    def simulated_norm2(self, draws: int, monitor: Monitor = UNMONITORED) -> tuple[float, float]:
        """Return the mean of ‖θ̂‖² for least squares over `draws` of the noise, and its standard error."""
        errors = noise_coordinates(self.problem.design, RIDGE, draws, monitor) * self.noise
        norms2 = np.sum((self.problem.theta @ self.svd.directions + errors) ** 2, axis=1)
        return float(norms2.mean()), float(standard_error(norms2))

    def gains(self, method: Method, complexity: Floats, index: int) -> Floats:
        """Return the factor by which the fit at `complexity[index]` shrinks least squares along each v_j.

        The factors (r,) are 1 for OLS, and NaN for any other method that fails `acts_along_svd`.
        """
        if acts_along_svd(method):
            return np.array(method.gains(self.svd, complexity)[index])
        return np.full(len(self.svd.singular), 1.0 if method is OLS else np.nan)

    def ridge_gain_curve(self, lam: float, singular: Floats) -> Floats:
        """Return the shrinkage factor s²/(s² + nλ) that ridge would give each `singular` value s."""
        return ThinSVD(self.svd.basis, singular, self.svd.directions).ridge_gains(np.array([lam])).ravel()

    def descent_gain_curve(self, steps: float, singular: Floats) -> Floats:
        """Return the shrinkage factor of each `singular` value s ≤ s₁ after `steps` of gradient descent."""
        values = np.append(self.svd.singular[0], singular)
        return ThinSVD(self.svd.basis, values, self.svd.directions).descent_gains(np.array([steps]))[0, 1:]

    @property
    def step_size(self) -> float:
        """Return the step size η = n/s₁² of gradient descent."""
        return float(self.problem.design.n / self.svd.singular[0] ** 2)

    def equivalent_penalty(self, steps: float) -> float:
        """Return λ = 1/(ηt), at which ridge shrinks much as this many steps of gradient descent do."""
        return 1 / (self.step_size * steps)

    def data(self, monitor: Monitor = UNMONITORED) -> tuple[Floats, Floats]:
        """Return the inputs X (n, d) and the noisy labels y (n,)."""

        def draw() -> tuple[Floats, Floats]:
            X = self.problem.design.example()
            return X, X @ self.problem.theta + self.sigma * self.problem.design.noise(0, len(X))

        return monitor.cached(("linear example", self.problem, self.sigma), draw)

    def path(self, method: Method, lams: Floats, monitor: Monitor = UNMONITORED) -> Floats:
        """Return the method's θ̂ on this training set at each complexity: (complexities, d).

        Ridge and the lasso take the penalties `lams` as their complexities. Other methods have their own.
        """

        def fit() -> Floats:
            _, y = self.data(monitor)
            return self._coefficients(method, y[:, None], lams, monitor)[:, :, 0]

        return monitor.cached(("linear example path", self.problem, method, lams.tobytes(), self.sigma), fit)

    def redrawn_paths(
        self, method: Method, lams: Floats, sets: int, monitor: Monitor = UNMONITORED
    ) -> Floats:
        """Return the method's θ̂ (sets, complexities, d) for the example's X with the noise drawn again.

        The first set has the example's own noise. `sets` is lowered to store at most REDRAWN_CELLS numbers.
        """
        design = self.problem.design
        sets = max(min(sets, REDRAWN_CELLS // (len(method.complexity(design.d, lams)) * design.d)), 1)

        def fit() -> Floats:
            X, _ = self.data(monitor)
            Y = (X @ self.problem.theta + self.sigma * design.noise_batch(range(sets))).T
            return self._coefficients(method, Y, lams, monitor).transpose(2, 0, 1)

        key = ("linear redrawn paths", self.problem, method, lams.tobytes(), self.sigma, sets)
        return monitor.cached(key, fit)

    def _coefficients(self, method: Method, Y: Floats, lams: Floats, monitor: Monitor) -> Floats:
        """Fit each column of Y (n, targets) to the example's X, and return θ̂ (complexities, d, targets)."""
        design = self.problem.design
        if isinstance(method, LinearSmoother):
            return method.solve(example_factors(design, method, monitor), Y, lams).coefficients
        X, _ = self.data(monitor)
        return method.path(X, Y, lams, design.seed, monitor).coefficients

    def loss_plane(
        self, method: Method, lams: Floats, index: int, monitor: Monitor = UNMONITORED
    ) -> LossPlane:
        """Return the loss in a plane through the method's fit at the complexity with this index.

        If d ≤ 2 the axes are the coefficients. Otherwise they are the singular directions in which the loss
        is flattest and steepest; ridge and descent then have the same contours at every complexity. The
        lasso's diamond needs two coefficients as axes, and its contours move as the other coefficients do.
        """
        X, y = self.data(monitor)
        n, d = X.shape
        path = self.path(method, lams, monitor)
        columns: tuple[int, ...] = ()
        if d <= 2:
            columns = tuple(range(d))
        elif method is LASSO:  # two neighbours if they are correlated; or else the last, which matters least
            columns = (0, 1 if self.problem.design.correlation else d - 1)
        if columns:
            axes = (np.arange(d)[:, None] == columns).astype(float)
        else:
            axes = np.column_stack([self._flattest_direction(), self.svd.directions[:, 0]])
            axes *= np.where(y @ X @ axes < -1e-9, -1, 1)  # the signs are arbitrary: put the bottom above 0
        inputs = X @ axes
        rest = y - X @ path[index] + inputs @ (path[index] @ axes)  # what the other coefficients leave
        return LossPlane(
            columns=columns,
            path=path @ axes,
            truth=self.problem.theta @ axes,
            bottom=np.linalg.lstsq(inputs, rest, rcond=1e-11)[0],
            hessian=inputs.T @ inputs / n,
        )

    def _flattest_direction(self) -> Floats:
        """Return the unit vector along which X varies least: (d,)."""
        directions = self.svd.directions
        d, rank = directions.shape
        if rank == d:
            return directions[:, -1]
        # X is 0 along whatever its rows leave of an axis. The axis that they cover least leaves the most.
        axis = int(np.argmin(np.sum(directions**2, axis=1)))
        _, rest = orthogonal_part(directions, (np.arange(d) == axis).astype(float))
        return np.asarray(rest / np.linalg.norm(rest))

    def lengths(self, path: Floats, monitor: Monitor = UNMONITORED) -> PathLengths:
        """Return the Euclidean norm of each θ̂ in `path` (complexities, d), and its distances from θ* and
        X⁺y.
        """
        least_squares = self.path(RIDGE, np.zeros(1), monitor)[0]
        least_squares_norm = float(np.linalg.norm(least_squares))
        gaps = np.linalg.norm(path - least_squares, axis=1)
        return PathLengths(
            norms=np.linalg.norm(path, axis=1),
            from_truth=np.linalg.norm(path - self.problem.theta, axis=1),
            from_least_squares=np.where(gaps > 1e-10 * least_squares_norm, gaps, 0),
            least_squares_norm=least_squares_norm,
        )

    def ridge_minimum(self, lams: Floats, index: int, monitor: Monitor = UNMONITORED) -> RidgeMinimum:
        """Evaluate ridge's objective, gradient and curvature at its solution for λ = `lams[index]`."""
        X, y = self.data(monitor)
        n, d = X.shape
        lam = float(lams[index])
        theta = self.path(RIDGE, lams, monitor)[index]
        singular = self.svd.singular
        return RidgeMinimum(
            lam=lam,
            objective=ridge_objective(X, y, lam, theta),
            gradient_norm=float(np.linalg.norm(ridge_gradient(X, y, lam, theta))),
            # The eigenvalues of XᵀX/n are s²/n, and 0 for each direction that X does not span.
            least_eigenvalue=float(singular[-1] ** 2 / n) if len(singular) == d else 0.0,
            largest_eigenvalue=float(singular[0] ** 2 / n),
        )


def coefficient_spread(thetas: Floats) -> float:
    """Return the root of the mean variance of a coefficient, over two or more fits (sets, d)."""
    spread = float(np.sqrt(thetas.var(axis=0, ddof=1).mean()))
    return spread if spread > 1e-12 * abs(thetas).max() else 0.0
