"""Record the manual's pictures from the app: `make pictures`, or `python -m scripts.pictures NAME...`.

The script follows the text of the tutorial and the gallery. A line that starts with `eigenlab` opens the app,
each <kbd>key</kbd> is pressed, and each image becomes a screenshot at that point.
"""

import html
import re
import sys
import tempfile
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from scripts.examples import BLOCK, save_block
from scripts.screenshot import ROOT, AppTerminal, render_screen

FOLDER = ROOT / "docs" / "pictures"
PLAYED_PAGES = [ROOT / "docs" / "tutorial.md", ROOT / "docs" / "gallery.md"]
STEP = re.compile(r"<kbd>(?P<key>.+?)</kbd>|!\[.*?\]\(pictures/(?P<picture>.+?)\.png\)", re.S)

ANIMATION = "tour"
# A caption, and the keys pressed under it. Each group of keys gives one frame.
TOUR = [
    ("Test error is noise + bias² + variance", [[]]),
    ("Press ← for less noise: the best model grows more complex", [["←"]] * 4),
    ("One cursor moves both charts: a simple model misses the truth", [["d", "<"], ["<"]]),
    ("A complex model follows the noise", [[">"], [">"], [".", ".", ".", "."], [">"]]),
    ("Press ] for many training sets, and for their fits", [["d", "]"], ["]"]]),
    ("Lab 2 shows double descent, in theory and in simulation", [["2", "]", "↓", "→"]]),
    ("Lab 3 fits real data, or yours", [["3"]]),
    ("Lab 4 draws a graph's eigenvectors beside its eigenvalues", [["4", "enter", "karate", "enter"]]),
    ("Lab 5 finds communities", [["5", "d"]]),
]
FRAME_MS = 600
READING_MS = 2200  # The last frame of each caption stays long enough to read.


@dataclass(frozen=True)
class Session:
    """Describe one run of the app: its arguments, and its steps as ("key", key) or ("picture", name)."""

    arguments: str
    steps: list[tuple[str, str]]

    @property
    def pictures(self) -> list[str]:
        """Return the names of the pictures that this session records."""
        return [name for kind, name in self.steps if kind == "picture"]


def sessions(page: str) -> list[Session]:
    """Return a session for each command on the page that opens the app."""
    _, *parts = re.split(r"^eigenlab\b(?! run\b)(.*)", page, flags=re.M)
    found = []
    for arguments, text in zip(parts[::2], parts[1::2], strict=True):
        steps = [(step.lastgroup, html.unescape(step[step.lastgroup])) for step in STEP.finditer(text)]
        found.append(Session(arguments, steps))
    return found


def record_page(page: str, wanted: Collection[str]) -> None:
    """Record the page's sessions that have a picture in `wanted`, or all of them if `wanted` is empty."""
    with tempfile.TemporaryDirectory() as folder:
        for block in BLOCK.finditer(page):
            if block["mark"] == "file":
                save_block(block, Path(folder))
        for session in sessions(page):
            if not wanted or any(name in wanted for name in session.pictures):
                record_session(session, folder)


def record_session(session: Session, folder: str) -> None:
    """Start the app in `folder`, press the session's keys, and save its pictures."""
    with closing(AppTerminal(session.arguments, folder)) as terminal:
        for kind, text in session.steps:
            if kind == "key":
                terminal.press(text)
            else:
                render_screen(terminal.screen).save(FOLDER / f"{text}.png", optimize=True)
                print(text, flush=True)


def record_animation() -> None:
    """Record the README's animated tour."""
    frames = []
    durations = []
    with tempfile.TemporaryDirectory() as folder, closing(AppTerminal("", folder)) as terminal:
        for caption, groups in TOUR:
            for keys in groups:
                for key in keys:
                    terminal.press(key)
                frames.append(render_screen(terminal.screen, caption))
                durations.append(FRAME_MS)
            durations[-1] = READING_MS
    first, *rest = frames
    first.save(FOLDER / f"{ANIMATION}.gif", save_all=True, append_images=rest, duration=durations, loop=0)
    print(ANIMATION)


if __name__ == "__main__":
    names = sys.argv[1:]
    for path in PLAYED_PAGES:
        record_page(path.read_text("utf-8"), names)
    if not names or ANIMATION in names:
        record_animation()
