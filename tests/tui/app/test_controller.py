"""Slow work, saving, and input files that change."""

import os

import pytest

SLOW_KERNEL = "import os, time\ndef k(x, z):\n    print('noise')\n    {}\n"


@pytest.mark.parametrize("ending", ["escape", "newer request", "crash"])
def test_keys_still_work_during_an_endless_computation(use, tmp_path, ending):
    (tmp_path / "k.py").write_text(
        SLOW_KERNEL.format("os._exit(9)" if ending == "crash" else "time.sleep(600)")
    )

    @use("fit", "--kernel", "linear")
    async def _(user):
        await user.select("kernel")
        before = user.screen
        user.type_ahead("enter", ["k.py:k"], "enter")
        await user.shows("ended abruptly" if ending == "crash" else "The chart is stale")
        if ending == "escape":
            await user.press("escape")
            assert "Stopped" in user.screen
        assert user.selected.endswith("k.py:k")
        await user.press("u")
        assert user.screen == before


def test_the_newest_request_wins(use):
    @use("tradeoff", "--design", "random", "--model", "kernel", "--trials", "10000", wait=False)
    async def _(user):
        await user.shows("The chart is not final")  # a first estimate
        user.type_ahead("down", "enter", ["7"], "enter", "d")
        await user.shows("Test error is lowest at 9 neighbours")


def test_quitting_finishes_a_save_first(use, tmp_path):
    @use()
    async def _(user):
        user.type_ahead("s", "enter", "q")
        await user.until(lambda: user.app.return_code == 0)

    assert (tmp_path / "tradeoff.html").read_text().endswith("</html>\n")


def test_a_save_that_fails_keeps_the_app_open(use, tmp_path):
    @use("cluster", "ring", "--view", "agreement")
    async def _(user):
        await user.press("s", ["a.png"], "enter", "q")
        assert "There is no figure to save" in user.screen
        assert user.app.return_code is None


def test_a_corrected_file_is_read_again(use, tmp_path):
    @use("spectrum")
    async def _(user):
        await user.set("graph", "g.txt")
        assert "There is no file g.txt" in user.screen
        for edges, count in (("a b\n", 1), ("a b\nb c\n", 2)):
            (tmp_path / "g.txt").write_text(edges)
            await user.press("enter", "enter")
            assert f"edges {count} " in user.screen


@pytest.mark.parametrize("keys", [("enter", "enter"), (".", ",")], ids=["reopened", "at the next key"])
def test_a_file_replaced_by_one_of_the_same_size_and_time_is_read_again(use, tmp_path, keys):
    file = tmp_path / "g.txt"
    file.write_text("a b\nb c\n")
    first = file.stat()

    @use("spectrum", "g.txt")
    async def _(user):
        assert "components 1" in user.screen
        file.write_text("a b\nc d\n")
        os.utime(file, ns=(first.st_atime_ns, first.st_mtime_ns))
        await user.press(*keys)
        assert "components 2" in user.screen


def test_no_file_that_the_app_has_had_open_is_replaced(use, tmp_path):
    (tmp_path / "g.csv").write_text("a,b\nb,c\n")

    @use("spectrum", "g.csv")
    async def _(user):
        await user.press("right", "1", "s", ["g.csv"], "enter")
        assert "would destroy" in user.screen
        assert (tmp_path / "g.csv").read_text() == "a,b\nb,c\n"


def test_a_saved_report_has_the_discussion_as_it_is_then_in_any_lab(use, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text("A draft.")

    @use("tradeoff", "--author", "Student A", "--discussion", "notes.md", "--all-views")
    async def _(user):
        await user.press("6")
        notes.write_text("My *last* words.")
        user.type_ahead("s", "enter", "q")
        await user.until(lambda: user.app.return_code == 0)

    page = (tmp_path / "smooth.html").read_text("utf-8")
    assert "Student A" in page
    assert "My <em>last</em> words." in page


def test_a_chart_is_stale_from_when_its_file_is_replaced_until_it_is_drawn_again(use, tmp_path):
    rows = "".join(f"{i},{i * i % 11}\n" for i in range(40))
    (tmp_path / "mine.csv").write_text("x,price\n" + rows)

    @use("fit", "mine.csv")
    async def _(user):
        assert not user.app.controller.is_stale
        (tmp_path / "mine.csv").write_text("x,rental\n" + rows)
        assert user.app.controller.is_stale
        await user.shows("rental")
        await user.settle()
        assert not user.app.controller.is_stale
