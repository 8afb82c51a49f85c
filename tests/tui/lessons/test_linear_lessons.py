"""What the lessons on the linear lab say, against what their screens show."""

import numpy as np
import pytest

from engine import linear_risk
from tests.tui.lessons.claims import claims


def curve(step, label):
    layer = step.layer(label)
    return dict(zip(layer.x, layer.y, strict=True))


def excess_by_name(step):
    """The length of each bar of the ranking, by the first word of its name."""
    names = step.picture.panels[0].y.names
    lengths = step.layer("bias²").length + step.layer("variance").length
    return {name.split()[0]: length for name, length in zip(names, lengths, strict=False)}


def test_least_squares():
    with claims("least-squares", 1) as step:
        test = curve(step, "test")
        step.says("n = {n} rows")
        step.says(
            "all variance: σ²d/n", holds=all(test[d] == pytest.approx(1 + d / 50) for d in range(1, 51))
        )
        step.says("unbiased while d ≤ n", holds=step["bias²"] == 0)
        step.says("{excess} at d = {d}")
        before = step["excess"]
    with claims("least-squares", 2) as step:
        step.says("twice as many rows", holds=(step["n"], step["d"]) == (100, 20))
        step.says("It halves", holds=step["excess"] == pytest.approx(before / 2))
        step.says("to {excess}. To bring it below δ = {delta}")
        step.says("{} rows for these {d} columns", step.layer("excess < δ").value)
        step.says("the green line", holds=step.layer("excess < δ").colour == "green")
        step.says("σ²/δ = {} rows", linear_risk(d=21).samples_needed - step["samples_needed"])
    with claims("least-squares", 3) as step:
        bias2, variance = curve(step, "bias²"), curve(step, "variance")
        step.says("the first {sparsity} of {d} columns")
        step.says("With just {at}, the missing ones cost bias² {bias²}")
        step.says("(green)", holds=step.layer("bias²").colour == "green")
        step.says("far more than the variance saved", holds=bias2[2] > 3 * (variance[5] - variance[2]))
        step.says("least (◆) with all {}", step.layer("min").x[0])
        step.says("adds only variance", holds=all(bias2[p] == 0 for p in range(5, 16)))
    with claims("least-squares", 4) as step:
        step.says("draws new Gaussian inputs", holds=step.state.params.design == "random")
        step.says("σ²d/(n − d − 1)", holds=step["simulated"] == pytest.approx(25 / 24, abs=0.03))
        step.says("{excess} at d = {d}")
        step.says("about twice σ²d/n", holds=step["excess"] == pytest.approx(2 * 25 / 50, rel=0.05))
        step.says("explodes", holds=curve(step, "test")[45] > step.picture.panels[0].y.high)


def test_interpolation():
    with claims("interpolation", 1) as step:
        train, test = step.layer("train"), step.layer("test")
        step.says("as many columns as rows", holds=step["d"] == step["n"])
        step.says("(blue) reaches {train}", holds=train.colour == "blue")
        step.says("(orange) reaches {test}", holds=test.colour == "orange")
        step.says("twice the noise", holds=step["test"] == 2 * step.layer("σ²").value)
        step.says("more columns change nothing", holds=np.ptp(test.y[test.x >= 50]) == 0)
    with claims("interpolation", 2) as step:
        step.says("leaves the chart", holds=curve(step, "test")[48] > step.picture.panels[0].y.high)
        step.says("at d = {d} its mean is infinite", holds=step["test"] == np.inf)
        step.says("median is {median test}")
    with claims("interpolation", 3) as step:
        test = step.layer("test")
        step.says("test error falls again", holds=(np.diff(test.y[test.x > 51]) < 0).all())
        step.says("to {test} at d = {d}")
        least_squares, columns = step["test"], step["d"]
    with claims("interpolation", 4) as step:
        step.says("Back at n = d", holds=step["n"] == step["d"] == columns / 2)
        step.says("λ = {at} has test error {test}")
        step.says("below the {}", least_squares, holds=step["test"] < least_squares)
        step.says("the variance comes back", holds=step.layer("variance").y[-1] > 5 * step["variance"])


def test_ridge():
    with claims("ridge", 1) as step:
        noise, signal = step.layer("noise σ/s").y, step.layer("signal |⟨v, θ*⟩|").y
        step.says("in {} of {} directions", np.count_nonzero(noise > signal), len(noise))
        step.says("‖θ*‖² is {}", np.sum(signal**2))
        step.says("‖θ̂‖² averages {E‖θ̂‖²}")
    with claims("ridge", 2) as step:
        noisy, good = step.layer("mostly noise"), step.layer("mostly signal")
        step.says("s²/(s² + nλ)", holds=np.allclose(noisy.y, noisy.x**2 / (noisy.x**2 + step["nλ"])))
        step.says("{first gain} of the strongest, {last gain} of the weakest")
        step.says("Most weak ones are mainly noise (×)", holds=np.count_nonzero(noisy.x < min(good.x)) > 15)
        step.says("more of one noisy direction", holds=np.count_nonzero(noisy.y > min(good.y)) == 1)
    with claims("ridge", 3) as step:
        step.says("{‖θ̂‖} at the best λ", holds=step["at"] == pytest.approx(step["best_complexity"], rel=0.01))
        step.says("the true {signal}")
        zeros = abs(step.layer("truly 0").y)
        step.says("truly 0 fan out", holds=zeros[:, -1].max() > 50 * zeros[:, 0].max())
        step.says("grows to {‖X⁺y‖}")
        assert step.layer("length ‖θ̂‖").y[-1] == pytest.approx(step["‖X⁺y‖"], rel=0.02)
    with claims("ridge", 4) as step:
        step.says("With {n} rows and {d} columns")
        step.says("never closes", holds=np.nanmin(abs(step.layer("λ = 0").y)) == 1)
        step.says("λ itself, {Hessian min}", holds=step["Hessian min"] == step["best_complexity"])


def test_remedies():
    with claims("remedies", 1) as step:
        bias2, variance = step.layer("bias²").length, step.layer("variance").length
        step.says("an excess of {}, all variance", variance[-1], holds=bias2[-1] < 1e-5)
        step.says("are least squares", holds=variance[-1] == pytest.approx(20 / 50, rel=0.01))
        step.says("(the middle bars)", holds=len(bias2) == 3 and bias2[1] == step["bias²"])
        step.says("bias² {bias²} and variance {variance}: an excess of {excess}")
        step.says("at its best", holds=step["excess"] == pytest.approx(step["best_test"] - 1, abs=1e-3))
    with claims("remedies", 2) as step:
        chart = step.picture.panels[0]
        true = np.array([layer.y for layer in chart.layers if layer.colour == "orange"])
        both_in = np.argmax((true != 0).all(axis=0))
        step.says("Only {} columns matter here (orange)", len(true))
        step.says("they come in first", holds=not step.layer("truly 0").y[:, :both_in].any())
        step.says("best λ, the cursor", holds=chart.cursor == step["best_complexity"])
        step.says("uses {used} of the {d}")
    with claims("remedies", 3) as step:
        excess = excess_by_name(step)
        step.says("Only {sparsity} of the {d} columns")
        selectors = [excess[name] for name in ("forward", "backward", "subset")]
        step.says("lies between", holds=max(selectors) < excess["lasso"] < excess["ridge"])
        step.says("Forward selection has excess {}", excess["forward"])
        step.says("which only shrinks, has {}", excess["ridge"])
    with claims("remedies", 4) as step:
        excess, names = excess_by_name(step), step.picture.panels[0].y.names
        step.says("Now all {sparsity} columns")
        step.says("ridge leads, with {excess}", holds=min(excess, key=excess.get) == "ridge")
        step.says(
            "with all {d} columns", holds={"forward k=20*", "backward k=20*", "subset k=20*"} < set(names)
        )
        step.says("least squares again", holds=excess["forward"] == pytest.approx(excess["least"], abs=0.02))
