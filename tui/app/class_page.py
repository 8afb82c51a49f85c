"""A page of the class's that fills the window, as data. `screens/class_screen.py` shows it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from tui.app.keys import Hint
from tui.charts.model import Panel


@dataclass(frozen=True)
class PageKey:
    """Keys of a page, what they do, and their entry in the footer."""

    keys: Sequence[str]
    hint: Hint
    run: Callable[[], None]


def page_key(keys: str, shown: str, word: str, run: Callable[[], None], rank: int = 0) -> PageKey:
    """A PageKey for Textual's names of keys, with commas between them."""
    names = keys.split(",")
    return PageKey(names, Hint(names[0], shown, word, rank), run)


@dataclass(frozen=True)
class Gauge:
    """A count out of a total, as a bar."""

    count: int
    total: int
    label: str


@dataclass(frozen=True)
class Slider:
    """A choice among `count` places in a row, which a tap can make."""

    index: int
    count: int
    left: str  # the labels at its ends; a tap on one moves it a step that way
    right: str
    choose: Callable[[int], None]


@dataclass(frozen=True)
class ClassPage:
    """A title, words, charts or a table, and a sentence, from the top. All its texts are anybody's."""

    title: str
    _: KW_ONLY
    aside: str = ""
    words: Sequence[tuple[str, str]] = ()  # paragraphs, each with its style
    gauge: Gauge | None = None
    panels: Sequence[Panel] = ()
    slider: Slider | None = None
    sentence: str = ""
    sentence_style: str = ""
    keys: Sequence[PageKey] = ()
    move_cursor: Callable[[int, float | None], None] | None = None  # by steps, or to a value
