"""Set the largest sizes of data and of work. Anything larger is refused before memory is allocated."""

from dataclasses import dataclass

from engine.errors import InputError, Message


@dataclass(frozen=True)
class Limits:
    """Hold the size limits. The defaults suit a laptop, and a class server passes lower ones."""

    file_bytes: int = 256_000_000  # after decompression
    rows: int = 2_000_000
    columns: int = 5_000
    cells: int = 50_000_000  # numbers in a table, or in any one array
    kernel_rows: int = 5_000
    subset_columns: int = 30
    vertices: int = 2_000_000
    edges: int = 10_000_000
    whole_spectrum: int = 5_000  # vertices of a graph whose every eigenvector is needed
    work: float = 2e12  # estimated arithmetic operations of one computation
    repeated_work: float = 2e13  # of all the fits of a comparison, over its models and splits


DEFAULT_LIMITS = Limits()


def require(amount: float, limit: float, what: str, remedy: str, *fields: str) -> None:
    """Raise an InputError if `amount` is greater than `limit`.

    `what` names the things that were counted. `remedy` is a sentence of advice, and may be a Message.
    `fields` are the parameters at fault.

    >>> require(6000, 5000, "training rows for a kernel", "Use fewer rows.")
    Traceback (most recent call last):
    engine.errors.InputError: 6,000 training rows for a kernel: the limit is 5,000. Use fewer rows.
    """
    if amount > limit:
        message = Message(
            f"{_format_count(amount)} ", what, f": the limit is {_format_count(limit)}. ", remedy
        )
        raise InputError(message, *fields)


def _format_count(amount: float) -> str:
    return f"{amount:,.0f}" if amount < 1e10 else f"{amount:.2g}"
