"""Plain data that describes a full-window classroom page. `screens/class_screen.py` draws it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from tui.app.keys import Hint
from tui.charts.model import Panel


@dataclass(frozen=True)
class PageKey:
    """Bind keys on a classroom page to the callback `run`, and give their hint for the footer."""

    keys: Sequence[str]
    hint: Hint
    run: Callable[[], None]


def page_key(keys: str, shown: str, description: str, run: Callable[[], None], rank: int = 0) -> PageKey:
    """Return a PageKey that binds `keys` (Textual's key names, separated by commas) to the callback `run`.

    The footer prints `shown` (the key's short name) and then `description`, as in "esc back". When the footer
    is full, hints of higher `rank` are dropped first.
    """
    names = keys.split(",")
    return PageKey(names, Hint(names[0], shown, description, rank), run)


@dataclass(frozen=True)
class Gauge:
    """Describe a progress bar that shows `count` out of `total`."""

    count: int
    total: int
    label: str


@dataclass(frozen=True)
class Slider:
    """Describe a slider with `count` positions, whose handle is at `index`."""

    index: int
    count: int
    left: str  # the labels at the two ends; a tap on a label moves one step towards it
    right: str
    choose: Callable[[int], None]  # called with the new index


@dataclass(frozen=True)
class ClassPage:
    """Describe a classroom page, such as a live question's results, with its parts from top to bottom.

    Its texts may come from users, and are never read as markup.
    """

    title: str
    _: KW_ONLY
    subtitle: str = ""  # shown after the title
    paragraphs: Sequence[tuple[str, str]] = ()  # (text, style) pairs
    gauge: Gauge | None = None
    panels: Sequence[Panel] = ()
    slider: Slider | None = None
    sentence: str = ""
    sentence_style: str = ""
    keys: Sequence[PageKey] = ()
    move_cursor: Callable[[int, float | None], None] | None = None  # takes (steps, x value)
