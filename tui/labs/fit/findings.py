"""What a fit found, in plain sentences."""

from engine.selection.candidates import ValidatedModel
from engine.selection.diagnostics import baseline_rmse, gamma_edge
from tui.core.lab import MAX_SENTENCE
from tui.formatting import number, with_error
from tui.labs.fit import shown
from tui.labs.fit.data import FitResult


def errors_sentence(result: FitResult, models: dict[int, ValidatedModel]) -> str:
    """What these models, by target, achieve at their best complexity."""
    selection = result.data.selection
    measure = _measure(result)
    each = " and ".join(
        f"{_error(result, model, target)} for {shown.target_name(result, target)}"
        for target, model in models.items()
    )
    if selection.draft:
        return first_that_fits(
            f"A first estimate, {selection.draft}: the {measure} is {each}.", "A first estimate."
        )

    validation = "Leave-one-out (LOO)" if selection.leave_one_out else "Cross-validation (CV)"
    has_choice = len(selection.complexity) > 1
    if len(models) > 1:
        lead = (
            f"{validation} picks the marked points. There,"
            if has_choice
            else f"With {shown.setting(result, 0)},"
        )
        return first_that_fits(f"{lead} the {measure} is {each}.", f"The {measure} is {each}.")

    ((target, model),) = models.items()
    setting = _choice(result, model, target)
    baseline = number(baseline_rmse(selection.split, target))
    error = f"{measure} is {_error(result, model, target)}, against {baseline} for always guessing the mean."
    if not has_choice:
        return first_that_fits(
            f"For {_description(result, model)} with {setting}, the {error}", f"The {error}"
        )
    return first_that_fits(
        f"{validation} picks {setting} for {_description(result, model)}. Its {error}",
        f"{validation} picks {setting}. The {error}",
        f"{shown.cv_name(result)} picks {setting}. The {error}",
    )


def winners_sentence(result: FitResult) -> str:
    """Which kernel predicts each target best."""
    selection = result.data.selection
    models = {target: selection.chosen_model(target) for target in shown.targets(result)}
    if len(selection.models) == 1 or selection.draft:
        return errors_sentence(result, models)
    if len(models) == 1:
        ((target, model),) = models.items()
        runner_up = selection.ranked_models(target)[1]
        first, second = (number(each.path.least_cv(target)) for each in (model, runner_up))
        winner = f"{shown.label(result, model)} at {_choice(result, model, target)}"
        best = f"The lowest leave-one-out RMSE is {first}, for {winner}"
        verb = "ties with it" if first == second else f"follows with {second}"
        ranking = f"{best}; {shown.label(result, runner_up)} {verb}."
        if not selection.split.has_test:
            return first_that_fits(ranking, f"{best}.")
        verdict = _on_test_rows(result, model, runner_up, target).capitalize()
        brief = f"The lowest leave-one-out RMSE is {first}, for {shown.label(result, model)}"
        return first_that_fits(
            f"{ranking} {verdict}.", f"{brief}; next is {shown.label(result, runner_up)}. {verdict}."
        )
    names = [
        f"{shown.label(result, model)} for {shown.target_name(result, target)}"
        for target, model in models.items()
    ]
    errors = " and ".join(_error(result, model, target) for target, model in models.items())
    best = f"On left-out training rows, the best kernel is {' and '.join(names)}."
    close = [target for target in models if _ties_with_runner_up(result, target)]
    if close:
        where = "each" if len(close) > 1 else shown.target_name(result, close[0])
        return first_that_fits(f"{best} On the test rows it is a tie for {where}.", f"{best} It is close.")
    return first_that_fits(f"{best} Their {_measure(result)}s are {errors}.", best)


def _ties_with_runner_up(result: FitResult, target: int) -> bool:
    selection = result.data.selection
    chosen, runner_up, *_ = selection.ranked_models(target)
    return selection.split.has_test and selection.gap_between(runner_up, chosen, target).is_tie


def overfitting_sentence(result: FitResult, model: ValidatedModel, target: int) -> str:
    """What a kernel that overfits achieves at its best λ, and which kernel is chosen over it."""
    selection = result.data.selection
    chosen = selection.chosen_model(target)
    overfits = f"{shown.label(result, model)} overfits at small λ."
    error = f"Where leave-one-out (LOO) is least, its {_measure(result)} is {_error(result, model, target)}."
    winner = f"LOO prefers {shown.label(result, chosen)}"
    if selection.split.has_test:
        winner += f"; {_on_test_rows(result, chosen, model, target)}"
    return first_that_fits(f"{overfits} {error} {winner}.", f"{overfits} {winner}.")


def gamma_sentence(result: FitResult) -> str:
    """Which γ is best for the first target shown, and whether that is an end of those tried."""
    selection = result.data.selection
    target = shown.targets(result)[0]
    chosen = selection.chosen_model(target)
    model = next(model for model in selection.ranked_models(target) if model.gamma is not None)
    assert model.gamma is not None
    error = number(model.path.least_cv(target))
    name = shown.target_name(result, target)
    sentence = f"On {name}, {model.name} has LOO RMSE {error} at γ = {number(model.gamma)}"
    edge = gamma_edge(selection.gamma_series(model.name), model, target)
    if edge is None:
        sentence += ", its best."
    else:
        trend = "is still falling" if edge.still_falling else "has levelled off"
        sentence += f", the {'smallest' if edge.is_smallest else 'largest'} tried, and {trend}."
    if chosen is model:
        return sentence
    without_gamma = f"{shown.label(result, chosen)}, with no γ, has {number(chosen.path.least_cv(target))}."
    return first_that_fits(f"{sentence[:-1]}; {without_gamma}", sentence)


def chosen_model_sentence(result: FitResult, target: int) -> str:
    """Which model predicts a target at new rows."""
    model = result.data.selection.chosen_model(target)
    setting = shown.setting(result, model.path.best(target))
    return (
        f"{shown.target_name(result, target)}: {_description(result, model)} with {setting}, "
        f"whose {_measure(result)} is {_error(result, model, target)}."
    )


def _choice(result: FitResult, model: ValidatedModel, target: int) -> str:
    """A model's best complexity in words, which say so if it is at an end of those tried."""
    best = model.path.best(target)
    last = len(model.path.complexity) - 1
    setting = shown.setting(result, best)
    if last == 0 or 0 < best < last:
        return setting
    is_largest = (best == 0) == result.params.penalised
    return f"{setting} (the {'largest' if is_largest else 'smallest'} tried)"


def _description(result: FitResult, model: ValidatedModel) -> str:
    if result.params.kernelised:
        return f"the {shown.label(result, model)} kernel"
    return result.data.selection.candidates.title


def _measure(result: FitResult) -> str:
    """The name of the error to report: on the test rows if there are any, and else by validation."""
    return "test RMSE" if result.data.selection.split.has_test else f"{shown.cv_name(result)} RMSE"


def _error(result: FitResult, model: ValidatedModel, target: int) -> str:
    best = model.path.best(target)
    if not result.data.selection.split.has_test:
        return number(model.path.cv[best, target])
    return with_error(model.path.test[best, target], model.path.test_se[best, target])


def _on_test_rows(result: FitResult, model: ValidatedModel, other: ValidatedModel, target: int) -> str:
    """What the test rows say of the model that validation prefers to the `other`."""
    gap = result.data.selection.gap_between(other, model, target)
    if gap.is_tie:
        return "on the test rows they tie"
    return "the test rows agree" if gap.value > 0 else "the test rows disagree"


def first_that_fits(*sentences: str) -> str:
    """The first of these sentences that is short enough, or else the last."""
    return next((sentence for sentence in sentences if len(sentence) <= MAX_SENTENCE), sentences[-1])
