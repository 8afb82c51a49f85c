"""Helpers that the tests of several labs share."""

from types import SimpleNamespace

import numpy as np

from engine.limits import Limits
from tui import labs
from tui.core.context import Context
from tui.core.lab import MAX_SENTENCE, Picture
from tui.core.messages import with_flags, with_labels
from tui.core.policy import Policy

RANDOM = {"design": "random"}


def layer(picture, label):
    return next(layer for chart in picture.panels for layer in chart.layers if layer.label == label)


def companion(lab, result, index):
    return Picture([lab.views[0].companion.draw(result, index, Context())], "")


def sentence_case(lab_name, view_name, values, cursor=None, limits=None):
    """Draw a view, and return its picture with each column of the table `risk` and the cursor's row `at`."""
    lab = labs.load(lab_name)
    result = lab.run(lab.params.parse(values), Context())
    view = lab.view(view_name, result.params)
    at = view.cursor_axis(result).nearest(cursor)
    picture = view.draw(result, at, Context(Policy(limits=limits or Limits())))
    columns = {name: np.asarray(column) for name, column in result.table("risk").items()}
    best = int(np.argmin(columns["test"]))
    return SimpleNamespace(**columns, at=at, best=best, result=result, picture=picture, read=picture.readout)


def assert_sentence(case, words, fact):
    sentence = case.picture.sentence
    assert words in with_flags(sentence)
    assert fact(case)
    assert len(with_labels(sentence, type(case.result.params))) <= MAX_SENTENCE


def loss_parts(case, index):
    """Return the part that has grown most since the best model, and the larger part, at this index."""
    bias2, variance = case.bias2[index], case.variance[index]
    adds_bias = bias2 - case.bias2[case.best] > variance - case.variance[case.best]
    return "bias" if adds_bias else "variance", "bias" if bias2 > variance else "variance"


def is_within_noise(case, index):
    return np.all(case.test[index] - case.test.min() < 2 * (case.test_se[index] + case.test_se[case.best]))
