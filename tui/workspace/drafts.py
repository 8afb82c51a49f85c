"""Answers that were typed or selected, and not sent yet.

Each window stores its draft of a question under a name of its own, `ID=WINDOW`, so that it never writes over
another window's. A window that opens later starts from all of them, and takes their place once it is edited.
"""

import contextlib
import secrets
from dataclasses import dataclass

from engine.errors import InputError
from tui.lessons.attempt import Attempt

_Key = tuple[str, str | None, str]  # the lesson's file, the student, and the question's id
_BETWEEN_DRAFTS = " | "


@dataclass
class _Draft:
    text: str
    sources: dict[str, str]  # the stored drafts from which the text began, by name, until they are removed


class Drafts:
    """The draft of each question that was visited. A draft outlives the attempt in which it was typed."""

    def __init__(self) -> None:
        self.outside_edits = 0  # counts the changes in the page's form, which the answer panel then loads
        self._window = secrets.token_hex(4)
        self._drafts: dict[_Key, _Draft] = {}
        self._unsaved: dict[_Key, Attempt] = {}

    def text(self, attempt: Attempt, id: str) -> str:
        """Return a question's draft, from this window or else from earlier ones."""
        return self._draft(attempt, id).text

    def update(self, attempt: Attempt, id: str, text: str, *, is_typed: bool) -> None:
        """Remember a draft. One that `is_typed`, unlike a selected choice, is stored by the next `save`."""
        draft = self._draft(attempt, id)
        if text != draft.text:
            draft.text = text
            if is_typed:
                self._unsaved[_key(attempt, id)] = attempt

    def forget(self, attempt: Attempt, id: str) -> None:
        """Drop a draft that has been sent. The next `save` removes it from the store."""
        self.update(attempt, id, "", is_typed=True)

    def save(self) -> bool:
        """Store the typed drafts that have changed, and return whether none is left only in memory."""
        for key, attempt in list(self._unsaved.items()):
            with contextlib.suppress(InputError):  # it stays unsaved, and quitting asks first
                attempt.store.save_draft(f"{key[-1]}={self._window}", self._drafts[key].text)
                del self._unsaved[key]
                _remove_sources(attempt, self._drafts[key])
        return not any(self._drafts[key].text for key in self._unsaved)

    def _draft(self, attempt: Attempt, id: str) -> _Draft:
        key = _key(attempt, id)
        if key not in self._drafts:
            sources = {name: text for name, text in attempt.drafts.items() if name.partition("=")[0] == id}
            # A link that drops just after an answer is sent leaves its draft behind.
            texts = dict.fromkeys(text for text in sources.values() if text != attempt.answers.get(id))
            self._drafts[key] = _Draft(_BETWEEN_DRAFTS.join(texts), sources)
        return self._drafts[key]


def _remove_sources(attempt: Attempt, draft: _Draft) -> None:
    """Remove the stored drafts that this one has replaced, unless their own window has edited them since."""
    if draft.sources:
        _, stored = attempt.store.load()
        for name, _ in draft.sources.items() & stored.items():
            attempt.store.save_draft(name, "")
        draft.sources = {}


def _key(attempt: Attempt, id: str) -> _Key:
    return attempt.lesson.file, attempt.student, id
