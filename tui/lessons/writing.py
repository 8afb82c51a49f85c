"""Writing a file whole or not at all."""

import os
import secrets
from pathlib import Path

from engine.errors import InputError


def check_writable(path: Path, name: str) -> None:
    """Refuse a path that is a folder, is in no folder, or is read-only. `name` is as the user gave it."""
    if os.path.isdir(path):
        raise InputError(f"Cannot write {name}: it is a folder. Choose another name.")
    if not os.path.isdir(path.parent):
        raise InputError(
            f"Cannot write {name}: there is no folder {path.parent}. Make it, or choose another."
        )
    # The permission bits are checked too, since an administrator's access ignores them.
    if os.path.exists(path) and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise InputError(f"Cannot write {name}: it is read-only. Choose another name.")


def write_whole(path: Path, name: str, content: bytes) -> None:
    """Write the file. An older one stays until the new one is complete and on the disk."""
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
