"""The class's database and the students' folders, without a server."""

import asyncio
import shutil
import sqlite3
from pathlib import Path

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

from engine.errors import InputError
from tests.tui.classroom.support import teacher
from tui.classroom.identity import Enrolment, Student
from tui.classroom.store.async_database import AsyncDatabase
from tui.classroom.store.database import Database
from tui.classroom.store.folders import MAX_FILES, StudentFolder
from tui.classroom.student.student_link import parse_resume_point
from tui.lessons.history import Answer, Notice
from tui.lessons.variants import chosen_index


def enrolled(name):
    return Enrolment(name, name, ()).student()


ONE = enrolled("Student 1")
KEY = """format = 2
title = "Noise"
[[steps]]
id = "n"
lab = "tradeoff"
vary = { n = { from = 30, to = 2000 } }
question = "How many points?"
answer = "{n}"
tolerance = 0
[[steps]]
id = "two"
question = "1 + 1?"
answer = 2
"""


def own_n(name):
    return str(30 + chosen_index(name, "Noise", "n", "n", 1971))


def add_answers(database, student, lesson, answers):
    events = [Answer(id=id, student=student.name, text=text) for id, text in answers.items()]
    database.add_events(lesson, student, events)


def texts(history):
    return [getattr(event, "text", event.kind) for event in history]


def test_every_answer_is_kept_in_order_with_the_events_of_the_class(tmp_path):
    database = Database(tmp_path, create=True)
    database.add_events("L", None, [Notice(kind="asked", id="a")])
    add_answers(database, ONE, "L", {"a": "1"})
    add_answers(database, enrolled("Student 2"), "L", {"a": "other"})
    database.add_events("L", None, [Notice(kind="closed", id="a")])
    add_answers(database, ONE, "L", {"a": "2"})
    assert texts(database.history(ONE, "L")) == ["asked", "1", "closed", "2"]
    assert database.histories("L")[0] == (ONE, database.history(ONE, "L"))
    assert texts(database.history(Student("Student 1", ONE.key, is_proven=False), "L")) == ["asked", "closed"]
    assert database.path.stat().st_mode & 0o077 == 0


def test_marks_follow_the_spelling_that_was_answered_under_and_say_who_is_unproven(tmp_path):
    (tmp_path / "key.toml").write_text(KEY)
    database = Database(tmp_path, create=True)
    add_answers(database, enrolled("Zoe"), "Noise", {"n": own_n("Zoe")})
    add_answers(database, enrolled("Zoë"), "Noise", {"two": "2"})
    assert own_n("Zoe") != own_n("Zoë")
    rows, remarks = teacher("class", "grades", tmp_path / "key.toml", "--state", tmp_path)
    assert rows == [{"student": "Zoë", "n": "1", "two": "1", "total": "2", "possible": "2"}]
    assert not remarks

    add_answers(database, Student.unproven("Zoë"), "Noise", {"two": "3"})
    add_answers(database, Student.unproven("=1+1"), "Noise", {"two": "2"})
    rows, remarks = teacher("class", "grades", tmp_path / "key.toml", "--state", tmp_path)
    assert [(row["student"], row["total"], row["identity"]) for row in rows] == [
        ("'=1+1", "1", "unproven"),
        ("Zoë", "2", "roster"),
        ("Zoë (unproven)", "0", "unproven"),
    ]
    assert "Unproven: 2 names" in remarks


def test_a_student_on_the_roster_who_answered_nothing_gets_zeros(tmp_path):
    (tmp_path / "key.toml").write_text(KEY, "utf-8")
    (tmp_path / "class.txt").write_text("Student B\nStudent A\n", "utf-8")
    roster = "--roster", tmp_path / "class.txt"
    grades = "class", "grades", tmp_path / "key.toml", "--state", tmp_path
    teacher("class", "codes", "--state", tmp_path, *roster)
    database = Database(tmp_path, create=True)
    add_answers(database, enrolled("Student B"), "Noise", {"two": "2"})
    add_answers(database, enrolled("Student Gone"), "Noise", {"two": "2"})

    answered, remarks = teacher(*grades)
    assert [row["student"] for row in answered] == ["Student B", "Student Gone"]
    assert "1 student with a password answered nothing" in remarks
    everybody, remarks = teacher(*grades, *roster)
    assert everybody[0] == {"student": "Student A", "n": "0", "two": "0", "total": "0", "possible": "2"}
    assert everybody[1:] == answered
    assert not remarks


def test_a_schema_1_database_migrates_without_loss(tmp_path):
    db = sqlite3.connect(tmp_path / "class.sqlite")
    db.executescript((Path(__file__).parents[1] / "fixtures" / "schema1.sql").read_text())
    db.close()
    database = Database(tmp_path, create=False)
    assert database.passwords() == {"student1": "aaaa-bbbb-cccc"}
    assert database.history(ONE, "Noise") == [
        Answer(id="two", student="Student 1", time=1772445600.0, text="2", is_final=True),
        Notice(kind="told", id="two", time=1772445600.0),
    ]
    assert [(day.student, day.day, day.visits) for day in database.attendance()] == [(ONE, "2026-03-02", 3)]
    place = parse_resume_point(database.resume_points()[ONE.id])
    assert (place.state.params.sigma, place.lesson, place.step) == (0.3, "week3.toml", 1)


@pytest.mark.parametrize("schema", [1, 2])
def test_a_database_of_every_schema_keeps_its_marks(tmp_path, schema):
    db = sqlite3.connect(tmp_path / "class.sqlite")
    db.executescript((Path(__file__).parents[1] / "fixtures" / f"schema{schema}.sql").read_text())
    db.close()
    (tmp_path / "key.toml").write_text(KEY)
    (row,), _ = teacher("class", "grades", tmp_path / "key.toml", "--state", tmp_path, "--table", "answers")
    assert (row["answer"], row["points"], row["status"]) == ("2", "1", "counted")


@pytest.mark.parametrize("damage", ["newer", "garbage", "absent"])
def test_a_database_that_cannot_be_opened_is_reported_and_left_unchanged(tmp_path, damage):
    file = tmp_path / "class.sqlite"
    if damage == "newer":
        sqlite3.connect(file).execute("PRAGMA user_version = 99").connection.close()
    elif damage == "garbage":
        file.write_text("no database " * 100)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    cause = {"newer": "newer eigenlab", "garbage": "not a database", "absent": "holds no class"}[damage]
    with pytest.raises(InputError, match=cause):
        Database(tmp_path, create=False)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_refuses_the_answer_and_loses_nothing(tmp_path):
    database, log = Database(tmp_path, create=True), []
    writer = AsyncDatabase(database, log.append)

    def add(id):
        return writer.write(lambda database: add_answers(database, ONE, "L", {id: "x" * 3000}))

    async def story():
        await asyncio.gather(*(add(f"early {number}") for number in range(50)))
        database._db.execute("PRAGMA max_page_count = 1")  # no more than it has
        for _ in range(2):
            with pytest.raises(InputError, match="disk is full"):
                await add("refused")
        database._db.execute("PRAGMA max_page_count = 100000")
        await add("late")

    asyncio.run(story())
    (tmp_path / "copy").mkdir()
    shutil.copy(database.path, tmp_path / "copy")
    stored = [event.id for event in Database(tmp_path / "copy", create=False).history(ONE, "L")]
    assert len(stored) == 51
    assert "refused" not in stored
    assert len(log) == 1


def test_the_quota_counts_uploads_in_progress_and_a_refused_one_leaves_the_old_file(tmp_path):
    folder = StudentFolder(tmp_path / "own", 100, lambda name: name == "class.csv")

    async def story():
        first, second = folder.begin_upload("a"), folder.begin_upload("b")
        first.write(0, b"x" * 60)
        with pytest.raises(InputError, match="quota"):
            second.write(59, b"y")
        with pytest.raises(InputError, match="quota"):
            await second.commit()
        await first.commit()
        again = folder.begin_upload("a")
        again.write(0, b"z" * 100)  # it replaces the 60
        with pytest.raises(InputError, match="quota"):
            again.resize(101)

    asyncio.run(story())
    assert {path.name: path.read_bytes() for path in folder.path.iterdir()} == {"a": b"x" * 60}
    for name in ("class.csv", "../a", "a/b", ".hidden", "", "a\nb", "é" * 101, "\udc80"):
        with pytest.raises(InputError):
            folder.begin_upload(name)
    for number in range(MAX_FILES - 1):
        (folder.path / str(number)).touch()
    with pytest.raises(InputError, match="can hold 200 files"):
        folder.begin_upload("one more")
