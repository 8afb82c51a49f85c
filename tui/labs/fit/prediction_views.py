"""Draw the fit lab's predictions with their intervals, at the data's own rows and at new rows."""

from dataclasses import replace

import numpy as np

from engine.arrays import Bools, Floats
from engine.phrases import counted
from engine.selection.candidates import ValidatedModel
from engine.selection.diagnostics import accuracy
from engine.selection.prediction import FittedModel, TrainingRegion, coverage
from engine.selection.regularisation_paths import LandmarkPath
from tui.charts.geometry import thinned
from tui.charts.model import Axis, Chart, Colour, Layer, Line, Numbers, Points, TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.fit import display
from tui.labs.fit.formulas import model_formula
from tui.labs.fit.result import FitResult, NewPredictions, TargetIndex
from tui.labs.fit.sentences import chosen_model_sentence, first_that_fits
from tui.labs.risk import TEST, TRAIN, ComplexityIndex

MAX_NEW_ROWS = 1500
MAX_NEW_ROWS_DRAWN = 6
MAX_CACHED_PREDICTIONS = 2_000_000  # in one cache entry
OUTSIDE_HELP = (
    "A row is outside if a feature is past the range that the model has seen, if it combines values as no "
    "row has done, or if it lacks a value that every row had. No error or interval has been tested there."
)


def draw_predicted(result: FitResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw each row's prediction against its actual target, with the interval around the diagonal."""
    target, model, title = display.target_model_title(result, index)
    selection = result.data.selection
    split = selection.split
    actual = selection.actual[:, target]
    predicted = _fitted_values(result, model, index, target, context)
    below, above = FittedModel(selection.split, model.path, index, target).margins(result.params.level)
    is_outside = _outside_training_rows(result, context)
    row_set = "test" if split.has_test else "train"
    scored_rows = np.flatnonzero(~split.is_train if split.has_test else split.is_train)
    score = accuracy(actual[scored_rows], predicted[scored_rows])
    worst = scored_rows[score.worst]

    level = display.level_text(result)
    ends = np.array([actual.min(), actual.max()])
    layers: list[Layer] = [
        Line("", ends, ends, colour="grey"),
        Line(f"{level} interval", ends, ends - below, colour="plain", style="dashed"),
        Line("", ends, ends - above, colour="plain", style="dashed"),
    ]

    def add_points(label: str, mask: Bools, colour: Colour) -> None:
        rows = np.flatnonzero(mask)
        drawn = np.union1d(rows[thinned(len(rows), display.MAX_POINTS)], rows[rows == worst])
        if len(drawn):
            points = Points(label, actual[drawn], predicted[drawn], colour=colour)
            layers.append(replace(points, glyph="cross") if label == "outside" else points)

    add_points("train", split.is_train, colour=TRAIN)
    add_points("test", ~split.is_train & ~is_outside, colour=TEST)
    add_points("outside", is_outside, colour="red")
    chart = Chart(title, layers, x=Axis("actual"), y=Axis("predicted"))

    readout = {
        **display.cursor_readout(result, index),
        f"{row_set} RMSE": score.rmse,
        f"{row_set} R²": score.r2,
    }
    worst_miss = (
        f"The worst miss is row {result.data.row_numbers[worst]}: "
        f"predicted {number(predicted[worst])}, actual {number(actual[worst])}."
    )
    if split.has_test:
        misses = (actual - predicted)[scored_rows]
        covered = 0.0 if np.isnan(below) else coverage(misses, below, above)
        lead = f"On the test rows the RMSE is {number(score.rmse)}."
        sentence = first_that_fits(
            f"{lead} The {level} interval holds {covered:.0%} of them. {worst_miss}", f"{lead} {worst_miss}"
        )
        readout["outside"] = int(is_outside.sum())
    else:
        sentence = f"On the training rows, which flatter it, the RMSE is {number(score.rmse)}. {worst_miss}"
    explanation = Explanation(
        "A point per row: its actual target across, and the model's prediction up. Perfect predictions lie "
        "on the diagonal. A flat cloud is underfitting. Training points on the line, with test points far "
        f"from it, are overfitting. About {level} of the test rows should lie between the dashed lines, "
        f"which come from the training rows alone. {OUTSIDE_HELP} With very many rows, only a sample is "
        "shown.",
        f"{model_formula(result, model, index, target)}\n"
        f"R² = 1 − MSE/variance = 1 − {number(score.mse)}/{number(score.variance)} = {number(score.r2, 4)}\n"
        f"{_interval_formula(result, below, above)}",
        "Move the cursor with , and . from the simplest model to the most complex, and watch the cloud turn.",
    )
    return Picture([chart], sentence, readout, explanation, on_request=display.ON_REQUEST)


def predicted_chart(result: FitResult, index: ComplexityIndex, context: Context) -> Chart:
    """Draw predicted against actual values without the interval, on axes that the cursor does not move."""
    (chart,) = draw_predicted(result, index, context).panels
    assert isinstance(chart, Chart)
    actual = result.data.selection.actual[:, display.targets(result)[0]]
    margin = 0.05 * np.ptp(actual)
    y = replace(chart.y, low=actual.min() - margin, high=actual.max() + margin)
    points = [layer for layer in chart.layers if not (isinstance(layer, Line) and layer.style == "dashed")]
    return replace(chart, title=f"Predictions at {display.setting(result, index)}", layers=points, y=y)


def draw_new_rows(result: FitResult, _index: int, context: Context) -> Picture:
    """Draw the first new rows' predictions and intervals, over a table of them."""
    new = result.data.new
    if new is None:
        return Picture([], "The models are still being fitted.")
    selection = result.data.selection
    targets = display.targets(result)
    listed = slice(MAX_NEW_ROWS)
    table: dict[str, Numbers] = {"row": new.row_numbers[listed]}
    for target in targets:
        name = display.target_name(result, target)
        prefix = f"{name} " if len(targets) > 1 else ""
        table[name if len(targets) > 1 else f"predicted {name}"] = new.predicted[listed, target]
        table[f"{prefix}low"] = new.low[listed, target]
        table[f"{prefix}high"] = new.high[listed, target]
    table["outside"] = new.outside[listed]
    panel = TextPanel("", table=table, lines=[chosen_model_sentence(result, target) for target in targets])

    level = display.level_text(result)
    count, outside = len(new.row_numbers), int(new.outside.sum())
    rows = f"all {len(selection.rows):,} rows" if selection.refits_to_predict else "the training rows"
    sentence = f"Predicted {counted(count, 'new row')} from {rows}, with {level} intervals."
    if outside:
        verb = "is" if outside == 1 else "are"
        sentence += f" {outside:,} {verb} outside what the model has seen, where the interval may not hold."
    first = targets[0]
    explanation = Explanation(
        f"The chosen model's value at each new row, in the target's units, once it is fitted to {rows}. Over "
        f"rows like the data's, the actual value lies in the interval about {level} of the time. Every "
        f"interval is equally wide, so it is too narrow where the noise is largest. {OUTSIDE_HELP}",
        _interval_formula(result, *new.margins[:, first]),
        "Raise the level to 0.99, and see how much wider the intervals become.",
    )
    readout = {"new rows": count, "outside": outside}
    return Picture([_new_rows_chart(result, new, first), panel], sentence, readout, explanation)


def _new_rows_chart(result: FitResult, new: NewPredictions, target: TargetIndex) -> Chart:
    drawn = slice(MAX_NEW_ROWS_DRAWN)
    predicted, is_outside = new.predicted[drawn, target], new.outside[drawn]
    rows = np.arange(len(predicted))
    # An interval need not be centred on its prediction, so each is a stretch of one broken line.
    ends = np.column_stack([new.low[drawn, target], new.high[drawn, target], np.full(len(rows), np.nan)])
    layers: list[Layer] = [
        Line("", ends.ravel(), np.repeat(rows, 3), colour="plain"),
        Points("predicted", predicted[~is_outside], rows[~is_outside], colour=TEST, glyph="mark"),
    ]
    if is_outside.any():
        layers.append(Points("outside", predicted[is_outside], rows[is_outside], colour="red", glyph="cross"))
    title = "New rows" if len(rows) == len(new.row_numbers) else "The first new rows"
    y = Axis(names=[f"row {row}" for row in new.row_numbers[drawn]], reverse=True)
    return Chart(
        title,
        layers,
        x=Axis(f"{display.target_name(result, target)}, with {display.level_text(result)} intervals"),
        y=y,
    )


def _fitted_values(
    result: FitResult, model: ValidatedModel, index: ComplexityIndex, target: TargetIndex, context: Context
) -> Floats:
    """Return a model's prediction at every row of the data, at the complexity with this index: (rows,).

    A landmark model spends nearly all its time on the kernel, which is the same at every λ. So its
    predictions are computed and cached for a block of complexities at once, and moving the cursor evaluates
    no kernel.
    """
    selection = result.data.selection
    split, path = selection.split, model.path
    if not isinstance(path, LandmarkPath) or selection.draft:
        return path.fitted_values(split, index, target)
    size = max(MAX_CACHED_PREDICTIONS // len(split.is_train), 1)
    offset = index % size
    block = slice(index - offset, index - offset + size)

    def compute() -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):  # an overflow is reported as infinite
            return path.on_training_rows(split, block, target), path.on_test_rows(split, block, target)

    key = ("fitted values", result.data.fit_key, selection.models.index(model), target, block.start)
    on_train, on_test = context.cached(key, compute)
    return split.merged(on_train[:, offset], on_test[:, offset], target)


def _outside_training_rows(result: FitResult, context: Context) -> Bools:
    """Return, for each row of the data, whether it is a test row outside the region of the training rows."""
    split = result.data.selection.split

    def compute() -> Bools:
        is_outside = np.zeros(len(split.is_train), bool)
        is_outside[~split.is_train] = TrainingRegion.of(split).excludes_scaled(split.X_test)
        return is_outside

    return context.cached(("outside rows", result.data.fit_key, len(split.is_train)), compute)


def _interval_formula(result: FitResult, below: float, above: float) -> str:
    """Return the line that defines the interval: from prediction + `below` to prediction + `above`."""
    tail = 50 * (1 - result.params.level)
    return (
        f"interval = prediction + [{number(below)}, {number(above)}]: the {tail:.3g}% and {100 - tail:.4g}% "
        "points of the held-out residuals"
    )
