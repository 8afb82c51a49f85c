import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data files, which are other people's work and so are not in the repository."""
    folder = os.environ.get("EIGENLAB_TEST_DATA")
    if not folder:
        pytest.skip("EIGENLAB_TEST_DATA is not set")
    return Path(folder).resolve()
