"""The exchanges that take more than one key: typing a value, opening, saving and choosing a lesson."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from engine.errors import InputError
from tui.app import browsing
from tui.app.dialogs import Chooser, Prompt
from tui.core import editing
from tui.export.save import SUFFIXES, destination

if TYPE_CHECKING:
    from tui.app.app import Eigenlab


def choose(
    app: "Eigenlab",
    title: str,
    entries: Sequence[tuple[str, str]],
    then: Callable[[int], None],
    first: int = 0,
) -> None:
    app.push_screen(
        Chooser(title, entries, first), lambda index: None if index is None else app.attempt(then, index)
    )


def ask(app: "Eigenlab", label: str, value: str, hint: str, then: Callable[[str], None]) -> None:
    app.push_screen(
        Prompt(label, value, hint), lambda text: None if text is None else app.attempt(then, text)
    )


def edit(app: "Eigenlab") -> None:
    desk, field = app.desk, app.desk.field
    if field.kind is bool:
        desk.nudge(1)
        return
    place = desk.place

    def accept(text: str) -> None:
        desk.visit(place.state.lab)  # a teacher who is being followed may have moved on meanwhile
        place.chosen = field.name
        desk.enter(text)
        app.work.forget()

    hint = (
        field.info.help
        if field.kind is str and not field.choices
        else field.valid_values().capitalize() + "."
    )
    hint += " Put spaces between values." * field.many + " Esc, then o, browses." * field.info.positional
    ask(app, field.label, editing.typed(field, getattr(desk.values, field.name)), hint, accept)


def open_data(app: "Eigenlab") -> None:
    """A lab without data of its own opens a file in `fit`."""
    lab = app.desk.state.lab if browsing.source_field(app.desk.state.lab) else "fit"
    field = browsing.source_field(lab)
    assert field is not None

    def offer(title: str, entries: list[browsing.Entry]) -> None:
        def chosen(index: int) -> None:
            entry = entries[index]
            if entry.folder:
                offer(f"Files in {entry.value}", browsing.files(entry.value, app.policy))
            elif entry.value.lower().endswith(".toml"):
                app.actions.teach(entry.value)
            else:
                app.actions.load(lab, entry.value)

        if not entries:
            raise InputError("There are no files on offer here.")
        choose(app, title, [(entry.name, entry.about) for entry in entries], chosen)

    offer(
        f"Open in {lab}", [browsing.Entry("A file…", "browse the folders", ".", True), *browsing.named(field)]
    )


def choose_lesson(app: "Eigenlab", after: str | None = None) -> None:
    """With `after`, the title of a lesson just finished, the next one is ready to be taken."""
    entries = browsing.lesson_entries(app.policy)
    titles = [entry.name for entry in entries]
    first = (titles.index(after) + 1) % len(titles) if after in titles else 0
    listed = [(f"{number:2}  {entry.name}", entry.about) for number, entry in enumerate(entries, 1)]
    title = "Lesson finished. Take another?" if after else "Lessons"
    choose(app, title, listed, lambda index: app.actions.teach(entries[index].value), first)


def save(app: "Eigenlab") -> None:
    app.policy.permit_writing()
    state, scene = app.desk.state, app.desk.place.scene

    def named(name: str) -> None:
        name = name.strip()
        if destination(name, state, app.policy).exists():
            entries = [("No", "keep that file"), ("Yes", "replace it")]
            choose(
                app, f"{name} exists. Overwrite it?", entries, lambda index: allowed(name) if index else None
            )
        else:
            allowed(name)

    def allowed(name: str) -> None:
        tables = list(scene.tables) if scene and name.lower().endswith(".csv") else []
        if len(tables) > 1:
            choose(
                app,
                "Which table?",
                [(t, "") for t in tables],
                lambda at: app.work.save(state, name, tables[at]),
            )
        else:
            app.work.save(state, name, None)

    ask(app, "Save as", f"{state.lab}.html", f"The ending chooses: {' '.join(SUFFIXES)} (a lesson).", named)
