"""Replacing, naming and listing files over SFTP."""

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

import asyncssh

from tests.tui.classroom.support import SMALL_CLASS, call, with_roster
from tui.classroom.store.folders import MAX_EARLIER_VERSIONS

WHOLE = b"x,y\n" + b"".join(b"%d,%d\n" % (i, i * i) for i in range(100))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = with_roster(tmp_path_factory.mktemp("sftp"), ["Student A"], *SMALL_CLASS, "--quota", "1")
    yield server
    server.stop()


class Folder:
    def __init__(self, sftp):
        self.sftp = sftp

    def put(self, name, content):
        file = call(self.sftp.open, name, "wb")
        call(file.write, content)
        call(file.close)

    def contents(self):
        return {name: self._read(name) for name in call(self.sftp.listdir)}

    def _read(self, name):
        file = call(self.sftp.open, name, "rb")
        content = call(file.read)
        call(file.close)
        return content


@pytest.fixture
def folder(server):
    sftp = call(server.connect("student.a").start_sftp_client)
    yield Folder(sftp)
    for name in call(sftp.listdir):
        call(sftp.remove, name)
    server.cleanup.close()


def test_puts_that_stop_halfway_leave_the_earlier_version(folder):
    revised = WHOLE.replace(b"x,y", b"a,b")
    for content in (WHOLE, revised[:100], revised[:200]):
        folder.put("work.csv", content)
    assert folder.contents() == {"work.csv.earlier-1": WHOLE, "work.csv": revised[:200]}


def test_a_put_that_repeats_or_extends_a_file_keeps_no_copy(folder):
    for content in (WHOLE[:100], WHOLE, WHOLE):
        folder.put("work.csv", content)
    assert folder.contents() == {"work.csv": WHOLE}


def test_only_the_newest_versions_are_kept(folder):
    for version in range(1, MAX_EARLIER_VERSIONS + 4):
        folder.put("a", b"%d" % version)
    earlier = {f"a.earlier-{version}": b"%d" % version for version in range(3, MAX_EARLIER_VERSIONS + 3)}
    assert folder.contents() == earlier | {"a": b"%d" % (MAX_EARLIER_VERSIONS + 3)}


def test_a_put_is_refused_if_the_earlier_version_would_not_fit(folder):
    folder.put("large", 600_000 * b"a")
    with pytest.raises(asyncssh.SFTPFailure, match="no room to keep the earlier large"):
        folder.put("large", 500_000 * b"b")
    assert folder.contents() == {"large": 600_000 * b"a"}


@pytest.mark.parametrize(
    "name",
    [
        "Screenshot 2027-01-02 at 9.41.00\u202fAM.png",
        "week\u00a03.csv",
        "課題\u3000一.csv",
        "داده\u200cها.csv",
        "\U0001f469\u200d\U0001f4bb.txt",
        "\u200f\u2068נתונים\u2069.csv",
    ],
)
def test_names_that_other_systems_write_are_accepted(folder, name):
    folder.put(name, WHOLE)
    assert folder.contents() == {name: WHOLE}


@pytest.mark.parametrize("name", ["a\x1b[2J.csv", "a\nb.csv", "a\x9b.csv", "report\u202efdp.exe"])
def test_names_that_would_command_a_terminal_or_hide_their_ending_are_refused(folder, name):
    with pytest.raises(asyncssh.SFTPFailure, match="cannot name a file"):
        folder.put(name, WHOLE)


def test_a_listing_has_the_columns_of_ls(folder):
    folder.put("work.csv", WHOLE)
    (entry,) = call(folder.sftp.readdir)
    assert entry.longname.split()[:5] == ["-rw-------", "1", "student", "class", str(len(WHOLE))]
