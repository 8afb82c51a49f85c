"""Draw one fitted model's row weights and coefficients."""

from dataclasses import replace

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.phrases import counted, shortened
from engine.selection.inference import SIGNIFICANCE, CoefficientTests
from engine.selection.regularisation_paths import LandmarkPath, LinearPath, WeightedPath
from tui.charts.geometry import thinned
from tui.charts.model import COLOUR_CYCLE, Axis, Bars, Chart, Colour, CurveSet, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.fit import display
from tui.labs.fit.formulas import model_formula
from tui.labs.fit.result import FitResult
from tui.labs.fit.sentences import first_that_fits
from tui.labs.risk import TRAIN, ComplexityIndex

MAX_BARS = 12
MAX_NAMED_PATHS = 5  # with a colour of their own
MAX_FAINT_PATHS = 200
EXACT_WEIGHTS = "A weight is the row's residual over nλ, so the rows that the model finds hardest weigh most."
TESTS_HELP = (
    " A coefficient is clear if its 95% interval leaves out 0, so that p < 0.05; one useless feature in "
    "twenty passes by chance. Features that follow exactly from each other have no interval."
)
LANDMARK_WEIGHTS = "Only the landmarks have one, and those that are alike may have large ones that cancel."


def draw_weights(result: FitResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw each training row's weight α against its target value."""
    target, model, title = display.target_model_title(result, index)
    assert isinstance(model.path, WeightedPath)
    split = result.data.selection.split
    rows, alpha = model.path.weights(split, index, target)
    actual = result.data.selection.actual[split.is_train, target][rows]
    largest = int(abs(alpha).argmax())
    row = int(result.data.row_numbers[split.is_train][rows[largest]])
    df = float(model.path.df[index, target])
    drawn = np.union1d(thinned(len(alpha), display.MAX_POINTS), [largest])
    layers: list[Layer] = [Rule("", "y", 0), Points("", actual[drawn], alpha[drawn], colour=TRAIN)]
    chart = Chart(title, layers, x=Axis(display.target_name(result, target)), y=Axis("weight α"))
    has_landmarks = isinstance(model.path, LandmarkPath)
    terms = counted(len(alpha), "landmark" if has_landmarks else "training row")
    sentence = (
        f"Each prediction is a weighted sum over the {terms}. Row {row} has the "
        f"weight of largest size, α = {number(alpha[largest])}."
    )
    explanation = Explanation(
        "The weight α of each training row, against its target. A prediction adds up these weights, each "
        f"times the row's likeness to the new point. {LANDMARK_WEIGHTS if has_landmarks else EXACT_WEIGHTS}",
        f"{model_formula(result, model, index, target)}\n"
        f"df = Σ μ/(μ + nλ) = {number(df)}, over K's eigenvalues μ",
        "Lower λ and watch the weights grow and scatter."
        if has_landmarks
        else "At a large λ the weights lie on a line, as α ≈ y/nλ. Lower λ and watch them grow and scatter.",
    )
    readout = {
        **display.cursor_readout(result, index),
        "largest α": float(alpha[largest]),
        "row": row,
        "df": df,
    }
    return Picture([chart], sentence, readout, explanation, on_request=display.ON_REQUEST)


def draw_coefficients(result: FitResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the largest coefficients, each as the effect of one standard deviation of its feature."""
    target, model, title = display.target_model_title(result, index)
    assert isinstance(model.path, LinearPath)
    split = result.data.selection.split
    features = result.data.dataset.features
    effects = model.path.effects(split, target)[:, index]
    # The bars keep the file's order, so that they do not jump as the cursor moves.
    drawn = np.sort(np.argsort(-abs(effects), kind="stable")[:MAX_BARS])
    axis_label = "change per s.d."
    if len(features) > MAX_BARS:
        axis_label += f", largest {MAX_BARS}"
    tests = result.data.selection.coefficient_tests(target)
    if tests is not None:
        axis_label += f"; {1 - SIGNIFICANCE:.0%} intervals"
    chart = Chart(
        title,
        _effect_layers(effects, drawn, tests, split.deviations),
        x=Axis(axis_label),
        y=Axis(names=[shortened(features[j], 18) for j in drawn], reverse=True),
    )

    intercept, slopes = model.path.unscaled_coefficients(split, index, target)
    terms = [f"{display.target_name(result, target)} ≈ {number(intercept, 4)}"]
    for j in drawn:
        if slopes[j] != 0:
            terms.append(f"  {'−' if slopes[j] < 0 else '+'} {number(abs(slopes[j]), 4)} × {features[j]}")
    if np.delete(slopes, drawn).any():
        terms.append("  + …")
    explanation = Explanation(
        "How far the prediction moves when one feature grows by its standard deviation and the others stay. "
        "That puts features of any units on one scale. Correlated features can share an effect, so a large "
        "coefficient does not prove a cause. The formula, like the table coefficients, is in the data's own "
        "units." + (TESTS_HELP if tests else ""),
        "\n".join(
            terms
            if tests is None
            else [*terms, f"t = coefficient/s.e., with {tests.df:,} degrees of freedom"]
        ),
        "Compare ridge with lasso as the cursor moves: ridge shrinks the bars, and lasso removes some.",
    )
    is_named = (
        np.ones(len(effects), bool)
        if tests is None or not tests.is_significant[1:].any()
        else tests.is_significant[1:]
    )
    strongest = int(np.where(is_named, abs(effects), -1).argmax())
    readout = {
        **display.cursor_readout(result, index),
        "intercept": intercept,
        f"slope of {shortened(features[strongest], 24)}": float(slopes[strongest]),
    }
    if tests is None:
        return Picture(
            [chart], _effects_sentence(result, effects), readout, explanation, on_request=display.ON_REQUEST
        )
    readout |= {"s.e.": tests.se[1 + strongest], "p": number(tests.p[1 + strongest], 2)}
    return Picture(
        [chart],
        _tests_sentence(result, effects, tests, strongest),
        readout,
        explanation,
        on_request=display.ON_REQUEST,
    )


def _effect_layers(
    effects: Floats, drawn: Ints, tests: CoefficientTests | None, deviations: Floats
) -> list[Layer]:
    """Return a bar for each `drawn` feature or, given `tests`, a point with its confidence interval.

    `drawn` holds indices into `effects`, and `deviations` holds each feature's standard deviation.
    """
    rows = np.arange(len(drawn))
    values = effects[drawn]
    if tests is None:
        return [Bars("", rows, values, colour=TRAIN, horizontal=True)]
    half_widths = (tests.half_widths[1:] * deviations)[drawn]
    is_significant, is_tested = tests.is_significant[1:][drawn], np.isfinite(tests.p[1:][drawn])

    def points(label: str, mask: Bools, colour: Colour) -> Points:
        return Points(
            label, values[mask], rows[mask], colour=colour, error=half_widths[mask], horizontal=True
        )

    kinds = [
        points("clear of 0", is_significant, "green"),
        replace(points("not clear", is_tested & ~is_significant, "orange"), glyph="ring"),
        replace(points("no test", ~is_tested, "grey"), glyph="cross"),
    ]
    return [Rule("", "x", 0), *(layer for layer in kinds if len(layer.x))]


def _tests_sentence(result: FitResult, effects: Floats, tests: CoefficientTests, strongest: int) -> str:
    """Return a sentence that counts the significant coefficients, and names feature `strongest`."""
    total = counted(len(effects), "coefficient")
    clear = int(tests.is_significant[1:].sum())
    collinear = int(np.count_nonzero(~tests.is_determined[1:]))
    if np.isnan(tests.p[1:]).all():
        cause = "the training rows do not determine them" if collinear else "the fit leaves no residual"
        return f"No coefficient can be tested, because {cause}."
    untested = f" {collinear:,} cannot be tested." if collinear else ""
    if not clear:
        return f"None of the {total} stands clear of its standard error, so none is named.{untested}"
    name = shortened(result.data.dataset.features[strongest], 24)
    change = _effect_phrase(effects[strongest])
    lead = f"{clear:,} of {total} {'stands' if clear == 1 else 'stand'} clear of zero."
    finding = f"{'It' if clear == 1 else 'The largest'} is {name}: one standard deviation more {change}."
    return first_that_fits(f"{lead} {finding}{untested}", f"{lead} {finding}")


def draw_paths(result: FitResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw each feature's effect against complexity."""
    target, model, title = display.target_model_title(result, index)
    assert isinstance(model.path, LinearPath)
    x = model.path.complexity
    effects = model.path.effects(result.data.selection.split, target)
    by_size = np.argsort(-abs(effects[:, model.path.best(target)]), kind="stable")
    named = by_size[:MAX_NAMED_PATHS]
    faint = by_size[MAX_NAMED_PATHS : MAX_NAMED_PATHS + MAX_FAINT_PATHS]
    readout = display.cursor_readout(result, index)
    layers: list[Layer] = [CurveSet("", x, effects[faint], colour="grey")] if len(faint) else []
    for j, colour in zip(named, COLOUR_CYCLE, strict=False):
        name = shortened(result.data.dataset.features[j], 12)
        layers.append(Line(name, x, effects[j], colour=colour))
        readout[name] = float(effects[j, index])
    chart = Chart(title, layers, x=display.complexity_axis(result), y=Axis("per s.d."), cursor=x[index])
    explanation = Explanation(
        "Each coefficient, as the change in the prediction per standard deviation, from the simplest "
        f"model to the most complex. The {len(named)} largest in the chosen model are named.",
        model_formula(result, model, index, target),
        "Look for two curves that fly apart at the right: often correlated features that cancel.",
    )
    return Picture(
        [chart],
        _effects_sentence(result, effects[:, index]),
        readout,
        explanation,
        on_request=display.ON_REQUEST,
    )


def _effects_sentence(result: FitResult, effects: Floats) -> str:
    """Return a sentence on how many features the model uses, and which has the largest effect."""
    if not effects.any():
        return "Every coefficient is 0 here, so the model predicts the training mean."
    strongest = int(abs(effects).argmax())
    return (
        f"The model uses {np.count_nonzero(effects):,} of {counted(len(effects), 'feature')}. Its largest "
        f"is {shortened(result.data.dataset.features[strongest], 24)}: one standard deviation more "
        f"{_effect_phrase(effects[strongest])}."
    )


def _effect_phrase(effect: float) -> str:
    return f"{'raises' if effect > 0 else 'lowers'} the prediction by {number(abs(effect))}"
