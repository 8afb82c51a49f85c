"""Decide what a user may read, write and run. Labs ask the Policy, and never check for themselves."""

import os
import stat
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path

from engine.errors import InputError
from engine.limits import Limits
from tui.core.account import Account
from tui.core.private_files import holds_class_records, holds_lesson


@dataclass(frozen=True)
class Policy:
    """Hold a user's rights and limits: on their own machine by default, or as a `guest` of a class server."""

    guest: bool = False
    folder: Path | None = None  # the class's files, which a guest may read
    limits: Limits = field(default_factory=Limits)
    seconds: float | None = None  # the time limit for one computation
    cache_bytes: int = 600_000_000
    stdin: bytes | None = field(default=None, repr=False)  # the content of the file named "-"
    account: Account | None = None  # of a guest who has logged in
    # Given a path and the class's folder, tells whether the path would show a guest the roster.
    exposes_students: Callable[[Path, Path], bool] | None = None

    @property
    def own_folder(self) -> Path | None:
        """Return the folder of a guest's (a class member's) own files, or None unless there is a roster."""
        return self.account.folder if self.account else None

    @property
    def in_browser(self) -> bool:
        """Return whether the user is a guest who joined with a browser, and not with ssh."""
        return self.account is not None and self.account.in_browser

    @property
    def may_write(self) -> bool:
        """Return whether the user has anywhere to save files."""
        return not self.guest or self.own_folder is not None

    def is_class_file(self, name: str) -> bool:
        """Return whether the user is a guest and `name` is a file that the class's folder offers them."""
        return self.guest and self._class_file(name) is not None

    def withholds(self, path: Path) -> bool:
        """Return whether a resolved path in the class's folder holds a roster, marks or students' work."""
        assert self.folder is not None
        root = self.folder.resolve()
        try:
            if holds_class_records(path, root):
                return True
            return self.exposes_students is not None and self.exposes_students(path, root)
        except (OSError, InputError):  # a file that cannot be checked is withheld
            return True

    def locate(self, name: str, *, as_lesson: bool = False) -> Path:
        """Return the path of the file `name`, or raise an InputError if this user may not read it.

        Messages must quote `name`, and never the path. One of the class's lessons may hold answers, so it is
        refused unless `as_lesson` is set; an `Attempt` then decides which parts are shown.
        """
        try:
            path = self._locate_for_guest(name, as_lesson) if self.guest else Path(name).expanduser()
            if path.is_dir():
                raise InputError(f"{name} is a folder. Name a file inside it.")
            if not path.exists():
                raise InputError(f"There is no file {name}. Check the name and the folder.")
        except InputError:
            raise
        except (OSError, RuntimeError, ValueError) as error:
            reason = getattr(error, "strerror", None) or "not a usable file name"
            raise InputError(f"Cannot open {name[:200]}: {reason}. Check the name and the folder.") from None
        return path

    def version(self, name: str) -> Hashable:
        """Return a value that changes whenever the named file does, or None if it cannot be read.

        Every cache that depends on a file has this value in its key.
        """
        try:
            status = self.locate(name).stat()
        except (InputError, OSError):
            return None
        if not stat.S_ISREG(status.st_mode):  # a pipe can be read only once, and reading changes its times
            return status.st_dev, status.st_ino
        # A copy can keep the size and the modification time, but not the time of the last change.
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def listing(self, folder: str) -> list[tuple[str, bool]]:
        """Return (name, is_folder) for each entry of a folder that this user may see, with folders first."""
        if self.guest:
            shared = {
                name: path
                for name, path in _visible_paths(self.folder, folder).items()
                if not self.withholds(path)
            }
            found = _visible_paths(self.own_folder, folder) | shared
        else:
            found = {name: Path(folder, name) for name in _visible_names(Path(folder))}
        entries = [(name, os.path.isdir(path)) for name, path in found.items()]
        return sorted(entries, key=lambda entry: (not entry[1], entry[0].lower()))

    def _class_file(self, name: str) -> Path | None:
        """Return the path of the named file in the class's folder, or None if it is missing or withheld."""
        path = _resolve_inside(self.folder, name)
        return path if path and os.path.isfile(path) and not self.withholds(path) else None

    def _locate_for_guest(self, name: str, as_lesson: bool) -> Path:
        if path := self._class_file(name):
            if not as_lesson and holds_lesson(path):
                raise InputError(f"{name} is one of the class's lessons, and opens only as a lesson.")
            return path
        if (path := _resolve_inside(self.own_folder, name)) and os.path.isfile(path):
            return path
        # Every unavailable name gets the same error, so that it does not reveal which files exist.
        if self.own_folder is not None:
            raise InputError(
                f"{name} is not among the class's files, or your own. Choose one from the list, or upload it."
            )
        other_way = "." if self.in_browser else ", or send your own on standard input: run fit - < mine.csv"
        raise InputError(f"{name} is not among the class's files. Choose one from the list{other_way}")

    def permit_code(self) -> None:
        """Raise an InputError if this user may not run Python code."""
        self._refuse_guest(
            "A Python file cannot be used on the class server. Choose a built-in kernel or model, "
            "or run eigenlab on your own machine."
        )

    def permit_download(self, name: str) -> None:
        """Raise an InputError if this user may not download the named data set."""
        self._refuse_guest(
            f"{name} is not on the class server. Ask the teacher to run: eigenlab data get {name}"
        )

    def permit_writing(self) -> None:
        """Raise an InputError if this user may not write files."""
        if self.may_write:
            return
        if self.in_browser:
            raise InputError(
                "Nothing can be saved in a class without a roster. "
                "Press c for the command that opens this screen in your own eigenlab."
            )
        raise InputError(
            "Nothing can be saved on the class server. Take it home instead: "
            "ssh … run … --format html > report.html"
        )

    def _refuse_guest(self, message: str) -> None:
        if self.guest:
            raise InputError(message)


def _resolve_inside(root: Path | None, name: str) -> Path | None:
    """Resolve `name` relative to `root`. Return None if the path is hidden or leads outside `root`."""
    if root is None or Path(name).is_absolute() or "\0" in name:
        return None
    root = root.resolve()
    path = Path(os.path.realpath(root / name))
    if not path.is_relative_to(root):
        return None
    parts = (*Path(name).parts, *path.relative_to(root).parts)
    return None if any(part.startswith(".") for part in parts) else path


def _visible_paths(root: Path | None, folder: str) -> dict[str, Path]:
    """Return the resolved paths, by name, of the entries that are not hidden in a folder under `root`."""
    inside = _resolve_inside(root, folder)
    found = {
        name: _resolve_inside(root, f"{folder}/{name}") for name in (_visible_names(inside) if inside else [])
    }
    return {name: path for name, path in found.items() if path}


def _visible_names(folder: Path) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if not name.startswith(".")]
    except (OSError, ValueError):
        return []
