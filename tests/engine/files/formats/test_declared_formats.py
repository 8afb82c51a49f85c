"""ARFF, Parquet and JSON, which name their own columns, and the formats that are only named."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import random

import pyarrow as pa
import pytest
from pyarrow.parquet import write_table
from scipy.io import arff

from engine.errors import InputError
from engine.limits import Limits
from engine.tables import prepare
from graphs.readwrite import read_graph
from tests.engine.files.formats.workbooks import ods, xlsb
from tests.engine.files.support import BODY, VALUES, numbers, read

NAMES = list(VALUES)
ROWS = [list(row) for row in zip(*VALUES.values(), strict=True)]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
ARFF = "% flats\n@RELATION flats\n" + "".join(f"@ATTRIBUTE\t{name} REAL\n" for name in NAMES) + "@DATA\n"


def parquet(columns):
    stream = io.BytesIO()
    write_table(pa.table(columns), stream)
    return stream.getvalue()


TEXTS = {
    "ARFF": ARFF + BODY,
    "ARFF with spaces": ARFF + BODY.replace(",", " ").replace("\n", " % seen\n"),
    "records": json.dumps(RECORDS, indent=1),
    "lines": "\n".join(map(json.dumps, RECORDS)),
    "rows": json.dumps([NAMES, *ROWS]),
    "lists": json.dumps(VALUES),
    "split": json.dumps({"columns": NAMES, "index": [0, 1, 2, 3], "data": ROWS}),
    "by column": json.dumps({name: dict(enumerate(cells)) for name, cells in VALUES.items()}),
    "by row": json.dumps(dict(enumerate(RECORDS))),
    "wrapped": json.dumps({"count": 4, "results": RECORDS}),
}
FILES = {name: text.encode() for name, text in TEXTS.items()}
FILES |= {"Parquet": parquet(VALUES), "ods": ods([NAMES, *ROWS]), "xlsb": xlsb([NAMES, *ROWS])}


@pytest.mark.parametrize("name", FILES)
def test_each_format_is_read_up_to_its_limits(name):
    assert numbers(read(gzip.compress(FILES[name]), rows=4, columns=3, cells=12)) == VALUES
    for limit, size in {"rows": 4, "columns": 3, "cells": 12}.items():
        with pytest.raises(InputError, match=f"{limit} in mine.csv: the limit is {size - 1}"):
            read(FILES[name], **{limit: size - 1})


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_saved_on_windows(name, encoding):
    assert numbers(read(TEXTS[name].replace("\n", "\r\n").encode(encoding))) == VALUES


@pytest.mark.parametrize("name", FILES)
def test_damage_gives_a_table_or_a_message(name, capfd):
    generator = random.Random(name)
    for _ in range(25):
        content = bytearray(FILES[name])
        content[generator.randrange(len(content))] = generator.choice(b"\x00\xff{}[],'\"\n 9")
        with contextlib.suppress(InputError):
            read(bytes(content[: generator.choice([len(content), generator.randrange(len(content))])]))
    assert capfd.readouterr().err == ""


def test_arff_agrees_with_scipy():
    text = (
        "@relation r\n@attribute 'top speed' numeric\n@attribute kind {'a, b',c}\n@attribute gear {3,1,2}\n"
        "@attribute y integer\n@data\n1.5,'a, b',1,3\n?,c,2,4\n2e1,c,3,5\n7,c,?,5\n"
    )
    expected, _ = arff.loadarff(io.StringIO(text))
    speed, kind, gear, y = read(text).columns
    assert speed.numbers == pytest.approx(expected["top speed"], nan_ok=True)
    assert y.numbers == pytest.approx(expected["y"])
    assert kind.words.tolist() == [cell.decode() for cell in expected["kind"]]
    assert gear.words.tolist() == ["1", "2", "3", ""]


def test_sparse_arff_strings_and_weights():
    table = read(
        "@relation r\n@attribute a real\n@attribute c {no,\nyes}\n@attribute s string\n@data\n"
        "{0 2, 2 'it\\'s 5%'}\n{1 yes, 2 b}, {3}\n1,no,\"c d\"\n"
    )
    cells = [column.text().tolist() for column in table.columns]
    assert cells == [["2", "0", "1"], ["no", "yes", "no"], ["it's 5%", "b", "c d"]]
    assert "weights are ignored" in table.notes[0]


def test_records_may_differ_and_nest():
    a, b, width = read('{"a": 1, "b": "x"}\n{"box": {"w": 2.5}, "a": null}\n{"b": true, "a": NaN}').columns
    assert (a.missing().tolist(), b.words.tolist()) == ([False, True, True], ["x", "", "true"])
    assert (width.name, width.numbers[1]) == ("box.w", 2.5)


@pytest.mark.parametrize(
    "content",
    [
        [{"a": 'x\\", },{', "b": 1}] * 300,
        [["a, ]", "b"], *[[1, 2]] * 300],
        [[1, 2]] * 300,
        {"columns": ["a", "b"], "index": list(range(300)), "data": [[1, 2]] * 300},
    ],
)
def test_json_is_counted_before_it_is_parsed(content):
    text = json.dumps(content)
    assert len(read(text, rows=300, cells=600)) == 300
    for limits, message in [({"rows": 299}, "300 rows"), ({"cells": 599}, "600 cells")]:
        with pytest.raises(InputError, match=message):
            read(text[:-1], **limits)


def test_parquet_is_limited_by_its_unpacked_size():
    with pytest.raises(InputError, match="after decompression"):
        read(parquet({"a": ["x" * 1000] * 1000}), file_bytes=100_000)


def test_the_index_that_pandas_saves_is_no_target():
    table = read(parquet(VALUES | {"__index_level_0__": [7, 3, 3, 9]}))
    dataset = prepare(table, limits=Limits())
    assert (dataset.features, dataset.targets) == (("size", "rooms"), ("price",))


@pytest.mark.parametrize(
    "content",
    [
        parquet({"source": ["a", "b"], "target": ["b", "c"]}),
        b'[{"source": "a", "target": "b"}, {"source": "b", "target": "c"}]',
        b"@relation g\n@attribute from string\n@attribute to string\n@data\na,b\nb,c\n",
        ods([[None, "a", "b", "c"], ["a", 0, 1, 0], ["b", 1, 0, 1], ["c", 0, 1, 0]]),
    ],
    ids=["Parquet", "JSON", "ARFF", "ods"],
)
def test_each_format_serves_graphs(content):
    assert read_graph(content, "path", Limits()).labels == ("a", "b", "c")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<stata_dta><header><release>118", "Stata.*export delimited"),
        (b"\x71\x02\x01\x00\x05\x00\x10\x00\x00\x00", "Stata"),
        (b"$FL2@(#) IBM SPSS STATISTICS", "SPSS"),
        (bytes(12) + b"\xc2\xea\x81\x60", "SAS"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS"),
        *[(module.compress(b"RDX3\nX\n\0\0\0\3"), "R data.*write.csv") for module in (gzip, bz2, lzma)],
        (bz2.compress(b"a,b\n1,2\n"), "an archive"),
        (b'{"nodes": [{"id": 1}], "links": []}', "a graph"),
        (b'<?xml version="1.0"?>\n<gexf version="1.3">', "a graph in GEXF"),
        (b"Friends in 1975\n*Vertices 2\n1 a\n2 b\n*Edges\n1 2\n", "a graph in Pajek"),
        (b'[{"a": 1},\n{"a": ', "line 2.*cut short"),
        (b'```json\n[{"a": 1}]\n```', "code fence"),
        (b"[" * 1_000_000, "no table"),
        (ARFF + "1,2\n", "line 7: 2 values for 3 attributes"),
        (ARFF + "{3 1}\n", "line 7: a sparse row"),
        (ARFF, "no rows"),
        ("@relation r\n@attribute bag relational\n@data\n", "line 2"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_an_unsupported_format_is_named_in_the_error(content, message):
    with pytest.raises(InputError, match=message):
        read(content)
