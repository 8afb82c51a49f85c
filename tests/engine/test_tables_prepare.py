import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.errors import InputError
from engine.limits import Limits
from engine.tables import encode, parse_table, prepare

FLATS = """id,Owner,Floor Area,city,sold,price,train
1,Ann,50,Oslo,2024-01-01,100,T
2,Bo,60,lima,2024-01-02,90,F
3,Cy,?,Rome,2024-01-03,150,T
4,Di,80,Lima,2024-01-04,120,T
5,Ed,75,Rome,2024-01-05,110,F
6,Flo,40,Oslo,2024-01-06,95,T
"""


def table(text):
    return parse_table(text.encode(), "mine.csv", Limits())


def load(text, **choices):
    return prepare(table(text), **{"limits": Limits(), **choices})


def written(**columns):
    rows = zip(*columns.values(), strict=True)
    return ",".join(columns) + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_roles_coding_and_notes():
    data = load(FLATS, split_column="TRAIN")
    assert data.features == ("Floor Area", "city=Oslo", "city=Rome")
    assert data.X.tolist() == [[50, 1, 0], [60, 0, 0], [80, 0, 0], [75, 0, 1], [40, 1, 0]]
    assert (data.targets, data.Y[:, 0].tolist()) == (("price",), [100, 90, 120, 110, 95])
    assert data.rows.tolist() == [1, 2, 4, 5, 6]
    assert data.train.tolist() == [True, False, True, False, True]
    assert list(data.roles) == list(data.preview) == FLATS.split("\n")[0].split(",")
    assert data.roles["id"] == "left out: row numbers"
    assert data.preview["Floor Area"][:3] == [50, 60, None]
    for told in (
        "Target: price",
        "Dropped 1 of 6 rows",
        "Owner",
        "sold",
        "merged 1 spelling",
        "2 indicators",
    ):
        assert told in " ".join(data.notes)


@pytest.mark.parametrize("column", ["Floor Area", "floor_area", " FLOORAREA ", "floor.area", "3", 3])
def test_a_column_is_its_name_or_position(column):
    assert load(FLATS, targets=[column]).targets == ("Floor Area",)


def test_only_used_columns_cost_rows():
    assert len(load(FLATS, drop=["floor area"]).rows) == 6
    assert load(FLATS, features=["id"]).X[:, 0].tolist() == [1, 2, 3, 4, 5, 6]


def test_a_declared_target_is_a_feature_only_by_name():
    raw = table("a,y1,y2\n1,2,3\n2,1,5\n4,4,4\n")
    raw = type(raw)(raw.columns, ("y1", "y2"))
    assert prepare(raw, limits=Limits()).targets == ("y1", "y2")
    assert prepare(raw, targets=["y2"], limits=Limits()).features == ("a",)
    named = prepare(raw, features=["a", "y1"], limits=Limits())
    assert (named.features, named.targets) == (("a", "y1"), ("y2",))


@pytest.mark.parametrize(("name", "kept"), [("x", True), ("day", True), ("building", False), ("", False)])
def test_a_count_is_row_numbers_unless_it_measures_something(name, kept):
    rng = np.random.default_rng(0)
    data = load(written(**{name: range(1, 13)}, z=rng.random(12), y=rng.random(12)))
    assert len(data.features) == 1 + kept


def test_the_only_feature_is_never_taken_for_row_numbers():
    assert load(written(batch=range(1, 13), y=np.arange(12) ** 2)).features == ("batch",)


def test_numbers_with_a_few_words_are_categories_only_if_the_words_repeat():
    y = np.arange(12) % 5
    assert load(written(kids=["1", "2", "3+"] * 4, y=y)).features == ("kids=2", "kids=3+")
    mixed = written(code=[*range(20, 29), "a b", "c d", "e f"], z=y**2, y=y)
    assert load(mixed).features == ("z",)
    with pytest.raises(InputError, match="'a b' in row 10"):
        load(mixed, features=["code"])


def test_a_sample_is_seeded_and_keeps_row_numbers():
    text = written(x=np.arange(50) * 2, y=np.arange(50) % 7)
    first, again, other = (load(text, sample=10, seed=seed) for seed in (1, 1, 2))
    assert first.rows.tolist() == again.rows.tolist() != other.rows.tolist()
    assert_array_equal(first.X[:, 0], (first.rows - 1) * 2)
    assert (len(first.rows), len(load(text, sample=99).rows)) == (10, 50)


def test_remarks_name_the_cell_and_the_columns():
    a, b, c, y = np.random.default_rng(0).normal(size=(4, 40))
    assert len(load(written(a=a, b=b, c=c, y=y)).notes) == 1
    c[6] = 6366
    notes = " ".join(load(written(a=a, b=b, c=c, d=a + 2 * b + 1, twin=y + a / 50, k=[1] * 40, y=y)).notes)
    assert "c is 6366 in row 7" in notes
    assert "a, b and d are collinear" in notes
    assert "twin follows the target y very closely" in notes and "That is fine if" in notes
    assert "no use to a fit: k" in notes


@pytest.mark.parametrize("code", [-999, 9999, -99.9])
def test_a_code_for_missing_values_is_pointed_out_however_often_it_occurs(code):
    a, y = np.random.default_rng(0).normal(size=(2, 40))
    a[::5] = code
    dataset = load(written(a=a, price=[*range(961, 1000), 970], y=y))
    assert len(dataset.rows) == 40 and len(dataset.notes) == 2
    assert f"a is {code} in 8 rows" in dataset.notes[1]


def test_the_note_says_why_the_last_column_is_not_the_target():
    dataset = load("a,b,y\n1,5,2\n4,3,\n2,8,\n7,1,\n")
    assert dataset.targets == ("b",) and "but for y, which is mostly missing" in dataset.notes[0]


def test_a_line_of_counts_is_not_a_header():
    dataset = load("3,2,setosa\n5.1,3.5,0\n4.9,3.0,1\n4.7,3.2,0\n")
    assert (dataset.features, len(dataset.rows)) == (("column 1", "column 2"), 3)
    dataset = load("3,3,setosa,other\n5.1,3.5,1,0\n4.9,3.0,2,1\n4.7,3.2,2,0\n")
    assert dataset.targets == ("column 4",) and "counts the rows" in dataset.notes[0]


def test_compact_time_stamps_are_dates():
    dataset = load("date,a,y\n" + "".join(f"2014101{i % 3}T000000,{i * i},{i}\n" for i in range(9)))
    assert dataset.roles["date"] == "left out: dates or times"


@pytest.mark.parametrize(
    ("choices", "message", "fields"),
    [
        ({"targets": ["prise"]}, "Did you mean 'price'", ("target",)),
        ({"drop": [8]}, "from 1 to 7", ("drop",)),
        ({"targets": ["city"]}, "holds text", ("target",)),
        ({"features": ["sold"]}, "dates", ("features",)),
        ({"targets": ["price"], "features": ["6"]}, "both --target and --features", ("target", "features")),
        ({"split_column": "city"}, "'Oslo' in row 1", ("split_column",)),
        ({"drop": [3, 4, 7]}, "No column is left", ("features",)),
        ({"sample": 1}, "at least 2", ("sample",)),
        ({"limits": Limits(cells=10)}, "--sample 2", ("sample",)),
    ],
)
def test_errors_name_their_field(choices, message, fields):
    with pytest.raises(InputError, match=message) as caught:
        load(FLATS, **choices)
    assert caught.value.fields == fields


def test_numbers_too_large_to_square_are_refused():
    with pytest.raises(InputError, match="1e\\+308 in row 2"):
        load("x,y\n1,2\n1e308,3\n-1e308,4\n")


@pytest.mark.parametrize(
    "new",
    [
        "CITY,floor_area\nrome,55\nParis,1\nLima,65\n",
        "55,Rome\n1,Paris\n65,Lima\n",
        "7,G,55,Rome,2024-02-01,1,T\n8,H,1,Paris,2024-02-01,1,T\n9,I,65,Lima,2024-02-01,1,T\n",
    ],
)
def test_new_rows_are_coded_as_the_training_file_was(new):
    X, rows, notes = encode(load(FLATS, drop=["train"]), table(new))
    assert (X.tolist(), rows.tolist()) == ([[55, 0, 1], [65, 0, 0]], [1, 3])
    assert any("'Paris' in row 2" in note for note in notes)


@pytest.mark.parametrize("new", ["x\n2.5\n", "2.5\n", "2.5", "x,y\n2.5,\n", "y,x\n?,2.5\n"])
def test_one_new_row(new):
    assert encode(load("x,y\n1,2\n2,5\n"), table(new))[0].tolist() == [[2.5]]


def test_new_rows_that_lack_a_column():
    with pytest.raises(InputError, match=r"lack 1 column.*city"):
        encode(load(FLATS, drop=["train"]), table("floor area,town\n55,Rome\n"))


def public(folder, file, **choices):
    raw = parse_table((folder / "tables" / file).read_bytes(), file, Limits())
    return raw, prepare(raw, limits=Limits(), **choices)


@pytest.mark.parametrize(
    "file",
    [
        "ENB2012_data.xlsx",
        "bom_noheader.csv",
        "longnames_emptyrows.csv",
        "semicolon_decimalcomma_emptyrows.csv",
    ],
)
def test_the_energy_files_agree(public_data, file):
    reference = public(public_data, "energy/house_data.mat")[1]
    assert (reference.X.shape, reference.targets) == ((768, 8), ("Heating Load", "Cooling Load"))
    raw, data = public(public_data, f"energy/{file}", targets=[9, 10])
    assert len(raw.columns) == 10
    assert_allclose(np.hstack([data.X, data.Y]), np.hstack([reference.X, reference.Y]), rtol=1e-3)


@pytest.mark.parametrize(
    ("file", "choices", "shape", "told"),
    [
        ("energy/index_col_reordered_emptycols.csv", {"targets": ["y1", "y2"]}, (768, 8), "Y1 is 6366"),
        ("energy/ENB2012_data.xlsx", {}, (768, 9), "correlation 0.976"),
        ("prostate/prostate.data", {"split_column": "train"}, (97, 8), "Target: lpsa"),
        ("other/auto-mpg.data", {"targets": [1]}, (392, 7), "Dropped 6 of 398"),
        ("other/Credit.csv", {}, (400, 11), "Target: Balance"),
        ("other/winequality-red.csv", {}, (1599, 11), "Target: quality"),
    ],
)
def test_public_tables(public_data, file, choices, shape, told):
    data = public(public_data, file, **choices)[1]
    assert data.X.shape == shape
    assert told in " ".join(data.notes)
    assert data.train is None or data.train.sum() == 67
