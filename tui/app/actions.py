"""What each key, click and palette entry does."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from tui import lessons
from tui.app import browsing, errands, pages
from tui.app.dialogs import Reader

if TYPE_CHECKING:
    from tui.app.app import Eigenlab


class Actions:
    def __init__(self, app: "Eigenlab") -> None:
        self.app, self.desk, self.work, self.shown = app, app.desk, app.work, app.shown

    def quit(self) -> None:
        self.app.exit()

    def find(self) -> None:
        self.app.action_command_palette()

    def visit(self, lab: str) -> None:
        self.desk.visit(lab)

    def choose(self, direction: int) -> None:
        self.desk.choose(direction)

    def pick(self, name: str) -> None:
        if self.desk.field.name == name:
            errands.edit(self.app)
        self.desk.place.chosen = name

    def nudge(self, direction: int) -> None:
        self.desk.nudge(direction)

    def edit(self) -> None:
        if self.desk.asking:
            self.advance()
        else:
            errands.edit(self.app)

    def turn(self, direction: int) -> None:
        self.desk.turn(direction)

    def show(self, view: str, lab: str = "") -> None:
        self.desk.visit(lab or self.desk.state.lab)
        self.desk.show(self.desk.lab.view(view, self.desk.state.params).name)

    def move(self, steps: int) -> None:
        self.desk.move(steps)

    def reseed(self) -> None:
        self.desk.reseed()
        if not self.desk.place.refusal:
            self.work.message = [(f"New random data: seed {dict(self.desk.state.params)['seed']}.", "axis")]

    def pin(self) -> None:
        self.desk.pin()

    def undo(self) -> None:
        if not self.desk.undo():
            self.work.message = [("There is nothing to undo.", "axis")]

    def reset(self) -> None:
        self.desk.reset()

    def rescale(self) -> None:
        self.desk.rescale()

    def tabulate(self) -> None:
        self.shown.as_table, self.shown.scroll = not self.shown.as_table, 0

    def zoom(self) -> None:
        self.shown.zoomed = not self.shown.zoomed

    def page(self, direction: int) -> None:
        self.shown.scroll += direction * max(self.app.size.height - 10, 1)

    def retheme(self) -> None:
        self.app.use_theme("light" if self.app.theme_name == "dark" else "dark")

    def plain(self) -> None:
        self.shown.look = replace(self.shown.look, ascii=not self.shown.look.ascii)

    def explain(self) -> None:
        rows = partial(pages.explanation, self.desk, self.app.policy.guest)
        self.app.push_screen(Reader(self.desk.view.title, rows, self.app.palette))

    def inform(self) -> None:
        self.app.push_screen(Reader("This result", partial(pages.information, self.desk), self.app.palette))

    def command(self) -> None:
        entries = pages.commands(self.desk, self.app.room.join)
        self.app.copy_to_clipboard(entries[0][1])
        page = Reader("The command for this screen", partial(pages.command_rows, entries), self.app.palette)
        self.app.push_screen(page.add_class("open"))

    def open_data(self) -> None:
        errands.open_data(self.app)

    def load(self, lab: str, name: str) -> None:
        self.desk.visit(lab)
        if field := browsing.source_field(lab):
            self.desk.set(field, name)
            self.work.forget()

    def save(self) -> None:
        errands.save(self.app)

    def choose_lesson(self) -> None:
        errands.choose_lesson(self.app)

    def teach(self, name: str) -> None:
        self.desk.teach(lessons.open_lesson(name, self.app.policy), 0)

    def advance(self) -> None:
        desk, lesson = self.desk, self.desk.lesson
        if desk.asking:
            desk.asking = False
        elif lesson and desk.step_index + 1 < len(lesson.steps):
            desk.teach(lesson, desk.step_index + 1)
        elif lesson:
            desk.leave_lesson()
            errands.choose_lesson(self.app, after=lesson.title)

    def retreat(self) -> None:
        if self.desk.lesson:
            self.desk.teach(self.desk.lesson, max(self.desk.step_index - 1, 0))

    def follow(self) -> None:
        if self.app.teacher is None:
            self.work.message = [("No teacher is presenting.", "axis")]
        elif self.app.following:
            self.app.following = False
        else:
            self.desk.leave_lesson()
            self.desk.adopt(self.app.teacher)
            self.app.following = True

    def escape(self) -> None:
        if self.work.stop() or self.desk.discard():
            return
        if self.shown.zoomed:
            self.shown.zoomed = False
        else:
            self.desk.leave_lesson()
