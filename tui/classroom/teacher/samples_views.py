"""The presenter's views of the students' own samples and choices."""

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
BAR_HEIGHT = 0.4  # of the tallest bar of choices, as a share of the chart


@dataclass(frozen=True)
class ClassSamples:
    """The sample of each student who chose, the index of their complexity, and the problem's risk."""

    risk: CurveRisk
    samples: Sequence[StudentSample]
    chosen: Ints
    offered: Ints  # the indices that they could choose

    def fits(self, chosen: Ints) -> GroupFits:
        """Each sample's fit at its entry of `chosen`."""
        return group_fits(self.risk.problem, self.risk.model, self.samples, chosen)


def _own_fits(room: ClassSamples, index: int) -> Picture:
    fits = room.fits(room.chosen)
    chart = _fits_chart(fits, room.risk.sigma, "Everyone's own choice")
    if len(room.samples) == 1:
        return Picture([chart], f"The one fit misses the truth by {number(fits.miss2)} in mean square.")
    sentence = (
        f"Same truth, different samples: the {len(room.samples)} fits scatter about their mean with variance "
        f"{number(fits.variance)}. The mean misses the truth by {number(fits.miss2)} in mean square."
    )
    return Picture([chart], sentence)


def _choices(room: ClassSamples, index: int) -> Picture:
    risk = room.risk
    x = risk.complexity
    counts = np.bincount(room.chosen, minlength=len(x))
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
    chart = Chart(f"Choices and the risk ({_source(risk)})", layers, x=model_display(risk).axis, y=y)
    best = int(room.offered[first_minimum(risk.test[room.offered])])
    simpler, same, more_complex = np.bincount(np.sign(room.chosen - best) + 1, minlength=3)
    subject = "Test error" if best == risk.best else "Of those on offer, test error"
    sentence = (
        f"{subject} is lowest at {setting(risk, best)} ({number(risk.test[best])}): {same} chose that, "
        f"{simpler} simpler, {more_complex} more complex. "
        f"At their choices it averages {number(risk.test[room.chosen].mean())}."
    )
    return Picture([chart], sentence)


def _common_fits(room: ClassSamples, index: int) -> Picture:
    fits = room.fits(np.full(len(room.samples), index))
    chart = _fits_chart(fits, room.risk.sigma, f"Every sample at {setting(room.risk, index)}")
    return Picture([chart], _variance_sentence(room, index))


def _variance(room: ClassSamples, index: int) -> Picture:
    risk = room.risk
    x = risk.complexity
    layers: list[Layer] = [
        Line(f"variance ({_source(risk)})", x, risk.variance, colour=VARIANCE, style="bold")
    ]
    if len(room.samples) > 1:
        in_room = group_variance(risk.problem, risk.model, room.samples)
        layers.append(Points("in the room", x, in_room, colour=BIAS))
    y = Axis("variance", low=0, high=error_axis_top(risk.test))
    chart = Chart("The spread in the room", layers, x=model_display(risk).axis, y=y, cursor=x[index])
    return Picture([chart], _variance_sentence(room, index))


def _variance_sentence(room: ClassSamples, index: int) -> str:
    risk = room.risk
    count = len(room.samples)
    known = number(risk.variance[index])
    if count == 1:
        return f"One sample has no spread. At {setting(risk, index)}, the variance is {known}."
    variance = number(room.fits(np.full(count, index)).variance)
    in_room = f"With all at {setting(risk, index)}, the variance of the room's {count} fits is {variance}."
    if not risk.is_exact:
        return f"{in_room} Over {_source(risk)} it is {known}."
    chance = number(group_variance_sd(risk.model, risk.sigma, index, count), 2)
    return f"{in_room} The exact variance is {known}; {count} fits estimate it to ± {chance}."


def _source(risk: CurveRisk) -> str:
    return "exact" if risk.is_exact else f"{risk.errors.sets:,} other sets"


def _fits_chart(fits: GroupFits, sigma: float, title: str) -> Chart:
    """The fits, their mean and the truth. The axis is the same at every complexity, so spreads compare."""
    layers = [
        *_fit_layers(fits),
        Line("truth", fits.grid, fits.truth, colour=TRUTH),
        Line("mean", fits.grid, fits.mean, colour=BIAS),
    ]
    margin = max(sigma, 0.1 * float(np.ptp(fits.truth))) or 1.0
    y = Axis("y", low=fits.truth.min() - margin, high=fits.truth.max() + margin)
    return Chart(title, layers, x=Axis("x", low=-1, high=1), y=y)


def _fit_layers(fits: GroupFits) -> list[Layer]:
    count = len(fits.curves)
    label = counted(count, "fit")
    if count <= MAX_FITS_IN_FULL_COLOUR:
        return [
            Line("" if place else label, fits.grid, curve, colour=VARIANCE)
            for place, curve in enumerate(fits.curves)
        ]
    if count > MAX_FITS_DRAWN:
        return [Band(label, fits.grid, fits.curves.min(axis=0), fits.curves.max(axis=0), colour=VARIANCE)]
    return [CurveSet(label, fits.grid, fits.curves, colour=VARIANCE, most=count)]


@dataclass(frozen=True)
class SamplesView:
    """One way to draw the class's samples, given the cursor's index among the complexities."""

    name: str
    draw: Callable[[ClassSamples, int], Picture]
    has_cursor: bool = False


VIEWS = (
    SamplesView("fits", _own_fits),
    SamplesView("choices", _choices),
    SamplesView("one complexity", _common_fits, has_cursor=True),
    SamplesView("variance", _variance, has_cursor=True),
)
