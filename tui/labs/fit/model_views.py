"""The views of one model at the complexity under the cursor."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.phrases import counted
from engine.selection.candidates import ValidatedModel
from engine.selection.diagnostics import accuracy
from engine.selection.paths import LandmarkPath, LinearPath, WeightedPath
from tui.charts.model import COLOUR_CYCLE, Axis, Bars, Chart, CurveSet, Layer, Line, Points, Rule
from tui.charts.thinning import thinned
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, shortened
from tui.labs.fit import shown
from tui.labs.fit.data import FitResult
from tui.labs.fit.formulas import model_formula
from tui.labs.risk import TEST, TRAIN

MAX_POINTS = 1500  # of one set, in a scatter
MAX_BARS = 12
MAX_NAMED_PATHS = 5  # with a colour of their own
MAX_FAINT_PATHS = 200
EXACT_WEIGHTS = "A weight is the row's residual over nλ, so the rows that the model finds hardest weigh most."
LANDMARK_WEIGHTS = "Only the landmarks have one, and those that are alike may have large ones that cancel."


def _subject(result: FitResult, index: int) -> tuple[int, ValidatedModel, str]:
    """The target and the model on screen, and a title that names them."""
    target = shown.targets(result)[0]
    model = shown.model(result, target)
    title = (
        f"{shown.target_name(result, target)}: {shown.label(result, model)}, {shown.setting(result, index)}"
    )
    return target, model, title


def _drawn(count: int, extreme: int) -> Ints:
    """The indices of an even selection of points, and of the one that a sentence may name."""
    return np.union1d(thinned(count, MAX_POINTS), [extreme])


def predicted_view(result: FitResult, index: int, context: Context) -> Picture:
    """Each row's prediction against its actual target."""
    target, model, title = _subject(result, index)
    split = result.data.selection.split
    actual = result.data.selection.actual[:, target]
    predicted = model.path.fitted_values(split, index, target)
    sets = {"train": np.flatnonzero(split.is_train)}
    if split.has_test:
        sets["test"] = np.flatnonzero(~split.is_train)
    scores = {name: accuracy(actual[rows], predicted[rows]) for name, rows in sets.items()}

    ends = np.array([actual.min(), actual.max()])
    layers: list[Layer] = [Line("perfect", ends, ends, colour="grey")]
    for name, rows in sets.items():
        drawn = rows[_drawn(len(rows), scores[name].worst)]
        layers.append(Points(name, actual[drawn], predicted[drawn], colour=TEST if name == "test" else TRAIN))
    chart = Chart(title, layers, x=Axis("actual"), y=Axis("predicted"))

    judged = "test" if split.has_test else "train"
    score = scores[judged]
    worst = sets[judged][score.worst]
    lead = "On the test rows" if split.has_test else "On the training rows, which flatter it,"
    sentence = (
        f"{lead} the RMSE is {number(score.rmse)}. The worst miss is row {result.data.row_numbers[worst]}: "
        f"predicted {number(predicted[worst])}, actual {number(actual[worst])}."
    )
    readout = {**shown.cursor_readout(result, index), f"{judged} RMSE": score.rmse, f"{judged} R²": score.r2}
    explanation = Explanation(
        "A point per row: its actual target across, and the model's prediction up. Perfect predictions lie "
        "on the diagonal. A flat cloud is underfitting. Training points on the line, with test points far "
        f"from it, are overfitting. Of more than {MAX_POINTS:,} rows, an even selection is drawn.",
        f"{model_formula(result, model, index, target)}\n"
        f"R² = 1 − MSE/variance = 1 − {number(score.mse)}/{number(score.variance)} = {number(score.r2, 4)}",
        "Move the cursor with , and . from the simplest model to the most complex, and watch the cloud turn.",
    )
    return Picture([chart], sentence, readout, explanation)


def weights_view(result: FitResult, index: int, context: Context) -> Picture:
    """Each training row's weight α against its target."""
    target, model, title = _subject(result, index)
    assert isinstance(model.path, WeightedPath)
    split = result.data.selection.split
    rows, alpha = model.path.weights(split, index, target)
    actual = result.data.selection.actual[split.is_train, target][rows]
    largest = int(abs(alpha).argmax())
    row = int(result.data.row_numbers[split.is_train][rows[largest]])
    df = float(model.path.df[index, target])
    drawn = _drawn(len(alpha), largest)
    layers: list[Layer] = [Rule("", "y", 0), Points("", actual[drawn], alpha[drawn], colour=TRAIN)]
    chart = Chart(title, layers, x=Axis(shown.target_name(result, target)), y=Axis("weight α"))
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
        **shown.cursor_readout(result, index),
        "largest α": float(alpha[largest]),
        "row": row,
        "df": df,
    }
    return Picture([chart], sentence, readout, explanation)


def coefficients_view(result: FitResult, index: int, context: Context) -> Picture:
    """A bar for each of the features with the largest effect."""
    target, model, title = _subject(result, index)
    assert isinstance(model.path, LinearPath)
    split = result.data.selection.split
    features = result.data.dataset.features
    effects = model.path.effects(split, target)[:, index]
    # In the file's order, so that no bar changes place as the cursor moves.
    kept = np.sort(np.argsort(-abs(effects), kind="stable")[:MAX_BARS])
    axis_label = "change per standard deviation"
    if len(features) > MAX_BARS:
        axis_label += f", largest {MAX_BARS}"
    chart = Chart(
        title,
        [Bars("", np.arange(len(kept)), effects[kept], colour=TRAIN, horizontal=True)],
        x=Axis(axis_label),
        y=Axis(names=[shortened(features[j], 18) for j in kept], reverse=True),
    )

    intercept, slopes = model.path.in_own_units(split, index, target)
    terms = [f"{shown.target_name(result, target)} ≈ {number(intercept, 4)}"]
    for j in kept:
        if slopes[j] != 0:
            terms.append(f"  {'−' if slopes[j] < 0 else '+'} {number(abs(slopes[j]), 4)} × {features[j]}")
    if np.delete(slopes, kept).any():
        terms.append("  + …")
    explanation = Explanation(
        "How far the prediction moves when one feature grows by its standard deviation and the others stay. "
        "That puts features of any units on one scale. Correlated features share or trade their credit, so a "
        "long bar shows no cause. The formula, like the table coefficients, is in the data's own units.",
        "\n".join(terms),
        "Compare ridge with lasso as the cursor moves: ridge shrinks the bars, and lasso removes some.",
    )
    strongest = int(abs(effects).argmax())
    readout = {
        **shown.cursor_readout(result, index),
        "intercept": intercept,
        f"slope of {shortened(features[strongest], 24)}": float(slopes[strongest]),
    }
    return Picture([chart], _effects_sentence(result, effects), readout, explanation)


def paths_view(result: FitResult, index: int, context: Context) -> Picture:
    """Each feature's effect against complexity."""
    target, model, title = _subject(result, index)
    assert isinstance(model.path, LinearPath)
    x = model.path.complexity
    effects = model.path.effects(result.data.selection.split, target)
    by_size = np.argsort(-abs(effects[:, model.path.best(target)]), kind="stable")
    named = by_size[:MAX_NAMED_PATHS]
    faint = by_size[MAX_NAMED_PATHS : MAX_NAMED_PATHS + MAX_FAINT_PATHS]
    readout = shown.cursor_readout(result, index)
    layers: list[Layer] = [CurveSet("", x, effects[faint], colour="grey")] if len(faint) else []
    for j, colour in zip(named, COLOUR_CYCLE, strict=False):
        name = shortened(result.data.dataset.features[j], 12)
        layers.append(Line(name, x, effects[j], colour=colour))
        readout[name] = float(effects[j, index])
    chart = Chart(title, layers, x=shown.complexity_axis(result), y=Axis("per s.d."), cursor=x[index])
    explanation = Explanation(
        "Each coefficient, as the change in the prediction per standard deviation, from the simplest "
        f"model to the most complex. The {len(named)} largest in the chosen model are named.",
        model_formula(result, model, index, target),
        "Look for two curves that fly apart at the right: often correlated features that cancel.",
    )
    return Picture([chart], _effects_sentence(result, effects[:, index]), readout, explanation)


def _effects_sentence(result: FitResult, effects: Floats) -> str:
    if not effects.any():
        return "Every coefficient is 0 here, so the model predicts the training mean."
    strongest = int(abs(effects).argmax())
    direction = "raises" if effects[strongest] > 0 else "lowers"
    return (
        f"The model uses {np.count_nonzero(effects):,} of {counted(len(effects), 'feature')}. It leans most "
        f"on {shortened(result.data.dataset.features[strongest], 24)}: one standard deviation more "
        f"{direction} the prediction by {number(abs(effects[strongest]))}."
    )
