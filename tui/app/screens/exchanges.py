"""The exchanges that take a dialog or several: typing a value, opening, saving and choosing a lesson."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from textual.app import App

from engine.errors import InputError
from tui import labs, lessons
from tui.app.controller import Controller
from tui.app.keys import KEYS
from tui.app.screens.dialogs import ChoiceDialog, Dialog, PromptDialog
from tui.app.screens.pages import message_page
from tui.core import editing
from tui.core.params import Field
from tui.core.state import State
from tui.export.save import SUFFIXES, destination
from tui.export.view_tables import CHART_TABLE
from tui.workspace import browsing
from tui.workspace.browsing import Entry

T = TypeVar("T")


class Exchanges:
    """Opens dialogs over the main screen, and acts on their answers."""

    def __init__(self, app: App[Any], controller: Controller) -> None:
        self._app = app
        self._controller = controller
        self._workspace = controller.workspace

    def perform(self, action: Callable[..., object], *arguments: Any) -> None:
        """Do something for the user, or say on a page why it cannot be done."""
        try:
            self._controller.perform(partial(action, *arguments))
        except InputError as error:
            self._app.push_screen(message_page("That cannot be done", self._controller.worded(error.message)))

    def ask(self, dialog: Dialog[T], then: Callable[[T], object]) -> None:
        """Open the dialog, and pass its answer on unless it is cancelled."""

        def answered(answer: T | None) -> None:
            if answer is not None:
                self.perform(then, answer)

        self._app.push_screen(dialog, answered)

    def type_value(self, field: Field) -> None:
        """Ask for a parameter's value."""
        lab = self._workspace.state.lab

        def accept(text: str) -> None:
            self._workspace.visit(lab)  # a teacher who is being followed may have moved on meanwhile
            self._workspace.type_value(field, text)
            if field.info.refers_to or self._workspace.current.failure:
                self._controller.reread_files()

        is_free_text = (field.kind is str and not field.choices) or field.info.step is None
        hints = [field.info.help if is_free_text else f"{field.valid_values().capitalize()}."]
        if field.many:
            hints.append("Put spaces between values.")
        if field.info.positional:
            hints.append("Esc, then o, browses.")
        value = editing.typed(field, getattr(self._workspace.values, field.name))
        self.ask(PromptDialog(field.label, value, " ".join(hints)), accept)

    def choose_data(self) -> None:
        """Offer the lab's named data, and files. A lab without data leaves them to the first that has."""
        fields = {lab: browsing.source_field(lab) for lab in (self._workspace.state.lab, *labs.LABS)}
        lab, field = next((lab, field) for lab, field in fields.items() if field)

        def offer(title: str, entries: Sequence[Entry]) -> None:
            if not entries:
                raise InputError("There are no files on offer here.")
            self.ask(ChoiceDialog(title, entries), chosen)

        def chosen(entry: Entry) -> None:
            if entry.is_folder:
                offer(f"Files in {entry.value}", browsing.files(entry.value, self._controller.policy))
            elif entry.value.lower().endswith(".toml"):
                self.open_lesson(entry.value)
            else:
                self.open_data(lab, entry.value)

        offer(
            f"Open in {lab}",
            [Entry("A file…", "browse the folders", ".", is_folder=True), *browsing.named_data(field)],
        )

    def open_data(self, lab: str, name: str) -> None:
        """Open a file or a named data set in a lab."""
        self._workspace.visit(lab)
        if field := browsing.source_field(lab):
            self._workspace.set_value(field, name)
            self._controller.reread_files()

    def choose_lesson(self, finished: str | None = None) -> None:
        """Offer the lessons. After the one with the title `finished`, the next is ready to be taken."""
        entries = browsing.lesson_entries(self._controller.policy)
        titles = [entry.name for entry in entries]
        first = (titles.index(finished) + 1) % len(titles) if finished in titles else 0
        numbered = [
            replace(entry, name=f"{number:2}  {entry.name}") for number, entry in enumerate(entries, 1)
        ]
        dialog = ChoiceDialog("Lesson finished. Take another?" if finished else "Lessons", numbered, first)
        self.ask(dialog, lambda entry: self.open_lesson(entry.value))

    def open_lesson(self, name: str) -> None:
        """Start a shipped lesson or a lesson file."""
        self._workspace.open_step(lessons.open_lesson(name, self._controller.policy), 0)

    def offer_to_resume(self, earlier: State) -> None:
        """Offer a student who has come back the state that they left."""
        resume = Entry("Continue", f"in {earlier.lab}, as you left it")
        dialog = ChoiceDialog("Welcome back", [resume, Entry("Start afresh")])
        self.ask(dialog, lambda entry: self._workspace.adopt(earlier) if entry is resume else None)

    def save(self) -> None:
        """Ask for a file's name, whether to replace one that exists, and for CSV which table."""
        policy = self._controller.policy
        policy.permit_writing()
        state, scene = self._workspace.state, self._workspace.current.scene

        def named(name: str) -> None:
            if not destination(name, self._workspace.files_read, policy).exists():
                allowed(name)
                return
            overwrite = Entry("Yes", "replace it")
            dialog = ChoiceDialog(f"{name} exists. Overwrite it?", [Entry("No", "keep that file"), overwrite])
            self.ask(dialog, lambda entry: allowed(name) if entry is overwrite else None)

        def allowed(name: str) -> None:
            if scene is not None and name.lower().endswith(".csv"):
                tables = [*scene.tables, (CHART_TABLE, "the numbers of this view")]
                dialog = ChoiceDialog("Which table?", [Entry(label, value=table) for table, label in tables])
                self.ask(dialog, lambda entry: self._controller.save(state, name, entry.value))
            else:
                self._controller.save(state, name)

        hint = f"The ending chooses: {' '.join(SUFFIXES)} (a lesson)."
        self.ask(PromptDialog("Save as", f"{state.lab}.html", hint), lambda name: named(name.strip()))

    def searchable(self) -> Iterator[Entry]:
        """Every action, lab, lesson, view and data set. An entry's value is an action of the main screen."""
        policy = self._controller.policy
        for key in KEYS:
            is_one_of_a_pair = "(" in key.action
            if not (is_one_of_a_pair or key.action == "search" or (key.writes and policy.guest)):
                yield Entry(f"{key.help} ({key.shown})" if key.shown else key.help, value=key.action)
        for name, about in labs.LABS.items():
            yield Entry(f"Lab {name}: {about}", value=f"visit({name!r})")
        for entry in browsing.lesson_entries(policy):
            yield Entry(f"Lesson: {entry.name}", value=f"open_lesson({entry.value!r})")
        for name in sorted(labs.LABS, key=lambda name: name != self._workspace.state.lab):
            lab, visited = labs.load(name), self._workspace.labs.get(name)
            for view in lab.views_for(visited.state.params if visited else lab.params.parse({})):
                yield Entry(
                    f"View {name} {view.name}: {view.title}", value=f"show_view({name!r}, {view.name!r})"
                )
            field = browsing.source_field(name)
            for entry in browsing.named_data(field) if field else ():
                words = f"Data {entry.name} in {name}: {entry.about}".rstrip(": ")
                yield Entry(words, value=f"open_data({name!r}, {entry.value!r})")
