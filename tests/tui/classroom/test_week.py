"""A week of homework from the roster to the course system's gradebook, offline and on a class server."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

from tests.tui.classroom.support import SMALL_CLASS, Server, Terminal, call, teacher
from tui import cli

EXPORT = """Student,ID,SIS User ID,SIS Login ID,Section
    Points Possible,,,,
"Test, Zoe",501,S1,u1,One
"Twin, A",502,S2,u2,One
"Twin, A",503,S3,u3,One
"Away, B",504,S4,u4,One
"Student, Test",599,,f00d,One
"""
KEY = """format = 3
title = "Week 5"
feedback = "later"

[[steps]]
id = "complete"
vary = { n = { from = 7, to = 30 } }
question = "What is the sum of the eigenvalues of the complete graph on {n} vertices?"
answer = "{n} * {n}"
tolerance = 0

[[steps]]
id = "grows"
question = "What grows with the penalty?"
choices = ["the bais", "the variance"]
answer = "the bais"

[[steps]]
id = "why"
question = "Why?"
points = 2
"""
MARKS = {"It shrinks": "1.5\rSay more.\r", "Because": "2\rWell put.\r"}  # the keys to type, by the answer
TOTALS = {"": "4", "501": "3.5", "502": "1", "503": "3", "504": "0", "599": ""}  # by the export's ID


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("course").mkdir()
    Path("course/key.toml").write_text(KEY)
    Path("export.csv").write_text(EXPORT)
    teacher("assign", "course/key.toml", "--save", "week5.toml")


def trace_for(listing):
    """The right answer to the first question, from the questions as a student was shown them."""
    n = int(re.search(r"on\s+(\d+)\s+vertices", listing)[1])
    return f"{n}*{n - 1}"


def correct_the_key_and_the_roster():
    corrected = (
        KEY.replace("{n} * {n}", "{n} * ({n} - 1)").replace("to = 30", "to = 40").replace("bais", "bias")
    )
    Path("course/key.toml").write_text(corrected)
    Path("export.csv").write_text(EXPORT.replace("Zoe", "Zoë"), "utf-8")


def mark_on_the_screen(*command):
    words = [sys.executable, "-P", "-m", "tui", *command, "--marks", "marks.csv", "--roster", "export.csv"]
    screen = Terminal(words, os.environ | {"TERM": "xterm-256color"}, Path.cwd(), (80, 24))
    try:
        waiting = dict(MARKS)
        while waiting:
            screen.press(waiting.pop(screen.shows("|".join(waiting))[0]))
        screen.shows("Every answer is marked")
        screen.press("\x11")  # ctrl+q
        assert screen.end() == 0
    finally:
        screen.child.close(force=True)


def totals(*command):
    rows, _ = teacher(*command, "--marks", "marks.csv", "--gradebook", "export.csv")
    return {row["ID"]: row["Week 5"] for row in rows}


def test_a_week_offline(capsys):
    def answer(student, file, *answers):
        assert (
            cli.main(["answer", "week5.toml", "--student", student, "--save", f"in/{file}.json", *answers])
            == 0
        )
        return capsys.readouterr().out

    Path("in").mkdir()
    answer("zoe  test", "zoe", f"complete={trace_for(answer('zoe  test', 'zoe'))}", "grows=b", "why=Hm.")
    answer("Test, Zoë", "zoe-again", "grows=a", "why=It shrinks.")
    answer("A Twin", "twina_502_week5", "complete=1", "grows=the bais")
    answer("u3", "twin", f"complete={trace_for(answer('u3', 'twin'))}", "why=Because.")
    correct_the_key_and_the_roster()
    mark_on_the_screen("mark", "course/key.toml", "in")

    assert totals("grade", "course/key.toml", "in", "--feedback", "sheets") == TOTALS
    sheet = Path("sheets/Test, Zoë.html").read_text("utf-8")
    for words in ("3.5 of 4 points", "It shrinks.", "Say more."):
        assert words in sheet
    assert "Well put." not in sheet
    assert "0 of 4 points" in Path("sheets/Away, B.html").read_text("utf-8")


@pytest.fixture
def server(tmp_path):
    codes, _ = teacher("class", "codes", "--roster", "export.csv", "--state", "state")
    server = Server(tmp_path, "--data", "course", "--roster", "export.csv", *SMALL_CLASS)
    server.passwords = {row["login"]: row["password"] for row in codes}
    yield server
    server.stop()


def test_a_week_on_a_server(server):
    def answer(login, lesson, *answers):
        done = server.run(shlex.join(["answer", lesson, *answers]), login)
        assert done.exit_status == 0, done.stderr
        return done.stdout

    assert list(server.passwords) == ["test.zoe", "twin.a.502", "twin.a.503", "away.b"]
    server.passwords["Zoe  Test"] = server.passwords["test.zoe"]
    zoes_trace = trace_for(answer("test.zoe", "key.toml"))
    answer("test.zoe", "key.toml", f"complete={zoes_trace}", "grows=b", "why=Hm.")
    answer("Zoe  Test", "key.toml", "grows=a", "why=It shrinks.")
    answer("twin.a.502", "key.toml", "complete=1", "grows=the bais")
    call(call(server.connect("twin.a.503").start_sftp_client).put, "week5.toml")
    twins_trace = trace_for(answer("twin.a.503", "week5.toml"))
    answer("twin.a.503", "week5.toml", f"complete={twins_trace}", "why=Because.")
    correct_the_key_and_the_roster()
    teacher("class", "codes", "--roster", "export.csv", "--state", "state")
    mark_on_the_screen("class", "mark", "course/key.toml", "--state", "state")

    grades = ("class", "grades", "course/key.toml", "--state", "state")
    assert totals(*grades) == TOTALS
    teacher("class", "return", "course/key.toml", "--marks", "marks.csv", "--state", "state")
    assert "Well put." in answer("twin.a.503", "key.toml")
    assert "Well put." not in answer("twin.a.502", "key.toml")
    student = server.join("test.zoe")
    student.shows("Week 5 has been marked")
    student.press("l")
    student.shows("Marked: Week 5")
    student.press("\r")
    student.shows("Test, Zoë: 3.5 of 4 points")
    student.shows("Comment: Say more.")

    server.run("answer key.toml grows=a", "away.b")  # after classmates have seen the right answer
    assert totals(*grades) == TOTALS
    assert totals(*grades, "--count-late") == TOTALS | {"504": "1"}

    # Next week's lesson is a copy with other questions, and the title was not changed.
    Path("course/next.toml").write_text(KEY.replace("What grows", "What falls"))
    assert "Late" not in answer("away.b", "next.toml", "grows=b")
    assert "Late" not in answer("twin.a.502", "next.toml", "grows=b")
