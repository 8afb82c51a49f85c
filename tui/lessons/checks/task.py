"""Describe a coding task: the functions to write, the inputs to test, and the mistakes to recognise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Floats

Case = Mapping[str, Any]  # the arguments of one call, by name and in order


@dataclass(frozen=True)
class KernelFormula:
    """Hold a kernel as Python source, so that the child process can build it and a message can show it."""

    source: str

    @cached_property
    def function(self) -> Callable[[Floats, Floats], float]:
        """Return the kernel as a function of two points."""
        return eval(self.source, {"np": np})  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Mistake:
    """Hold a mistake's name, which scripts rely on, and its explanation for the student."""

    cause: str
    explanation: str


@dataclass(frozen=True)
class WrongSolution:
    """Model a solution that has exactly these mistakes.

    `answer` takes a case's arguments, and returns what such a solution would. It returns None where that is
    unpredictable, as for a singular system.
    """

    mistakes: tuple[Mistake, ...]
    answer: Callable[..., Any]


@dataclass(frozen=True)
class Check:
    """Hold test inputs of one kind, smallest first. The check passes if all give the right result."""

    name: str
    cases: Sequence[Case]
    aimed_at: str = ""  # the cause to name, if it is one of several in the same function


@dataclass(frozen=True)
class Function:
    """Describe a function that the student writes, with its reference solution and its checks."""

    name: str
    returns: str  # in words that follow "It should return"
    reference: Callable[..., Any]
    checks: Sequence[Check]
    wrong_solutions: Sequence[WrongSolution]  # the first that fits is named
    # The mistake of ignoring each of these arguments. The cases need pairs that differ in that argument
    # alone, and a pair that differs in X alone.
    if_ignored: Mapping[str, Mistake] = field(default_factory=dict)

    @property
    def cases(self) -> list[Case]:
        """Return the cases of all the checks, in order."""
        return [case for check in self.checks for case in check.cases]

    @property
    def signature(self) -> str:
        """Return the function's name and parameters, such as "ridge(X, y, lam)"."""
        return f"{self.name}({', '.join(self.cases[0])})"


@dataclass(frozen=True)
class Task:
    """Describe an exercise for `eigenlab check`."""

    name: str
    template: str  # in ASCII, which survives any shell's redirection
    functions: Sequence[Function]


def wrong_solution(cause: str, explanation: str, answer: Callable[..., Any]) -> WrongSolution:
    """Return a WrongSolution with the single Mistake(cause, explanation), whose results `answer` computes."""
    return WrongSolution((Mistake(cause, explanation),), answer)


def as_source(argument: Any) -> str:
    """Return a Python expression that builds the argument, where `np` is numpy."""
    if isinstance(argument, KernelFormula):
        return argument.source
    if isinstance(argument, np.ndarray):
        return f"np.array({argument.tolist()})"
    return repr(argument)
