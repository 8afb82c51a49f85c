import json
import pkgutil

import pytest

from engine.errors import InputError
from engine.files.formats.recognition import Format
from graphs.readwrite.formats import GRAPH_FORMATS
from tests.engine.files.formats.test_declared_formats import parquet
from tests.engine.files.formats.workbooks import ods, xlsb, xlsx
from tests.graphs.readwrite.support import NUMBERED, PATH, WEIGHTED, edges, parse


@pytest.mark.parametrize("reader", [entry.reader for entry in GRAPH_FORMATS if isinstance(entry, Format)])
def test_every_reader_exists(reader):
    assert callable(pkgutil.resolve_name(reader))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_format_is_recognised_in_any_encoding(encoding, line_end):
    text = "% réseau\n*Vertices 3\n*Edges\n1 2\n2 3\n".replace("\n", line_end)
    graph = parse(text.encode(encoding))
    assert (edges(graph), len(graph.notes)) == (NUMBERED, encoding == "cp1252")


def as_records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


DECLARED_HEADERS = [
    lambda rows: parquet({name: cells for name, *cells in zip(*rows, strict=True)}),
    lambda rows: json.dumps(as_records(rows)),
    lambda rows: "\n".join(map(json.dumps, as_records(rows))),
]


@pytest.mark.parametrize("save", [xlsx, ods, xlsb, *DECLARED_HEADERS])
def test_every_format_of_tables_holds_edges_and_matrices(save):
    assert edges(parse(save([["source", "target", "weight"], ["a", "b", 0.5], ["b", "c", 2]]))) == WEIGHTED
    assert edges(parse(save([["from", "to"], [1, 2], [2, 3]]))) == NUMBERED
    assert edges(parse(save([["a", "b", "c"], [0, 1, 0], [1, 0, 1], [0, 1, 0]]))) == PATH


@pytest.mark.parametrize("save", DECLARED_HEADERS)
def test_names_that_the_format_declares_are_never_an_edge(save):
    assert edges(parse(save([["boss", "aide"], ["a", "b"], ["b", "c"]]))) == PATH
    assert edges(parse(save([["0", "1"], [1, 2], [2, 3]]))) == NUMBERED
    assert edges(parse(save([["1", "2", "3"], [0, 1, 0], [1, 0, 1], [0, 1, 0]]))) == NUMBERED


def test_text_in_another_encoding():
    raw = "Москва,Тверь\nТверь,Клин\n".encode("cp1251")
    assert parse(raw, encoding="cp1251").labels == ("Клин", "Москва", "Тверь")
    assert "encoding" in parse(raw).notes[0]


@pytest.mark.parametrize(
    ("content", "choices", "fields"),
    [
        ("1 2\n", {"read_as": "matrix"}, ("read_as",)),
        ("1 2\n", {"read_as": "metis", "columns": (1, 2)}, ("columns", "read_as")),
        ("graph [ node [ id 1 ] ]", {"read_as": "edges"}, ("read_as",)),
    ],
)
def test_an_inapplicable_form_is_named_in_the_error(content, choices, fields):
    with pytest.raises(InputError) as caught:
        parse(content, **choices)
    assert caught.value.fields == fields
