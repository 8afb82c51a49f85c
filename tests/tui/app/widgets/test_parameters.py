"""The parameter panel: help, folding and scrolling."""


def test_the_selected_parameter_shows_its_help_and_range(use):
    @use()
    async def _(user):
        assert "standard deviation" in user.sidebar
        assert "0 to 100" in user.sidebar
        await user.press("down")
        assert "1 to 2,000" in user.sidebar
        assert "standard deviation" not in user.sidebar
        await user.select("model")
        assert "knn, poly, kernel" in user.sidebar


def test_groups_fold_and_hide_no_value_that_was_given(use):
    @use()
    async def _(user):
        assert "▸ Simulation" in user.sidebar
        assert "seed" not in user.sidebar
        await user.press("up")
        assert user.selected == "▸ Simulation"
        await user.press("right", "up", "down", "down", "down", "right")
        assert user.selected == "seed 1"
        await user.click("Simulation")
        assert user.selected == "▸ Simulation"
        await user.press("enter")
        assert user.value("seed") == "1"

    @use("tradeoff", "--trials", "7")
    async def _(user):
        assert user.value("training sets") == "7"


def test_groups_that_unfold_themselves_leave_the_selected_parameter_in_sight(use):
    @use("fit", "--lam", "0.001", "--target", "progression", "--gamma", "0.1", size=(80, 24))
    async def _(user):
        assert "diabetes" in user.sidebar


def test_the_first_groups_title_is_visible_whenever_its_first_parameter_is_selected(use):
    @use("smooth", size=(80, 24))  # one row too low for the whole panel
    async def _(user):
        assert user.lines[1].startswith("▾ Graph")
        await user.press("up")
        assert not user.lines[1].startswith("▾ Graph")
        await user.press("down")
        assert user.lines[1].startswith("▾ Graph")
