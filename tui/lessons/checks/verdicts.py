"""Run a task's checks on a student's file, diagnose its mistakes from its results, and explain them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.phrases import shortened
from tui.core.policy import Policy
from tui.core.text_files import is_notebook
from tui.formatting import number, printable
from tui.lessons.checks.process import Outcome, Run, run_function
from tui.lessons.checks.source import Source, read_source
from tui.lessons.checks.task import Case, Check, Function, Mistake, Task, WrongSolution, as_source

_MAX_LINE = 160  # characters of an argument or a result that are shown
_LOADING_CHECK = "the file"
_GUARD = 'Keep code that is not a definition under `if __name__ == "__main__":`, which the check skips.'
# Each is a share of the largest entry of the right result.
TOLERANCE = 1e-5
_MISTAKE_TOLERANCE = 1e-3  # a wrong system is often worse conditioned, or has a small constant added
_NEARLY_RIGHT = 2e-2

_IMPRECISE = Mistake(
    "imprecise",
    "Your results are close, but not right to five digits. Do not round them, add a constant for safety, "
    "or stop an iteration early.",
)


@dataclass(frozen=True)
class Verdict:
    """Hold the result of one check. `cause` is None if it passed, or if the mistake was not recognised."""

    name: str
    passed: bool
    cause: str | None
    explanation: str
    example: str = ""  # the smallest input that fails, with both results

    @property
    def message(self) -> str:
        """Return the explanation, followed by the example if there is one."""
        return f"{self.explanation}\n{self.example}".strip()


@dataclass(frozen=True)
class Trial:
    """Hold one call of the student's function: its arguments, the right result, and the outcome."""

    case: Case
    expected: Floats
    outcome: Outcome

    @property
    def passed(self) -> bool:
        """Return whether the call gave the right result."""
        return agrees(self.outcome.value, self.expected, TOLERANCE)


def check_file(task: Task, name: str, policy: Policy, seconds: float) -> list[Verdict]:
    """Run the named file, and return a verdict on each of the task's checks, always in the same order.

    Each function runs in a new process, so that one cannot affect another. `seconds` is the timeout.
    """
    policy.permit_code()
    file = read_source(name, [function.name for function in task.functions], policy)
    path = policy.locate(name)
    if not file.text.strip():
        names = " and ".join(f"def {function.signature}" for function in task.functions)
        return failed_checks(task, f"{name} has no function to check. It needs: {names}", "missing-function")
    first = run_function(task.functions[0], file.text, path, seconds)
    verdicts = [_loading_verdict(first.loading, file, seconds, "" if is_notebook(name) else _GUARD)]
    for index, function in enumerate(task.functions):
        if index == 0 or first.loading.stopped:
            run = first
        else:
            run = run_function(function, file.text, path, seconds)
        verdicts += _function_verdicts(function, run, file, seconds)
    return verdicts


def failed_checks(task: Task, reason: str, cause: str) -> list[Verdict]:
    """Return a failed verdict for each of the task's checks, for when there is no code to run.

    `reason` is the explanation for the student, and `cause` its short name for scripts.
    """
    names = [f"{function.name}: {check.name}" for function in task.functions for check in function.checks]
    return [Verdict(name, False, cause, printable(reason)) for name in [_LOADING_CHECK, *names]]


def _loading_verdict(loading: Outcome, file: Source, timeout_seconds: float, advice: str) -> Verdict:
    name = _LOADING_CHECK
    mistake = _interruption("The file", loading, file, timeout_seconds)
    if mistake is None:
        return Verdict(name, passed=True, cause=None, explanation="It loads without an error.")
    in_a_definition = ("SyntaxError", "IndentationError", "TabError", "ImportError", "ModuleNotFoundError")
    advice = "" if loading.error in in_a_definition else advice
    return Verdict(name, passed=False, cause=mistake.cause, explanation=mistake.explanation, example=advice)


def _function_verdicts(
    function: Function, run: Run, file: Source, timeout_seconds: float
) -> Iterator[Verdict]:
    """Yield the verdict on each check of one function."""
    trials = [
        Trial(case, np.asarray(function.reference(**case), float), outcome)
        for case, outcome in zip(function.cases, run.calls, strict=False)
    ]
    mistakes = diagnose(function, trials)
    start = 0
    for check in function.checks:
        name = f"{function.name}: {check.name}"
        own_trials = trials[start : start + len(check.cases)]
        start += len(check.cases)
        failed = next((trial for trial in own_trials if not trial.passed), None)
        if failed is not None:
            interruption = _interruption(function.name, failed.outcome, file, timeout_seconds)
            cause, explanation = _explain_failure(function, check, failed, mistakes, interruption)
            example = _example(function, failed)
            yield Verdict(name, passed=False, cause=cause, explanation=explanation, example=example)
        elif len(own_trials) < len(check.cases):
            reason = _why_not_tried(function, run)
            yield Verdict(name, passed=False, cause=reason.cause, explanation=reason.explanation)
        else:
            yield Verdict(name, passed=True, cause=None, explanation=_success(own_trials))


def _success(trials: Sequence[Trial]) -> str:
    changed = sorted({name for trial in trials for name in trial.outcome.changed})
    warning = f" But it changes the caller's {' and '.join(changed)}: work on a copy." if changed else ""
    return f"Right on {len(trials)} inputs.{printable(warning)}"


def _why_not_tried(function: Function, run: Run) -> Mistake:
    """Return why `run` skipped some test cases of a student's function: a timeout, a crash or no
    definition.
    """
    last = run.calls[-1] if run.calls else run.loading
    cause = "timeout" if last.stopped == "timeout" else "exception"
    if run.calls:
        return Mistake(cause, f"Not tried, since an earlier call of {function.name} never returned.")
    if last.stopped or last.error:
        return Mistake(cause, "Not tried, since the file does not run to its end.")
    return Mistake(
        "missing-function",
        f"The file has no function {function.name}. Define it, outside any class or function, with: "
        f"def {function.signature}:",
    )


def _explain_failure(
    function: Function, check: Check, trial: Trial, mistakes: Sequence[Mistake], interruption: Mistake | None
) -> tuple[str | None, str]:
    """Return the cause and explanation of a failed trial, given the whole function's `mistakes`."""
    outcome = trial.outcome
    value = outcome.value
    # Without its penalty the system can be singular. The error is then a symptom, and not the cause.
    singular = outcome.error == "LinAlgError" and any(mistake.cause == "no-penalty" for mistake in mistakes)
    if interruption and not singular:
        return interruption.cause, interruption.explanation
    if mistakes and (singular or value is not None):
        named = next((mistake for mistake in mistakes if mistake.cause == check.aimed_at), mistakes[0])
        return named.cause, " Also: ".join(mistake.explanation for mistake in mistakes)
    wanted = f"It should return {function.returns}."
    if outcome.other_type == "NoneType":
        return "no-result", f"{function.name} returned None: is a `return` missing? {wanted}"
    if value is None:
        kind = printable(outcome.other_type or "")
        hint = " np.linalg.lstsq gives a tuple, whose first item is the solution." if kind == "tuple" else ""
        return "wrong-shape", f"{function.name} returned a value of type {kind}. {wanted}{hint}"
    if not same_shape(value, trial.expected):
        return "wrong-shape", f"{function.name} returned {_shape_text(value)}. {wanted}"
    if not np.isfinite(value).all():
        return "not-finite", f"{function.name} returned NaN or infinity. Look for a division by zero."
    return None, "The result is wrong, in no way that the check knows. Work this input through by hand."


def _interruption(subject: str, outcome: Outcome, file: Source, timeout_seconds: float) -> Mistake | None:
    """Return the timeout, crash or exception that stopped the file or a function, or None if it finished.

    `subject` starts the explanation: "The file", or the function's name.
    """
    if outcome.stopped == "timeout":
        return Mistake(
            "timeout",
            f"{subject} did not finish within {timeout_seconds:g} s. Look for a loop that never ends. "
            "If it is only slow, raise --timeout.",
        )
    if outcome.stopped:
        return Mistake("exception", f"{subject} ended Python, by a crash or by os._exit.")
    if outcome.error is None:
        return None
    message = outcome.message.strip().rstrip(".")
    events = {
        "NotImplementedError": "is not written yet: it raises NotImplementedError",
        "SystemExit": "tried to end Python (SystemExit)",
    }
    event = events.get(
        outcome.error, f"raised {outcome.error}: {message}" if message else f"raised {outcome.error}"
    )
    if outcome.error == "EOFError" and "reading a line" in message:
        event = "called input(), but nobody can type during the check (EOFError)"
    explanation = printable(f"{subject} {event}.")
    if outcome.line is not None and 1 <= outcome.line <= len(file.lines):
        code = shortened(file.lines[outcome.line - 1].strip(), _MAX_LINE)
        explanation += printable(f" At {file.locations[outcome.line - 1]}: {code}")
    return Mistake("exception", explanation)


def _example(function: Function, trial: Trial) -> str:
    """Return a trial's arguments as Python assignments, then the student's result and the right one."""
    lines = ["The smallest input here that shows it:"]
    for name, argument in trial.case.items():
        source = as_source(argument)
        if isinstance(argument, np.ndarray) and len(source) > _MAX_LINE:
            source = f"…  # {_shape_text(argument)}"
        lines.append(f"    {name} = {source}")
    if trial.outcome.value is not None:
        lines.append(f"    # {function.signature} gives {_numbers(trial.outcome.value)}")
        lines.append(f"    # and should give {_numbers(trial.expected)}")
    else:
        lines.append(f"    # {function.signature} should give {_numbers(trial.expected)}")
    return "\n".join(lines)


def _shape_text(array: Floats) -> str:
    return f"an array of shape {array.shape}" if array.ndim else "a single number"


def _numbers(array: Floats) -> str:
    if array.ndim == 0:
        return "NaN" if np.isnan(array) else number(float(array), 6)
    return shortened(f"[{', '.join(map(_numbers, array))}]", _MAX_LINE)


def same_shape(value: Floats, expected: Floats) -> bool:
    """Return whether the shapes agree apart from axes of length 1, so that a column counts as a vector."""
    return value.squeeze().shape == expected.squeeze().shape


def agrees(value: Floats | None, target: Any, tolerance: float) -> bool:
    """Return whether `value` equals `target`, to within `tolerance` times the target's largest entry."""
    expected = np.asarray(target, float)
    if value is None or not same_shape(value, expected):
        return False
    if not (np.isfinite(value).all() and np.isfinite(expected).all()):
        return False
    allowed = tolerance * np.abs(expected).max(initial=0) + 1e-12
    with np.errstate(over="ignore"):
        return bool((np.abs(value.squeeze() - expected.squeeze()) <= allowed).all())


def diagnose(function: Function, trials: Sequence[Trial]) -> tuple[Mistake, ...]:
    """Guess which mistakes are in the student's code, from the results of its trial calls.

    The results are compared with those of each known wrong solution, and the mistakes of the first match are
    returned. Failing that, test for an ignored argument and for imprecision. Return () if the results are
    right, or if nothing matches.
    """
    answered = [trial for trial in trials if trial.outcome.value is not None]
    if all(trial.passed for trial in answered):
        return ()
    for solution in function.wrong_solutions:
        if _accounts_for(solution, answered):
            return solution.mistakes
    # A function that ignores X too, such as one that returns zeros, has more wrong with it than this.
    if not all(_unchanged_by("X", answered)):
        for name, mistake in function.if_ignored.items():
            unchanged = _unchanged_by(name, answered)
            if unchanged and all(unchanged):
                return (mistake,)
    if all(agrees(trial.outcome.value, trial.expected, _NEARLY_RIGHT) for trial in answered):
        return (_IMPRECISE,)
    return ()


def _accounts_for(solution: WrongSolution, trials: Sequence[Trial]) -> bool:
    """Return whether a wrong solution reproduces the student's results, at least two of which are wrong.

    One match could be chance: on a single edge, for example, many mistakes give the same matrix.
    """
    explained = 0
    for trial in trials:
        answer = solution.answer(**trial.case)
        if answer is None:
            continue
        if not agrees(trial.outcome.value, answer, _MISTAKE_TOLERANCE):
            return False
        if not trial.passed:
            explained += 1
    return explained >= 2


def _unchanged_by(name: str, trials: Sequence[Trial]) -> list[bool]:
    """Return, for each pair of trials that differ only in the argument `name`, if the results agree."""
    return [
        agrees(first.outcome.value, second.outcome.value, TOLERANCE)
        for first, second in itertools.combinations(trials, 2)
        if _differences(first.case, second.case) == [name] and first.expected.shape == second.expected.shape
    ]


def _differences(first: Case, second: Case) -> list[str]:
    return [name for name in first if as_source(first[name]) != as_source(second[name])]
