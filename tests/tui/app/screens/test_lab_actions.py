"""The dialogs that search, open files and save."""

from pathlib import Path


def test_saving_refuses_to_overwrite_a_malformed_answer_key_or_an_answers_file(use):
    files = {
        "key.toml": 'format = 3\n[[steps]]\nid = "q\nquestion = "?"\nanswer = 2\n',
        "mine.json": '{"format": 1, "lesson": "Week 5", "student": "Student A", "answers": {"q": "2"}}',
    }
    for name, text in files.items():
        Path(name).write_text(text)

    @use("tradeoff", size=(160, 30))
    async def _(user):
        for name in files:
            await user.press("s", [name], "enter")
            assert name in user.screen
            assert "is not replaced" in " ".join(user.screen.split())
            await user.press("escape")

    assert {name: Path(name).read_text() for name in files} == files


def test_the_search_and_the_file_browser(use, tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "[b]edges.txt").write_text("[/x] [@click=app.quit]y\n[/x] z\n")

    @use(size=(120, 36))
    async def _(user):
        await user.press("ctrl+p", ["view spectrum matr"])
        assert "View spectrum matrices" in user.screen
        assert "Lab " not in user.screen
        await user.press("enter")
        assert "L = D − A" in user.screen
        await user.press("o", "enter", "down", "enter", "down")
        assert "[b]edges.txt" in user.screen
        await user.press("enter")
        assert user.value("graph") == "class/[b]edges.txt"
        assert "[@click=app.quit]y" in user.screen
        await user.press("[", "[", "[", "[", "t")
        assert "[@click=app.quit]y" in user.screen


def test_saving_asks_before_it_overwrites(use, tmp_path):
    @use()
    async def _(user):
        (tmp_path / "a.csv").write_text("mine")
        await user.press("s", ["a.csv"], "enter", "enter")
        assert (tmp_path / "a.csv").read_text() == "mine"
        await user.press("s", ["a.csv"], "enter", "down", "enter", "enter")
        assert (tmp_path / "a.csv").read_text().startswith("complexity,")
        assert "Saved a.csv" in user.screen
