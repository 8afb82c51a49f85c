"""A class in which each student has a password, stored answers and a folder."""

import gzip
import json
import os
import signal
import subprocess

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

import asyncssh

from tests.tui.classroom.support import (
    CHART,
    PATIENCE,
    RIGHT,
    SMALL_CLASS,
    TABLE,
    Server,
    call,
    furnished,
    needs_openssh,
    teacher,
    until,
    with_roster,
)
from tui import cli
from tui.classroom.server.classroom import MAX_LOGINS_PER_STUDENT, MAX_SESSIONS_PER_STUDENT

NAMES = ["Zoë O'Test", *(f"s{number}" for number in range(1, 13))]
KEY = """# SECRET comment
format = 2
title = "Week 3"
feedback = "FEEDBACK"

[[steps]]
id = "risk"
lab = "tradeoff"
vary = { sigma = { from = 0.1, to = 0.9 } }
question = "With σ = {sigma}, what is the least test error?"
answer = "{best_test}"
text = "SECRET explanation: it is {best_test}."

[[steps]]
id = "magic"
question = "Which number?"
answer = 987654
text = "SECRET reason"
"""
INSTANT, LATER = KEY.replace("FEEDBACK", "instant"), KEY.replace("FEEDBACK", "later").replace("3", "4", 1)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roster")
    furnished(folder)
    data = folder / "data"
    (data / "week3.toml").write_text(INSTANT, "utf-8")
    (data / "week4.toml").write_text(LATER, "utf-8")
    for name in ("week3.toml~", "#week3.toml#", "week3.bak", "copy.md", "copy.py", ".week3.toml.swp"):
        (data / name).write_text(INSTANT, "utf-8")
    (data / "wide.txt").write_text(INSTANT, "utf-16")
    (data / "packed.csv").write_bytes(gzip.compress(INSTANT.encode()))
    (data / "link.csv").symlink_to("week3.toml")
    (data / "broken.toml").write_text(INSTANT.replace("987654", '"987654 SECRET"'), "utf-8")
    (data / "choice.toml").write_text(
        'format = 2\n[[steps]]\nid = "c"\nlab = "tradeoff"\nparams = { seed = 987654 }\nquestion = "?"\n'
        'choices = [1, 2]\nanswer = "{seed}"'
    )
    teacher("assign", data / "week3.toml", "--save", data / "handout.toml")
    server = with_roster(folder, NAMES, "--quota", "5")
    server.logged("ready")
    yield server
    server.stop()


def marks(server, key):
    rows, _ = teacher("class", "grades", server.folder / "data" / key, "--state", server.state)
    return {row["student"]: row for row in rows}


def files_of(server, name):
    return call(server.connect(name).start_sftp_client)


def put(sftp, name, content):
    file = call(sftp.open, name, "wb")
    try:
        call(file.write, content)
    finally:
        call(file.close)


def get(sftp, name):
    return call(call(sftp.open, name, "rb").read)


def test_a_password_admits_its_own_student_however_the_name_is_typed(server):
    own = server.passwords["zoe.otest"]
    for typed in ("Zoë O'Test", "ZOE OTEST", "zoe.otest"):
        assert call(server.connect(typed, password=own).run, "--version").exit_status == 0
    with pytest.raises(asyncssh.PermissionDenied):
        server.connect("s1", password=own)
    with pytest.raises(asyncssh.PermissionDenied):
        server.connect(own, password=own)
    assert own not in server.log
    assert 'joined "Zoë O\'Test"' in server.log
    rows, _ = teacher("class", "attendance", "--state", server.state)
    (row,) = [row for row in rows if row["student"] == "Zoë O'Test"]
    assert (row["visits"], row["identity"]) == ("3", "roster")


def test_answers_are_of_the_students_own_variant_and_the_first_that_is_marked_counts(
    server, capsys, monkeypatch
):
    monkeypatch.chdir(server.folder)
    cli.main(["run", "data/week3.toml", "--student", "S2", "--format", "json"])
    right = json.loads(capsys.readouterr().out)["summary"]["best_test"]
    told = server.run(f"answer week3.toml risk={right} magic=1", "s2").stdout
    assert "Right" in told
    assert "The answer is 987" in told
    assert "SECRET reason" in told
    for lesson in ("week3.toml", "handout.toml"):
        assert "first answer counts" in server.run(f"answer {lesson} magic=987654", "s2").stdout
    row = marks(server, "week3.toml")["s2"]
    assert (row["risk"], row["magic"], "identity" in row) == ("1", "0", False)

    for value in (1, 987654):
        told = server.run(f"answer week4.toml magic={value}", "s2").stdout
        assert "SECRET" not in told
        assert "ight" not in told
    assert marks(server, "week4.toml")["s2"]["total"] == "1"
    for flag in ("--student s3", "--save mine.json"):
        assert server.run(f"answer week4.toml magic=2 {flag}", "s2").exit_status == 2
    assert "s3" not in marks(server, "week4.toml")


ROUTES = [
    *(f"run week{week}.toml {flags}" for week in (3, 4) for flags in ("", "--format json")),
    "run week3.toml --step 1 --format html",
    "run week3.toml --student s1",
    "answer week3.toml",
    "answer week3.toml magic=x",
    "lessons week3.toml",
    "run broken.toml",
    "answer choice.toml c=1",
    "run week3.toml~",
    "run fit houses.csv --predict week3.toml",
    "run smooth path --values week3.toml",
    "run tradeoff --format html --discussion copy.md",
    "run tradeoff --format html --discussion week3.toml",
    "run fit --format html --code copy.py",
    *(
        f"run spectrum {name} --read-as neighbours --format json"
        for name in (
            *("week3.toml", "week3.toml~", "'#week3.toml#'", "week3.bak", ".week3.toml.swp"),
            *("wide.txt", "packed.csv", "link.csv", "week1/../week3.toml"),
        )
    ),
]


def test_no_route_gives_a_key_away(server):
    connection = server.connect("s3")
    for command in ROUTES:
        done = call(connection.run, command, stdin=asyncssh.DEVNULL)
        assert not any(secret in done.stdout + done.stderr for secret in ("SECRET", "987654")), command
        assert done.exit_status == 2 or "run week" in command or command == "answer week3.toml", command
    assert "what is the least test error?" in call(connection.run, "run week3.toml").stdout


def test_ssh_opens_a_lesson_as_that_student_and_a_lost_session_resumes_in_it(server):
    student = server.join("s4", command="week4.toml")
    student.shows("what is the least test error")
    student.press("a")
    student.shows("Such as 0.125")
    student.press("0,5\r")
    student.shows("Saved in the class's records")
    assert marks(server, "week4.toml")["s4"]["possible"] == "2"
    student.press(" ")
    student.shows("step 2 of 2")
    until(lambda: '"step": 1' in (server.state / "class.sqlite").read_text("latin-1"))
    call(student.connection.abort)
    again = server.join("s4")
    again.shows("at step 2 of week4.toml")
    again.press("\r")
    again.shows("step 2 of 2 +1 of 2 answered")
    assert b"SECRET" not in student.raw + again.raw
    assert "needs a terminal" in server.run("week4.toml", "s4").stderr


def test_a_folder_is_private_and_its_files_open_save_and_are_collected(server, tmp_path):
    own, other = files_of(server, "s5"), files_of(server, "s6")
    put(own, "mine.csv", TABLE.encode())
    assert server.run("run fit mine.csv --save report.html", "s5").exit_status == 0
    assert "would destroy" in server.run("run fit mine.csv --save mine.csv", "s5").stderr
    assert "not among" in server.run("run fit mine.csv", "s6").stderr
    for name in ("../report.html", "/tmp/report.html", "houses.csv", ".report.html"):
        assert server.run(f"run tradeoff --save {name}", "s5").exit_status == 2
    student = server.join("s5", command="fit mine.csv")
    student.shows("price")
    student.press("s")
    student.shows("Save as")
    student.press("\r")
    student.shows("Saved fit.html")
    assert call(own.listdir) == ["fit.html", "mine.csv", "report.html"]
    assert call(other.listdir) == []
    assert b"mine.csv" in get(own, "report.html")

    (tmp_path / "s5").mkdir()
    (tmp_path / "s5" / "report.html").write_text("marked")
    for _ in range(2):
        teacher("class", "collect", tmp_path, "--state", server.state)
    names = {path.name for path in (tmp_path / "s5").iterdir()}
    assert names == {"fit.html", "mine.csv", "report.html", "report (2).html"}
    assert (tmp_path / "s5" / "report.html").read_text() == "marked"


def test_answers_to_an_uploaded_lesson_are_not_stored_for_the_class(server):
    put(files_of(server, "s7"), "own.toml", LATER.encode())
    assert "Nothing was saved" in server.run("answer own.toml magic=1", "s7").stdout
    assert "s7" not in marks(server, "week4.toml")


def test_sftp_has_no_links_no_folders_and_no_way_out(server):
    sftp = files_of(server, "s8")
    put(sftp, "../../a.txt", b"kept")
    assert call(sftp.listdir, "/../..") == ["a.txt"]
    assert call(sftp.realpath, "..") == "/"
    attempts = [
        (sftp.symlink, "../../host_key", "link"),
        (sftp.link, "a.txt", "link"),
        (sftp.mkdir, "inner"),
        (sftp.readlink, "a.txt"),
        (sftp.statvfs, "/"),
        (sftp.truncate, "a.txt", 10**9),
        (sftp.open, "../../host_key"),
        (sftp.open, str(server.state / "host_key")),
        (sftp.stat, "../../class.sqlite"),
        (sftp.open, "week3.toml"),
        (sftp.open, "week3.toml", "w"),
        (sftp.posix_rename, "a.txt", ".hidden"),
        (put, sftp, "a.txt", b"x" * 5_000_001),
    ]
    for function, *arguments in attempts:
        with pytest.raises(asyncssh.SFTPError) as caught:
            function(*arguments) if function is put else call(function, *arguments)
        assert str(server.folder) not in str(caught.value)
    sparse = call(sftp.open, "sparse", "wb")
    with pytest.raises(asyncssh.SFTPError, match="quota is 5 MB"):
        call(sparse.write, b"x", 10**12)
    appended = call(sftp.open, "a.txt", "ab")
    call(appended.write, b" too")
    call(appended.close)
    assert call(sftp.listdir) == ["a.txt"]
    assert get(sftp, "a.txt") == b"kept too"


@pytest.mark.parametrize("ending", ["lost", "end of input"])
def test_an_upload_that_is_cut_off_leaves_the_old_file(server, ending):
    put(files_of(server, "s9"), "table.csv", b"whole")
    connection = server.connect("s9")
    sftp = call(connection.start_sftp_client)
    call(call(sftp.open, "table.csv", "wb").write, b"part")
    call(connection.abort if ending == "lost" else sftp.exit)
    until(lambda: not list(server.state.glob("files/s9-*/.*")))
    assert get(files_of(server, "s9"), "table.csv") == b"whole"


@needs_openssh
def test_scp_copies_both_ways_and_shows_why_it_cannot(server, tmp_path):
    (tmp_path / "ask").write_text(f"#!/bin/sh\necho {server.passwords['zoe.otest']}\n")
    (tmp_path / "ask").chmod(0o700)
    environment = server.environment | {"SSH_ASKPASS": str(tmp_path / "ask"), "SSH_ASKPASS_REQUIRE": "force"}
    *options, _, port, host = server.ssh(name="zoe.otest")[1:]

    def scp(*words):
        command = ["scp", "-s", *options, "-P", port, *words]
        return subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, timeout=PATIENCE)

    for content in (TABLE * 500, TABLE):  # a shorter file over a longer one
        (tmp_path / "my data.csv").write_text(content)
        assert scp("-p", "my data.csv", f"{host}:").returncode == 0
    assert scp(f"{host}:*.csv", "back.csv").returncode == 0
    assert (tmp_path / "back.csv").read_text() == TABLE
    (tmp_path / "my data.csv").write_bytes(os.urandom(6_000_000))
    refused = scp("my data.csv", f"{host}:")
    assert refused.returncode
    assert b"quota is 5 MB" in refused.stderr
    assert get(files_of(server, "zoe.otest"), "my data.csv") == TABLE.encode()


def test_one_students_flood_is_refused_and_others_carry_on(server):
    connections = [server.connect("s10") for _ in range(MAX_LOGINS_PER_STUDENT)]
    with pytest.raises(asyncssh.Error):
        call(server.connect("s10").run, "lessons", check=True)
    for connection in connections[:MAX_SESSIONS_PER_STUDENT]:
        call(connection.create_process, "run fit -")  # each waits for its input
    assert "running already" in call(connections[-1].run, "lessons").stderr
    assert server.run("answer week4.toml magic=1", "s1").exit_status == 0


def test_leaving_the_roster_or_a_password_reset_revokes_the_login(server):
    roster = server.folder / "roster.txt"
    struck, reset = server.join("s11"), server.join("s12")
    files = server.connect("s11")
    for student in (struck, reset):
        student.shows(CHART)
    roster.write_text("s1\nS1\n")
    server.logged("the roster stays as it was")
    roster.write_text("".join(f"{name}\n" for name in NAMES if name != "s11"), "utf-8")
    codes, _ = teacher("class", "codes", "--roster", roster, "--state", server.state, "--reset", "S12")
    changed = [row for row in codes if row["password"] != server.passwords[row["login"]]]
    assert [row["student"] for row in changed] == ["s12"]
    for student in (struck, reset):
        assert student.end() == 1
        assert b"has been revoked" in student.raw
    call(files.wait_closed)
    for name in ("s11", "s12"):
        with pytest.raises(asyncssh.PermissionDenied):
            server.connect(name)
    server.connect("s12", password=changed[0]["password"])


def test_answers_and_resume_points_survive_a_kill_and_names_without_a_roster_are_unproven(tmp_path):
    flags = (*furnished(tmp_path), *SMALL_CLASS)
    (tmp_path / "data" / "week4.toml").write_text(LATER, "utf-8")
    setup = "import tui.classroom.server.classroom as c; c.ANSWER_BURST = 2; c.ANSWERS_PER_SECOND = 1e-3"
    server = Server(tmp_path, *flags, setup=setup)
    try:
        student = server.join("s1")
        student.shows(CHART)
        student.press(RIGHT)
        until(lambda: '"sigma": 0.8' in (server.state / "class.sqlite").read_text("latin-1"))
        flood = server.connect("s2")
        told = [call(flood.run, f"answer week4.toml magic={value}") for value in (1, 2, 3)]
        assert [done.exit_status for done in told] == [0, 0, 2]
        assert "Too many answers" in told[2].stderr
        assert server.run("answer week4.toml magic=987654", "s2").exit_status == 0
        server.process.send_signal(signal.SIGKILL)
        server.process.wait()
        row = marks(server, "week4.toml")["s2"]
        assert (row["total"], row["identity"]) == ("1", "unproven")
    finally:
        server.stop()
    server = Server(tmp_path, *flags)
    try:
        server.join("S1").shows("Welcome back")
    finally:
        server.stop()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("serve --port 0 --roster twice.txt", "would log in as the same student"),
        ("serve --roster roster.txt --password-file roster.txt", "join as another"),
        ("serve --roster absent.txt", "absent.txt"),
        ("class codes --roster roster.txt --reset nobody", "is not in roster.txt"),
        ("class attendance", "holds no class's records"),
        ("class marks", "It has: codes"),
    ],
)
def test_the_teachers_bad_input_is_refused_with_its_cause(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "roster.txt").write_text("s1\n")
    (tmp_path / "twice.txt").write_text("s1\nS 1\n")
    assert cli.main([*words.split(), "--state", "state"]) == 2
    assert cause in capsys.readouterr().err
