"""Finding repeated rows, subjects and time series in a table, and finding none where there are none."""

import datetime

import numpy as np
import pytest

from engine.errors import InputError
from engine.tables import read_table
from engine.tables.dependence import equal_row_labels
from tests.engine.tables.support import load, written

RNG = np.random.default_rng(0)
A, B, NOISE = RNG.normal(size=(3, 48)).round(3)
WALK = NOISE.cumsum().round(3)
DAYS = [datetime.datetime(1999, 12, 5, 9) + datetime.timedelta(days=9 * step) for step in range(48)]
SUBJECTS = np.repeat(RNG.permutation(12) + 500, 4)


def ranks(values):
    return np.unique(values, return_inverse=True)[1].tolist()


def together(labels):
    return {frozenset(np.flatnonzero(np.asarray(labels) == label)) for label in labels}


@pytest.mark.parametrize("seed", range(20))
def test_equal_rows_are_those_that_brute_force_finds(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(0, rng.integers(2, 9), size=(25, 3))
    labels = equal_row_labels(matrix.T)
    assert together(np.arange(25) if labels is None else labels) == together([str(row) for row in matrix])


def test_a_repeat_may_differ_in_its_identifiers_and_letter_case():
    rows = [*range(48), 3, 7]
    towns = ["Oslo", "Lima"] * 24 + ["LIMA", " lima"]
    data = load(written(id=range(50), key=[f"k{i}x" for i in range(50)], town=towns, a=A[rows], y=B[rows]))
    assert together(data.dependence.groups) == together(rows)


def test_a_repeat_is_judged_by_every_column_and_not_by_those_in_use():
    text = written(a=np.repeat(A[:24], 2), b=B, y=np.repeat(NOISE[:24], 2))
    assert load(text, drop=["b"]).dependence.groups is None


def test_rows_that_are_equal_by_coincidence_stay_separate():
    a, b, c, y = np.random.default_rng(0).integers(0, 2, size=(4, 400))
    data = load(written(a=a, b=b, c=c, y=y))
    assert data.dependence.groups is None
    assert any("count as separate rows" in note for note in data.notes)


@pytest.mark.parametrize("name", ["individual", "host_id", "custid", "PID", "Patient No.", "subjectID"])
@pytest.mark.parametrize("spelling", ["{}", "P{}"])
def test_an_identifier_that_recurs_keeps_its_rows_together(name, spelling):
    data = load(written(a=A, **{name: map(spelling.format, SUBJECTS)}, y=B))
    assert data.features == ("a",)
    assert together(data.dependence.groups) == together(SUBJECTS)
    assert data.roles[name] == "keeps its rows together"


@pytest.mark.parametrize(
    "values",
    [np.arange(48) // 6 * 7, [*range(100, 240, 4), *range(100, 152, 4)]],
    ids=["eight", "a minority"],
)
def test_an_identifier_needs_ten_values_of_which_most_recur(values):
    data = load(written(shop_id=values, a=A, y=B))
    assert data.features == ("a",)
    assert data.dependence.groups is None


def test_text_under_another_name_groups_only_if_it_explains_the_target():
    places = [f"place {chr(97 + row // 2)}" for row in range(48)]
    assert load(written(site=places, a=A, y=B)).dependence.groups is None
    groups = load(written(site=places, a=A, y=np.repeat(B[:24], 2) + NOISE / 10)).dependence.groups
    assert together(groups) == together(places)


def test_a_named_group_is_no_feature_and_takes_in_the_repeats():
    rows = [*range(47), 0]
    data = load(written(batch=np.arange(48) // 4, a=A[rows], y=B[rows]), group="batch", drop=["batch"])
    assert data.features == ("a",)
    assert len(set(data.dependence.groups)) == 12
    data = load(written(user_id=SUBJECTS, a=A[rows], y=B[rows]))
    assert data.dependence.groups[0] == data.dependence.groups[47]


STYLES = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%y",
    "%d.%m.%Y %H:%M",
    "%d-%b-%Y",
    '"%B %d, %Y"',
    "%Y%m%d",
    "%Y/%m/%d",
]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_dated_rows_whose_target_follows_its_past_are_a_time_series(style, step):
    data = load(written(date=[day.strftime(style) for day in DAYS[::step]], a=A, y=WALK))
    assert ranks(data.dependence.times) == list(range(48))[::step]


@pytest.mark.parametrize(
    "columns",
    [
        {"period": [f"{1990 + i // 4}Q{i % 4 + 1}" for i in range(48)]},
        {"when": [f"Q{i % 4 + 1} {1990 + i // 4}" for i in range(48)]},
        {"Year": 1950 + np.arange(48)},
        {"quarter": np.arange(48) % 4 + 1, "year": 1990 + np.arange(48) // 4},
        {
            "year": 1990 + np.arange(48) // 12,
            "month": [f"{DAYS[0].replace(month=i % 12 + 1):%B}" for i in range(48)],
        },
        {"day": [f"2024-01-{1 + i // 24:02}" for i in range(48)], "hour": np.arange(48) % 24},
        {"t": np.arange(48) / 4},
    ],
    ids=lambda columns: " ".join(columns),
)
def test_periods_and_parts_of_dates_are_times(columns):
    assert ranks(load(written(**columns, a=A, y=WALK)).dependence.times) == list(range(48))


@pytest.mark.parametrize(
    "columns",
    [
        {"date": [f"{day:%Y-%m-%d}" for day in DAYS], "a": A, "y": NOISE},
        {"a": A, "y": np.sort(NOISE)},
        {"year": 70 + np.arange(48) // 4, "a": A, "y": WALK},
        {"born": [f"{DAYS[i]:%Y-%m-%d}" for i in A.argsort()], "a": A, "y": WALK[A.argsort()]},
        {"t": np.arange(48), "y": WALK},
    ],
    ids=["no memory", "sorted by the target", "a coarse year", "dates in no order", "a curve to fit"],
)
def test_other_tables_keep_their_random_split(columns):
    dependence = load(written(**columns)).dependence
    assert (dependence.times, dependence.groups) == (None, None)


def test_a_named_time_is_always_used_and_a_random_split_detects_none():
    order = A.argsort()
    text = written(date=[f"{DAYS[i]:%d/%m/%Y}" for i in order], a=A, y=NOISE)
    assert ranks(load(text, time="date", split="random").dependence.times) == order.tolist()
    series = written(year=1950 + np.arange(48), user=SUBJECTS, a=A, y=WALK)
    dependence = load(series, split="random").dependence
    assert (dependence.times, dependence.groups) == (None, None)


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["01/02/2024", "03/01/2024", "02/03/2024", "01/01/2024"], "day or the month"), ("abab", "has 'a'")],
)
def test_a_time_that_cannot_be_read_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        load(written(when=cells, a=A[:4], y=B[:4]), time="when")


def test_a_sample_keeps_the_groups_of_the_whole_table():
    data = load(written(user=SUBJECTS, a=A, y=B), sample=14)
    assert together(data.dependence.groups) == together(SUBJECTS[data.rows - 1])


def test_read_table_hands_on_the_time(tmp_path):
    (tmp_path / "a.csv").write_text(written(year=1950 + np.arange(48), a=A, y=WALK))
    table = read_table(tmp_path / "a.csv")
    assert ranks(table.time) == list(range(48))
    assert "pass time to select_model" in table.notes[-1]


@pytest.mark.parametrize(
    "file",
    ["energy/house_data.mat", "energy/ENB2012_data.xlsx", "prostate/prostate.data", "other/auto-mpg.data"],
)
def test_the_courses_data_keeps_its_random_split(public_data, file):
    table = read_table(public_data / "tables" / file, target=1 if "mpg" in file else None)
    assert (table.time, table.group) == (None, None)


@pytest.mark.parametrize("name", ["Chick", "nr", "state"])
def test_the_subjects_of_a_panel_are_found_under_any_name(name):
    data = load(written(**{name: SUBJECTS}, year=[2001, 2002, 2003, 2005] * 12, a=A, y=B))
    assert list(data.features) == ["year", "a"]
    assert together(data.dependence.groups) == together(SUBJECTS)


@pytest.mark.parametrize(
    ("name", "values", "times"),
    [
        ("dose", SUBJECTS, [1, 2, 3, 4] * 12),
        ("pressure", 10 * SUBJECTS, [1, 2, 3, 4] * 12),
        ("price", SUBJECTS, range(48)),
        ("weight", SUBJECTS, [1, 3, 2, 4] * 12),
    ],
    ids=["named as a quantity", "in even steps", "time never starts again", "time does not rise"],
)
def test_a_quantity_that_is_constant_in_blocks_stays_a_feature(name, values, times):
    assert name in load(written(**{name: values}, time=times, a=A, y=B)).features
