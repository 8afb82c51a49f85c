"""The installed command in a real pseudo-terminal."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pexpect = pytest.importorskip("pexpect")
pyte = pytest.importorskip("pyte")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")

COMMAND = os.environ.get("EIGENLAB_COMMAND") or str(Path(sys.executable).with_name("eigenlab"))
RESTORED = b"\x1b[?1049l"  # leaves the alternate screen


def restore_signals():
    """Undo what a child inherits when the tests run as a background job, or under nohup."""
    for signum in (signal.SIGINT, signal.SIGHUP):
        signal.signal(signum, signal.SIG_DFL)


class Terminal:
    def __init__(self, words, folder, **variables):
        clean = {
            k: v
            for k, v in os.environ.items()
            if k not in ("NO_COLOR", "COLORTERM", "TMUX", "COLUMNS", "LINES")
        }
        environment = {**clean, "TERM": "xterm-256color", "LANG": "C.UTF-8", **variables}
        self.child = pexpect.spawn(
            words[0], words[1:], cwd=folder, env=environment, dimensions=(24, 80), preexec_fn=restore_signals
        )
        self.screen, self.raw = pyte.Screen(80, 24), b""
        self.stream = pyte.ByteStream(self.screen)

    def wait_for(self, text):
        deadline = time.monotonic() + 60
        while text not in "\n".join(self.screen.display):
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            try:
                chunk = self.child.read_nonblocking(65536, 0.1)
            except pexpect.TIMEOUT:
                continue
            self.raw += chunk
            self.stream.feed(chunk)

    def end(self):
        self.child.expect(pexpect.EOF, timeout=60)
        self.raw += self.child.before
        self.child.close()
        assert b"Traceback" not in self.raw
        return self.child.exitstatus


@pytest.fixture
def terminal(tmp_path):
    opened = []

    def start(*words, command=COMMAND, **variables):
        opened.append(Terminal([command, *words], tmp_path, **variables))
        return opened[-1]

    yield start
    for one in opened:
        one.child.close(force=True)


@pytest.mark.parametrize("leave", ["q", "\x03", "\x11", signal.SIGTERM])
def test_it_opens_answers_and_restores_the_terminal(terminal, tmp_path, leave):
    (tmp_path / "engine.py").write_text("raise SystemExit('a file of the user has shadowed the package')")
    app = terminal()
    app.wait_for("Test error is lowest at 9 neighbours")
    app.child.send(b"\xff\x1b[C")  # a byte that is not UTF-8, then the right arrow
    app.wait_for("noise 0.64")
    app.child.send(leave) if isinstance(leave, str) else app.child.kill(leave)
    assert app.end() == 0
    assert RESTORED in app.raw


def test_keys_typed_ahead_land_in_the_field(terminal):
    app = terminal()
    app.wait_for("Test error")
    app.child.send("\x1b[B\r123\r")
    app.wait_for("points n           123")


@pytest.mark.parametrize("variables", [{"NO_COLOR": "1"}, {"TERM": "xterm"}])
def test_a_terminal_with_few_colours_gets_distinct_shapes(terminal, variables):
    app = terminal(**variables)
    app.wait_for("─▲ bias²")
    assert b"38;5;" not in app.raw
    assert b"38;2;" not in app.raw
    assert (b"[32" in app.raw) == ("TERM" in variables)


def test_data_on_standard_input_leaves_the_keys_working(terminal):
    app = terminal("-c", f"echo 'ann bob' | {COMMAND} spectrum - --view graph", command="sh")
    app.wait_for("bob")
    app.child.send("q")
    assert app.end() == 0


def test_a_long_run_shows_progress_and_ends_quietly_on_ctrl_c(terminal):
    run = terminal("run", "tradeoff", "--model=kernel", "--design=random", "--n=200", "--trials=10000")
    run.wait_for("% fitting training sets")
    run.child.sendintr()
    assert run.end() == 130


def test_a_closed_pipe_ends_quietly(tmp_path):
    line = f"{COMMAND} run spectrum path --n 100000 --format csv | head -n 1"
    done = subprocess.run(line, shell=True, capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout.startswith("eigenvalue,multiplicity")
    assert "rror" not in done.stderr


def test_the_shipped_lessons_are_installed(tmp_path):
    done = subprocess.run([COMMAND, "run", "bias-variance"], capture_output=True, text=True, cwd=tmp_path)
    assert "step 1 of" in done.stdout


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_inside_tmux(terminal):
    app = terminal("-u", "-S", "socket", "-f", os.devnull, "new-session", COMMAND, command="tmux")
    app.wait_for("Test error is lowest")
    app.child.send("]")
    app.wait_for("Errors of")
    app.child.send("q")
    assert app.end() == 0
