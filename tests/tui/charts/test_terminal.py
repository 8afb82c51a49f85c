"""Charts as plotext draws them, read back from the text."""

import re

import numpy as np
import pytest
from rich.cells import cell_len

from tui import labs
from tui.charts.figure import figure_file
from tui.charts.geometry import clipped, thinned, thinned_curve
from tui.charts.model import (
    Axis,
    Band,
    Bars,
    Chart,
    CurveSet,
    Heatmap,
    Line,
    Network,
    Points,
    Region,
    Rule,
    TextPanel,
)
from tui.charts.tables import tabulated
from tui.charts.terminal import TerminalStyle, draw
from tui.charts.text import cell_width, plain_text
from tui.core.context import Context
from tui.core.state import State
from tui.formatting import number
from tui.workspace.scene import result_and_scene

NAMES = [
    "[/x]",
    "<script>",
    "$x^$",
    "=SUM(A1)",
    "\x1b[31mred\x07",
    "東京",
    "_hidden",
    "हिन्दी",
    "😀",
    " ",
    "\ue000",
]
ASCII = TerminalStyle(ascii=True)
SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
DOT_ROWS = (0x09, 0x12, 0x24, 0xC0)  # the bits of a braille character, from the top


def lines(panels, width=60, height=20, terminal=None):
    return [plain_text(row) for row in draw(panels, width, height, terminal or TerminalStyle()).rows]


def value_of(label):
    base, exponent = re.fullmatch(r"([-\d.e]+)([⁰¹²³⁴⁵⁶⁷⁸⁹⁻]*)", label, re.ASCII).groups()
    return float(base) ** int(exponent.translate(SUPERSCRIPTS) or 1)


def y_ticks(text):
    """Each labelled row, and the value of its label."""
    return {row: value_of(line.split("┤")[0].strip()) for row, line in enumerate(text) if "┤" in line}


def x_ticks(text):
    (row,) = [row for row, line in enumerate(text) if "└" in line]
    columns = [column for column, char in enumerate(text[row]) if char == "┬"]
    return dict(zip(columns, map(value_of, text[row + 1].split()), strict=True))


def position_of(value, ticks, log):
    """Where the ticks on the screen say that a value lies, in rows or columns."""
    scale = np.log if log else np.asarray
    slope, intercept = np.polyfit(scale(list(ticks.values())), list(ticks), 1)
    return slope * scale(value) + intercept


@pytest.mark.parametrize("log", [False, True])
def test_ticks_are_round_and_evenly_spaced_and_a_point_is_where_they_say(log):
    rng = np.random.default_rng(0)
    for _ in range(120):
        size = 10 ** rng.uniform(-3, 4, 2)
        if log:
            ends = size * np.array([[1, 1], 10 ** rng.uniform(1, 6, 2)])
            point = np.exp(rng.uniform(*np.log(ends)))
        else:
            ends = size * (rng.choice([0, rng.uniform(-2, 2)]) + np.array([[0], [1]]))
            point = rng.uniform(*ends)
        layers = [
            Points("", *ends.T, colour="blue", glyph="cross"),
            Points("", *point[:, None], colour="red", glyph="ring"),
        ]
        chart = Chart("", layers, x=Axis(log=log, reverse=rng.random() < 0.3), y=Axis(log=log))
        text = lines([chart], int(rng.integers(50, 130)), int(rng.integers(14, 40)))
        ((row, column),) = [(row, line.index("○")) for row, line in enumerate(text) if "○" in line]
        for ticks, value, place in ((x_ticks(text), point[0], column), (y_ticks(text), point[1], row)):
            values = np.array(list(ticks.values()))
            steps = np.diff(np.log(values) if log else values)
            assert len(set(np.diff(list(ticks)))) == 1, "\n".join(text)
            assert steps == pytest.approx(steps[0]), "\n".join(text)
            assert log or f"{abs(steps[0]):.2e}"[:4] in ("1.00", "2.00", "2.50", "5.00")
            assert not log or all(float(f"{each:.1e}") == each for each in values[1:-1]), values
            if log and min(ends[1] / ends[0]) > 100:
                assert np.log10(values) == pytest.approx(np.round(np.log10(values))), values
            assert abs(position_of(value, ticks, log) - place) <= 0.51


@pytest.mark.parametrize("width", range(40, 70))
def test_the_cursors_line_its_arrow_and_a_marker_share_a_column_even_on_a_cells_edge(width):
    for at in (5, 15, 25):
        layers = [Points("", [at], [0.5], colour="blue", glyph="mark")]
        chart = Chart("", layers, x=Axis(low=0, high=40), y=Axis(low=0, high=1), cursor=at)
        text = lines([chart], width)
        (column,) = [line.index("▲") for line in text if "└" in line]
        assert {line[column] for line in text if "┤" in line or "◆" in line} == {"│", "◆"}


@pytest.mark.parametrize("size", [(54, 18), (88, 29), (70, 23)])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("lab", "view"), [("fit", "errors"), ("tradeoff", "risk"), ("linear", "risk")])
def test_a_marker_is_drawn_at_its_value(lab, view, seed, size):
    values = {"seed": seed} if lab == "fit" else {"sigma": 0.5 + 0.3 * seed}
    state = State(lab, labs.load(lab).params.parse(values), view)
    (chart,) = result_and_scene(state, Context())[1].picture.panels
    (mark,) = [layer for layer in chart.layers if getattr(layer, "glyph", "") == "mark"]
    (curve,) = [layer for layer in chart.layers if isinstance(layer, Line) and layer.colour == mark.colour]
    assert mark.y[0] == np.nanmin(curve.y)

    text = lines([chart], *size)
    ((row, column),) = [(row, line.index("◆")) for row, line in enumerate(text) if re.search("[│┤].*◆", line)]
    ticks = y_ticks(text)
    assert len(set(np.diff(list(ticks)))) == 1
    assert abs(position_of(mark.y[0], ticks, chart.y.log) - row) <= 0.51
    assert next(line.index("▲") for line in text if "└" in line) == column


@pytest.mark.parametrize("level", np.linspace(0.3, 0.4, 21))
def test_a_level_curve_meets_its_marker_within_a_dot_of_the_middle(level):
    layers = [
        Line("", [0, 1], [level, level], colour="blue"),
        Points("", [0.5], [level], colour="blue", glyph="mark"),
    ]
    (row,) = [line for line in lines([Chart("", layers, y=Axis(low=0, high=1))]) if "◆" in line]
    for neighbour in (row[row.index("◆") - 1], row[row.index("◆") + 1]):
        assert ord(neighbour) - 0x2800 in DOT_ROWS[1:3]


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("reverse", [False, True])
def test_a_click_reads_the_value_that_is_drawn_there(log, reverse):
    ends, middle = ([1, 100], 10) if log else ([0, 20], 10)
    axis = Axis(log=log, reverse=reverse, low=ends[0], high=ends[1])
    cross = Line("", [middle, middle], ends, colour="blue"), Line("", ends, [middle, middle], colour="blue")
    point = Points("", [middle], [middle], colour="red", glyph="mark")
    chart = Chart("", [*cross, point], x=axis, y=axis, cursor=middle)
    text = lines([chart], 61, 21, ASCII)
    ((row, column),) = [(row, line.index("@")) for row, line in enumerate(text) if "@" in line]
    assert text[row].lstrip().startswith("10+")
    assert text[row - 2][column] == text[row][column - 5] == "*"
    assert text[-3][column] == "^"
    assert "10" in text[-2][column - 1 : column + 2]
    assert draw([chart], 61, 21, ASCII).chart_at(column, row).value_at(column) == pytest.approx(middle)


@pytest.mark.parametrize("horizontal", [False, True])
def test_bars_reach_their_values_to_an_eighth_of_a_cell(horizontal):
    lengths = [0.31, 1.0, 0.77]
    names, values = Axis(names=["a", "b", "c"]), Axis(low=0)
    x, y = (values, names) if horizontal else (names, values)
    bars = Bars("", [0, 1, 2], lengths, colour="blue", horizontal=horizontal)
    text = lines([Chart("", [bars], x=x, y=y)], 60, 24)
    tips = " ▏▎▍▌▋▊▉█" if horizontal else " ▁▂▃▄▅▆▇█"
    for name, length in zip("abc", lengths, strict=True):
        if horizontal:
            cells, ticks = next(line[2:] for line in text if line.startswith(f"{name}┤")), x_ticks(text)
        else:
            cells, ticks = [line[text[-2].index(name)] for line in text[1:-3]], y_ticks(text)
        expected = 0.5 + abs(position_of(length, ticks, False) - position_of(0, ticks, False))
        assert sum(map(tips.index, cells)) / 8 == pytest.approx(expected, abs=0.13)


@pytest.mark.parametrize(("most", "drawn"), [(None, 10), (15, 15)])
def test_a_terminal_draws_the_first_curves_of_a_large_set(most, drawn):
    levels = np.arange(200.0)[:, None] * np.ones(2)
    curves = CurveSet("", np.array([0, 1]), levels, colour="blue", most=most)
    text = lines([Chart("", [curves], y=Axis(low=0, high=20))], 60, 25)
    assert sum(bool(re.search("[\u2801-\u28ff]", line)) for line in text) == drawn


def test_a_region_is_filled_only_inside_its_outline():
    diamond = Region("", [1, 0, -1, 0], [0, 1, 0, -1], colour="blue")
    text = lines([Chart("", [diamond])], 60, 25)
    filled = [line for line in text if "·" in line]
    assert len(filled) > 15
    assert all(re.fullmatch("[^·]*[\u2801-\u28ff][ ·]+[\u2801-\u28ff][^·]*", line) for line in filled)


def test_a_heat_map_shows_signs_in_their_places_however_large_the_matrix():
    for size in (4, 1000):
        matrix = np.zeros((size, size))
        matrix[0, -1], matrix[-1, 0] = 5, -5
        _, first, *_, last = [
            line.rstrip() for line in lines([Chart("", [Heatmap("L", matrix)])], 60, 17, ASCII)
        ]
        assert first.endswith("#")
        assert len(first) == 32
        assert set(first) == {" ", "#"}
        assert set(last) == {"="}


def test_clipping_matches_sampling():
    for segment in np.random.default_rng(0).uniform(-20, 30, (300, 4)):
        along = np.linspace(segment[:2], segment[2:], 4001)
        inside = along[((along >= 0) & (along <= [10, 5])).all(axis=1)]
        kept = clipped(segment[:, None], 10, 5)
        if len(inside):
            assert kept[:, 0] == pytest.approx([*inside[0], *inside[-1]], abs=0.02)
        else:
            assert not kept.size or np.hypot(*(kept[2:] - kept[:2])) < 0.02


def test_thinning_keeps_spikes_gaps_and_the_ends():
    x, y = np.linspace(0, 50, 100_000), np.zeros(100_000)
    y[[31_415, 62_000, 80_001]] = 7, -3, np.nan
    for kept in (thinned_curve(x, y, 0.5)[1], y[thinned(len(y), 100, y)]):
        assert len(kept) < 410
        assert (np.nanmax(kept), np.nanmin(kept), np.isnan(kept).sum()) == (7, -3, 1)
    assert thinned_curve(x, y, 0.5)[0][[0, -1]].tolist() == [0, 50]


@pytest.mark.parametrize("seed", range(6))
def test_any_numbers_draw_within_the_box(seed):
    rng = np.random.default_rng(seed)
    awkward = np.array(
        [0, 1, 1, 2.5, -3, 1e-300, 1e6, 1e16, 1e300, -1e300, np.nan, np.inf, -np.inf, 1 + 1e-15, 1 + 1e-11]
    )
    for _ in range(150):
        x, y, z = rng.choice(rng.choice(awkward, 4), (3, rng.integers(0, 6)))
        layers = [
            Line("a", x, y, colour="blue", style=rng.choice(["solid", "bold", "dashed"])),
            Points("b", x, z, colour="blue", glyph=rng.choice(["dot", "mark"]), error=y),
            CurveSet("c", x, np.stack([y, z] * rng.choice([1, 20])), colour="green"),
            Band("b", x, y, z, colour="red"),
            Bars("d", x, y, colour="sky", start=z, horizontal=rng.random() < 0.5),
            Rule("e", rng.choice(["x", "y"]), rng.choice(awkward)),
        ]
        frameless = [
            Network(
                "v", np.c_[x, y], rng.integers(0, len(x) or 1, (len(x), 2)), values=z, names=NAMES[: len(x)]
            ),
            Heatmap("h", np.stack([x, y, z])),
        ]
        x_axis, y_axis = (
            Axis(
                "t",
                log=rng.random() < 0.4,
                base=int(rng.choice([2, 10])),
                integer=rng.random() < 0.3,
                low=rng.choice([None, 0]),
                high=rng.choice([None, 5]),
                names=NAMES[:3] if rng.random() < 0.1 else (),
            )
            for _ in "xy"
        )
        chosen = (
            [layer for layer in layers if rng.random() < 0.6]
            if rng.random() < 0.8
            else [frameless[rng.integers(2)]]
        )
        chart = Chart(
            "title", chosen, x=x_axis, y=y_axis, cursor=rng.choice(awkward), square=rng.random() < 0.2
        )
        width, height = int(rng.integers(1, 130)), int(rng.integers(9, 40))
        text = lines([chart], width, height, TerminalStyle(*(rng.random(2) < 0.3).tolist()))
        assert len(text) == height, "\n".join(text)
        assert {cell_len(line) for line in text} == {width}, "\n".join(text)


def test_a_gap_in_a_curve_stays_a_gap():
    chart = Chart("", [Line("", [0, 1, 2, 3, 4], [1, 1, np.nan, 1, 1], colour="blue")], y=Axis(low=0, high=2))
    (row,) = [line for line in lines([chart], terminal=ASCII) if "*" in line]
    assert re.search(r"\*{10} {20,}\*{10}", row)


def test_without_colour_each_curve_has_its_own_shape():
    layers = [Line("a", [0, 1], [0, 0], colour="blue"), Line("b", [0, 1], [1, 1], colour="red")]
    text = lines([Chart("", layers)], terminal=TerminalStyle(shapes=True))
    assert "─● a  ─▲ b" in text[0]
    assert [shape for line in text[1:] for shape in "●▲" if line.count(shape) > 3] == ["▲", "●"]


def test_the_bold_curve_is_not_covered_by_a_later_curve():
    layers = [Line("", [0, 1], [1, 1], colour="red", style="bold"), Line("", [0, 1], [1, 1], colour="blue")]
    rows = draw([Chart("", layers)], 60, 20, TerminalStyle()).rows
    assert {style for row in rows for text, style in row if re.search("[\u2801-\u28ff]", text)} == {
        "red bold"
    }


def test_users_names_are_drawn_as_plain_text():
    angles = np.arange(len(NAMES)) * 2 * np.pi / len(NAMES)
    circle = np.c_[np.cos(angles), np.sin(angles)]
    bars = [Bars(name, [index], [1], colour="blue", horizontal=True) for index, name in enumerate(NAMES)]
    panels = [
        Chart(NAMES[2], [Network("v", circle, np.array([[0, 1]]), values=np.sin(angles), names=NAMES)]),
        Chart(NAMES[4], bars, x=Axis(NAMES[4]), y=Axis(names=NAMES)),
        TextPanel("s", dict.fromkeys(NAMES, NAMES)),
    ]
    for panel in panels:
        text = lines([panel], 100, 30)
        assert all(name in "".join(text) for name in ("[/x]", "$x^$", "東京", "हिन्दी", "😀"))
        assert "\x1b" not in "".join(text)
        assert max(map(cell_len, text)) <= 100
    assert b"<script>" not in figure_file(panels, "svg", "$x^$ <script>")


def test_a_chart_as_a_table():
    layers = [Line("a", [1, 2], [3, 4], colour="blue"), Line("b", [1, 2], [5, 6], colour="red")]
    (panel,) = tabulated(Chart("t", layers, x=Axis("degree (up)")))
    assert {name: list(column) for name, column in panel.table.items()} == {
        "degree": [1, 2],
        "a": [3, 4],
        "b": [5, 6],
    }


@pytest.mark.parametrize(
    ("value", "text"), [(0.04949, "0.0495"), (999.7, "1000"), (12345.6, "12346"), (1e-9, "1e-9"), (-0.0, "0")]
)
def test_numbers(value, text):
    assert number(value) == text


def test_cell_width_agrees_with_rich():
    assert [code for code in range(0x3100) if cell_width(chr(code)) != cell_len(chr(code))] == []


@pytest.mark.parametrize("size", [7, 40, 64])
def test_a_symmetric_matrix_looks_symmetric(size):
    upper = np.triu(np.random.default_rng(size).random((size, size)) < 3 / size)
    matrix = (upper | upper.T | np.eye(size, dtype=bool)).astype(float)
    text = [line for line in lines([Chart("", [Heatmap("", matrix)])])[1:] if "█" in line]
    squares = np.array([[cell == "█" for cell in line[: 2 * len(text) : 2]] for line in text])
    assert (squares == squares.T).all()
    assert not squares.all()


def test_a_decorative_line_is_left_out_of_the_table():
    stems = Line("", [1, 1], [0, 5], colour="blue", decorative=True)
    (panel,) = tabulated(Chart("", [stems, Points("entry", [1], [5], colour="blue")]))
    assert panel.table == {"x": [1], "entry": [5]}


def test_a_band_gives_both_its_edges_to_the_table():
    (panel,) = tabulated(Chart("", [Band("range", [1, 2], [3, 4], [5, 6], colour="blue")]))
    assert panel.table == {"x": [1, 2], "range from": [3, 4], "range to": [5, 6]}


def test_error_bars_reach_one_error_each_way():
    axes = {"x": Axis(low=0, high=10), "y": Axis(low=0, high=10)}
    line = Line("", [2, 8], [5, 5], colour="blue", error=[3, 0])
    text = lines([Chart("", [line], **axes)], 60, 24)
    lit = [row for row, cells in enumerate(text) if re.search("[\u2801-\u28ff]", cells)]
    ticks = y_ticks(text)
    assert abs(lit[0] - position_of(8, ticks, False)) <= 0.6
    assert abs(lit[-1] - position_of(2, ticks, False)) <= 0.6

    points = Points("", [5, 5], [2, 8], colour="blue", error=[1, 4], horizontal=True)
    wide, narrow = (
        cells.count("─") + 1 for cells in lines([Chart("", [points], **axes)], 90, 24) if "─●─" in cells
    )
    assert wide / narrow == pytest.approx(4, rel=0.1)
