"""What students and the teacher can and cannot do on a running class server."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import pyarrow.csv
import pyarrow.parquet
import pytest

if os.name != "posix":
    pytest.skip("the server needs Linux or macOS", allow_module_level=True)

import asyncssh

from tests.tui.classroom.support import (
    CHART,
    ESCAPE,
    LEAVES_THE_APP,
    PASSWORD,
    PATIENCE,
    RIGHT,
    SLOW,
    TABLE,
    Server,
    call,
    furnished,
    needs_openssh,
    needs_proc,
    processes,
    until,
)
from tui import cli
from tui.classroom.settings import LIMITS, MEMORY_BYTES

NOISE = r"noise σ +{}│".format


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class" + "-too-long-for-a-socket" * 4)
    flags, data = furnished(folder), folder / "data"
    (data / "link.csv").symlink_to(folder / "marks.csv")
    (data / ".hidden.csv").write_text(TABLE)
    (data / "mine.py").write_text("def k(x, z):\n    return 1.0\n")
    for name, file in (("week1/good", "flats.csv"), ("escape", "../marks.csv")):
        lesson = f'format = 1\n[[steps]]\nlab = "fit"\nparams = {{ data = "{file}" }}\n'
        (data / f"{name}.toml").write_text(lesson)
    # The teacher's own settings must not reach the students.
    server = Server(folder, *flags, NO_COLOR="1", OPENBLAS_NUM_THREADS="2", EIGENLAB_DEBUG="1")
    yield server
    server.stop()
    assert PASSWORD not in server.log


def ssh(words, **options):
    options = options if "input" in options else {"stdin": subprocess.DEVNULL}
    return subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE, **options)


@needs_openssh
def test_openssh_joins_by_password_steps_resizes_and_quits(server):
    student = server.terminal(*server.ssh("-oPubkeyAuthentication=no", name="grace"))
    student.shows("password:")
    student.press(PASSWORD + "\r")
    student.shows(CHART)
    student.press(RIGHT)
    student.shows(NOISE("0.8"))
    student.child.setwinsize(10, 70)
    student.shows("too small: 70×10")
    student.press("q")
    assert student.end() == 0
    assert LEAVES_THE_APP in student.raw
    server.logged(r'joined "grace" from 127.0.0.1: the app(.|\n)*left "grace" from 127.0.0.1: status 0')


@needs_openssh
def test_openssh_by_key_gets_the_same_numbers_and_the_exit_status(server, capsys):
    words = ["run", "tradeoff", "--design", "random", "--seed", "3", "--format", "json"]
    assert cli.main(words) == 0
    remote = ssh([*server.ssh(), *words])
    assert remote.returncode == 0
    here, there = (json.loads(text)["tables"]["risk"] for text in (capsys.readouterr().out, remote.stdout))
    assert [row["test"] for row in there] == pytest.approx([row["test"] for row in here])
    bad = ssh([*server.ssh(), "run", "tradeoff", "--n", "-4"])
    assert (bad.returncode, bad.stdout) == (2, "")
    assert bad.stderr.startswith("eigenlab: ")


@needs_openssh
def test_a_students_own_file_goes_in_on_standard_input(server):
    offered = ssh([*server.ssh(), "run fit houses.csv --format csv"])
    own = ssh([*server.ssh(), "run fit - --format csv"], input=TABLE)
    assert own.returncode == 0
    assert own.stdout == offered.stdout
    assert own.stdout.count("\n") > 1
    huge = ssh([*server.ssh(), "run fit -"], input="1,2\n" * (LIMITS.file_bytes // 3))
    assert huge.returncode == 2
    assert "limit" in huge.stderr


@needs_openssh
def test_a_command_on_a_terminal_has_its_colours(server):
    student = server.terminal(*server.ssh("-t"), "run tradeoff")
    assert student.end() == 0
    assert b"38;5;" in student.raw
    assert CHART.encode() in student.raw


def test_the_command_on_screen_downloads_the_report(server):
    student = server.join("a b", size=(160, 40))
    student.shows(CHART)
    student.press(RIGHT + "c")
    words = shlex.split(student.shows(r"(ssh -p .*) > report.html")[1])
    assert words[:6] == ["ssh", "-p", str(server.port), "-l", "a b", "127.0.0.1"]
    report = server.run(" ".join(words[6:]))
    assert report.exit_status == 0
    assert "--sigma 0.8" in report.stdout
    assert "data:image/" in report.stdout
    student.press(ESCAPE)
    student.hides("report.html")


@pytest.mark.parametrize(
    "command",
    ["run week1/good.toml", "eigenlab run fit week1/flats.csv", "run fit diabetes", "lessons", "--help"],
)
def test_allowed_commands_run(server, command):
    done = server.run(command)
    assert (done.exit_status, done.stderr) == (0, "")
    assert done.stdout


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("sh -c 'touch made'", "offers `run LAB"),
        ("scp -t .", "offers `run LAB"),
        ("present", "offers `run LAB"),
        ("serve", "offers `run LAB"),
        ("data get energy", "offers `run LAB"),
        ("run tradeoff; touch made", "not a lab"),
        ("run fit 'houses.csv", "quotes"),
        ("run fit " + "x" * 30_000, "20,000 characters"),
        ("run fit ../marks.csv", "not among the class's files"),
        ("run fit {folder}/marks.csv", "not among the class's files"),
        ("run fit marks.csv", "not among the class's files"),
        ("run fit link.csv", "not among the class's files"),
        ("run fit .hidden.csv", "not among the class's files"),
        ("run fit houses.csv --predict ../marks.csv", "not among the class's files"),
        ("run fit houses.csv --pin data=../marks.csv", "not among the class's files"),
        ("run spectrum ../state/host_key", "not among the class's files"),
        ("run escape.toml", "not among the class's files"),
        ("run fit houses.csv --kernel mine.py:k", "Python file cannot be used"),
        ("run fit energy", "not on the class server"),
        ("run tradeoff --save made.csv", "Nothing can be saved"),
        ("run spectrum path --n 1000000", "the limit is 200,000"),
        (None, "needs a terminal"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_refusals_give_a_reason_and_no_path_and_are_logged(server, command, reason):
    def files():
        return {path for path in server.folder.rglob("*") if path.name != "class.sqlite-journal"}

    before, refusals = files(), server.log.count(" refused ")
    done = server.run(command and command.format(folder=server.folder))
    assert (done.exit_status, done.stdout) == (2, "")
    assert reason in done.stderr
    assert "Traceback" not in done.stderr
    assert str(server.folder) not in done.stderr or "{folder}" in command
    assert files() == before
    assert server.log.count(" refused ") == refusals + 1


def test_the_app_offers_no_saving_and_no_screenshot(server):
    student = server.join("saver")
    student.shows(CHART)
    student.press("s")
    student.shows("Nothing can be saved")
    student.press(ESCAPE)
    student.hides("Nothing can be saved")
    student.press("\x10")
    student.shows("Type the parameter's value")
    student.press("screenshot")
    student.shows("No matches")


def test_sftp_and_forwarding_are_refused(server):
    connection = server.connect("tunneller")
    with pytest.raises(asyncssh.ChannelOpenError):
        call(connection.start_sftp_client)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        with pytest.raises(asyncssh.ChannelOpenError):
            call(connection.open_connection, "127.0.0.1", port)
        with pytest.raises(asyncssh.ChannelListenError):
            call(connection.forward_remote_port, "127.0.0.1", 0, "127.0.0.1", port)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert server.log.count('refused "tunneller" from 127.0.0.1: forwarding') == 2


@needs_openssh
def test_openssh_gets_no_sftp_and_no_forwarding(server):
    assert ssh([*server.ssh("-s"), "sftp"]).returncode == 255
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert ssh(server.ssh("-W", f"127.0.0.1:{listener.getsockname()[1]}")).returncode == 255
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_student_chooses_no_environment_variable(server):
    plain = server.run("run tradeoff").stdout
    assert server.run("run tradeoff", env={"COLUMNS": "50"}).stdout == plain
    assert max(map(len, plain.splitlines())) > 50


def test_there_is_no_way_in_without_the_password_or_a_listed_key(server):
    stranger = asyncssh.generate_private_key("ssh-ed25519")
    for options in ({"password": None}, {"password": None, "client_keys": [stranger]}):
        with pytest.raises(asyncssh.PermissionDenied):
            server.connect("stranger", **options)
    server.logged('refused "stranger" from 127.0.0.1: the key is not in the list')
    start = time.monotonic()
    with pytest.raises(asyncssh.PermissionDenied):
        server.connect(PASSWORD, password="chalk")  # the two typed the wrong way round
    assert time.monotonic() - start >= 1
    server.logged(r'refused "\*\*\*" from 127.0.0.1: wrong password')
    assert server.run("lessons").exit_status == 0


def test_a_name_is_only_text(server):
    name = "[/x][@click=quit]$(id)"
    student = server.join(name, size=(160, 40))
    student.shows(CHART)
    student.press("c")
    student.shows(re.escape(f"-l '{name}' 127.0.0.1"))
    server.logged(re.escape(f'joined "{name}"'))


@pytest.mark.parametrize(
    ("kind", "codes", "braille"),
    [("tmux-256color", {"256"}, True), ("xterm", {"16"}, True), ("vt100", set(), False)],
)
def test_colours_follow_the_students_terminal(server, kind, codes, braille):
    student = server.join("painter", kind=kind)
    student.shows(CHART)
    student.shows("[⠁-⣿]" if braille else r"\+-+\+")
    patterns = {"true": rb"[34]8;2;", "256": rb"[34]8;5;", "16": rb"\x1b\[(\d;)?[39][1-6][;m]"}
    assert {name for name, pattern in patterns.items() if re.search(pattern, student.raw)} == codes
    assert bool(re.search("[⠁-⣿]", student.text)) == braille


def test_absurd_sizes_and_stray_bytes_do_no_harm(server):
    student = server.join("giant", size=(0, 0))
    student.shows(CHART)
    call(student.channel.change_terminal_size, 2**32 - 1, 10)
    student.screen.resize(150, 400)
    student.shows("too small: 400×10")
    student.press(b"\xff\x1b[48;10;9999;0;0tc")  # a size sent among the keys, and then a key
    student.shows("The command for")
    call(student.channel.change_terminal_size, 20, 2**31)
    student.shows("20×150")
    assert b"9999" not in student.raw
    student.press("q")
    assert student.end() == 0


def test_a_held_key_is_merged_into_few_repaints(server):
    student = server.join("leaner")
    student.shows(CHART)
    whole_screen = len(student.raw)
    student.press(RIGHT * 200)
    student.shows(NOISE("20.7"))
    assert len(student.raw) < 120 * whole_screen


def test_rejoining_after_a_lost_connection_offers_the_last_state(server):
    def lost_at(noise):
        student = server.join("rosa")
        student.shows("Welcome back" if noise != "0.8" else CHART)
        student.press("\r" * (noise != "0.8"))
        student.shows(NOISE(f"{float(noise) - 0.1:.1f}"))
        student.press(RIGHT)
        student.shows(NOISE(noise))
        return student

    first = lost_at("0.8")
    namesake = server.join("rosa")
    namesake.shows(CHART)
    assert "Welcome back" not in namesake.text
    namesake.shows(NOISE("0.7"))
    call(first.connection.abort)
    server.logged('left "rosa" from 127.0.0.1: the connection was lost')

    second = lost_at("0.9")
    call(second.connection._transport.pause_reading)  # a link that has died without a word
    third = lost_at("1")
    third.press("q")
    assert third.end() == 0


def test_a_student_who_quit_starts_afresh(server):
    student = server.join("quitter")
    student.shows(CHART)
    student.press(RIGHT)
    student.shows(NOISE("0.8"))
    student.press("q")
    student.end()
    again = server.join("quitter")
    again.shows(CHART)
    assert "Welcome back" not in again.text


def test_following_exploring_and_files_that_are_not_on_offer(server):
    early = server.join("early")
    early.shows(CHART)
    teacher = server.present("tradeoff", "--sigma", "2")
    early.shows("press f to follow")
    assert re.search(NOISE("0.7"), early.text)
    late = server.join("late")
    late.shows("press f to follow")
    for student in (early, late):
        student.press("f")
        student.shows(NOISE("2"))
    teacher.shows("2 of 2 following")
    teacher.shows(CHART)
    teacher.press(RIGHT + "...")
    teacher.shows(NOISE("2.1"))
    readout = r"\nk \d+ +test.*"
    until(lambda: len({one.shows(readout)[0] for one in (teacher, early, late)}) == 1)
    early.shows(NOISE("2.1"))

    early.press(RIGHT * 3)
    early.shows(NOISE("2.4"))
    teacher.shows("1 of 2 following")
    teacher.press("3")
    teacher.shows("data +diabetes")
    teacher.press("\r")
    teacher.shows("browses")
    teacher.press("data/week1/flats.csv\r")
    late.shows(r"data +week1/flats.csv")
    late.shows("price")
    teacher.press("\r")
    teacher.shows("browses")
    teacher.press("marks.csv\r")
    teacher.shows("Not shared: marks.csv is outside")

    second = server.present()
    second.shows("already presenting")
    assert second.end() == 2
    teacher.press("q")
    assert teacher.end() == 0
    late.hides("Following")
    assert b"marks.csv" not in late.raw
    assert re.search(NOISE("2.4"), early.text)


def test_followers_do_not_see_the_answer_before_the_teacher_reveals_it(server):
    lesson = 'format = 1\n[[steps]]\nlab = "tradeoff"\nquestion = "Which way?"\nparams = { sigma = 3 }\n'
    (server.folder / "ask.toml").write_text(lesson)
    student, teacher = server.join("guesser"), server.present("ask.toml")
    teacher.shows("when you reveal it")
    student.shows(CHART)
    student.shows("press f to follow")
    student.press("f")
    student.shows("Which way")
    student.press("f")
    student.shows(CHART)
    assert re.search(NOISE("0.7"), student.text)
    student.press("f")
    student.shows("Following the teacher")
    teacher.press(" ")
    student.shows(NOISE("3"))
    teacher.press("q")
    teacher.end()


@pytest.mark.parametrize(
    "state",
    [
        {"lab": "fit", "params": {"data": "../marks.csv"}},
        {"lab": "fit", "params": {"kernel": ["mine.py:k"]}},
        {"lab": "tradeoff", "params": {"n": -1}},
        {"lab": "os"},
        [],
    ],
)
def test_the_server_passes_on_only_valid_state(server, state, monkeypatch):
    until(lambda: server.log.count("presenting began") == server.log.count("presenting ended"))
    before = server.log.count("refused the presenter's state")
    monkeypatch.chdir(server.state)
    assert os.stat("present.sock").st_mode & 0o077 == 0
    with socket.socket(socket.AF_UNIX) as presenter_socket:
        presenter_socket.connect("present.sock")
        presenter_socket.sendall(json.dumps({"presentation": {"state": state}}).encode() + b"\n")
        until(lambda: server.log.count("refused the presenter's state") == before + 1, lambda: server.log)


def test_one_students_crash_harms_nobody_and_leaves_no_process(server):
    unlucky = server.join("unlucky")
    unlucky.shows(CHART)
    [(app, [worker])] = server.students().items()
    other = server.join("other")
    other.shows(CHART)
    os.kill(worker, signal.SIGSTOP)  # so that it cannot leave by itself
    os.kill(app, signal.SIGSEGV)
    assert unlucky.end() == 1
    assert b"ended abruptly" in unlucky.raw.rpartition(LEAVES_THE_APP)[2]
    until(lambda: not {app, worker} & processes().keys())
    other.press(RIGHT)
    other.shows(NOISE("0.8"))


def test_a_lost_connection_ends_a_running_command(server):
    connection = server.connect()
    call(connection.create_process, f"run {SLOW}")
    [command] = until(server.students)
    os.kill(command, signal.SIGSTOP)
    call(connection.abort)
    until(lambda: command not in processes())


def test_a_stalled_reader_holds_up_only_its_own_command(server):
    command = "run spectrum path --n 20000 --format json"
    connection = server.connect("stalled")
    slow = call(connection.create_process, command, window=4096)
    call(slow.channel.pause_reading)
    [waiting] = until(server.students)
    whole = server.run(command).stdout
    assert len(whole) > 600_000
    time.sleep(0.3)
    assert waiting in processes()  # its output has not been piled up in the server
    call(slow.channel.resume_reading)
    assert call(slow.wait).stdout == whole


@needs_proc
def test_a_students_processes_are_confined_and_sleep_when_idle(server):
    student = server.join("idler")
    student.shows(CHART)
    [(app, [worker])] = server.students().items()
    nursery = processes()[app]
    assert len(os.listdir(f"/proc/{nursery}/task")) == 1
    assert b"OPENBLAS_NUM_THREADS=1\0" in Path(f"/proc/{worker}/environ").read_bytes()
    limits = Path(f"/proc/{worker}/limits").read_text()
    assert re.search(r"Max file size +0 +0", limits)
    assert MEMORY_BYTES < int(re.search(r"Max address space +(\d+)", limits)[1]) < 3 * MEMORY_BYTES

    def sockets(pid):
        return {link for file in Path(f"/proc/{pid}/fd").iterdir() if "socket" in (link := os.readlink(file))}

    assert not sockets(app) & (sockets(nursery) | sockets(server.process.pid))

    def wakings():
        files = [
            file for pid in (app, worker, nursery) for file in Path(f"/proc/{pid}/task").glob("*/status")
        ]
        return [re.findall(r"ctxt_switches:\s+(\d+)", file.read_text()) for file in files]

    def slept():
        before = wakings()
        time.sleep(0.5)
        return wakings() == before

    until(slept)


@pytest.mark.parametrize("name", ["long.csv", "long.parquet"])
def test_a_table_at_the_limit_is_read_within_a_students_memory(server, name):
    numbers = np.random.default_rng(0).integers(1000, size=(10, LIMITS.rows)) / 8
    write = pyarrow.csv.write_csv if name.endswith("csv") else pyarrow.parquet.write_table
    file = server.folder / "data" / name
    write(pyarrow.table(list(numbers), names=list("abcdefghiy")), file)
    done = server.run(f"run fit {name} --method ols --format json")
    file.unlink()
    assert json.loads(done.stdout)["summary"]["rows"] == LIMITS.rows
