"""List the named data sets, and download or install them into the user's cache folder."""

import contextlib
import hashlib
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engine.errors import InputError
from engine.limits import Limits
from engine.monitor import UNMONITORED, Monitor

_GITHUB = "https://raw.githubusercontent.com"
_LIMITS = Limits(file_bytes=20_000_000)  # several times the largest of them
_PARTIAL = ".partial-"
# A faithful copy of the energy data, in any format, is kept as this one CSV file.
_ENERGY_CSV = "ENB2012_data.csv"
_ENERGY_CSV_SHA256 = "88fb36f0eb6f0afdab8602f84e67d0d631790a604d7fe9beeb531be97f4ef553"
_ENERGY_COLUMNS = ["X1", "X2", "X3", "X4", "X5", "X6", "X7", "X8", "Y1", "Y2"]
_ENERGY_ROWS = 768


@dataclass(frozen=True)
class DataSet:
    """Describe a named data set: its source, and the checksum that a download must have."""

    name: str
    kind: Literal["table", "graph"]
    title: str
    credit: str
    url: str | None = None  # None if it is installed with eigenlab
    sha256: str | None = None


DATASETS: dict[str, DataSet] = {
    entry.name: entry
    for entry in (
        DataSet(
            "diabetes",
            "table",
            "Progress of diabetes in 442 patients, from 10 measurements",
            "Efron, Hastie, Johnstone and Tibshirani (2004), as shipped with scikit-learn",
        ),
        DataSet(
            "energy",
            "table",
            "Heating and cooling loads of 768 buildings, from 8 measurements",
            "Tsanas and Xifara (2012), UCI Machine Learning Repository, CC BY 4.0",
            "https://archive.ics.uci.edu/ml/machine-learning-databases/00242/ENB2012_data.xlsx",
            "0089fcffc1415e41e2ff63730cca5280efe54fc43d722dfde1b0aaa808e35dc4",
        ),
        DataSet(
            "flights",
            "graph",
            "Airline routes between 3,425 airports",
            "OpenFlights, Open Database License",
            f"{_GITHUB}/jpatokal/openflights/5a0360255a5a2ff2b9f1e9cb199716da68a8a33f/data/routes.dat",
            "bd373706238134f619c624c606dccc74c05c2582a977c489c81de501735f2390",
        ),
        DataSet(
            "arpanet",
            "graph",
            "The 29 sites of the ARPANET in August 1972",
            "Knight and others (2011), Internet Topology Zoo, CC BY 4.0",
            f"{_GITHUB}/mroughan/InternetTopologyZoo/a725bbc4763bf1d0eaea64089ba00c2fe9427fe3"
            "/gml/Arpanet19728.gml",
            "80d475f372e064e4f62a48c88c8e3052940d63b896e28626c257c8412ab48933",
        ),
        DataSet(
            "facebook",
            "graph",
            "Friendships among 4,039 Facebook users",
            "McAuley and Leskovec (2012), Stanford Network Analysis Project",
            "https://snap.stanford.edu/data/facebook_combined.txt.gz",
            "125e84db872eeba443d270c70315c256b0af43a502fcfe51f50621166ad035d7",
        ),
    )
}


def path(name: str) -> Path:
    """Return the path of the named data set's file, whether or not the file exists yet."""
    published = _published_path(name)
    copy = published.with_name(_ENERGY_CSV)
    return copy if name == "energy" and _has_hash(copy, _ENERGY_CSV_SHA256) else published


def _published_path(name: str) -> Path:
    """Return the path at which the data set's original, published file is stored."""
    url = _entry(name).url
    if url is None:
        from importlib.util import find_spec

        # Finding scikit-learn's folder is instant, where importing it takes seconds.
        spec = find_spec("sklearn")
        assert spec is not None
        assert spec.origin is not None
        return Path(spec.origin).parent / "datasets" / "data" / "diabetes_data_raw.csv.gz"
    from platformdirs import user_cache_path

    chosen = os.environ.get("EIGENLAB_CACHE")
    folder = Path(chosen).expanduser() if chosen else user_cache_path("eigenlab", appauthor=False)
    return folder / url.rpartition("/")[2]


def present(name: str) -> bool:
    """Return whether the named data set is on this machine, with the right checksum."""
    file = path(name)
    return file.name == _ENERGY_CSV or _has_hash(file, _entry(name).sha256)


def needs_download(name: object) -> bool:
    """Return whether `name` names a data set that is not on this machine."""
    return isinstance(name, str) and name in DATASETS and not present(name)


def fetch(name: str, monitor: Monitor = UNMONITORED) -> Path:
    """Download the named data set unless it is present, and return the path of its file."""
    entry, target = _entry(name), path(name)
    if entry.url is None or present(name):
        return target
    import pooch

    by_hand = (
        f"With a copy of the file, run: eigenlab data get {name} --from FILE. "
        f"Or try again, or download {entry.url} yourself and save it as {target}"
    )
    with _temporary_folder(name) as folder:
        partial = Path(folder) / "download"
        monitor = monitor.subtask(f"downloading {name}")
        monitor.progress(0)
        try:
            download = pooch.HTTPDownloader(progressbar=_ProgressBar(monitor), chunk_size=1 << 14, timeout=20)
            download(entry.url, str(partial), None)
            if not _has_hash(partial, entry.sha256):
                raise InputError(f"The download of {name} is damaged, or is not the expected file. {by_hand}")
            partial.replace(target)
        except OSError as error:  # the errors of requests are among these
            response = getattr(error, "response", None)
            cause = error.strerror or "there is no connection, or it broke"
            cause = cause if response is None else f"the server answered {response.status_code}"
            raise InputError(f"Cannot download {name}: {cause}. {by_hand}") from None
    return target


def install(name: str, file: str) -> Path:
    """Copy `file` into the cache as the named data set, and return the copy's path.

    It must be the published file, or for the energy data any table of the same numbers.
    """
    from engine.files import read_file  # not at launch

    entry, target = _entry(name), _published_path(name)
    if entry.url is None:
        raise InputError(f"{name} is installed with eigenlab, and needs no file.")
    content = read_file(Path(file).expanduser(), file, _LIMITS)
    if hashlib.sha256(content).hexdigest() != entry.sha256:
        if name != "energy":
            raise InputError(
                f"{file} is not {target.name} as it was published; saving it from another program "
                "changes it. Get an untouched copy, or open this one by itself: eigenlab spectrum FILE"
            )
        content, target = _energy_csv(content, file), target.with_name(_ENERGY_CSV)
    with _temporary_folder(name) as folder:
        partial = Path(folder) / "download"
        try:
            partial.write_bytes(content)
            partial.replace(target)
        except OSError as error:
            raise InputError(f"Cannot keep {name} in {target.parent}: {error.strerror}.") from None
    return target


def _energy_csv(content: bytes, file: str) -> bytes:
    """Return the energy data as CSV, or raise an InputError unless the table holds its published numbers."""
    from engine.files import parse_table  # not at launch

    table = parse_table(content, file, _LIMITS)
    by_name = {column.name.upper(): column.numbers for column in table.columns if column.numbers is not None}
    # Without the published names, the data is the last ten columns: a row index may come first.
    names = _ENERGY_COLUMNS if by_name.keys() >= set(_ENERGY_COLUMNS) else list(by_name)[-10:]
    if len(table) != _ENERGY_ROWS or len(names) != len(_ENERGY_COLUMNS):
        fault = f"it has {len(table):,} rows and {len(names)} columns of numbers, and not 768 and 10"
    else:
        rows = [[f"{round(by_name[name][row], 2):g}" for name in names] for row in range(_ENERGY_ROWS)]
        if rows[30][8] == "6.37":  # the only value with three decimals, which most CSV copies round
            rows[30][8] = "6.366"
        text = "".join(",".join(row) + "\n" for row in [_ENERGY_COLUMNS, *rows]).encode()
        if hashlib.sha256(text).hexdigest() == _ENERGY_CSV_SHA256:
            return text
        fault = "a value differs from the published one, or its rows or columns are in another order"
    raise InputError(
        f"{file} is not a faithful copy of the energy data: {fault}. "
        "Get another copy, or open this one by itself: eigenlab fit FILE"
    )


def _temporary_folder(name: str) -> tempfile.TemporaryDirectory[str]:
    """Create a temporary folder beside the data set's path, so that a finished file can be moved there."""
    folder = path(name).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(folder)
        return tempfile.TemporaryDirectory(prefix=_PARTIAL, dir=folder)
    except OSError as error:
        raise InputError(
            f"Cannot keep {name} in {folder}: {error.strerror}. Set EIGENLAB_CACHE to another folder."
        ) from None


def _entry(name: str) -> DataSet:
    if name not in DATASETS:
        raise InputError(f"There is no data set {name}. Choose from {', '.join(DATASETS)}.")
    return DATASETS[name]


def _has_hash(file: Path, sha256: str | None) -> bool:
    """Return whether the file can be read and has this SHA-256 hash. A hash of None matches any content."""
    from engine.files import read_file  # not at launch

    try:
        raw = read_file(file, file.name, _LIMITS)
    except InputError:
        return False
    return sha256 in (None, hashlib.sha256(raw).hexdigest())


def _remove_abandoned(folder: Path) -> None:
    """Remove what interrupted downloads left over an hour ago. A newer one may still be running."""
    for scratch in folder.glob(_PARTIAL + "*"):
        with contextlib.suppress(OSError):
            if time.time() - scratch.stat().st_mtime > 3600:
                (scratch / "download").unlink(missing_ok=True)
                scratch.rmdir()


class _ProgressBar:
    """Forward a download's progress to a Monitor, through the methods of tqdm that pooch calls."""

    def __init__(self, monitor: Monitor) -> None:
        self.total = 0
        self._done = 0
        self._monitor = monitor

    def update(self, count: int) -> None:
        self._done += count
        if self._done > _LIMITS.file_bytes:
            raise OSError(0, "the server sends far more than the data set")
        self._monitor.progress(min(self._done / self.total, 1) if self.total else 0)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        self._monitor.progress(1)
