"""Draw the fit lab's errors: for one model, for each kernel, against γ, and as a ranking."""

from dataclasses import replace
from itertools import cycle

import numpy as np

from engine.arrays import Floats
from engine.selection.candidates import ValidatedModel
from engine.selection.diagnostics import baseline_rmse, overfits
from tui.charts.model import (
    COLOUR_CYCLE,
    Axis,
    Bars,
    Chart,
    Colour,
    CurveSet,
    Layer,
    Line,
    Points,
    Rule,
    TextPanel,
)
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.fit import display
from tui.labs.fit.formulas import kernel_formula, model_formula, validation_formula
from tui.labs.fit.result import FitResult, TargetIndex
from tui.labs.fit.sentences import errors_sentence, gamma_sentence, kernel_choice_sentence
from tui.labs.risk import TEST, TRAIN, ComplexityIndex

VALIDATION: Colour = "green"
MAX_KERNELS_DRAWN = 6
LOG_RATIO = 4  # An axis is logarithmic if its largest error is over this many times its least.


def draw_errors(result: FitResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the chosen model's training, validation and test error against complexity, for one target."""
    target, *other_targets = display.targets(result)
    model = display.model(result, target)
    readout = display.cursor_readout(result, index)
    readout[display.target_name(result, target)] = _error_texts(result, model, target, index)
    # The cursor starts at the first target's best λ, so the other target is reported at its own best.
    for other in other_targets:
        own = display.model(result, other)
        best = own.path.best(other)
        errors = _error_texts(result, own, other, best)
        readout[display.target_name(result, other)] = f"at {display.setting(result, best)}, {errors}"
    cv = display.cv_name(result)
    is_time_series = result.data.selection.split.structure.name == "time"
    change = "Change the test share" if is_time_series else "Press r for another split"
    explanation = Explanation(
        "The root mean squared error (RMSE), in the target's own units. train is on the rows that the model "
        f"was fitted to, so it rewards any extra complexity. {cv} predicts training rows that the fit has "
        "not seen, and its marked minimum chooses the model. test is on rows that took no part in fitting "
        "or choosing: report it at the chosen point, since its own minimum is partly luck. Its bars are one "
        "standard error, which says how far other test rows would move it. The level line is "
        "the error of always guessing the training mean. Where the chosen kernel never overfits, the other "
        f"kernels' {cv} errors are drawn faintly behind it.",
        f"{model_formula(result, model, index, target)}\n{validation_formula(result, model, index, target)}",
        f"{change}, and see how far the chosen point and its test error move. Does {cv} still follow test?",
    )
    chart = _error_chart(result, model, target, index)
    return Picture(
        [chart],
        errors_sentence(result),
        readout,
        explanation,
        display.next_target(result),
        display.ON_REQUEST,
    )


def errors_chart(result: FitResult, index: ComplexityIndex, context: Context) -> Chart:
    """Draw the errors against complexity, for the target and the model on screen."""
    target = display.targets(result)[0]
    return _error_chart(result, display.model(result, target), target, index)


def _errors(result: FitResult, model: ValidatedModel, target: TargetIndex) -> dict[str, Floats]:
    """Return the training, validation and any test error at each complexity, by name."""
    errors = {"train": model.path.train[:, target], display.cv_name(result): model.path.cv[:, target]}
    if result.data.selection.split.has_test:
        errors["test"] = model.path.test[:, target]
    return errors


def _error_texts(
    result: FitResult, model: ValidatedModel, target: TargetIndex, index: ComplexityIndex
) -> str:
    """Format the `_errors` at the complexity with this index, giving the test error its standard error."""
    texts = {name: number(errors[index]) for name, errors in _errors(result, model, target).items()}
    if "test" in texts:
        texts["test"] = display.test_error(result, model, index, target)
    return ", ".join(f"{name} {text}" for name, text in texts.items())


def _error_chart(
    result: FitResult, model: ValidatedModel, target: TargetIndex, index: ComplexityIndex
) -> Chart:
    """Draw a model's errors as curves against complexity, or as bars if there is only one complexity."""
    selection = result.data.selection
    baseline = baseline_rmse(selection.split, target, selection.seed)
    title = f"{display.target_title(result, target)}: {display.label(result, model)}"
    errors = _errors(result, model, target)
    x = model.path.complexity
    test = model.path.test[:, target]
    is_outlier_driven = [selection.is_outlier_driven(model, each, target) for each in range(len(x))]
    test_se = np.where(is_outlier_driven, np.nan, selection.standard_errors(model, target))
    if len(x) == 1:
        colours = (TRAIN, VALIDATION, TEST)
        bars = [
            Bars("", [position], error, colour=colours[position])
            for position, error in enumerate(errors.values())
        ]
        test_bar = [Points("± s.e.", [2], test, colour="plain", error=test_se)] if "test" in errors else []
        return Chart(
            title,
            [*bars, Rule("guess the mean", "y", baseline), *test_bar],
            x=Axis(names=list(errors)),
            y=Axis("RMSE", low=0),
        )

    cv_name = display.cv_name(result)
    train, cv = errors["train"], errors[cv_name]
    guess = np.full(len(x), baseline)
    layers: list[Layer] = [
        *_other_kernels(result, model, target),
        Line("guess the mean", x, guess, colour="plain", style="dashed"),
        Line("train", x, train, colour=TRAIN),
    ]
    if "test" in errors:
        layers.append(Line("test", x, test, colour=TEST, error=test_se))
    layers.append(Line(cv_name, x, cv, colour=VALIDATION))
    best = [model.path.best(target)]
    layers.append(Points("", x[best], cv[best], colour=VALIDATION, glyph="mark"))
    held_out = [curve for name, curve in errors.items() if name != "train"]
    y = error_axis(np.array([*held_out, guess]), "RMSE", top=1.5 * baseline)
    if y.low and y.high:
        # On a log axis, training error may fall for many decades, which would squash the valley that matters.
        floor = y.low / 2.5 if y.log else 0
        y = replace(y, low=np.clip(np.nanmin(train), floor, y.low), high=max(y.high, train[0]))
    return Chart(title, layers, x=display.complexity_axis(result), y=y, cursor=x[index])


def _other_kernels(result: FitResult, model: ValidatedModel, target: TargetIndex) -> list[Layer]:
    """Return other kernels' validation errors in grey; [] unless `model` is chosen and never `overfits`."""
    selection = result.data.selection
    others = [each for each in selection.best_of_each_kernel(target) if each.name != model.name]
    if not others or model is not selection.chosen_model(target) or overfits(model.path, target):
        return []
    curves = np.array([each.path.cv[:, target] for each in others])
    return [CurveSet("others", selection.complexity, curves, colour="grey")]


def error_axis(curves: Floats, label: str, *, top: float = np.inf) -> Axis:
    """Return a y axis for the error `curves` (curves, points), logarithmic if they span over LOG_RATIO.

    The axis is cut off at `top`, or higher if that is needed to show each curve's minimum.
    """
    known = curves[np.isfinite(curves)]
    if len(known) == 0 or known.min() <= 0:
        return Axis(label, low=0)
    minima = np.fmin.reduce(curves, axis=1)
    top = min(known.max(), max(top, 1.02 * minima[np.isfinite(minima)].max()))
    margin = np.exp(0.03 * (np.log(top) - np.log(known.min())))
    return Axis(label, log=bool(top > LOG_RATIO * known.min()), low=known.min() / margin, high=top * margin)


def draw_kernels(result: FitResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the best kernels' validation errors against λ, for one target."""
    selection = result.data.selection
    target, *other_targets = display.targets(result)
    models = _leading_models(result)
    readout = display.cursor_readout(result, index)
    values = [f"{display.label(result, model)} {number(model.path.cv[index, target])}" for model in models]
    readout[display.target_name(result, target)] = ", ".join(values)
    for other in other_targets:
        least = [f"{display.label(result, model)} {number(model.path.least_cv(other))}" for model in models]
        readout[display.target_name(result, other)] = ", ".join(["at best", *least])
    on_request = [*display.ON_REQUEST]
    if result.params.has_several_gammas:
        # A target's whole list is then too long for one row, so the screen gets an entry for each model.
        on_request += [display.target_name(result, each) for each in (target, *other_targets)]
        readout |= {display.label(result, model): number(model.path.cv[index, target]) for model in models}
    scaled = "z-scored" if result.params.standardize else "centred"
    what = (
        f"Kernel ridge, α = (K + nλI)⁻¹y, on {len(selection.split.X):,} training rows with {scaled} features "
        "and a centred target. Each curve is one kernel's validation RMSE, with its minimum marked. A "
        "kernel says which rows count as alike, and so which functions are cheap to fit. Compare kernels "
        "at their own minima: the same λ means something else for each. The axis is cut off "
        "above the minima."
    )
    if len(models) < len(selection.models):
        what += f" These are the best {len(models)} of {len(selection.models)}."
    explanation = Explanation(
        what,
        "\n".join(kernel_formula(result, model) for model in models),
        "Give γ several values, such as 0.01 0.1 1, to see whether the winner wins only at the default γ.",
    )
    chart = _kernel_chart(result, models, target, index)
    return Picture(
        [chart],
        kernel_choice_sentence(result),
        readout,
        explanation,
        display.next_target(result),
        on_request,
    )


def _leading_models(result: FitResult) -> list[ValidatedModel]:
    """Return the best MAX_KERNELS_DRAWN models for the targets shown, in their original order."""
    selection = result.data.selection
    rankings = [selection.ranked_models(target) for target in display.targets(result)]
    interleaved = [model for same_rank in zip(*rankings, strict=True) for model in same_rank]
    leaders = list(dict.fromkeys(interleaved))[:MAX_KERNELS_DRAWN]
    return [model for model in selection.models if model in leaders]


def _kernel_chart(
    result: FitResult, models: list[ValidatedModel], target: TargetIndex, index: ComplexityIndex
) -> Chart:
    title = display.target_title(result, target)
    measure = f"{display.cv_name(result)} RMSE"
    x = result.data.selection.complexity
    curves = np.array([model.path.cv[:, target] for model in models])
    labels = [display.label(result, model) for model in models]
    if len(x) == 1:
        bars = [
            Bars("", [i], curve, colour=COLOUR_CYCLE[i], horizontal=True) for i, curve in enumerate(curves)
        ]
        return Chart(title, bars, x=Axis(measure, low=0), y=Axis(names=labels, reverse=True))
    layers: list[Layer] = [
        Line(labels[i], x, curve, colour=COLOUR_CYCLE[i]) for i, curve in enumerate(curves)
    ]
    # The winner's mark comes last, so that no other covers it.
    for i in np.argsort([-model.path.least_cv(target) for model in models]):
        best = [models[i].path.best(target)]
        layers.append(Points("", x[best], curves[i, best], colour=COLOUR_CYCLE[i], glyph="mark"))
    axis = display.complexity_axis(result)
    # Twice as much room above the minima as between them: a far larger error would flatten them into one.
    minima = [model.path.least_cv(target) for model in models]
    top = max(max(minima) + 2 * (max(minima) - min(minima)), 1.05 * max(minima))
    return Chart(title, layers, x=axis, y=error_axis(curves, measure, top=top), cursor=x[index])


def draw_gamma(result: FitResult, _index: int, context: Context) -> Picture:
    """Draw each kernel's least validation error against γ, for one target."""
    targets = display.targets(result)
    d = len(result.data.dataset.features)
    readout: dict[str, object] = {}
    for target in targets:
        leaders = result.data.selection.best_of_each_kernel(target)
        readout[display.target_name(result, target)] = ", ".join(
            f"{display.label(result, model)} {number(model.path.least_cv(target))}" for model in leaders
        )
    # A target's whole list is too long for one row, so the screen gets an entry for each kernel.
    on_request = tuple(readout)
    best = result.data.selection.best_of_each_kernel(targets[0])
    readout |= {display.label(result, model): number(model.path.least_cv(targets[0])) for model in best}
    readout["default γ"] = 1 / d
    explanation = Explanation(
        "For each γ, the validation RMSE at its best λ; a kernel without γ is a level line. "
        "A small γ makes far rows alike: a smooth fit. "
        "A large γ makes each row affect only its close neighbours; in poly, it stresses the high powers.",
        f"the default is γ = 1/d = 1/{d} = {number(1 / d)}",
        "If a curve is lowest at one end, add a γ beyond that end.",
    )
    chart = _gamma_chart(result, targets[0])
    return Picture(
        [chart], gamma_sentence(result), readout, explanation, display.next_target(result), on_request
    )


def _gamma_chart(result: FitResult, target: TargetIndex) -> Chart:
    selection = result.data.selection
    gammas = np.array(sorted(set(result.params.gamma)))
    names = dict.fromkeys(model.name for model in selection.models)
    curves = np.empty((len(names), len(gammas)))
    layers: list[Layer] = []
    for curve, name, colour in zip(curves, names, cycle(COLOUR_CYCLE)):
        series = selection.gamma_series(name)
        curve[:] = [model.path.least_cv(target) for model in series]
        if series[0].gamma is None:
            layers.append(
                Line(display.label(result, series[0]), gammas, curve, colour=colour, style="dashed")
            )
        else:
            layers.append(Line(name, gammas, curve, colour=colour))
            layers.append(Points("", gammas, curve, colour=colour))
    title = display.target_title(result, target)
    return Chart(
        title, layers, x=_gamma_axis(gammas), y=error_axis(curves, f"{display.cv_name(result)} RMSE")
    )


def _gamma_axis(gammas: Floats) -> Axis:
    """Return a log axis for the sorted `gammas`. If they span over a decade, it ends at powers of ten."""
    if gammas[-1] <= 10 * gammas[0]:
        return Axis("γ", log=True)
    # Unless the axis is longer than two decades, it is ticked at doublings such as 0.32 and 0.64.
    low, high = np.log10(gammas[[0, -1]])
    return Axis("γ", log=True, low=10 ** np.floor(low) / 1.1, high=10 ** np.ceil(high) * 1.1)


def draw_best(result: FitResult, _index: int, context: Context) -> Picture:
    """Show a table for each target, of the models at their best complexity, with the chosen model first."""
    selection = result.data.selection
    targets = display.targets(result)
    chosen = selection.chosen_model(targets[0])
    explanation = Explanation(
        f"Each model at the setting of its lowest {display.cv_name(result)} error, with the chosen one "
        "first. A kernel must clearly beat the linear one to be chosen, and must not swing wildly just "
        "beyond the training rows. The test rows choose nothing, so the first row's test error is a fair "
        "estimate.",
        validation_formula(result, chosen, chosen.path.best(targets[0]), targets[0]),
        "Press r a few times. A ranking that changes with the split is not worth reporting.",
    )
    readout = {"training rows": len(selection.split.X), "test rows": len(selection.split.X_test)}
    panels = [_ranking_table(result, target) for target in targets]
    return Picture(panels, kernel_choice_sentence(result), readout, explanation)


def _ranking_table(result: FitResult, target: TargetIndex) -> TextPanel:
    selection = result.data.selection
    rows = []
    for model in selection.ranked_models(target):
        best = model.path.best(target)
        errors: dict[str, object] = {
            name: float(curve[best]) for name, curve in _errors(result, model, target).items()
        }
        if "test" in errors:
            error = number(selection.standard_errors(model, target)[best], 2)
            errors["±"] = "rough" if selection.is_outlier_driven(model, best, target) else error
        rows.append(
            {"model": display.label(result, model), **display.setting_readout(result, best), **errors}
        )
    table = {name: [row[name] for row in rows] for name in rows[0]}
    return TextPanel(f"{display.target_name(result, target)}: RMSE, chosen first", table=table)
