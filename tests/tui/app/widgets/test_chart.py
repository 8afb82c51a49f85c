"""Companion charts, playback, dragging, highlighting a series, editing edges, and a lesson's layout."""

import re

import pytest
from textual import events

from tui.app import player
from tui.app.controller import COURSE_OFFER

WIDE = (120, 36)


def test_a_wide_window_shows_both_charts_and_the_cursor_moves_both(use):
    @use("spectrum", size=WIDE)
    async def _(user):
        assert re.search("Eigenvector v₂ on example.*Eigenvalues of example", user.screen)
        await user.press(".")
        assert "Eigenvector v₃" in user.screen
        assert "◆ λ₃" in user.screen
        await user.resize(109, 36)
        assert "Eigenvector" not in user.screen


def test_a_narrow_window_computes_the_companion_only_while_it_is_swapped_in(use):
    @use("spectrum")
    async def _(user):
        current = user.app.controller.workspace.current
        assert current.scene.companion is None
        await user.press("v", ".")
        assert "Eigenvector v₃" in user.screen
        assert "Eigenvalues of" not in user.screen
        await user.press("v", ".")
        assert "Eigenvalues of" in user.screen
        assert current.scene.companion is None
        await user.resize(*WIDE)
        assert "Eigenvector v₄" in user.screen


def test_dragging_moves_the_cursor_only_while_the_button_is_down(use):
    @use("spectrum", "path", "--n", "40")
    async def _(user):
        user.mouse(events.MouseDown, 40, 10)
        user.mouse(events.MouseMove, 78, 10)
        await user.press()
        assert "λ₄₀ 3.99" in user.screen
        user.mouse(events.MouseUp, 78, 10)
        user.app.post_message(events.MouseMove(None, 40, 10, 0, 0, 0, False, False, False))
        await user.press()
        assert "λ₄₀ 3.99" in user.screen


def shown_while_playing(use, words, read):
    """Play a view to its end, and return `read` of each scene that arrived, and the command afterwards."""
    seen, commands = [], []

    @use(*words)
    async def _(user):
        workspace = user.app.controller.workspace
        accept = workspace.accept_scene
        workspace.accept_scene = lambda asked, scene: (seen.append(read(scene)), accept(asked, scene))
        await user.press("m")
        await user.until(lambda: not user.app.controller.player.is_playing)
        await user.settle()
        commands.append(await user.command())

    return seen, commands[0]


def test_play_sweeps_the_cursor_once_and_puts_it_back(use, monkeypatch):
    monkeypatch.setattr(player, "PASS_SECONDS", 0.01)
    cursors, command = shown_while_playing(use, ["spectrum"], lambda scene: scene.state.cursor)
    assert cursors == [1, 2, 3, 4, 5, 6, None]
    assert command == "spectrum"


def test_play_draws_one_training_set_after_another(use, monkeypatch):
    monkeypatch.setattr(player, "PASS_SECONDS", 0.01)
    words = ["tradeoff", "--trials", "4", "--view", "fits"]
    titles, command = shown_while_playing(use, words, lambda scene: scene.picture.panels[0].title)
    assert len(titles) == len(set(titles)) == 4 + 1
    assert command == " ".join(words)


def test_a_change_stops_the_play(use):
    @use()
    async def _(user):
        await user.press("m")
        assert "m stop" in user.screen
        await user.press("right")
        assert not user.app.controller.player.is_playing


def test_a_series_is_highlighted_hidden_and_shown_again(use):
    def colours(user):
        return {style for row in user.app.screen.query_one("ChartView")._drawing.rows for _, style in row}

    @use()
    async def _(user):
        await user.click("bias²")
        assert {"green bold", "dim"} <= colours(user)
        assert "orange bold" not in colours(user)
        await user.press("h")
        assert not {"green", "green bold"} & colours(user)
        await user.click("─ bias²")
        assert {"green", "orange bold"} <= colours(user)
        await user.press("e")
        assert "green" not in colours(user)


def test_two_clicks_add_an_edge_and_two_more_remove_it(use):
    @use("spectrum", "--view", "graph")
    async def _(user):
        await user.click("●1:")
        assert "join it to 1" in user.screen
        await user.click("●3:")
        assert await user.command() == "spectrum --add 1-3 --view graph"
        assert "edges 8" in user.screen
        await user.click("●3:")
        await user.click("●1:")
        assert await user.command() == "spectrum --view graph"


def test_a_lesson_folds_the_parameters_until_they_are_asked_for(use):
    @use("families")
    async def _(user):
        assert re.match(" spectrum +graph path +size n 20", user.lines[0])
        assert "▾ Graph" not in user.screen
        await user.press("down")
        assert user.selected == "graph path"
        await user.press("space")
        assert "▾ Graph" not in user.screen


def test_full_screen_keeps_the_parameter_being_changed_in_view(use):
    @use()
    async def _(user):
        await user.press("z", "down", "right")
        assert re.match(" tradeoff +points n 60", user.lines[0])


@pytest.mark.parametrize(("words", "is_offered"), [((), True), (("tradeoff",), False)])
def test_a_launch_that_names_nothing_offers_the_course(use, words, is_offered):
    @use(*words)
    async def _(user):
        assert (COURSE_OFFER in user.screen) == is_offered


def test_a_chart_that_fits_offers_no_scrolling(use):
    @use("spectrum", "hypercube", "--k", "8", "--view", "density", size=(120, 32))
    async def _(user):
        assert "q quit" in user.lines[-1]
        assert "scroll" not in user.lines[-1]
