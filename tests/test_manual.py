"""The manual's examples run, and its links lead somewhere."""

import inspect
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from tui import lessons
from tui.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def run_python(code, names):
    """Run a block. A comment after a call of print is what that call must print."""

    def checked_print(*values):
        line = code.splitlines()[inspect.currentframe().f_back.f_lineno - 1]
        _, _, documented = line.partition(")  # ")
        assert documented in ("", " ".join(map(str, values))), line

    names["print"] = checked_print
    exec(code, names)


def test_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "python":
            run_python(code, names)
        elif language == "toml":
            Path("example.toml").write_text(code, "utf-8")
            assert main(["run", "example.toml"]) == 0, capsys.readouterr().err
        elif language == "sh":
            for line in re.findall(
                r"^eigenlab ((?:run|lessons|assign|answer|grade|data list)\b.*)",
                code.replace("\\\n", ""),
                re.M,
            ):
                assert main(shlex.split(line, comments=True)) == 0, (line, capsys.readouterr().err)


def test_links(page):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
    if page.name == "take-the-course.md":
        assert re.findall(r"^\| `([\w-]+)` \| [A-Z]", text, re.M) == list(lessons.shipped())
    elif page.name == "README.md":
        assert all(f"({other.relative_to(ROOT).as_posix()})" in text for other in PAGES[1:])
