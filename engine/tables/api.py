"""A table's file as the arrays of a regression, in one call."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from engine import checks
from engine.arrays import Floats
from engine.limits import Limits
from engine.tables.names import ColumnKey, column_keys
from engine.tables.read import parse_table
from engine.tables.regression.dataset import prepare
from engine.tables.unpack import read_path

Columns = ColumnKey | Iterable[ColumnKey] | None


@dataclass(frozen=True, eq=False)
class RegressionData:
    """The usable rows of a table, as numbers, with the names of their columns."""

    X: Floats  # (n, d), in the file's own units
    y: Floats  # (n, number of targets)
    features: tuple[str, ...]
    targets: tuple[str, ...]
    notes: tuple[str, ...]  # what was skipped, dropped, coded or guessed


def read_table(
    file: str | os.PathLike[str],
    target: Columns = None,
    features: Columns = None,
    drop: Columns = None,
    *,
    encoding: str | None = None,
    missing: str = "drop",
) -> RegressionData:
    """Read a table in any format that `fit` reads as `X` (n, d) and `y` (n, number of targets).

    `target`, `features` and `drop` each take one column or several, by name or by position from 1.
    By default the targets are those that the file declares, or else its last numeric column, and the
    features are the other usable columns. Text with K values becomes K − 1 indicators, and a row that
    lacks a value is dropped. The `notes` tell of each such step. `encoding` names that of a text
    file that is neither Unicode nor Windows-1252. With `missing="mean"` a gap in a feature stays as NaN,
    for `select_model` to fill from its training rows.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "flats.csv")
    ...     _ = file.write_text("price,area,city\\n100,50,Oslo\\n90,60,Lima\\n150,?,Oslo\\n120,80,Lima\\n")
    ...     flats = read_table(file, target="price")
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
        keep_gaps=checks.choice(missing, "missing", ("drop", "mean")) == "mean",
        limits=limits,
    )
    return RegressionData(
        X=dataset.X, y=dataset.Y, features=dataset.features, targets=dataset.targets, notes=dataset.notes
    )
