"""Read a graph from a file in any format."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from engine import checks
from engine.errors import Caution, InputError, Message, Parameter
from engine.files import DataFile, identify, read_path, unpack
from engine.files.formats import SPREADSHEETS
from engine.files.names import column_keys, distinct_names
from engine.limits import Limits
from engine.phrases import counted, listed, quoted
from graphs.convert import Arcs
from graphs.graph import Graph
from graphs.readwrite.common import Form, OrderedArcs, ReadOptions, RowFilter
from graphs.readwrite.formats import FORMS_OF_FORMAT, GRAPH_FORMATS


def read(
    file: str | os.PathLike[str],
    *,
    columns: Sequence[str | int] = (),
    weights: bool = True,
    read_as: Form | None = None,
    encoding: str | None = None,
) -> Graph:
    """Read a graph from a file, whose format is recognised from its content.

    docs/reference/graph-files.md lists the formats, and the flags that these keywords stand for.

    Parameters
    ----------
    file : str or path
        The file, which may be gzipped.
    columns : sequence of str or int
        A table's two ends, and perhaps its weight, by name or by position from 1.
    weights : bool
        With False, every edge counts 1.
    read_as : str, optional
        What the rows of a text, sheet or array are: "edges", "adjacency", "incidence", "neighbours" or
        "metis".
    encoding : str, optional
        The encoding of a text file that is neither Unicode nor Windows-1252.

    Returns
    -------
    Graph
        Its `notes` say what was guessed, dropped or merged.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> file = pathlib.Path(folder.name, "roads.csv")
    >>> _ = file.write_text("source,target\\nLima,Oslo\\nOslo,Rome\\nRome,Rome\\n")
    >>> g = read(file)
    >>> g.labels, g.m, g.notes[-1]
    (('Lima', 'Oslo', 'Rome'), 2, 'Dropped 1 loop (an edge from a vertex to itself).')
    >>> folder.cleanup()
    """
    limits = Limits()
    raw, name = read_path(file, limits)
    keys = column_keys(columns, "columns")
    weights = checks.switch(weights, "weights")
    return read_graph(raw, name, limits, columns=keys, weights=weights, read_as=read_as, encoding=encoding)


def read_graph(
    raw: bytes,
    name: str,
    limits: Limits,
    *,
    columns: Sequence[str | int] = (),
    weights: bool = True,
    row_filter: RowFilter | None = None,
    read_as: Form | None = None,
    encoding: str | None = None,
) -> Graph:
    """Parse the graph in the bytes `raw`. `columns`, `weights`, `read_as` and `encoding` are as in `read`.

    `name` is the file's name, for messages. `row_filter` keeps only some rows of an edge list.

    >>> read_graph(b"from,to,km\\nOslo,Rome,2000\\nRome,Lima,10900\\n", "routes.csv", Limits()).labels
    ('Lima', 'Oslo', 'Rome')
    """
    options = ReadOptions(columns=columns, weights=weights, row_filter=row_filter, read_as=read_as)
    _check_options(options)
    file = unpack(raw, name, limits, encoding=encoding)
    arcs = _read_arcs(file, options)
    arcs = replace(arcs, notes=[*file.notes, *arcs.notes])
    file.check_limit("vertices", len(arcs.labels))
    file.check_limit("edges", len(arcs.tails))
    if not arcs.labels:
        raise InputError(f"{name} has no vertices. Check that it was saved whole.")
    if not weights or not len(arcs.tails):
        arcs = replace(arcs, weights=None)
    if isinstance(arcs, OrderedArcs):
        return arcs.to_graph(ordered=True)
    return _with_distinct_labels(arcs).to_graph()


def _check_options(options: ReadOptions) -> None:
    if len(options.columns) not in (0, 2, 3):
        usage = " takes the two ends' columns, and perhaps the weight's: A B [W]."
        raise InputError(Message(Parameter("columns"), usage), "columns")
    if options.read_as not in (None, *get_args(Form)):
        usage = f" must be {listed(get_args(Form), last='or')}, not {options.read_as!r:.40}."
        raise InputError(Message(Parameter("read_as"), usage), "read_as")
    if (field := options.edge_list_parameter) and options.read_as not in (None, "edges"):
        form = Parameter("read_as", options.read_as)
        message = Message(Parameter(field), " is for an edge list, not for ", form, ". Leave one out.")
        raise InputError(message, field, "read_as")


def _read_arcs(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of a file in any format. Raise an InputError for an option that does not apply."""
    file_format = identify(file, GRAPH_FORMATS)
    if file_format in SPREADSHEETS:
        from graphs.readwrite.tabular import read_sheet  # Arrow is not imported at launch

        return read_sheet(file, file_format, options)
    forms = FORMS_OF_FORMAT.get(file_format, ())
    if (field := options.edge_list_parameter) and "edges" not in forms:
        fault = f"{file.name} is in {file_format.name} format, which has no columns."
        raise InputError(Message(fault, " Leave out ", Parameter(field), "."), field)
    if options.read_as and options.read_as not in forms:
        fault = f"{file.name} is in {file_format.name} format, and cannot be read as {options.read_as}."
        raise InputError(Message(fault, " Leave out ", Parameter("read_as"), "."), "read_as")
    arcs: Arcs = file_format.read(file, options)
    return arcs


def _with_distinct_labels(arcs: Arcs) -> Arcs:
    """Return the arcs with (2), (3) and so on added to repeated labels, and with a warning if so."""
    if len(set(arcs.labels)) == len(arcs.labels):
        return arcs
    labels, changed = distinct_names(arcs.labels)
    examples = listed([quoted(label) for label in changed], most=3)
    amount = counted(len(changed), "vertex", "vertices")
    note = Caution(f"Renamed {amount} whose label another has too: {examples}.")
    return replace(arcs, labels=labels, notes=[*arcs.notes, note])
