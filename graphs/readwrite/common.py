"""What the readers of graphs share: the user's choices, and some sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import Caution, InputError, Message, Parameter
from engine.phrases import counted, quoted
from engine.tables.names import ColumnKey

NETWORKX_PREAMBLE = r"#.*\n# GMT .*\n"  # how the lists of neighbours that networkx saves begin
END_COLUMNS = Parameter("columns", ("A", "B"))  # in advice to name the columns of an edge's two ends


@dataclass(frozen=True)
class ReadOptions:
    """How the user asks for a graph to be read."""

    columns: Sequence[ColumnKey]  # the two ends and perhaps the weight, or none
    weights: bool
    airline: str | None

    @property
    def needs_edge_list(self) -> bool:
        """Whether columns or rows are picked, which only makes sense with an edge on each row."""
        return bool(self.columns or self.airline)


def unit_weight_note(edge_count: int) -> Caution:
    """Return the note on edges that have no weight, where others have one."""
    return Caution(f"Gave weight 1 to {counted(edge_count, 'edge')} with none.")


def syntax_error(file_name: str, line: int, text: str, format_name: str) -> InputError:
    """Return the error for `text` that breaks the rules of a format."""
    return InputError(
        f"{file_name}, line {line}: {quoted(text)} is not valid {format_name} here. "
        "Mend the line, or download the file again if it is cut short."
    )


def edge_list_advice(start: str) -> Message:
    """Return `start`, followed by the advice to pick an edge list's columns instead."""
    return Message(start, ", or pick the columns of an edge list with ", END_COLUMNS, ".")
