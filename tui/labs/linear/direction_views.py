"""The singular directions of X: the signal and noise in each, and how much of each a method keeps."""

import numpy as np

from engine.linear_risk import noise_along
from engine.methods import RIDGE
from engine.phrases import counted
from tui.charts.model import Axis, Chart, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.linear.example import shrinkage
from tui.labs.linear.risk_views import with_error
from tui.labs.linear.study import Linear
from tui.labs.risk import VARIANCE

MOST_DRAWS = 1000


def direction_track(result: Linear) -> CursorAxis:
    rank = len(result.data.directions.signal)
    return CursorAxis("direction", range(1, rank + 1), rank - 1)


def noise(result: Linear, at: int, context: Context) -> Picture:
    params, study = result.params, result.data
    axes, factors = study.directions, study.directions.factors
    rank, draws = len(axes.signal), min(params.trials, MOST_DRAWS)
    j = np.arange(1, rank + 1)
    errors = noise_along(study.problem.design, factors, RIDGE, draws, context) * axes.noise
    norms2 = np.sum((study.problem.theta @ factors.directions + errors) ** 2, axis=1)
    simulated = with_error(norms2.mean(), norms2.std(ddof=1) / draws**0.5)
    chart = Chart(
        "Signal and noise in least squares' θ̂",
        [
            Line("noise σ/s", j, axes.noise, VARIANCE, "bold"),
            Points("signal |⟨v, θ*⟩|", j, axes.signal, "sky", "ring"),
        ],
        Axis("direction j (singular value falls →)", integer=True),
        Axis("size in θ̂", low=0),
        at + 1,
    )
    parts = " + ".join(number(float(part @ part)) for part in (axes.signal, axes.noise))
    drowned = np.count_nonzero(axes.noise > axes.signal)
    seen = "‖θ*‖²" if rank == params.d else "Σ ⟨v_j, θ*⟩²"
    return Picture(
        [chart],
        f"Noise exceeds signal in {drowned} of {counted(rank, 'direction')}. "
        f"E‖θ̂‖² = signal + noise = {parts} = {number(axes.expected_norm2)}; simulated: {simulated}.",
        {
            "direction": at + 1,
            "s": factors.singular[at],
            "signal": axes.signal[at],
            "noise": axes.noise[at],
            "effective dimension": axes.effective_dimension,
        },
        Explanation(
            "Least squares on all columns of one X, taken apart along X's singular directions. In each it "
            "finds the truth's share (signal) plus noise divided by the singular value s. Where X hardly "
            "varies, s is small and the estimate is mostly noise. The effective dimension counts the "
            "directions, each weighted by how much X varies along it.",
            f"θ̂ = Σ (⟨v_j, θ*⟩ + ⟨u_j, ε⟩/s_j) v_j\nE‖θ̂‖² = {seen} + σ² Σ 1/s_j² = {parts}\n"
            f"effective dimension = Σ s_j²/s₁² = {number(axes.effective_dimension)}",
            "Raise decay: θ̂ grows wild, though in fixed design its excess risk stays σ²d/n.",
        ),
    )


def gains(result: Linear, at: int, context: Context) -> Picture:
    params, study = result.params, result.data
    singular, size = study.directions.factors.singular, study.sweep.complexity[at]
    gain = shrinkage(params.method, study.directions.factors, study.sweep.complexity, at)
    readout = {"at": study.setting(at), "df": gain.sum(), "first gain": gain[0], "last gain": gain[-1]}
    layers: list[Layer] = [Rule("least squares", "y", 1)]
    if study.method.penalised:
        shift = params.n * size
        s = singular[0] * 1.05 * np.linspace(0.03, 1, 200) ** 2
        layers.append(Line("s²/(s² + nλ)", s, s**2 / (s**2 + shift), "blue"))
        readout["nλ"] = shift
        sentence = (
            f"At {study.setting(at)}, ridge keeps {number(100 * gain[0])}% of the strongest direction and "
            f"{number(100 * gain[-1])}% of the weakest; least squares keeps all. "
            f"In sum, df = {number(gain.sum())}."
        )
        formula = f"g_j = s_j²/(s_j² + nλ), with nλ = {number(shift)}, which is scikit-learn's alpha"
        attempt = "Move the cursor right, to small λ: every gain rises to 1. Then raise decay."
    else:
        sentence = (
            f"pcr keeps {gain.sum():.0f} of {counted(len(gain), 'direction')} whole, the strongest first, "
            "and drops any others: a hard cut, where ridge shrinks gently."
        )
        formula = f"g_j = 1 for j ≤ {size:.0f}, and 0 after"
        attempt = "Choose ridge, and find the λ with the same df."
    layers.append(Points("directions of X", singular, gain, "orange"))
    return Picture(
        [
            Chart(
                f"Gain in each direction at {study.setting(at)}",
                layers,
                Axis("singular value s", low=0),
                Axis("gain", low=0, high=1),
            )
        ],
        sentence,
        readout,
        Explanation(
            "Each dot is a singular direction of one X. Its gain is the share of least squares' estimate "
            "that is kept. Directions with small singular values carry the most noise, and are cut most.",
            f"θ̂ = Σ g_j ⟨u_j, y⟩ v_j / s_j\n{formula}\ndf = Σ g_j = {number(gain.sum())}",
            attempt,
        ),
    )
