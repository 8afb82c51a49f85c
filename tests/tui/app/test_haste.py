"""Keys, clicks and resizes that come faster than the screen can follow."""

import asyncio
import os
import random

import pytest
from textual import events
from textual.geometry import Size

from engine.limits import Limits
from tui.app import textual_internals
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
def test_closing_while_the_screen_is_being_built_is_no_fault(use, turns):
    apps = []

    @use(wait=False)
    async def _(user):
        apps.append(user.app)
        user.type_ahead("3", "enter", ["7"], "enter", "4")
        for _ in range(turns):
            await asyncio.sleep(0)

    assert not apps[0].return_code


def test_what_changed_while_painting_was_held_is_painted_without_a_further_key(use):
    @use()
    async def _(user):
        await asyncio.sleep(0.2)
        with batch_paints(user.app):
            user.app.screen.query_one("#app-name").update("Fresh news")  # it needs a new layout
            await asyncio.sleep(0.2)
            assert "Fresh news" not in user.screen
        await user.shows("Fresh news")


def test_a_fault_before_closing_is_reported(use, capfd):
    with pytest.raises(ZeroDivisionError):

        @use()
        async def _(user):
            user.app.screen.call_later(lambda: 1 / 0)
            await user.until(lambda: user.app.return_code == 1)

    assert "a fault in eigenlab (ZeroDivisionError" in " ".join(capfd.readouterr().err.split())


def test_enter_three_times_in_the_search(use):
    @use()
    async def _(user):
        await user.press("ctrl+p", "down", "enter", "enter", "enter")
        assert user.app.return_code is None
        await user.press("ctrl+p", ["draw new random"], "enter", "enter", "enter")
        assert await user.command() == "tradeoff --seed 1"


@pytest.mark.parametrize("keys", [(), ("?",)])
def test_two_sizes_that_wait_together_do_not_take_turns_for_ever(use, keys):
    @use()
    async def _(user):
        await user.press(*keys)
        before, screen, layouts = user.screen, user.app.screen, []
        lay_out = screen._refresh_layout

        def counted(*arguments, **options):
            layouts.append(arguments)
            assert len(layouts) < 30
            lay_out(*arguments, **options)
            screen.call_later(lambda: None)  # any message between two sizes keeps Textual from merging them

        screen._refresh_layout = counted
        for size in (Size(120, 40), Size(80, 24)):
            screen.post_message(events.Resize(size, size))
            screen.call_later(lambda: None)
        await user.press()
        assert user.screen == before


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


def test_textual_still_has_what_is_overridden():
    from textual.drivers import linux_driver

    assert "getincrementaldecoder" in vars(linux_driver)
    for ours in (textual_internals.AppWithoutTraceback, textual_internals.StudentDriver):
        private = [name for name in vars(ours) if name[0] == "_" and callable(getattr(ours, name))]
        assert [name for name in private if not hasattr(ours.__base__, name)] in ([], ["_read_keys"])
