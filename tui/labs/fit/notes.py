"""Write the fit lab's notes, on anything that could mislead a reader of its errors."""

from engine.errors import Caution, Message, Parameter
from engine.phrases import counted, listed
from engine.selection import diagnostics
from engine.selection.candidates import MAX_EXACT_ROWS, ValidatedModel
from engine.selection.grid import data_penalty_grid
from engine.selection.prediction import FittedModel, has_enough_residuals
from engine.selection.regularisation_paths import KernelPath, LandmarkPath
from engine.selection.result import ModelSelection
from engine.selection.uncertainty import false_difference_rate
from tui.formatting import number
from tui.labs.fit.display import full_label
from tui.labs.fit.params import FitParams
from tui.labs.fit.result import FitData, NewPredictions, TargetIndex
from tui.labs.grid import grid_end_notes

MAX_NOTES_PER_KIND = 3
ENOUGH_SPLITS = 10


def notes(params: FitParams, data: FitData) -> list[str]:
    """Return every note on this result, starting with those from reading the table."""
    selection = data.selection
    if selection.draft:
        return [Caution(f"A first estimate, {selection.draft}."), *data.dataset.notes]
    notes = [*data.dataset.notes, *_split_notes(data), *_rough_error_notes(data)[:MAX_NOTES_PER_KIND]]
    notes.extend(_missing_value_notes(selection)[:MAX_NOTES_PER_KIND])
    notes.extend(_rejected_kernel_notes(params, selection)[:MAX_NOTES_PER_KIND])
    notes.extend(_feature_notes(params, data))
    notes.extend(_kernel_notes(params, selection))
    notes.extend(_landmark_notes(params, selection))
    notes.extend(_comparison_notes(params, selection))
    notes.extend(_gamma_end_notes(selection)[:MAX_NOTES_PER_KIND])
    if params.penalised:
        notes.extend(_penalty_end_notes(params, selection))
    if params.split_column and "test_fraction" in params.given():
        marks = Message(Parameter("split_column"), " marks the training rows")
        notes.append(Message(marks, ", so ", Parameter("test_fraction"), " is not used."))
    if data.new is not None:
        notes.extend(_new_row_notes(params, selection, data.new))
    return notes


def _split_notes(data: FitData) -> list[str]:
    """Return warnings on groups with both training and test rows, and on a forecast with test R² ≤ 0."""
    selection = data.selection
    split = selection.split
    notes: list[str] = []
    if shared := diagnostics.groups_on_both_sides(split):
        subject = data.dataset.dependence.subject
        groups = counted(shared, "value") + f" of {subject}" if subject else counted(shared, "repeated row")
        fact = Message(
            Parameter("split_column"), f" puts {groups} on both sides, which flatters the test error."
        )
        notes.append(Caution(fact))
    if selection.split_name == "time" and split.has_test:
        for target, name in enumerate(selection.targets[:MAX_NOTES_PER_KIND]):
            if (r2 := selection.test_r2(target)) <= 0 and _rmse_without_gaps(selection, target) is None:
                notes.append(
                    Caution(
                        f"The model shows no skill on {name} in the latest rows: its R² there is "
                        f"{number(r2, 2)}. Series that merely drift together fit well only in the past."
                    )
                )
    return notes


def _missing_value_notes(selection: ModelSelection) -> list[str]:
    """Return a warning for each target whose test RMSE is over twice as high on rows with imputed values."""
    return [
        Caution(
            f"Filled gaps raise the test RMSE on {name}: it is {number(rmse)} on the rows without one. ",
            Parameter("missing", "drop"),
            " uses only those rows.",
        )
        for target, name in enumerate(selection.targets)
        if (rmse := _rmse_without_gaps(selection, target)) is not None
    ]


def _rmse_without_gaps(selection: ModelSelection, target: TargetIndex) -> float | None:
    """Return the test RMSE on complete rows if rows with imputed values have over twice that, else None."""
    if selection.split.gaps is None or not selection.split.has_test:
        return None
    misses = selection.test_errors(selection.chosen_model(target), target)
    return diagnostics.rmse_without_gaps(selection.split, misses)


def _rough_error_notes(data: FitData) -> list[str]:
    """Return a warning for each target whose test RMSE `is_outlier_driven`, naming the worst rows."""
    selection = data.selection
    notes: list[str] = []
    for target, name in enumerate(selection.targets):
        model = selection.chosen_model(target)
        if not selection.is_outlier_driven(model, model.path.best(target), target):
            continue
        indices, share = diagnostics.largest_errors(selection.test_errors(model, target))
        rows = listed([str(row) for row in data.row_numbers[~selection.split.is_train][indices]])
        subject = f"Row {rows} makes" if len(indices) == 1 else f"Rows {rows} make"
        notes.append(
            Caution(
                f"{subject} {share:.0%} of the squared test error on {name}, so its test RMSE is rough "
                "and has no ±. Other test rows could give a very different one."
            )
        )
    return notes


def _rejected_kernel_notes(params: FitParams, selection: ModelSelection) -> list[str]:
    """Return a note for each target on why its kernel of least validation error was not chosen."""
    notes: list[str] = []
    for target, name in enumerate(selection.targets):
        choice = selection.choice(target)
        if choice.rejection is None:
            continue
        flaw = "gains too little over linear to trust"
        if choice.rejection == "erratic":
            flaw = "may swing wildly just beyond the training rows"
        leader, chosen = (full_label(params, model) for model in (choice.cv_best, choice.model))
        fact = f"On {name}, {leader} has the least validation RMSE but {flaw}, so {chosen} is chosen. "
        notes.append(Message(fact, Parameter("kernel", choice.cv_best.name), " overrides this."))
    return notes


def _new_row_notes(params: FitParams, selection: ModelSelection, new: NewPredictions) -> list[str]:
    """Return notes on how the new rows were read and predicted, and on intervals that may not hold."""
    notes: list[str] = [
        (Caution if isinstance(note, Caution) else Message)("In the new rows: ", note) for note in new.notes
    ]
    if selection.refits_to_predict:
        fact = f"To predict, the chosen model was fitted again to all {len(selection.rows):,} rows. With "
        notes.append(Message(fact, Parameter("split_column"), " it keeps to the training rows."))
    if new.outside.any():
        rows = [str(row) for row in new.row_numbers[new.outside]]
        subject = f"New row {rows[0]} is" if len(rows) == 1 else f"New rows {listed(rows)} are"
        notes.append(Caution(f"{subject} outside what the model has seen, where the interval may not hold."))
    notes.extend(_coverage_notes(params, selection)[:MAX_NOTES_PER_KIND])
    if not has_enough_residuals(new.residual_count, params.level):
        notes.append(
            Caution(
                f"{counted(new.residual_count, 'residual')} cannot show the tails for this ",
                Parameter("level"),
                ", so the intervals assume Gaussian noise.",
            )
        )
    return notes


def _coverage_notes(params: FitParams, selection: ModelSelection) -> list[str]:
    """Return a warning for each target whose interval has `low_coverage` of the test rows."""
    notes: list[str] = []
    for target, name in enumerate(selection.targets if selection.split.has_test else ()):
        model = selection.chosen_model(target)
        tested = FittedModel(selection.split, model.path, model.path.best(target), target)
        if (share := tested.low_coverage(params.level)) is not None:
            notes.append(
                Caution(
                    f"On the test rows, the {100 * params.level:.4g}% interval for {name} held only "
                    f"{share:.0%}. The intervals of new rows may be too narrow as well."
                )
            )
    return notes


def _feature_notes(params: FitParams, data: FitData) -> list[str]:
    """Return notes on constant, collinear or unevenly scaled features, and on dependent errors."""
    split = data.selection.split
    n, d = split.X.shape
    features = data.dataset.features
    notes: list[str] = []
    if constant := [features[j] for j in diagnostics.features_constant_in_training(split)]:
        notes.append(
            Caution(f"The same in every training row, so no model can learn from it: {listed(constant)}.")
        )
    if params.method == "ols" and data.selection.rank < d:
        notes.append(
            Caution(
                f"The {d:,} features have rank {data.selection.rank:,} on the {n:,} training rows, so many "
                "sets of coefficients fit equally well. These are the ones of least norm, after scaling."
            )
        )
    if params.method == "ols" and (structure := split.structure.name) != "random":
        within = "a group" if structure == "group" else "a stretch of time"
        notes.append(f"The coefficients' standard errors allow for errors that go together within {within}.")
    if (widest := diagnostics.dominant_feature(split)) is not None:
        notes.append(
            Caution(
                f"The features are not standardised, and {features[widest]} spreads over "
                f"{diagnostics.UNEVEN_SCALES} times as far as another. Distances and penalties then depend "
                "on the units."
            )
        )
    return notes


def _kernel_notes(params: FitParams, selection: ModelSelection) -> list[str]:
    """Return notes on kernel matrices that are indefinite or singular."""
    notes: list[str] = []
    singular = []
    for model in selection.models:
        path = model.path
        if not isinstance(path, KernelPath):
            continue
        if path.negative_eigenvalue is not None:
            notes.append(
                Caution(
                    f"The kernel {full_label(params, model)} is indefinite: K has the eigenvalue "
                    f"{number(path.negative_eigenvalue)}. α still solves (K + nλI)α = y, but errors spike "
                    "where nλ nears a negative eigenvalue's size."
                )
            )
        if any(path.is_singular[path.best(target)] for target in range(len(selection.targets))):
            singular.append(full_label(params, model))
    if singular:
        notes.append(
            f"At the best λ, K + nλI is singular to working precision for {listed(singular)}. "
            "Eigenvalues of rounding size count as 0, and α has no part along them."
        )
    return notes


def _landmark_notes(params: FitParams, selection: ModelSelection) -> list[str]:
    """Return notes on why kernels use landmark rows, advising more if the best df is over half of them."""
    count = selection.landmarks
    if count is None:
        return []
    n = len(selection.split.X)
    flag = Parameter("landmarks")
    if params.landmarks is None:
        cause = f"{n:,} training rows are more than the {MAX_EXACT_ROWS:,} that a kernel is fitted to exactly"
        notes = [
            Message(f"{cause}, so it goes through {count:,} landmark rows. ", flag, " sets their number.")
        ]
    elif params.landmarks > n:
        notes = [Message(flag, f" is more than the {n:,} training rows, so all of those are landmarks.")]
    else:
        notes = [
            Message(f"Kernels go through {counted(count, 'landmark row')}, which approximates the exact fit.")
        ]
    limited = [
        full_label(params, model)
        for model in selection.models
        if isinstance(model.path, LandmarkPath) and diagnostics.needs_more_landmarks(model.path, count, n)
    ]
    if limited:
        fact = f"At the best λ, the degrees of freedom are over half the landmarks for {listed(limited)}"
        notes.append(Message(f"{fact}, so more may lower the error: raise ", flag, "."))
    return list(notes)


def _comparison_notes(params: FitParams, selection: ModelSelection) -> list[str]:
    """Return notes that the comparison is still running, or on its splits and if under ENOUGH_SPLITS."""
    if selection.pending:
        return [Caution(f"The comparison is a first estimate, {selection.pending}.")]
    notes: list[str] = []
    if 1 < params.repeats < ENOUGH_SPLITS:
        fact = (
            f"A standard error from {params.repeats} splits is rough: two equal models are called different "
            f"about {false_difference_rate(params.repeats):.0%} of the time. Try "
        )
        notes.append(Caution(fact, Parameter("repeats", ENOUGH_SPLITS), "."))
    if params.repeats > 1:
        splits = f"the splits of seeds {params.seed} to {params.seed + params.repeats - 1}"
        if selection.split_name == "time":
            splits = f"{params.repeats} splits that end earlier and earlier"
        notes.append(f"The comparison is over {splits}. The other tables and charts are of the first.")
    return notes


def _penalty_end_notes(params: FitParams, selection: ModelSelection) -> list[str]:
    """Return notes that the lasso's grid was widened, or that a best λ is the largest or smallest tried.

    Each kernel is judged at its best γ. Kernels and targets that would get the same note share one.
    """
    lams = selection.candidates.lams
    by_note: dict[str, list[tuple[int, ValidatedModel]]] = {}
    for target in range(len(selection.targets)):
        for model in selection.best_of_each_kernel(target):
            for note in grid_end_notes(lams, model.path.best(target), errors=model.path.cv[:, target]):
                by_note.setdefault(note, []).append((target, model))
    notes: list[str] = []
    if len(lams) > len(data_penalty_grid(params.s_min, params.s_max, params.s_step, params.lam)):
        fact = "The lasso's λ has the target's units, so the default grid was widened to reach its best. "
        notes.append(Message(fact, Parameter("s_min"), " and ", Parameter("s_max"), " fix its ends."))
    for cases in by_note.values():
        names = [f"{full_label(params, model)} on {selection.targets[target]}" for target, model in cases]
        target, model = cases[0]
        subject = f"The best λ for {listed(names)}"
        notes.extend(grid_end_notes(lams, model.path.best(target), subject, errors=model.path.cv[:, target]))
    return notes


def _gamma_end_notes(selection: ModelSelection) -> list[str]:
    """Return a note for each kernel and target whose best γ is the smallest or the largest tried."""
    notes: list[str] = []
    for target, name in enumerate(selection.targets):
        for model in selection.best_of_each_kernel(target):
            edge = diagnostics.gamma_edge(selection.gamma_series(model.name), model, target)
            if edge is None:
                continue
            end, beyond = ("smallest", "smaller") if edge.is_smallest else ("largest", "larger")
            fact = f"The best γ for {model.name} on {name} is the {end} tried"
            if edge.still_falling:
                advice = f"{fact}, so a better one may lie past it: add a {beyond} one to "
                notes.append(Caution(advice, Parameter("gamma"), "."))
            else:
                notes.append(f"{fact}, but the error has levelled off there.")
    return notes
