"""Pajek's .net. networkx's reader merges vertices that share a label, and needs every vertex listed."""

import re
from array import array

import numpy as np

from engine.errors import InputError
from engine.limits import Limits
from engine.phrases import counted, quoted
from engine.tables.delimited import text_lines
from graphs.readwrite.arcs import Arcs, require_counts

_VERTEX = re.compile(r'(\d+)(?:\s+(?:"([^"]*)"|(\S+)))?')
_SECTIONS = ("vertices", "edges", "arcs", "edgeslist", "arcslist", "matrix")


def parse(text: str, name: str, limits: Limits, weighted: bool) -> Arcs:
    labels: dict[int, str] = {}
    ends, weights = array("q"), array("d")
    count, section, cell, directed, notes = -1, "", 0, False, []
    listed = linked = False
    for number, line in enumerate(text_lines(text), 1):
        words = line.split()
        if not words or words[0][0] == "%":
            continue
        try:
            if words[0][0] == "*":
                section, cell = words[0][1:].lower(), 0
                if count >= 0 and (section == "vertices" or section not in _SECTIONS):
                    notes.append(f"Read the first network only, up to line {number}.")
                    break
                if section == "vertices":
                    require_counts(count := int(words[1]), 0, name, limits)
                linked |= section in _SECTIONS[1:]
            elif section == "vertices":
                found = _VERTEX.match(line.strip())
                if not found:
                    raise ValueError
                # networkx numbers vertices from 0 or by their own ids.
                labels[int(found[1])], listed = found[2] or found[3] or found[1], True
            elif section == "matrix":
                for place, word in enumerate(words, cell):
                    if float(word):
                        ends.extend((place // count + 1, place % count + 1))
                        weights.append(float(word))
                cell += len(words)
            elif section.endswith("list"):
                for word in words[1:]:
                    ends.extend((int(words[0]), int(word)))
                    weights.append(1)
            else:
                ends.extend((int(words[0]), int(words[1])))
                # A word there starts the drawing's options, such as: c Blue
                weights.append(float(words[2]) if weighted and words[2:] and not _is_option(words[2]) else 1)
            directed |= words[0][0] != "*" and section in ("arcs", "arcslist", "matrix")
        except InputError:
            raise
        except (ValueError, IndexError, ArithmeticError):
            raise InputError(
                f"{name}, line {number}: {quoted(line.strip())} is not valid Pajek here. "
                "Mend the line, or download the file again if it is cut short."
            ) from None
        if len(weights) > limits.edges:
            require_counts(0, len(weights), name, limits)
    if count < 0 or (listed and not linked and len(labels) < count):
        raise InputError(f"{name} is cut short: it stops before its list of edges. Download it again.")
    first = 0 if 0 in labels else 1
    pairs = np.array(ends, np.intp).reshape(-1, 2) - first
    beyond = [*pairs[(pairs < 0) | (pairs >= count)][:1] + first, *(k for k in labels if k - first >= count)]
    if beyond:
        raise InputError(
            f"{name} declares {counted(count, 'vertex', 'vertices')}, but uses the number {beyond[0]}. "
            "Correct the count after *Vertices, and number them from 1."
        )
    names = [labels.get(vertex) or str(vertex) for vertex in range(first, count + first)]
    values = np.array(weights)
    return Arcs(
        names, pairs[:, 0], pairs[:, 1], None if (values == 1).all() else values, directed, notes=notes
    )


def _is_option(word: str) -> bool:
    return word[0].isalpha() and word.lower() not in ("nan", "inf")
