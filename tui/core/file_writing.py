"""Write files atomically, on the user's own disk or through the class server."""

import os
import secrets
from pathlib import Path

from engine.errors import InputError
from tui.core.account import own_file_name
from tui.core.policy import Policy


def writable_path(name: str, policy: Policy) -> Path:
    """Return the path at which this user's file `name` is stored, or raise an InputError if not writable."""
    policy.permit_writing()
    if policy.own_folder is not None:
        return policy.own_folder / own_file_name(name, policy.is_class_file)
    path = Path(os.path.expanduser(name))
    check_writable(path, name)
    return path


def write_file(name: str, content: bytes, policy: Policy) -> None:
    """Write a file for this user: on their own disk, or through the class server."""
    path = writable_path(name, policy)
    if policy.account is None:
        write_atomically(path, name, content)
    else:
        policy.account.save(name, content)


def check_writable(path: Path, name: str) -> None:
    """Raise an InputError if the path is a folder, is read-only, or is in a folder that does not exist.

    `name` is the file's name as the user gave it.
    """
    if os.path.isdir(path):
        raise InputError(f"Cannot write {name}: it is a folder. Choose another name.")
    if not os.path.isdir(path.parent):
        raise InputError(
            f"Cannot write {name}: there is no folder {path.parent}. Make it, or choose another."
        )
    # The permission bits are checked too, since an administrator's access ignores them.
    if os.path.exists(path) and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise InputError(f"Cannot write {name}: it is read-only. Choose another name.")


def write_atomically(path: Path, name: str, content: bytes) -> None:
    """Write a file so that any older one stays until the new one is complete and on the disk.

    `name` is the file's name as the user gave it, for error messages.
    """
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".eigenlab-{secrets.token_hex(6)}")
    try:
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {name}: {error.strerror}. Choose another folder or name.") from None
