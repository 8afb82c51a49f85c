"""Each student's own folder: flat, without links, and within a quota. A file arrives whole or not at all."""

import asyncio
import contextlib
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from engine.errors import InputError
from tui.core.account import own_file_name

FOLDER_NAME = "files"  # in the state folder
MAX_FILES = 200
MAX_UPLOADS = 8  # at once, by one student
MAX_EARLIER = 5  # versions of one file
_DRAFT_PREFIX = ".upload-"


def student_folder_path(state: Path, key: str) -> Path:
    """The folder of the student with this key. The hash tells apart keys that differ outside ASCII."""
    readable = re.sub("[^a-z0-9]", "", key)[:40]
    return state / FOLDER_NAME / f"{readable}-{hashlib.sha256(key.encode()).hexdigest()[:12]}"


def files_in(folder: Path) -> dict[str, os.stat_result]:
    """The plain files in a student's folder, by name."""
    if not folder.is_dir():
        return {}
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name.casefold())
    return {
        entry.name: entry.stat()
        for entry in entries
        if entry.is_file(follow_symlinks=False) and not entry.name.startswith(".")
    }


def write_secret(path: Path, content: bytes) -> None:
    """Write a file of the state folder whole or not at all, readable by its owner alone."""
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    draft.touch(0o600, exist_ok=False)
    draft.write_bytes(content)
    draft.replace(path)


@contextlib.contextmanager
def _explaining_faults(name: str) -> Iterator[None]:
    """Word a fault of the disk without the server's paths."""
    try:
        yield
    except OSError as error:
        raise InputError(f"The server could not store {name}: {error.strerror}. Tell the teacher.") from None


class StudentFolder:
    """One student's files. All their connections must share one of these, which counts the uploads."""

    def __init__(self, path: Path, quota: int, is_class_file: Callable[[str], bool]) -> None:
        self.path = path
        self.quota = quota  # bytes
        self.uploads: set[Upload] = set()
        self._is_class_file = is_class_file
        for draft in path.glob(f"{_DRAFT_PREFIX}*"):  # left by a server that was killed
            with contextlib.suppress(OSError):
                draft.unlink()

    def files(self) -> dict[str, os.stat_result]:
        """The files by name."""
        return files_in(self.path)

    def existing(self, name: str) -> Path:
        """The path of one of the files. Any other name raises FileNotFoundError."""
        if name not in self.files():
            raise FileNotFoundError(2, "No such file")
        return self.path / name

    def begin_upload(self, name: str, *, keep_content: bool = False, keep_earlier: bool = False) -> "Upload":
        """Start to write a file.

        With `keep_content`, an existing file is changed, and not begun afresh. With `keep_earlier`, it is
        kept under another name: that is for a client that can stop halfway and still report success.
        """
        name = own_file_name(name, self._is_class_file)
        if len(self.uploads) >= MAX_UPLOADS:
            raise InputError(f"You can send {MAX_UPLOADS} files at once. Wait for those to finish.")
        if len({*self.files(), *(upload.name for upload in self.uploads), name}) > MAX_FILES:
            raise InputError(f"Your folder can hold {MAX_FILES} files. Delete some first.")
        upload = Upload(self, name, keep_earlier)
        if keep_content and name in self.files():
            upload.copy_from(self.path / name)
        return upload

    def rename(self, old: str, new: str) -> None:
        """Rename a file, over any other of the new name."""
        self.existing(old).replace(self.path / own_file_name(new, self._is_class_file))

    def set_aside(self, upload: "Upload") -> str:
        """Rename the file that `upload` replaces to `NAME.earlier-N`, and return that name.

        The oldest versions past MAX_EARLIER are deleted. Raises InputError if the folder cannot hold both.
        """
        pattern = re.compile(rf"{re.escape(upload.name)}\.earlier-([1-9][0-9]*)")
        files = self.files()
        versions = {int(match[1]): name for name in files if (match := pattern.fullmatch(name))}
        expired = [versions[number] for number in sorted(versions, reverse=True)[MAX_EARLIER - 1 :]]
        sizes = [status.st_size for name, status in files.items() if name not in expired]
        sizes += [each.size for each in self.uploads]
        if sum(sizes) > self.quota or len(sizes) > MAX_FILES:
            raise InputError(
                f"Your folder has no room to keep the earlier {upload.name} beside the new one. "
                "Delete it or another file, and send this again."
            )
        # The number comes last, so that a pattern such as *.py finds only the current file.
        earlier = f"{upload.name}.earlier-{max(versions, default=0) + 1}"
        (self.path / upload.name).replace(self.path / earlier)
        for name in expired:
            (self.path / name).unlink()
        return earlier

    def require_room(self, upload: "Upload", size: int) -> None:
        """Refuse unless the folder would be within its quota, with this upload at `size` bytes."""
        stored = sum(status.st_size for name, status in self.files().items() if name != upload.name)
        arriving = sum(other.size for other in self.uploads if other is not upload)
        if stored + arriving + size > self.quota:
            raise InputError(
                f"{upload.name} does not fit in your folder, whose quota is {self.quota / 1e6:g} MB. "
                "Delete a file, or send a smaller one."
            )


class Upload:
    """A file that is being written. It gets its name, and replaces an older one, only at `commit`.

    After any fault it is discarded, so that a part of a table is never taken for the whole.
    """

    def __init__(self, folder: StudentFolder, name: str, keep_earlier: bool) -> None:
        self.name = name
        self.size = 0
        self.earlier_name = ""  # under which `commit` has kept the replaced file
        self._keeps_earlier = keep_earlier
        self._folder = folder
        self._fault: InputError | None = None
        with _explaining_faults(name):
            folder.path.parent.mkdir(0o700, exist_ok=True)
            folder.path.mkdir(0o700, exist_ok=True)
            descriptor, draft = tempfile.mkstemp(prefix=_DRAFT_PREFIX, dir=folder.path)
        self._draft = Path(draft)
        self.file = open(descriptor, "r+b")  # noqa: SIM115 (closed by `discard`)
        folder.uploads.add(self)

    def copy_from(self, path: Path) -> None:
        """Begin with the content of a file."""
        with self._changing(), path.open("rb") as source:
            self._grow_to(path.stat().st_size)
            shutil.copyfileobj(source, self.file)

    def write(self, offset: int, data: bytes) -> None:
        """Write `data` at `offset`."""
        with self._changing():
            self._grow_to(offset + len(data))
            self.file.seek(offset)
            self.file.write(data)

    def resize(self, size: int) -> None:
        """Cut the file short, or pad it with zeros."""
        with self._changing():
            self._grow_to(size)
            self.file.truncate(size)
            self.size = size

    async def commit(self) -> None:
        """Put the file on the disk under its name."""
        try:
            with self._changing():
                await asyncio.to_thread(os.fsync, self.file.fileno())
                if self._keeps_earlier and await asyncio.to_thread(self._would_lose_content):
                    self.earlier_name = self._folder.set_aside(self)
                self._draft.replace(self._folder.path / self.name)
        finally:
            self.discard()

    def discard(self) -> None:
        """Give up whatever has not been committed."""
        self._folder.uploads.discard(self)
        with contextlib.suppress(OSError):
            self.file.close()
        self._draft.unlink(missing_ok=True)

    def _would_lose_content(self) -> bool:
        """Return whether a file of this name exists, and the upload neither repeats nor extends it."""
        with (
            contextlib.suppress(FileNotFoundError),
            (self._folder.path / self.name).open("rb") as old,
            self._draft.open("rb") as new,
        ):
            return any(new.read(len(chunk)) != chunk for chunk in iter(lambda: old.read(1 << 20), b""))
        return False

    def _grow_to(self, size: int) -> None:
        if size > self.size:
            self._folder.require_room(self, size)
            self.size = size

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        if self._fault is not None:
            raise self._fault
        try:
            with _explaining_faults(self.name):
                yield
                self.file.flush()
        except InputError as error:
            self._fault = error
            self.discard()
            raise
