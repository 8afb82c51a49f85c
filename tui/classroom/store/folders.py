"""Store each student's files in a flat folder, without links and within a quota. Uploads are atomic."""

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
MAX_EARLIER_VERSIONS = 5  # of one file
_TEMP_PREFIX = ".upload-"


def student_folder_path(state: Path, key: str) -> Path:
    """Return the folder of the student with this key. A hash separates keys that differ outside ASCII."""
    readable = re.sub("[^a-z0-9]", "", key)[:40]
    return state / FOLDER_NAME / f"{readable}-{hashlib.sha256(key.encode()).hexdigest()[:12]}"


def files_in(folder: Path) -> dict[str, os.stat_result]:
    """Return the status of each regular, unhidden file in a folder, by name. A missing folder has none."""
    if not folder.is_dir():
        return {}
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name.casefold())
    return {
        entry.name: entry.stat()
        for entry in entries
        if entry.is_file(follow_symlinks=False) and not entry.name.startswith(".")
    }


def write_secret(path: Path, content: bytes) -> None:
    """Write a file atomically, readable by its owner alone."""
    temporary = path.with_suffix(".new")
    temporary.unlink(missing_ok=True)
    temporary.touch(0o600, exist_ok=False)
    temporary.write_bytes(content)
    temporary.replace(path)


@contextlib.contextmanager
def _explaining_errors(name: str) -> Iterator[None]:
    """Turn an OSError about the file `name` into an InputError that reveals none of the server's paths."""
    try:
        yield
    except OSError as error:
        raise InputError(f"The server could not store {name}: {error.strerror}. Tell the teacher.") from None


class StudentFolder:
    """Manage one student's files. Their connections must share one instance, which tracks the uploads.

    `is_class_file` says whether a name belongs to one of the teacher's files, and so may not be used.
    """

    def __init__(self, path: Path, quota: int, is_class_file: Callable[[str], bool]) -> None:
        self.path = path
        self.quota = quota  # bytes
        self.uploads: set[Upload] = set()
        self._is_class_file = is_class_file
        for temporary in path.glob(f"{_TEMP_PREFIX}*"):  # left by a server that was killed
            with contextlib.suppress(OSError):
                temporary.unlink()

    def files(self) -> dict[str, os.stat_result]:
        """Return the status of each file, by name."""
        return files_in(self.path)

    def existing_path(self, name: str) -> Path:
        """Return the path of a file in the folder, or raise FileNotFoundError for any other name."""
        if name not in self.files():
            raise FileNotFoundError(2, "No such file")
        return self.path / name

    def begin_upload(self, name: str, *, keep_content: bool = False, keep_earlier: bool = False) -> "Upload":
        """Start writing a file, or raise InputError if its name is invalid or there are too many files.

        With `keep_content`, the upload starts as a copy of the existing file. With `keep_earlier`, the
        replaced file is backed up under another name, for a client that can stop halfway and still report
        success.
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
        """Rename a file, replacing any file that has the new name."""
        self.existing_path(old).replace(self.path / own_file_name(new, self._is_class_file))

    def back_up(self, upload: "Upload") -> str:
        """Rename the file that `upload` replaces to `NAME.earlier-N`, and return that name.

        The oldest versions past MAX_EARLIER_VERSIONS are deleted. Raise InputError if both cannot fit.
        """
        pattern = re.compile(rf"{re.escape(upload.name)}\.earlier-([1-9][0-9]*)")
        files = self.files()
        versions = {int(match[1]): name for name in files if (match := pattern.fullmatch(name))}
        expired = [versions[number] for number in sorted(versions, reverse=True)[MAX_EARLIER_VERSIONS - 1 :]]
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

    def require_space(self, upload: "Upload", size: int) -> None:
        """Raise InputError if the folder would exceed its quota with this upload at `size` bytes."""
        stored = sum(status.st_size for name, status in self.files().items() if name != upload.name)
        uploading = sum(other.size for other in self.uploads if other is not upload)
        if stored + uploading + size > self.quota:
            raise InputError(
                f"{upload.name} does not fit in your folder, whose quota is {self.quota / 1e6:g} MB. "
                "Delete a file, or send a smaller one."
            )


class Upload:
    """Write a temporary file, which gets its name and replaces any older file only at `commit`.

    Any error discards the upload, so that part of a table is never mistaken for the whole.
    """

    def __init__(self, folder: StudentFolder, name: str, keep_earlier: bool) -> None:
        self.name = name
        self.size = 0
        self.earlier_name = ""  # set by `commit` if it has backed up the replaced file
        self._keeps_earlier = keep_earlier
        self._folder = folder
        self._error: InputError | None = None
        with _explaining_errors(name):
            folder.path.parent.mkdir(0o700, exist_ok=True)
            folder.path.mkdir(0o700, exist_ok=True)
            descriptor, temporary = tempfile.mkstemp(prefix=_TEMP_PREFIX, dir=folder.path)
        self._temp_path = Path(temporary)
        self.file = open(descriptor, "r+b")  # noqa: SIM115 (closed by `discard`)
        folder.uploads.add(self)

    def copy_from(self, path: Path) -> None:
        """Fill the upload with the content of an existing file."""
        with self._discarding_on_error(), path.open("rb") as source:
            self._grow_to(path.stat().st_size)
            shutil.copyfileobj(source, self.file)

    def write(self, offset: int, data: bytes) -> None:
        """Write `data` at `offset`."""
        with self._discarding_on_error():
            self._grow_to(offset + len(data))
            self.file.seek(offset)
            self.file.write(data)

    def resize(self, size: int) -> None:
        """Truncate the file to `size` bytes, or pad it with zeros."""
        with self._discarding_on_error():
            self._grow_to(size)
            self.file.truncate(size)
            self.size = size

    async def commit(self) -> None:
        """Sync the file to the disk, and rename it to its final name."""
        try:
            with self._discarding_on_error():
                await asyncio.to_thread(os.fsync, self.file.fileno())
                if self._keeps_earlier and await asyncio.to_thread(self._would_lose_content):
                    self.earlier_name = self._folder.back_up(self)
                self._temp_path.replace(self._folder.path / self.name)
        finally:
            self.discard()

    def discard(self) -> None:
        """Close the upload, and delete its temporary file unless it was committed."""
        self._folder.uploads.discard(self)
        with contextlib.suppress(OSError):
            self.file.close()
        self._temp_path.unlink(missing_ok=True)

    def _would_lose_content(self) -> bool:
        """Return whether a file of this name exists, and the upload neither repeats nor extends it."""
        with (
            contextlib.suppress(FileNotFoundError),
            (self._folder.path / self.name).open("rb") as old,
            self._temp_path.open("rb") as new,
        ):
            return any(new.read(len(chunk)) != chunk for chunk in iter(lambda: old.read(1 << 20), b""))
        return False

    def _grow_to(self, size: int) -> None:
        if size > self.size:
            self._folder.require_space(self, size)
            self.size = size

    @contextlib.contextmanager
    def _discarding_on_error(self) -> Iterator[None]:
        """Guard a change to the file. An error discards the upload, and later changes raise it again."""
        if self._error is not None:
            raise self._error
        try:
            with _explaining_errors(self.name):
                yield
                self.file.flush()
        except InputError as error:
            self._error = error
            self.discard()
            raise
