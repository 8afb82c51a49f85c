"""A real class server on loopback, and real clients for it. Nothing of the user's own SSH set-up is read."""

import asyncio
import contextlib
import csv
import io
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from functools import cache

import asyncssh
import pexpect
import pyte
import pytest

from tui import cli

PASSWORD = "chalk and cheese"
PATIENCE = 90
RIGHT, ESCAPE = "\x1b[C", "\x1b"
CHART = "Test error is lowest"
LEAVES_THE_APP = b"\x1b[?1049l"
TABLE = "x,z,price\n" + "".join(f"{i},{i * i % 7},{3 * i + i * i % 5}\n" for i in range(40))
# A kernel sweep that is within the classroom's sizes and still takes several seconds.
SLOW = "fit wide.csv --kernel gaussian --gamma 0.1 0.2 0.3 0.4"

STRICT = "import warnings; warnings.filterwarnings('error', category=DeprecationWarning, module=r'tui\\.')"
SMALL_CLASS = ("--max-students", "9")  # whose server starts without a warm-up

needs_openssh = pytest.mark.skipif(not shutil.which("ssh"), reason="needs the OpenSSH client")
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def until(condition, explain=lambda: "it never happened"):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.02)
    return found


@cache
def _loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def call(function, *arguments, **options):
    """Call something of asyncssh's on its own loop, and wait for the result."""

    async def there():
        result = function(*arguments, **options)
        return await result if hasattr(result, "__await__") else result

    return asyncio.run_coroutine_threadsafe(there(), _loop()).result(PATIENCE)


def processes():
    """Each living process's id and its parent's."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout
    rows = (line.split() for line in listing.splitlines())
    return {int(pid): int(parent) for pid, parent, status in rows if not status.startswith("Z")}


class Server:
    def __init__(self, folder, *flags, setup="", **variables):
        """`setup` is Python to run first, to shorten a time that has no flag."""
        self.folder, self.state, self.log_file = folder, folder / "state", folder / "log"
        self.environment = {
            **{
                name: value
                for name, value in os.environ.items()
                if not name.startswith(("SSH_", "EIGENLAB_"))
            },
            "EIGENLAB_CACHE": str(folder / "cache"),
            "TERM": "xterm-256color",
            "COLUMNS": "",
            "LINES": "",
        }
        program = f"{STRICT}\n{setup}\nimport sys, tui.cli\nsys.exit(tui.cli.main())"
        words = [sys.executable, "-P", "-c", program, "serve", "--port", "0", "--state", self.state, *flags]
        with self.log_file.open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(words, env=self.environment | variables, cwd=folder, **streams)
        self.port = int(self.logged(r"ssh -p (\d+) NAME@")[1])
        self.cleanup = contextlib.ExitStack()
        self.passwords = {}  # by name, in a class with a roster

    @property
    def log(self):
        return self.log_file.read_text()

    @property
    def web_port(self):
        return int(self.logged(r"Browser: +https?://\S+:(\d+)/")[1])

    def logged(self, pattern):
        def search():
            running = self.process.poll() is None
            found = re.search(pattern, self.log)
            assert found or running, self.log
            return found

        return until(search, lambda: f"{pattern} is not in:\n{self.log}")

    def students(self):
        """The ids of the students' processes, each with those of its workers."""
        self.logged(" ready\n")  # until then, the warm-up's own worker would pass for a student
        parents = processes()
        fork_server = [pid for pid, parent in parents.items() if parent == self.process.pid]
        return {
            pid: [worker for worker, owner in parents.items() if owner == pid]
            for pid, parent in parents.items()
            if parent in fork_server
        }

    def clear(self):
        self.cleanup.close()
        until(lambda: not self.students(), lambda: f"left behind: {self.students()}")

    def stop(self):
        self.cleanup.close()
        self.process.terminate()
        self.process.wait(PATIENCE)
        assert not re.search("Traceback| fault: ", self.log), self.log

    def connect(self, name="ada", **options):
        private = dict.fromkeys(
            ("known_hosts", "client_keys", "agent_path", "config", "gss_host", "x509_trusted_certs")
        )
        options = {**private, "password": self.passwords.get(name, PASSWORD), **options}
        connection = call(asyncssh.connect, "127.0.0.1", self.port, username=name, **options)
        self.cleanup.callback(call, connection.abort)
        return connection

    def run(self, command, name="ada", **options):
        options = options if "input" in options else {"stdin": asyncssh.DEVNULL, **options}
        return call(self.connect(name).run, command, **options)

    def join(self, name="ada", size=(100, 30), kind="xterm-256color", connection=None, command=None):
        return Student(connection or self.connect(name), size, kind, command)

    def ssh(self, *flags, name="ada"):
        options = {
            "UserKnownHostsFile": self.folder / "known_hosts",
            "GlobalKnownHostsFile": os.devnull,
            "StrictHostKeyChecking": "accept-new",
            "IdentityAgent": "none",
            "IdentitiesOnly": "yes",
            "IdentityFile": self.folder / "student_key",
            "LogLevel": "ERROR",
        }
        settings = [f"-o{option}={value}" for option, value in options.items()]
        return ["ssh", "-F", os.devnull, *settings, "-p", str(self.port), *flags, f"{name}@127.0.0.1"]

    def terminal(self, *words, size=(100, 30)):
        terminal = Terminal([str(word) for word in words], self.environment, self.folder, size)
        self.cleanup.callback(terminal.child.close, force=True)
        return terminal

    def present(self, *words, size=(100, 30)):
        command = sys.executable, "-P", "-m", "tui", "present", "--state", self.state
        return self.terminal(*command, *words, size=size)


class Screen:
    def __init__(self, size):
        self.screen, self.raw = pyte.Screen(*size), b""
        self._stream, self._fed = pyte.ByteStream(self.screen), 0

    @property
    def text(self):
        fresh = self.raw[self._fed :]
        self._fed += len(fresh)
        self._stream.feed(fresh)
        return "\n".join(self.screen.display)

    def shows(self, pattern):
        return until(lambda: re.search(pattern, self.text), lambda: f"{pattern} is not in:\n{self.text}")

    def hides(self, pattern):
        until(lambda: not re.search(pattern, self.text), lambda: f"{pattern} is still in:\n{self.text}")


class Student(Screen, asyncssh.SSHClientSession):
    """The app, through asyncssh."""

    def __init__(self, connection, size, kind, command=None):
        super().__init__((min(size[0] or 80, 500), min(size[1] or 24, 200)))
        self.connection = connection
        options = {"term_type": kind, "term_size": size, "encoding": None}
        self.channel, _ = call(connection.create_session, lambda: self, command, **options)

    def data_received(self, data, datatype):
        self.raw += data

    def press(self, keys):
        call(self.channel.write, keys if isinstance(keys, bytes) else keys.encode())

    def end(self):
        call(self.channel.wait_closed)
        return self.channel.get_exit_status()


class Terminal(Screen):
    """A program in a pseudo-terminal: OpenSSH, or the presenter."""

    def __init__(self, words, environment, folder, size):
        super().__init__(size)
        self.child = pexpect.spawn(words[0], words[1:], env=environment, cwd=folder, dimensions=size[::-1])
        self._reader = threading.Thread(target=self._read, args=(os.dup(self.child.child_fd),), daemon=True)
        self._reader.start()

    def _read(self, master):
        with contextlib.suppress(OSError), open(master, "rb", buffering=0) as output:
            while data := output.read(65536):
                self.raw += data

    def press(self, keys):
        self.child.send(keys)

    def end(self):
        self._reader.join(PATIENCE)
        until(lambda: not self.child.isalive())
        return self.child.exitstatus


def shown_numbers(text):
    """The tradeoff lab's σ and read-out on a screen, or None unless the read-out's noise is σ squared."""
    sigma = re.search(r"noise σ +([\d.]+)", text)
    readout = re.search(r"\bk (\d+) +test ([\d.]+)(?s:.*?)noise ([\d.]+)", text)
    if sigma and readout and float(readout[3]) == pytest.approx(float(sigma[1]) ** 2, rel=0.01):
        return sigma[1], *readout.groups()
    return None


def furnished(folder):
    """Write a class's files, and return the flags that name them."""
    data = folder / "data"
    (data / "week1").mkdir(parents=True)
    (data / "houses.csv").write_text(TABLE)
    (data / "week1" / "flats.csv").write_text(TABLE)
    rows = (f"{i % 97},{i * i % 89},{i % 13 + i % 97}\n" for i in range(3900))
    (data / "wide.csv").write_text("a,b,y\n" + "".join(rows))
    (folder / "marks.csv").write_text(TABLE.replace("price", "secret_mark"))
    (folder / "password").write_text(f"{PASSWORD}\r\n")
    key = asyncssh.generate_private_key("ssh-ed25519")
    (folder / "student_key").touch(0o600)
    (folder / "student_key").write_bytes(key.export_private_key())
    (folder / "keys").write_bytes(key.export_public_key())
    return "--data", data, "--password-file", folder / "password", "--authorized-keys", folder / "keys"


def teacher(*words):
    """Run one of the teacher's commands, and return the rows of its CSV and its remarks."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        assert cli.main([str(word) for word in words]) == 0, err.getvalue()
    return list(csv.DictReader(io.StringIO(out.getvalue()))), err.getvalue()


def with_roster(folder, names, *flags, **options):
    """A server for these names that offers the files of `furnished`, and knows the passwords."""
    if not (folder / "data").exists():
        furnished(folder)
    roster = folder / "roster.txt"
    roster.write_text("".join(f"{name}\n" for name in names), "utf-8")
    codes, _ = teacher("class", "codes", "--roster", roster, "--state", folder / "state")
    server = Server(folder, "--data", folder / "data", "--roster", roster, *flags, **options)
    server.passwords = {row[column]: row["password"] for row in codes for column in ("student", "login")}
    return server
