"""Accept browsers' connections, over HTTPS with the teacher's certificate or a self-signed one if needed."""

import asyncio
import contextlib
import datetime
import ipaddress
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from engine.errors import InputError
from tui.classroom.server.classroom import Classroom
from tui.classroom.settings import is_loopback, require_hidden
from tui.classroom.store.folders import write_secret
from tui.classroom.tasks import start_task
from tui.classroom.web.connections import ConnectionLimiter
from tui.classroom.web.site import Site

CONNECTIONS_PER_STUDENT = 8  # a browser opens six for a page, and then its socket
SPARE_CONNECTIONS = 200
KEEP_ALIVE_SECONDS = 30.0
_TLS_HANDSHAKE = b"\x16"  # the first byte that a TLS client sends
CERTIFICATE_FILE = "web_certificate.pem"  # in the state folder; it holds the private key too
LIFETIME = datetime.timedelta(days=820)  # Apple's systems refuse a certificate valid for more than 825 days
RENEWAL_MARGIN = datetime.timedelta(days=150)  # before the expiry, so that a server can run for a whole term


@dataclass(frozen=True)
class PageAddress:
    """Describe where browsers reach the class."""

    url: str
    fingerprint: str | None  # of the certificate, if it is self-signed


@contextlib.asynccontextmanager
async def listening(classroom: Classroom) -> AsyncIterator[PageAddress]:
    """Serve the page on --web-host (or else --host) until the block ends, and yield its address.

    On any address but loopback, the page is always HTTPS.
    """
    settings = classroom.settings
    host = settings.web_host or settings.host
    limit = CONNECTIONS_PER_STUDENT * settings.max_students + SPARE_CONNECTIONS
    async with contextlib.AsyncExitStack() as stack:
        port = settings.web_port or 0
        listeners = []
        for family, _, _, _, address in dict.fromkeys(socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)):
            listener = socket.create_server((address[0], port), family=family, backlog=limit)
            stack.enter_context(listener).setblocking(False)
            listeners.append(listener)
            port = listener.getsockname()[1]
        bound = [listener.getsockname()[0] for listener in listeners]
        is_local = all(map(is_loopback, bound))
        # --address is the machine's public name, which does not reach a page that listens on loopback.
        name = host if settings.web_host and is_local else settings.public_name(host, bound[0])
        tls = self_signed_fingerprint = None
        if settings.tls_cert and settings.tls_key:
            tls = load_tls_context(settings.tls_cert, settings.tls_key, settings.data)
        elif not is_local:
            certificate = self_signed_certificate(settings.state, [name, socket.gethostname(), *bound])
            tls, self_signed_fingerprint = (
                load_tls_context(certificate, certificate, settings.data),
                fingerprint(certificate),
            )
        connections = ConnectionLimiter(limit)
        runner = _make_runner(Site(classroom, connections, port, requires_tls=tls is not None).application())
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        assert runner.server is not None
        for listener in listeners:
            stack.callback(start_task(_accept(listener, runner.server, connections, tls)).cancel)
        authority = f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
        yield PageAddress(f"{'https' if tls else 'http'}://{authority}/", self_signed_fingerprint)


def _make_runner(application: web.Application) -> web.AppRunner:
    # aiohttp would write a traceback in the teacher's log for each malformed request.
    silent = logging.getLogger(__name__)
    silent.disabled = True
    return web.AppRunner(
        application,
        logger=silent,
        access_log=None,
        handler_cancellation=True,
        auto_decompress=False,
        keepalive_timeout=KEEP_ALIVE_SECONDS,
        shutdown_timeout=0.5,
    )


async def _accept(
    listener: socket.socket, server: web.Server, connections: ConnectionLimiter, tls: ssl.SSLContext | None
) -> None:
    """Accept connections until cancelled.

    asyncio's own server would hide those that stall in a TLS handshake from the ConnectionLimiter.
    """
    loop = asyncio.get_running_loop()

    async def start_serving(peer: socket.socket) -> None:
        with contextlib.suppress(OSError):  # such as a browser that does not trust the certificate
            # Plain HTTP on a TLS port is let through, to be redirected: students leave out "https://".
            is_encrypted = tls is not None and await _peek_first_byte(peer) == _TLS_HANDSHAKE
            await loop.connect_accepted_socket(server, peer, ssl=tls if is_encrypted else None)

    async with asyncio.TaskGroup() as group:
        while True:
            try:
                peer, _ = await loop.sock_accept(listener)
            except OSError:  # the peer has gone already, or there is no descriptor for it just now
                await asyncio.sleep(0.1)
                continue
            connections.add(peer)
            group.create_task(start_serving(peer))
            await asyncio.sleep(0)  # Let other tasks run during a flood of connections.


async def _peek_first_byte(peer: socket.socket) -> bytes:
    """Wait for the client's first byte, and return it without consuming it. On failure, close the socket."""
    loop = asyncio.get_running_loop()
    readable = asyncio.Event()
    with contextlib.ExitStack() as on_failure:
        on_failure.enter_context(peer)
        loop.add_reader(peer, readable.set)
        try:
            await asyncio.wait_for(readable.wait(), KEEP_ALIVE_SECONDS)
        finally:
            loop.remove_reader(peer)
        first = peer.recv(1, socket.MSG_PEEK)
        on_failure.pop_all()
    return first


def load_tls_context(certificate: Path, key: Path, data: Path | None) -> ssl.SSLContext:
    """Return the server's TLS context. Raise InputError for a key that students could read from `data`."""
    for path in (key, certificate):
        try:
            is_secret = b"PRIVATE KEY" in path.read_bytes() or path == key
        except OSError as error:
            raise InputError(
                f"Cannot read {path}: {error.strerror}. Check its name and permissions."
            ) from None
        if is_secret:
            require_hidden(path, data)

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


def self_signed_certificate(state: Path, names: Iterable[str]) -> Path:
    """Return the path of the server's self-signed certificate, creating it if necessary.

    It is replaced if it expires within RENEWAL_MARGIN. A new certificate lists the host `names`. An existing
    one is kept when the names change, because students have accepted it, and browsers show the same warning
    whichever names it lists.
    """
    path = state / CERTIFICATE_FILE
    now = datetime.datetime.now(datetime.UTC)
    try:
        if not path.exists() or _read_certificate(path).not_valid_after_utc < now + RENEWAL_MARGIN:
            write_secret(path, _generate_certificate(names, now))
    except OSError as error:
        raise InputError(f"Cannot keep {path}: {error.strerror}. Choose another --state.") from None
    except ValueError:
        raise InputError(f"{path} holds no certificate. Restore it, or delete it to get a new one.") from None
    return path


def fingerprint(path: Path) -> str:
    """Return the SHA-256 fingerprint of the certificate in a file, as browsers show it."""
    return _read_certificate(path).fingerprint(hashes.SHA256()).hex(":").upper()


def _read_certificate(path: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(path.read_bytes())


def _generate_certificate(names: Iterable[str], now: datetime.datetime) -> bytes:
    """Make a key and a certificate for these host names and addresses, and return both in PEM."""
    hosts: list[x509.GeneralName] = []
    for name in dict.fromkeys(names):
        try:
            hosts.append(x509.IPAddress(ipaddress.ip_address(name)))
        except ValueError:
            with contextlib.suppress(ValueError):  # Skip what is not a valid host name either.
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
