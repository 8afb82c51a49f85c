"""The exact risk of a linear smoother in fixed design, and a simulation to compare with it."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.linear.methods import Factors, LinearSmoother
from engine.monitor import Monitor
from engine.risk.bias_variance import Risk, smoother_risk, standard_error
from engine.risk.linear.problem import Design, LinearProblem, trial_batches


def example_factors(design: Design, method: LinearSmoother, monitor: Monitor) -> Factors:
    """Return the method's factorisation of the fixed design's X, which the monitor caches."""
    key = ("linear factors", replace(design, random=False), method.factorise)
    return monitor.cached(key, lambda: method.factorise(design.example(), design.seed))


def exact_smoother_risk(
    problem: LinearProblem, method: LinearSmoother, lams: Floats, sigma: float, monitor: Monitor
) -> Risk:
    """Return the method's fixed-design risk at each complexity, averaged exactly over the noise."""
    factors = example_factors(problem.design, method, monitor)
    f = problem.design.example() @ problem.theta
    risk = smoother_risk(factors.basis, method.gains(factors, lams), f, sigma)
    bias2 = problem.without_rounding(risk.bias2)
    train = risk.train - (risk.bias2 - bias2)
    return replace(risk, bias2=bias2, train=train, test=risk.noise + bias2 + risk.variance)


def simulated_test_error(
    problem: LinearProblem,
    method: LinearSmoother,
    lams: Floats,
    *,
    sigma: float,
    trials: int,
    monitor: Monitor,
) -> tuple[Floats, Floats]:
    """Return the mean test error at each complexity over `trials` noise draws, and its standard error."""
    design = problem.design
    factors = example_factors(design, method, monitor)
    gains = method.gains(factors, lams)
    signal = (design.example() @ problem.theta) @ factors.basis
    noise = noise_coordinates(design, method, trials, monitor)
    # ‖Hy − f‖² = ‖(I − H)f‖² − 2σ⟨(I − H)f, Hε⟩ + σ²‖Hε‖²
    cross_terms = 2 * sigma * (noise * signal) @ (gains * (1 - gains)).T
    from_noise = (sigma**2 * noise**2 @ gains.T**2 - cross_terms) / design.n
    bias2 = exact_smoother_risk(problem, method, lams, sigma, monitor).bias2
    return sigma**2 + bias2 + from_noise.mean(axis=0), standard_error(from_noise)


def noise_coordinates(design: Design, method: LinearSmoother, trials: int, monitor: Monitor) -> Floats:
    """Return each trial's standard normal noise in the basis of the method's factors of X: (trials, rank)."""

    def project() -> Floats:
        basis = example_factors(design, method, monitor).basis
        parts = []
        for batch in trial_batches(trials, design.n):
            monitor.progress(batch.start / trials)
            parts.append(design.noise_batch(batch) @ basis)
        return np.vstack(parts)

    return monitor.cached(("linear noise", replace(design, random=False), method.factorise, trials), project)
