import gzip
from dataclasses import replace

import numpy as np
import pytest

from engine.errors import Caution, InputError
from engine.limits import Limits
from graphs.generators.edits import typed_graph
from graphs.readwrite.vertex_values import attribute_values, read_values

NAMED = typed_graph("a-b-c-NA")
NUMBERED = typed_graph("0-1-2-3")


def read(content, graph=NAMED, **options):
    raw = content.encode() if isinstance(content, str) else content
    found = read_values(raw, "mine.csv", graph, Limits(), **options)
    pairs = zip(graph.labels, found.values.tolist(), strict=True)
    return {label: value for label, value in pairs if not np.isnan(value)}, found.notes


@pytest.mark.parametrize(
    "content",
    [
        "a,1.5\nNA,-2\n",
        "vertex,value\r\na,1.5\r\nb,\r\nNA,-2\r\n\r\n",
        "\ufeffOrt;Wert\na;1,5\nNA;-2\nb;n/a\n",
        "Readings\n\nsite\tdepth\na\t1.5\nNA\t-2\n",
        "a 1.5\nNA −2\n",
        "depth,site\n1.5,a\n-2,NA\n",
        ",site,depth\n0,a,1.5\n1,NA,-2\n",
        "site,year,value,remark\na,2001,1.5,dry\nNA,2002,-2,wet\n",
        "site,depth\na,1.5\nNA,-2\n".encode("utf-16"),
        gzip.compress(b"a,1.5\nNA,-2\n", mtime=0),
    ],
    ids=range(10),
)
def test_a_table_as_people_save_it(content):
    assert read(content)[0] == {"a": 1.5, "NA": -2}


@pytest.mark.parametrize(
    "content",
    ["0,3\n1,2\n2,0\n", "value,node\n3,0\n2,1\n0,2\n", ",0\n0,3\n1,2\n2,0\n", "0.0,3\n1.0,2\n2.0,0\n"],
)
def test_values_that_look_like_vertices_are_not_taken_for_them(content):
    assert read(content, NUMBERED)[0] == {"0": 3, "1": 2, "2": 0}


def test_a_spreadsheet(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    for row in (["node", "depth"], [0, 1.5], [3, None], [2, -2]):
        book.active.append(row)
    book.save(tmp_path / "mine.xlsx")
    assert read((tmp_path / "mine.xlsx").read_bytes(), NUMBERED)[0] == {"0": 1.5, "2": -2}


def test_an_encoding_can_be_named():
    graph = typed_graph("Омск-Тула")
    assert read("Омск,1\nТула,2\n".encode("cp1251"), graph, encoding="cp1251")[0] == {"Омск": 1, "Тула": 2}


@pytest.mark.parametrize(
    ("content", "values", "note", "warns"),
    [
        ("z,5\na,1\ny,2\n", {"a": 1}, "2 names in mine.csv matching no vertex: 'z' and 'y'", True),
        ("a,1\na,2\nb,5\n", {"a": 1.5, "b": 5}, "mean of repeated values for 1 vertex: 'a'", True),
        ("A,1\nb,2\n", {"a": 1, "b": 2}, "such as 'A' for the vertex 'a'", False),
        ("a,1\nb,about 2\nc,3\nNA,4\n", {"a": 1, "c": 3, "NA": 4}, "'about 2'", None),
    ],
)
def test_whatever_is_dropped_or_merged_gets_a_note(content, values, note, warns):
    found, notes = read(content)
    (match,) = [each for each in notes if note in each]
    assert found == values
    assert warns in (None, isinstance(match, Caution))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1\n2\n3\n", "fewer than two columns"),
        ("x,1\ny,2\n", "No name in mine.csv matches a vertex"),
        ("site,kind\na,dry\nb,wet\n", "no column of numbers"),
        ("site,depth,width\na,1,2\nb,3,4\n", "several columns of numbers: depth and width"),
        ("z,2\na,\n", "no value at all"),
        ("a,1e200\nb,1\n", "Use larger units"),
    ],
)
def test_refusals(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_an_attribute_with_gaps_and_a_stray_word():
    found = attribute_values(replace(NUMBERED, attributes={"depth": ("1,5", "", "deep", "-2")}), "depth")
    assert found.values == pytest.approx([1.5, np.nan, np.nan, -2], nan_ok=True)
    assert "first 'deep' at '2'" in found.notes[0]
    with pytest.raises(InputError, match="holds text"):
        attribute_values(replace(NUMBERED, attributes={"club": ("x", "y", "x", "1")}), "club")
