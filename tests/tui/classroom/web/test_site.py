"""The web server, at the level of HTTP. tests/browser tests the page itself."""

import contextlib
import gzip
import json
import re
import socket
import ssl
from pathlib import Path

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

import aiohttp

from tests.tui.classroom.support import (
    CHART,
    PASSWORD,
    PATIENCE,
    RIGHT,
    SMALL_CLASS,
    TABLE,
    Server,
    call,
    furnished,
    needs_proc,
    processes,
    teacher,
    until,
    with_roster,
)
from tests.tui.classroom.web.support import Browser, write_certificate
from tui.classroom.server.classroom import MAX_LOGINS_PER_STUDENT
from tui.classroom.store.folders import MAX_UPLOADS
from tui.classroom.web.listener import CONNECTIONS_PER_STUDENT, SPARE_CONNECTIONS
from tui.classroom.web.site import SOCKET_BURST
from tui.classroom.web.tab import MESSAGE_BURST

NAMES = ["Zoë O'Test", *(f"s{number}" for number in range(1, 13))]
PLACES = 2
NOISE = r"noise σ +{}\b"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    flags = "--web-port", "0", "--quota", "1", "--max-students", str(PLACES)
    setup = "import tui.classroom.server.authentication as t; t.FAILURE_DELAY_SECONDS = 0.05"
    server = with_roster(tmp_path_factory.mktemp("web"), NAMES, *flags, setup=setup)
    server.logged("ready")
    yield server
    server.stop()


def test_the_page_and_all_its_assets_come_from_the_server(server):
    browser = Browser(server)
    page = browser.ask("GET", "/", Origin=None)
    assert "default-src 'none'" in page.getheader("Content-Security-Policy")
    assert "frame-ancestors 'none'" in page.getheader("Content-Security-Policy")
    wanted = set(re.findall(r'"static/([^"]+)"', page.body.decode()))
    fetched = set()
    while wanted - fetched:
        name = (wanted - fetched).pop()
        fetched.add(name)
        response = browser.ask("GET", f"/static/{name}", **{"Accept-Encoding": "gzip"})
        assert response.status == 200, name
        text = gzip.decompress(response.body).decode(errors="replace")
        wanted |= set(re.findall(r'(?:from "\./|url\(")([^"]+)"', text))
        unchanged = browser.ask("GET", f"/static/{name}", **{"If-None-Match": response.getheader("ETag")})
        assert unchanged.status == 304
    assert {"keys.js", "xterm.js", "DejaVuSans.ttf"} < fetched
    assert browser.ask("GET", "/static/../site.py").status == 404


def test_a_password_admits_its_own_student_with_a_cookie_closed_to_scripts_and_other_sites(server):
    own = server.passwords["zoe.otest"]
    browser = Browser(server)
    for name, password in [("s1", own), ("nobody", own), (own, own), ("zoe.otest", "\0")]:
        refusal = browser.send_password(name, password)
        assert (refusal.status, refusal.getheader("Set-Cookie")) == (401, None)
        assert b"Wrong name or password" in refusal.body
    assert browser.ask("POST", "/login", b"\xff\xfe&&==").status == 400
    assert browser.ask("POST", "/login", b"name=" + 10_000 * b"x").status == 413
    browser.log_in(" ZOE OTEST", f"{own.capitalize()} ")
    assert "HttpOnly" in browser.set_cookie
    assert "SameSite=Strict" in browser.set_cookie
    assert json.loads(browser.ask("GET", "/login").body)["name"] == "Zoë O'Test"
    assert own not in server.log
    assert 'refused "s1" from 127.0.0.1 in a browser' in server.log


def test_every_private_route_needs_the_cookie_and_the_same_origin(server):
    browser = Browser(server).log_in("s1")
    browser.file("PUT", "kept.csv", TABLE)
    others = ["http://other.test", f"http://127.0.0.1:{browser.port + 1}", f"{browser.origin}.test", "null"]
    strangers = [
        *({"Origin": other} for other in [*others, "http://[", None]),
        *({"Origin": None, "Referer": f"{other}/"} for other in others),
        {"Origin": None, "Sec-Fetch-Site": "same-site"},
    ]
    routes = "GET /login,POST /logout,GET /socket,GET /stream,POST /stream,"
    routes += "GET /files,GET /file,PUT /file,DELETE /file"
    for method, path in (route.split() for route in routes.split(",")):
        for cookie in (None, f"{browser.cookie}x"):
            assert browser.ask(method, f"{path}?name=kept.csv", Cookie=cookie).status == 401
        for headers in strangers:
            assert browser.ask(method, f"{path}?name=kept.csv", **headers).status == 403
    assert browser.send_password("s1", server.passwords["s1"], Origin=others[0]).status == 403
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        browser.tab(Origin=others[1])
    assert browser.file("GET", "kept.csv", Origin=None, Referer=f"{browser.origin}/").body == TABLE.encode()


def test_one_app_goes_from_tab_to_tab_and_ends_with_quitting(server):
    browser = Browser(server).log_in("s2")
    first = browser.tab("page=1")
    first.shows(CHART)
    first.press(f"{RIGHT}\r")
    first.shows("Enter accepts")
    app = server.students()
    first.close()

    reloaded = browser.tab("page=2")
    reloaded.shows("Enter accepts")
    reloaded.shows(NOISE.format(r"0\.8"))
    second = browser.tab("page=3", size=(80, 24))
    assert reloaded.end()[0] == "other tab"
    assert browser.tab("page=2&again=1").end()[0] == "other tab"
    for junk in (
        '["stdin", ""]',
        '["stdin", "\\ud800"]',
        '["resize", {"width": -1, "height": 9}]',
        "[" * 9999,
    ):
        call(second.socket.send_str, junk)
    second.press("\rc")
    second.shows("Open this screen in your own eigenlab")
    assert "ssh" not in second.text
    assert "--sigma 0.8" in second.text
    call(second.socket.send_json, ["resize", {"width": 40, "height": 10**30}])
    second.press("c")
    until(lambda: "40×150".encode() in second.raw)
    assert server.students() == app
    second.press("q")
    assert second.end()[0] == "quit"
    assert browser.tab("page=3&again=1").end()[0] == "quit"


def test_a_full_class_counts_ssh_too_and_a_logout_frees_a_seat(server):
    server.join("s3").shows(CHART)
    leaver = Browser(server).log_in("s4")
    tab = leaver.tab()
    tab.shows(CHART)
    late = Browser(server).log_in("s5")
    assert "the class is full" in late.tab().end()[1]
    assert leaver.ask("POST", "/logout").status == 204
    assert tab.end() == ("logged out", "You have logged out.")
    assert leaver.ask("GET", "/files").status == 401
    server.logged('left "s4" .*: logged out')
    tab = late.tab()
    tab.shows(CHART)

    upload = late.begin_upload("late.csv", 2)
    teacher(
        "class", "codes", "--roster", server.folder / "roster.txt", "--state", server.state, "--reset", "s5"
    )
    assert "has been revoked" in tab.end()[1]
    assert late.ask("GET", "/login").status == 401
    upload.send(b"ab")
    assert upload.getresponse().status == 401


def test_a_new_login_replaces_the_oldest_and_leaves_room_for_ssh(server):
    browsers = [Browser(server).log_in("s6") for _ in range(MAX_LOGINS_PER_STUDENT + 2)]
    statuses = [browser.ask("GET", "/login").status for browser in browsers]
    assert statuses == 10 * [401] + 8 * [200]
    assert server.run("--version", "s6").exit_status == 0


def test_files_are_the_students_own_and_are_only_ever_sent_to_be_saved(server):
    browser = Browser(server).log_in("s7")
    contents = {
        'é "a"; b.html': b"<script>alert(1)</script>",
        "a.csv": 70_000 * b"1\n",
        "a.csv.gz": b"",
        "e": b"",
    }
    for name, content in contents.items():
        assert browser.file("PUT", name, content).status == 204
    for name, content in contents.items():
        response = browser.file("GET", name, **{"Accept-Encoding": "gzip"})
        assert response.body == content
        assert response.getheader("Content-Type") == "application/octet-stream"
        assert re.fullmatch(
            r"attachment; filename\*=UTF-8''[\w.%]+", response.getheader("Content-Disposition")
        )
        assert response.getheader("X-Content-Type-Options") == "nosniff"
        assert "sandbox" in response.getheader("Content-Security-Policy")
    sftp = call(server.connect("s7").start_sftp_client)
    assert sorted(call(sftp.listdir)) == sorted(browser.names()) == sorted(contents)
    classmate = Browser(server).log_in("s8")
    assert classmate.names() == []
    assert classmate.file("GET", "a.csv").status == 404
    for name in ("../../class.sqlite", str(server.state / "host_key"), "", ".", "a\0", "houses.csv"):
        assert [browser.file(method, name).status for method in ("GET", "DELETE", "PUT")] == [404, 404, 400]
    assert browser.file("DELETE", "e").status == 204
    assert "e" not in browser.names()


def test_a_tab_of_an_earlier_login_cannot_act_under_the_next_students_cookie(server):
    browser = Browser(server).log_in("s3")
    earlier = json.loads(browser.ask("GET", "/login").body)["id"]
    browser.ask("POST", "/logout")
    browser.log_in("s4")
    for method, path in [("PUT", "file"), ("GET", "files"), ("GET", "socket"), ("POST", "logout")]:
        assert browser.ask(method, f"/{path}?name=mine.csv&login={earlier}", b"").status == 401
    assert browser.names() == []


def test_an_upload_that_is_too_large_unfinished_or_one_too_many_changes_nothing(server):
    browser = Browser(server).log_in("s9")
    browser.file("PUT", "a.csv", TABLE)
    assert b"quota is 1 MB" in browser.begin_upload("a.csv", 10**12).getresponse().read()
    assert browser.file("PUT", "a.csv", iter([b"of no stated length"])).status == 411
    uploads = [browser.begin_upload("a.csv", 100) for _ in range(MAX_UPLOADS)]
    until(lambda: len(list(server.state.glob("files/s9-*/.upload-*"))) == MAX_UPLOADS)
    assert b"at once" in browser.file("PUT", "b.csv", TABLE).body
    assert Browser(server).log_in("s8").file("PUT", "b.csv", TABLE).status == 204
    for upload in uploads:
        upload.send(b"a part")
        upload.close()
    until(lambda: not list(server.state.glob("files/s9-*/.upload-*")))
    assert browser.names() == ["a.csv"]
    assert browser.file("GET", "a.csv").body == TABLE.encode()


def test_floods_of_messages_sockets_and_connections_leave_the_others_working(server):
    bystander = Browser(server).log_in("s10").tab()
    flooder = Browser(server).log_in("s11")
    tab = flooder.tab("page=1")

    async def flood():
        with contextlib.suppress(ConnectionError):
            for _ in range(5 * MESSAGE_BURST):
                await tab.socket.send_str("[]")

    call(flood)
    server.logged('refused "s11" .*: too many messages')
    with pytest.raises(aiohttp.WSServerHandshakeError, match="429"):
        for _ in range(10 * SOCKET_BURST):
            flooder.tab("page=2&again=1").end()

    limit = CONNECTIONS_PER_STUDENT * PLACES + SPARE_CONNECTIONS
    with contextlib.ExitStack() as stack:
        address = "127.0.0.1", server.web_port
        idle = [stack.enter_context(socket.create_connection(address, PATIENCE)) for _ in range(limit + 5)]
        assert Browser(server).log_in("s12").names() == []
        idle[0].setblocking(False)  # closed already, and not by a time limit
        assert idle[0].recv(1) == b""
        idle[-1].sendall(b"\x16\x03\x01 is no HTTP\r\n\r\n")
        assert b" 400 " in idle[-1].recv(100)
    bystander.press(RIGHT)
    bystander.shows(NOISE.format(r"0\.8"))


@needs_proc
def test_the_process_that_students_are_forked_from_has_no_web_server_in_it(server):
    (fork_server,) = [pid for pid, parent in processes().items() if parent == server.process.pid]
    assert "/aiohttp/" in Path(f"/proc/{server.process.pid}/maps").read_text()
    assert "/aiohttp/" not in Path(f"/proc/{fork_server}/maps").read_text()


def test_a_class_without_a_roster_over_tls_from_joining_to_stopping(tmp_path):
    certificate, key = write_certificate(tmp_path)
    flags = *furnished(tmp_path), "--web-port", "0", "--tls-cert", certificate, "--tls-key", key
    server = Server(
        tmp_path,
        *flags,
        *SMALL_CLASS,
        setup="import tui.classroom.web.browser_app as a; a.RECONNECT_TIMEOUT_SECONDS = 0.1",
    )
    try:
        tls = ssl.create_default_context(cafile=certificate)
        assert Browser(server).send_password("student", PASSWORD).status == 303
        # One name and one address, more often than a student on a roster may log in.
        browsers = [Browser(server, tls).log_in("student") for _ in range(MAX_LOGINS_PER_STUDENT + 1)]
        assert {browser.ask("GET", "/login").status for browser in browsers} == {200}
        browser = Browser(server, tls).log_in("student", "chalk\u00a0and cheese ")  # as SSH would take it
        assert "Secure" in browser.set_cookie
        assert "https://127.0.0.1" in server.log
        assert browser.ask("GET", "/login", Origin=browser.origin.replace("https", "http")).status == 403
        for refusal in (browser.ask("GET", "/files"), browser.file("PUT", "a.csv", TABLE)):
            assert refusal.status == 403
            assert b"no roster" in refusal.body

        tab = browser.tab()
        tab.press(f"{RIGHT}s")
        tab.shows("Nothing can be saved in a class without a roster")
        assert "ssh" not in tab.text
        tab.close()
        server.logged("left .*: the connection was lost")
        assert "lost for too long" in browser.tab("again=1").end()[1]
        tab = browser.tab()
        tab.shows(CHART)
        server.process.terminate()
        assert tab.end() == ("dismissed", "The class server has been stopped. Goodbye.")
        assert server.process.wait(PATIENCE) == 0
    finally:
        server.stop()
