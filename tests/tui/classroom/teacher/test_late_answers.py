"""Closings, reveals and drafts over a real server."""

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

from tests.tui.classroom.support import SMALL_CLASS, Server, call, furnished, teacher, until

KEY = """format = 3
title = "{title}"
feedback = "later"

[[steps]]
id = "q"
question = "Which grow with λ?"
choices = ["bias", "variance", "training error"]
answer = ["bias", "training error"]

[[steps]]
id = "words"
question = "Say why."
points = 1
"""
SUM = 'format = 3\ntitle = "Sums"\n[[steps]]\nid = "q"\nquestion = "What is {0} + {0}?"\nanswer = "2 * {0}"'


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("late")
    flags = furnished(folder)
    for title in ("polled", "drafted"):
        (folder / "data" / f"{title}.toml").write_text(KEY.format(title=title), "utf-8")
    for number in (2, 3):
        (folder / "data" / f"sum{number}.toml").write_text(SUM.format(number), "utf-8")
    server = Server(folder, *flags, *SMALL_CLASS)
    yield server
    server.stop()


def presenting(server, *words):
    presenter = server.present(*words)
    presenter.shows("Presenting|when you reveal it")
    presenter.press("k")
    presenter.shows(r"\d of \d answered")
    presenter.shows("close, and show")
    return presenter


def marks(server, key, *flags):
    options = "--state", server.state, "--table", "answers", *flags
    rows, _ = teacher("class", "grades", server.folder / "data" / key, *options)
    return {row["student"]: (row["points"], row["status"]) for row in rows}


def test_closing_and_revealing_make_answers_late_and_asking_again_reopens(server):
    def answer(name, text):
        return server.run(f"answer polled.toml q={text}", name=name).stdout

    watcher = server.join("watcher")
    presenter = presenting(server, "data/polled.toml")
    watcher.shows("Which grow")
    answer("steady", "a,c")
    answer("wrong", "b")
    presenter.press(" ")
    presenter.shows(r"(?s)bias +1┤.*variance +1┤.*error +1┤")
    assert "Your earlier answer counts" in answer("steady", "b")
    assert "Late: " in answer("slow", "a,c")
    assert marks(server, "polled.toml")["slow"] == ("0", "late")

    presenter.press("a")
    watcher.shows("The teacher asks")
    answer("slow", "a,c")
    presenter.press(" ")
    presenter.shows("Now: 1 answer")
    presenter.press(" ")
    presenter.shows(r"The answer is \(a\) bias and \(c\) training error")
    watcher.shows("will not count, after the answer was shown")
    answer("wrong", "a,c")
    presenter.press("a")  # the same room has seen the answer
    watcher.shows("The teacher asks")
    answer("copier", "a,c")
    presenter.press(" ")
    presenter.shows("Not for marks: 1 answer")
    right, wrong, late = ("1", "counted"), ("0", "counted"), ("0", "late")
    assert marks(server, "polled.toml") == {"steady": right, "slow": right, "wrong": wrong, "copier": late}
    assert marks(server, "polled.toml", "--count-late")["copier"] == ("1", "late")

    presenter.child.close(force=True)
    until(lambda: "presenting ended" in server.log)
    presenting(server, "data/polled.toml")  # to another room
    watcher.shows("The teacher asks")
    answer("watcher", "a,c")
    answer("newcomer", "a,c")
    assert marks(server, "polled.toml").items() >= {"watcher": late, "newcomer": right}.items()


def test_a_draft_outlives_a_new_question_and_a_dropped_link(server):
    student = server.join("writer", command="drafted.toml --step 2")
    student.shows("Say why")
    student.press("aBecause it shrinks")
    student.shows("Because it shrinks")
    presenter = presenting(server, "data/sum2.toml")
    student.shows(r"(?s)What is 2 \+ 2.*type a number")
    presenter.press("e")
    student.shows("(?s)Say why.*Your answer: Because it shrinks")
    call(student.connection.abort)
    again = server.join("writer", command="drafted.toml --step 2")
    again.shows("Your answer: Because it shrinks")
    assert marks(server, "drafted.toml") == {}


def test_a_copy_with_the_same_title_neither_tells_nor_locks_out(server):
    assert "The answer is 6" in server.run("answer sum3.toml q=5").stdout
    assert "0 of 1 answered" in server.run("answer sum2.toml").stdout
    assert "Right: 4" in server.run("answer sum2.toml q=4").stdout
    assert marks(server, "sum2.toml") == {"ada": ("1", "counted")}
    assert marks(server, "sum3.toml") == {"ada": ("0", "counted")}


def test_a_shipped_lesson_keeps_its_answers_while_one_is_being_asked(server):
    assert "Answer: " in server.run("run practice-graphs --step 2").stdout
    presenting(server, "practice-graphs", "--step", "2")
    until(lambda: server.run("lessons practice-graphs").exit_status == 2)
    assert "Answer: " not in server.run("run practice-graphs --step 2").stdout
