"""Define the options, notes and errors that the graph readers share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from engine.errors import Caution, InputError, Message, Parameter
from engine.files.names import ColumnKey
from engine.phrases import counted, quoted
from graphs.convert import Arcs

if TYPE_CHECKING:
    from engine.files.grids import CellGrid

Form = Literal["edges", "adjacency", "incidence", "neighbours", "metis"]

TUPLE_LABEL = r"\([^()\n\"]*+\)"  # networkx's label for a vertex of a grid
NETWORKX_PREAMBLE = r"#.*\n# GMT .*\n"  # how the lists of neighbours that networkx saves begin
END_COLUMNS = Parameter("columns", ("A", "B"))  # in advice to name the columns of an edge's two ends


@dataclass(frozen=True)
class RowFilter:
    """Hold a function that keeps only some rows of an edge list, and the parameter that asked for it."""

    parameter: str  # the name of the option, for messages
    apply: Callable[["CellGrid", list[str] | None], "CellGrid"]  # takes the rows of edges, and any header


@dataclass(frozen=True)
class ReadOptions:
    """Hold the user's options for reading a graph."""

    columns: Sequence[ColumnKey]  # the two ends and perhaps the weight, or none
    weights: bool
    row_filter: RowFilter | None
    read_as: Form | None

    @property
    def edge_list_parameter(self) -> str | None:
        """Return the name of a given option that applies only to an edge list, such as "columns"; or None."""
        if self.columns:
            return "columns"
        return self.row_filter.parameter if self.row_filter else None

    @property
    def form(self) -> Form | None:
        """Return what the user said the rows are, such as "edges", or None if the content must show it.

        Naming columns or filtering rows implies "edges".
        """
        return "edges" if self.edge_list_parameter else self.read_as


class OrderedArcs(Arcs):
    """Mark Arcs whose labels are distinct and already in natural order, so that they need no sorting."""


def numbered_labels(count: int) -> list[str]:
    """Return the labels 1 to `count`, for vertices that have none of their own."""
    return list(map(str, range(1, count + 1)))


def guess_note(reading: str, other_form: Form) -> Caution:
    """Return a warning that the file's form (edge list, adjacency matrix and so on) was guessed.

    `reading` is a sentence on how the file was read. The warning then shows how to ask for `other_form`
    instead.
    """
    return Caution(reading, " If that is wrong, give the form, as in ", Parameter("read_as", other_form), ".")


def unit_weight_note(edge_count: int) -> Caution:
    """Return a note that `edge_count` edges of a weighted graph had no weight, and were given weight 1."""
    return Caution(f"Gave weight 1 to {counted(edge_count, 'edge')} with none.")


def syntax_error(file_name: str, line: int, text: str, format_name: str) -> InputError:
    """Return the error for the `text` on this `line`, which breaks the rules of a format such as GML."""
    return InputError(
        f"{file_name}, line {line}: {quoted(text)} is not valid {format_name} here. "
        "Mend the line, or download the file again if it is cut short."
    )


def form_advice(start: str) -> Message:
    """Complete the unfinished sentence `start` with the advice to give the file's form with `read_as`."""
    forms = " (edges, adjacency, incidence, neighbours or metis)."
    return Message(start, ", or give the file's form with ", Parameter("read_as"), forms)
