"""A class on real pages: a whole lecture, and what a finger can and cannot do."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import NAMES
from tests.tui.classroom.support import (
    CHART,
    SMALL_CLASS,
    furnished,
    shown_numbers,
    teacher,
    until,
    with_roster,
)

LECTURE = """format = 3
title = "Noise"

[[steps]]
lab = "tradeoff"
params = { sigma = 0.5 }
text = "The least test error is {best_test}."

[[steps]]
id = "part"
lab = "tradeoff"
params = { sigma = 1.4 }
predict = true
question = "Which part grows with the noise?"
choices = ["bias", "variance", "neither"]
answer = "variance"
text = "Variance scales with the noise."

[[steps]]
id = "floor"
question = "What is 1.4 squared?"
answer = 1.96

[[steps]]
id = "words"
question = "Why does the training error keep falling?"
points = 1
"""
FINGER = 44  # pixels


@pytest.fixture
def room(tmp_path):
    furnished(tmp_path)
    (tmp_path / "data" / "noise.toml").write_text(LECTURE)
    server = with_roster(tmp_path, NAMES, "--web-port", "0", *SMALL_CLASS)
    yield server
    server.stop()


def press(presenter, keys, sign):
    presenter.press(keys)
    presenter.shows(sign)


def assert_same_numbers(presenter, *students):
    for student in students:
        until(
            lambda student=student: shown_numbers(student.text) == (shown_numbers(presenter.text) or "none"),
            lambda student=student: f"{student.text}\ndiffers from\n{presenter.text}",
        )


def swipe(visitor, start, right, down):
    touch = visitor.page.context.new_cdp_session(visitor.page)
    for step in range(11):
        point = {"x": start[0] + right * step / 10, "y": start[1] + down * step / 10}
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_whole_lecture_with_a_desktop_a_phone_and_a_terminal(visit, room):
    desktop, phone = visit(server=room).join("Student A"), visit("phone", server=room).join("Student B")
    terminal = room.join("Student C")
    presenter = room.present("data/noise.toml")

    # Follow.
    desktop.button("Follow the teacher").click()
    phone.button("Follow the teacher").tap()
    terminal.shows("press f to follow")
    terminal.press("f")
    presenter.shows("3 of 3 following")
    press(presenter, "\x1b[C", r"noise σ +0\.6")
    assert_same_numbers(presenter, desktop, phone, terminal)
    words = presenter.shows(r"The least test error is [\d.]+")[0]
    for student in (desktop, phone, terminal):
        student.shows(words)

    # Explore.
    desktop.page.keyboard.press("ArrowRight")
    desktop.shows(r"noise σ +0\.7")
    presenter.shows("2 of 3 following")

    # Predict. Two taps on a choice select it, and send nothing.
    press(presenter, " k", "0 of 3 answered")
    choice = phone.button("(b) variance")
    choice.tap()
    choice.tap()
    assert choice.bounding_box()["height"] >= FINGER
    desktop.shows("The teacher asks: press a")
    desktop.page.keyboard.type("aa\n")
    presenter.shows("1 of 3 answered")

    # Reload. The selection is still there.
    phone.page.reload()
    expect(choice).to_have_attribute("aria-pressed", "true", timeout=60_000)
    presenter.shows("1 of 3 answered")
    phone.button("Send").tap()
    terminal.shows("The teacher asks: press a")
    terminal.press("ab\r")
    presenter.shows("3 of 3 answered")

    # Join late.
    late = visit("tablet", server=room)
    late.page.goto(late.url)
    late.log_in("Student D")
    late.button("(c) neither").tap()
    late.button("Send").tap()
    presenter.shows("4 of 4 answered")
    assert not any("Risk of" in student.text for student in (desktop, phone, terminal, late))

    # Reveal.
    press(presenter, " ", r"(?s)bias +1┤.*variance +2┤.*neither +1┤")
    press(presenter, " ", "Right: 2 of 4")
    phone.shows("Right: variance")
    desktop.shows("Not right")
    press(presenter, " ", "2 of 4 following")
    assert_same_numbers(presenter, phone, terminal)
    terminal.shows("Variance scales with the noise")
    desktop.shows(rf"(?s)noise σ +0\.7.*{CHART}")

    # Answer with a number, whose keys are on the page at once.
    press(presenter, " k", "0 of 4 answered")
    phone.shows("1.4 squared")
    for key in "1.96":
        phone.button(key).filter(visible=True).tap()
    phone.button("Send").tap()
    presenter.shows("1 of 4 answered")
    rows, _ = teacher("class", "grades", room.folder / "data" / "noise.toml", "--state", room.state)
    totals = {row["student"]: float(row["total"]) for row in rows}
    assert totals == {"Student A": 0, "Student B": 2, "Student C": 1, "Student D": 0}


def test_the_question_and_its_field_stay_above_the_keyboard_and_a_draft_stays_with_its_question(visit, room):
    phone = visit("phone", server=room).join("Student A")
    page = phone.page
    presenter = room.present("data/noise.toml", "--step", "4")
    presenter.shows("step 4 of")
    presenter.press("k")
    field = page.get_by_label("Your answer")
    field.tap()
    expect(field).to_be_focused()
    for width, height in [(390, 370), (750, 140)]:  # what a keyboard leaves, upright and on its side
        page.set_viewport_size({"width": width, "height": height})
        for part in (page.locator("#question"), field, phone.button("Send")):
            expect(part).to_be_in_viewport(ratio=1)
    page.keyboard.type("It fits the noise")
    page.set_viewport_size({"width": 390, "height": 720})
    phone.button("Keys").tap()  # without the form, the app's own panel has the draft
    phone.shows("It fits the noise")
    phone.button("Keys").tap()
    press(presenter, "e", "ask the class")
    presenter.press("bk")
    expect(page.locator("#question")).to_have_text("What is 1.4 squared?", timeout=60_000)
    expect(field).to_have_value("")
    press(presenter, "e", "ask the class")
    presenter.press(" k")
    expect(field).to_have_value("It fits the noise", timeout=60_000)


def test_a_swipe_changes_nothing_a_tap_does_not_quit_and_a_plus_enlarges(visit, room):
    phone = visit("phone", server=room).join("Student A")
    page = phone.page
    before = until(lambda: shown_numbers(phone.text))
    for word in ("noise σ", "The standard", "mean squared"):
        swipe(phone, phone.point_at(word), 0, 150)
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    assert "q quit" not in phone.text
    phone.button("more").tap()
    page.get_by_role("button", name="Quit").tap()
    phone.button("Log out").tap()
    phone.button("?").tap()  # once this has had its effect, so has all before it
    phone.shows("↑↓ scroll")
    phone.button("esc").tap()
    phone.hides("↑↓ scroll")
    assert until(lambda: shown_numbers(phone.text)) == before
    assert questions == ["Quit the app?", "Log out?"]

    pixels = phone.terminal("terminal.xterm.options.fontSize")
    for _ in range(3):
        phone.button("Larger text").tap()
    assert phone.terminal("terminal.xterm.options.fontSize") >= pixels + 3
    phone.shows(CHART)
    swipe(phone, (300, 300), -200, 0)
    until(lambda: page.locator("#terminal").evaluate("box => box.scrollLeft") > 50)
