"""The page, used as a student uses it."""

import contextlib
import json
import re
import socket
import threading

import pytest

from tests.browser.conftest import HOST
from tests.tui.classroom.support import CHART, PASSWORD, TABLE, Server, furnished, until

NOISE = r"noise σ +{}\b"


class Network:
    """Passes a port of loopback on to another, and can be unplugged."""

    def __init__(self, port):
        self.is_up = True
        self._target = port
        self._ends = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            near, _ = self._listener.accept()
            if not self.is_up:
                near.close()
                continue
            far = socket.create_connection(("127.0.0.1", self._target))
            self._ends += [near, far]
            for pair in ((near, far), (far, near)):
                threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if self.is_up:  # a dead network tells neither end
                    target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def restore(self):
        """Come back, without the connections that have lost data."""
        for end in self._ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self.is_up = True


def test_a_laptop_logs_in_draws_braille_resizes_reloads_and_logs_out(visit, server):
    student = visit()
    page = student.page
    page.goto(student.url)
    student.says("not encrypted")
    student.log_in("Student A", "wrong")
    student.says("Wrong name or password")
    student.log_in("Student A")
    student.shows(CHART)
    assert page.evaluate("document.cookie") == ""

    # Ask the browser which fonts it really drew a row of the chart with.
    tools = page.context.new_cdp_session(page)
    tools.send("DOM.enable")
    tools.send("CSS.enable")
    page.wait_for_function("() => /[⠁-⣿]/.test(document.querySelector('.xterm-rows').textContent)")
    page.evaluate("""() => {
        const rows = document.querySelector(".xterm-rows");
        const sample = Object.assign(document.createElement("span"), { id: "sample", textContent: "⣿⠁" });
        rows.append(sample);
        return sample.offsetWidth;
    }""")
    root = tools.send("DOM.getDocument")["root"]["nodeId"]
    sample = tools.send("DOM.querySelector", {"nodeId": root, "selector": "#sample"})
    (font,) = tools.send("CSS.getPlatformFontsForNode", sample)["fonts"]
    assert (font["familyName"], font["isCustomFont"]) == ("DejaVu Sans", True)

    page.keyboard.press("ArrowRight")
    student.shows(NOISE.format(r"0\.8"))
    wide = student.terminal("terminal.size")
    page.set_viewport_size({"width": 900, "height": 600})
    until(lambda: student.terminal("terminal.size")["width"] < wide["width"])
    student.shows(r"\? explain.*$")
    screen = page.locator(".xterm-screen").bounding_box()
    assert screen["x"] + screen["width"] <= 900
    assert screen["y"] + screen["height"] <= 600

    apps = server.students()
    page.reload()
    student.shows(NOISE.format(r"0\.8"))
    assert server.students() == apps
    page.mouse.click(*student.point_at("along x"))
    student.hides(CHART)
    page.keyboard.press("c")
    student.shows("in your own eigenlab")
    page.keyboard.press("c")
    student.hides("in your own eigenlab")

    student.button("Log out").click()
    student.says("You have logged out")
    assert student.text.strip() == ""
    page.get_by_label("Your name").press("ControlOrMeta+v")
    assert page.get_by_label("Your name").input_value().startswith("eigenlab tradeoff --sigma 0.8")
    page.reload()
    student.says("Join the class")


def test_a_second_tab_takes_the_app_and_quitting_says_so(visit):
    first = visit().join("Student B")
    first.page.keyboard.press("Control+c")
    first.page.keyboard.press("ArrowRight")
    first.shows(NOISE.format(r"0\.8"))
    second = visit(beside=first)
    second.page.goto(second.url)
    second.shows(NOISE.format(r"0\.8"))
    first.says("open in another tab")
    first.button("Use it here").click()
    second.says("open in another tab")
    first.shows(NOISE.format(r"0\.8"))
    first.page.keyboard.press("q")
    first.says("You have left the app")
    first.button("Open the app again").click()
    first.shows(NOISE.format(r"0\.7"))


def test_a_tab_left_open_forgets_its_student_at_a_logout_in_another(visit):
    left_open = visit().join("Student G")
    second = visit(beside=left_open)
    second.page.goto(second.url)
    left_open.says("open in another tab")
    second.button("Log out").click()
    left_open.says("Join the class")
    second.log_in("Student H")
    second.shows(CHART)
    upload = (
        "import('./static/common.js').then(m => m.fetchJson('PUT', m.loginUrl('file', {name: 'a'}), 'a'))"
    )
    assert left_open.page.evaluate(f"{upload}.catch(error => error.status)") == 401


def test_a_browser_that_refuses_the_websocket_gets_the_same_app(visit):
    student = visit()
    student.page.add_init_script(
        "WebSocket = class { static OPEN = 1; constructor() { setTimeout(() => this.onclose()) } close() {} }"
    )
    student.join("Student G").page.keyboard.type("\n0.125\n")
    student.shows(NOISE.format(r"0\.125"))
    student.page.reload()
    student.shows(NOISE.format(r"0\.125"))
    student.button("Log out").click()
    student.says("You have logged out")


def test_the_app_carries_on_after_the_network_was_silently_lost(visit, server):
    network = Network(server.web_port)
    student = visit()
    student.url = f"http://{HOST}:{network.port}/"
    student.join("Student C").page.keyboard.press("ArrowRight")
    student.shows(NOISE.format(r"0\.8"))
    network.is_up = False
    student.says("Trying again")
    network.restore()
    student.page.get_by_text("Trying again").wait_for(state="hidden")
    student.page.keyboard.press("ArrowRight")
    student.shows(NOISE.format(r"0\.9"))
    assert server.log.count('joined "Student C"') == 1


@pytest.mark.parametrize(("device", "name"), [("tablet", "Student D"), ("phone", "Student E")])
def test_a_touch_screen_steps_types_taps_swipes_and_reaches_any_key(visit, device, name):
    student = visit(device).join(name)
    page = student.page
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    student.button("→").tap()
    student.shows(NOISE.format(r"0\.8"))

    student.button("enter").tap()
    student.button("3").tap()
    student.shows("σ: 3")
    student.button("del").tap()
    student.button("abc").tap()
    field = page.get_by_label("Text for the app")
    field.fill("0.39")  # as a phone's keyboard does, with no keys
    field.fill("0.25")
    field.press("Enter")
    student.shows(NOISE.format(r"0\.25"))
    field.wait_for(state="hidden")

    student.button("more").tap()
    page.get_by_role("button", name="Undo the last change").tap()
    student.shows(NOISE.format(r"0\.8"))

    page.set_viewport_size({"width": page.viewport_size["width"], "height": 360})
    until(lambda: student.terminal("terminal.size")["height"] < 30)
    student.shows(CHART)
    student.button("?").tap()
    student.shows("↑↓ scroll")
    before = student.text
    touch = page.context.new_cdp_session(page)
    x = page.viewport_size["width"] / 2
    for kind, y in [("touchStart", 200), *(("touchMove", y) for y in range(190, 90, -10))]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    until(lambda: student.text != before)
    assert "↑↓ scroll" in student.text
    student.button("esc").tap()
    student.hides("↑↓ scroll")

    page.touchscreen.tap(*student.point_at("spectrum"))
    student.hides("noise σ")


def test_a_table_is_uploaded_and_opened_and_a_report_is_saved_and_downloaded(visit):
    student = visit().join("Student F")
    page = student.page
    page.on("dialog", lambda dialog: dialog.accept())
    student.button("Files").click()
    contents = {"<b>mine.csv": TABLE.encode(), "huge.csv": bytes(5_000_001), "houses.csv": b"x"}
    with page.expect_file_chooser() as chooser:
        student.button("Upload files").click()
    chooser.value.set_files([{"name": n, "mimeType": "text/csv", "buffer": b} for n, b in contents.items()])
    student.says("Uploaded <b>mine.csv")
    student.says("Not uploaded: huge.csv. It is larger than your folder's 5 MB")
    student.says("The class has a file named houses.csv")
    refusals = page.locator("#outcomes li").evaluate_all("items => items.map(item => item.className)")
    assert refusals == ["refused", "refused", ""]
    student.button("Close").click()
    page.wait_for_function("() => document.activeElement.matches('.xterm-helper-textarea')")

    page.keyboard.type("s")
    student.shows("Enter accepts")
    page.keyboard.type("mine.html\n")
    student.shows("Saved mine.html. Download it from Files")
    student.button("Files").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="mine.html").click()
    assert download.value.suggested_filename == "mine.html"
    assert CHART in download.value.path().read_text("utf-8")
    page.get_by_role("listitem").filter(has_text="mine.html").get_by_text("Delete").click()
    student.says("Deleted mine.html")
    student.button("Close").click()
    page.wait_for_function("() => document.activeElement.matches('.xterm-helper-textarea')")
    page.keyboard.type("3o")
    page.mouse.click(*student.point_at("A file…"))
    page.mouse.click(*student.point_at("<b>mine.csv"))
    student.shows("Target: price")


def test_a_full_class_idleness_no_roster_a_stop_and_a_restart_are_each_explained(visit, tmp_path):
    flags = *furnished(tmp_path), "--max-students", "1", "--idle-minutes", "0.25"
    server = Server(tmp_path, *flags, "--web-port", "0")
    try:
        server.logged("ready")
        server.passwords = {"student": PASSWORD}
        late = visit(server=server)
        late.page.goto(late.url)
        first = visit(server=server).join("student")
        late.log_in("student")
        late.says("the class is full")
        late.button("Files").click()
        late.says("This class has no roster")
        late.button("Close").click()
        first.says("You were idle")
        late.button("Open the app again").click()
        late.shows(CHART)
        port = str(server.web_port)
        server.stop()
        late.says("The class server has been stopped")
        late.button("Open the app again").click()
        late.says("cannot be reached")
        server = Server(tmp_path, *flags, "--web-port", port)
        late.button("Open the app again").click()
        late.says("Log in again")
    finally:
        server.stop()


def test_the_last_output_of_a_failed_app_is_shown(visit):
    def fail(route):
        route.send(b"eigenlab: <b>Something</b> went wrong.\r\n")
        route.send(json.dumps(["end", {"cause": "fault", "message": "The app has ended with an error."}]))

    student = visit()
    student.page.route_web_socket(re.compile("/socket"), fail)
    student.page.goto(student.url)
    student.log_in("Student G")
    student.says("ended with an error. eigenlab: <b>Something</b> went wrong.")
