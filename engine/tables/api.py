"""Read a table file as the arrays of a regression, in one call."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from engine import checks
from engine.arrays import Floats, Ints
from engine.errors import Caution
from engine.files import parse_table, read_path
from engine.files.names import ColumnKey, column_keys
from engine.limits import Limits
from engine.phrases import listed
from engine.printing import with_notes
from engine.tables.dataset import prepare

Columns = ColumnKey | Iterable[ColumnKey] | None


@dataclass(frozen=True, eq=False, repr=False)
class RegressionData:
    """Hold the usable rows of a table as numbers, with the names of their columns.

    Attributes
    ----------
    X : array (n, d)
        The features, in the file's own units.
    y : array (n, targets)
        The targets.
    features, targets : tuple of str
        The names of the columns of X and y.
    time, group : array (n,) or None
        None unless the rows are dated, grouped or repeated. Pass both on to `select_model`, so that its split
        is the lab's.
    notes : tuple of str
        What was skipped, dropped, coded or guessed.
    """

    X: Floats
    y: Floats
    features: tuple[str, ...]
    targets: tuple[str, ...]
    time: Floats | None
    group: Ints | None
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        title = f"RegressionData: X {self.X.shape}, y {self.y.shape}"
        names = [f"features: {listed(self.features, most=12)}", f"targets: {listed(self.targets)}"]
        return with_notes([title, *names], self.notes)


def read_table(
    file: str | os.PathLike[str],
    target: Columns = None,
    features: Columns = None,
    drop: Columns = None,
    *,
    encoding: str | None = None,
    missing: str = "auto",
) -> RegressionData:
    """Read a table's file as the X and y of a regression, as `fit` reads it.

    docs/reference/table-files.md lists the formats. Text with K values becomes K − 1 indicators.

    Parameters
    ----------
    file : str or path
        The file.
    target, features, drop : str or int, or several
        Columns, by name or by position from 1. By default the targets are those that the file declares, or
        else its last numeric column, and the features are the other usable columns.
    encoding : str, optional
        The encoding of a text file that is neither Unicode nor Windows-1252.
    missing : str
        "drop" drops each row that lacks a value, and so always gives a complete X. "mean" leaves a gap in a
        feature as NaN, for `select_model` to fill. "auto" drops if that loses at most a tenth of the rows.

    Returns
    -------
    RegressionData

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> file = pathlib.Path(folder.name, "flats.csv")
    >>> _ = file.write_text("price,area,city\\n100,50,Oslo\\n90,60,Lima\\n120,80,Lima\\n")
    >>> flats = read_table(file, target="price")
    >>> flats.features, flats.X.tolist()
    (('area', 'city=Oslo'), [[50.0, 1.0], [60.0, 0.0], [80.0, 0.0]])
    >>> folder.cleanup()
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
