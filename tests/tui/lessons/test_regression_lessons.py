"""Each number and comparison in the lessons of the labs tradeoff and fit, against that step's screen."""

import numpy as np
import pytest

from tests.tui.lessons.claims import claims
from tui.core.context import Context
from tui.labs import fit


def in_view(step, *values):
    axis = step.picture.panels[0].y
    return axis.low <= min(values) and max(values) <= (axis.high or np.inf)


def at_labels(step, label):
    """A curve's values at the inputs of the sample."""
    curve = step.layer(label)
    return np.interp(step.layer("sample").x, curve.x, curve.y)


def test_bias_variance_1():
    with claims("bias-variance", 1) as step:
        step.says("the {k} nearest labels")
        step.says("a nearly flat fit", holds=np.ptp(step.layer("its fit").y) < 0.3)
        step.says("variance is only {variance}", holds=step["variance"] < step["bias²"] / 10)
        step.says("bias² is {bias²}")
        step.says("bias² is {}", np.mean((at_labels(step, "mean") - at_labels(step, "truth")) ** 2))


def test_bias_variance_2():
    with claims("bias-variance", 2) as step:
        on_truth = np.allclose(at_labels(step, "mean"), at_labels(step, "truth"))
        step.says("on the truth at every input, so bias² is {bias²}", holds=on_truth)
        through_labels = np.allclose(at_labels(step, "its fit"), step.layer("sample").y)
        step.says("jumps from label to label", holds=through_labels)
        step.says("variance, here {variance}")


def test_bias_variance_3():
    with claims("bias-variance", 3) as step:
        noise, bias2, variance, test = (step.layer(name).y for name in ("noise", "bias²", "variance", "test"))
        step.says("is noise + bias² + variance", holds=np.allclose(test, noise + bias2 + variance))
        step.says("bias² falls", holds=(np.diff(bias2[::2]) < 0).all())
        step.says("variance rises", holds=(np.diff(variance) > 0).all())
        step.says("a valley: {test} at {k} neighbours", holds=step["k"] == step["best_complexity"])
        step.says("below the noise, {noise}", holds=(test > noise).all())


def test_bias_variance_4():
    with claims("bias-variance", 4) as step:
        pinned = step.layer("pinned test")
        before = pinned.x[np.argmin(pinned.y)]
        step.says("σ were doubled", holds=step["sigma"] == 2 * step.state.pinned.sigma)
        step.says("More: {best_complexity} instead of {}", before, holds=step["best_complexity"] > before)
        step.says("has moved left", holds=step.picture.panels[0].x.reverse)
        step.says("σ at {sigma}")
        ratio = step.layer("variance").y / (step.state.pinned.sigma**2 / pinned.x)
        step.says("variance is four times as large", holds=np.allclose(ratio, 4))


def test_training_error_1():
    with claims("training-error", 1) as step:
        labels = step.layer("sample").y
        misses = abs(step.layer("its fit").y - step.layer("truth").y)
        step.says("degree {degree} is fitted to {n} noisy points")
        is_visible = in_view(step, *labels) and np.allclose(at_labels(step, "its fit"), labels)
        step.says("through every point, so the training error is {train}", holds=is_visible)
        step.says("the error is {test}, twice the noise", holds=step["test"] == 2 * step["noise"])
        step.says("strays further", holds=misses.max() > abs(labels - at_labels(step, "truth")).max())


def test_training_error_2():
    with claims("training-error", 2) as step:
        train, test = step.layer("train").y, step.layer("test").y
        step.says("Training error can only fall", holds=(np.diff(train) < 0).all())
        rises = (np.diff(test[step["degree"] :]) > 0).all() and test.argmin() == step["degree"]
        step.says("Test error turns upward after degree {degree}, where it is {test}", holds=rises)


def test_training_error_3():
    with claims("training-error", 3) as step:
        gap = step["test"] - step["train"]
        formula = 2 * step["noise"] * step["df"] / step["n"]
        step.says("test − train = 2σ²·df/n", holds=gap == pytest.approx(formula))
        step.says("df is {df}, test is {test} and train only {train}: a gap of {}", gap)
        for growth in np.diff(step.layer("test").y - step.layer("train").y):
            step.says("each degree add {} to it", growth)


def test_training_error_4():
    with claims("training-error", 4) as step:
        step.says("of {trials} single training sets")
        step.says("at degree {degree}")
        step.says("In {train < test in} of them")
        train = step.layer("train")
        curves = [line.y for line in step.picture.panels[0].layers if type(line) is type(train)][:3]
        step.says("training errors never rise", holds=(np.diff(curves) <= 0).all())


def test_kernel_ridge_1():
    with claims("kernel-ridge", 1) as step:
        step.says("{rows} people with diabetes, {features} measurements")
        step.says("train on {training rows} rows")


def test_kernel_ridge_2():
    with claims("kernel-ridge", 2) as step:
        train, test, guess = (step.layer(name).y[-1] for name in ("train", "test", "guess the mean"))
        step.says("At the far right", holds=step["λ"] == step.layer("test").x[-1])
        step.says("train is near zero", holds=train < 0.1)
        step.says("on the test rows is {}", test)
        step.says("above the dotted line", holds=test > guess and in_view(step, train, test, guess))
        step.says("guessing the mean gives {}", guess)


def test_kernel_ridge_3():
    with claims("kernel-ridge", 3) as step:
        loo, test = step.layer("LOO").y, step.layer("test").y
        step.says("follows the test error closely", holds=np.allclose(loo, test, rtol=0.1))
        step.says("its lowest point gives a test RMSE of {}", test[loo.argmin()])


def test_kernel_ridge_4():
    with claims("kernel-ridge", 4) as step:
        table = step.picture.panels[0].table
        step.says("Four kernels", holds=len(table["model"]) == 4 and not step["gamma"])
        first = table["model"][0] == "linear" and np.argmin(table["LOO"]) == 0
        step.says("the linear kernel has the lowest LOO error, {}", table["LOO"][0], holds=first)
        step.says("a test RMSE of {}", table["test"][0])


def test_kernel_ridge_5():
    with claims("kernel-ridge", 5) as step:
        poly, linear = step.layer("poly"), step.layer("linear").y[0]
        step.says("No: at γ = {}, poly reaches a LOO error of {}", poly.x[poly.y.argmin()], poly.y.min())
        step.says("under the dotted line of the linear kernel, {}", linear, holds=poly.y.min() < linear)
        splits = (fit.LAB.run(step.state.params.changed(seed=seed), Context()) for seed in (1, 2, 3))
        winners = {result.table("chosen")["model"][0] for result in splits}
        step.says("changes with the split", holds="linear" in winners)
