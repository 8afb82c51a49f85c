"""The web server's assets, logins and certificates, and the flags that are refused before it starts."""

import re
import socket
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

from textual._xterm_parser import XTermParser

from engine.errors import InputError
from tests.tui.classroom.web.support import write_certificate
from tui import cli
from tui.app.keys import KEYS
from tui.app.screens.layout import MIN_HEIGHT, MIN_WIDTH
from tui.classroom.identity import Student
from tui.classroom.server import terminal
from tui.classroom.settings import is_loopback
from tui.classroom.web import assets, listener, textual_serve_internals
from tui.classroom.web.listener import load_tls_context
from tui.classroom.web.logins import BrowserLogins


def test_xterm_is_cut_out_of_textual_serves_script(monkeypatch):
    script = textual_serve_internals.xterm_script()
    members = re.search(r"window\.xterm=\{(.*)\}\}\)\(\);$", script)[1]
    loaded = dict(re.findall(r"(\w+):\w+\((\d+)\)\.\1", members))
    assert tuple(loaded) == textual_serve_internals.CLASSES
    assert all(re.search(rf"[,{{]{number}:", script) for number in loaded.values())
    assert "window.onload" not in script
    assert "new WebSocket" not in script
    assert ".xterm-helper-textarea" in textual_serve_internals.xterm_styles()
    monkeypatch.setattr(textual_serve_internals, "_static_file", lambda name: "something else")
    with pytest.raises(InputError, match="this version of textual-serve"):
        textual_serve_internals.xterm_script()


def test_the_keypad_sends_every_key_of_the_app():
    def pressed(text):
        (event,) = XTermParser().feed(text)
        return event.key

    sends = {key["label"]: key["sends"] for key in assets.keypad_keys()}
    assert sends.pop("esc") == "\x1b"  # which the parser reports only after a pause
    for key in KEYS:
        if key.keys and key.keys != "escape":
            assert pressed(sends[key.shown]) in key.keys.split(",")


def test_the_page_knows_the_sizes_that_the_app_can_draw():
    script = (Path(assets.__file__).parent / "static" / "terminal.js").read_text("utf-8")
    assert f"NEEDED = {{ columns: {MIN_WIDTH}, rows: {MIN_HEIGHT} }}" in script
    assert f"LARGEST = {{ columns: {terminal.MAX_COLUMNS}, rows: {terminal.MAX_ROWS} }}" in script


def test_a_login_ends_when_it_is_unused_or_the_oldest_of_too_many(monkeypatch):
    active_logins = set()

    def register_login(student, end):
        active_logins.add(end)
        return end

    settings = SimpleNamespace(idle_minutes=30, max_students=1)
    logins = BrowserLogins(
        SimpleNamespace(settings=settings, register_login=register_login, active_logins=active_logins)
    )
    monkeypatch.setattr("tui.classroom.web.logins.SPARE_LOGINS", 2)
    working = logins.add(Student.unproven("student"), "")
    logins.find(working).app = SimpleNamespace(end_notice=None)
    tokens = [logins.add(Student.unproven("student"), "") for _ in range(3)]
    assert [logins.find(token) is not None for token in (working, *tokens)] == [True, False, True, True]
    for token, minutes in {working: 31, tokens[1]: 31, tokens[2]: 29}.items():
        logins.find(token).last_used -= 60 * minutes
    assert [logins.find(token) is not None for token in (working, *tokens)] == [True, False, False, True]
    assert len(active_logins) == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--web-port 70000", "from 0 to 65535"),
        ("--web-port 2222", "SSH uses port 2222"),
        ("--web-host 127.0.0.1", "Add --web-port"),
        ("--web-port 0 --web-host=", "is empty"),
        ("--web-port 0 --tls-cert a", "go together"),
        ("--tls-cert a --tls-key b", "Add --web-port"),
        ("--web-port 0 --authorized-keys keys", "Add --password-file"),
    ],
)
def test_flags_that_cannot_work_are_refused(flags, cause, tmp_path, capsys):
    assert cli.main(["serve", "--state", str(tmp_path), *flags.split()]) == 2
    assert cause in capsys.readouterr().err


def test_a_port_that_is_taken_is_named(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert cli.main(["serve", "--state", str(tmp_path), "--port", "0", "--web-port", port]) == 2
    assert "another --web-port" in capsys.readouterr().err


def test_a_tls_key_that_is_missing_locked_unmatched_or_visible_to_students_is_refused(tmp_path):
    data = tmp_path.resolve() / "data"
    certificate, key = write_certificate(tmp_path)
    offered_certificate, offered_key = write_certificate(data)
    (data / "both.pem").write_bytes(certificate.read_bytes() + key.read_bytes())
    cases = {
        (certificate, tmp_path / "none.pem"): "Cannot read",
        write_certificate(tmp_path / "locked", b"secret"): "has a passphrase",
        (offered_certificate, key): "of one pair",
        (key, certificate): "of one pair",
        (offered_certificate, offered_key): "inside --data",
        (data / "both.pem", key): "inside --data",
    }
    for files, cause in cases.items():
        with pytest.raises(InputError, match=cause):
            load_tls_context(*files, data)


def test_the_self_signed_certificate_is_private_and_is_kept_until_it_nears_expiry(tmp_path, monkeypatch):
    path = listener.self_signed_certificate(tmp_path, ["läb.example.edu", "10.0.0.7", "::", "not..a name"])
    first = listener.fingerprint(path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert listener.fingerprint(listener.self_signed_certificate(tmp_path, ["another.example.edu"])) == first
    monkeypatch.setattr(listener, "RENEWAL_MARGIN", 2 * listener.LIFETIME)
    assert listener.fingerprint(listener.self_signed_certificate(tmp_path, ["another.example.edu"])) != first
    path.write_text("damaged")
    with pytest.raises(InputError, match="delete it"):
        listener.self_signed_certificate(tmp_path, [])


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "10.0.0.7", "fe80::1"])
def test_an_address_that_a_network_can_reach_is_not_loopback(address):
    assert not is_loopback(address)
