"""A table's file as the arrays of a regression, in one call."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from engine import checks
from engine.arrays import Floats, Ints
from engine.errors import Caution
from engine.files import parse_table, read_path
from engine.files.names import ColumnKey, column_keys
from engine.limits import Limits
from engine.tables.dataset import prepare

Columns = ColumnKey | Iterable[ColumnKey] | None


@dataclass(frozen=True, eq=False)
class RegressionData:
    """The usable rows of a table, as numbers, with the names of their columns."""

    X: Floats  # (n, d), in the file's own units
    y: Floats  # (n, number of targets)
    features: tuple[str, ...]
    targets: tuple[str, ...]
    time: Floats | None  # (n,), if the rows are a time series; for `select_model`
    group: Ints | None  # (n,), if rows are repeated or share an identifier; for `select_model`
    notes: tuple[str, ...]  # what was skipped, dropped, coded or guessed


def read_table(
    file: str | os.PathLike[str],
    target: Columns = None,
    features: Columns = None,
    drop: Columns = None,
    *,
    encoding: str | None = None,
    missing: str = "auto",
) -> RegressionData:
    """Read a table in any format that `fit` reads as `X` (n, d) and `y` (n, number of targets).

    `target`, `features` and `drop` each take one column or several, by name or by position from 1.
    By default the targets are those that the file declares, or else its last numeric column, and the
    features are the other usable columns. Text with K values becomes K − 1 indicators. The `notes` tell of
    each such step. `encoding` names that of a text file that is neither Unicode nor Windows-1252.

    With `missing="drop"` a row that lacks a value is dropped. With "mean" a gap in a feature stays as NaN,
    for `select_model` to fill from its training rows. "auto" drops if that loses at most a tenth of the rows.
    Pass the result's `time` and `group` on to `select_model`, which then splits the rows as `fit` does.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "flats.csv")
    ...     _ = file.write_text("price,area,city\\n100,50,Oslo\\n90,60,Lima\\n150,?,Oslo\\n120,80,Lima\\n")
    ...     flats = read_table(file, target="price", missing="drop")
    >>> flats.features, flats.targets
    (('area', 'city=Oslo'), ('price',))
    >>> flats.X.tolist(), flats.y.tolist()
    ([[50.0, 1.0], [60.0, 0.0], [80.0, 0.0]], [[100.0], [90.0], [120.0]])
    >>> print(flats.notes[0][:51])
    Dropped 1 of 4 rows for a missing value: 1 in area.
    """
    limits = Limits()
    raw, name = read_path(file, limits)
    dataset = prepare(
        parse_table(raw, name, limits, encoding=encoding),
        targets=column_keys(target, "target"),
        features=column_keys(features, "features"),
        drop=column_keys(drop, "drop"),
        missing=checks.choice(missing, "missing", ("auto", "drop", "mean")),
        limits=limits,
    )
    dependence = dataset.dependence
    notes = [note for note in dataset.notes if note not in dependence.notes]
    if dependence.times is not None:
        notes.append(
            Caution(f"The rows are a time series by {dependence.subject}: pass time to select_model.")
        )
    elif dependence.groups is not None:
        cause = f"share a value of {dependence.subject}" if dependence.subject else "are repeated"
        notes.append(Caution(f"Some rows {cause}: pass group to select_model, to keep them together."))
    return RegressionData(
        X=dataset.X,
        y=dataset.Y,
        features=dataset.features,
        targets=dataset.targets,
        time=dependence.times,
        group=dependence.groups,
        notes=tuple(notes),
    )
