"""Write the sentences that the fit lab's views show under their charts. Each starts with the chosen model."""

import math

from engine.phrases import shortened
from engine.selection.candidates import ValidatedModel
from engine.selection.diagnostics import baseline_rmse, gamma_edge, latest_value_rmse
from tui.core.lab import MAX_SENTENCE
from tui.formatting import number
from tui.labs.fit import display
from tui.labs.fit.result import FitResult, TargetIndex

# A model must lower a naive guess's error by this share to count as better, because a model that has shrunk
# to the mean still differs from the mean slightly.
MIN_GAIN = 0.002


def errors_sentence(result: FitResult) -> str:
    """Return a sentence on the chosen model's error, and on any other model that is on screen."""
    selection = result.data.selection
    targets = display.targets(result)
    target = targets[0]
    chosen = selection.chosen_model(target)
    measure = _error_name(result)
    if selection.draft:
        each = " and ".join(
            f"{_chosen_error(result, t)} for {display.target_name(result, t)}" for t in targets
        )
        return first_that_fits(
            f"A first estimate, {selection.draft}: the {measure} is {each}.", "A first estimate."
        )
    if (other := display.model(result, target)) is not chosen:
        return with_class_warning(
            result,
            f"{display.label(result, chosen)} is chosen, with {measure} {_chosen_error(result, target)}. "
            f"This is {display.label(result, other)}, "
            f"whose best λ gives {_error_text(result, other, target)}.",
        )
    if len(targets) > 1:
        return _sentence_on_each_target(result)

    setting = _best_setting(result, chosen, target)
    error = f"{measure} is {_chosen_error(result, target)}, {_baseline_phrase(result, target)}."
    model = _model_phrase(result, chosen)
    if len(selection.complexity) == 1:
        leads = [f"For {model} with {setting}, the"]
    else:
        names = display.validation_title(result), display.cv_name(result)
        leads = [f"{name} picks {setting} for {model}. Its" for name in names]
    leads.append(f"For {display.label(result, chosen)}, the")
    return with_class_warning(result, *(f"{lead} {error}" for lead in leads), f"The {error}")


def kernel_choice_sentence(result: FitResult) -> str:
    """Return a sentence on which kernel is chosen, and how it compares with its closest rival."""
    selection = result.data.selection
    targets = display.targets(result)
    if len(selection.models) == 1 or selection.draft:
        return errors_sentence(result)
    if len(targets) > 1:
        return _sentence_on_each_target(result)
    (target,) = targets
    choice = selection.choice(target)
    chosen, rival, *_ = selection.ranked_models(target)
    cv = display.cv_name(result)
    own, rivals = _format_pair(chosen.path.least_cv(target), rival.path.least_cv(target))
    name, rival_name = display.label(result, chosen), display.label(result, rival)
    lead = f"{name} is chosen: its {_error_name(result)} is {_chosen_error(result, target)}."
    if choice.rejection:
        flaw = "is erratic" if choice.rejection == "erratic" else "gains too little to trust"
        figures = [""] if own == rivals else [f", {rivals} against {own}", ""]
        reasons = [f"{rival_name} has a lower {cv} RMSE{each}, but {flaw}." for each in figures]
    elif selection.split.has_test:
        verdict = _test_verdict(result, chosen, rival, target)
        ranking = f"Its {cv} RMSE is the lowest, {own} against {rivals} for {rival_name}"
        if own == rivals:
            ranking = f"By {cv} it is level with {rival_name}"
        reasons = [f"{ranking}; {verdict}.", f"Next by {cv} is {rival_name}; {verdict}."]
    else:
        reasons = [
            f"It is level with {rival_name}." if own == rivals else f"Next is {rival_name}, with {rivals}."
        ]
    return with_class_warning(result, *(f"{lead} {reason}" for reason in reasons), lead)


def gamma_sentence(result: FitResult) -> str:
    """Return a sentence on the best γ, and on whether it is the smallest or largest tried."""
    selection = result.data.selection
    target = display.targets(result)[0]
    chosen = selection.chosen_model(target)
    model = next(model for model in selection.ranked_by_cv(target) if model.gamma is not None)
    assert model.gamma is not None
    cv = display.cv_name(result)
    finding = f"{model.name} has {cv} RMSE {number(model.path.least_cv(target))} at γ = {number(model.gamma)}"
    edge = gamma_edge(selection.gamma_series(model.name), model, target)
    if edge is None:
        finding += ", its best."
    else:
        trend = "is still falling" if edge.still_falling else "has levelled off"
        finding += f", the {'smallest' if edge.is_smallest else 'largest'} tried, and {trend}."
    if chosen is model:
        return f"On {display.target_name(result, target)}, {finding}"
    lead = f"{display.label(result, chosen)} is chosen, with {number(chosen.path.least_cv(target))}"
    return first_that_fits(f"{lead}; {finding}", finding)


def chosen_model_sentence(result: FitResult, target: TargetIndex) -> str:
    """Return a sentence that names the model which predicts this target at new rows."""
    model = result.data.selection.chosen_model(target)
    setting = display.setting(result, model.path.best(target))
    return (
        f"{display.target_name(result, target)}: {_model_phrase(result, model)} with {setting}, "
        f"whose {_error_name(result)} is {_chosen_error(result, target)}."
    )


def with_class_warning(result: FitResult, *sentences: str) -> str:
    """Return the `first_that_fits` of `sentences`, after a warning if the target looks like a class code."""
    name = result.data.selection.targets[display.targets(result)[0]]
    if name not in result.data.dataset.class_targets:
        return first_that_fits(*sentences)
    warning = f"{shortened(name, 16)} looks like a class code."
    return first_that_fits(*(f"{warning} {sentence}" for sentence in sentences), warning)


def first_that_fits(*sentences: str) -> str:
    """Return the first of the `sentences` that has at most MAX_SENTENCE characters, or else the last."""
    return next((sentence for sentence in sentences if len(sentence) <= MAX_SENTENCE), sentences[-1])


def _format_pair(first: float, second: float) -> tuple[str, str]:
    """Format two errors with three digits, or with four if they would otherwise look the same."""
    digits = 4 if number(first) == number(second) else 3
    return number(first, digits), number(second, digits)


def _sentence_on_each_target(result: FitResult) -> str:
    selection = result.data.selection
    errors = {
        t: f"{_chosen_error(result, t)} for {display.target_name(result, t)}" for t in display.targets(result)
    }
    with_models = (
        f"{error} ({display.label(result, selection.chosen_model(t))})" for t, error in errors.items()
    )
    lead = f"{_error_name(result)} is"
    return with_class_warning(
        result,
        f"The {lead} {' and '.join(with_models)}.",
        f"The {lead} {' and '.join(errors.values())}.",
    )


def _baseline_phrase(result: FitResult, target: TargetIndex) -> str:
    """Return a phrase that compares the chosen model's error with a naive guess's.

    The guess is the mean or, in a time series, the last value if that does better.
    """
    selection = result.data.selection
    split = selection.split
    model = selection.chosen_model(target)
    best = model.path.best(target)
    guesses = {"guessing the mean": baseline_rmse(split, target, selection.seed)}
    is_forecast = selection.split_name == "time" and split.has_test
    if is_forecast:
        guesses["repeating the last value"] = latest_value_rmse(split, target)
    guess = min(guesses, key=lambda name: guesses[name])
    achieved = (model.path.test if split.has_test else model.path.cv)[best, target]
    is_better = achieved < (1 - MIN_GAIN) * guesses[guess]
    # A series that has drifted makes any guess from the past look bad, and so flatters the model.
    if is_forecast and is_better and (r2 := selection.test_r2(target)) <= 0:
        return f"and it shows no skill: R² is {number(r2, 2)} on the latest rows"
    return f"{'against' if is_better else 'no better than'} {number(guesses[guess])} for {guess}"


def _best_setting(result: FitResult, model: ValidatedModel, target: TargetIndex) -> str:
    """Format a model's best complexity, with a remark if it is the largest or the smallest tried."""
    best = model.path.best(target)
    last = len(model.path.complexity) - 1
    setting = display.setting(result, best)
    if last == 0 or 0 < best < last:
        return setting
    is_largest = (best == 0) == result.params.penalised
    return f"{setting} (the {'largest' if is_largest else 'smallest'} tried)"


def _model_phrase(result: FitResult, model: ValidatedModel) -> str:
    if result.params.kernelised:
        return f"the {display.label(result, model)} kernel"
    return result.data.selection.candidates.title


def _error_name(result: FitResult) -> str:
    """Return the name of the error to report: the test RMSE if there is one, or else by validation."""
    return "test RMSE" if result.data.selection.split.has_test else f"{display.cv_name(result)} RMSE"


def _chosen_error(result: FitResult, target: TargetIndex) -> str:
    return _error_text(result, result.data.selection.chosen_model(target), target)


def _error_text(result: FitResult, model: ValidatedModel, target: TargetIndex) -> str:
    """Format a model's test RMSE at its best complexity, or its validation RMSE if there are no test rows."""
    best = model.path.best(target)
    if not result.data.selection.split.has_test:
        return number(model.path.cv[best, target])
    return display.test_error(result, model, best, target)


def _test_verdict(
    result: FitResult, model: ValidatedModel, other: ValidatedModel, target: TargetIndex
) -> str:
    """Return a clause on whether the test rows agree with validation, which prefers `model` to `other`."""
    selection = result.data.selection
    gap = selection.gap_between(model, other, target)
    if math.isnan(gap.error):
        return "the test rows cannot tell"
    if selection.are_tied(model, other, target):
        return "on the test rows they tie"
    return "the test rows disagree" if gap.value > 0 else "the test rows agree"
