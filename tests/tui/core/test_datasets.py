import gzip
import hashlib
import os
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from engine.errors import InputError
from engine.monitor import Monitor
from engine.tables import prepare
from tui.cli import main
from tui.core import datasets
from tui.core.context import Cancelled, Context
from tui.core.datasets import DATASETS
from tui.core.policy import Policy
from tui.core.sources import load_graph, load_table

ROUTES = b"VX,1,SFO,2,LAX,3,,0,320\nUA,4,SFO,2,BOS,5,,0,737\n" * 2000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.server.body is None:
            return  # the connection closes with no answer
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body) + self.server.withheld))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Point every data set's address at a local server, so that no test can reach a real one."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.body, server.status, server.withheld, server.requests = ROUTES, 200, 0, 0
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("EIGENLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, entry in DATASETS.items():
        if entry.url:
            url = f"http://127.0.0.1:{server.server_port}/{entry.url.rpartition('/')[2]}"
            monkeypatch.setitem(DATASETS, name, replace(entry, url=url))
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def flights(server, monkeypatch):
    entry = replace(DATASETS["flights"], sha256=hashlib.sha256(ROUTES).hexdigest())
    monkeypatch.setitem(DATASETS, "flights", entry)
    return entry


def kept():
    return sorted(os.listdir(datasets.path("flights").parent))


class Reporting(Monitor):
    def __init__(self, report):
        self.progress = lambda fraction, stage="": report(fraction)


def test_a_data_set_downloads_once_with_progress(server, flights):
    seen = []
    assert not datasets.present("flights")
    assert datasets.fetch("flights", Reporting(seen.append)).read_bytes() == ROUTES
    assert seen[0] == 0 < seen[1] < seen[-1] == 1
    assert seen == sorted(seen)
    assert datasets.present("flights")
    datasets.fetch("flights")
    assert (server.requests, kept()) == (1, ["routes.dat"])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"body": None}, "no connection"),
        ({"withheld": 100}, "broke"),
        ({"status": 404}, "404"),
        ({"body": b"<html>Log in</html>"}, "not the expected file"),
    ],
)
def test_a_broken_download_leaves_nothing_and_says_what_to_do(server, flights, fault, cause):
    vars(server).update(fault)
    with pytest.raises(InputError, match=cause) as caught:
        datasets.fetch("flights")
    assert flights.url in str(caught.value)
    assert str(datasets.path("flights")) in str(caught.value)
    assert kept() == []


def test_the_file_has_no_name_until_it_is_whole(flights):
    def cancel(fraction):
        assert not datasets.path("flights").exists()
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        datasets.fetch("flights", Reporting(cancel))
    assert kept() == []


def test_a_wrong_file_and_abandoned_downloads_are_replaced(flights):
    leavings = datasets.path("flights").parent / ".partial-old"
    leavings.mkdir(parents=True)
    (leavings / "download").write_bytes(ROUTES[:99])
    os.utime(leavings, (0, 0))
    datasets.path("flights").write_bytes(ROUTES[:99])
    assert not datasets.present("flights")
    assert datasets.fetch("flights").read_bytes() == ROUTES
    assert kept() == ["routes.dat"]


def test_every_download_is_checked_against_a_hash(server, monkeypatch):
    assert all(len(entry.sha256) == 64 for entry in DATASETS.values() if entry.url)
    server.body = gzip.compress(b"0 1\n1 2\n")
    with pytest.raises(InputError, match="not the expected file"):
        datasets.fetch("facebook")
    entry = replace(DATASETS["facebook"], sha256=hashlib.sha256(server.body).hexdigest())
    monkeypatch.setitem(DATASETS, "facebook", entry)
    assert load_graph("facebook", Context()).value.m == 2


def test_a_cache_that_cannot_be_written(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EIGENLAB_CACHE", str(tmp_path / "file"))
    with pytest.raises(InputError, match="EIGENLAB_CACHE"):
        datasets.fetch("energy")


def test_an_unknown_name():
    with pytest.raises(InputError, match="Choose from diabetes, energy"):
        datasets.fetch("enrgy")


def test_a_guest_reads_what_the_teacher_fetched_and_downloads_nothing(server, flights):
    guest = Context(Policy(guest=True))
    with pytest.raises(InputError, match="Ask the teacher"):
        load_graph("flights", guest)
    assert server.requests == 0
    datasets.fetch("flights")
    loaded = load_graph("flights", guest, airline="VX")
    assert (loaded.value.labels, loaded.credit) == (("LAX", "SFO"), flights.credit)


@pytest.mark.parametrize(
    ("name", "file", "airline", "counts"),
    [
        ("flights", "routes.dat", "VX", (21, 33)),
        ("arpanet", "Arpanet19728.gml", None, (29, 32)),
    ],
)
def test_the_public_graphs_pass_their_checks(server, public_data, name, file, airline, counts):
    server.body = (public_data / "graphs" / file).read_bytes()
    graph = load_graph(name, Context(), airline=airline).value
    assert (graph.n, graph.m) == counts


def test_energy_has_readable_names_and_two_targets(server, public_data):
    server.body = (public_data / "tables/energy/ENB2012_data.xlsx").read_bytes()
    context = Context()
    table = load_table("energy", context).value
    assert prepare(table, limits=context.limits).targets == ("Heating Load", "Cooling Load")
    data = prepare(table, targets=["y2"], drop=["X1"], limits=context.limits)
    assert (data.targets, data.features[0], data.X.shape) == (("Cooling Load",), "Surface Area", (768, 7))


def test_a_copy_of_the_file_takes_the_place_of_a_download(server, flights, tmp_path, capsys):
    copy, changed = tmp_path / "from the teacher.dat", tmp_path / "changed.dat"
    copy.write_bytes(ROUTES)
    changed.write_bytes(ROUTES + b"\n")
    server.status = 404
    assert main(["run", "spectrum", "flights"]) == 2
    assert "eigenlab data get flights --from FILE" in capsys.readouterr().err
    assert main(["data", "get", "flights", "--from", str(copy)]) == 0
    for words, cause in (
        (["flights", "--from", str(changed)], "is not routes.dat as it was published"),
        (["flights", "--from", str(tmp_path / "none")], "Cannot read"),
        (["flights", "energy", "--from", str(copy)], "one data set"),
        (["diabetes", "--from", str(copy)], "needs no file"),
    ):
        assert main(["data", "get", *words]) == 2
        assert cause in capsys.readouterr().err
    assert datasets.present("flights")
    assert (server.requests, kept()) == (1, ["routes.dat"])


@pytest.mark.parametrize(
    "copy",
    ["house_data.mat", "bom_noheader.csv", "longnames_emptyrows.csv", "semicolon_decimalcomma_emptyrows.csv"],
)
def test_a_faithful_copy_gives_the_published_energy_data(public_data, copy):
    folder = public_data / "tables/energy"
    datasets.install("energy", str(folder / copy))
    installed = load_table("energy", Context(Policy(guest=True))).value
    published = load_table(str(folder / "ENB2012_data.xlsx"), Context()).value
    assert [list(one.numbers) for one in installed.columns] == [
        list(one.numbers) for one in published.columns
    ]


@pytest.mark.parametrize(("rows", "cause"), [(767, "it has 767 rows"), (768, "a value differs")])
def test_another_table_is_not_taken_for_the_energy_data(tmp_path, rows, cause):
    (tmp_path / "other.csv").write_text("1,2,3,4,5,6,7,8,9,10.5\n" * rows)
    with pytest.raises(InputError, match=cause):
        datasets.install("energy", str(tmp_path / "other.csv"))
    assert not datasets.present("energy")
