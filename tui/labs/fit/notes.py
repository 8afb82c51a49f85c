"""What could mislead a reader of the fit lab's errors."""

from engine.errors import Caution, Message, Parameter
from engine.phrases import counted, listed
from engine.selection import diagnostics
from engine.selection.candidates import MAX_EXACT_ROWS, ValidatedModel
from engine.selection.paths import KernelPath, LandmarkPath
from engine.selection.result import ModelSelection
from engine.selection.uncertainty import false_difference_rate
from tui.formatting import number, penalty
from tui.labs.fit.data import FitData
from tui.labs.fit.params import FitParams
from tui.labs.fit.shown import full_label
from tui.labs.grid import edge_note

MAX_OF_A_KIND = 3
ENOUGH_SPLITS = 10


def notes(params: FitParams, data: FitData) -> list[str]:
    """The notes that hold for this result, after those from reading the table."""
    selection = data.selection
    if selection.draft:
        return [Caution(f"A first estimate, {selection.draft}."), *data.dataset.notes]
    notes = [*data.dataset.notes, *_feature_notes(params, data), *_kernel_notes(params, selection)]
    notes.extend(_landmark_notes(params, selection))
    notes.extend(_comparison_notes(params, selection))
    notes.extend(_gamma_edge_notes(selection)[:MAX_OF_A_KIND])
    if params.penalised:
        notes.extend(_penalty_edge_notes(params, selection))
    notes.extend(_test_peeking_notes(params, selection)[:MAX_OF_A_KIND])
    if params.split_column and "test_fraction" in params.given():
        marks = Message(Parameter("split_column"), " marks the training rows")
        notes.append(Message(marks, ", so ", Parameter("test_fraction"), " is not used."))
    if data.new is not None:
        for note in data.new.notes:
            kind = Caution if isinstance(note, Caution) else Message
            notes.append(kind("In the new rows: ", note))
    return notes


def _feature_notes(params: FitParams, data: FitData) -> list[str]:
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
        last = params.seed + params.repeats - 1
        notes.append(
            f"The comparison is over the splits of seeds {params.seed} to {last}. "
            "The other tables and charts are of the first."
        )
    return notes


def _penalty_edge_notes(params: FitParams, selection: ModelSelection) -> list[str]:
    """A note for each thing to say of a λ at an end of the grid, for each kernel at its best γ."""
    lams = selection.candidates.lams
    alike: dict[str, list[tuple[int, ValidatedModel]]] = {}
    for target in range(len(selection.targets)):
        for model in selection.best_of_each_kernel(target):
            for note in edge_note(lams, model.path.best(target), errors=model.path.cv[:, target]):
                alike.setdefault(note, []).append((target, model))
    notes: list[str] = []
    for cases in alike.values():
        names = [f"{full_label(params, model)} on {selection.targets[target]}" for target, model in cases]
        target, model = cases[0]
        subject = f"The best λ for {listed(names)}"
        notes.extend(edge_note(lams, model.path.best(target), subject, errors=model.path.cv[:, target]))
    return notes


def _gamma_edge_notes(selection: ModelSelection) -> list[str]:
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


def _test_peeking_notes(params: FitParams, selection: ModelSelection) -> list[str]:
    """Where choosing on the test rows would give a clearly lower figure than the honest one."""
    notes: list[str] = []
    for target, name in enumerate(selection.targets):
        model = selection.chosen_model(target)
        path = model.path
        peeked = diagnostics.best_by_peeking(path, selection.split, target)
        if peeked is None:
            continue
        complexity = path.complexity[peeked]
        where = f"λ = {penalty(complexity)}" if params.penalised else f"complexity {complexity:.0f}"
        notes.append(
            f"On {name}, {full_label(params, model)} has test RMSE {number(path.test[peeked, target])} at "
            f"{where}, but choosing on the test rows flatters the result: report "
            f"{number(path.test[path.best(target), target])}, chosen without them."
        )
    return notes
