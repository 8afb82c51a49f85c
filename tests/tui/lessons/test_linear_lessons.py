"""What the lessons on the linear lab say, against what their screens show."""

import numpy as np
import pytest

from engine import linear_risk
from tests.tui.lessons.claims import claims


def curve(step, label):
    layer = step.layer(label)
    return dict(zip(layer.x, layer.y, strict=True))


def excess_by_name(step):
    """Return the length of each bar of the ranking, by the first word of its name."""
    names = step.picture.panels[0].y.names
    lengths = step.layer("bias²").length + step.layer("variance").length
    return {name.split()[0]: length for name, length in zip(names, lengths, strict=False)}


def test_least_squares():
    with claims("least-squares", 1) as step:
        test = curve(step, "test")
        is_formula = all(test[d] == pytest.approx(1 + d / 50) for d in range(1, 51))
        step.says("all variance: σ²d/n", holds=is_formula and step["bias²"] == 0)
    with claims("least-squares", "more-rows") as step:
        step.answer_is(20 / 100)
        step.says("twice the rows", holds=step["n"] == 2 * 50)
        step.says("which is {} rows", step.layer("excess < δ").value)
        step.says("the green line", holds=step.layer("excess < δ").colour == "green")
        more = linear_risk(d=21).samples_needed - step["samples_needed"]
        step.says("costs σ²/δ more rows", holds=more == 10)
    with claims("least-squares", "how-many-columns") as step:
        bias2, variance, test = (curve(step, name) for name in ("bias²", "variance", "test"))
        step.choices_are(*(test[p] == min(test.values()) for p in (1, 5, 15)))
        step.says("(green)", holds=step.layer("bias²").colour == "green")
        is_costly = all(bias2[p] > variance[5] - variance[p] for p in range(1, 5))
        step.says("more than the variance that it saves", holds=is_costly)
        step.says("adds no bias", holds=all(bias2[p] == 0 for p in range(5, 16)))
        step.says("adds σ²/n of variance", holds=np.allclose(np.diff(list(variance.values())), 1 / 30))
        step.says("least (◆) at p = {}", step.layer("min").x[0])
    with claims("least-squares", "new-inputs") as step:
        simulated = step["simulated excess"]
        step.choices_are(simulated < 0.45, 0.45 <= simulated <= 0.55, simulated > 0.55)
        is_formula = simulated == pytest.approx(25 / 24, abs=0.03)
        step.says("For d < n − 1 the excess is σ²d/(n − d − 1)", holds=is_formula)
        step.says("explodes", holds=curve(step, "test")[45] > step.picture.panels[0].y.high)


def test_interpolation():
    with claims("interpolation", "square") as step:
        train, test = step.layer("train"), step.layer("test")
        step.choices_are(step["excess"] == 0, step["excess"] - step["bias²"] == 1, step["bias²"] > 0)
        step.says("train (blue) is {}", 0, holds=train.colour == "blue")
        step.says("test (orange) is {}", 2, holds=test.colour == "orange")
        step.says("twice the noise", holds=step["test"] == 2 * step.layer("σ²").value)
        step.says("more columns change nothing", holds=np.ptp(test.y[test.x >= 50]) == 0)
    with claims("interpolation", 2) as step:
        step.says("leaves the chart", holds=curve(step, "test")[48] > step.picture.panels[0].y.high)
        step.says("its mean is ∞", holds=step["test"] == np.inf)
    with claims("interpolation", "past-the-peak") as step:
        test = step.layer("test")
        after = test.y[test.x > 51]
        step.choices_are(
            (np.diff(after) < 0).all(), np.isinf(after).all(), np.isclose(after[-1], 2, rtol=0.1)
        )
        step.says("no longer determine every direction of the true θ*", holds=step["bias²"] > 0)
        with_twice_the_columns = step["test"]
    with claims("interpolation", "penalty") as step:
        best = step["best_test"]
        step.choices_are(
            best == np.inf, with_twice_the_columns < best < np.inf, best < with_twice_the_columns
        )
        step.says("Back at n = d", holds=step["n"] == step["d"] == 50)
        step.says("the variance comes back", holds=step.layer("variance").y[-1] > 5 * step["variance"])


def test_ridge():
    with claims("ridge", "weak-directions") as step:
        directions = step.result.table("directions")  # from the largest singular value down
        growth = np.diff(step.layer("noise σ/s").y)
        step.choices_are((growth < 0).all(), (growth > 0).all(), not growth.any())
        step.says("gives σ/s", holds=np.allclose(directions["noise"], 1 / directions["singular_value"]))
        step.says("has length {}", np.linalg.norm(directions["signal"]))
        step.says("‖θ̂‖² averages {}", 1 + np.sum(directions["noise"] ** 2))
    with claims("ridge", "what-shrinks") as step:
        directions = step.result.table("directions")
        gains, s = directions["shrinkage"], directions["singular_value"]
        by_signal = gains[np.argsort(directions["signal"])]
        step.choices_are((np.diff(gains) < 0).all(), (np.diff(by_signal) > 0).all(), np.ptp(gains) == 0)
        step.says("s²/(s² + nλ)", holds=np.allclose(gains, s**2 / (s**2 + step["nλ"])))
        step.says("{} of the strongest, and {} of the weakest", gains[0], gains[-1])
        noisy, good = step.layer("mostly noise"), step.layer("mostly signal")
        step.says("tend to be mostly noise (×)", holds=np.count_nonzero(noisy.x < min(good.x)) > 15)
        step.says("more of a noisy direction", holds=(noisy.y > min(good.y)).any())
    with claims("ridge", "half") as step:
        s = np.linalg.norm(np.random.default_rng(0).standard_normal((50, 1)))  # of the lab's X, if d = 1
        ridge = linear_risk(method="ridge", d=1, lam=s**2 / 50)
        step.answer_is(ridge.variance[0] / linear_risk(d=1).variance[0])
        step.says("loses half of the signal", holds=ridge.bias2[0] == pytest.approx(0.5**2 * s**2 / 50))
    with claims("ridge", 4) as step:
        zeros = abs(step.layer("truly 0").y)
        step.says("truly 0 fan out", holds=zeros[:, -1].max() > 50 * zeros[:, 0].max())
        last = step.layer("length ‖θ̂‖").y[-1]
        step.says("grows towards {‖X⁺y‖}", holds=last == pytest.approx(step["‖X⁺y‖"], rel=0.02))
    with claims("ridge", "solutions") as step:
        X = np.random.default_rng(0).standard_normal((10, 20))
        least = [np.linalg.eigvalsh(X.T @ X / 10 + lam * np.eye(20))[0] for lam in (1e-6, 1)]
        step.choices_are(max(least) < 1e-9, least[0] < 1e-9 < least[1], min(least) > 1e-9)
        step.says("a λ above 0", holds=step["best_complexity"] > 0)
        step.says("never close", holds=step.layer("loss").x.max() > 10 * step.picture.panels[0].x.high)
        step.says("curves upward by λ", holds=step["Hessian min"] == pytest.approx(step["best_complexity"]))


def test_remedies():
    with claims("remedies", 1) as step:
        bias2, variance = step.layer("bias²").y, step.layer("variance").y
        step.says("is least squares", holds=variance[-1] == pytest.approx(20 / 50, rel=0.01))
        step.says("all variance", holds=bias2[-1] < 1e-5)
        step.says("to lose more variance", holds=step["bias²"] < variance[-1] - step["variance"])
    with claims("remedies", "lasso") as step:
        used = step.result.table("coefficients")["estimate"] != 0
        step.choices_are(used.sum() == 2, used[:2].all() and 2 < used.sum() < 10, used.all())
        step.says("other than 0?", holds=used.any())
        step.says("the rest are exactly 0", holds=used.sum() == step["used"])
        chart = step.picture.panels[0]
        true = np.array([layer.y for layer in chart.layers if layer.colour == "orange"])
        others_in = np.argmax(step.layer("truly 0").y.any(axis=0))
        step.says("(orange) come in early", holds=len(true) == 2 and true[:, others_in].all())
        step.says("shrinks these too much", holds=true[:, others_in - 1].mean() < 0.5 * np.sqrt(1 / 2))
    with claims("remedies", "sparse") as step:
        excess = excess_by_name(step)
        selection = max(excess[name] for name in ("forward", "backward", "subset"))
        least = min(selection, excess["lasso"], excess["ridge"])
        step.choices_are(selection == least, excess["lasso"] == least, excess["ridge"] == least)
        step.says("The method ranked {} has an excess risk of {}", 1, min(excess.values()))
    with claims("remedies", "dense") as step:
        excess, names = excess_by_name(step), step.picture.panels[0].y.names
        winner = min(excess, key=excess.get)
        step.choices_are(winner in ("forward", "backward", "subset"), winner == "least", winner == "ridge")
        step.says(
            "with all the columns", holds={"forward k=20*", "backward k=20*", "subset k=20*"} < set(names)
        )
        step.says("least squares again", holds=excess["forward"] == pytest.approx(excess["least"], abs=0.02))


def test_stopping_early():
    with claims("stopping-early", 1) as step:
        path, truth, bottom = (step.layer(name) for name in ("path", "truth", "least loss"))
        step.says("It starts at 0", holds=(path.x[0], path.y[0]) == (0, 0))
        step.says(
            "towards least squares (×)", holds=np.allclose([path.x[-1], path.y[-1]], [*bottom.x, *bottom.y])
        )
        distances = np.hypot(path.x - truth.x, path.y - truth.y)
        step.says("when it is nearest the true θ*", holds=distances.min() < distances[-1] / 2)
    with claims("stopping-early", "run-longer") as step:
        test = step.layer("test").y
        step.choices_are(test[0] > test.min() < test[-1], test[-1] == test.min(), test[0] == test.min())
        step.says(
            "Every step lowers the training error", holds=(np.diff(step.layer("train").y) < 1e-15).all()
        )
        step.says("bias² falls", holds=(np.diff(step.layer("bias²").y) <= 0).all())
        step.says("variance rises", holds=(np.diff(step.layer("variance").y) >= 0).all())
    with claims("stopping-early", "never-stop") as step:
        step.answer_is(0.5**2 * (1 + 20 / 50))
        step.says("at its lowest here", holds=step["train"] == pytest.approx(step.layer("train").y.min()))
    with claims("stopping-early", "learnt-first") as step:
        change = np.diff(step.result.table("directions")["shrinkage"])  # from the largest singular value down
        step.choices_are((change > 0).all(), not change.any(), (change < 0).all())
        gaps = step.layer("ridge").y - step.layer("descent").y
        step.says("much the same way", holds=step.layer("ridge").style == "dashed" and abs(gaps).max() < 0.25)
