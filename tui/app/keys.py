"""Every key, once: the bindings, the palette, the footer and the help all come from this table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Key:
    keys: str  # Textual's names; none for an action that only the palette offers
    action: str
    help: str
    shown: str = ""  # the key as printed on the keyboard
    writes: bool = False  # needs the disk of the machine that the app runs on


KEYS = (
    Key("up", "choose(-1)", "Previous parameter", "↑"),
    Key("down", "choose(1)", "Next parameter", "↓"),
    Key("left", "nudge(-1)", "Step the parameter down", "←"),
    Key("right", "nudge(1)", "Step the parameter up", "→"),
    Key("enter", "edit", "Type the parameter's value", "enter"),
    Key("left_square_bracket,shift+tab", "turn(-1)", "Previous view", "["),
    Key("right_square_bracket,tab", "turn(1)", "Next view", "]"),
    Key("comma", "move(-1)", "Move the cursor left", ","),
    Key("full_stop", "move(1)", "Move the cursor right", "."),
    Key("less_than_sign", "move(-10)", "Move the cursor ten places left", "<"),
    Key("greater_than_sign", "move(10)", "Move the cursor ten places right", ">"),
    Key("r", "reseed", "Draw new random data", "r"),
    Key("question_mark,f1", "explain", "Explain this view, and list the keys", "?"),
    Key("i", "inform", "Show the summary and notes", "i"),
    Key("l", "choose_lesson", "Choose a lesson", "l"),
    Key("space,n", "advance", "Lesson: reveal the chart, or take the next step", "space"),
    Key("b", "retreat", "Lesson: go back a step", "b"),
    Key("o", "open_data", "Open a data set or a file", "o"),
    Key("p", "pin", "Pin this result to compare with, or unpin", "p"),
    Key("u,ctrl+z", "undo", "Undo the last change", "u"),
    Key("d", "reset", "Reset this lab to its defaults", "d"),
    Key("t", "tabulate", "Show the view as a table, or as a chart", "t"),
    Key("y", "rescale", "Switch between a linear and a log y axis", "y"),
    Key("z", "zoom", "Show the chart full screen, or not", "z"),
    Key("pageup", "page(-1)", "Scroll a table up", "pgup"),
    Key("pagedown", "page(1)", "Scroll a table down", "pgdn"),
    Key("c", "command", "Show and copy the command for this screen", "c"),
    Key("s", "save", "Save a report, figure, table or lesson", "s", writes=True),
    Key("f", "follow", "In a class: follow the teacher, or stop", "f"),
    Key("escape", "escape", "Stop the computation, or leave full screen or the lesson", "esc"),
    Key("", "retheme", "Switch between the dark and light themes"),
    Key("", "plain", "Switch between braille and ASCII charts"),
    Key("q", "quit", "Quit", "q"),
)

# The footers: the key, a word, the action of a click, and a rank. Where room is short, high ranks go first.
Hint = tuple[str, str, str, int]
_ALWAYS: list[Hint] = [
    ("?", "explain", "explain", 0),
    ("^p", "more", "find", 2),
    ("q", "quit", "quit", 0),
]
_EXPLORING: list[Hint] = [
    ("↑↓←→", "change", "nudge(1)", 1),
    ("enter", "type", "edit", 4),
    ("[ ]", "view", "turn(1)", 2),
    (", .", "cursor", "move(1)", 3),
]
FOOTER: list[Hint] = [
    *_EXPLORING,
    ("r", "redraw", "reseed", 5),
    ("p", "pin", "pin", 5),
    ("u", "undo", "undo", 6),
    ("o", "open", "open_data", 7),
    ("t", "table", "tabulate", 7),
    ("s", "save", "save", 6),
    ("z", "zoom", "zoom", 8),
    ("y", "log", "rescale", 8),
    ("c", "command", "command", 8),
    ("l", "lessons", "choose_lesson", 1),
    *_ALWAYS,
]
LESSON_FOOTER: list[Hint] = [
    ("space", "next", "advance", 0),
    ("b", "back", "retreat", 2),
    ("esc", "leave", "escape", 2),
    *_EXPLORING,
    *_ALWAYS,
]
