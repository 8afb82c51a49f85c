"""A task: the functions to write, the inputs to try them on, and the mistakes that can be recognised."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Floats

Case = Mapping[str, Any]  # the arguments of one call, by name and in order


@dataclass(frozen=True)
class KernelFormula:
    """A kernel as Python source, so that the student's process can build it and a message can show it."""

    source: str

    @cached_property
    def function(self) -> Callable[[Floats, Floats], float]:
        """The function of two points."""
        return eval(self.source, {"np": np})  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Mistake:
    """A mistake's name, which scripts rely on, and what the student is told."""

    cause: str
    explanation: str


@dataclass(frozen=True)
class WrongSolution:
    """What a function returns if it has these mistakes and no other.

    `answer` takes a case's arguments. It gives None where it cannot tell, as for a singular system.
    """

    mistakes: tuple[Mistake, ...]
    answer: Callable[..., Any]


@dataclass(frozen=True)
class Check:
    """Some inputs of one kind, smallest first. All must give the right result."""

    name: str
    cases: Sequence[Case]
    aimed_at: str = ""  # the cause to name, if it is one of several in the same function


@dataclass(frozen=True)
class Function:
    """A function that the student writes."""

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
        """The cases of all the checks, in order."""
        return [case for check in self.checks for case in check.cases]

    @property
    def signature(self) -> str:
        """The name with the parameters: ridge(X, y, lam)."""
        return f"{self.name}({', '.join(self.cases[0])})"


@dataclass(frozen=True)
class Task:
    """An exercise for `eigenlab check`."""

    name: str
    template: str  # in ASCII, which survives any shell's redirection
    functions: Sequence[Function]


def wrong_solution(cause: str, explanation: str, answer: Callable[..., Any]) -> WrongSolution:
    """The wrong solution that has one mistake."""
    return WrongSolution((Mistake(cause, explanation),), answer)


def as_source(argument: Any) -> str:
    """The Python expression for an argument, where `np` is numpy."""
    if isinstance(argument, KernelFormula):
        return argument.source
    if isinstance(argument, np.ndarray):
        return f"np.array({argument.tolist()})"
    return repr(argument)
