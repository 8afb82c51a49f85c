"""Show the fit lab's table as it was read."""

from engine.errors import Message
from engine.phrases import counted, shortened
from tui.charts.model import TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.labs.fit.result import FitResult

MAX_COLUMNS = 200
PREVIEW_ROWS = 8


def draw_data(result: FitResult, _index: int, context: Context) -> Picture:
    """Show how each column is used (as a feature, a target or not at all), the notes and first rows."""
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
        "Leave a column out, and see in the errors view whether the error rises.",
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
