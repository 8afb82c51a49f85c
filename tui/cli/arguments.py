"""Turn the arguments of `eigenlab` or `eigenlab run` into a Request for a lab or a lesson."""

import math
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from engine.errors import InputError
from tui import labs, lessons
from tui.cli.flags import lab_parser, lesson_parser
from tui.core.command_line import parse_pin
from tui.core.params import fields
from tui.core.policy import Policy
from tui.core.state import ReportOptions, State
from tui.lessons.attempt import is_being_asked, start_attempt
from tui.lessons.model import Lesson
from tui.workspace.request import Request


def parse_request(argv: Sequence[str], policy: Policy, headless: bool) -> tuple[Request, Namespace]:
    """Parse the arguments, and return the request for a lab or lesson together with all the parsed flags.

    `headless` is True for `eigenlab run`. Otherwise the request is for the app, which defaults to the first
    lab.
    """
    offers_course = not (headless or argv or policy.guest)
    if not headless and (not argv or argv[0].startswith("-")):
        argv = [next(iter(labs.LABS)), *argv]
    subject, *flags = argv
    if subject.lower() in labs.LABS:
        options = lab_parser(labs.load(subject.lower()), headless).parse_intermixed_args(flags)
        request = _lab_request(subject.lower(), options, policy)
    elif lessons.is_lesson(subject):
        options = lesson_parser(headless).parse_args(flags)
        request = _lesson_request(subject, options, policy, headless)
    else:
        raise InputError(
            f"{subject!r} is not a lab, a lesson or a command. The labs are: {', '.join(labs.LABS)}. "
            "A data file goes after the lab, as in: eigenlab fit FILE"
        )
    return replace(request, theme=options.theme, ascii=options.ascii, offers_course=offers_course), options


def app_request(argv: Sequence[str], policy: Policy) -> Request:
    """Parse the app's arguments, and return the lab or lesson that it should open."""
    request, _ = parse_request(argv, policy, headless=False)
    return request


def _lab_request(lab: str, options: Namespace, policy: Policy) -> Request:
    model = labs.load(lab).params
    known = fields(model)
    params = model.parse({name: value for name, value in vars(options).items() if name in known})
    warnings = [
        f"{known[name].flag} has no effect with the other parameters as they are."
        for name in params.given()
        if not known[name].applies(params) and not known[name].info.positional
    ]
    state = _with_display_flags(State(lab, params), options)
    return Request(state, _with_standard_input(policy, state), warnings=warnings)


def _lesson_request(name: str, options: Namespace, policy: Policy, headless: bool) -> Request:
    """Open the named lesson, start the student's attempt, and choose the step to show."""
    lesson = lessons.open_lesson(name, policy)
    if options.step is not None and not 1 <= options.step <= len(lesson.steps):
        raise InputError(f"--step must be from 1 to {len(lesson.steps)} for this lesson, not {options.step}.")
    # A lesson without secret answers prints anonymously in a class too, as it does on a laptop.
    is_for_anyone = (
        headless and options.student is None and not (lesson.is_secret or is_being_asked(lesson, policy))
    )
    attempt_policy = replace(policy, account=None) if is_for_anyone else policy
    attempt = start_attempt(lesson, options.student, attempt_policy, options.answers)
    index = None if options.step is None else options.step - 1
    if index is None and not headless:
        index = attempt.resume_index
    step = attempt.lesson.steps[index or 0]
    warnings = []
    if step.state is None and (options.view, options.cursor, options.scale, options.pin) != (None,) * 4:
        warnings.append(
            f"Step {step.number} has no lab, so --view, --cursor, --scale and --pin have no effect."
        )
        options.view = options.cursor = options.scale = options.pin = None
    state = _with_display_flags(_state_at(attempt.lesson, index or 0), options)
    return Request(state, policy, attempt=attempt, step=index, warnings=warnings)


def _state_at(lesson: Lesson, step_index: int) -> State:
    """Return the state of the last step with a lab at or before `step_index`, which counts from 0.

    If there is no such step, return the default state of the lesson's first lab.
    """
    if (step := lesson.lab_step(step_index)) and step.state:
        return step.state
    lab = next((step.state.lab for step in lesson.steps if step.state), next(iter(labs.LABS)))
    return labs.default_state(lab)


def _with_display_flags(state: State, options: Namespace) -> State:
    """Return `state` with the view, cursor, scale, pin and report options that the flags give."""
    if options.cursor is not None and not math.isfinite(options.cursor):
        raise InputError(f"--cursor must be a finite number, not {options.cursor}.")
    view = options.view.lower() if options.view else state.view
    labs.load(state.lab).view(view, state.params)  # raises an InputError for an unknown view
    return replace(
        state,
        view=view,
        cursor=state.cursor if options.cursor is None else options.cursor,
        scale=options.scale or state.scale,
        pinned=state.pinned if options.pin is None else parse_pin(state.params, options.pin),
        report=ReportOptions(
            all_views=options.all_views,
            author=options.author,
            discussion=options.discussion,
            code=options.code,
        ),
    )


def _with_standard_input(policy: Policy, state: State) -> Policy:
    """Read standard input into a copy of the policy, if a parameter names the file "-"."""
    known = fields(type(state.params))
    if not any(value == "-" and known[name].info.refers_to == "file" for name, value in state.params):
        return policy
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("- means standard input, but nothing is piped in. Add: < FILE")
    # One byte past the limit is enough for the reader to refuse.
    return replace(policy, stdin=sys.stdin.buffer.read(policy.limits.file_bytes + 1))
