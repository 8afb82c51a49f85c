"""The views of rows: the table as it was read, and the predictions at new ones."""

from engine.errors import Message
from engine.phrases import counted
from tui.charts.model import Numbers, TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import shortened
from tui.labs.fit import shown
from tui.labs.fit.data import FitResult
from tui.labs.fit.findings import chosen_model_sentence
from tui.labs.fit.formulas import model_formula

MAX_NEW_ROWS = 1500
MAX_COLUMNS = 200
PREVIEW_ROWS = 8


def new_rows_view(result: FitResult, index: int, context: Context) -> Picture:
    """A table of the chosen models' predictions at the new rows."""
    new = result.data.new
    assert new is not None
    targets = shown.targets(result)
    table: dict[str, Numbers] = {"row": new.row_numbers[:MAX_NEW_ROWS]}
    for target in targets:
        table[f"predicted {shown.target_name(result, target)}"] = new.predicted[:MAX_NEW_ROWS, target]
    panel = TextPanel(
        "New rows", table=table, lines=[chosen_model_sentence(result, target) for target in targets]
    )
    chosen = result.data.selection.chosen_model(targets[0])
    explanation = Explanation(
        "The chosen model's value at each new row, in the target's units. It is the model that was tested, "
        "fitted to the training rows alone. Rows unlike those may be missed by far more than the test error.",
        model_formula(result, chosen, chosen.path.best(targets[0]), targets[0]),
        "Once you have the test error, set the test share to 0, so that the model learns from every row.",
    )
    count = len(new.row_numbers)
    sentence = f"Predicted {counted(count, 'new row')}. The table of new predictions holds each value."
    return Picture([panel], sentence, {"new rows": count}, explanation)


def data_view(result: FitResult, index: int, context: Context) -> Picture:
    """Each column's role, the notes, and the first rows."""
    selection = result.data.selection
    split = selection.split
    n, d = split.X.shape
    rows = len(selection.rows)
    sentence = (
        f"{counted(rows, 'row')} are used: {n:,} to train on and {len(split.X_test):,} to test on. "
        f"They have {counted(d, 'feature')} and {counted(len(selection.targets), 'target')}."
    )
    if selection.rank < d:
        sentence += f" The features have rank {selection.rank:,} only."
    scaling = "(x − mean)/standard deviation" if split.standardized else "x − mean"
    explanation = Explanation(
        "The data as it was read: what was dropped, coded or looks suspect, each column's role, and the "
        "first rows. Check them against your file before trusting any error.",
        f"each feature becomes {scaling}, and each target y − mean, from the {n:,} training rows\n"
        f"rank {selection.rank:,}: the number of independent directions among the {d:,} centred features",
        "Leave a column out, and see in the errors view whether the fit misses it.",
    )
    readout = {"rows": rows, "training rows": n, "features": d, "notes": len(result.notes)}
    return Picture(_data_panels(result), sentence, readout, explanation)


def _data_panels(result: FitResult) -> list[TextPanel]:
    dataset = result.data.dataset
    columns = list(dataset.roles)[:MAX_COLUMNS]
    scope = (
        f" (the first {MAX_COLUMNS} of {len(dataset.roles):,})" if len(dataset.roles) > MAX_COLUMNS else ""
    )
    roles = {
        "column": [shortened(name, 28) for name in columns],
        "role": [dataset.roles[name] for name in columns],
    }
    panels = [TextPanel(f"Columns{scope}", table=roles)]
    if result.notes:
        panels.append(TextPanel("Notes", lines=[Message("• ", note) for note in result.notes]))
    preview = {name: dataset.preview[name][:PREVIEW_ROWS] for name in columns}
    panels.append(TextPanel(f"First rows{scope}", table=preview))
    return panels
