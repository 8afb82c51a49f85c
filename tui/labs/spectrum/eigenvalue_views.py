"""Draw the eigenvalues in order, and draw their density."""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from graphs.spectral.spectrum import (
    Spectrum,
    component_count,
    copies_of,
    eigenvalue_at,
    eigenvalue_count,
    eigenvalues_at,
    formula,
    is_complete,
)
from graphs.spectral.summaries import DenseCheck, dense_check, histogram, mean_eigenvalue
from tui.charts.geometry import thinned
from tui.charts.model import Axis, Bars, Chart, Layer, Line, Points
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.graph.display import eigenvalue_symbol, is_named_graph
from tui.labs.graph.drawing import MAX_POINTS, exact_zeros
from tui.labs.spectrum.display import connectivity_sentence, laplacian_formula, readout
from tui.labs.spectrum.run import EigenIndex, SpectrumResult

_MAX_CHECKED_VERTICES = 300  # On a graph up to this size, a solver checks the closed form.
_MAX_RINGS = 30  # Up to this many closed-form values are drawn as rings around the solver's dots.
_MAX_SEPARATE_VALUES = 150  # More eigenvalues than this run together on a chart.
_MAX_DOTS_IN_FRONT = 16  # More dots would hide the level bars.
_MAX_SPIKES = 52  # This many separate bars fit across a chart.
_BINS = 24
_MAX_LISTING_LENGTH = 31  # characters of multiplicities that fit in a sentence
_VISIBLE_RATIO = 12  # A value this many times below the largest may be drawn on the same row as 0.
_EQUATIONS = {
    "combinatorial": "Lv = λv, with 0 = λ₁ ≤ λ₂ ≤ …",
    "normalized": "D^−½ L D^−½ v = νv, with 0 = ν₁ ≤ ν₂ ≤ … ≤ 2",
    "random-walk": "(I − D⁻¹A)v = νv, that is Lv = νDv, with 0 = ν₁ ≤ ν₂ ≤ … ≤ 2",
}


def values_chart(result: SpectrumResult, index: EigenIndex, context: Context) -> Chart:
    """Draw the eigenvalues in order, with any closed form and any eigenvalues from before an edit."""
    spectrum = result.data.spectrum
    before = result.data.before
    count = eigenvalue_count(spectrum)
    layers: list[Layer] = []
    if before:
        count_before = eigenvalue_count(before)
        numbers, values = _numbered_values(before, count_before if is_complete(spectrum) else count)
        has_room = len(numbers) <= _MAX_SEPARATE_VALUES
        layers.append(Points("before", numbers, values, colour="grey", glyph="ring" if has_room else "dot"))
    check = _solver_check(result, context)
    if not formula(spectrum):
        layers += _solver_layers(spectrum, label="after the edit" if before else "")
    elif check is not None and count <= _MAX_RINGS:
        layers.append(
            Points(formula(spectrum), *_numbered_values(spectrum, count), colour="orange", glyph="ring")
        )
    else:
        layers.append(_closed_form_line(spectrum, is_path=result.params.graph == "path"))
    if check is not None:
        layers.append(Points("solver", np.arange(1, count + 1), check.values, colour="blue"))
    layers.append(exact_zeros(int(spectrum.multiplicities[0])))
    if value := eigenvalue_at(spectrum, index):
        label = f"{eigenvalue_symbol(index + 1, spectrum.normalized)} = {number(value)}"
        layers.append(Points(label, [index + 1], [value], colour="red", glyph="mark"))

    extent = "Eigenvalues" if is_complete(spectrum) else f"Lowest {count:,} eigenvalues"
    return Chart(
        f"{extent} of {result.data.loaded.name}",
        layers,
        x=Axis("eigenvalue number", integer=True),
        y=Axis("eigenvalue", low=0),
        cursor=index + 1,
    )


def _solver_check(result: SpectrumResult, context: Context) -> DenseCheck | None:
    """Return a dense solver's check of the closed form; None without one or past _MAX_CHECKED_VERTICES."""
    spectrum = result.data.spectrum
    if not formula(spectrum) or spectrum.graph.n > _MAX_CHECKED_VERTICES:
        return None
    return dense_check(spectrum, result.data.loaded.monitor(context))


def draw_values(result: SpectrumResult, index: EigenIndex, context: Context) -> Picture:
    """Draw the eigenvalues in order, with a sentence on the lowest values and on any repeats."""
    spectrum = result.data.spectrum
    before = result.data.before
    closed_form = formula(spectrum)
    trace = "the number of vertices with an edge" if spectrum.normalized else "the total degree"
    formulas = [
        f"eigenvalues: {closed_form}" if closed_form else _EQUATIONS[result.params.laplacian],
        f"All {spectrum.graph.n:,} of them sum to the trace, {trace}.",
    ]
    values = readout(result, index)
    if check := _solver_check(result, context):
        formulas.append(f"A dense solver differs from the formula by at most {number(check.difference, 1)}.")
        solved = number(check.values[index].round(10) + 0.0, 6)
        values = dict([*list(values.items())[:1], ("solver", solved), *values.items()])
    explanation = Explanation(
        what=f"The eigenvalues of {laplacian_formula(result.params)}, smallest first. Equal values are at "
        "the same height, and their number is the multiplicity. A dot inside a ring means that two values "
        "agree. 0 appears once per component, as a cross; any other mark is above 0, however low it is "
        "drawn. A small second eigenvalue means that a few edges hold large parts together.",
        formula="\n".join(formulas),
        suggestion="Click two vertices of the drawn graph to add or remove their edge. Remove one edge of a "
        "ring, and its pairs of equal eigenvalues separate.",
    )
    low_count = _low_end_count(spectrum)
    sentence = connectivity_sentence(result) if low_count is None else _small_value_sentence(result)
    if not before and len(spectrum.distinct) > 1:
        sentence += " " + _repeats_sentence(spectrum)
    try_instead = {} if low_count is None else {"count": low_count}
    return Picture([values_chart(result, index, context)], sentence, values, explanation, try_instead)


def draw_density(result: SpectrumResult, index: EigenIndex, context: Context) -> Picture:
    """Draw each eigenvalue's multiplicity, or a histogram if the values are close or an edit is compared."""
    spectrum = result.data.spectrum
    before = result.data.before
    if before and not (is_complete(spectrum) and is_complete(before)):
        before = None
    largest = float(spectrum.distinct[-1])
    gaps = np.diff(spectrum.distinct)

    layers: list[Layer]
    if before is None and gaps.min(initial=largest) >= largest / (_MAX_SPIKES - 1):
        width = 0.6 * gaps.min(initial=largest / 10) or 0.1
        layers = [Bars("", spectrum.distinct, spectrum.multiplicities, colour="blue", width=width)]
        height = "multiplicity"
        what = "A bar for each distinct eigenvalue, as high as its multiplicity."
    else:
        layers = _histogram_layers(spectrum, before)
        height = "eigenvalues"
        what = f"How many eigenvalues fall in each of {_BINS} equal intervals."
    # With an absolute tolerance, tiny eigenvalues would pass for 0 and their axis would have no ticks.
    are_whole = np.allclose(spectrum.distinct, spectrum.distinct.round(), atol=0)
    # The cursor counts eigenvalues and this axis measures them, so it is a mark, which no click moves.
    symbol = eigenvalue_symbol(index + 1, spectrum.normalized)
    chart = Chart(
        f"{'Density' if is_complete(spectrum) else 'Low end'} of the spectrum: {result.data.loaded.name}",
        [*layers, Points(symbol, [eigenvalue_at(spectrum, index)], [0], colour="red", glyph="mark")],
        x=Axis("eigenvalue", integer=are_whole),
        y=Axis(height, low=0, integer=True),
    )
    explanation = Explanation(
        what=what,
        formula=f"{laplacian_formula(result.params)}\n"
        f"mean of those shown = {number(mean_eigenvalue(spectrum), 4)}",
        suggestion="Choose hypercube and raise k: the binomial counts become a bell. A long path piles up at "
        "both ends.",
    )
    sentence = _range_sentence(spectrum)
    is_flat = height == "multiplicity" and spectrum.multiplicities.max() == 1
    if is_flat and is_named_graph(result.params) and result.params.count is None:
        sentence += " Equal bars have no shape; a hypercube's repeats make a bell."
        return Picture([chart], sentence, readout(result, index), explanation, {"graph": "hypercube", "k": 8})
    return Picture([chart], sentence, readout(result, index), explanation)


def _low_end_count(spectrum: Spectrum) -> int | None:
    """Return how many of the lowest eigenvalues to draw so that the least positive one does not look like 0.

    They reach up to _VISIBLE_RATIO/2 times that value. Return None if no eigenvalue is over _VISIBLE_RATIO
    times it, so that all can be drawn.
    """
    if len(spectrum.distinct) == 1 or spectrum.distinct[-1] <= _VISIBLE_RATIO * spectrum.distinct[1]:
        return None
    is_low = spectrum.distinct <= _VISIBLE_RATIO / 2 * spectrum.distinct[1]
    return min(int(spectrum.multiplicities[is_low].sum()), component_count(spectrum) + _MAX_SPIKES)


def _closed_form_line(spectrum: Spectrum, *, is_path: bool) -> Line:
    """Return the closed form as a curve for a path or past _MAX_SEPARATE_VALUES, else as level bars."""
    if is_path or len(spectrum.distinct) > _MAX_SEPARATE_VALUES:
        x, y = _numbered_values(spectrum, eigenvalue_count(spectrum))
        return Line(formula(spectrum), x, y, colour="orange")
    return _level_bars(formula(spectrum), spectrum, np.ones(len(spectrum.distinct), bool))


def _solver_layers(spectrum: Spectrum, label: str) -> list[Layer]:
    """Return a dot for each computed eigenvalue, and a level bar across each repeated one."""
    count = eigenvalue_count(spectrum)
    numbers, values = _numbered_values(spectrum, count)
    dots = Points(label, numbers, values, colour="blue")
    is_repeated = (spectrum.multiplicities > 1) & (spectrum.distinct > 0)  # a bar would blur 0's crosses
    if not is_repeated.any():
        return [dots]
    bars = _level_bars("repeated", spectrum, is_repeated)
    return [bars, dots] if count <= _MAX_DOTS_IN_FRONT else [dots, bars]


def _histogram_layers(spectrum: Spectrum, before: Spectrum | None) -> list[Layer]:
    bins = histogram([spectrum, before] if before else [spectrum], _BINS)
    label = "after the edit" if before else ""
    bars = Bars(label, bins.centres, bins.counts[0], colour="blue", width=bins.bin_width)
    if before is None:
        return [bars]
    counts_before = bins.counts[1]
    filled = counts_before > 0
    return [
        bars,
        Points("before", bins.centres[filled], counts_before[filled], colour="orange", glyph="ring"),
    ]


def _level_bars(label: str, spectrum: Spectrum, has_bar: Bools) -> Line:
    """Return a horizontal bar across the copies of each distinct eigenvalue that `has_bar` selects.

    The bars form one Line, in which each bar is two points followed by a NaN that breaks the line.
    """
    last = np.cumsum(spectrum.multiplicities)[has_bar]
    first = last - spectrum.multiplicities[has_bar] + 1
    values = spectrum.distinct[has_bar]
    breaks = np.full(len(values), np.nan)
    x = np.column_stack([first - 0.25, last + 0.25, breaks])
    y = np.column_stack([values, values, breaks])
    return Line(label, x.ravel(), y.ravel(), colour="orange")


def _numbered_values(spectrum: Spectrum, most: int) -> tuple[Ints, Floats]:
    """Return the numbers, from 1, and the values of the first `most` eigenvalues, thinned to MAX_POINTS."""
    indices = thinned(min(most, eigenvalue_count(spectrum)), MAX_POINTS)
    return indices + 1, eigenvalues_at(spectrum, indices)


def _small_value_sentence(result: SpectrumResult) -> str:
    """Return a sentence on how often 0 appears, adding that the next eigenvalue is drawn low but is not 0.

    After an edit, it opens with the `connectivity_sentence` instead.
    """
    spectrum = result.data.spectrum
    zeros = component_count(spectrum)
    small = f"{eigenvalue_symbol(zeros + 1, spectrum.normalized)} = {number(spectrum.distinct[1], 4)}"
    if result.data.before:
        return f"{connectivity_sentence(result)} {small} is drawn low, but is not 0."
    if zeros > 1:
        return f"0 appears {zeros:,} times, once for each component; {small} is drawn low, but is not 0."
    return f"0 appears once, so the graph is connected; {small} is drawn low, but is not 0."


def _range_sentence(spectrum: Spectrum) -> str:
    """Return a sentence on the range of the eigenvalues, and on the most repeated value."""
    count = eigenvalue_count(spectrum)
    n = spectrum.graph.n
    if count == 1:
        return "The lowest eigenvalue is 0, as in every graph."
    subject = f"The {n:,} eigenvalues" if count == n else f"The lowest {count:,} of {n:,} eigenvalues"
    if len(spectrum.distinct) == 1:
        return f"{subject} are all 0."
    extent = f"{subject} run from 0 to {number(spectrum.distinct[-1], 4)}"
    times = spectrum.multiplicities.max()
    if times == 1:
        return f"{extent}, and no two of them are equal."
    return f"{extent}. Among them {_commonest_value(spectrum)} appears {times:,} times, and none more often."


def _repeats_sentence(spectrum: Spectrum) -> str:
    """Return a sentence on the eigenvalues' multiplicities."""
    multiplicities = spectrum.multiplicities
    count = eigenvalue_count(spectrum)
    if copies_of(spectrum, count - 1).stop > count:
        return "The last value here has further copies."
    if multiplicities[1:].max() == 1:
        return "No other value here repeats." if multiplicities[0] > 1 else "No value here repeats."
    listing = ", ".join(map(str, multiplicities[:20]))
    if len(listing) <= _MAX_LISTING_LENGTH:
        return f"Multiplicities in order: {listing}."
    repeated = np.count_nonzero(multiplicities > 1)
    if repeated == 1:
        return f"One value repeats: {_commonest_value(spectrum)}, {multiplicities.max():,} times."
    return f"{repeated:,} of {len(multiplicities):,} values repeat, up to {multiplicities.max():,} times."


def _commonest_value(spectrum: Spectrum) -> str:
    return number(spectrum.distinct[spectrum.multiplicities.argmax()], 4)
