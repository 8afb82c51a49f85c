"""Define the State, the one value that says what is on screen. Undo, lessons and following all replace it."""

from dataclasses import dataclass
from typing import Literal

from tui.core.params import Params, fields

AxisScale = Literal["linear", "log"]


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    """Hold the options of the HTML report. They change no number, and lesson files do not store them."""

    all_views: bool = False
    author: str | None = None
    discussion: str | None = None  # a Markdown file
    code: str | None = None  # a Python file, which is shown and never run

    @property
    def files(self) -> list[str]:
        """Return the names of the files that the report reads."""
        return [name for name in (self.discussion, self.code) if name]

    def flags(self) -> list[str]:
        """Return the command-line arguments that give these options."""
        words = ["--all-views"] if self.all_views else []
        for name in ("author", "discussion", "code"):
            if value := getattr(self, name):
                words += [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
        return words


PLAIN_REPORT = ReportOptions()


@dataclass(frozen=True)
class State:
    """Hold a lab's name, its parameters, and how its result is viewed."""

    lab: str
    params: Params
    view: str | None = None  # None means the lab's default view
    cursor: float | None = None  # None means the view's default position, usually the best model
    scale: AxisScale | None = None  # of the y axis; None means the view's default
    pinned: Params | None = None  # the parameters of a second result, shown for comparison
    report: ReportOptions = PLAIN_REPORT


def differences(params: Params, other: Params) -> list[str]:
    """Return the names of the parameters that differ between two sets and have an effect in both."""
    return [
        name
        for name, field in fields(type(params)).items()
        if getattr(params, name) != getattr(other, name) and field.applies(params) and field.applies(other)
    ]
