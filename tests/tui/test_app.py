"""The app through Textual's pilot, with its real worker process."""

import asyncio
import os
import random
from pathlib import Path

import pytest
from textual import events
from textual.geometry import Size

from engine.limits import Limits
from tui import lessons
from tui.app.app import Eigenlab
from tui.app.desk import Desk
from tui.app.keys import KEYS
from tui.app.runner import Runner
from tui.cli import request_of
from tui.core.policy import Policy
from tui.core.state import State

SNAPSHOTS = Path(__file__).parent / "snapshots"


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def screen(self):
        return "\n".join("".join(text for text, _ in row).rstrip() for row in self.app.board.rows)

    @property
    def dialog(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def params(self):
        return self.app.desk.state.params

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.01)

    async def settle(self):
        await self.pilot.pause()
        await self.until(lambda: not self.app.work.busy and self.app._next_paint is None)

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.settle()

    async def set(self, name, text):
        self.app.desk.place.chosen = name
        await self.press("enter", *text, "enter")


@pytest.fixture
def use(tmp_path, monkeypatch):
    """Runs `async def story(user)` in an app opened with the given words."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)

    def use(*words, size=(80, 24), policy=None, wait=True):
        async def tell(story):
            request = request_of(words, policy or Policy(), headless=False)
            app = Eigenlab(
                Desk(request.state), Runner(request.policy), request.policy, ascii=request.options.ascii
            )
            async with app.run_test(size=size) as pilot:
                user = User(app, pilot)
                if wait:
                    await user.settle()
                await story(user)

        return lambda story: asyncio.run(tell(story))

    return use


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

        def coarse(text):  # rounding may move a single dot
            return [
                "".join(c for c in line if not "\u2800" <= c <= "\u28ff").split()
                for line in text.splitlines()
            ]

        expected = file.read_text("utf-8")
        assert coarse(user.screen) == coarse(expected)
        assert sum(a != b for a, b in zip(user.screen, expected, strict=False)) < 10


def test_stepping_typing_undo_and_reset(use):
    @use()
    async def _(user):
        await user.press("right", "right", "right")
        assert "noise 1 " in user.screen
        await user.press("down", "enter", *"20", "enter")
        assert user.params.n == 20
        await user.press("enter", *"30", "escape", "r")
        assert (user.params.n, user.params.seed) == (20, 1)
        await user.press("u", "u")
        assert user.params.given() == {"sigma": 1}
        await user.press("4", "right", "1")
        assert user.params.sigma == 1 and user.app.desk.places["spectrum"].state.params.graph == "path"
        await user.press("d")
        assert user.params.given() == {}


def test_a_bad_value_is_explained_and_the_chart_stays(use):
    @use("tradeoff", "--model", "poly")
    async def _(user):
        chart = [line[24:] for line in user.screen.splitlines()[1:-1]]
        await user.set("sigma", "[/x]")
        assert "sigma must be" in user.screen.splitlines()[2] and "[/x]" in user.screen
        assert [line[24:] for line in user.screen.splitlines()[1:-1]] == chart
        await user.set("max_degree", "55")
        assert "below n (50)" in " ".join(" ".join(line[:22] for line in user.screen.splitlines()).split())
        await user.set("n", "60")  # the other field gives way, and both take effect
        assert (user.params.max_degree, user.params.n) == (55, 60)


def test_cursor_views_table_scale_zoom_and_pin(use):
    @use()
    async def _(user):
        await user.press("comma", "right_square_bracket", "right_square_bracket")
        assert "Fits at 10 neighbours" in user.screen
        await user.press("left_square_bracket", "left_square_bracket", "y")
        assert "(log)" in user.screen
        await user.press("t", "pagedown")
        assert "lines 15 to" in user.screen
        await user.press("t", "p", "right")
        assert "pinned test" in user.screen and "noise σ 0.7 → 0.8" in user.screen
        await user.press("z")
        assert "design" not in user.screen and "pinned test" in user.screen
        await user.press("escape", "c")
        assert user.app.clipboard == (
            "eigenlab tradeoff --sigma 0.8 --view risk --cursor 10 --scale log --pin sigma=0.7"
        )
        await user.press("escape", "question_mark")
        assert "test = σ² + bias² + variance = 0.64 + " in user.dialog
        await user.press("escape")
        await user.set("model", "poly")  # ten neighbours is no reason to stand on degree ten
        assert user.app.desk.state.cursor is None


def test_the_mouse(use):
    @use()
    async def _(user):
        await user.pilot.click(offset=(79, 10))
        await user.pilot.click(offset=(5, 2))
        await user.settle()
        assert (user.app.desk.state.cursor, user.app.desk.field.name) == (1, "n")
        user.app.post_message(events.MouseScrollUp(None, 5, 2, 0, 0, 0, False, False, False))
        await user.until(lambda: user.params.n == 60)
        await user.pilot.click(offset=(user.screen.index("4 spectrum"), 0))
        assert user.app.desk.state.lab == "spectrum"


def test_the_palette_and_the_file_browser(use, tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "[b]edges.txt").write_text("[/x] [@click=app.quit]y\n[/x] z\n")

    @use(size=(120, 36))
    async def _(user):
        await user.press("ctrl+p", *"view spectrum matr")
        await user.until(lambda: "View spectrum matrices" in user.dialog and "Lab" not in user.dialog)
        await user.press("enter")
        await user.until(lambda: user.app.desk.state.view == "matrices")
        await user.press("o", "enter", "down", "enter", "down")
        assert "[b]edges.txt" in user.dialog
        await user.press("enter")
        assert user.params.graph == "class/[b]edges.txt" and "[@click=app.quit]y" in user.screen


def test_saving_asks_before_it_overwrites(use, tmp_path):
    @use()
    async def _(user):
        (tmp_path / "a.csv").write_text("mine")
        await user.press("s", *"a.csv", "enter", "enter")
        assert (tmp_path / "a.csv").read_text() == "mine"
        await user.press("s", *"a.csv", "enter", "down", "enter")
        assert (tmp_path / "a.csv").read_text().startswith("complexity,") and "Saved a.csv" in user.screen


@pytest.mark.parametrize("ending", ["escape", "newer request", "crash"])
def test_work_that_never_ends_leaves_the_keys_live(use, tmp_path, ending):
    body = "os._exit(9)" if ending == "crash" else "time.sleep(600)"
    (tmp_path / "k.py").write_text(f"import os, time\ndef k(x, z):\n    print('noise')\n    {body}\n")

    @use("fit", "--kernel", "linear")
    async def _(user):
        user.app.desk.place.chosen = "kernel"
        await user.pilot.press("enter", *"k.py:k", "enter")
        if ending == "crash":
            await user.until(lambda: "ended abruptly" in user.screen)
        else:
            await user.until(lambda: "The chart is stale" in user.screen)
        if ending == "escape":
            await user.press("escape")
            assert "Stopped" in user.screen
        assert user.params.kernel == ("k.py:k",)
        await user.press("u")
        assert user.app.desk.place.failure is None and user.app.desk.place.scene.state.params == user.params


def test_the_newest_request_wins(use):
    @use("tradeoff", "--design", "random", "--model", "kernel", "--trials", "10000", wait=False)
    async def _(user):
        await user.until(lambda: user.app.desk.place.scene is not None)  # a first estimate
        assert user.app.work.busy
        await user.set("trials", "7")
        assert "(7 sets)" in user.screen


def test_the_first_lesson_can_be_found_and_finished_from_the_screen(use):
    @use()
    async def _(user):
        assert "l lessons" in user.screen
        await user.press("l", "enter")
        for step in lessons.open_lesson("bias-variance", Policy()).steps:
            if step.question:
                assert "└" not in user.screen and "press space" in user.screen
                await user.press("space")
            assert "└" in user.screen and "space next" in user.screen and step.text.split()[-1] in user.screen
            await user.press("space")
        assert "Lesson finished" in user.dialog


def test_following_ends_with_a_change_of_ones_own(use):
    @use()
    async def _(user):
        user.app.presented(State("tradeoff", user.params.changed(n=9), "fits"))
        await user.settle()
        assert "press f to follow" in user.screen and user.params.n == 50
        await user.press("f", "right")
        user.app.presented(State("tradeoff", user.params.changed(n=11)))
        assert (user.params.n, user.params.sigma, user.app.following) == (9, 0.8, False)


def test_a_small_window_says_so(use):
    @use(size=(40, 10))
    async def _(user):
        assert "too small" in user.screen
        await user.pilot.resize_terminal(80, 24)
        await user.until(lambda: "Risk of" in user.screen)


@pytest.mark.parametrize("seed", range(2))
def test_random_keys_and_resizes(use, tmp_path, seed):
    rng = random.Random(seed)
    keys = [key.keys.split(",")[0] for key in KEYS if key.keys and key.keys != "q"]
    keys += ["up", "down", "left", "right", "right_square_bracket", "escape"] * 5 + [*"123456", "ctrl+p"]
    (tmp_path / "edges.txt").write_text("1 2\n2 3\n")

    # A guest, since no key may download or write.
    @use(policy=Policy(guest=True, folder=tmp_path, limits=Limits(work=1e9)))
    async def _(user):
        app, visited = user.app, set()
        app.actions.quit = lambda: None  # the palette offers it
        for count in range(1500):
            key = rng.choice(keys)
            app.post_message(events.Key(key, key if len(key) == 1 else None))
            await asyncio.sleep(0)
            if count % 6 == 0:
                await user.pilot.pause(0)
                await user.until(lambda: not app.work.busy)
                failure = app.desk.place.failure
                assert not (failure and ("fault" in failure.message or "abruptly" in failure.message)), (
                    app.desk.state
                )
                visited.add(app.desk.state.lab)
            if count % 50 == 0:
                size = Size(rng.randint(20, 200), rng.randint(5, 60))
                app.post_message(events.Resize(size, size))
        await user.settle()
        assert app.is_running and len(visited) == 6


def test_a_mended_file_is_read_again(use, tmp_path):
    @use("spectrum")
    async def _(user):
        await user.set("graph", "g.txt")
        assert "There is no file g.txt" in user.screen
        for edges, count in (("a b\n", 1), ("a b\nb c\n", 2)):
            (tmp_path / "g.txt").write_text(edges)
            await user.press("enter", "enter")
            assert f"edges {count} " in user.screen
