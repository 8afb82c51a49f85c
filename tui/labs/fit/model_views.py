"""The views of one model at the complexity under the cursor, and of the rows that it is fitted to."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.phrases import counted
from engine.sweep import LinearSweep
from tui.charts.model import COLOUR_CYCLE, Axis, Bars, Chart, CurveSet, Layer, Line, Points, Rule, TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.fit import findings, shown
from tui.labs.fit.formulas import model_formula
from tui.labs.fit.models import Model
from tui.labs.fit.shown import Fit
from tui.labs.fit.tables import weights_of
from tui.labs.risk import TEST, TRAIN

POINTS = 1500  # of one set, in a scatter
BARS = 12
NAMED = 5  # coefficient paths with a colour of their own
FAINT = 200


def _subject(fit: Fit, at: int) -> tuple[int, Model, str]:
    target = shown.targets(fit)[0]
    model = shown.model(fit, target)
    return target, model, f"{shown.name(fit, target)}: {shown.label(model)}, {shown.setting(fit, at)}"


def _thinned(rows: Ints, size: Floats) -> Ints:
    """Evenly spaced rows, and the one of largest `size`."""
    if len(rows) <= POINTS:
        return rows
    return np.append(rows[:: -(-len(rows) // POINTS)], rows[abs(size[rows]).argmax()])


@np.errstate(all="ignore")
def predicted(fit: Fit, at: int, context: Context) -> Picture:
    (target, model, title), problem = _subject(fit, at), fit.data.problem
    actual, guess = fit.data.dataset.Y[:, target], model.sweep.predictions(problem, at, target)
    misses, ends = guess - actual, np.array([actual.min(), actual.max()])
    sets = [("train", np.flatnonzero(problem.train), TRAIN), ("test", np.flatnonzero(~problem.train), TEST)]
    sets = sets[: 1 + shown.has_test(fit)]
    layers: list[Layer] = [Line("perfect", ends, ends, "grey")]
    for name, rows, ink in sets:
        drawn = _thinned(rows, misses)
        layers.append(Points(name, actual[drawn], guess[drawn], ink, "dot"))
    name, rows, _ = sets[-1]
    error, spread = np.mean(misses[rows] ** 2), actual[rows].var()
    r2 = float(1 - error / spread) if np.ptp(actual[rows]) > 0 else np.nan
    worst = rows[abs(misses[rows]).argmax()]
    lead = "On the test rows" if name == "test" else "On the training rows, which flatter it,"
    sentence = (
        f"{lead} the RMSE is {number(np.sqrt(error))}. The worst miss is row {fit.data.dataset.rows[worst]}: "
        f"predicted {number(guess[worst])}, actual {number(actual[worst])}."
    )
    readout = {**shown.position(fit, at), f"{name} RMSE": float(np.sqrt(error)), f"{name} R²": r2}
    explanation = Explanation(
        "A point per row: its actual target across, and the model's prediction up. Perfect predictions lie "
        "on the diagonal. A flat cloud is underfitting. Training points on the line, with test points far "
        f"from it, are overfitting. Of more than {POINTS:,} rows, an even selection is drawn.",
        f"{model_formula(fit, model, at, target)}\n"
        f"R² = 1 − MSE/variance = 1 − {number(float(error))}/{number(float(spread))} = {number(r2, 4)}",
        "Move the cursor with , and . from the simplest model to the most complex, and watch the cloud turn.",
    )
    return Picture([Chart(title, layers, Axis("actual"), Axis("predicted"))], sentence, readout, explanation)


def weights(fit: Fit, at: int, context: Context) -> Picture:
    (target, model, title), dataset = _subject(fit, at), fit.data.dataset
    alpha, train = weights_of(fit.data, model, at, target), fit.data.problem.train
    drawn, top = _thinned(np.arange(len(alpha)), alpha), int(abs(alpha).argmax())
    row, df = int(dataset.rows[train][top]), float(model.sweep.df[at, target])
    layers: list[Layer] = [Rule("", "y", 0), Points("", dataset.Y[train, target][drawn], alpha[drawn], TRAIN)]
    chart = Chart(title, layers, Axis(shown.name(fit, target)), Axis("weight α"))
    sentence = (
        f"Each prediction is a weighted sum over the {len(alpha):,} training rows. Row {row} has the "
        f"weight of largest size, α = {number(alpha[top])}."
    )
    explanation = Explanation(
        "The weight α of each training row, against its target. A prediction adds up these weights, each "
        "times the row's likeness to the new point. A weight is the row's residual over nλ, so the rows that "
        "the model finds hardest weigh most.",
        f"{model_formula(fit, model, at, target)}\ndf = Σ μ/(μ + nλ) = {number(df)}, over K's eigenvalues μ",
        "At a large λ the weights lie on a line, as α ≈ y/nλ. Lower λ and watch them grow and scatter.",
    )
    readout = {**shown.position(fit, at), "largest α": float(alpha[top]), "row": row, "df": df}
    return Picture([chart], sentence, readout, explanation)


def _effects(fit: Fit, model: Model, target: int) -> Floats:
    """The change in the target for one standard deviation of each feature: (d, complexities)."""
    assert isinstance(model.sweep, LinearSweep)
    problem = fit.data.problem
    return model.sweep.coefficients[:, :, target] * (problem.deviations / problem.scaling.scale)[:, None]


def _strongest(fit: Fit, effects: Floats) -> str:
    if not effects.any():
        return "Every coefficient is 0 here, so the model predicts the training mean."
    top = int(abs(effects).argmax())
    return (
        f"The model uses {np.count_nonzero(effects):,} of {counted(len(effects), 'feature')}. It leans most "
        f"on {shown.clipped(fit.data.dataset.features[top], 24)}: one standard deviation more "
        f"{'raises' if effects[top] > 0 else 'lowers'} the prediction by {number(abs(effects[top]))}."
    )


def coefficients(fit: Fit, at: int, context: Context) -> Picture:
    target, model, title = _subject(fit, at)
    assert isinstance(model.sweep, LinearSweep)
    every, features = _effects(fit, model, target), fit.data.dataset.features
    effects = every[:, at]
    # In the file's order, so that no bar changes place as the cursor moves.
    kept = np.sort(np.argsort(-abs(effects), kind="stable")[:BARS])
    bars = Bars("", np.arange(len(kept)), effects[kept], TRAIN, horizontal=True)
    names = [shown.clipped(features[j], 18) for j in kept]
    which = f", largest {BARS}" * (len(features) > BARS)
    chart = Chart(
        title, [bars], Axis(f"change per standard deviation{which}"), Axis(names=names, reverse=True)
    )
    intercept, slopes = model.sweep.in_own_units(fit.data.problem, at, target)
    terms = "".join(
        f"\n  {'−' if slopes[j] < 0 else '+'} {number(abs(slopes[j]), 4)} × {features[j]}"
        for j in kept
        if slopes[j]
    )
    more = "\n  + …" * bool(np.delete(slopes, kept).any())
    top = int(abs(effects).argmax())
    explanation = Explanation(
        "How far the prediction moves when one feature grows by its standard deviation and the others stay. "
        "That puts features of any units on one scale. Correlated features share or trade their credit, so a "
        "long bar shows no cause. The formula, like the table coefficients, is in the data's own units.",
        f"{shown.name(fit, target)} ≈ {number(intercept, 4)}{terms}{more}",
        "Compare ridge with lasso as the cursor moves: ridge shrinks the bars, and lasso removes some.",
    )
    readout = {
        **shown.position(fit, at),
        "intercept": intercept,
        f"slope of {shown.clipped(features[top], 24)}": float(slopes[top]),
    }
    return Picture([chart], _strongest(fit, effects), readout, explanation)


def paths(fit: Fit, at: int, context: Context) -> Picture:
    target, model, title = _subject(fit, at)
    effects, x = _effects(fit, model, target), model.sweep.complexity
    order = np.argsort(-abs(effects[:, model.sweep.best(target)]), kind="stable")
    names = {j: shown.clipped(fit.data.dataset.features[j], 12) for j in order[:NAMED]}
    layers: list[Layer] = [CurveSet("", x, effects[order[NAMED : NAMED + FAINT]], "grey")] * (
        len(order) > NAMED
    )
    layers += [
        Line(name, x, effects[j], ink) for (j, name), ink in zip(names.items(), COLOUR_CYCLE, strict=False)
    ]
    chart = Chart(title, layers, shown.complexity_axis(fit), Axis("per s.d."), x[at])
    explanation = Explanation(
        "Each coefficient, as the change in the prediction per standard deviation, from the simplest "
        f"model to the most complex. The {len(names)} largest in the chosen model are named.",
        model_formula(fit, model, at, target),
        "Look for two curves that fly apart at the right: often correlated features that cancel.",
    )
    readout = {**shown.position(fit, at), **{name: float(effects[j, at]) for j, name in names.items()}}
    return Picture([chart], _strongest(fit, effects[:, at]), readout, explanation)


def new(fit: Fit, at: int, context: Context) -> Picture:
    study, rows = fit.data, fit.data.new
    assert rows is not None
    targets = shown.targets(fit)
    table = {"row": rows.rows[:POINTS]} | {
        f"predicted {shown.name(fit, target)}": rows.predicted[:POINTS, target] for target in targets
    }
    lines, target = [findings.used(fit, target) for target in targets], targets[0]
    model = study.chosen(target)
    explanation = Explanation(
        "The chosen model's value at each new row, in the target's units. It is the model that was tested, "
        "fitted to the training rows alone. Rows unlike those may be missed by far more than the test error.",
        model_formula(fit, model, model.sweep.best(target), target),
        "Once you have the test error, set the test share to 0, so that the model learns from every row.",
    )
    sentence = (
        f"Predicted {counted(len(rows.rows), 'new row')}. The table of new predictions holds each value."
    )
    return Picture([TextPanel("New rows", table, lines)], sentence, {"new rows": len(rows.rows)}, explanation)


def data(fit: Fit, at: int, context: Context) -> Picture:
    dataset, problem = fit.data.dataset, fit.data.problem
    (n, d), columns = problem.X.shape, list(dataset.roles)[:FAINT]
    some = f" (the first {FAINT} of {len(dataset.roles):,})" * (len(dataset.roles) > FAINT)
    roles = {
        "column": [shown.clipped(name, 28) for name in columns],
        "role": [dataset.roles[c] for c in columns],
    }
    sheets = [TextPanel(f"Columns{some}", roles)]
    sheets += [TextPanel("Notes", lines=[f"• {note}" for note in fit.notes])] * bool(fit.notes)
    sheets.append(TextPanel(f"First rows{some}", {name: dataset.preview[name][:8] for name in columns}))
    sentence = (
        f"{counted(len(dataset.X), 'row')} are used: {n:,} to train on and {len(problem.X_test):,} to test "
        f"on. They have {counted(d, 'feature')} and {counted(len(dataset.targets), 'target')}."
    )
    if fit.data.rank < d:
        sentence += f" The features have rank {fit.data.rank:,} only."
    scale = "(x − mean)/standard deviation" if problem.standardized else "x − mean"
    explanation = Explanation(
        "The data as it was read: what was dropped, coded or looks suspect, each column's role, and the "
        "first rows. Check them against your file before trusting any error.",
        f"each feature becomes {scale}, and each target y − mean, from the {n:,} training rows\n"
        f"rank {fit.data.rank:,}: the number of independent directions among the {d:,} centred features",
        "Type a column's name into drop, and see in the errors view whether the fit misses it.",
    )
    return Picture(
        sheets, sentence, {"rows": len(dataset.X), "features": d, "notes": len(fit.notes)}, explanation
    )
