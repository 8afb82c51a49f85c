"""Chart the students' training sets and choices, once a samples poll has closed.

Throughout, `cursor_index` is the index of the selected complexity in `risk.complexity`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Ints
from engine.phrases import counted
from engine.risk.curves.api import CurveRisk
from engine.risk.curves.student_samples import (
    GroupFits,
    StudentSample,
    group_fits,
    group_variance,
    group_variance_sd,
)
from engine.selection.grid import first_minimum
from tui.charts.model import Axis, Band, Bars, Chart, CurveSet, Layer, Line, Points
from tui.core.lab import Picture
from tui.formatting import number
from tui.labs.risk import BIAS, TEST, TRAIN, TRUTH, VARIANCE, error_axis_top
from tui.labs.tradeoff.display import model_display, setting

MAX_FITS_IN_FULL_COLOUR = 8  # more than this many are drawn faint, behind their mean
MAX_FITS_DRAWN = 120
BAR_HEIGHT = 0.4  # the tallest bar of choices, as a share of the chart's height


@dataclass(frozen=True)
class ClassSamples:
    """Hold each responding student's training set and chosen complexity (an index), and the true risk."""

    risk: CurveRisk
    samples: Sequence[StudentSample]
    chosen: Ints
    offered: Ints  # the indices of the complexities that students could choose

    def fits(self, chosen: Ints) -> GroupFits:
        """Return the fit to each sample, at the complexity whose index is that sample's entry in `chosen`."""
        return group_fits(self.risk.problem, self.risk.model, self.samples, chosen)


def _draw_chosen_fits(group: ClassSamples, cursor_index: int) -> Picture:
    """Draw every student's fit at the complexity that they chose. The cursor is not used."""
    fits = group.fits(group.chosen)
    chart = _fits_chart(fits, group.risk.sigma, "Everyone's own choice")
    if len(group.samples) == 1:
        return Picture([chart], f"The one fit misses the truth by {number(fits.miss2)} in mean square.")
    sentence = (
        f"Same truth, different samples: the {len(group.samples)} fits scatter about their mean with "
        f"variance {number(fits.variance)}. The mean misses the truth by {number(fits.miss2)} "
        "in mean square."
    )
    return Picture([chart], sentence)


def _draw_choices(group: ClassSamples, cursor_index: int) -> Picture:
    """Draw a histogram of the chosen complexities over the error curves. The cursor is not used."""
    risk = group.risk
    x = risk.complexity
    counts = np.bincount(group.chosen, minlength=len(x))
    top = 1.05 * float(error_axis_top(risk.test) or risk.test.max()) or 1.0
    layers: list[Layer] = [
        # With no width each bar takes one column, on a log axis too.
        Bars(
            f"choices (most: {counts.max()})",
            x,
            BAR_HEIGHT * top * counts / counts.max(),
            colour=BIAS,
            width=0,
        ),
        Line("train", x, risk.train, colour=TRAIN),
        Line("test", x, risk.test, colour=TEST, style="bold"),
        Points("min", [x[risk.best]], [risk.test[risk.best]], colour=TEST, glyph="mark"),
    ]
    y = Axis("mean squared error", low=0, high=top)
    chart = Chart(f"Choices and the risk ({_describe_source(risk)})", layers, x=model_display(risk).axis, y=y)
    best = int(group.offered[first_minimum(risk.test[group.offered])])
    simpler, same, more_complex = np.bincount(np.sign(group.chosen - best) + 1, minlength=3)
    subject = "Test error" if best == risk.best else "Of those on offer, test error"
    sentence = (
        f"{subject} is lowest at {setting(risk, best)} ({number(risk.test[best])}): {same} chose that, "
        f"{simpler} simpler, {more_complex} more complex. "
        f"At their choices it averages {number(risk.test[group.chosen].mean())}."
    )
    return Picture([chart], sentence)


def _draw_fits_at_cursor(group: ClassSamples, cursor_index: int) -> Picture:
    """Draw the fit to every student's sample at the one complexity under the cursor."""
    fits = group.fits(np.full(len(group.samples), cursor_index))
    chart = _fits_chart(fits, group.risk.sigma, f"Every sample at {setting(group.risk, cursor_index)}")
    return Picture([chart], _variance_sentence(group, cursor_index))


def _draw_variance(group: ClassSamples, cursor_index: int) -> Picture:
    """Draw the variance of the class's fits and the true variance, against complexity."""
    risk = group.risk
    x = risk.complexity
    layers: list[Layer] = [
        Line(f"variance ({_describe_source(risk)})", x, risk.variance, colour=VARIANCE, style="bold")
    ]
    if len(group.samples) > 1:
        observed = group_variance(risk.problem, risk.model, group.samples)
        layers.append(Points("in the room", x, observed, colour=BIAS))
    y = Axis("variance", low=0, high=error_axis_top(risk.test))
    chart = Chart("The spread in the room", layers, x=model_display(risk).axis, y=y, cursor=x[cursor_index])
    return Picture([chart], _variance_sentence(group, cursor_index))


def _variance_sentence(group: ClassSamples, cursor_index: int) -> str:
    """Return a sentence that compares the class's variance with the true variance, at the cursor."""
    risk = group.risk
    count = len(group.samples)
    known = number(risk.variance[cursor_index])
    if count == 1:
        return f"One sample has no spread. At {setting(risk, cursor_index)}, the variance is {known}."
    variance = number(group.fits(np.full(count, cursor_index)).variance)
    observed = (
        f"With all at {setting(risk, cursor_index)}, the variance of the room's {count} fits is {variance}."
    )
    if not risk.is_exact:
        return f"{observed} Over {_describe_source(risk)} it is {known}."
    standard_error = number(group_variance_sd(risk.model, risk.sigma, cursor_index, count), 2)
    return f"{observed} The exact variance is {known}; {count} fits estimate it to ± {standard_error}."


def _describe_source(risk: CurveRisk) -> str:
    """Return how the risk was computed: "exact", or the number of simulated training sets."""
    return "exact" if risk.is_exact else f"{risk.errors.sets:,} other sets"


def _fits_chart(fits: GroupFits, sigma: float, title: str) -> Chart:
    """Return a chart of the fits, their mean and the truth.

    The y axis depends only on the truth and the noise `sigma`, so that spreads compare across complexities.
    """
    layers = [
        *_fit_layers(fits),
        Line("truth", fits.grid, fits.truth, colour=TRUTH),
        Line("mean", fits.grid, fits.mean, colour=BIAS),
    ]
    margin = max(sigma, 0.1 * float(np.ptp(fits.truth))) or 1.0
    y = Axis("y", low=fits.truth.min() - margin, high=fits.truth.max() + margin)
    return Chart(title, layers, x=Axis("x", low=-1, high=1), y=y)


def _fit_layers(fits: GroupFits) -> list[Layer]:
    """Return the layers that draw the students' fitted curves.

    Up to MAX_FITS_IN_FULL_COLOUR curves are lines, and up to MAX_FITS_DRAWN are faint lines. More than that
    become one band from their minimum to their maximum.
    """
    count = len(fits.curves)
    label = counted(count, "fit")
    if count <= MAX_FITS_IN_FULL_COLOUR:
        return [
            Line("" if position else label, fits.grid, curve, colour=VARIANCE)
            for position, curve in enumerate(fits.curves)
        ]
    if count > MAX_FITS_DRAWN:
        return [Band(label, fits.grid, fits.curves.min(axis=0), fits.curves.max(axis=0), colour=VARIANCE)]
    return [CurveSet(label, fits.grid, fits.curves, colour=VARIANCE, most=count)]


@dataclass(frozen=True)
class SamplesView:
    """Describe one view of the class's samples. `draw` takes the cursor's index among the complexities."""

    name: str
    draw: Callable[[ClassSamples, int], Picture]
    has_cursor: bool = False


VIEWS = (
    SamplesView("fits", _draw_chosen_fits),
    SamplesView("choices", _draw_choices),
    SamplesView("one complexity", _draw_fits_at_cursor, has_cursor=True),
    SamplesView("variance", _draw_variance, has_cursor=True),
)
