"""The view tabs, and which of them fit."""

import random
import re

from tui import labs
from tui.app.widgets.tabs import tabs_that_fit


def test_tabs_are_whole_and_arrows_lead_to_the_rest(use):
    labels = {view.name: view.label or view.name for view in labs.load("fit").views}

    @use("fit")
    async def _(user):
        def tabs():
            return set(re.split("  +", user.lines[1].split("│")[1].strip("<> ")))

        first_tabs = tabs()
        assert user.lines[1].endswith(">")
        assert first_tabs < set(labels.values())
        await user.click((user.lines[1].index(">"), 1))
        assert "│ <" in user.lines[1]
        assert tabs() <= set(labels.values())
        assert labels[(await user.command()).split()[-1]] in tabs() - first_tabs


def test_the_tabs_that_fit_include_the_active_tab_and_fill_the_width():
    rng = random.Random(0)
    for _ in range(500):
        widths = [rng.randint(4, 14) for _ in range(rng.randint(1, 10))]
        room, active, first = rng.randint(16, 90), rng.randrange(len(widths)), rng.randrange(len(widths))
        shown = tabs_that_fit(widths, room, active, first)

        def cells(start, stop, widths=widths):
            return sum(widths[start:stop]) + (start > 0) + (stop < len(widths))

        assert active in shown
        assert cells(shown.start, shown.stop) <= room
        assert shown.start == 0 or cells(shown.start - 1, shown.stop) > room
        assert shown.stop == len(widths) or cells(shown.start, shown.stop + 1) > room
