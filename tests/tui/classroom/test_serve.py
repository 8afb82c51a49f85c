"""Starting and stopping the class server, and its limits."""

import os
import re
import signal
import socket

import pytest

if os.name != "posix":
    pytest.skip("the server needs Linux or macOS", allow_module_level=True)

import asyncssh

from tests.tui.classroom.support import (
    CHART,
    LEAVES_THE_APP,
    PASSWORD,
    PATIENCE,
    SLOW,
    SMALL_CLASS,
    Server,
    call,
    furnished,
    processes,
    until,
)
from tui import cli


@pytest.fixture
def start(tmp_path):
    servers = []

    def started(*flags, **options):
        servers.append(Server(tmp_path, *SMALL_CLASS, *flags, **options))
        return servers[-1]

    yield started
    for server in servers:
        server.stop()


def family(server):
    students = server.students()
    nursery = {pid for pid, parent in processes().items() if parent == server.process.pid}
    return {*nursery, *students, *(worker for workers in students.values() for worker in workers)}


def test_the_defaults_then_a_stop_then_a_restart_with_the_same_key(start, capsys):
    server = start()
    password = server.logged(r"Password: +(\S{14})\n")[1]
    fingerprint = server.logged(r"Fingerprint: +(\S+)\n")[1]
    assert "NAME@127.0.0.1" in server.log
    assert [path.stat().st_mode & 0o777 for path in (server.state, server.state / "host_key")] == [
        0o700,
        0o600,
    ]
    student = server.join(connection=server.connect(password=password))
    assert student.connection.get_server_host_key().get_fingerprint() == fingerprint
    student.shows(CHART)
    no_data = call(student.connection.run, "run fit log")
    assert no_data.exit_status == 2
    assert "not among the class's files" in no_data.stderr
    assert cli.main(["serve", "--port", "0", "--state", str(server.state)]) == 2
    assert "already running" in capsys.readouterr().err

    everyone = family(server)
    assert len(everyone) == 3
    server.process.send_signal(signal.SIGINT)
    assert student.end() == 1
    assert b"server has been stopped" in student.raw.rpartition(LEAVES_THE_APP)[2]
    assert server.process.wait(PATIENCE) == 0
    assert not everyone & processes().keys()
    assert server.log.count(password) == 1
    assert {path.name for path in server.state.iterdir()} == {"class.sqlite", "host_key"}

    again = start("--port", str(server.port), "--address", "class.example")
    assert again.logged(r"Fingerprint: +(\S+)\n")[1] == fingerprint
    assert f"ssh -p {server.port} NAME@class.example" in again.log
    assert password not in again.log
    again.process.terminate()  # while it is still loading
    assert again.process.wait(PATIENCE) == 0


def test_keys_alone_admit_no_password_and_a_killed_server_leaves_nothing(start, tmp_path):
    furnished(tmp_path)
    server = start("--authorized-keys", tmp_path / "keys")
    assert "Password" not in server.logged("(?s).*stops it")[0]
    for guess in ("", PASSWORD):
        with pytest.raises(asyncssh.PermissionDenied):
            server.connect(password=guess)
    connection = server.connect(password=None, client_keys=[str(tmp_path / "student_key")])
    server.join(connection=connection).shows(CHART)
    everyone = family(server)
    server.process.kill()
    until(lambda: not everyone & processes().keys())


def test_the_class_is_full_the_time_is_limited_and_sigterm_says_goodbye(start, tmp_path):
    server = start(*furnished(tmp_path), "--max-students", "2", "--max-seconds", "1")
    student = server.join(size=(120, 30))
    waiting = call(student.connection.create_process, "run fit -")  # a second channel, on one connection
    turned_away = server.join("third")
    assert turned_away.end() == 1
    assert b"the class is full" in turned_away.raw
    command = server.run("lessons")
    assert command.exit_status == 1
    assert "the class is full" in command.stderr
    server.logged('refused "third" from 127.0.0.1: the class is full')
    call(waiting.stdin.write_eof)
    call(waiting.wait)

    slow = server.run(f"run {SLOW}")
    assert slow.exit_status == 2
    assert "more than 1 second" in slow.stderr
    student.shows(CHART)
    [[worker]] = server.students().values()
    student.press("3")
    student.shows("data +diabetes")
    student.press("\r")
    student.shows("browses")
    student.press("wide.csv\r")
    student.shows("more than 1 s, the limit")
    until(lambda: worker not in processes())

    everyone = family(server)
    server.process.terminate()
    student.end()
    assert b"server has been stopped" in student.raw
    assert server.process.wait(PATIENCE) == 0
    assert not everyone & processes().keys()


def test_idle_students_are_warned_and_disconnected_but_followers_are_not(start, tmp_path):
    server = start(*furnished(tmp_path), "--idle-minutes", "0.05")
    server.present().shows("Presenting")
    server.logged("ready")

    def fidget(student, text):
        until(lambda: student.press("j") or text in student.text, lambda: student.text)

    follower = server.join("follower")
    fidget(follower, "press f to follow")
    follower.press("f")
    fidget(follower, "Following")
    idler, upload = server.join("idler"), call(server.connect("uploader").create_process, "run fit -")
    fidget(idler, CHART)
    idler.press("?")  # the warning must show over a dialog
    assert idler.end() == 1
    assert b"Idle: press a key" in idler.raw
    assert b"idle for 0.05 minutes" in idler.raw
    assert "idle" in call(upload.wait).stderr
    assert 'left "follower"' not in server.log
    assert "Following" in follower.text


def test_a_login_times_out_and_so_does_a_connection_that_runs_nothing(start, tmp_path):
    server = start(
        *furnished(tmp_path),
        setup="from tui.classroom.ssh import listener; listener.LOGIN_TIMEOUT_SECONDS = 2",
    )
    server.logged("ready")  # until then the nursery has a worker of its own
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as silent:
        call(server.connect().wait_closed)
        while silent.recv(4096):
            pass
    server.logged("refused someone from 127.0.0.1: the login timed out")

    [nursery] = family(server)
    os.kill(nursery, signal.SIGKILL)
    assert server.process.wait(PATIENCE) == 1
    assert "must stop" in server.log


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("serve --port 70000", "--port must be from 0 to 65535"),
        ("serve --port {busy}", "Cannot listen on 127.0.0.1 port \\d+: Address already in use"),
        ("serve --host=", "--host is empty"),
        ("serve --max-students 0", "--max-students must be from 1"),
        ("serve --idle-minutes nan", "--idle-minutes must be from"),
        ("serve --data nowhere", "--data must be a folder"),
        ("serve --data=", "empty name"),
        ("serve --password-file nowhere", "Cannot read nowhere"),
        ("serve --password-file blank", "blank is empty"),
        ("serve --authorized-keys blank", "not a list of public keys"),
        ("serve --authorized-keys student_key", "not a list of public keys"),
        ("serve --data .", "host_key is inside --data"),
        ("serve --data data --password-file data/houses.csv", "houses.csv is inside --data"),
        ("serve --state blank", "Cannot use blank for --state"),
        ("serve --state damaged", "not a private key"),
        ("present", "No class server is running"),
        ("present nothing", "not a lab"),
    ],
)
def test_bad_input_is_refused_with_its_cause(words, message, tmp_path, monkeypatch, capsys):
    furnished(tmp_path)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "blank").write_text(" \n")
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged" / "host_key").write_text("half a key")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        # The busy port also keeps a server that should have been refused from running for ever.
        port = busy.getsockname()[1]
        command, *rest = words.format(busy=port).split()
        first = ["--state", "state", *["--port", str(port)] * (command == "serve")]
        assert cli.main([command, *first, *rest]) == 2
    assert re.search(message, capsys.readouterr().err)
