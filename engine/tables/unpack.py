"""A file's bytes: unpacked within the limit, told apart by kind, and turned into text."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.errors import InputError
from engine.limits import Limits

BLOCK = 1 << 22

# Kinds are told by content, since standard input has no suffix and downloads often have a wrong one.
_READABLE = {
    rb"MATLAB 5\.0": "mat",
    rb"\x93NUMPY": "npy",
    rb"\xd0\xcf\x11\xe0": "excel",
}
_AS_CSV = "Save the data as CSV."
_UNREADABLE = {
    rb"MATLAB 7\.3": "a MATLAB 7.3 file, which is not read. In MATLAB, save it again with save(..., '-v7').",
    rb"\x89HDF": f"an HDF5 file. {_AS_CSV}",
    rb"# Created by Octave": "in Octave's own format. In Octave, save it again with save -v7.",
    rb"\x80[\x02-\x05]": f"a Python pickle, which could run code and so is never loaded. {_AS_CSV}",
    rb"%PDF-": f"a PDF document. {_AS_CSV}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture. Give the file that holds the data.",
    rb"PAR1\x15": f"a Parquet file. {_AS_CSV}",
    rb"SQLite format 3": f"an SQLite database. {_AS_CSV}",
    rb"RD[AX][23]\n|X\n\x00\x00": "an R data file. In R, save it with write.csv.",
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x1f\x8b|(?s:.{257})ustar[\x00 ]": (
        "an archive. Unpack it, and give the file inside."
    ),
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)": "a web page. Download the raw file that the page shows.",
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Fetch the data with: git lfs pull",
    rb"(\xef\xbb\xbf)?\s*(\{\s*\"|\[\s*[\[{])": f"JSON. {_AS_CSV}",
    rb"\{\\rtf": "rich text. Save it as plain text.",
}


def require_size(size: int, name: str, limits: Limits) -> None:
    if size > limits.file_bytes:
        raise InputError(
            f"{name} is too large: the limit is {limits.file_bytes:,} bytes, after decompression. "
            "Save a part of it as a smaller file."
        )


def read_file(path: Path, name: str, limits: Limits) -> bytes:
    """A pipe or a device tells no size, so reading also stops at the limit."""
    parts, size = [], 0
    try:
        if path.is_dir():
            raise InputError(f"{name} is a folder. Name a file inside it.")
        require_size(path.stat().st_size, name, limits)
        with path.open("rb") as stream:
            while part := stream.read(BLOCK):
                parts.append(part)
                require_size(size := size + len(part), name, limits)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check its name and permissions.") from None
    return b"".join(parts)


def read_path(file: str | os.PathLike[str], limits: Limits) -> tuple[bytes, str]:
    """Return the bytes of the file that a caller of the library names, and its name for messages."""
    if not isinstance(file, str | os.PathLike) or "\0" in os.fsdecode(file):
        raise InputError(f"Give the path of a file, not {file!r:.40}.", "file")
    name = os.fsdecode(file)
    return read_file(Path(name), name, limits), name


@contextmanager
def damage(name: str, kind: str) -> Iterator[None]:
    """Blame the file for whatever a library's parser raises: none of them lists its exceptions."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} is cut short or damaged, and cannot be read as {kind}. Download or save it again."
        ) from error


def unpack(raw: bytes, name: str, limits: Limits) -> tuple[str, bytes]:
    """The kind of the file (text, excel, mat, npy or npz) and its bytes without gzip."""
    require_size(len(raw), name, limits)
    if raw.startswith(b"\x1f\x8b"):
        parts, size = [], 0
        # The last four bytes state the size. If it is too large, read on only to tell that from damage.
        doomed = int.from_bytes(raw[-4:], "little") > limits.file_bytes
        with damage(name, "gzip"), gzip.open(io.BytesIO(raw)) as stream:
            while part := stream.read(BLOCK):
                parts.append(b"" if doomed else part)
                require_size(size := size + len(part), name, limits)
        raw = b"".join(parts)
    if not raw:
        raise InputError(f"{name} is empty. Check that it was saved or downloaded whole.")
    if raw.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_kind(raw, name, limits), raw
    start = raw[:1024]
    for signature, what in _UNREADABLE.items():
        if re.match(signature, start):
            raise InputError(f"{name} is {what}")
    for signature, kind in _READABLE.items():
        if re.match(signature, start):
            return kind, raw
    return "text", raw


def _zip_kind(raw: bytes, name: str, limits: Limits) -> str:
    with damage(name, "an Excel, NumPy or zip file"), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        members = archive.namelist()
        require_size(sum(member.file_size for member in archive.infolist()), name, limits)
    if "xl/workbook.xml" in members:
        return "excel"
    if members and all(member.endswith(".npy") for member in members):
        return "npz"
    if {"content.xml", "xl/workbook.bin", "word/document.xml"} & set(members):
        raise InputError(f"{name} is an office document of another kind. Save the data as .xlsx or CSV.")
    raise InputError(f"{name} is a zip archive. Unpack it, and give the file inside.")


def count_lines(raw: bytes) -> int:
    return raw.count(b"\n") or raw.count(b"\r")


def decode(raw: bytes, name: str) -> str:
    """The text, with every line ended by \\n but perhaps the last."""
    from charset_normalizer import from_bytes

    # Columns of figures and symbols look like noise to its ranking, which would then prefer
    # Windows text to valid UTF-8 (−1 as âˆ’1). So it only says which encodings fit.
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(raw, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    text = "\0" if match is None else str(match)
    if "\0" in text or len(re.findall("[\x01-\x08\x0e-\x19]", text[:1000])) > 20:
        raise InputError(f"{name} is binary, or text in an unknown encoding. Save the data as CSV in UTF-8.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").removesuffix("\x1a")
