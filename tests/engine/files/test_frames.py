"""Typed columns: a frame in memory, its Parquet file and its JSON agree with each other and with its CSV."""

import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

from engine.errors import InputError
from engine.files import table_from_frame
from engine.limits import Limits
from engine.tables import prepare
from graphs.readwrite import read_graph
from tests.engine.files.support import read

X = [1.5, 2.25, 4.0, 3.5, 8.0, 6.5]
ROUTES = {"memory": table_from_frame, "Parquet": lambda frame: read(frame.to_parquet())}
both_routes = pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)


def contents(table):
    return [(column.name, column.kind, column.text().tolist()) for column in table.columns]


def column_of(route, values):
    return route(pd.DataFrame({"x": X, "c": values})).columns[1]


@pytest.mark.parametrize("route", [*ROUTES.values(), lambda frame: read(frame.to_json(orient="records"))])
def test_the_text_na_is_a_value_and_a_null_is_a_gap(route):
    column = column_of(route, ["NA", "EU", None, "null", "?", "NA"])
    assert column.words.tolist() == ["NA", "EU", "", "null", "?", "NA"]


def test_only_a_question_mark_is_a_gap_in_arff():
    table = read("@relation r\n@attribute zone {NA,EU}\n@attribute y real\n@data\nNA,1\n?,2\nEU,?\n")
    assert contents(table) == [("zone", "text", ["NA", "", "EU"]), ("y", "numbers", ["1", "2", ""])]


@both_routes
@pytest.mark.parametrize(
    ("values", "second"),
    [
        (pd.date_range("2021-12-31", periods=6), "2022-01-01"),
        (pd.date_range("1950-05-01", periods=6).date, "1950-05-02"),
        (pd.date_range("2021-12-31", periods=6, freq="90min"), "2021-12-31 01:30:00"),
        (pd.date_range("2021-06-01 12:00", periods=6, tz="Etc/GMT-2"), "2021-06-02 10:00:00"),
        (pd.period_range("1969-11", periods=6, freq="M"), "1969-12-01"),
        (pd.period_range("1990Q4", periods=6, freq="Q"), "1991-01-01"),
        (pd.period_range("2001", periods=6, freq="Y"), "2002-01-01"),
        (pd.period_range("2024-01-03", periods=6, freq="W"), "2024-01-08"),
        (pd.period_range("2024-01-03", periods=6, freq="h"), "2024-01-03 01:00:00"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_dates_and_periods_are_dates_with_their_gaps(route, values, second):
    column = column_of(route, pd.Series(values).where(np.arange(6) != 2))
    assert (column.kind, column.words[1], column.words[2]) == ("dates", second, "")


@both_routes
def test_a_duration_is_its_seconds(route):
    column = column_of(route, pd.to_timedelta([90, 0.5, None, 1, 2, 3], unit="s"))
    np.testing.assert_array_equal(column.numbers, [90, 0.5, np.nan, 1, 2, 3])


@both_routes
@pytest.mark.parametrize(
    ("values", "kind", "cells"),
    [
        (pd.Categorical([4, 6, 8, 4, None, 8]), "text", ["4", "6", "8", "4", "", "8"]),
        (pd.Categorical([0, 1, 1, 0, 0, 1]), "numbers", ["0", "1", "1", "0", "0", "1"]),
        (["02139", "10001", "94110"] * 2, "text", ["02139", "10001", "94110"] * 2),
        (["1.5", "?", "3"] * 2, "numbers", ["1.5", "", "3"] * 2),
        (pd.array([1, None, 3] * 2, "Int64"), "numbers", ["1", "", "3"] * 2),
        (np.float32([0.1, 0.2, np.nan] * 2), "numbers", ["0.1", "0.2", ""] * 2),
        (pd.array([True, False, None] * 2, "boolean"), "text", ["true", "false", ""] * 2),
        ([1, np.inf, 3] * 2, "numbers", ["1", "", "3"] * 2),
        ([np.nan] * 6, "empty", [""] * 6),
        ([None] * 6, "empty", [""] * 6),
    ],
)
def test_each_type_has_its_kind(route, values, kind, cells):
    column = column_of(route, values)
    assert (column.kind, column.text().tolist()) == (kind, cells)


@both_routes
@pytest.mark.parametrize(
    "index",
    [
        pd.Index([9, 4, 7, 1, 3, 8], name="plot"),
        pd.RangeIndex(10, 22, 2, name="plot"),
        pd.Index(list("abcdef")),
        pd.date_range("2020-02-27", periods=6, name="day"),
        pd.MultiIndex.from_product([["n", "s"], [5, 6, 7]], names=["side", "plot"]),
        pd.MultiIndex.from_product([["n", "s"], ["u", "v", "w"]]),
    ],
    ids=lambda index: type(index).__name__,
)
def test_an_index_reads_as_in_the_csv(route, index):
    frame = pd.DataFrame({"x": X, "y": X[::-1]}, index=index)
    assert contents(route(frame)) == contents(read(frame.to_csv()))


@pytest.mark.parametrize("index", ["from", ["from", "to"]])
def test_an_edge_list_may_have_its_ends_in_the_index(index):
    frame = pd.DataFrame({"from": [1, 2, 3], "to": [2, 3, 4], "km": [70, 80, 90]}).set_index(index)
    graph = read_graph(frame.to_parquet(), "roads", Limits())
    assert (graph.labels, graph.weights.tolist()) == (("1", "2", "3", "4"), [70, 80, 90])


def excel(frame):
    stream = io.BytesIO()
    frame.to_excel(stream)
    return read(stream.getvalue())


@pytest.mark.parametrize("route", [*ROUTES.values(), lambda frame: read(frame.to_csv()), excel])
@pytest.mark.parametrize("index", [["plot"], ["side", "plot"]])
@pytest.mark.parametrize("level_names", [False, True])
@pytest.mark.parametrize(
    ("levels", "names"),
    [
        ([["soil", "soil", "crop"], ["wet", "acid", "mass"]], ["wet", "acid", "mass"]),
        ([["soil", "air", "crop"], ["wet", "heat", "mass"]], ["wet", "heat", "mass"]),
        ([["a", "a", "b"], ["mean", "max", "mean"]], ["a mean", "a max", "b mean"]),
        ([["2001", "2001", "2002"], ["3", "4", "3"]], ["2001 3", "2001 4", "2002 3"]),
        ([["a", "a", "a"], ["p", "p", "q"], ["u", "v", "u"]], ["a p u", "a p v", "a q u"]),
    ],
)
def test_names_of_several_levels_become_one_header(route, index, level_names, levels, names):
    labels = pd.MultiIndex.from_product([["n", "s"], [5, 6, 7]], names=["side", "plot"]).to_frame()
    columns = pd.MultiIndex.from_arrays(
        levels, names=["top", "mid", "low"][: len(levels)] if level_names else None
    )
    frame = pd.DataFrame(np.outer(X, [1, 3, 7]), columns=columns, index=labels.set_index(index).index)
    table = route(frame)
    assert [column.name for column in table.columns] == [*index, *names]
    assert table.columns[-1].numbers.tolist() == [7 * x for x in X]


@pytest.mark.parametrize("header", ["name,a,b", "name,a,a"])
def test_an_early_row_with_no_values_is_not_a_header(header):
    assert len(read(f"{header}\nu,1.5,2\nv,,\nw,3,4\nx,5,6\ny,7,9\n")) == 5


@pytest.mark.filterwarnings("ignore:.*epoch")
@pytest.mark.parametrize("orient", ["records", "columns", "split"])
@pytest.mark.parametrize(
    ("name", "start", "step", "unit"),
    [
        ("visit", "2023-05-01", "D", "ms"),
        ("logged_at", "2023-05-01", "7s", "ms"),
        ("date", "1961-01-01", "D", "s"),
    ],
)
def test_pandas_dates_in_json_are_no_target(orient, name, start, step, unit):
    frame = pd.DataFrame({"x": X, "y": X[::-1], name: pd.date_range(start, periods=6, freq=step)})
    table = read(frame.to_json(orient=orient, date_unit=unit, date_format="epoch"))
    assert prepare(table, limits=Limits()).targets == ("y",)
    assert table.columns[2].words[0].startswith(start)


@pytest.mark.parametrize("name", ["gdp", "spend", "yearly_sales", "runtime"])
@pytest.mark.parametrize("scale", [10**8, 10**11])
def test_large_amounts_in_json_are_no_dates(name, scale):
    table = read(json.dumps({name: [scale * k for k in (12, 17, 13, 21, 19)]}))
    assert table.columns[0].kind == "numbers"


def test_numbers_in_quotes_are_read_with_a_note():
    _, price = read(json.dumps([{"rooms": k, "price": str(100 + k)} for k in range(6)])).columns
    assert price.numbers.tolist() == list(range(100, 106))
    assert "stored as text" in price.notes[0]


def test_long_ids_in_json_keep_their_digits():
    ids = [2**53, 2**53 + 1, 2**70]
    edges = [{"source": ids[0], "target": other} for other in ids[1:]]
    assert read_graph(json.dumps(edges).encode(), "ids", Limits()).labels == tuple(map(str, ids))


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_pandas_objects_are_counted_before_they_are_parsed(orient):
    text = pd.DataFrame({"a": range(300), "b": "x,y"}).to_json(orient=orient)
    assert len(read(text, rows=300)) == 300
    with pytest.raises(InputError, match="300 rows"):
        read(text[:-1], rows=299)


def test_objects_of_any_type_in_memory():
    frame = pd.DataFrame({0: [1, "2", None, 4.5, 5, 6], "bin": pd.cut(X, [0, 3, 9]), "list": [[1]] * 6})
    table = table_from_frame(pd.concat([frame, frame[0]], axis=1))
    numbers = ["1", "2", "", "4.5", "5", "6"]
    bins = ["(0, 3]"] * 2 + ["(3, 9]"] * 4
    assert contents(table) == [
        ("0", "numbers", numbers),
        ("bin", "text", bins),
        ("0 (2)", "numbers", numbers),
    ]
    assert "lists, records or bytes: list" in table.notes[0]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"x": X}), "6 rows in the data frame: the limit is 5"),
        (pd.DataFrame({"x": []}), "no rows"),
        (pd.DataFrame(), "no columns"),
        (pd.Series(X), "a Series, and not a data frame"),
    ],
)
def test_frames_that_are_refused(frame, message):
    with pytest.raises(InputError, match=message):
        table_from_frame(frame, limits=Limits(rows=5))


def test_a_declared_index_that_counts_up_is_no_feature():
    columns = pd.MultiIndex.from_arrays([["in", "out"], ["x", "y"]])
    frame = pd.DataFrame(np.column_stack([X, X[::-1]]), columns=columns).rename_axis("n")
    assert prepare(read(frame.to_csv()), limits=Limits()).features == ("x",)


def test_polars_in_memory_and_as_parquet():
    frame = pl.DataFrame(
        {"x": [1.5, None, float("nan")], "zone": pl.Series(["NA", None, "EU"], dtype=pl.Categorical)}
    )
    stream = io.BytesIO()
    frame.write_parquet(stream)
    expected = [("x", "numbers", ["1.5", "", ""]), ("zone", "text", ["NA", "", "EU"])]
    assert contents(table_from_frame(frame)) == expected
    assert contents(read(stream.getvalue())) == expected
