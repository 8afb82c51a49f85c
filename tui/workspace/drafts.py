"""Answers that were typed or selected, and not sent yet."""

import contextlib

from engine.errors import InputError
from tui.lessons.attempt import Attempt

_Key = tuple[str, str | None, str]  # the lesson's file, the student, and the question's id


class Drafts:
    """The draft of each question that was visited. A draft outlives the attempt in which it was typed."""

    def __init__(self) -> None:
        self.outside_edits = (
            0  # counts the changes made in the page's form, which the answer panel then loads
        )
        self._texts: dict[_Key, str] = {}
        self._unsaved: dict[_Key, Attempt] = {}

    def text(self, attempt: Attempt, id: str) -> str:
        """Return a question's draft, from this run of the app or else from an earlier one."""
        return self._texts.get(_key(attempt, id), attempt.drafts.get(id, ""))

    def keep(self, attempt: Attempt, id: str, text: str, *, is_typed: bool) -> None:
        """Remember a draft. One that `is_typed`, unlike a selected choice, is stored by the next `save`."""
        if text != self.text(attempt, id):
            self._texts[_key(attempt, id)] = text
            if is_typed:
                self._unsaved[_key(attempt, id)] = attempt

    def forget(self, attempt: Attempt, id: str) -> None:
        """Drop a draft that has been sent."""
        self._texts[_key(attempt, id)] = ""
        self._unsaved.pop(_key(attempt, id), None)

    def save(self) -> bool:
        """Store the typed drafts that have changed, and return whether none is left only in memory."""
        for key, attempt in list(self._unsaved.items()):
            with contextlib.suppress(InputError):  # it stays unsaved, and quitting asks first
                attempt.store.save_draft(key[-1], self._texts[key])
                del self._unsaved[key]
        return not any(self._texts[key] for key in self._unsaved)


def _key(attempt: Attempt, id: str) -> _Key:
    return attempt.lesson.file, attempt.student, id
