import pytest

from engine.errors import InputError, Parameter
from graphs.readwrite import read
from tests.graphs.readwrite.support import parse


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("source,target\n", "no edges"),
        ("source,target\na,\nb,\n", "both ends"),
        ("ann\nbo\n", "one column"),
        ("1 2 1\n2 3 inf\n", "weight 'inf'"),
        ("Ann Lee E1\nAnn Lee E2\nBo Kim E1\n", "label with a space"),
        ("graph G {\n a -- b;\n}\n", "DOT format"),
        ("c roads\np sp 3 2\na 1 2 5\na 2 3 6\n", "DIMACS"),
        ("nodedef>name VARCHAR,label VARCHAR\ns1,A\n", "GDF"),
        ("1 Ann\n2 Bo\n#\n1 2\n", "TGF"),
        ("DL n=2\nformat = edgelist1\ndata:\n1 2\n", "UCINET"),
        ("# a\nb 2\nc 3\n# b\nc 1\n", "LGL"),
        ("#run.py\n# GMT Mon\n# \n0 1\n1 {}\n1 0\n", "multiline"),
        ("1 2\n2 3\n3 4\n4", "cut short"),
        ("a b 1\nb c oops\nc d 2\n", "line 2: the weight 'oops'"),
        ("a b nan\n", "weight 'nan'"),
        ("x,y\n1.5,2.2\n2.5,3.1\n4.1,2.2\n", "table of measurements"),
        ("VX,1,a,9,b\nVX,1,b,7,c\n", "with columns="),
        ("a pp b\nb pp c\n", "with columns="),
        ("1 2 3 4\n2 1\n3 1 4\n", "more cells.*read_as"),
        ("Boston Denver\nNew York Boston\nDenver Reno\n", "line 2"),
        ("New York Boston\nBoston Denver\nDenver Reno\n", "names a vertex"),
        ("4 3\n1 2\n2 3\n1 4\n", "counts of vertices"),
        (",a,b\nx,0,1\ny,1,0\n", "no column of that name"),
        ("0 1 0\n1 0 1\n0 1\n", "line 3"),
        ("graph [ node [ id 1 ] edge [ source 1", "cut short"),
        ("graph [ node [ id 1 ] node [ id 1 ] ]", "two vertices with the id"),
        ("graph [ ]", "no vertices"),
        ("<graphml><graph><node id='a'/>", "cut short"),
        ('<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entities"),
        ('<?xml version="1.0"?><svg/>', "not GraphML"),
        ("*Vertices 2\n*Edges\n1 3\n", "uses the number 3"),
        ("*Vertices 3\n1 a\n", "cut short"),
        ("*Vertices 1000000000\n", "1,000,000,000 vertices"),
        (
            "%%MatrixMarket matrix coordinate real general\n1000000000 1000000000 1\n1 2 1\n",
            "vertices.*limit",
        ),
        ("%%MatrixMarket matrix coordinate real general\n3 3 99999999999\n1 2 1\n", "edges.*limit"),
        ("%%MatrixMarket matrix array real general\n100000 100000\n1\n", "cells.*limit"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n", "cut short"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 1\n1 2 1,5\n", "line 3"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 1\n1 2 1\n", "square"),
    ],
)
def test_each_bad_file_has_its_own_message(content, message):
    with pytest.raises(InputError, match=message):
        parse(content)


def test_files_that_cannot_be_opened(tmp_path):
    with pytest.raises(InputError, match="folder"):
        read(tmp_path)
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "absent")


def test_columns_are_refused_for_a_format_without_columns():
    with pytest.raises(InputError, match="GML format") as caught:
        parse("graph [ node [ id 1 ] ]", columns=(1, 2))
    assert caught.value.fields == ("columns",)
    assert Parameter("columns") in caught.value.message.parts
