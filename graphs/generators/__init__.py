"""Graphs that are made by a rule, drawn at random, typed in or edited.

Importing `families` and `random_graphs` fills FAMILIES: each function marked with `@family` enters it.
"""

from graphs.generators import families, random_graphs
from graphs.generators.registry import FAMILIES

__all__ = ["FAMILIES", "families", "random_graphs"]
