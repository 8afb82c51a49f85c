"""Make graphs by a rule, at random or from typed text, and edit them.

Importing `families` and `random_graphs` fills FAMILIES with each function that is marked with `@family`.
"""

from graphs.generators import families, random_graphs
from graphs.generators.registry import FAMILIES

__all__ = ["FAMILIES", "families", "random_graphs"]
