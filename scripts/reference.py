"""Write the Python reference, in docs/python, from the docstrings of the public names.

The docstrings follow numpy's layout. A class lists its public methods under "Methods", an indented paragraph
is a formula, and a path that starts with docs/ becomes a link.
"""

import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any, get_type_hints

PACKAGES = {
    "engine": "engine: regression from Python",
    "graphs": "graphs: spectra from Python",
    "tui": "tui: the labs from Python",
}
_INTERNAL_ARGUMENTS = ("self", "limits", "monitor")
_SECTION = re.compile(r"^([A-Z][a-z]+)\n-{3,}\n", re.M)
_ENTRY = re.compile(r"^(\S.*)\n?((?:(?: .*)?\n?)*)", re.M)


def reference_page(package: str) -> str:
    """Return the Markdown reference page of a package."""
    module = importlib.import_module(package)
    named = public_objects(package)
    parts = [
        f"<!-- `make manual` writes this page from the docstrings in {package}/. Edit those. -->",
        f"# {PACKAGES[package]}",
        *_body(module),
        f"The examples below follow `import numpy as np` and `from {package} import *`. "
        "`help()` shows the same text.",
    ]
    if len(named) > 2:
        rows = (f"| [`{name}`](#{name.lower()}) | {_summary(each)} |" for name, each in named.items())
        parts.append("\n".join(["| name | what it does |", "|---|---|", *rows]))
    for name, each in named.items():
        parts.append(f"## {name}")
        if inspect.isfunction(each) or "Parameters" in sections(each):
            parts.append(f"```text\n{_signature(f'{package}.{name}', each)}\n```")
        parts += _body(each, linked=list(named))
    return "\n\n".join(parts) + "\n"


def public_objects(package: str) -> dict[str, Any]:
    """Return the package's public objects by name, each function followed by its result's class."""
    module = importlib.import_module(package)
    named = {}
    for name in module.__all__:
        named[name] = each = getattr(module, name)
        returned = get_type_hints(each).get("return") if inspect.isfunction(each) else None
        is_ours = inspect.isclass(returned) and returned.__module__.startswith(f"{package}.")
        if is_ours and returned.__name__ not in module.__all__:
            named[returned.__name__] = returned
    return named


def sections(thing: Any) -> dict[str, str]:
    """Return a docstring's sections by heading. The text before the first heading has the key ""."""
    opening, *rest = _SECTION.split(inspect.getdoc(thing) or "")
    return {
        heading: text.strip("\n")
        for heading, text in zip(["", *rest[::2]], [opening, *rest[1::2]], strict=True)
    }


def entries(section: str) -> Iterator[tuple[list[str], str, str]]:
    """Yield the names, the type and the description of each entry of a section such as Parameters."""
    for head, description in _ENTRY.findall(section):
        names, _, kind = head.partition(" : ")
        yield names.split(", "), kind, " ".join(description.split())


def arguments(thing: Any) -> list[inspect.Parameter]:
    """Return the arguments of a function or class that users may pass."""
    return [
        each for each in inspect.signature(thing).parameters.values() if each.name not in _INTERNAL_ARGUMENTS
    ]


def _summary(thing: Any) -> str:
    """Return the first paragraph of an object's docstring, on one line."""
    return " ".join(sections(thing)[""].split("\n\n")[0].split())


def _signature(name: str, thing: Any) -> str:
    """Return a function's or class's signature without annotations, wrapped to 100 columns."""
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in arguments(thing)])
    unbroken = re.sub(r", (?=[^()]*\),)", ",\0", str(bare))  # keeps a tuple on one line
    return textwrap.fill(name + unbroken, 100, subsequent_indent="    ").replace("\0", " ").replace("'", '"')


def _body(thing: Any, linked: list[str] | None = None) -> Iterator[str]:
    """Yield the blocks of Markdown for a docstring. A returned class among `linked` becomes a link."""
    for heading, text in sorted(sections(thing).items(), key=lambda section: section[0] == "Methods"):
        if not heading:
            yield from _prose(text)
        elif heading == "Examples":
            yield f"```pycon\n{text}\n```"
        elif heading == "Returns":
            (names, _, description), *_ = entries(text)
            kind = ", ".join(names)
            shown = f"[`{kind}`](#{kind.lower()})" if kind in (linked or ()) else f"`{kind}`"
            yield f"**Returns** {shown}. {_with_links(description)}".strip()
        elif heading == "Methods":
            for name in text.split(", "):
                method = getattr(thing, name)
                yield f"### `{_signature(name, method)}`"
                yield from _body(method)
        else:
            rows = [f"| {heading.lower().removesuffix('s')} | type | meaning |", "|---|---|---|"]
            for names, kind, description in entries(text):
                meaning = _with_links(description).replace("|", "\\|")
                rows.append(f"| {', '.join(f'`{name}`' for name in names)} | {kind} | {meaning} |")
            yield "\n".join(rows)


def _prose(text: str) -> Iterator[str]:
    """Yield each paragraph as Markdown, with indented paragraphs as text blocks."""
    for paragraph in text.split("\n\n"):
        yield (
            f"```text\n{textwrap.dedent(paragraph)}\n```"
            if paragraph.startswith(" ")
            else _with_links(paragraph)
        )


def _with_links(text: str) -> str:
    """Turn each path that starts with docs/ into a Markdown link."""
    return re.sub(r"docs/([\w/-]+\.md)", r"[\1](../\1)", text)
