"""A real Chromium, pointed only at class servers that the tests start on loopback."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.tui.classroom.support import CHART, PATIENCE, until, with_roster

# Under this name the browser treats the page as one on a network: no secure context, and so no clipboard.
HOST = "class.test"
FLAGS = [
    "--disable-gpu",
    "--disable-3d-apis",  # as on a locked-down laptop
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
DEVICES = {
    "laptop": {"viewport": {"width": 1366, "height": 700}},
    "tablet": {"viewport": {"width": 820, "height": 1100}, "has_touch": True, "is_mobile": True},
    "phone": {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True},
}
NAMES = [f"Student {letter}" for letter in "ABCDEFGH"]


class Visitor:
    """One tab, and the terminal in it."""

    def __init__(self, page, server):
        self.page = page
        self.server = server
        self.url = f"http://{HOST}:{server.web_port}/"
        self.faults = []
        self.requested = []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda line: "Security Policy" in line.text and self.faults.append(line.text))
        page.on("request", lambda request: self.requested.append(request.url))

    def log_in(self, name, password=None):
        self.page.get_by_label("Your name").fill(name)
        self.page.get_by_label("Password").fill(password or self.server.passwords[name])
        self.button("Join the class").click()

    def join(self, name):
        self.page.goto(self.url)
        self.log_in(name)
        self.shows(CHART)
        return self

    def button(self, label):
        return self.page.get_by_role("button", name=label, exact=True)

    def terminal(self, expression):
        return self.page.evaluate(f"import('./static/page.js').then(({{terminal}}) => {expression})")

    @property
    def text(self):
        return self.terminal("terminal?.text ?? ''")

    def shows(self, pattern):
        return until(lambda: re.search(pattern, self.text), lambda: f"{pattern} is not in:\n{self.text}")

    def hides(self, pattern):
        until(lambda: not re.search(pattern, self.text), lambda: f"{pattern} is still in:\n{self.text}")

    def says(self, words):
        """Wait for words on the page itself, outside the terminal."""
        expect(self.page.get_by_text(words).filter(visible=True)).to_be_visible(timeout=1000 * PATIENCE)

    def point_at(self, word):
        """The middle of the first cell of a word on the terminal, in the page's pixels."""
        self.shows(re.escape(word))
        lines = self.text.removeprefix("\n").split("\n")
        row = next(number for number, line in enumerate(lines) if word in line)
        box = self.page.locator(".xterm-screen").bounding_box()
        size = self.terminal("terminal.size")
        x = box["x"] + box["width"] * (lines[row].index(word) + 0.5) / size["width"]
        return x, box["y"] + box["height"] * (row + 0.5) / size["height"]


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = with_roster(tmp_path_factory.mktemp("class"), NAMES, "--web-port", "0", "--quota", "5")
    yield server
    server.stop()


@pytest.fixture
def visit(browser, server):
    """Opens a tab: in a browser of its own, or `beside` another tab. No tab may fault or leave the server."""
    visitors = []

    def visit(device="laptop", beside=None, server=server, **options):
        context = beside.page.context if beside else browser.new_context(**DEVICES[device], **options)
        visitors.append(Visitor(context.new_page(), server))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.page.context.close()
    for visitor in visitors:
        assert visitor.faults == []
        assert [url for url in visitor.requested if not url.startswith(visitor.url)] == []
