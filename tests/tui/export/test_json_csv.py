"""Tables as JSON and CSV, whatever types their columns have."""

import json

import numpy as np

from tui.export.json_csv import JsonTable, json_line, table_csv

TABLE = {
    "row": range(1, 4),
    "gaps": np.array([0.5, np.nan, -np.inf]),
    "=text": np.array(["=1+1", "-2", "a,b"]),
    "mixed": [np.float64("nan"), "@x", np.int64(3)],
    "flags": [True, False, None],
    "lists": [[1, 2], [], np.array([-1, 4])],
}


def test_csv_leaves_gaps_empty_and_escapes_formulas_in_every_kind_of_column():
    assert table_csv(TABLE).splitlines() == [
        "row,gaps,'=text,mixed,flags,lists",
        "1,0.5,'=1+1,,True,1; 2",
        "2,,-2,'@x,False,",
        '3,,"a,b",3,,\'-1; 4',
    ]


def test_json_has_null_for_what_is_not_finite():
    rows = json.loads(json_line({"table": JsonTable(TABLE)}))["table"]
    assert [list(row.values()) for row in rows] == [
        [1, 0.5, "=1+1", None, True, [1, 2]],
        [2, None, "-2", "@x", False, []],
        [3, None, "a,b", 3, None, [-1, 4]],
    ]
