"""Load the SSH host key, and the password or public keys that a class without a roster shares."""

from dataclasses import dataclass, field
from pathlib import Path

import asyncssh
from asyncssh.saslprep import saslprep

from engine.errors import InputError
from tui.classroom.settings import Settings, require_hidden
from tui.classroom.store.database import new_password
from tui.classroom.store.folders import write_secret


@dataclass(frozen=True)
class Credentials:
    """Hold the host key, and the class's shared password and authorised keys, if it has any."""

    host_key: asyncssh.SSHKey
    password: str | None = field(repr=False)
    is_generated: bool  # whether the server made the password up, and so must print it
    keys: asyncssh.SSHAuthorizedKeys | None


def load_credentials(settings: Settings, password_file: Path | None, keys_file: Path | None) -> Credentials:
    """Read the credentials. Without a password file, a keys file or a roster, generate a password.

    Raise InputError if a file is invalid, or if students could read a secret through --data.
    """
    password = _read_password(password_file) if password_file else None
    keys = _read_authorized_keys(keys_file) if keys_file else None
    if is_generated := not (password_file or keys_file or settings.roster):
        password = new_password()
    key_file = settings.state / "host_key"
    host_key = _load_host_key(key_file)
    for secret in (key_file, password_file):
        if secret:
            require_hidden(secret, settings.data)
    return Credentials(host_key, password, is_generated, keys)


def _load_host_key(path: Path) -> asyncssh.SSHKey:
    """Read the host key, creating it on the first run, and make its file private."""
    try:
        if not path.exists():
            write_secret(path, asyncssh.generate_private_key("ssh-ed25519").export_private_key())
        if path.stat().st_mode & 0o077:
            path.chmod(0o600)
        return asyncssh.import_private_key(path.read_bytes())
    except OSError as error:
        raise InputError(
            f"Cannot keep the host key {path}: {error.strerror}. Choose another --state."
        ) from None
    except ValueError:
        raise InputError(
            f"{path} is not a private key without a passphrase. Restore it, or delete it to get a new one."
        ) from None


def _read_password(path: Path) -> str:
    """Return the first line of a password file, in SSH's normal form."""
    first, _, _ = _read_text(path).strip().partition("\n")
    try:
        password = saslprep(first.strip())  # SSH normalises what the student types in this way
    except ValueError:
        raise InputError(
            f"The password in {path} has a character that SSH forbids. Choose another."
        ) from None
    if not password:
        raise InputError(f"{path} is empty. Put the class password on its first line.")
    return password


def _read_authorized_keys(path: Path) -> asyncssh.SSHAuthorizedKeys:
    text = _read_text(path)
    try:
        return asyncssh.import_authorized_keys(text)
    except ValueError:
        raise InputError(
            f"{path} is not a list of public keys. Put one on each line, as in a student's id_ed25519.pub."
        ) from None


def _read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its name and permissions.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as that.") from None
