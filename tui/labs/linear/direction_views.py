"""Draw the signal and noise in each singular direction of X, and the share of each that a method keeps."""

import numpy as np

from engine.linear.methods import DESCENT, RIDGE
from engine.phrases import counted
from tui.charts.model import Axis, Chart, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number, with_error
from tui.labs.linear.display import setting
from tui.labs.linear.run import LinearResult
from tui.labs.risk import VARIANCE, ComplexityIndex

DirectionIndex = int  # a position among the singular directions, from 0 for the strongest

MAX_DRAWS = 1000


def direction_cursor(result: LinearResult) -> CursorAxis:
    """Return the cursor axis over the singular directions, which starts at the weakest."""
    rank = len(result.data.example.svd.singular)
    return CursorAxis("direction", range(1, rank + 1), default_index=rank - 1)


def draw_noise(result: LinearResult, index: DirectionIndex, context: Context) -> Picture:
    """Draw the signal and the noise in the least squares estimate, along each singular direction."""
    params = result.params
    example = result.data.example
    signal, noise = example.signal, example.noise
    rank = len(signal)
    directions = np.arange(1, rank + 1)
    chart = Chart(
        "Signal and noise in least squares' θ̂",
        [
            Line("noise σ/s", directions, noise, colour=VARIANCE, style="bold"),
            Points("signal |⟨v, θ*⟩|", directions, signal, colour="sky", glyph="ring"),
        ],
        x=Axis("direction j (singular value falls →)", integer=True),
        y=Axis("size in θ̂", low=0),
        cursor=index + 1,
    )
    simulated = with_error(*example.simulated_norm2(min(params.trials, MAX_DRAWS), context))
    parts = f"{number(example.signal_norm2)} + {number(example.noise_norm2)}"
    signal_term = "‖θ*‖²" if rank == params.d else "Σ ⟨v_j, θ*⟩²"
    return Picture(
        [chart],
        f"Noise exceeds signal in {np.count_nonzero(noise > signal)} of {counted(rank, 'direction')}. "
        f"E‖θ̂‖² = signal + noise = {parts} = {number(example.expected_norm2)}; simulated: {simulated}.",
        {
            "direction": index + 1,
            "s": example.svd.singular[index],
            "signal": signal[index],
            "noise": noise[index],
            "E‖θ̂‖²": example.expected_norm2,
            "effective dimension": example.effective_dimension,
        },
        Explanation(
            "Least squares on all columns of one X, taken apart along X's singular directions. In each it "
            "finds the truth's share (signal) plus noise divided by the singular value s. Where X hardly "
            "varies, s is small and the estimate is mostly noise. The effective dimension counts the "
            "directions, each weighted by how much X varies along it.",
            f"θ̂ = Σ (⟨v_j, θ*⟩ + ⟨u_j, ε⟩/s_j) v_j\nE‖θ̂‖² = {signal_term} + σ² Σ 1/s_j² = {parts}\n"
            f"effective dimension = Σ s_j²/s₁² = {number(example.effective_dimension)}",
            "Raise decay or the correlation: θ̂ grows wild, yet in fixed design the excess stays σ²d/n.",
        ),
    )


def draw_gains(result: LinearResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the share of least squares that ridge, descent or pcr keeps along each direction."""
    risk = result.data
    example = risk.example
    complexity = risk.complexity[index]
    gains = example.gains(risk.method, risk.complexity, index)
    df = gains.sum()
    readout = {"at": setting(risk, index), "df": df, "first gain": gains[0], "last gain": gains[-1]}
    layers: list[Layer] = [Rule("ols", "y", 1)]
    # Squared, so that the points are closest where the curve bends.
    singular = example.svd.singular[0] * np.linspace(0.03, 1, 200) ** 2
    first, last = number(100 * gains[0]), number(100 * gains[-1])
    shares = f"keeps {first}% of the strongest direction and {last}% of the weakest"
    if risk.method is DESCENT:
        lam = example.equivalent_penalty(complexity)
        as_ridge = example.ridge_gain_curve(lam, singular)
        layers.append(Line("ridge", singular, as_ridge, colour="green", style="dashed"))
        layers.append(
            Line("descent", singular, example.descent_gain_curve(complexity, singular), colour="blue")
        )
        readout["ridge λ"] = lam
        sentence = (
            f"At {setting(risk, index)}, descent {shares}. Ridge at λ = 1/(ηt) = {number(lam)} is dashed."
        )
        formula = (
            f"g_j = 1 − (1 − s_j²/s₁²)ᵗ after t = {complexity} steps of size "
            f"η = n/s₁² = {number(example.step_size)}\n"
            "for ridge, g_j = s_j²/(s_j² + nλ); at λ = 1/(ηt), both are about t·s_j²/s₁² for a small s_j"
        )
        suggestion = "Press m: each doubling of the steps lets weaker directions in, as halving λ does."
    elif risk.method is RIDGE:
        shift = result.params.n * complexity
        curve = example.ridge_gain_curve(complexity, singular)
        layers.append(Line("s²/(s² + nλ)", singular, curve, colour="blue"))
        readout["nλ"] = shift
        sentence = (
            f"At {setting(risk, index)}, ridge {shares}; least squares keeps all. In sum, df = {number(df)}."
        )
        formula = f"g_j = s_j²/(s_j² + nλ), with nλ = {number(shift)}, which is scikit-learn's alpha"
        suggestion = "Move the cursor right, to small λ: every gain rises to 1. Then raise decay."
    else:
        sentence = (
            f"pcr keeps {df:.0f} of {counted(len(gains), 'direction')} whole, the strongest first, "
            "and drops any others: a hard cut, where ridge shrinks gently."
        )
        formula = f"g_j = 1 for j ≤ {complexity:.0f}, and 0 after"
        suggestion = "Choose ridge, and find the λ with the same df."
    singular_values = example.svd.singular
    noisy = example.noise > example.signal
    if noisy.any():
        layers.append(
            Points("mostly noise", singular_values[noisy], gains[noisy], colour=VARIANCE, glyph="cross")
        )
    if not noisy.all():
        layers.append(Points("mostly signal", singular_values[~noisy], gains[~noisy], colour="orange"))
    chart = Chart(
        f"Gain in each direction at {setting(risk, index)}",
        layers,
        x=Axis("singular value s", low=0),
        y=Axis("gain", low=0, high=1),
    )
    explanation = Explanation(
        "Each mark is a singular direction of one X. Its gain is the share of least squares' estimate "
        "that is kept. Directions with small singular values carry the most noise, and are cut most. The "
        "gain depends on s alone: the method cannot see whether a direction is mostly signal or noise.",
        f"θ̂ = Σ g_j ⟨u_j, y⟩ v_j / s_j\n{formula}\ndf = Σ g_j = {number(df)}",
        suggestion,
    )
    return Picture([chart], sentence, readout, explanation, on_request=("nλ",))
