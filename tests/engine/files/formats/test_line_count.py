import pytest

from engine.errors import InputError
from engine.files import DataFile
from tests.engine.files.support import read

ROWS = "".join(f"{index % 7}.5,{index % 3},1\n" for index in range(2000))
TEXTS = [
    ROWS,
    "A title\n\na,b,y\n(m),(s),(kg)\n" + ROWS + "Total,1,2\n\n",
    "a,b,y\n" + ROWS.replace("6.5,0,1\n", "6.5,0,1\n# checked\n\n", 50),
    "@relation r\n@attribute a real\n@attribute b real\n@attribute y real\n@data\n" + ROWS,
]


@pytest.mark.parametrize("text", TEXTS, ids=["bare", "titled", "comments", "ARFF"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_one_row_too_many_is_refused_from_the_ends_alone(text, line_end, monkeypatch):
    text = text.replace("\n", line_end)
    assert len(read(text, rows=2000, cells=6000)) == 2000
    decoded = []
    whole_text = DataFile.text
    monkeypatch.setattr(DataFile, "text", lambda file: decoded.append(file.raw) or whole_text(file))
    for limits, message in [({"rows": 1999}, "2,000 rows"), ({"cells": 5999}, "6,000 cells")]:
        with pytest.raises(InputError, match=message):
            read(text, **limits)
    assert max(map(len, decoded)) < len(text) / 3


def test_wrapped_records_are_not_counted_by_the_line():
    assert len(read("1 2 3\n4 5\n" * 1000, cells=5000)) == 1000
