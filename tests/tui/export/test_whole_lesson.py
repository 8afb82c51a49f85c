"""A whole lesson as slides or a worksheet, and companion charts in text and in saved figures."""

import re
from pathlib import Path

import pytest
from matplotlib.backends.backend_pdf import PdfPages

from tests.tui.export.test_report import parsed, texts

LESSON = """format = 3
title = "Rings <b>"
feedback = "FEEDBACK"

[[steps]]
text = "Read this.\\n\\n- one item"

[[steps]]
id = "gap"
lab = "spectrum"
params = { graph = "ring", n = 6 }
predict = true
question = "What is the largest eigenvalue, in $x^$?"
answer = "{lambda_max}"
text = "Because it is bipartite."
"""


def write_lesson(feedback="instant"):
    Path("key.toml").write_text(LESSON.replace("FEEDBACK", feedback), "utf-8")


@pytest.fixture
def slides(monkeypatch):
    """Record the text and the number of axes of each slide that is saved."""
    saved = []
    save = PdfPages.savefig

    def record(self, figure):
        saved.append((" ".join(text.get_text() for text in figure.texts), len(figure.axes)))
        save(self, figure)

    monkeypatch.setattr(PdfPages, "savefig", record)
    return saved


def test_a_prediction_has_its_figure_and_answer_on_a_second_slide(run, slides):
    write_lesson()
    run("run", "key.toml", "--save", "slides.pdf")
    _, (question, axes_before), (answer, axes_after) = slides
    assert "largest eigenvalue" in question
    assert "bipartite" not in question
    assert "Answer: 4 Because it is bipartite." in answer
    assert axes_before == 0 < axes_after
    assert len(re.findall(rb"/Type /Page\b", Path("slides.pdf").read_bytes())) == 3


def test_long_text_continues_on_further_slides(run, slides):
    words = [f"word{number}" for number in range(400)]
    Path("long.toml").write_text(f'format = 3\n[[steps]]\ntext = "{" ".join(words)}"')
    run("run", "long.toml", "--save", "slides.pdf")
    assert len(slides) > 1
    assert re.findall(r"word\d+", " ".join(text for text, _ in slides)) == words


def test_a_worksheet_keeps_the_answers_for_its_end(run):
    write_lesson()
    run("run", "key.toml", "--save", "sheet.html")
    html = Path("sheet.html").read_text("utf-8")
    questions, answers = html.split(">Answers<")
    assert texts(parsed(html), "h1, h2") == ["Rings <b>", "Step 1", "Step 2", "Answers"]
    assert not re.search("bipartite|Answer:|<img", questions)
    assert re.search("Answer: 4.*bipartite.*<img", answers, re.S)
    assert run("run", "key.toml", "--format", "html") == html


@pytest.mark.parametrize(("feedback", "flags"), [("later", []), ("instant", ["--student", "Student A"])])
def test_no_answer_is_saved_that_the_lesson_would_not_print(run, slides, feedback, flags):
    write_lesson(feedback)
    run("run", "key.toml", *flags, "--save", "sheet.html", "--save", "slides.pdf")
    assert not re.search("bipartite|Answer:|<img", Path("sheet.html").read_text("utf-8"))
    assert [axes for _, axes in slides] == [0, 0]
    assert not any(re.search("bipartite|Answer", words) for words, _ in slides)


def test_a_saved_screen_still_gives_its_report(run):
    run("run", "spectrum", "--save", "screen.toml")
    assert "Findings" in texts(parsed(run("run", "screen.toml", "--format", "html")), "h2")


@pytest.mark.parametrize(("columns", "has_both"), [("109", False), ("110", True)])
def test_text_has_the_companion_in_a_wide_terminal(run, monkeypatch, columns, has_both):
    monkeypatch.setenv("COLUMNS", columns)
    assert ("Eigenvector v₂ on example" in run("run", "spectrum")) == has_both


def test_a_saved_figure_has_the_cause_and_then_the_effect(run):
    run("run", "spectrum", "--save", "both.svg")
    assert re.search(
        "Eigenvector v₂ on example.*Eigenvalues of example", Path("both.svg").read_text("utf-8"), re.S
    )
