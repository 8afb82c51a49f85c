"""`python -m benchmarks [PART ...]` prints Markdown tables. Run it on an otherwise idle machine."""

import importlib
import os
import platform
import sys

import numpy as np
from threadpoolctl import threadpool_info

PARTS = (
    "growth",
    "regression",
    "landmarks",
    "spectra",
    "clustering",
    "screen",
    "classroom",
)  # growth first, while this process is small

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        raise SystemExit(f"No such part: {', '.join(unknown)}. Choose from: {', '.join(PARTS)}.")
    blas = [
        f"{pool['internal_api']} {pool.get('architecture', '')}, {pool['num_threads']} threads"
        for pool in threadpool_info()
    ]
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, numpy "
        f"{np.__version__}",
        *blas,
        sep=", ",
    )
    for part in sys.argv[1:] or PARTS:
        importlib.import_module(f"benchmarks.{part}").main()
