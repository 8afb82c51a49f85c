"""A student's screen where following, questions and their own work meet, over a real server."""

import os
import random
import re
from collections import Counter

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

from tests.tui.classroom.support import (
    CHART,
    ESCAPE,
    RIGHT,
    SMALL_CLASS,
    TABLE,
    shown_numbers,
    teacher,
    until,
    with_roster,
)
from tests.tui.classroom.web.support import Browser

LEFT = "\x1b[D"
NAMES = ["Student A", "Student B", "Student C"]
CHOICES = {"a": "bias", "b": "variance", "c": "noise"}
ANSWERED = "Your (answer|vote)|Right: |Not right|Late: "
SEEDS = range(*map(int, os.environ.get("EIGENLAB_LECTURE_SEEDS", "0 1").split()))


def lecture_text(title):
    """Every step has its own σ and a question, and every other question is a prediction."""
    steps = [
        f'[[steps]]\nid = "q{n}"\nlab = "tradeoff"\nparams = {{ sigma = {1 + n / 10} }}\n'
        f'predict = {str(n % 2 == 0).lower()}\nquestion = "Which grows, number {n}?"\n'
        f'choices = ["bias", "variance", "noise"]\nanswer = "variance"\ntext = "Reason {n}."\n'
        for n in range(13)
    ]
    return f'format = 3\ntitle = "{title}"\n' + "".join(steps)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    server = with_roster(tmp_path_factory.mktemp("screen"), NAMES, "--web-port", "0", *SMALL_CLASS)
    yield server
    server.stop()


def join(server, name):
    """Open the app. Naming the lab declines the offer to resume."""
    student = server.join(name, command="tradeoff")
    student.shows("eigenlab +1 tradeoff")
    return student


def numbers_on(screen):
    return until(lambda: shown_numbers(screen.text), lambda: f"The chart is not σ's:\n{screen.text}")


class Lecture:
    """Acts as the teacher and the students, and keeps its own account of what must then hold."""

    def __init__(self, server, seed):
        self.server = server
        self.key = server.folder / "data" / f"lecture{seed}.toml"
        self.key.write_text(lecture_text(f"Lecture {seed}"), "utf-8")
        self.random = random.Random(seed)
        self.presenter = server.present(self.key)
        self.presenter.shows("step 1 of")
        self.students = {name: join(server, name) for name in NAMES}
        self.step = 0
        self.phase = "ahead"  # of this step's question; then open, closed, revealed and done
        self.following = set()  # those who follow, or will again after the question
        self.in_question = set()
        self.votes = {}
        self.past_rights = Counter()

    @property
    def hides_result(self):
        return self.step % 2 == 0 and self.phase in ("ahead", "open", "closed")

    def act(self):
        name = self.random.choice(NAMES)
        if self.random.random() < (0.2 if self.phase == "open" else 0.45):
            self.act_as_teacher()
        elif name in self.in_question:
            self.random.choice([self.answer] * 4 + [self.leave_question, self.rejoin])(name)
        elif self.phase == "open":
            self.random.choice([self.go_to_question, self.toggle_following, self.rejoin])(name)
        else:
            self.random.choice([self.toggle_following] * 3 + [self.explore])(name)

    def act_as_teacher(self):
        if self.phase in ("ahead", "done") and not self.hides_result and self.random.random() < 0.4:
            self.change(self.presenter, self.random.choice([RIGHT, LEFT, "."]))
            return
        key, sign, self.phase = {
            "ahead": ("k", "0 of 3 answered", "open"),
            "open": (" ", "space reveal", "closed"),
            "closed": (" ", "The answer is", "revealed"),
            "revealed": (" ", "Presenting", "done"),
            "done": (" ", f"step {self.step + 2} of", "ahead"),
        }[self.phase]
        self.presenter.press(key)
        self.presenter.shows(sign)
        if self.phase == "open":
            self.in_question = set(NAMES)
        elif self.phase == "done":
            self.in_question = set()
        elif self.phase == "ahead":
            self.past_rights.update(name for name, vote in self.votes.items() if vote == "variance")
            self.step, self.votes = self.step + 1, {}

    def change(self, screen, key):
        before = numbers_on(screen)
        screen.press(key)
        until(lambda: shown_numbers(screen.text) not in (None, before), lambda: screen.text)

    def explore(self, name):
        if name not in self.following or not self.hides_result:
            self.change(self.students[name], RIGHT)
            self.following.discard(name)

    def toggle_following(self, name):
        self.students[name].press("f")
        self.following ^= {name}

    def answer(self, name):
        student, letter = self.students[name], self.random.choice("abbc")
        if name in self.votes or re.search(ANSWERED, student.text):
            return
        student.press(f"a{letter}\r")
        student.shows(ANSWERED)
        if self.phase == "open":
            self.votes[name] = CHOICES[letter]

    def leave_question(self, name):
        self.students[name].press(ESCAPE)
        self.in_question.discard(name)

    def go_to_question(self, name):
        self.students[name].press("k")
        self.in_question.add(name)

    def rejoin(self, name):
        self.students[name].press("q")
        self.students[name].end()
        self.students[name] = join(self.server, name)
        self.following.discard(name)
        self.in_question = self.in_question | {name} if self.phase == "open" else self.in_question - {name}

    def check_screens(self):
        for name, student in self.students.items():
            if name in self.in_question:
                student.shows(rf"(?s)step {self.step + 1} of.*esc your work")
                if self.phase != "open" and name not in self.votes:
                    student.shows("Closed: the tally")
            elif name in self.following:
                student.hides("esc your work")
                student.shows(f"step {self.step + 1} of")
                self.check_follower(student)
            else:
                student.hides(r"step \d+ of")
                student.shows("f follow")
                numbers_on(student)
        if self.phase == "done":
            self.presenter.shows(f"{len(self.following)} of 3 following")

    def check_follower(self, student):
        if self.hides_result:
            student.shows(f"Which grows, number {self.step}")
            student.hides("Risk of")
        elif self.phase in ("ahead", "done"):
            until(
                lambda: shown_numbers(student.text) == numbers_on(self.presenter),
                lambda: f"{student.text}\ndiffers from\n{self.presenter.text}",
            )
        else:  # the poll covers the teacher's chart
            numbers_on(student)
        (student.shows if self.phase in ("revealed", "done") else student.hides)(f"Reason {self.step}")

    def check_tally_and_marks(self):
        rights = Counter(name for name, vote in self.votes.items() if vote == "variance")
        if self.phase == "open":
            self.presenter.shows(f"{len(self.votes)} of 3 answered")
        elif self.phase == "closed" and self.votes:
            counts = Counter(self.votes.values())
            self.presenter.shows("(?s)" + ".*".join(f"{one} +{counts[one]}┤" for one in CHOICES.values()))
        elif self.phase == "revealed" and self.votes:
            self.presenter.shows(f"Right: {rights.total()} of {len(self.votes)}")
        grades = "class", "grades", self.key, "--state", self.server.state
        rows, _ = teacher(*grades, "--table", "answers")
        counted = [row for row in rows if row["id"] == f"q{self.step}" and row["status"] == "counted"]
        assert {row["student"]: row["answer"] for row in counted} == self.votes
        totals = Counter({row["student"]: float(row["total"]) for row in teacher(*grades)[0]})
        assert totals == self.past_rights + rights


@pytest.mark.parametrize("seed", SEEDS)
def test_followers_show_the_teachers_numbers_and_the_tally_is_the_marks_whatever_the_order(server, seed):
    lecture = Lecture(server, seed)
    lecture.check_screens()
    while lecture.step < 3:
        lecture.act()
        lecture.check_screens()
        lecture.check_tally_and_marks()


def test_after_a_live_prediction_a_follower_has_the_chart_of_the_new_parameters(server):
    lesson = 'format = 3\ntitle = "Double"\n[[steps]]\nlab = "tradeoff"\ntext = "Look."\n'
    lesson += '[[steps]]\nid = "q"\nlab = "tradeoff"\nparams = { sigma = 1.4 }\npredict = true\n'
    lesson += 'question = "Up or down?"\nchoices = ["up", "down"]\nanswer = "up"\n'
    (server.folder / "data" / "double.toml").write_text(lesson)
    presenter, follower = server.present("data/double.toml"), join(server, "Student A")
    follower.shows("press f")
    follower.press("f")
    follower.shows(r"(?s)noise 0\.49.*Look\.")
    presenter.press(" k")
    follower.shows("The teacher asks: press a")
    follower.press("aa\r")
    presenter.shows("1 of 1 answered")
    for sign in ("space reveal", "The answer is"):
        presenter.press(" ")
        presenter.shows(sign)
    follower.shows(r"(?s)noise 1\.96.*esc your work")
    presenter.press(" ")
    follower.shows(r"(?s)noise σ +1\.4.*noise 1\.96.*Following the teacher")


def test_a_replaced_file_is_read_again_without_a_key(server):
    file = server.folder / "data" / "changing.csv"
    file.write_text(TABLE)
    student = server.join("Student A", command="fit changing.csv")
    student.shows("price")
    file.write_text(TABLE.replace("price", "rental"))
    student.shows("rental")


def test_a_dialog_says_that_a_question_waits_behind_it(server):
    (server.folder / "data" / "waiting.toml").write_text(lecture_text("Waiting"), "utf-8")
    presenter, student = server.present("data/waiting.toml"), join(server, "Student A")
    student.shows(CHART)
    student.press("\r")
    student.shows("Enter accepts")
    presenter.shows("step 1 of")
    presenter.press("k")
    student.shows("The teacher asks a question. Close")
    student.press(ESCAPE)
    student.shows("Which grows")
    student.hides("Close this")


def test_both_counts_take_a_student_once_and_leave_out_a_closed_tab(server):
    presenter, private = server.present("tradeoff"), server.present("--private")
    follower, _ = join(server, "Student A"), join(server, "Student A")
    resumed = join(server, "Student B")
    resumed.press("q")  # so that the browser's app has no place to offer
    resumed.end()
    tab = Browser(server).log_in("Student B").tab()
    for screen in (follower, tab):
        screen.shows("press f")
        screen.press("f")
    presenter.shows("2 of 2 following")
    private.shows("2 here, 2 following")
    tab.close()
    presenter.shows("1 of 1 following")
    private.shows("1 here, 1 following, 2 absent")
