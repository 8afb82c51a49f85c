"""Load a lab's table or graph from a file, standard input, a named data set or an object in memory."""

import gzip
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import numpy as np

from engine.errors import InputError, Message, Parameter
from engine.files import Table, parse_table, read_file, require_size
from engine.files.names import folded
from engine.phrases import listed, quoted
from graphs.graph import Graph
from graphs.readwrite import NO_TABLES, RowFilter, read_graph
from tui.core import datasets
from tui.core.context import Context
from tui.core.datasets import DATASETS

if TYPE_CHECKING:
    from engine.files.grids import CellGrid

T = TypeVar("T")

_ENERGY = {
    "X1": "Relative Compactness",
    "X2": "Surface Area",
    "X3": "Wall Area",
    "X4": "Roof Area",
    "X5": "Overall Height",
    "X6": "Orientation",
    "X7": "Glazing Area",
    "X8": "Glazing Area Distribution",
    "Y1": "Heating Load",
    "Y2": "Cooling Load",
}
_TARGETS = {"diabetes": ("progression",), "energy": (_ENERGY["Y1"], _ENERGY["Y2"])}

_AIRPORT_COLUMNS = (3, 5)  # of the flights data set


@dataclass(frozen=True)
class Loaded(Generic[T]):
    """Hold a loaded table or graph, with its credit and a cache key that identifies its source."""

    value: T
    credit: str  # empty for a user's own file
    key: Hashable  # changes when the file does


@dataclass(frozen=True)
class _Source:
    """Describe a source of bytes that has not been read yet."""

    name: str  # as messages give it
    key: Hashable
    read: Callable[[], bytes]
    credit: str = ""


def load_table(name: str, context: Context, *, encoding: str | None = None) -> Loaded[Table]:
    """Load and cache the table that `name` refers to: a file, standard input ("-") or a data set.

    The text encoding is detected unless `encoding` is given.
    """
    if name in context.given:
        return Loaded(context.given[name], "", ("given", name))
    if name in DATASETS and DATASETS[name].kind != "table":
        raise InputError(f"{name} is a graph, not a table. Open it with: eigenlab spectrum {name}")
    source = _find_source(name, context)

    def read() -> Table:
        table = parse_table(source.read(), source.name, context.limits, encoding=encoding, refusals=NO_TABLES)
        if name == "energy":
            columns = (replace(old, name=_ENERGY[old.name], alias=old.name) for old in table.columns)
            table = replace(table, columns=tuple(columns))
        return replace(table, targets=_TARGETS[name], notes=()) if name in _TARGETS else table

    key = ("table", source.key, encoding)
    return Loaded(context.cached(key, read), source.credit, key)


def load_graph(
    name: str,
    context: Context,
    *,
    columns: Sequence[str | int] = (),
    airline: str | None = None,
    **options: Any,
) -> Loaded[Graph]:
    """Load and cache the graph that `name` refers to: a file, standard input ("-") or a data set.

    `columns` are the columns of the edges' ends, and `airline` keeps only one airline's routes. `options` are
    passed to `read_graph`.
    """
    if isinstance(graph := context.given.get(name), Graph):
        has_weights = options.get("weights", True)
        return Loaded(
            graph if has_weights else replace(graph, weights=None), "", ("given", name, has_weights)
        )
    if name in DATASETS and DATASETS[name].kind != "graph":
        raise InputError(f"{name} is a table, not a graph. Open it with: eigenlab fit {name}")
    if airline and name in DATASETS and name != "flights":
        remedy = Message("Leave out ", Parameter("airline"), ", or open flights.")
        raise InputError(Message(f"{name} has no airlines. ", remedy), "airline")
    source = _find_source(name, context)
    columns = tuple(columns) or (_AIRPORT_COLUMNS if name == "flights" else ())

    def read() -> Graph:
        raw = source.read()
        row_filter = airline_filter(airline) if airline else None
        return read_graph(raw, source.name, context.limits, columns=columns, row_filter=row_filter, **options)

    key = ("graph", source.key, columns, airline, *options.items())
    return Loaded(context.cached(key, read), source.credit, key)


def load_file(name: str, context: Context, read: Callable[[bytes, str], T], *, key: Hashable) -> T:
    """Return and cache `read(content, name)` for the file `name`.

    `key` must identify everything else that the result depends on.
    """
    if name in context.given:
        return cast(T, context.given[name])
    source = _find_source(name, context)
    return context.cached((key, source.key), lambda: read(source.read(), source.name))


def read_bytes(name: str, context: Context) -> bytes:
    """Read a file, standard input ("-") or a data set. Raise an InputError past `limits.file_bytes`."""
    return _find_source(name, context).read()


def _find_source(name: str, context: Context) -> _Source:
    """Resolve `name` to an object in memory, a data set, standard input or a file, without reading it."""
    if name in context.given:
        return _Source(name, ("given", name), lambda: bytes(context.given[name]))
    if name in DATASETS:
        return _Source(name, name, lambda: _read_dataset(name, context), DATASETS[name].credit)
    if name == "-":
        raw = context.policy.stdin
        if raw is None:
            raise InputError("Nothing came on standard input. Send a file there, as in: run fit - < mine.csv")
        require_size(len(raw), "standard input", context.limits)
        return _Source("standard input", ("-", len(raw), hash(raw)), lambda: raw)
    if not name.strip():
        raise InputError(f"No file is named. Give a file, or one of {', '.join(DATASETS)}.")
    path = context.policy.locate(name)

    def read() -> bytes:
        context.progress(0, f"reading {name}")
        return read_file(path, name, context.limits)

    return _Source(name, (name, context.policy.version(name)), read)


def _read_dataset(name: str, context: Context) -> bytes:
    """Return the content of a named data set, after downloading it if that is needed and allowed."""
    path = datasets.path(name)
    if name == "diabetes":
        rows, targets = (
            gzip.decompress(file.read_bytes()).splitlines()
            for file in (path, path.with_name("diabetes_target.csv.gz"))
        )
        header = b"age sex bmi bp s1 s2 s3 s4 s5 s6 progression"
        return b"\n".join([header, *map(b" ".join, zip(rows, targets, strict=True))])
    if not datasets.present(name):
        context.policy.permit_download(name)
        datasets.fetch(name, context)
    return read_file(path, name, context.limits)


def airline_filter(airline: str) -> RowFilter:
    """Return a filter for the rows with this code in the column named airline, or else in the first."""
    return RowFilter("airline", partial(_routes_of, airline))


def _routes_of(airline: str, grid: "CellGrid", header: list[str] | None) -> "CellGrid":
    names = [folded(name) for name in header or []]
    airlines, codes = grid.columns[names.index("airline") if "airline" in names else 0].factorise()
    is_airline = np.array([folded(each) == folded(airline) for each in airlines])[codes]
    if not is_airline.any():
        busiest = listed([airlines[code] for code in np.argsort(-np.bincount(codes))[:5]], last="or")
        raise InputError(
            f"{grid.file_name} has no airline {quoted(airline)}. Give its code, such as {busiest}.", "airline"
        )
    note = f"Kept the {int(is_airline.sum()):,} of {len(is_airline):,} rows that belong to {airline}."
    return grid.take(is_airline).with_notes(note)
