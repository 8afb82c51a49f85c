"""Track the files that a run or an open app has read, so that no save overwrites one."""

import os
from collections.abc import Iterator
from pathlib import Path

from tui.core.params import Params, fields
from tui.core.state import State


def input_file_names(params: Params) -> Iterator[str]:
    """Yield the names of the data files and code files that the parameters refer to, or "-" for stdin."""
    for name, field in fields(type(params)).items():
        if field.info.refers_to is None:
            continue
        values = getattr(params, name) if field.many else [getattr(params, name)]
        for value in values:
            if value and value not in field.info.options:
                yield value.rpartition(":")[0] if field.info.refers_to == "code" else value


def state_file_names(state: State) -> Iterator[str]:
    """Yield the `input_file_names` of a state's parameters, and then those of its pinned comparison."""
    for params in (state.params, state.pinned):
        if params is not None:
            yield from input_file_names(params)


class InputFiles:
    """Hold a set of files, each by its path and by its inode.

    The path still matches after an editor replaces the file, and the inode matches a hard link to it.
    """

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._paths: set[str] = set()
        self._identities: set[tuple[int, int]] = set()

    def add(self, file: str | int) -> None:
        """Add a file, given by its name or by an open descriptor."""
        path = os.path.expanduser(file) if isinstance(file, str) else file
        if isinstance(file, str):
            self._names.add(os.path.normpath(file))
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return
        self._identities.add((status.st_dev, status.st_ino))
        if isinstance(path, str):
            self._paths.add(os.path.realpath(path))

    def add_state(self, state: State) -> None:
        """Add the files that a state reads, including those of its comparison (`pinned`) and its report."""
        for file in (*state.report.files, *state_file_names(state)):
            self.add(file)

    def has_name(self, name: str) -> bool:
        """Return whether a file was added under this name. A class uses this, as its names are not paths."""
        return os.path.normpath(name) in self._names

    def __contains__(self, path: Path) -> bool:
        if not os.path.exists(path):
            return False
        status = os.stat(path)
        return os.path.realpath(path) in self._paths or (status.st_dev, status.st_ino) in self._identities
