"""The app's save dialog replaces nobody's work."""

from pathlib import Path


def test_a_key_with_a_typo_and_an_answers_file_are_not_offered_for_replacing(use):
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
