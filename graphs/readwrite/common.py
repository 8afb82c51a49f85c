"""What the readers of graphs share: the user's choices, and some sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from engine.errors import Caution, InputError, Message, Parameter
from engine.phrases import counted, quoted
from engine.tables.names import ColumnKey
from graphs.convert import Arcs

Form = Literal["edges", "adjacency", "incidence", "neighbours", "metis"]

TUPLE_LABEL = r"\([^()\n\"]*+\)"  # networkx's label for a vertex of a grid
NETWORKX_PREAMBLE = r"#.*\n# GMT .*\n"  # how the lists of neighbours that networkx saves begin
END_COLUMNS = Parameter("columns", ("A", "B"))  # in advice to name the columns of an edge's two ends


@dataclass(frozen=True)
class ReadOptions:
    """How the user asks for a graph to be read."""

    columns: Sequence[ColumnKey]  # the two ends and perhaps the weight, or none
    weights: bool
    airline: str | None
    read_as: Form | None

    @property
    def needs_edge_list(self) -> bool:
        """Whether columns or rows are picked, which only makes sense with an edge on each row."""
        return bool(self.columns or self.airline)

    @property
    def form(self) -> Form | None:
        """The form that the user gave or implied, or None if the content must tell it."""
        return "edges" if self.needs_edge_list else self.read_as


class OrderedArcs(Arcs):
    """Arcs whose labels are known to be distinct and in natural order."""


def numbered_labels(count: int) -> list[str]:
    """Return the labels 1 to `count`, for vertices that have none of their own."""
    return [str(number) for number in range(1, count + 1)]


def guess_note(reading: str, other_form: Form) -> Caution:
    """Return the note on a guessed form: the sentence `reading`, and how to get the likeliest other form."""
    return Caution(reading, " If that is wrong, give the form, as in ", Parameter("read_as", other_form), ".")


def unit_weight_note(edge_count: int) -> Caution:
    """Return the note on edges that have no weight, where others have one."""
    return Caution(f"Gave weight 1 to {counted(edge_count, 'edge')} with none.")


def syntax_error(file_name: str, line: int, text: str, format_name: str) -> InputError:
    """Return the error for `text` that breaks the rules of a format."""
    return InputError(
        f"{file_name}, line {line}: {quoted(text)} is not valid {format_name} here. "
        "Mend the line, or download the file again if it is cut short."
    )


def entity_error(file_name: str) -> InputError:
    """Return the error for XML that declares entities, which can expand without bound."""
    return InputError(f"{file_name} declares XML entities, which are not read. Save it without them.")


def form_advice(start: str) -> Message:
    """Return `start`, followed by the advice to say what form the file has."""
    forms = " (edges, adjacency, incidence, neighbours or metis)."
    return Message(start, ", or give the file's form with ", Parameter("read_as"), forms)
