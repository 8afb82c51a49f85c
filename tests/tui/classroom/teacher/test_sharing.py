"""The teacher's result goes to followers, who run no lab for it, and holds nothing that they may not see."""

import contextlib
import json
import os
import pickle
import signal
import socket
import sys

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

from tests.tui.classroom.support import (
    CHART,
    RIGHT,
    SMALL_CLASS,
    TABLE,
    Terminal,
    furnished,
    shown_numbers,
    until,
    with_roster,
)
from tui.classroom.ipc import PRESENTER_SOCKET, encode_message, presenter_address
from tui.classroom.messages import Presentation, unpack_result

CURSOR = r"\nk (\d+) +test"
QUESTION = """format = 3
title = "Shared"

[[steps]]
id = "least"
lab = "tradeoff"
params = { sigma = 1.5 }
question = "The least test error is {best_test}. Type it."
answer = "{best_test}"
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    server = with_roster(tmp_path_factory.mktemp("sharing"), ["ada", "bob"], *SMALL_CLASS)
    yield server
    server.stop()


def join(server, name, size=(100, 30)):
    student = server.join(name, size, command="tradeoff")
    student.shows(CHART)
    return student


def follow(student):
    student.shows("press f to follow")
    student.press("f")
    student.shows("Following the teacher")


@contextlib.contextmanager
def workers_stopped(server):
    """Suspend the students' workers, so that any chart that appears meanwhile was computed elsewhere."""
    workers = [pid for pids in server.students().values() for pid in pids]
    assert workers
    for pid in workers:
        os.kill(pid, signal.SIGSTOP)
    yield
    assert [pid for pids in server.students().values() for pid in pids] == workers
    for pid in workers:
        os.kill(pid, signal.SIGCONT)


def wait_for_same_numbers(sigma, *screens):
    def agree():
        numbers = {shown_numbers(screen.text) for screen in screens}
        return len(numbers) == 1 and None not in numbers and numbers.pop()[0] == sigma

    until(agree, lambda: "\n".join(screen.text for screen in screens))


def test_followers_of_any_size_run_no_lab_until_they_explore(server):
    presenter = server.present("tradeoff", "--sigma", "2", size=(80, 24))
    early, wide = join(server, "ada"), join(server, "bob", (143, 41))
    with workers_stopped(server):
        follow(early)
        wait_for_same_numbers("2", presenter, early)
        presenter.press(RIGHT + "..")
        wait_for_same_numbers("2.1", presenter, early)
        follow(wide)  # after the teacher's last key
        wait_for_same_numbers("2.1", presenter, early, wide)
        # The teacher has no room for the second chart.
        until(lambda: f"One fit: {presenter.shows(CURSOR)[1]} neighbours" in wide.text)
    early.press(RIGHT)
    wait_for_same_numbers("2.2", early)
    wait_for_same_numbers("2.1", presenter, wide)


def test_a_follower_gets_the_result_for_a_class_file_and_for_its_replacement(server):
    file = server.folder / "data" / "shared.csv"
    file.write_text(TABLE)
    presenter, student = server.present("fit", file), join(server, "ada")
    with workers_stopped(server):
        follow(student)
        student.shows("price")
    file.write_text(TABLE.replace("price", "rental"))
    presenter.shows("rental")
    student.shows("rental")


@pytest.mark.parametrize("follows", [True, False])
def test_a_live_question_takes_its_numbers_from_the_teachers_result(server, follows):
    (server.folder / "data" / "shared.toml").write_text(QUESTION)
    student = join(server, "ada")
    pattern = r"The least test error is ([\d.]+)\. Type"
    with workers_stopped(server):
        presenter = server.present("data/shared.toml")
        presenter.shows("step 1 of")
        if follows:
            follow(student)
            student.shows(r"noise 2\.25")
        presenter.press("k")
        student.shows("type a number")
        student.shows(r"noise 2\.25")
        assert student.shows(pattern)[1] == presenter.shows(pattern)[1]


def test_a_follower_computes_a_result_that_cannot_be_read(server):
    student = join(server, "ada")
    presentation = Presentation(
        state={"lab": "tradeoff", "params": {"sigma": 3}}, shares_result=True, result="?"
    )
    with socket.socket(socket.AF_UNIX) as presenter, presenter_address(server.state) as address:
        presenter.connect(address)
        presenter.sendall(encode_message({"presentation": presentation.model_dump(mode="json")}))
        follow(student)
        wait_for_same_numbers("3", student)


@pytest.fixture
def listen(tmp_path):
    """Return a function that starts a presenter, and returns it with the presentations that it sends."""
    furnished(tmp_path)
    (tmp_path / "state").mkdir()
    with contextlib.ExitStack() as stack, socket.socket(socket.AF_UNIX) as listener:
        with contextlib.chdir(tmp_path / "state"):
            listener.bind(PRESENTER_SOCKET)
        listener.listen()
        listener.settimeout(90)

        def start(*words):
            command = [sys.executable, "-P", "-m", "tui", "present", "--state", "state", *map(str, words)]
            environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "", "LINES": ""}
            presenter = Terminal(command, environment, tmp_path, (100, 30))
            stack.callback(presenter.child.close, force=True)
            peer = stack.enter_context(listener.accept()[0])
            peer.settimeout(90)
            folders = {name: str(tmp_path.resolve() / name) for name in ("data", "state")}
            peer.sendall(encode_message({"taken": False, "max_seconds": 30, **folders}))
            messages = map(json.loads, stack.enter_context(peer.makefile("rb")))
            return presenter, (
                Presentation(**one["presentation"]) for one in messages if "presentation" in one
            )

        yield start


def final_message(presentations):
    reports = (unpack_result(one.result)[1] for one in presentations if one.result)
    return next(message for message in reports if message.done)


def test_a_result_names_a_file_as_students_do_and_a_private_file_has_none(listen, tmp_path):
    presenter, presentations = listen("fit", tmp_path / "data" / "week1" / "flats.csv")
    message = final_message(presentations)
    assert message.scene.state.params.data == "week1/flats.csv"
    assert os.fsencode(tmp_path.name) not in pickle.dumps(message)
    presenter.press("\r")
    presenter.shows("browses")
    presenter.press("marks.csv\r")
    presenter.shows("secret_mark")
    presenter.press("q")
    assert [(one.state, one.result) for one in presentations] == [(None, None)]


def test_a_prediction_has_no_result_until_it_is_revealed(listen, tmp_path):
    lesson = 'format = 1\n[[steps]]\nlab = "tradeoff"\nquestion = "Which way?"\nparams = { sigma = 3 }\n'
    (tmp_path / "ask.toml").write_text(lesson + '[[steps]]\nlab = "linear"\ntext = "Next."\n')
    presenter, presentations = listen("ask.toml")
    presenter.shows("when you reveal it")
    hidden = next(presentations)
    assert (hidden.state, hidden.result, hidden.shares_result) == (None, None, False)
    presenter.press(" ")
    assert final_message(presentations).scene.state.params.sigma == 3


def test_a_result_past_the_limits_of_the_class_is_shared_as_a_refusal(listen):
    _, presentations = listen("spectrum", "path", "--n", "200001", "--count", "2")
    message = final_message(presentations)
    assert message.scene is None
    assert "200,000" in message.failure.message
