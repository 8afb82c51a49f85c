"""The rule that turns a history and a key into marks."""

import random
from dataclasses import replace
from datetime import datetime

import pytest

from tui.core.context import Context
from tui.core.policy import Policy
from tui.lessons import placeholders, questions, variants, versions
from tui.lessons.history import EVENTS, Answer, Notice, Shown
from tui.lessons.reader import parse
from tui.lessons.scoring import mark_student, replay
from tui.workspace.scene import evaluator

STUDENT = "Student A"
DUE = datetime.fromisoformat("2027-03-01T12:00:00Z").timestamp()
HEADING = 'format = 3\ntitle = "Week 1"\ndue = 2027-03-01T12:00:00Z\n[[steps]]\nid = "q"\n'
SUM = 'question = "What is 2 + 2?"\nanswer = 4'
DOUBLE = 'vary.n = { from = 10, to = 30 }\nquestion = "What is twice {n}?"\nanswer = "2 * {n}"'
CHOICE = 'question = "Which grows?"\nchoices = ["bias", "varaince", "noise"]\nanswer = "varaince"'
RING = 'lab = "spectrum"\nparams = { graph = "ring", n = 8 }\nquestion = "Edges?"\nanswer = "{summary.edges}"'
evaluate = evaluator(Context(Policy()))


def key_of(step, file="week1.toml"):
    return parse((HEADING + step).encode(), file)


def sent(key, text=None, student=STUDENT, time=DUE - 1, **flags):
    """Return the event of answering the key's question, by default rightly."""
    step = variants.step_for_student(key, key.steps[0], student)
    question = questions.compute_question(key, step, evaluate)
    shown = Shown(variant=versions.variant_of(step), text=question.text, choices=question.choices)
    text = text or question.expected_text
    version = versions.version_of(key, step)
    answer = Answer(id="q", student=student, time=time, text=text, version=version, shown=shown, **flags)
    return EVENTS.validate_json(EVENTS.dump_json([answer]))[0]


def notice(kind):
    return Notice(kind=kind, id="q")


def outcome(key, *history, **options):
    (mark,) = mark_student(key, history, questions.question_filler(key, evaluate), **options)
    return mark.status, mark.points


def expected_to_count(history):
    """Return the index of the answer that counts, by judging each answer from the events before it."""

    def is_on_time(index):
        answer, before = history[index], history[:index]
        kinds = [event.kind for event in before]
        last_asked = max((i for i, kind in enumerate(kinds) if kind == "asked"), default=-1)
        if "told" in kinds or {"closed", "revealed"} & set(kinds[last_asked + 1 :]):
            return False
        for start in (i for i, kind in enumerate(kinds) if kind == "revealed"):
            end = next((i for i in range(start, index) if kinds[i] == "asked"), index)
            if "answer" in kinds[:end]:
                return False
        this_round = (i for i in range(last_asked + 1, index) if kinds[i] == "answer")
        if any(history[i].is_final and is_on_time(i) for i in this_round):
            return False
        return answer.is_live or answer.time <= DUE

    return max(
        (i for i, event in enumerate(history) if event.kind == "answer" and is_on_time(i)), default=None
    )


def random_history(rng, answers):
    history = []
    for time in sorted(rng.uniform(DUE - 8, DUE + 2) for _ in range(rng.randrange(10))):
        kind = rng.choices(["answer", "asked", "closed", "revealed", "told"], [10, 4, 2, 1, 1])[0]
        flags = {"time": time, "is_final": rng.random() < 0.3, "is_live": rng.random() < 0.3}
        history.append(rng.choice(answers).model_copy(update=flags) if kind == "answer" else notice(kind))
    return history


def test_random_histories_agree_with_a_rule_written_another_way():
    key, rng = key_of(SUM), random.Random(0)
    answers = [sent(key, "4"), sent(key, "5")]
    seen = set()
    for _ in range(2000):
        history = random_history(rng, answers)
        index = expected_to_count(history)
        (mark,) = mark_student(key, history, questions.question_filler(key, evaluate))
        seen.add((mark.status, mark.points))
        if index is None:
            assert mark.status == ("late" if any(event.kind == "answer" for event in history) else None)
            assert mark.points == 0
        else:
            assert mark.answer is history[index]
            assert mark.points == (history[index].text == "4")
    assert seen == {(None, 0), ("late", 0), ("counted", 0), ("counted", 1)}


def test_no_event_after_feedback_changes_a_mark_and_late_reason_predicts_the_next_answer():
    key, rng = key_of(SUM), random.Random(1)
    answers = [sent(key, "4"), sent(key, "5")]
    for _ in range(500):
        history = random_history(rng, answers)
        afterwards = [*history, notice("told"), *random_history(rng, answers)]
        assert outcome(key, *afterwards)[1] == outcome(key, *history)[1]
        further = sent(key, "6")
        assert (replay([*history, further]).counted is further) == (replay(history).late_reason is None)


@pytest.mark.parametrize("kind", ["closed", "revealed", "told"])
def test_a_late_answer_earns_nothing_unless_the_teacher_counts_it(kind):
    key = key_of(SUM)
    assert outcome(key, notice(kind), sent(key)) == ("late", 0)
    assert outcome(key, notice(kind), sent(key), count_late=True) == ("late", 1)
    assert outcome(key, sent(key), notice(kind), sent(key, "5")) == ("counted", 1)


def test_counting_late_answers_does_not_count_a_second_try():
    key = key_of(SUM)
    history = sent(key, "5", is_final=True), notice("told"), sent(key)
    assert outcome(key, *history, count_late=True) == ("counted", 0)


def test_counting_late_answers_does_not_count_a_second_try_after_a_migrated_answer():
    key = key_of(SUM)
    history = Answer(id="q", student=STUDENT, text="5"), notice("told"), sent(key, is_final=True)
    assert outcome(key, *history, count_late=True) == ("counted", 0)


def test_the_due_time_is_the_keys_and_can_be_extended():
    key = key_of(SUM)
    answer = sent(key, time=DUE + 1)
    assert outcome(key, answer) == ("late", 0)
    assert outcome(replace(key, due=None), answer) == ("counted", 1)


@pytest.mark.parametrize(
    ("step", "old", "new", "wrong", "if_right", "if_wrong"),
    [
        (DOUBLE, "to = 30", "to = 40", "1", 1, 0),
        (CHOICE, "varaince", "variance", "bias", 1, 0),
        (CHOICE, '"bias", "varaince"', '"varaince", "bias"', "bias", 1, 0),
        (CHOICE, "varaince", "the number of rows", "bias", None, None),
        (CHOICE.replace("varaince", "it increases"), "increases", "decreases", "bias", None, None),
        (CHOICE.replace("varaince", "testerror"), "testerror", "test error", "bias", 1, 0),
        (CHOICE, "Which grows", "Whcih grows", "bias", 1, 0),
        (CHOICE, "Which grows", "Which one grows", "bias", 1, None),
        (RING, "n = 8", "n = 9", "9", 1, 0),
        (RING.replace('"{summary.edges}"', "8"), "8", "9", "9", None, None),
        (SUM, "2 + 2", "1 + 3", "5", None, None),
    ],
)
def test_after_an_edit_an_answer_is_marked_against_what_was_shown(step, old, new, wrong, if_right, if_wrong):
    handout, key = key_of(step), key_of(step.replace(old, new), "key.toml")
    assert outcome(key, sent(handout)) == ("changed", if_right)
    assert outcome(key, sent(handout, wrong)) == ("changed", if_wrong)


def test_a_corrected_right_answer_is_no_change_of_the_question():
    assert outcome(key_of(SUM), sent(key_of(SUM.replace("= 4", "= 5")), "4")) == ("counted", 1)


def test_an_answer_keeps_the_variant_of_the_name_as_it_was_spelt():
    key = key_of(DOUBLE)
    plain, accented = sent(key, student="Zoe"), sent(key, student="Zoë")
    assert plain.text != accented.text
    assert outcome(key, plain) == outcome(key, accented) == ("counted", 1)


def test_a_copy_with_the_same_title_shares_neither_answers_nor_closings():
    first, copy = key_of(RING), key_of(RING.replace("8", "9"), "week2.toml")
    earlier = sent(first)
    history = [earlier, Notice(kind="revealed", id="q", version=earlier.version)]
    assert outcome(copy, *history, other_files={"week1.toml"}) == (None, 0)
    assert outcome(copy, *history, sent(copy)) == ("counted", 1)
    assert outcome(first, *history, sent(copy, "0")) == ("counted", 1)


def test_a_students_file_cannot_make_the_key_read_another_file():
    key = key_of(RING)
    answer = sent(key)
    version = answer.version.model_copy(update={"params": answer.version.params | {"graph": "marks.csv"}})
    (mark,) = mark_student(
        key, [answer.model_copy(update={"version": version})], questions.question_filler(key, evaluate)
    )
    assert "no longer reads marks.csv" in mark.note


def test_a_migrated_answer_that_rests_on_a_corrected_choice_is_never_a_silent_zero():
    key = key_of(RING)

    def marked(text, evaluate):
        (mark,) = mark_student(
            key, [Answer(id="q", student=STUDENT, text=text)], questions.question_filler(key, evaluate)
        )
        return mark.status, mark.points

    def corrected(state):
        return placeholders.flag_corrected(evaluate(state))

    assert marked("7", evaluate) == ("counted", 0)
    assert marked("7", corrected) == ("changed", None)
    assert marked("8", corrected) == ("counted", 1)
