"""Every key and mouse action of the manual, and what the screen then shows."""

import os
import re
from pathlib import Path

import pytest

from tui import labs, lessons
from tui.app.keys import KEYS
from tui.core.policy import Policy

SNAPSHOTS = Path(__file__).parent / "snapshots"
MANUAL = Path(__file__).parents[4] / "docs" / "reference" / "app.md"


@pytest.mark.parametrize(
    ("name", "words", "size"),
    [
        ("tradeoff", "tradeoff", (80, 24)),
        ("tradeoff-ascii", "tradeoff --model poly --ascii", (80, 24)),
        ("spectrum", "spectrum ring --n 8 --view values", (120, 36)),
    ],
)
def test_snapshot(use, name, words, size):
    @use(*words.split(), size=size)
    async def _(user):
        file = SNAPSHOTS / f"{name}.txt"
        if os.environ.get("EIGENLAB_NEW_SNAPSHOTS"):
            file.write_text(user.screen + "\n", "utf-8")

        def words_of(text):  # rounding may move a single dot
            return [re.sub("[\u2800-\u28ff]", "", line).split() for line in text.splitlines()]

        expected = file.read_text("utf-8")
        assert words_of(user.screen) == words_of(expected)
        assert sum(a != b for a, b in zip(user.screen, expected, strict=False)) < 10


def test_the_manual_lists_every_key():
    manual = MANUAL.read_text("utf-8")
    assert [key.shown for key in KEYS if key.shown and f"`{key.shown}`" not in manual] == []


def test_stepping_typing_undo_and_reset(use):
    @use()
    async def _(user):
        await user.press("right", "right", "right", "right", "left")
        assert user.value("noise σ") == "1"
        assert "noise 1 " in user.screen
        await user.press("down", "enter", ["20"], "enter")
        assert user.value("points n") == "20"
        await user.press("enter", ["30"], "escape", "r")
        assert await user.command() == "tradeoff --sigma 1 --n 20 --seed 1"
        await user.press("u", "ctrl+z")
        assert await user.command() == "tradeoff --sigma 1"
        await user.press("4", "right", "1")
        assert user.value("noise σ") == "1"
        assert user.selected.startswith("points n")
        await user.press("enter", "backspace", "enter", "4")
        assert user.value("graph") == "path"
        await user.press("1", "d")
        assert await user.command() == "tradeoff"


def test_a_bad_value_is_explained_and_the_chart_stays(use):
    @use("tradeoff", "--model", "poly")
    async def _(user):
        chart = [line.partition("│")[2] for line in user.lines]
        await user.set("noise σ", "[/x]")
        assert "“noise σ” must be a number from 0 to 100, not '[/x]'" in user.sidebar
        assert [line.partition("│")[2] for line in user.lines] == chart
        await user.press("escape")
        assert "must be" not in user.sidebar
        await user.set("largest degree", "55")
        assert "(55) must be below" in user.sidebar
        await user.set("points n", "60")  # the other field gives way, and both take effect
        assert await user.command() == "tradeoff --n 60 --model poly --max-degree 55"


def test_cursor_views_table_scale_zoom_and_pin(use):
    @use()
    async def _(user):
        await user.press("comma", "]", "tab")
        assert "10 neighbours" in user.screen
        await user.press("[", "shift+tab", "y", "<")
        assert "(log)" in user.screen
        assert "k 20 " in user.screen
        await user.press(">", "t")
        assert re.search(r"│ +50 +0\.49 ", user.screen)
        assert "pgdn scroll" in user.screen
        await user.press("pagedown")
        assert not re.search(r"│ +50 +0\.49 ", user.screen)
        assert re.search(r"│ +30 +0\.49", user.screen)
        await user.press("pageup")
        assert re.search(r"│ +50 +0\.49 ", user.screen)
        await user.press("t", "p", "right")
        assert "pinned test" in user.screen
        assert "noise σ 0.7 → 0.8" in user.screen
        await user.press("z")
        assert "Simulation" not in user.screen
        assert "pinned test" in user.screen
        assert "z parameters" in user.screen
        await user.press("right", "left")
        await user.press("escape")  # only now: while the lab is busy, escape stops it
        assert (
            await user.command() == "tradeoff --sigma 0.8 --view risk --cursor 10 --scale log --pin sigma=0.7"
        )
        await user.press("?")
        assert "What is plotted" in user.screen
        assert "test = σ² + bias² + variance = 0.64 + " in user.screen
        await user.press("escape", "i")
        assert re.search(r"Summary.*\n.*\d", user.screen)
        await user.press("i")
        await user.set("model", "poly")  # ten neighbours is no reason to stand on degree ten
        assert "--cursor" not in await user.command()


def test_a_wide_table_scrolls_sideways(use):
    @use("fit", "--view", "data")
    async def _(user):
        await user.press("pagedown", "pagedown")
        assert "shift+→ columns" in user.screen
        assert not re.search("s6 +progression", user.screen)
        await user.press("shift+right", "shift+right")
        assert re.search("s6 +progression", user.screen)


def test_the_mouse(use):
    @use()
    async def _(user):
        await user.click((78, 10))
        assert "k 1 " in user.screen
        await user.wheel("┤", up=True)
        assert "k 2 " in user.screen
        await user.click("points n")
        assert user.selected == "points n 50"
        await user.wheel("noise σ", up=True)
        assert user.selected == "points n 60"
        await user.click("points n")
        await user.press(["7"], "enter")
        assert user.value("points n") == "7"
        await user.click("fits")
        assert "2 neighbours" in user.screen
        await user.click("l lessons")
        assert "Lessons" in user.screen
        await user.click((0, 0))
        await user.click("3 fit")
        await user.press("t")
        before = user.screen
        await user.wheel("train", up=False)
        assert user.screen != before
        assert await user.command() == "fit"
        await user.click("4 spectrum")
        await user.set("graph", "ring")
        await user.click("1 note")
        assert "This result" in user.screen
        assert "closed form" in user.screen


def test_ascii_and_the_themes(use):
    def is_plain(user):
        return not re.search("[\u2500-\u25ff\u2800-\u28ff]", user.screen)

    @use("linear", "--view", "ranking")
    async def _(user):
        assert not is_plain(user)
        await user.press("ctrl+p", ["ascii"], "enter")
        for keys in ([], ["t"], ["?"], ["escape", "l"], ["escape", "ctrl+p"], ["escape", "enter"]):
            await user.press(*keys)
            assert is_plain(user), user.screen
        await user.press("escape", "t", "ctrl+p", ["themes"], "enter")
        for text in ("ols first", "rows n"):
            assert user.app.screen.get_style_at(*user.position_of(text)).bgcolor.triplet == (255, 255, 255)


def test_the_first_lesson_can_be_found_and_finished_from_the_screen(use):
    @use()
    async def _(user):
        assert "l lessons" in user.screen
        await user.press("l", "enter")
        steps = lessons.open_lesson("bias-variance", Policy()).steps
        for step in steps:
            if step.question:
                assert ("└" in user.screen) != step.question.predict
                assert "a answer" in user.screen
                assert step.text[:30] not in " ".join(user.screen.split())
                await user.press("a", "b" if step.question.choices else [".49"], "enter")
            assert "└" in user.screen
            assert "space next" in user.screen
            assert step.text[:30] in user.screen
            await user.press("space")
        assert "Lesson finished: 2 of 4 points" in user.screen
        await user.press("enter", "space", "n", "n", "b", "b", "b")
        assert "step 1 of" in user.screen
        await user.press("escape")
        assert "step 1 of" not in user.screen


def test_a_small_window_says_so(use):
    @use(size=(40, 10))
    async def _(user):
        assert user.screen.split()[:5] == ["This", "window", "is", "too", "small:"]
        assert "noise" not in user.screen
        await user.resize(80, 24)
        assert "Risk of" in user.screen
        assert user.selected == "noise σ 0.7"


@pytest.mark.parametrize("size", [(64, 18), (80, 24)])
def test_every_lab_and_view_is_whole_and_in_words(use, size):
    @use(size=size)
    async def _(user):
        for number, name in enumerate(labs.LABS, 1):
            await user.press(str(number))
            lab = labs.load(name)
            for view in lab.views_for(lab.params.parse({})) if size == (80, 24) else lab.views[:1]:
                assert f" {view.label or view.name}" in user.lines[1]
                assert "6 smooth" in user.lines[0]
                assert user.lines[-1].endswith("q quit")
                assert not re.search(r"[a-z]_[a-z]|lambda2", user.screen)
                await user.press("]")


def test_a_view_that_cannot_show_its_point_offers_a_setting_that_does(use):
    @use("spectrum", "--view", "wave")
    async def _(user):
        assert user.value("graph") == "example"
        await user.press("g")
        assert user.value("graph") == "path"
        await user.press("g")
        assert "suggests no other setting" in user.screen
        await user.press("u")
        assert user.value("graph") == "example"
