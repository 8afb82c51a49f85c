"""Keys, clicks and resizes that come faster than the screen can follow."""

import asyncio
import os
import random

import pytest
from textual import events
from textual.geometry import Size

from engine.limits import Limits
from tui.app.keys import KEYS
from tui.app.screens.layout import batch_paints
from tui.core.policy import Policy

SEEDS = range(*map(int, os.environ.get("EIGENLAB_HASTE_SEEDS", "0 1").split()))


def test_keys_typed_ahead_take_effect_in_order(use):
    @use(wait=False)
    async def _(user):
        await user.press(
            *("down", "enter", ["129"], "backspace", ["3"], "enter", "p", "right"),
            *("ctrl+p", ["lab spectrum"], "enter", "right", "1"),
        )
        assert await user.command() == "tradeoff --n 150 --pin n=123"
        await user.press("4")
        assert user.value("graph") == "path"


@pytest.mark.parametrize("turns", [0, 3, 10, 25])
def test_closing_while_the_screen_is_being_built_does_not_crash(use, turns):
    apps = []

    @use(wait=False)
    async def _(user):
        apps.append(user.app)
        user.type_ahead("3", "enter", ["7"], "enter", "4")
        for _ in range(turns):
            await asyncio.sleep(0)

    assert not apps[0].return_code


def test_changes_made_during_a_paint_batch_are_painted_without_another_key(use):
    @use()
    async def _(user):
        await asyncio.sleep(0.2)
        with batch_paints(user.app):
            user.app.screen.query_one("#app-name").update("Fresh news")  # it needs a new layout
            await asyncio.sleep(0.2)
            assert "Fresh news" not in user.screen
        await user.shows("Fresh news")


def test_enter_three_times_in_the_search(use):
    @use()
    async def _(user):
        await user.press("ctrl+p", "down", "enter", "enter", "enter")
        assert user.app.return_code is None
        await user.press("ctrl+p", ["draw new random"], "enter", "enter", "enter")
        assert await user.command() == "tradeoff --seed 1"


@pytest.mark.parametrize("key", ["l", "?", "s", "ctrl+p", "t"])
def test_a_dialog_in_a_tiny_window(use, key):
    @use()
    async def _(user):
        await user.press(key)
        before = user.screen
        for size in ((4, 24), (1, 1), (80, 2), (80, 24)):
            await user.resize(*size)
        assert user.screen == before


@pytest.mark.parametrize("seed", SEEDS)
def test_random_keys_clicks_and_resizes(use, tmp_path, seed):
    rng = random.Random(seed)
    keys = [key.keys.split(",")[0] for key in KEYS if key.keys and key.keys != "q"]
    keys += ["up", "down", "left", "right", "]", "escape", "enter"] * 4 + [*"123456", "backspace", "end"]
    (tmp_path / "edges.txt").write_text("1 2\n2 3\n")

    # A guest, since no key may download or write.
    @use(policy=Policy(guest=True, folder=tmp_path, limits=Limits(work=1e9)))
    async def _(user):
        app, faults = user.app, set()
        app.controller.call_after_saves = lambda quit: None  # the footer and the search offer to quit
        size = app.size
        for _ in range(300):
            chance, x, y = rng.random(), rng.randrange(size.width), rng.randrange(size.height)
            if chance < 0.75:
                user.type_ahead(rng.choice(keys))
            elif chance < 0.9:
                y = rng.choice([y, y, 0, 1, size.height - 1])
                for kind in (events.MouseDown, events.MouseUp) * rng.choice([1, 1, 3]):
                    user.mouse(kind, x, y)
            elif chance < 0.96:
                user.mouse(rng.choice([events.MouseScrollUp, events.MouseScrollDown, events.MouseMove]), x, y)
            else:
                size = Size(rng.choice([1, 4, 70, 80, 120, 160]), rng.choice([1, 5, 18, 24, 40]))
                app.post_message(events.Resize(size, size))
            await asyncio.sleep(rng.choice([0, 0, 0, 0.005, 0.03]))
            faults |= {lab.failure.message for lab in app.controller.workspace.labs.values() if lab.failure}
            assert app.return_code is None
        await user.press(*["escape"] * 6)
        await user.resize(80, 24)
        await user.press("1", "d", "ctrl+p", ["view tradeoff risk"], "enter")
        assert "Test error is lowest at 9 neighbours" in user.screen
        assert [fault for fault in faults if "fault in" in fault or "abruptly" in fault] == []
