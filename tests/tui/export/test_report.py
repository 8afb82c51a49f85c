import base64
import json
import shlex
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from engine.errors import InputError
from tui import labs
from tui.core.policy import Policy
from tui.export.report import markup, student_work, views
from tui.export.report.markdown import markdown_html

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
FIT = ["fit", "diabetes", "--sample", "80", "--kernel", "gaussian", "--against", "ridge", "--repeats", "2"]
SMALL = ["spectrum", "path", "--n", "3"]


@pytest.fixture(autouse=True)
def blank_figures(monkeypatch):
    """Skip drawing the figures, which takes most of a report's time and which other tests cover."""
    monkeypatch.setattr(views, "figure_file", lambda charts, kind, row_inches: b"<svg/>")


@pytest.fixture
def report(run):
    return lambda *words, **options: parsed(run("run", *words, "--format", "html", **options))


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def texts(page, selector):
    return [element.get_text() for element in page.select(selector)]


def test_a_fit_opens_with_its_three_answers(report, run, few_draws):
    page = report(*FIT, "--all-views")
    printed = [run("run", *FIT, "--view", view) for view in ("comparison", "learning", "decomposition")]
    for finding, text in zip(texts(page, ".findings dd"), printed, strict=True):
        assert finding in " ".join(text.split())
    for link in page.select(".findings a"):
        assert link.find_next("dd").get_text() in page.select_one(link["href"]).get_text()
    assert {"Learning", "Decomposition", "The weight of each training row"} <= set(texts(page, "h3"))
    assert "at random, into 40 to train on and 40 to test on" in page.get_text()
    assert "Efron" in page.get_text()


def test_costly_views_and_tables_come_only_when_asked_for(report, run, few_draws):
    def costly_tables(*flags):
        tables = json.loads(run("run", *FIT, *flags, "--format", "json"))["tables"]
        return {"learning", "decomposition", "chart"} & tables.keys()

    assert costly_tables() == set()
    assert costly_tables("--all-views") == {"learning", "decomposition"}
    costly = {"Would more data help?", "Learning", "Is the error bias or variance?", "Decomposition"}
    assert not costly & set(texts(report(*FIT), "h3"))
    assert costly & set(texts(report(*FIT, "--view", "learning"), "h3")) == {
        "Would more data help?",
        "Learning",
    }


def test_a_view_with_nothing_to_draw_says_why(report, run):
    words = ["fit", "diabetes", "--method", "ols", "--test-fraction", "0", "--all-views"]
    page = report(*words)
    assert "comparison: Models are compared on test rows, and there are none." in texts(page, "li")
    assert "no test error" in page.get_text()
    assert "nothing to tune" in page.get_text()
    document = json.loads(run("run", *words, "--format", "json"))
    assert "learning" not in document["tables"]
    assert "The table learning is left out. This needs test rows." in " ".join(document["notes"])


def test_a_view_past_a_limit_does_not_cost_the_report(report, monkeypatch):
    def refuse(*arguments):
        raise InputError("Too many edges.")

    monkeypatch.setattr("tui.labs.spectrum.form_view.quadratic_form", refuse)
    assert "form: Too many edges." in texts(report(*SMALL, "--all-views"), "li")


@pytest.mark.parametrize("name", labs.LABS)
def test_every_lab_makes_a_submission_that_its_command_reproduces(name, run, few_draws):
    Path("my notes.md").write_text("# Mine\n\nWords.")
    Path("mine.py").write_text("raise SystemExit('never run')\n")
    words = {"fit": FIT, "linear": ["linear", "--n", "12", "--d", "3"]}.get(name, [name])
    flags = ["--all-views", "--author", "Student A", "--discussion", "my notes.md", "--code", "mine.py"]
    run("run", *words, *flags, "--save", "report.html")
    html = Path("report.html").read_text("utf-8")
    page = parsed(html)
    sections = ["Data", "Method", "Results", "Discussion", "Code", "Tables", "To reproduce this"]
    assert texts(page, "h2") == sections
    assert texts(page, ".author") + texts(page, ".discussion h3") == ["Student A", "Mine"]
    assert "raise SystemExit('never run')" in texts(page, ".code")[0]
    absent = [item.partition(":")[0] for item in texts(page, "li")]
    lab = labs.load(name)
    for view in lab.views:
        if view.when is None and view.report_section != "data":
            assert view.title in texts(page, "h3") or view.name in absent
    assert run(*shlex.split(texts(page, "pre")[-1])[1:]) == html


@pytest.mark.parametrize("has_discussion", [False, True])
def test_a_discussion_replaces_the_findings_but_not_the_warnings(report, has_discussion):
    Path("notes.md").write_text("Mine.")
    page = report("spectrum", "--edges", "1-2 2-3 7", *(["--discussion", "notes.md"] * has_discussion))
    assert any("0 appears 2 times" in text for text in texts(page, "figcaption, dd")) != has_discussion
    assert texts(page, ".warning") == ["Typed without an edge, so standing alone: 7."]


def test_nothing_that_the_student_wrote_runs_or_fetches(report):
    words = [
        "<script>alert(1)</script>",
        '<img src="https://example.org/a.png" onerror="alert(1)">',
        "[a](javascript:alert(1)) [b](JaVa&#83;cript:alert(1)) [c](data:text/html,x)",
        "[d](file:///notes) [e](x)",
        "![f](https://example.org/f.png) ![g](//example.org/g.png) ![h](data:image/svg+xml;base64,AAAA)",
        '[kept](https://example.org/" "\\" onclick=\\"alert(1)")',
        '$\\text{"><script>}$ and $\\unknown<script>$',
        '```"><script>\n</code></pre><script>\n```',
        '[^"><script>]\n\n[^"><script>]: \x1b[31m</style>',
    ]
    Path("notes.md").write_text("\n\n".join(words))
    Path("mine.py").write_text("# </pre><script>alert(1)</script>")
    page = report(*SMALL, "--author", "</title><script>", "--discussion", "notes.md", "--code", "mine.py")
    assert not page.select("script, iframe, link, object, form")
    assert len(page.select("style")) == 1
    attributes = {name for element in page.body.find_all() for name in element.attrs}
    assert attributes <= {"class", "id", "href", "title", "src", "alt", "style"}
    assert all(element["src"].startswith("data:image/") for element in page.select("[src]"))
    assert [a.get_text() for a in page.select("a[href]") if not a["href"].startswith("#")] == ["kept"]
    assert words[0] in page.get_text()
    assert "\x1b" not in page.get_text()


def test_formulas_are_typeset_and_prices_are_not():
    page = parsed(
        markdown_html(r"From $5 to $10, $\lambda \le 1$ and $\begin{matrix}$." + "\n\n$$\nx^2\n$$", str)
    )
    assert [image["alt"] for image in page.select("img")] == [r"\lambda \le 1", "x^2"]
    assert "From $5 to $10" in page.get_text()
    assert texts(page, "code") == [r"$\begin{matrix}$"]


def test_a_discussion_as_windows_saves_it_with_an_image(report):
    Path("work/my plots").mkdir(parents=True)
    Path("work/my plots/é.png").write_bytes(PNG)
    Path("work/notes.md").write_bytes("Café\r\n\r\n![fit](<my plots/é.png>)\r\n".encode("cp1252"))
    page = report(*SMALL, "--discussion", "work/notes.md")
    assert (
        page.select_one(".discussion img")["src"] == "data:image/png;base64," + base64.b64encode(PNG).decode()
    )
    assert "Café" in page.get_text()
    assert "Western European" in texts(page, ".warning")[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.md", None, "There is no file notes.md"),
        ("notes.md", " \n", "is empty"),
        ("notes.docx", "words", "must be Markdown"),
        ("notes.md", "![a](absent.png)", "shows the image absent.png. There is no file"),
        ("notes.md", "![a](notes.md)", "no PNG, JPEG or GIF"),
        ("notes.md", "![a](../a.png)", "Put it in the discussion's folder"),
        ("notes.md", "![a](/a.png)", "Put it in the discussion's folder"),
        ("notes.md", "![a](a.png) ![a](a.png)", "in all"),
    ],
)
def test_a_faulty_discussion_is_refused_before_any_work(name, content, cause, run, monkeypatch):
    monkeypatch.setattr(student_work, "MAX_IMAGE_BYTES", 100)
    Path("a.png").write_bytes(PNG)
    if content:
        Path(name).write_text(content)
    assert cause in run("run", "fit", "absent.csv", "--discussion", name, "--save", "out.html", status=2)


def test_a_student_in_a_class_can_include_only_files_that_they_may_read(report, run, tmp_path):
    folder = tmp_path / "class"
    folder.mkdir()
    for file in (folder / "notes.md", folder / "solution.py", tmp_path / "private.md"):
        file.write_text("content")
    guest = Policy(guest=True, folder=folder)
    assert texts(report(*SMALL, "--discussion", "notes.md", policy=guest), ".discussion p") == ["content"]
    for flag, name, cause in (
        ("--discussion", "private.md", "not among the class's files"),
        ("--discussion", "solution.py", "must be Markdown"),
        ("--code", "solution.py", "only code of your own"),
    ):
        assert cause in run("run", *SMALL, flag, name, "--format", "html", policy=guest, status=2)


def test_a_wide_table_continues_below_with_every_cell():
    columns = {f"measurement_{index}": [index, -index] for index in range(1, 21)}
    page = parsed(markup.table(columns))
    tables = page.select("table")
    assert len(tables) > 1
    assert all(texts(table, "th")[0] == "measurement_1" for table in tables)
    assert {int(cell) for cell in texts(page, "td")} == {*range(-20, 21)} - {0}
