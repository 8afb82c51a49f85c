"""The labs' actions that need dialogs: typing a value, opening data, resuming, saving and searching."""

from collections.abc import Iterator, Sequence

from engine.errors import InputError
from tui import labs, lessons
from tui.app.controller import Status
from tui.app.keys import KEYS
from tui.app.screens.base import BaseScreen
from tui.app.screens.dialogs import ChoiceDialog, PromptDialog
from tui.app.screens.lesson_actions import LessonActions
from tui.core import editing
from tui.core.file_writing import writable_path
from tui.core.params import Field
from tui.core.state import State
from tui.export.overwriting import is_saved_screen
from tui.export.save import SUFFIXES, check_destination
from tui.export.view_tables import CHART_TABLE
from tui.lessons.model import Lesson
from tui.lessons.writer import add_step
from tui.workspace import browsing
from tui.workspace.browsing import Entry
from tui.workspace.workspace import ResumePoint


class LabActions:
    """Open the labs' dialogs over the screen, and apply their results to the workspace."""

    def __init__(self, screen: BaseScreen, lesson_actions: LessonActions) -> None:
        self._screen = screen
        self._controller = screen.controller
        self._workspace = screen.controller.workspace
        self._lessons = lesson_actions

    def prompt_for_value(self, field: Field) -> None:
        """Open a prompt for the parameter's value, and apply what is typed."""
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
        value = editing.input_text(field, getattr(self._workspace.values, field.name))
        self._screen.open_dialog(PromptDialog(field.label, value, " ".join(hints)), accept)

    def choose_data(self) -> None:
        """Offer the current lab's data sets and a file browser. If it takes no data, use the first lab that
        does.
        """
        fields = {lab: browsing.source_field(lab) for lab in (self._workspace.state.lab, *labs.LABS)}
        lab, field = next((lab, field) for lab, field in fields.items() if field)

        def offer(title: str, entries: Sequence[Entry]) -> None:
            if not entries:
                raise InputError("There are no files on offer here.")
            self._screen.open_dialog(ChoiceDialog(title, entries), on_choice)

        def on_choice(entry: Entry) -> None:
            if entry.is_folder:
                offer(f"Files in {entry.value}", browsing.files(entry.value, self._controller.policy))
            elif entry.value.lower().endswith(".toml"):
                self._lessons.open(entry.value)
            else:
                self.open_data(lab, entry.value)

        offer(
            f"Open in {lab}",
            [Entry("A file…", "browse the folders", ".", is_folder=True), *browsing.named_data(field)],
        )

    def open_data(self, lab: str, name: str) -> None:
        """Switch to `lab`, and open the file or data set called `name` there."""
        self._workspace.visit(lab)
        if field := browsing.source_field(lab):
            self._workspace.set_value(field, name)
            self._controller.reread_files()

    def offer_to_resume(self, position: ResumePoint) -> None:
        """Offer a returning student the lab or lesson step at which they left."""
        where = (
            f"at step {position.step + 1} of {position.lesson}"
            if position.lesson
            else f"in {position.state.lab}"
        )
        resume = Entry("Continue", f"{where}, as you left it")
        dialog = ChoiceDialog("Welcome back", [resume, Entry("Start afresh")])
        self._screen.open_dialog(dialog, lambda entry: self._resume(position) if entry is resume else None)

    def _resume(self, position: ResumePoint) -> None:
        workspace = self._workspace
        workspace.adopt(position.state)
        if position.lesson is not None:
            self._lessons.open(position.lesson)
        if (lesson := workspace.lesson) is not None:
            workspace.go_to_step(min(position.step, len(lesson.steps) - 1))  # the lesson may have shrunk
            if not lesson.is_reading:
                workspace.adopt(position.state)

    def save(self) -> None:
        """Ask for a file name, and save the current result there.

        Further dialogs ask whether to overwrite a file, whether to add a step to an existing lesson, and
        which table to write as CSV. Raise InputError if saving is forbidden or the result is hidden.
        """
        policy = self._controller.policy
        policy.permit_writing()
        if self._workspace.hides_result:
            raise InputError(
                "The result is hidden until you have made your prediction, and so cannot be saved."
            )
        state, scene = self._workspace.state, self._workspace.current.scene

        def on_name(name: str) -> None:
            is_own_lesson = name.lower().endswith(".toml") and not policy.is_class_file(name)
            if is_own_lesson and (lesson := lessons.try_open_lesson(name, policy)):
                offer_to_extend(name, lesson)
            else:
                confirm_overwrite(name)

        def offer_to_extend(name: str, lesson: Lesson) -> None:
            """Ask whether to add the screen to the existing lesson file `name`, or to replace that file."""
            add = Entry("Add", f"this screen as step {len(lesson.steps) + 1}")
            keep = Entry("Cancel", "leave that file as it is")
            replace = Entry("Replace", "the whole lesson with this screen")

            def on_choice(entry: Entry) -> None:
                if entry is add:
                    self._add_step(name, state)
                elif entry is replace:
                    confirm_overwrite(name)

            may_replace = is_saved_screen(writable_path(name, policy))
            entries = [add, keep, replace] if may_replace else [add, keep]
            self._screen.open_dialog(ChoiceDialog(f"{name} is a lesson: {lesson.title}", entries), on_choice)

        def confirm_overwrite(name: str) -> None:
            if not check_destination(name, self._workspace.files_read, policy).exists():
                write_file(name)
                return
            overwrite = Entry("Yes", "replace it")
            dialog = ChoiceDialog(f"{name} exists. Overwrite it?", [Entry("No", "keep that file"), overwrite])
            self._screen.open_dialog(dialog, lambda entry: write_file(name) if entry is overwrite else None)

        def write_file(name: str) -> None:
            """Submit the save, first asking which table to write if the file is CSV."""
            if scene is not None and name.lower().endswith(".csv"):
                tables = [*scene.tables, (CHART_TABLE, "the numbers of this view")]
                dialog = ChoiceDialog("Which table?", [Entry(label, value=table) for table, label in tables])
                self._screen.open_dialog(
                    dialog, lambda entry: self._controller.save(state, name, entry.value)
                )
            else:
                self._controller.save(state, name)

        hint = f"The ending chooses: {' '.join(SUFFIXES)} (a lesson)."
        self._screen.open_dialog(
            PromptDialog("Save as", f"{state.lab}.html", hint), lambda name: on_name(name.strip())
        )

    def _add_step(self, name: str, state: State) -> None:
        """Append the state to the lesson file `name` as a new step, with the view's sentence as its text."""
        scene = self._workspace.current.scene
        is_current = scene is not None and scene.state == state and not self._controller.busy
        text = scene.picture.sentence if scene is not None and is_current else ""
        number = add_step(name, state, text, self._controller.policy)
        self._controller.message = Status(f"Added step {number} to {name}", "success")

    def search_entries(self) -> Iterator[Entry]:
        """Yield a search entry for every action, lab, lesson, view and data set.

        Each entry's value is the Textual action string that the main screen runs when the entry is chosen.
        """
        policy = self._controller.policy
        for key in KEYS:
            takes_arguments = "(" in key.action
            if not (takes_arguments or key.action == "search" or (key.writes and not policy.may_write)):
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
                title = f"Data {entry.name} in {name}: {entry.about}".rstrip(": ")
                yield Entry(title, value=f"open_data({name!r}, {entry.value!r})")
