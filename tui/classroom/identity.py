"""Who a student is, and how a name that was typed is matched with one on the roster."""

import re
import unicodedata
from dataclasses import dataclass, field

from tui.formatting import printable
from tui.lessons.attempt import MAX_NAME_LENGTH
from tui.lessons.variants import student_key

# Letters that are no base letter with an accent, as they are typed on a keyboard that lacks them.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ACCENTS = re.compile("[\u0300-\u036f]")

StudentId = tuple[str, bool]  # a student's key, and whether it is proven


@dataclass(frozen=True)
class Student:
    """Someone who has logged in. Without a roster their name is their own word, and so is not proven."""

    name: str  # as the roster spells it, or else as it was typed
    key: str  # under which their records are kept
    is_proven: bool
    password: str = field(default="", repr=False, compare=False)  # their own, at the time of the login

    @classmethod
    def on_roster(cls, name: str, password: str = "") -> "Student":
        """The student whom the roster lists under this name."""
        return cls(name, matching_key(name), is_proven=True, password=password)

    @classmethod
    def unproven(cls, typed: str) -> "Student":
        """Whoever gave this name in a class without a roster."""
        name = printable(typed).strip()[:MAX_NAME_LENGTH] or "unnamed"
        return cls(name, student_key(name), is_proven=False)

    @property
    def id(self) -> StudentId:
        """What tells students apart. Nobody becomes a student on the roster by having given their name."""
        return self.key, self.is_proven

    @property
    def login(self) -> str:
        """The name to give to ssh."""
        return login_name(self.name) if self.is_proven else self.name


def matching_key(name: str) -> str:
    """The name without its letter case, accents, spaces and punctuation.

    >>> matching_key("Zoë O'Test"), matching_key(" zoe.otest")
    ('zoeotest', 'zoeotest')
    """
    return "".join(_plain_words(name))


def is_plain(name: str) -> bool:
    """Whether every shell and ssh client takes the name as it is."""
    return re.fullmatch(r"\w[\w.-]*", name, re.ASCII) is not None


def login_name(name: str) -> str:
    """A spelling of the name that ssh accepts, with the same `matching_key`.

    >>> login_name("Zoë O'Test"), login_name("Student_1")
    ('zoe.otest', 'Student_1')
    """
    return name if is_plain(name) else ".".join(_plain_words(name))


def _plain_words(name: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", folded).translate(_PLAIN_LETTERS))
    # Marks stay, since many scripts write their vowels with them.
    words = ("".join(c for c in word if unicodedata.category(c)[0] in "LMN") for word in plain.split())
    return [word for word in words if word]
