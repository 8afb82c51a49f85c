"""Regenerate parts of the manual: `make manual`, or `python -m scripts.manual PAGE...`."""

import sys
from pathlib import Path

from scripts.examples import with_outputs
from scripts.parameters import with_parameter_tables
from scripts.reference import PACKAGES, reference_page

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        old = page.read_text("utf-8")
        is_reference = page.parent.name == "python" and page.stem in PACKAGES
        new = reference_page(page.stem) if is_reference else with_parameter_tables(with_outputs(old))
        if new != old:
            page.write_text(new, "utf-8")
            print(f"rewrote {page.relative_to(ROOT)}")
