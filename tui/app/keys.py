"""The tables of keys, from which the bindings, the search, the footer and the help are all built."""

from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Key:
    """Bind keys of the main screen to an action, and describe the action for the help and the search."""

    keys: str  # Textual's key names, with commas between; empty if only the search offers the action
    action: str
    help: str
    shown: str = ""  # the key as printed on the keyboard
    writes: bool = False  # whether the action writes a file, which a policy may forbid


KEYS = (
    Key("up", "select(-1)", "Previous parameter", "↑"),
    Key("down", "select(1)", "Next parameter", "↓"),
    Key("left", "step(-1)", "Step the parameter down, or fold its group", "←"),
    Key("right", "step(1)", "Step the parameter up, or unfold the group", "→"),
    Key("enter", "edit", "Type the parameter's value", "enter"),
    Key("left_square_bracket,shift+tab", "step_view(-1)", "Previous view", "["),
    Key("right_square_bracket,tab", "step_view(1)", "Next view", "]"),
    Key("comma", "move_cursor(-1)", "Move the cursor left", ","),
    Key("full_stop", "move_cursor(1)", "Move the cursor right", "."),
    Key("less_than_sign", "move_cursor(-10)", "Move the cursor ten places left", "<"),
    Key("greater_than_sign", "move_cursor(10)", "Move the cursor ten places right", ">"),
    Key("g", "take_suggestion", "Go to the setting that the view suggests", "g"),
    Key("r", "reseed", "Draw new random data", "r"),
    Key("question_mark,f1", "explain", "Explain this view, and list the keys", "?"),
    Key("i", "show_details", "Show the summary and notes", "i"),
    Key("l", "choose_lesson", "Choose a lesson", "l"),
    Key("space,n", "next_step", "Lesson: reveal the chart, or take the next step", "space"),
    Key("a", "answer", "Lesson: answer the question", "a"),
    Key("b", "previous_step", "Lesson: go back a step", "b"),
    Key("o", "choose_data", "Open a data set or a file", "o"),
    Key("p", "toggle_pin", "Pin this result to compare with, or unpin", "p"),
    Key("u,ctrl+z", "undo", "Undo the last change", "u"),
    Key("d", "reset", "Reset this lab to its defaults", "d"),
    Key("t", "toggle_table", "Show the view as a table, or as a chart", "t"),
    Key("y", "toggle_scale", "Switch between a linear and a log y axis", "y"),
    Key("z", "toggle_zoom", "Show the chart full screen, or not", "z"),
    Key("m", "play", "Play: sweep the cursor, or draw one training set after another", "m"),
    Key("v", "swap_charts", "Swap the chart for its companion, in a narrow window", "v"),
    Key("e", "highlight_series", "Highlight each series of the chart in turn", "e"),
    Key("h", "hide_series", "Hide the highlighted series, or show all again", "h"),
    Key("pageup", "scroll_result(0, -1)", "Scroll a table up", "pgup"),
    Key("pagedown", "scroll_result(0, 1)", "Scroll a table down", "pgdn"),
    Key("shift+left", "scroll_result(-1, 0)", "Scroll a wide table left", "shift+←"),
    Key("shift+right", "scroll_result(1, 0)", "Scroll a wide table right", "shift+→"),
    Key("c", "show_command", "Show and copy the command for this screen", "c"),
    Key("s", "save", "Save a report, figure, table or lesson", "s", writes=True),
    Key("f", "in_class('follow')", "In a class: follow the teacher, or stop", "f"),
    Key("k", "in_class('poll')", "In a class: ask this step's question, or go to what the teacher asks", "k"),
    Key("x", "in_class('samples')", "Presenting: give each student a training set of their own", "x"),
    Key("w", "in_class('private_page')", "Presenting: list who is here, in private", "w"),
    Key("escape", "cancel", "Stop the computation, or leave full screen or the lesson", "esc"),
    Key("ctrl+p", "search", "Find any lab, view, lesson, data set or action", "ctrl+p"),
    Key("", "app.toggle_theme", "Switch between the dark and light themes"),
    Key("", "app.toggle_ascii", "Switch between braille and ASCII charts"),
    Key("q", "app.quit", "Quit", "q"),
)
MOUSE = {
    "drag": "Move the cursor along the chart",
    "a series' name": "Highlight the series; a second click hides it, and a third brings it back",
    "two vertices": "Add the edge between them, or remove it",
}


# These actions are disabled while a lesson's text fills the window, since their effect would be invisible.
LAB_ACTIONS = frozenset(
    {"step", "step_view", "move_cursor", "take_suggestion", "reseed", "undo", "reset"}
    | {"toggle_pin", "toggle_scale", "toggle_table", "toggle_zoom"}
    | {"play", "swap_charts", "highlight_series", "hide_series"}
)
# These actions are disabled during a live question, since they would leave its step.
STEP_ACTIONS = frozenset({"next_step", "previous_step"})


@dataclass(frozen=True)
class Hint:
    """Describe one entry of the footer. A click on the entry presses `key`."""

    key: str
    shown: str  # the key as the footer prints it
    description: str
    rank: int  # when the footer is full, the highest ranks are dropped first


_EXPLORING = (
    Hint("right", "↑↓←→", "change", 1),
    Hint("enter", "enter", "type", 4),
    Hint("right_square_bracket", "[ ]", "view", 1),
    Hint("full_stop", ", .", "cursor", 2),
)
_ALWAYS = (
    Hint("question_mark", "?", "explain", 0),
    Hint("ctrl+p", "^p", "more", 3),
    Hint("q", "q", "quit", 0),
)
HINTS = (
    *_EXPLORING,
    Hint("r", "r", "redraw", 5),
    Hint("e", "e", "highlight", 7),
    Hint("p", "p", "pin", 5),
    Hint("u", "u", "undo", 6),
    Hint("o", "o", "open", 7),
    Hint("t", "t", "table", 7),
    Hint("s", "s", "save", 6),
    Hint("z", "z", "zoom", 8),
    Hint("y", "y", "log", 8),
    Hint("c", "c", "command", 8),
    Hint("l", "l", "lessons", 2),
    *_ALWAYS,
)
_STEPPING = (Hint("space", "space", "next", 0), Hint("b", "b", "back", 2), Hint("escape", "esc", "leave", 2))
LESSON_HINTS = (*_STEPPING, *_EXPLORING, *_ALWAYS)
READING_HINTS = (*_STEPPING, *_ALWAYS)
WATCHING_HINTS = (Hint("f", "f", "stop following", 0), *_ALWAYS)
RETURN_HINT = Hint("escape", "esc", "your work", 0)
ASK_HINT = Hint("k", "k", "ask the class", 0)
POLL_HINT = Hint("k", "k", "the teacher asks", 0)
FOLLOW_HINT = Hint("f", "f", "follow", 0)
SAMPLES_HINT = Hint("x", "x", "samples", 0)
PRIVATE_PAGE_HINT = Hint("w", "w", "who", 3)
ANSWERING_HINTS = (Hint("enter", "enter", "send", 0), Hint("escape", "esc", "keep as a draft", 0))
ANSWER_HINT = Hint("a", "a", "answer", 0)
ZOOM_HINT = Hint("z", "z", "parameters", 0)
UNFOLD_HINT = Hint("down", "↓", "parameters", 1)
PLAY_HINT = Hint("m", "m", "play", 4)
STOP_HINT = Hint("m", "m", "stop", 0)
HIDE_HINT = Hint("h", "h", "hide", 0)
UNHIDE_HINT = Hint("h", "h", "show all", 1)
SCROLL_HINT = Hint("pagedown", "pgdn", "scroll", 0)
SCROLL_BACK_HINT = Hint("pageup", "pgup", "back", 1)
SIDEWAYS_HINT = Hint("shift+right", "shift+→", "columns", 0)


def swap_hint(label: str) -> Hint:
    """Return the footer hint for the key that swaps charts. `label` names the chart that it brings in."""
    return Hint("v", "v", label, 1)


@lru_cache(maxsize=8)
def hints_that_fit(hints: tuple[Hint, ...], width: int) -> list[Hint]:
    """Return the hints that fit in `width` cells, dropping repeated keys and then the highest ranks."""
    fitting = [
        hint for index, hint in enumerate(hints) if all(hint.key != other.key for other in hints[:index])
    ]
    while fitting and sum(len(hint.shown + hint.description) + 3 for hint in fitting) > width + 1:
        fitting.remove(max(reversed(fitting), key=lambda hint: hint.rank))
    return fitting
