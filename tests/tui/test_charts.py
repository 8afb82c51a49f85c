import numpy as np
import pytest
from rich.cells import cell_len

from tui.charts import canvas, raster
from tui.charts.axes import Scale
from tui.charts.canvas import TerminalStyle
from tui.charts.figure import figure_file
from tui.charts.model import Axis, Bars, Chart, CurveSet, Line, Network, Points, Rule, TextPanel
from tui.charts.sheet import tabulated
from tui.charts.terminal import draw
from tui.formatting import number

NAMES = ["[/x]", "<script>", "$x^$", "=SUM(A1)", "\x1b[31mred\x07", "東京", "_hidden"]


def lines(panels, width=60, height=20, look=None):
    return [
        "".join(text for text, _ in row) for row in draw(panels, width, height, look or TerminalStyle()).rows
    ]


@pytest.mark.parametrize(
    ("axis", "low", "high", "labels"),
    [
        (Axis(), 0, 1.07, ["0", "0.2", "0.4", "0.6", "0.8", "1.0"]),
        (Axis(), 6.7, 31.3, ["10", "15", "20", "25", "30"]),
        (Axis(integer=True), 0, 2, ["0", "1", "2"]),
        (Axis(), 0, 4e-9, ["0", "1e-9", "2e-9", "3e-9", "4e-9"]),
        (Axis(log=True), 0, np.log10(50), ["1", "2", "5", "10", "20", "50"]),
        (Axis(log=True, base=2), -30, 10, ["2⁻³⁰", "2⁻²⁰", "2⁻¹⁰", "1", "2¹⁰"]),
    ],
)
def test_ticks_are_round(axis, low, high, labels):
    assert list(Scale(axis, low, high).ticks(6).values()) == labels


@pytest.mark.parametrize(
    ("value", "text"), [(0.04949, "0.0495"), (999.7, "1000"), (12345.6, "12346"), (1e-9, "1e-9"), (-0.0, "0")]
)
def test_numbers(value, text):
    assert number(value) == text


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("reverse", [False, True])
def test_curves_points_and_ticks_agree(log, reverse):
    ends, middle = ([1, 100], 10) if log else ([0, 20], 10)
    axis = Axis(log=log, reverse=reverse, low=ends[0], high=ends[1])
    curve = Line("", [middle, middle], ends, "blue"), Line("", ends, [middle, middle], "blue")
    chart = Chart("", [*curve, Points("", [middle], [middle], "red", "mark")], axis, axis, cursor=middle)
    text = lines([chart], 61, 21, TerminalStyle(ascii=True))
    (row,) = [index for index, line in enumerate(text) if "@" in line]
    column = text[row].index("@")
    assert text[row].lstrip().startswith("10+***") and text[row - 2][column] == "*"
    assert text[-3][column] == "^" and "10" in text[-2][column - 1 : column + 2]
    value = draw([chart], 61, 21, TerminalStyle()).value_at(column, row)
    assert value == pytest.approx(middle, rel=0.05)


def test_clipping_matches_sampling():
    pieces = np.random.default_rng(0).uniform(-20, 30, (4, 300))
    for piece in pieces.T:
        along = np.linspace(piece[:2], piece[2:], 4001)
        inside = along[((along >= 0) & (along <= [10, 5])).all(axis=1)]
        kept = raster.clipped(piece[:, None], 10, 5)
        if len(inside):
            assert kept[:, 0] == pytest.approx([*inside[0], *inside[-1]], abs=0.02)
        else:
            assert not kept.size or np.hypot(*(kept[2:] - kept[:2])) < 0.02


def test_thinning_keeps_a_spike():
    y = np.zeros(100_000)
    y[31_415] = 7
    x, y = raster.thinned(np.linspace(0, 50, len(y)), y)
    assert len(x) <= 404 and y.max() == 7


@pytest.mark.parametrize("seed", range(4))
def test_any_numbers_draw_within_the_box(seed):
    rng = np.random.default_rng(seed)
    awkward = np.array([0, 1, 1, 2.5, -3, 1e-300, 1e6, 1e300, -1e300, np.nan, np.inf, -np.inf, 1 + 1e-15])
    for _ in range(60):
        x, y, z = rng.choice(rng.choice(awkward, 4), (3, rng.integers(0, 6)))
        layers = [
            Line("a", x, y, "blue", rng.choice(["solid", "bold", "dashed"])),
            Points("b", x, z, "red", error=y),
            CurveSet("c", x, np.stack([y, z]), "green"),
            Bars("d", x, y, "sky", z, horizontal=rng.random() < 0.5),
            Rule("e", rng.choice(["x", "y"]), rng.choice(awkward)),
        ]
        axes = [
            Axis("t", rng.random() < 0.4, low=rng.choice([None, 0]), high=rng.choice([None, 5])) for _ in "xy"
        ]
        chart = Chart(
            "title", [layer for layer in layers if rng.random() < 0.6], *axes, cursor=rng.choice(awkward)
        )
        width, height = int(rng.integers(1, 130)), int(rng.integers(1, 40))
        text = lines([chart], width, height, TerminalStyle(*(rng.random(2) < 0.3).tolist()))
        assert len(text) == height and {cell_len(line) for line in text} == {width}


def test_a_gap_in_a_curve_stays_a_gap():
    chart = Chart("", [Line("", [0, 1, 2, 3, 4], [1, 1, np.nan, 1, 1], "blue")], y=Axis(low=0, high=2))
    (row,) = [line for line in lines([chart], look=TerminalStyle(ascii=True)) if "*" in line]
    assert "*" + " " * 20 in row and row.endswith("*")


def test_without_colour_each_curve_has_its_own_shape():
    layers = [
        Line(name, [0, 1], [level, level], ink)
        for level, (name, ink) in enumerate([("a", "blue"), ("b", "red")])
    ]
    text = lines([Chart("", layers)], look=TerminalStyle(shapes=True))
    assert "─● a  ─▲ b" in text[0]
    assert [shape for line in text[1:] for shape in "●▲" if line.count(shape) > 3] == ["▲", "●"]


def test_users_names_stay_text():
    count = len(NAMES)
    angles = np.arange(count) * 2 * np.pi / count
    network = Network(
        "v", np.c_[np.cos(angles), np.sin(angles)], np.array([[0, 1]]), np.sin(angles), names=NAMES
    )
    bars = [Bars(name, [index], [1], "blue", horizontal=True) for index, name in enumerate(NAMES)]
    panels = [
        Chart(NAMES[2], [network]),
        Chart(NAMES[4], bars, y=Axis(names=NAMES)),
        TextPanel("s", dict.fromkeys(NAMES, NAMES)),
    ]
    for panel in panels:
        text = lines([panel], 100, 30)
        assert all(name in "".join(text) for name in ("[/x]", "$x^$", "東京")) and "\x1b" not in "".join(text)
        assert max(map(cell_len, text)) <= 100
    assert b"<script>" not in figure_file(panels, "svg", "$x^$ <script>")


def test_a_chart_as_a_table():
    chart = Chart(
        "t", [Line("a", [1, 2], [3, 4], "blue"), Line("b", [1, 2], [5, 6], "red")], Axis("degree (up)")
    )
    assert {name: list(column) for name, column in tabulated(chart)[0].table.items()} == {
        "degree": [1, 2],
        "a": [3, 4],
        "b": [5, 6],
    }


def test_the_quick_width_agrees_with_rich():
    assert [code for code in range(0x3100) if canvas.cell_len(chr(code)) != cell_len(chr(code))] == []
