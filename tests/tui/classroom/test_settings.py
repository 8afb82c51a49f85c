from dataclasses import astuple
from pathlib import Path

from engine.limits import Limits
from tui.classroom.settings import LIMITS

MANUAL = Path(__file__).parents[3] / "docs" / "reference" / "limits.md"


def test_the_manual_states_every_limit_alone_and_in_a_class():
    table = next(part for part in MANUAL.read_text("utf-8").split("\n\n") if part.startswith("| what"))
    rows = [line.replace(",", "").split("|") for line in table.splitlines()[2:]]
    assert tuple(float(row[2]) for row in rows) == astuple(Limits())
    assert tuple(float(row[3]) for row in rows) == astuple(LIMITS)
