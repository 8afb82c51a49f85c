"""Keep answers that were typed or selected but not yet submitted.

Each window stores its draft of a question under its own name, `ID=WINDOW`, so that it never overwrites
another window's draft. A window that opens later starts from all the stored drafts joined together, and
replaces them once its text is edited.
"""

import contextlib
import secrets
from dataclasses import dataclass

from engine.errors import InputError
from tui.lessons.attempt import Attempt

_Key = tuple[str, str | None, str]  # the lesson's file, the student, and the question's id
_DRAFT_SEPARATOR = " | "


@dataclass
class _Draft:
    text: str
    sources: dict[str, str]  # the stored drafts from which the text began, by name, until they are removed


class Drafts:
    """Track the draft answer to each visited question. Drafts survive closing and reopening a lesson."""

    def __init__(self) -> None:
        self.outside_edits = 0  # counts edits in the web page's form, so that the answer panel reloads
        self._window = secrets.token_hex(4)
        self._drafts: dict[_Key, _Draft] = {}
        self._unsaved: dict[_Key, Attempt] = {}

    def text(self, attempt: Attempt, question_id: str) -> str:
        """Return a question's draft from this window, or else the drafts that earlier windows stored."""
        return self._draft(attempt, question_id).text

    def update(self, attempt: Attempt, question_id: str, text: str, *, is_typed: bool) -> None:
        """Set a question's draft. The next `save` stores it if it `is_typed`, and is not a selected
        choice.
        """
        draft = self._draft(attempt, question_id)
        if text != draft.text:
            draft.text = text
            if is_typed:
                self._unsaved[_key(attempt, question_id)] = attempt

    def forget(self, attempt: Attempt, question_id: str) -> None:
        """Clear a draft that has been submitted. The next `save` removes it from the store."""
        self.update(attempt, question_id, "", is_typed=True)

    def save(self) -> bool:
        """Store the typed drafts that have changed, and return whether all non-empty drafts are now
        stored.
        """
        for key, attempt in list(self._unsaved.items()):
            with contextlib.suppress(InputError):  # it stays unsaved, and quitting asks first
                attempt.store.save_draft(f"{key[-1]}={self._window}", self._drafts[key].text)
                del self._unsaved[key]
                _remove_sources(attempt, self._drafts[key])
        return not any(self._drafts[key].text for key in self._unsaved)

    def _draft(self, attempt: Attempt, question_id: str) -> _Draft:
        """Return a question's draft, creating it from the stored drafts on first use."""
        key = _key(attempt, question_id)
        if key not in self._drafts:
            sources = {
                name: text for name, text in attempt.drafts.items() if name.partition("=")[0] == question_id
            }
            # A link that drops just after an answer is sent leaves its draft behind.
            texts = dict.fromkeys(
                text for text in sources.values() if text != attempt.answers.get(question_id)
            )
            self._drafts[key] = _Draft(_DRAFT_SEPARATOR.join(texts), sources)
        return self._drafts[key]


def _remove_sources(attempt: Attempt, draft: _Draft) -> None:
    """Delete the stored drafts that `draft` replaces, unless their own window has edited them since."""
    if draft.sources:
        _, stored = attempt.store.load()
        for name, _ in draft.sources.items() & stored.items():
            attempt.store.save_draft(name, "")
        draft.sources = {}


def _key(attempt: Attempt, question_id: str) -> _Key:
    return attempt.lesson.file, attempt.student, question_id
