import pkgutil
import subprocess
import sys

import pytest

from engine.files.formats import TABLE_FORMATS
from engine.files.formats.recognition import Format

READERS = [entry.reader for entry in TABLE_FORMATS if isinstance(entry, Format)]


@pytest.mark.parametrize("reader", READERS)
def test_every_reader_exists(reader):
    assert callable(pkgutil.resolve_name(reader))


def test_no_reader_is_imported_before_it_is_used():
    code = "import sys, engine.files; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "engine.files.formats" in loaded
    assert {reader.partition(":")[0] for reader in READERS}.isdisjoint(loaded)
