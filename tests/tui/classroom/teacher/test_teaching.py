"""Live questions, the students' own samples and the private page, over a real server."""

import asyncio
import json
import re

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

from tests.tui.classroom.support import (
    CHART,
    ESCAPE,
    RIGHT,
    SMALL_CLASS,
    Server,
    call,
    furnished,
    teacher,
    with_roster,
)

KEY = """format = 2
title = "Week 3"

[[steps]]
id = "why"
question = "Which part grows with the degree?"
choices = ["bias", "variance", "noise"]
answer = "variance"
text = "SECRET reason"

[[steps]]
id = "risk"
lab = "tradeoff"
vary = { sigma = { from = 0.1, to = 0.9 } }
predict = true
question = "With σ = {sigma}, what is the least test error?"
answer = "{best_test}"
text = "SECRET: it is {best_test}."

[[steps]]
id = "words"
question = "Say why."
points = 1
"""
LATER = """format = 2
title = "Week 4"
feedback = "later"

[[steps]]
id = "magic"
question = "Which number?"
answer = 987654
text = "SECRET reason"
"""
READ_OFF = """format = 2
title = "Week 5"

[[steps]]
id = "least"
lab = "tradeoff"
params = { n = 77 }
question = "What is the least test error?"
answer = "{best_test}"
"""
MARKUP = "[bold red]x[/]"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching")
    flags = furnished(folder)
    (folder / "data" / "week3.toml").write_text(KEY, "utf-8")
    (folder / "data" / "week4.toml").write_text(LATER, "utf-8")
    (folder / "data" / "week5.toml").write_text(READ_OFF, "utf-8")
    (folder / "elsewhere.toml").write_text(LATER, "utf-8")
    server = Server(folder, *flags)
    server.logged("ready")
    yield server
    server.stop()


def presenting(server, *words):
    presenter = server.present(*words)
    presenter.shows("Presenting|when you reveal it")
    return presenter


def answered(server, name, words):
    done = server.run(f"answer {words}", name=name)
    assert done.exit_status == 0, done.stderr
    return done.stdout


def stored(server, key, id):
    options = "--state", server.state, "--table", "answers"
    rows, _ = teacher("class", "grades", server.folder / "data" / key, *options)
    return {row["student"]: row["answer"] for row in rows if row["id"] == id}


def tap(student, text, offset=0):
    student.shows(re.escape(text))
    lines = enumerate(student.text.splitlines(), 1)
    row, column = [(row, line.index(text) + 1 + offset) for row, line in lines if text in line][-1]
    student.press(f"\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m")


def test_a_question_is_asked_closed_asked_again_and_revealed(server):
    assert "Not right" in answered(server, "early", "week3.toml why=noise")
    presenter = presenting(server, "data/week3.toml")
    busy, follower = server.join("busy"), server.join("follower")
    busy.shows(CHART)
    busy.press(RIGHT)
    busy.shows(r"noise σ +0\.8")
    follower.shows("press f")
    follower.press("f")
    presenter.shows("1 of 2 following")

    presenter.press("k")
    presenter.shows("0 of 2 answered")
    early = server.join("early")
    for student, letter in ((busy, "a"), (follower, "b"), (early, "b")):
        student.shows("The teacher asks: press a")
        assert "Your answer" not in student.text
        student.press(f" ba{letter}\r")  # space and b must not leave the step
        student.shows("waits until the teacher reveals")
    presenter.shows("3 of 3 answered")
    early.shows("does not count for marks")
    printed = answered(server, "remote", "week3.toml why=a")
    printed += server.run("run week3.toml --step 1", name="remote").stdout
    assert printed.count("waits until") == 2
    assert not re.search("SECRET|Not right", printed)
    presenter.shows("4 of 4 answered")
    assert "(a) bias" in presenter.text
    assert "reveal" not in presenter.text

    presenter.press(" ")
    presenter.shows(r"(?s)bias +2┤.*variance +2┤.*noise +0┤")
    busy.shows("Your answer is in the tally")
    answered(server, "late", "week3.toml why=c")
    presenter.press("a")
    busy.shows("The teacher asks: press a")
    busy.press("ab\r")
    presenter.shows("1 of 3 answered")
    presenter.press(" ")
    presenter.shows(r"(?s)Before: 4 answers +Now: 1 answer.*noi… +0┤")
    for screen in (presenter, busy, follower, early):
        assert not re.search(b"SECRET|Right|The answer is", screen.raw)

    presenter.press(" ")
    presenter.shows(r"The answer is \(b\) variance. Right: 1 of 1 \(before, 2 of 4\)")
    presenter.shows("SECRET reason")
    busy.shows("(?s)Right: variance.*SECRET reason")
    assert b"SECRET" not in early.raw  # who gave no answer this time
    presenter.press(" ")
    busy.shows(rf"(?s)noise σ +0\.8.*{CHART}")
    busy.press("u")
    busy.shows(r"noise σ +0\.7")
    follower.shows("Following the teacher")
    assert not re.search(b"busy|follower |early|remote", presenter.raw)
    marks = {"early": "noise", "busy": "variance", "follower": "variance", "remote": "bias", "late": "noise"}
    assert stored(server, "week3.toml", "why").items() >= marks.items()


def test_followers_get_the_labs_sentence_only_once_the_question_on_it_is_revealed(server):
    presenter = presenting(server, "data/week5.toml")
    follower = server.join("reader")
    follower.shows("press f")
    follower.press("f")
    follower.shows(r"(?s)points n +77.*k 13  test")
    follower.hides(CHART)
    presenter.press("k")
    follower.shows("The teacher asks")
    assert not re.search(CHART, follower.text)
    presenter.press(" ")
    presenter.shows("reveal")
    presenter.press(" ")
    presenter.shows("The answer is")
    presenter.press(" ")
    follower.shows(rf"(?s)points n +77.*{CHART}")


def test_namesakes_count_apart_and_a_key_for_later_is_revealed_only_on_the_projector(server):
    first, second = server.join("class"), server.join("class")
    second.shows(CHART)
    second.press("?")
    second.shows("What is plotted")
    presenter = presenting(server, "data/week4.toml")
    presenter.press("k")
    first.shows("The teacher asks")
    first.press("a7\r")
    presenter.shows("1 of 2 answered")
    assert "What is plotted" in second.text  # a dialog is not interrupted
    second.press("?")
    second.shows("The teacher asks: press a")
    second.shows("Your answer: type a number")  # the empty field, which is laid out after the status line
    assert second.text.count("Your answer") == 1  # so nothing shows the namesake's
    second.press(ESCAPE)
    second.shows("asks a question: press k")
    tap(second, "the teacher asks")
    second.shows("Which number")
    second.press("a9\r")
    presenter.shows("2 of 2 answered")
    first.press("a\x7f8\r")  # the last answer counts
    first.shows("Your answer: 8")

    async def all_at_once(connections):
        values = ["1e300", *["8"] * (len(connections) - 1)]
        commands = (f"answer week4.toml magic={value}" for value in values)
        await asyncio.gather(
            *(one.run(line, check=True) for one, line in zip(connections, commands, strict=True))
        )

    call(all_at_once, [server.connect("class") for _ in range(10)])
    presenter.shows("12 of 12 answered")
    presenter.press(" ")
    presenter.shows("Off the chart: 1 above 10.5")
    assert b"987654" not in presenter.raw
    presenter.press(" ")
    presenter.shows("The answer is 987654. Right: 0 of 12")
    presenter.press(" ")
    for student in (first, second):
        student.shows(CHART)
        assert not re.search(b"987654|SECRET|ot right", student.raw)


def test_own_numbers_free_text_and_a_presenter_who_quits(server):
    presenter = presenting(server, "data/week3.toml", "--step", "2")
    guesser = server.join("guesser")
    presenter.press("k")
    presenter.shows("With σ = …, what is")
    sigmas = {"guesser": guesser.shows(r"With σ = ([\d.]+),")[1]}
    sigmas["other"] = re.search(r"σ = ([\d.]+),", answered(server, "other", "week3.toml"))[1]
    assert sigmas["guesser"] != sigmas["other"]
    best = {
        name: json.loads(server.run(f"run tradeoff --sigma {sigma} --format json").stdout)["summary"][
            "best_test"
        ]
        for name, sigma in sigmas.items()
    }
    guesser.press(f"a{best['guesser']}\r")
    guesser.shows("waits until")
    answered(server, "other", f"week3.toml risk={2 * best['other']}")
    presenter.shows("2 of 2 answered")
    presenter.press(" ")
    presenter.shows("answer ÷ own right answer")
    assert "Risk of nearest" not in guesser.text  # a prediction's result waits too
    presenter.press(" ")
    presenter.shows("Right: 1 of 2")
    guesser.shows("(?s)Risk of nearest.*Right: ")
    presenter.press(" ")
    presenter.shows("Risk of nearest")

    presenter.press(" k")
    guesser.shows("Say why")
    guesser.press(f"a{MARKUP}\r")
    presenter.shows("1 of 1 answered")
    presenter.press(" ")
    presenter.shows("1 answer in words")
    assert b"bold red" not in presenter.raw
    presenter.press("t")
    presenter.shows(re.escape(f"1 × {MARKUP}"))
    presenter.press("e")
    guesser.shows(CHART)
    presenter.press("bbk")
    guesser.shows("Which part grows")
    presenter.press("e")  # unrevealed, so its feedback still waits
    guesser.shows(CHART)
    assert "waits until" in answered(server, "guesser", "week3.toml why=b")
    presenter.press("k")
    guesser.shows("The teacher asks: press a")
    presenter.child.close(force=True)
    guesser.shows(CHART)
    assert "Right: variance" in answered(server, "guesser", "week3.toml")
    assert stored(server, "week3.toml", "words")["guesser"] == MARKUP


def test_each_student_chooses_on_a_sample_of_their_own(server):
    presenter = presenting(server, "elsewhere.toml")
    presenter.press("k")
    presenter.shows("Students cannot open elsewhere.toml")
    presenter.press("\r" + ESCAPE)
    presenter.shows(CHART)
    typist, tapper = server.join("class"), server.join("class", size=(80, 24))
    presenter.press("x")
    errors = [student.shows(r"training error (\S+)")[1] for student in (typist, tapper)]
    assert errors[0] != errors[1]
    typist.press(RIGHT * 30 + "\r")
    typist.shows("Sent: 1 neighbour")
    tap(tapper, "simpler  █", offset=36)
    tapper.hides("Fit at 50 neighbours")
    chosen = tapper.shows(r"Fit at (\d+ neighbours)")[1]
    tap(tapper, "enter send")
    tapper.shows(f"Sent: {chosen}")
    presenter.shows("2 of 2 have chosen")
    assert not re.search("truth|test|Risk", typist.text + presenter.text)

    presenter.press(" ")
    presenter.shows("the 2 fits scatter")
    typist.shows("here is the truth")
    presenter.press(" ")
    presenter.shows(r"lowest at 9 neighbours \(0.561\)")
    presenter.press(" " + RIGHT * 30)
    presenter.shows(r"With all at 1 neighbour, .* The exact\s+variance\s+is\s+0.49")
    presenter.press("r")
    typist.shows("Which fit would best")
    assert typist.shows(r"(?s)training error (\S+).*Fit at 50")[1] not in errors
    presenter.press("e")
    typist.shows(CHART)


def test_the_private_page_opens_on_purpose_and_on_a_second_terminal(tmp_path):
    furnished(tmp_path)
    (tmp_path / "data" / "week3.toml").write_text(KEY, "utf-8")
    server = with_roster(tmp_path, ["student 1", "student 2", MARKUP], *SMALL_CLASS)
    try:
        private = server.present("--private")
        private.shows("0 here, 0 following, 3 absent")
        private.shows(re.escape(MARKUP) + " +absent")
        presenter = presenting(server, "data/week3.toml")
        student = server.join("student 1", command="week3.toml --step 3")
        private.shows("student 1 +here +week3 step 3 +0 of 3")
        answered(server, "student 2", "week3.toml why=a words=because")
        private.shows("student 2 +absent +2 of 3")
        private.shows("Week 3. 0 finished, 1 started, 2 not started")
        student.shows("Say why")
        student.press("f")
        private.shows("student 1 +following +tradeoff")

        presenter.press("k")
        presenter.shows("0 of 1 answered")
        for letter in "ab":  # on a roster, a student's connections are one person
            answered(server, "student 1", f"week3.toml why={letter}")
        private.shows(r"student 1 +here +tradeoff +yes +1 of 3")
        presenter.shows("1 of 1 answered")
        presenter.press("ew")
        presenter.shows("off the projector")
        assert b"student 1" not in presenter.raw
        presenter.press("y")
        presenter.shows("student 2 +absent +2 of 3")
        presenter.press(RIGHT)
        presenter.hides("Homework: Week 3")
        private.press(ESCAPE)
        assert private.end() == 0
    finally:
        server.stop()
