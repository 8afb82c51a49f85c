"""The graphs that have a name: families, point sets, the classic networks and the data sets."""

from graphs.classics import CLASSICS
from graphs.generators import FAMILIES
from graphs.points.shapes import SHAPES
from tui.core.datasets import DATASETS

# Every named graph, with a line that describes it.
ABOUT = {
    **{name: family.description for name, family in FAMILIES.items()},
    **{name: shape.description for name, shape in SHAPES.items()},
    **{name: classic.description for name, classic in CLASSICS.items()},
    **{name: dataset.title for name, dataset in DATASETS.items() if dataset.kind == "graph"},
}
