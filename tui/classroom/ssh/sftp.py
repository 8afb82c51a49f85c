"""Serve a student's own folder over SFTP, and so to scp. The client sees the folder as `/`."""

import contextlib
import os
import posixpath
import stat
from collections.abc import AsyncIterator, Callable, Iterator
from typing import IO, Any, NoReturn, cast

import asyncssh

from engine.errors import InputError
from tui.classroom.identity import Student
from tui.classroom.server.classroom import Classroom
from tui.classroom.ssh.asyncssh_internals import has_input_ended
from tui.classroom.store.folders import MAX_UPLOADS, Upload

MAX_OPEN_FILES = 2 * MAX_UPLOADS
MAX_READ_BYTES = 1 << 20

Handle = Upload | IO[bytes]


class FolderSFTP(asyncssh.SFTPServer):
    """Implement SFTP on one flat folder. A path from the client never reaches the file system."""

    def __init__(
        self,
        channel: asyncssh.SSHServerChannel[bytes],
        classroom: Classroom,
        student: Student,
        log_name: str,
        reset_idle_timer: Callable[[], None],
    ) -> None:
        super().__init__(channel)
        folder = classroom.folder(student)
        assert folder is not None  # SFTP is offered only with a roster
        self._folder = folder
        self._classroom = classroom
        self._student = student
        self._log_name = log_name
        self._reset_idle_timer = reset_idle_timer
        self._handles: set[Handle] = set()
        self._appending: set[Upload] = set()
        self._last_refusal = ""
        classroom.log(f"joined {log_name}: files")
        classroom.record_attendance(student, is_new_visit=True)

    def format_user(self, uid: int | None) -> str:
        """Return a fixed owner for listings. FileZilla finds a file's size by counting columns."""
        return "student"

    def format_group(self, gid: int | None) -> str:
        """Return a fixed group for listings."""
        return "class"

    def realpath(self, path: bytes) -> bytes:
        """Return the normalised absolute path, in which `/` and `~` are the student's folder."""
        return posixpath.normpath(b"/" + path.removeprefix(b"~").lstrip(b"/"))

    def stat(self, path: bytes) -> asyncssh.SFTPAttrs:
        """Return the attributes of a file, or of the folder."""
        if name := self._file_name(path):
            return _attributes(self._folder.existing_path(name).stat())
        return asyncssh.SFTPAttrs(permissions=stat.S_IFDIR | 0o700)

    lstat = stat

    async def scandir(self, path: bytes) -> AsyncIterator[asyncssh.SFTPName[bytes]]:
        """Yield the name and attributes of each file in the folder."""
        if self._file_name(path):
            raise asyncssh.SFTPNoSuchFile("No such folder")
        for name, status in self._folder.files().items():
            yield asyncssh.SFTPName(name.encode(), attrs=_attributes(status))

    def open(self, path: bytes, pflags: int, attrs: asyncssh.SFTPAttrs) -> Handle:
        """Open a file for reading, or begin an upload if the SFTP flags `pflags` ask to write."""
        name = self._file_name(path)
        handle: Handle
        with self._reporting_refusals():
            if len(self._handles) >= MAX_OPEN_FILES:
                raise InputError(f"You can have {MAX_OPEN_FILES} files open. Close one.")
            if pflags & (asyncssh.FXF_WRITE | asyncssh.FXF_APPEND):
                handle = self._begin_upload(name, pflags)
            else:
                handle = self._folder.existing_path(name).open("rb")
        self._handles.add(handle)
        return handle

    def _begin_upload(self, name: str, flags: int) -> Upload:
        if not flags & asyncssh.FXF_CREAT:
            self._folder.existing_path(name)
        if flags & asyncssh.FXF_EXCL and name in self._folder.files():
            raise InputError(f"{name} exists already.")
        self._classroom.upload_limit.consume(self._student.id)
        # After Ctrl+C, sftp closes a half-sent file just as it closes a whole one.
        upload = self._folder.begin_upload(
            name, keep_content=not flags & asyncssh.FXF_TRUNC, keep_earlier=True
        )
        if flags & asyncssh.FXF_APPEND:
            self._appending.add(upload)
        return upload

    def read(self, file_obj: object, offset: int, size: int) -> bytes:
        """Return up to `size` bytes of an open file, from `offset`."""
        self._reset_idle_timer()
        return os.pread(_descriptor(file_obj), min(size, MAX_READ_BYTES), offset)

    def write(self, file_obj: object, offset: int, data: bytes) -> int:
        """Write to an upload at `offset` (or at its end, if appending), and return the number of bytes."""
        if not isinstance(file_obj, Upload):
            raise asyncssh.SFTPPermissionDenied("The file was opened for reading.")
        self._reset_idle_timer()
        with self._reporting_refusals():
            file_obj.write(file_obj.size if file_obj in self._appending else offset, data)
        return len(data)

    def fstat(self, file_obj: object) -> asyncssh.SFTPAttrs:
        """Return the attributes of an open file."""
        return _attributes(os.fstat(_descriptor(file_obj)))

    def fsetstat(self, file_obj: object, attrs: asyncssh.SFTPAttrs) -> None:
        """Set an upload's size. Times are ignored, so that a file's time shows when it was handed in."""
        if attrs.size is not None and isinstance(file_obj, Upload):
            with self._reporting_refusals():
                file_obj.resize(attrs.size)

    def setstat(self, path: bytes, attrs: asyncssh.SFTPAttrs) -> None:
        """Accept and ignore times and permissions, which clients set after a copy."""
        if attrs.size is not None and attrs.size != self.stat(path).size:
            self._refuse()

    lsetstat = setstat

    def fsync(self, file_obj: object) -> None:
        """Do nothing: a file goes to the disk when it is closed."""

    async def close(self, file_obj: object) -> None:
        """Close a file. An upload is committed, or discarded if the client has disconnected."""
        handle = cast(Handle, file_obj)
        self._handles.discard(handle)
        if not isinstance(handle, Upload):
            handle.close()
            return
        self._appending.discard(handle)
        if has_input_ended(self.channel):
            handle.discard()
            return
        with self._reporting_refusals():
            await handle.commit()
        if handle.earlier_name:
            self._send_notice(f"Your earlier {handle.name} is kept as {handle.earlier_name}.")

    def remove(self, path: bytes) -> None:
        """Delete a file."""
        self._folder.existing_path(self._file_name(path)).unlink()

    def rename(self, oldpath: bytes, newpath: bytes) -> None:
        """Rename a file, unless the new name is taken."""
        if self._file_name(newpath) in self._folder.files():
            raise asyncssh.SFTPFailure("A file of that name exists already.")
        self.posix_rename(oldpath, newpath)

    def posix_rename(self, oldpath: bytes, newpath: bytes) -> None:
        """Rename a file, replacing any file that has the new name."""
        with self._reporting_refusals():
            self._folder.rename(self._file_name(oldpath), self._file_name(newpath))

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise asyncssh.SFTPPermissionDenied("Your folder holds plain files alone: no folders, and no links.")

    # asyncssh's own versions of these would act on the server's files. So would any method that it adds.
    map_path = mkdir = rmdir = readlink = symlink = link = statvfs = fstatvfs = open56 = _refuse

    def exit(self) -> None:
        """End with status 0, without which scp reports a good copy as failed."""
        self.channel.exit(0)

    def _send_notice(self, message: str) -> None:
        """Write a line to the client's standard error."""
        with contextlib.suppress(BrokenPipeError):
            self.channel.write_stderr(f"eigenlab: {message}\n".encode())

    def _file_name(self, path: bytes) -> str:
        """Return the file name that a client's path refers to, or "" for the folder itself."""
        return self.realpath(path)[1:].decode(errors="replace")

    @contextlib.contextmanager
    def _reporting_refusals(self) -> Iterator[None]:
        """Turn an InputError into an SFTP failure. Log it and show it, unless it repeats the last one."""
        try:
            yield
        except InputError as error:
            if str(error) != self._last_refusal:
                self._last_refusal = str(error)
                self._classroom.log(
                    f"refused {self._log_name}: {self._classroom.log.quoted(str(error), 120)}"
                )
                self._send_notice(str(error))  # OpenSSH shows no more of a status than "Failure"
            raise asyncssh.SFTPFailure(str(error)) from None


def _descriptor(handle: object) -> int:
    file = handle.file if isinstance(handle, Upload) else cast(IO[bytes], handle)
    if file.closed:
        raise asyncssh.SFTPFailure("The upload was given up.")
    return file.fileno()


def _attributes(status: os.stat_result) -> asyncssh.SFTPAttrs:
    """Return a file's SFTP attributes, without revealing its owner on the server."""
    when = int(status.st_mtime)
    return asyncssh.SFTPAttrs(
        size=status.st_size, nlink=1, permissions=stat.S_IFREG | 0o600, atime=when, mtime=when
    )
