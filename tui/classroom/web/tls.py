"""The certificate and key with which the page is served over HTTPS."""

import ssl
from pathlib import Path
from typing import NoReturn

from engine.errors import InputError
from tui.classroom.settings import offered_name


def load_context(certificate: Path, key: Path, data: Path | None) -> ssl.SSLContext:
    """The server's TLS settings. A private key that students could read from `data` is refused."""
    for path in (key, certificate):
        try:
            is_secret = b"PRIVATE KEY" in path.read_bytes() or path == key
        except OSError as error:
            raise InputError(
                f"Cannot read {path}: {error.strerror}. Check its name and permissions."
            ) from None
        if is_secret and offered_name(path, data):
            raise InputError(f"{path} is inside --data, where students could read it. Keep it elsewhere.")

    def refuse_passphrase() -> NoReturn:
        raise InputError(f"{key} has a passphrase. Give --tls-key a copy without one.")

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password=refuse_passphrase)
    except ssl.SSLError:
        raise InputError(
            f"{certificate} and {key} are not a certificate and its private key. "
            "Give --tls-cert and --tls-key the two PEM files of one pair."
        ) from None
    return context
