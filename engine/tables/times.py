"""Order a table's rows in time, from dates, periods, or columns such as year and quarter.

Only the order matters, so a date is read as a sort key and is never converted to an instant.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.files import Column
from engine.files.names import alphanumeric
from engine.files.numerals import is_period
from engine.files.strings import factorise, sample_cells
from engine.phrases import column_title, listed, quoted

MIN_SERIES_ROWS = 12  # fewer cannot show an autocorrelation
NEARLY_ALL = 0.9  # of the times must be distinct, or evenly spaced; real series have a few slips
MIN_AUTOCORRELATION = 0.3  # below this, a row's neighbours in time give away little of its target

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = "|".join(_MONTHS)
_FIELD = re.compile(rf"\d+|{_MONTH}")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?")
_SORTS_AS_TEXT = re.compile(r"\d{4}-\d\d(-\d\d([ T]\d\d:\d\d[\d:.]*Z?)?)?|\d{8}T\d{4,6}Z?")
# The parts of a date that is spread over several columns, from the coarsest.
_CALENDAR_PARTS = ("year|yr", "quarter|qtr", "month|mnth", "week", "day", "hour|hr", "minute")
_DATE_NAME = re.compile(r".*(?<!up)(?<!candi)date|date.*|.*timestamp|period|yyyymm(dd)?|yearmonth")
_CLOCK_NAME = re.compile(r"t|time.*|step")


def time_ranks(column: Column) -> Floats:
    """Return a number for each row that increases with the time in `column`; NaN for a missing time.

    Raise an InputError if the column holds no times, or if its order depends on whether the day or the month
    comes first.
    """
    if column.kind == "numbers":
        return np.asarray(column.numbers)
    candidates = _candidate_ranks(column) if _holds_dates(column) else []
    if not candidates:
        example = next(iter(sample_cells(column.text(), 1)), "")
        raise InputError(
            f"{column_title(column.name)} does not give a time in each row: it has {quoted(example)}. "
            "Use numbers, or dates that are all written alike, such as 2024-01-31.",
            "time",
        )
    in_order = [ranks for ranks in candidates if _is_in_order(ranks)]
    if not in_order and not np.array_equal(candidates[0], candidates[-1], equal_nan=True):
        raise InputError(
            f"The dates in {column.name} could have the day or the month first, and their order depends on "
            "which. Write them as 2024-01-31, or sort the rows by date.",
            "time",
        )
    return (in_order or candidates)[0]


def find_time_series(columns: Sequence[Column], targets: Sequence[Column]) -> tuple[str, Floats] | None:
    """Return the time columns' name and a number for each row's time, or None unless it is a time series.

    The times must be in order and 90% distinct, and some target must be `_is_autocorrelated`. The order of
    the rows alone is no evidence: a table may be sorted by its target, or by its design.
    """
    if len(targets[0]) < MIN_SERIES_ROWS:
        return None
    for name, ranks in _possible_times([column for column in columns if column not in targets]):
        known = np.flatnonzero(~np.isnan(ranks))
        if not _is_in_order(ranks) or len(np.unique(ranks[known])) < NEARLY_ALL * len(ranks):
            continue
        order = known[np.argsort(ranks[known], kind="stable")]
        if any(_is_autocorrelated(_as_numbers(target)[order]) for target in targets):
            # The rows are in order, so one without a time lies between its neighbours.
            return name, np.interp(np.arange(len(ranks)), known, ranks[known])
    return None


def carried_forward(X: Floats, times: Floats | Ints) -> tuple[Floats, int]:
    """Fill each NaN in X (n, d) with its column's previous value, in the order of `times` (n,).

    Return the filled array and the number of cells filled; X is not modified. A feature is filled only if its
    previous value predicts it better than its mean does, as in a series that drifts. Missing values before a
    feature's first value remain.
    """
    gapped = np.flatnonzero(np.isnan(X).any(axis=0))
    filled = X.copy() if len(gapped) else X
    order = np.argsort(times, kind="stable")
    for feature in gapped:
        values = X[order, feature]
        is_known = ~np.isnan(values)
        known = values[is_known]
        if len(known) > 2 and np.diff(known).std() < known.std():
            filled[order, feature] = values[np.maximum.accumulate(np.arange(len(values)) * is_known)]
    return filled, int(np.isnan(X[:, gapped]).sum() - np.isnan(filled[:, gapped]).sum())


def _possible_times(columns: Sequence[Column]) -> Iterator[tuple[str, Floats]]:
    """Yield the name of each column or set of columns that looks like a time, and the rows' ranks by it."""
    for column in columns:
        name = alphanumeric(column.name)
        if column.kind == "numbers":
            numbers = np.asarray(column.numbers)
            # If t is the only feature, it is the x of a curve to fit, and no forecast is wanted.
            is_clock = _CLOCK_NAME.fullmatch(name) and len(columns) > 1 and _is_evenly_spaced(numbers)
            if is_clock or _DATE_NAME.fullmatch(name):
                yield column.name, numbers
        elif _holds_dates(column) and _starts_distinct(column):
            yield from ((column.name, ranks) for ranks in _candidate_ranks(column))

    dates = [column for column in columns if column.kind == "dates"][:1]
    parts = [
        column
        for pattern in _CALENDAR_PARTS
        for column in columns
        if re.fullmatch(pattern, alphanumeric(column.name))
    ]
    if parts:
        yield listed([column.name for column in parts]), _joint_ranks(list(map(_calendar_part, parts)))
    # A date may be made distinct by the hour or the time of day in another column.
    within_day = [each for each in columns if re.fullmatch("hour|hr|time", alphanumeric(each.name))]
    if dates and (finer := [column for column in within_day if column not in dates][:1]):
        for ranks in _candidate_ranks(dates[0]):
            yield f"{dates[0].name} and {finer[0].name}", _joint_ranks([ranks, _calendar_part(finer[0])])


def _holds_dates(column: Column) -> bool:
    if column.kind != "text":
        return column.kind == "dates"
    return all(map(is_period, sample_cells(column.text()[:1000], 20) or [""]))


def _starts_distinct(column: Column) -> bool:
    """Return whether a column's first 1,000 cells have more distinct values than half their number.

    If they are not, its dates are too coarse to order the rows, and are not worth parsing.
    """
    first = column.text()[:1000].tolist()
    return len(set(first)) > len(first) / 2


def _candidate_ranks(column: Column) -> list[Floats]:
    """Return the rows' ranks by date under each valid reading of the dates: day first, and month first.

    The list is empty if neither is valid, and has one array for ISO dates. A missing date has the rank NaN.
    """
    words, codes = factorise(column.text())
    dates = [word for word in words if word]
    keys: list[Sequence[object]] = [dates]
    if not all(map(_SORTS_AS_TEXT.fullmatch, dates)):
        both = ([_sort_key(date, day_first) for date in dates] for day_first in (True, False))
        keys = [each for each in both if None not in each]
    is_date = np.array([bool(word) for word in words])
    candidates = []
    for each in keys:
        ranks = np.full(len(words), np.nan)
        ranks[is_date] = np.unique(np.array(each), axis=0, return_inverse=True)[1].ravel()
        candidates.append(ranks[codes])
    return candidates


def _sort_key(date: str, day_first: bool) -> tuple[float, ...] | None:
    """Return a date's year, month or other period, day and second; None if `day_first` makes it invalid.

    >>> _sort_key("Jan 31, 2024 1:00 pm", True), _sort_key("Q3 1959", True), _sort_key("1/31/24", True)
    ((2024, 1, 31, 46800.0), (1959, 3, 0, 0.0), None)
    """
    date = date.casefold()
    seconds = 0.0
    if clock := _CLOCK.search(date):
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[1])
        seconds = 3600 * hour + 60 * int(clock[2]) + float(clock[3] or 0)
        date = date[: clock.start()]
    fields = _FIELD.findall(date)
    if len(fields) not in (2, 3):
        return (0, 0, 0, seconds) if clock and not fields else None
    starts_with_year = len(fields[0]) == 4
    year = fields.pop(0 if starts_with_year else -1)
    if year in _MONTHS:
        return None
    if len(fields) == 2 and fields[0] not in _MONTHS:
        is_month_second = fields[1] in _MONTHS or (day_first and not starts_with_year)
        fields = fields[::-1] if is_month_second else fields
    month, day = (_MONTHS.index(each) + 1 if each in _MONTHS else int(each) for each in [*fields, "0"][:2])
    century = 0 if len(year) > 2 else 1900 if int(year) >= 69 else 2000  # as POSIX reads two digits
    return None if day and month > 12 else (century + int(year), month, day, seconds)


def _calendar_part(column: Column) -> Floats:
    """Return a column of years, quarters, months or times of day as numbers: Q3 is 3, and so is March."""
    if column.kind == "numbers":
        return np.asarray(column.numbers)
    if column.kind == "dates" and (candidates := _candidate_ranks(column)):
        return candidates[0]
    words, codes = factorise(column.text())
    fields = [next(iter(_FIELD.findall(word.casefold())), "nan") for word in words]
    return np.array([_MONTHS.index(each) + 1 if each in _MONTHS else float(each) for each in fields])[codes]


def _joint_ranks(parts: list[Floats]) -> Floats:
    """Rank the rows by several columns, such as year and then month: `parts` lists them from the coarsest.

    The rank is NaN where the first part is NaN.
    """
    ranks: Ints = np.zeros(len(parts[0]), np.intp)
    for part in parts:
        values, codes = np.unique(part, return_inverse=True)
        _, ranks = np.unique(ranks * len(values) + codes, return_inverse=True)
    return np.where(np.isnan(parts[0]), np.nan, ranks)


def _is_in_order(ranks: Floats) -> bool:
    """Return whether the rows' time `ranks` only rise or only fall, allowing one exception in a hundred."""
    steps = np.diff(ranks[~np.isnan(ranks)])
    return bool(min(np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)) <= len(steps) // 100)


def _is_evenly_spaced(numbers: Floats) -> bool:
    steps = np.diff(numbers)
    return bool(np.isclose(steps, np.median(steps), rtol=0.1, atol=0).mean() >= NEARLY_ALL)


def _as_numbers(target: Column) -> Floats:
    return target.numbers if target.numbers is not None else factorise(target.text())[1].astype(float)


def _is_autocorrelated(values: Floats) -> bool:
    """Return whether successive values' ranks correlate above both MIN_AUTOCORRELATION and 2.5/√n."""
    values = values[~np.isnan(values)]
    if len(values) < MIN_SERIES_ROWS:
        return False
    # Ranks, so that a single wild value cannot hide the correlation.
    ranks = np.searchsorted(np.sort(values), values).astype(float)
    ranks -= ranks.mean()
    least = max(MIN_AUTOCORRELATION, 2.5 / np.sqrt(len(values)))
    return bool(ranks[1:] @ ranks[:-1] > least * (ranks @ ranks))
