"""HTTPS past loopback, and the manual's proxy. Every listener here is on loopback."""

import hashlib
import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

from tests.tui.classroom.support import CHART, PATIENCE, SMALL_CLASS, until, with_roster
from tests.tui.classroom.web.support import Browser, write_certificate

AS_ON_A_NETWORK = (
    "import tui.classroom.web.listener as listener; listener.is_loopback = lambda address: False"
)
MANUAL = Path(__file__).parents[4] / "docs" / "reference" / "browser.md"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def test_beyond_loopback_the_page_is_https_with_the_certificate_that_the_banner_names(tmp_path):
    server = with_roster(tmp_path, ["Student A"], *SMALL_CLASS, "--web-port", "0", setup=AS_ON_A_NETWORK)
    try:
        served = ssl.get_server_certificate(("127.0.0.1", server.web_port))
        digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(served)).digest()
        assert server.logged(r"Certificate: (\S+)")[1] == digest.hex(":").upper()
        assert "each browser first warns" in server.log
        assert Browser(server, ssl.create_default_context(cadata=served)).log_in("Student A").names() == []
        plain = Browser(server).ask("GET", "/")
        assert (plain.status, plain.getheader("Location")) == (303, f"https://127.0.0.1:{server.web_port}/")
    finally:
        server.stop()


@pytest.mark.skipif(NGINX is None, reason="needs nginx")
def test_the_manuals_nginx_passes_the_login_the_app_and_a_large_upload(tmp_path):
    flags = "--web-host", "127.0.0.1", "--web-port", "0"
    server = with_roster(tmp_path, ["Student A"], *SMALL_CLASS, *flags)
    certificate, _ = write_certificate(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    block = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    block = block.replace("listen 8443", f"listen 127.0.0.1:{port}").replace(":8080", f":{server.web_port}")
    block = block.replace("/etc/ssl/lab/fullchain", "cert").replace("/etc/ssl/lab/privkey", "key")
    folders = "".join(
        f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {folders} {block} }}"
    )
    proxy = subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
    try:
        until(lambda: (tmp_path / "nginx.pid").exists() or proxy.poll() is not None)
        browser = Browser(server, ssl.create_default_context(cafile=certificate), port).log_in("Student A")
        assert "Secure" in browser.set_cookie
        content = bytes(range(256)) * 20_000
        assert browser.file("PUT", "large.bin", content).status == 204
        assert browser.file("GET", "large.bin").body == content
        browser.tab().shows(CHART)
    finally:
        server.stop()
        proxy.terminate()
        proxy.wait(PATIENCE)
