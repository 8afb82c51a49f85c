"""The app's keys as a touch screen offers them, from the app's own table."""

from tui.app.keys import KEYS

# What a terminal sends for each key that is no single character, by the name that the app shows.
_SEQUENCES = {
    "↑": "\x1b[A",
    "↓": "\x1b[B",
    "→": "\x1b[C",
    "←": "\x1b[D",
    "shift+→": "\x1b[1;2C",
    "shift+←": "\x1b[1;2D",
    "pgup": "\x1b[5~",
    "pgdn": "\x1b[6~",
    "home": "\x1b[H",
    "end": "\x1b[F",
    "enter": "\r",
    "esc": "\x1b",
    "space": " ",
    "del": "\x7f",
    "ctrl+p": "\x10",
}
_EDITING_KEYS = {
    "del": "In a text: delete the character before the cursor",
    "home": "Go to the start of a text or a page",
    "end": "Go to the end of a text or a page",
}


def keypad() -> list[dict[str, str]]:
    """Every key: its `label`, its `help`, and what it `sends` to the app."""
    helps = {key.shown: key.help for key in KEYS if key.shown} | _EDITING_KEYS
    return [
        {"label": label, "help": help, "sends": _SEQUENCES.get(label, label)} for label, help in helps.items()
    ]
