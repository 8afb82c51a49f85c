"""The certificate and key with which the page is served over HTTPS."""

import contextlib
import datetime
import ipaddress
import ssl
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from engine.errors import InputError
from tui.classroom.settings import student_visible_name
from tui.classroom.store.folders import write_secret

OWN_CERTIFICATE = "web_certificate.pem"  # in the state folder; it holds the private key too
LIFETIME = datetime.timedelta(days=820)  # Apple's systems refuse a certificate valid for more than 825 days
RENEWAL = datetime.timedelta(days=150)  # before the expiry, so that a server can run for a whole term


def load_context(certificate: Path, key: Path, data: Path | None) -> ssl.SSLContext:
    """Return the server's TLS settings. A private key that students could read from `data` is refused."""
    for path in (key, certificate):
        try:
            is_secret = b"PRIVATE KEY" in path.read_bytes() or path == key
        except OSError as error:
            raise InputError(
                f"Cannot read {path}: {error.strerror}. Check its name and permissions."
            ) from None
        if is_secret and student_visible_name(path, data):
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


def own_certificate(state: Path, names: Iterable[str]) -> Path:
    """Return the file of the server's self-signed certificate, and make it if it is missing or expiring.

    A new certificate lists `names`. An old one is kept when the names change, since students have accepted
    it, and browsers ask the same question whichever names it lists.
    """
    path = state / OWN_CERTIFICATE
    now = datetime.datetime.now(datetime.UTC)
    try:
        if not path.exists() or _certificate_in(path).not_valid_after_utc < now + RENEWAL:
            write_secret(path, _self_signed(names, now))
    except OSError as error:
        raise InputError(f"Cannot keep {path}: {error.strerror}. Choose another --state.") from None
    except ValueError:
        raise InputError(f"{path} holds no certificate. Restore it, or delete it to get a new one.") from None
    return path


def fingerprint(path: Path) -> str:
    """Return the SHA-256 fingerprint of the certificate in a file, as browsers show it."""
    return _certificate_in(path).fingerprint(hashes.SHA256()).hex(":").upper()


def _certificate_in(path: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(path.read_bytes())


def _self_signed(names: Iterable[str], now: datetime.datetime) -> bytes:
    """Make a key and a certificate for these host names and addresses, and return both in PEM."""
    hosts: list[x509.GeneralName] = []
    for name in dict.fromkeys(names):
        try:
            hosts.append(x509.IPAddress(ipaddress.ip_address(name)))
        except ValueError:
            with contextlib.suppress(ValueError):  # no host name either
                hosts.append(x509.DNSName(name.encode("idna").decode()))
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "eigenlab class server")])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=1))  # a student's clock may be behind
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem) + private
