"""Graphs from files. The formats are listed in `graphs.readwrite.formats`."""

from graphs.readwrite.reading import read, read_graph

__all__ = ["read", "read_graph"]
