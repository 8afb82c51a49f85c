"""Memory stays level over a long session: what leaves the screen is freed."""

import gc

import pytest
from textual.strip import Strip
from textual.widget import Widget

from tui.core.context import MAX_ENTRIES, Context
from tui.labs import load
from tui.workspace.scene import run_lab


def live(kind):
    gc.collect()
    return [each for each in gc.get_objects() if issubclass(type(each), kind)]


def lines_with(text):
    return sum(text in strip.text for strip in live(Strip))


@pytest.mark.parametrize(
    ("before", "opening", "closing", "text"),
    [
        ([], "?", ["escape"], "What is plotted"),
        ([], "enter", ["escape"], "Enter accepts"),
        (["t"], "r", ["4"], "One fit: "),
    ],
    ids=["page", "prompt", "table"],
)
def test_what_leaves_the_screen_keeps_no_rendered_lines(use, before, opening, closing, text):
    @use("tradeoff", size=(120, 36))
    async def story(user):
        earlier = lines_with(text)
        await user.press(*before, opening)
        assert lines_with(text) > earlier
        await user.press(*closing)
        assert text not in user.screen
        assert lines_with(text) <= earlier


def test_the_number_of_widgets_stays_level(use):
    @use("tradeoff", size=(120, 36))
    async def story(user):
        counts = []
        for _ in range(3):
            for keys in ("4r]", "?", ["escape"], "i", ["escape"], "[1"):
                await user.press(*keys)
            counts.append(len(live(Widget)))
        assert counts[2] <= counts[1]


def test_the_worker_keeps_a_bounded_number_of_results():
    context, params = Context(), load("spectrum").params
    kind = type(run_lab("spectrum", params.parse({}), context))
    earlier = len(live(kind))
    for seed in range(2 * MAX_ENTRIES):
        run_lab("spectrum", params.parse({"seed": seed}), context)
    assert len(live(kind)) - earlier <= MAX_ENTRIES
