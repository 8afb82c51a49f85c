"""Each number and comparison in the lessons of the labs tradeoff and fit, against that step's screen."""

import numpy as np
import pytest

from tests.tui.lessons.claims import claims

PARTS = ("bias2", "variance")


def in_view(step, *values):
    axis = step.picture.panels[0].y
    return axis.low <= min(values) and max(values) <= (axis.high or np.inf)


def at_inputs(step, x, y):
    """Return a curve's values at the inputs of the fixed design."""
    return np.interp(np.linspace(-1, 1, step["n"]), x, y)


def at_labels(step, label):
    return at_inputs(step, step.layer(label).x, step.layer(label).y)


def under_cursor(step):
    """Return, by label, the layers of the chart of `fits` that every terminal shows."""
    (chart,) = (chart for chart in step.picture.panels if not chart.optional)
    return {layer.label: layer for layer in chart.layers}


def test_bias_variance():
    with claims("bias-variance", 1) as step:
        labels = step.layer("labels").y
        step.says(
            "averages the {k} nearest", holds=at_labels(step, "fit")[0] == pytest.approx(labels[:9].mean())
        )
    with claims("bias-variance", 2) as step:
        mean = under_cursor(step)["mean fit"]
        step.says("only {}", 0.7**2 / 30)
        step.says("bias² is {}", np.mean((at_inputs(step, mean.x, mean.y) - at_labels(step, "truth")) ** 2))
        step.says("too flat", holds=np.ptp(mean.y) < 0.6 * np.ptp(step.layer("truth").y))
    with claims("bias-variance", "one-neighbour") as step:
        mean, fits = under_cursor(step)["mean fit"], under_cursor(step)["fits"]
        mean_is_true = np.allclose(at_inputs(step, mean.x, mean.y), at_labels(step, "truth"))
        fit_is_true = np.allclose(at_inputs(step, fits.x, fits.y[0]), at_labels(step, "truth"))
        step.choices_are(fit_is_true, mean_is_true and not fit_is_true, not mean_is_true)
        step.says("one neighbour has no bias", holds=step["bias²"] == 0)
        step.says("keeps all of its own noise", holds=step["variance"] == pytest.approx(0.7**2))
    with claims("bias-variance", "floor") as step:
        noise, bias2, variance, test = (step.layer(name).y for name in ("noise", "bias²", "variance", "test"))
        step.answer_is(0.7**2)
        step.says("is noise + bias² + variance", holds=np.allclose(test, noise + bias2 + variance))
        step.says("A fitted model adds bias² and variance", holds=(test > noise).all())
        step.says("variance rises", holds=(np.diff(variance) > 0).all())
        step.says("bias² falls", holds=(np.diff(bias2[::2]) < 0).all())
        step.says("a minimum: {} at k = {}", test.min(), step.layer("test").x[test.argmin()])
    with claims("bias-variance", "more-noise") as step:
        before = step.with_params(sigma=0.7)
        change = step["best_complexity"] - before.summary["best_complexity"]
        step.choices_are(change < 0, change == 0, change > 0)
        step.says("σ is doubled", holds=step["sigma"] == 2 * step.state.pinned.sigma)
        old, new = before.table("risk"), step.result.table("risk")
        step.says("Variance grows with σ²", holds=np.allclose(new["variance"], 4 * old["variance"]))
        step.says("bias does not depend on σ", holds=np.allclose(new["bias2"], old["bias2"]))
    with claims("bias-variance", "more-data") as step:
        old, new = step.with_params(n=50).table("risk"), step.result.table("risk")
        before, after = old["test"].min(), new["test"].min()
        step.choices_are(0.7**2 < after < before, after < before / 3, after == before)
        falls = [new[part][new["test"].argmin()] < old[part][old["test"].argmin()] for part in PARTS]
        step.says("lowers both bias² and variance", holds=all(falls))
        step.says(
            "average more labels", holds=step["best_complexity"] > old["complexity"][old["test"].argmin()]
        )


def test_training_error():
    with claims("training-error", "new-labels") as step:
        labels = step.layer("labels").y
        step.choices_are(*(step["test"] == pytest.approx(times * 0.5**2) for times in (0, 1, 2)))
        is_visible = in_view(step, *labels) and np.allclose(at_labels(step, "fit"), labels)
        step.says("passes through all of {n} labels", holds=is_visible)
        step.says("training error is 0", holds=step["train"] == 0)
        misses = abs(step.layer("fit").y - step.layer("truth").y)
        step.says("strays further", holds=misses.max() > abs(labels - at_labels(step, "truth")).max())
    with claims("training-error", "by-training-error") as step:
        train = step.layer("train")
        step.answer_is(train.x[train.y.argmin()])
        step.says("every degree from {} to {}", train.x[0], train.x[-1])
        step.says("The truth is a cubic", holds=step.layer("bias²").y[3] < 1e-20 < step.layer("bias²").y[2])
        step.says("Training error can only fall", holds=(np.diff(train.y) < 0).all())
    with claims("training-error", "gap") as step:
        step.answer_is(0.075 + 2 * 0.5**2 * 7 / 10)
        step.says("a training error of {}", 0.075)
        gaps = step.layer("test").y - step.layer("train").y
        step.says("test − train = 2σ²·df/n", holds=np.allclose(gaps, 2 * 0.5**2 * np.arange(1, 11) / 10))
        step.says("df = {} coefficients", 7)
    with claims("training-error", "one-set") as step:
        rises = (np.diff(step.layer("train").y, axis=1) > 1e-12).any(axis=1)
        step.choices_are(rises.all(), not rises.any(), rises.any())
        step.says("the test error turns upward", holds=np.diff(step.layer("mean test").y)[-1] > 0)


def test_averaging():
    with claims("averaging", 1) as step:
        step.says("it has {} leaves", len(np.unique(step.layer("fit").y.round(9))))
    with claims("averaging", "deep-tree") as step:
        step.choices_are(step["bias²"] > 0.05, step["variance"] > 0.4, step["test"] == step["best_test"])
        step.says("nearly every leaf holds just one label", holds=step["leaves"] > 49)
        step.says("about the whole noise", holds=step["variance"] == pytest.approx(0.49, rel=0.05))
        step.says("pays for it in bias", holds=step.layer("bias²").y[1] > 0.05)
    with claims("averaging", "bagging") as step:
        tree = step.with_params(model="tree").table("risk")
        falls, rise = step["variance"] < 0.6 * tree["variance"][12], step["bias²"] - tree["bias2"][12]
        step.choices_are(not falls, falls and rise > 0.1, falls and abs(rise) < 0.005)
    with claims("averaging", "more-trees") as step:
        ratio = step["variance"] / step.with_params(trees=50).table("risk")["variance"][12]
        step.choices_are(0.95 < ratio < 1.05, ratio < 0.4, ratio > 1.05)


def test_kernel_ridge():
    with claims("kernel-ridge", 1) as step:
        step.says("{} people with diabetes, {} measurements", 442, 10)
    with claims("kernel-ridge", "no-penalty") as step:
        train, test, guess = (step.layer(name).y for name in ("train", "test", "guess the mean"))
        step.choices_are(test[-1] == test.min(), test.min() < test[-1] < guess[-1], test[-1] > guess[-1])
        step.says("matches every training label", holds=train[-1] < 0.1)
        step.says("At the far right", holds=step["λ"] == step.layer("test").x[-1])
        step.says("above the dotted line", holds=in_view(step, train[-1], test[-1], guess[-1]))
        step.says("train {}, test {}", train[-1], test[-1])
    with claims("kernel-ridge", "choosing") as step:
        train, loo, test = (step.layer(name) for name in ("train", "LOO", "test"))
        picked = step.result.table("chosen")["complexity"][0]
        step.choices_are(train.x[train.y.argmin()] == picked, loo.x[loo.y.argmin()] == picked, False)
        step.says("Train picks the smallest λ", holds=train.x[train.y.argmin()] == train.x.min())
        step.says("follows their error closely", holds=np.allclose(loo.y, test.y, rtol=0.1))
        step.says("λ = {}, with a test RMSE of {}", picked, test.y[loo.y.argmin()])
    with claims("kernel-ridge", "flexible") as step:
        best = step.result.table("best")
        linear_wins = best["model"][best["cv_rmse"].argmin()] == "linear"
        step.choices_are(not linear_wins, not linear_wins, linear_wins)
        step.says("Four kernels", holds=len(best["model"]) == 4 and not step["gamma"])
        step.says("lowest LOO error is {}, for the linear kernel", best["cv_rmse"].min())
    with claims("kernel-ridge", "real-lead") as step:
        poly, linear = step.layer("poly").y.min(), step.layer("linear").y[0]
        step.says("poly has a LOO error of {}, against {} for linear", poly, linear, holds=poly < linear)
        tables = [step.with_params(seed=seed).table("best") for seed in (1, 2, 3)]
        winners = {table["model"][table["cv_rmse"].argmin()] for table in tables}
        step.says("the choice is linear", holds=step.result.table("chosen")["model"][0] == "linear")
        step.choices_are(winners == {"poly"}, "linear" in winners)
        step.says("buys little", holds=poly > 0.99 * linear)
