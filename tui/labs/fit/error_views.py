"""The views of error: one model along its path, the kernels compared, γ, and the ranking."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from tui.charts.model import COLOUR_CYCLE, Axis, Bars, Chart, Colour, Layer, Line, Points, TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, penalty
from tui.labs.fit import findings, shown
from tui.labs.fit.formulas import kernel_formula, model_formula, validation_formula
from tui.labs.fit.models import Model
from tui.labs.fit.shown import Fit
from tui.labs.risk import TEST, TRAIN

HELD_OUT: Colour = "green"
CURVES = 6  # kernels in one chart


def errors(fit: Fit, at: int, context: Context) -> Picture:
    models = {target: shown.model(fit, target) for target in shown.targets(fit)}
    readout, cv = shown.position(fit, at), shown.cv_name(fit)
    for target, model in models.items():
        values = [f"{name} {number(curve[at])}" for name, curve, _ in _curves(fit, model, target)]
        readout[shown.name(fit, target)] = ", ".join(values)
    target, model = next(iter(models.items()))
    explanation = Explanation(
        "The root mean squared error (RMSE), in the target's own units. train is on the rows that the model "
        f"was fitted to, so it rewards any extra complexity. {cv} predicts training rows that the fit has "
        "not seen, and its marked minimum chooses the model. test is on rows that took no part in fitting "
        "or choosing: report it at the chosen point, since its own minimum is partly luck.",
        f"{model_formula(fit, model, at, target)}\n{validation_formula(fit, model, at, target)}",
        f"Press r for another split, and see how far the chosen point and its test error move. Does {cv} "
        "still follow test?",
    )
    charts = [_error_chart(fit, model, target, at) for target, model in models.items()]
    return Picture(charts, findings.achieved(fit, models), readout, explanation)


def _curves(fit: Fit, model: Model, target: int) -> list[tuple[str, Floats, Colour]]:
    sweep = model.sweep
    curves = [("train", sweep.train[:, target], TRAIN), (shown.cv_name(fit), sweep.cv[:, target], HELD_OUT)]
    return curves + [("test", sweep.test[:, target], TEST)] * shown.has_test(fit)


def _error_chart(fit: Fit, model: Model, target: int, at: int) -> Chart:
    title, curves = f"{shown.name(fit, target)}: {shown.label(model)}", _curves(fit, model, target)
    x, best = model.sweep.complexity, model.sweep.best(target)
    if len(x) == 1:
        bars = [Bars("", [place], curve, ink) for place, (_, curve, ink) in enumerate(curves)]
        return Chart(title, bars, Axis(names=[name for name, _, _ in curves]), Axis("RMSE", low=0))
    (name, cv, _), narrow = curves[1], len(shown.targets(fit)) > 1
    layers: list[Layer] = [Line(label, x, curve, ink) for label, curve, ink in curves[::2]]
    # Dashed and on top, since it mostly runs along the test curve.
    layers.append(Line(name, x, cv, HELD_OUT, "dashed" if shown.has_test(fit) else "solid"))
    layers.append(Points("" if narrow else "chosen", x[[best]], cv[[best]], HELD_OUT, "mark"))
    unseen = np.array([curve for _, curve, _ in curves[1:]])
    y = shown.error_axis(unseen, "RMSE")
    if y.low and y.high:
        # Training error may fall for many decades, which would squash the valley that matters.
        train = curves[0][1]
        y = replace(y, low=np.clip(np.nanmin(train), y.low / 2.5, y.low), high=max(y.high, train[0]))
    return Chart(title, layers, shown.complexity_axis(fit, narrow), y, x[at])


def kernels(fit: Fit, at: int, context: Context) -> Picture:
    study, targets = fit.data, shown.targets(fit)
    leaders = [model for rank in zip(*map(study.ranked, targets), strict=True) for model in rank]
    kept = list(dict.fromkeys(map(id, leaders)))[:CURVES]
    models = [model for model in study.models if id(model) in kept]
    readout = shown.position(fit, at)
    if len(targets) > 1:
        del readout["sklearn alpha"]  # each target needs a whole line
    for target in targets:
        values = [f"{shown.label(model)} {number(model.sweep.cv[at, target])}" for model in models]
        readout[shown.name(fit, target)] = ", ".join(values)
    scaled = "z-scored" if fit.params.standardize else "centred"
    some = f" These are the best {len(models)} of {len(study.models)}." * (len(models) < len(study.models))
    explanation = Explanation(
        f"Kernel ridge, α = (K + nλI)⁻¹y, on {len(study.problem.X):,} training rows with {scaled} features "
        "and a centred target. Each curve is one kernel's leave-one-out RMSE, with its minimum marked. A "
        "kernel says which rows count as alike, and so which functions are cheap to fit. Compare kernels "
        f"at their own minima: the same λ means something else for each.{some}",
        "\n".join(kernel_formula(fit, model) for model in models),
        "Give γ several values, such as 0.01 0.1 1, to see whether the winner owes its place to the default.",
    )
    charts = [_kernel_chart(fit, models, target, at) for target in targets]
    return Picture(charts, findings.winners(fit), readout, explanation)


def _kernel_chart(fit: Fit, models: list[Model], target: int, at: int) -> Chart:
    x, title = models[0].sweep.complexity, shown.name(fit, target)
    curves, labels = np.array([model.sweep.cv[:, target] for model in models]), list(map(shown.label, models))
    if len(x) == 1:
        bars = [Bars("", [i], curve, COLOUR_CYCLE[i], horizontal=True) for i, curve in enumerate(curves)]
        return Chart(title, bars, Axis("LOO RMSE", low=0), Axis(names=labels, reverse=True))
    layers: list[Layer] = [Line(labels[i], x, curve, COLOUR_CYCLE[i]) for i, curve in enumerate(curves)]
    # The winner's mark comes last, so that no other covers it.
    for i in np.argsort([-curve[m.sweep.best(target)] for m, curve in zip(models, curves, strict=True)]):
        best = [models[i].sweep.best(target)]
        layers.append(Points("", x[best], curves[i, best], COLOUR_CYCLE[i], "mark"))
    across = shown.complexity_axis(fit, narrow=len(shown.targets(fit)) > 1)
    return Chart(title, layers, across, shown.error_axis(curves, "LOO RMSE"), x[at])


def gamma(fit: Fit, at: int, context: Context) -> Picture:
    charts = []
    for target in shown.targets(fit):
        points: dict[str, list[tuple[float, float]]] = {}
        for model in fit.data.models:
            if model.gamma:
                lowest = model.sweep.cv[model.sweep.best(target), target]
                points.setdefault(model.name, []).append((model.gamma, lowest))
        curves = np.array([sorted(pairs) for pairs in points.values()])
        layers: list[Layer] = []
        for name, curve, ink in zip(points, curves, COLOUR_CYCLE, strict=False):
            layers += [Line(name, curve[:, 0], curve[:, 1], ink), Points("", curve[:, 0], curve[:, 1], ink)]
        y = shown.error_axis(curves[:, :, 1], "LOO RMSE")
        charts.append(Chart(shown.name(fit, target), layers, Axis("γ", log=True), y))
    d = len(fit.data.dataset.features)
    explanation = Explanation(
        "For each γ, the leave-one-out RMSE at its best λ. A small γ makes far rows alike: a smooth fit. "
        "A large γ lets each row speak for its close neighbours only; in poly, it stresses the high powers.",
        f"the default is γ = 1/d = 1/{d} = {number(1 / d)}",
        "If a curve is lowest at one end, add a γ beyond that end.",
    )
    winners = {f"γ for {shown.name(fit, t)}": fit.data.chosen(t).gamma for t in shown.targets(fit)}
    return Picture(charts, findings.winners(fit), {**winners, "default γ": 1 / d}, explanation)


def best(fit: Fit, at: int, context: Context) -> Picture:
    sheets = []
    for target in shown.targets(fit):
        models = fit.data.ranked(target)
        settings = [model.sweep.complexity[model.sweep.best(target)] for model in models]
        table: dict[str, list[object]] = {
            "model": [shown.label(model) for model in models],
            shown.unit(fit): [penalty(value) if fit.params.penalised else int(value) for value in settings],
        }
        for model in models:
            chosen = model.sweep.best(target)
            if fit.params.penalised:
                table.setdefault("sklearn alpha", []).append(shown.position(fit, chosen)["sklearn alpha"])
            for name, curve, _ in _curves(fit, model, target):
                table.setdefault(name, []).append(float(curve[chosen]))
        sheets.append(TextPanel(f"{shown.name(fit, target)}: RMSE, best first", table))
    target = shown.targets(fit)[0]
    model, problem = fit.data.chosen(target), fit.data.problem
    explanation = Explanation(
        f"Each model at the setting of its lowest {shown.cv_name(fit)} error, ranked by that error. The test "
        "rows choose nothing, so the first row's test error is a fair estimate for similar new data.",
        validation_formula(fit, model, model.sweep.best(target), target),
        "Press r a few times. A ranking that changes with the split is not worth reporting.",
    )
    readout = {"training rows": len(problem.X), "test rows": len(problem.X_test)}
    return Picture(sheets, findings.winners(fit), readout, explanation)
