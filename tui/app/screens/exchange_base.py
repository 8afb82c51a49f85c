"""What every exchange of dialogs needs: opening one, and acting on its answer."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from textual.app import App

from engine.errors import InputError
from tui.app.controller import Controller
from tui.app.screens.dialogs import Dialog
from tui.app.screens.pages import message_page

T = TypeVar("T")


class ExchangeBase:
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
