"""A client that makes the requests of the page, for the tests that need no real browser."""

import asyncio
import datetime
import http.client
import ipaddress
import json
from urllib.parse import urlencode

import aiohttp
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.tui.classroom.support import PASSWORD, PATIENCE, Screen, call, until


class Browser:
    def __init__(self, server, tls=None, port=None):
        self.server = server
        self.tls = tls
        self.port = port or server.web_port
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.cookie = ""

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def headers(self, **others):
        headers = {"Origin": self.origin, "Cookie": self.cookie} | others
        return {name: value for name, value in headers.items() if value}

    def ask(self, method, path, body=None, **headers):
        """The response, with its `body`. A header that is None is left out."""
        connection = self.connect()
        try:
            connection.request(method, path, body, self.headers(**headers))
            response = connection.getresponse()
            response.body = response.read()
        finally:
            connection.close()
        return response

    def send_password(self, name, password, **headers):
        return self.ask("POST", "/login", urlencode({"name": name, "password": password}), **headers)

    def log_in(self, name, password=None):
        response = self.send_password(name, password or self.server.passwords.get(name, PASSWORD))
        assert response.status == 200, response.body
        self.set_cookie = response.getheader("Set-Cookie")
        self.cookie = self.set_cookie.partition(";")[0]
        self.server.cleanup.callback(self._log_out, self.cookie)
        return self

    def _log_out(self, cookie):
        if self.server.process.poll() is None:
            self.ask("POST", "/logout", Cookie=cookie)

    def file(self, method, name, body=None, **headers):
        return self.ask(method, f"/file?{urlencode({'name': name})}", body, **headers)

    def names(self):
        return [file["name"] for file in json.loads(self.ask("GET", "/files").body)["files"]]

    def begin_upload(self, name, size):
        """A connection on which an upload has been announced, and nothing of it sent."""
        connection = self.connect()
        connection.request("PUT", f"/file?name={name}", None, self.headers(**{"Content-Length": str(size)}))
        self.server.cleanup.callback(connection.close)
        return connection

    def tab(self, query="", size=(100, 30), **headers):
        return Tab(self, f"width={size[0]}&height={size[1]}&{query}", size, self.headers(**headers))


class Tab(Screen):
    """The app, through the page's socket."""

    def __init__(self, browser, query, size, headers):
        super().__init__(size)
        self.messages = []
        client = call(aiohttp.ClientSession)
        browser.server.cleanup.callback(call, client.close)
        url = f"{browser.origin}/socket?{query}"
        self.socket = call(client.ws_connect, url, headers=headers, ssl=browser.tls or True)
        call(self._start_reading)

    def _start_reading(self):
        self._reading = asyncio.create_task(self._read())

    async def _read(self):
        async for message in self.socket:
            if message.type is aiohttp.WSMsgType.BINARY:
                self.raw += message.data
            elif message.type is aiohttp.WSMsgType.TEXT:
                self.messages.append(message.json())

    def press(self, keys):
        call(self.socket.send_json, ["stdin", keys])

    def close(self):
        call(self.socket.close)

    def end(self):
        """The cause and the message with which the server closed the socket."""
        until(self._reading.done)
        kind, farewell = self.messages[-1]
        assert kind == "end"
        return farewell["cause"], farewell["message"]


def write_certificate(folder, passphrase=None):
    """Write a self-signed certificate for 127.0.0.1 and its key, and return their paths."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "class")])
    now = datetime.datetime.now(datetime.UTC)
    day = datetime.timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    lock = serialization.BestAvailableEncryption(passphrase) if passphrase else serialization.NoEncryption()
    folder.mkdir(exist_ok=True)
    (folder / "cert.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key.pem").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, lock))
    return folder / "cert.pem", folder / "key.pem"
