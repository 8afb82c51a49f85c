"""Recognise columns that number the rows or identify something, and so are not measurements."""

import re

import numpy as np

from engine.arrays import Floats
from engine.files import Column, Table
from engine.files.names import squeezed

MIN_IDENTIFIER_VALUES = 10  # fewer may well be the categories of a real feature

# Names that R, pandas and spreadsheets give to row names, which may repeat once tables are joined.
_ROW_NAMES = re.compile(r"(?i)unnamed:? ?0|row[ _.]?(names?|num(ber)?|id)|\.\.\.1")
# These may also be measurements, such as a body mass index or a number of children.
_COUNTER_NAME = re.compile(r"(?i)#|(.*[ _.])?(idx|no\.?|nr\.?)|index|rows?|obs(ervation)?|case|serial")
_ID_AS_WORD = re.compile(r"(?i:(.*[ _.-])?id|id[ _.-].+|identifier)|.*[a-z]I[dD]")
_WORD_ENDING_IN_ID = re.compile(
    r".*(aid|acid|bid|grid|humid|hybrid|kid|[lr]oid|noid|moid|void|lipid|rapid|solid|valid|fluid|quid|arid|madrid"
    r"|covid|resid)|mid|.*[ _.]mid"
)
_SUBJECT_NAME = re.compile(
    r"(subj(ect)?|individual|person|participant|patient|respondent|customer|client|user|account|employee"
    r"|student|household|firm|company|animal)(no|nr|num(ber)?|code|key|name)?\.?"
)
# Names under which 1, 2, 3… is a measurement.
_MEASUREMENT_NAME = re.compile(
    r"[a-z]\d*|.*(time|second|minute|hour|day|week|month|year|age|step|epoch|dose|size).*"
)
_OCCASION_NAME = re.compile(r"(.*time|year|yr|month|week|day|hour|wave|visit|period|occasion|age|t)s?")
_MIN_COUNTED_ROWS = 10  # a shorter run 1, 2, 3… may be a measurement
_MIN_COUNTED_ROWS_IN_LATER_COLUMN = 30  # row numbers are rare there, so they need more evidence


def identifier_kind(column: Column, table: Table) -> str | None:
    """Return "row numbers" or "identifiers" if a numeric column holds such labels, and else None.

    The column must be `is_panel_subject`, or hold whole numbers under a name such as "row", "no" or "id".
    """
    if column.numbers is None:
        return None
    if is_panel_subject(column, table):
        return "identifiers"
    is_first = column is table.columns[0]
    under_corner = is_first and not column.named and any(other.named for other in table.columns)
    is_row_names = under_corner or _ROW_NAMES.fullmatch(column.name) is not None
    if not (is_row_names or _COUNTER_NAME.fullmatch(column.name) or has_identifier_name(column)):
        return None
    numbers = column.numbers[~column.missing()]
    if (numbers != np.round(numbers)).any():
        return None
    distinct = len(np.unique(numbers))
    if is_row_names or _run_lengths(numbers) or _counts_up(numbers):
        return "row numbers"
    if not has_identifier_name(column):
        return "row numbers" if distinct == len(numbers) else None
    # Two values make a sound indicator, whatever they stand for.
    least = 3 if _ID_AS_WORD.fullmatch(column.name) else MIN_IDENTIFIER_VALUES
    return "identifiers" if distinct >= min(least, len(numbers)) else None


def has_identifier_name(column: Column) -> bool:
    """Return whether a column is named like host_id, custid, PID or patient."""
    name = column.name.casefold()
    ends_in_id = name.endswith("id") and not _WORD_ENDING_IN_ID.fullmatch(name)
    return bool(ends_in_id or _ID_AS_WORD.fullmatch(column.name) or _SUBJECT_NAME.fullmatch(squeezed(name)))


def is_panel_subject(column: Column, table: Table) -> bool:
    """Return whether a column numbers the subjects of panel data, in which each is measured several times.

    Each subject then has one block of rows, in which a column such as year or time rises. The column's own
    name need not suggest an identifier.
    """
    name = squeezed(column.name)
    if column.numbers is None or _MEASUREMENT_NAME.fullmatch(name) or _OCCASION_NAME.fullmatch(name):
        return False
    is_last = np.diff(column.numbers) != 0  # of its block
    if not MIN_IDENTIFIER_VALUES - 1 <= is_last.sum() < len(column) / 2:
        return False
    subjects = np.sort(column.numbers[np.append(is_last, True)])
    steps = np.diff(subjects)
    # Even steps, as in 10, 20, 30…, are the settings of an experiment.
    if (subjects != np.round(subjects)).any() or steps.min() == 0 or steps.min() == steps.max() > 1:
        return False
    occasions = (each for each in table.columns if _OCCASION_NAME.fullmatch(squeezed(each.name)))
    rises = (np.diff(each.numbers) > 0 for each in occasions if each.numbers is not None)
    return any(each[~is_last].all() and each[is_last].mean() < 0.5 for each in rises)


def is_running_number(column: Column, table: Table) -> bool:
    """Return whether a column counts the rows (1, 2, 3 and so on), although its name does not say so."""
    if column.is_index and column.numbers is not None and _counts_up(column.numbers):
        return True
    is_first = column is table.columns[0]
    least_rows = _MIN_COUNTED_ROWS if is_first else _MIN_COUNTED_ROWS_IN_LATER_COLUMN
    if column.numbers is None or len(column) < least_rows:
        return False
    # R calls the row names X when it reads them back.
    may_be_row_names = is_first and column.name == "X" and len(table.columns) >= 4
    if _MEASUREMENT_NAME.fullmatch(squeezed(column.name)) and not may_be_row_names:
        return False
    runs = _run_lengths(column.numbers) if is_first else []
    if len(set(runs)) > 1 and max(runs) >= _MIN_COUNTED_ROWS:  # equal runs may be the levels of a design
        return True
    return _counts_up(column.numbers[~column.missing()])


def _counts_up(numbers: Floats) -> bool:
    """Return whether the numbers count up by 1. From _MIN_COUNTED_ROWS on, a fifth of the steps may differ.

    They must start at most 2 above 0, 100, 1000 or a higher power of ten, since 58, 59, 60… may be heights.
    """
    if len(numbers) < 2:
        return False
    start = np.median(numbers[:5] - np.arange(len(numbers[:5])))
    if not any(0 <= start - base <= 2 for base in (0, *(10**digits for digits in range(2, 10)))):
        return False
    slips = np.count_nonzero(np.diff(numbers) != 1)
    # One mistyped number breaks two steps.
    allowed = max(2, len(numbers) // 5) if len(numbers) >= _MIN_COUNTED_ROWS else 0
    return bool(slips <= allowed and len(np.unique(numbers)) >= 0.9 * len(numbers))


def _run_lengths(numbers: Floats) -> list[int]:
    """Return the length of each run if the numbers count up from 0 or 1 and then start again, and else [].

    The row numbers of concatenated tables do so. At least one run must have five numbers or more.
    """
    if not len(numbers) or numbers[0] not in (0, 1):
        return []
    starts = np.flatnonzero(np.diff(numbers) != 1) + 1
    if not len(starts) or (numbers[starts] != numbers[0]).any():
        return []
    lengths: list[int] = np.diff(np.concatenate([[0], starts, [len(numbers)]])).tolist()
    return lengths if max(lengths) >= _MIN_COUNTED_ROWS / 2 else []
