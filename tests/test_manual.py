"""Check that the manual's examples print what it shows, and that its links are valid."""

import re
import shlex
from decimal import Decimal
from itertools import zip_longest

import pytest

from scripts.examples import with_outputs
from scripts.manual import PAGES, ROOT
from scripts.parameters import with_parameter_tables
from scripts.pictures import FOLDER, sessions
from tui import labs, lessons
from tui.cli.arguments import app_request
from tui.core.policy import Policy

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")


def agree(shown, printed):
    """Return True if two lines differ only in spacing, a chart's dots and the rounding of numbers."""
    ours, theirs = (NUMBER.split(re.sub("[\u2800-\u28ff]", " ", line)) for line in (shown, printed))
    if [words.split() for words in ours[::2]] != [words.split() for words in theirs[::2]]:
        return False
    for a, b in zip(map(Decimal, ours[1::2]), map(Decimal, theirs[1::2]), strict=True):
        last_place = min(a.as_tuple().exponent, b.as_tuple().exponent)
        rounding = 10.0**last_place if last_place < 0 else 0
        if float(a) != pytest.approx(float(b), rel=1e-9, abs=max(1.5 * rounding, 1e-12)):
            return False
    return True


def test_lines_agree_only_up_to_rounding():
    assert agree("test  0.561 of 2e-16, 0.30000000000000004", "test 0.562 of 0, 0.3")
    assert not agree("test 0.561", "test 0.563")
    assert not agree("9 rows", "10 rows")
    assert not agree("test 0.561", "train 0.561")


def test_a_stale_output_is_replaced():
    page = """<!-- file pair.txt -->
```text
a b
```
```sh
eigenlab run spectrum pair.txt --format csv
```
<!-- output from="0.0" lines=1 -->
```text
stale
```
"""
    assert with_outputs(page) == page.replace("stale", "0.0,1")


@every_page
def test_examples(page):
    text = page.read_text("utf-8")
    for shown, printed in zip_longest(text.splitlines(), with_outputs(text).splitlines(), fillvalue="(end)"):
        assert agree(shown, printed), "Run: make manual"


@pytest.mark.parametrize("name", [*labs.LABS, "graph"])
def test_tables_of_parameters(name):
    text = (ROOT / "docs/labs" / ("graphs.md" if name == "graph" else f"{name}.md")).read_text("utf-8")
    assert f"<!-- parameters {name} -->" in text
    assert text == with_parameter_tables(text), "Run: make manual"


def test_the_gallery_opens_every_view_once():
    opened = []
    for session in sessions((ROOT / "docs/gallery.md").read_text("utf-8")):
        state = app_request(shlex.split(session.arguments), Policy()).state
        assert session.pictures == [f"{state.lab}-{state.view}"]
        opened.append((state.lab, state.view))
    views = [(name, view.name) for name in labs.LABS for view in labs.load(name).views]
    assert sorted(opened) == sorted(views)


@pytest.mark.parametrize("name", labs.LABS)
def test_a_labs_page_describes_every_view(name):
    text = (ROOT / f"docs/labs/{name}.md").read_text("utf-8")
    assert set(re.findall(r"^\| \[`([\w-]+)`\]", text, re.M)) == {view.name for view in labs.load(name).views}


def links(page):
    """Return the target file and anchor of each local link on a page."""
    found = re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


@every_page
def test_links(page):
    for target, anchor in links(page):
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


def test_every_page_is_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for page in reached:
        reached += {target for target, _ in links(page) if target in PAGES and target not in reached}
    assert set(reached) == set(PAGES)


def test_every_picture_is_shown():
    assert set(FOLDER.iterdir()) <= {target for page in PAGES for target, _ in links(page)}


def test_the_course_lists_the_shipped_lessons():
    text = (ROOT / "docs/guides/take-the-course.md").read_text("utf-8")
    assert re.findall(r"^\| `([\w-]+)` \| [A-Z]", text, re.M) == list(lessons.shipped())
