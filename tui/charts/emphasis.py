"""Picking out one series of a chart, and hiding others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tui.charts.model import Chart, Heatmap, Layer, Line, Network, Panel


@dataclass(frozen=True)
class Emphasis:
    """The user's choice of what stands out. A series is all the layers that have one label."""

    picked: str = ""  # every other series of its chart is dimmed
    hidden: frozenset[str] = frozenset()
    vertex: str = ""  # the name of a vertex that was clicked, as the first end of an edge

    def picking_next(self, labels: Sequence[str]) -> "Emphasis":
        """Pick out the next series that is not hidden, or none after the last."""
        order = ["", *(label for label in labels if label not in self.hidden), ""]
        return replace(self, picked=order[order.index(self.picked) + 1 if self.picked in order else 1])

    def hiding_picked(self) -> "Emphasis":
        """Hide the series that is picked out. If none is, show all again."""
        return Emphasis(hidden=self.hidden | {self.picked}) if self.picked else Emphasis()

    def clicking(self, label: str) -> "Emphasis":
        """Take a series to its next state: picked out, then hidden, then plain again."""
        if label in self.hidden:
            return replace(self, hidden=self.hidden - {label})
        return self.hiding_picked() if label == self.picked else replace(self, picked=label)


NO_EMPHASIS = Emphasis()


def series_labels(panels: Iterable[Panel]) -> list[str]:
    """Return the labels of the series on the charts that have axes, the chief curves first."""
    charts = [panel for panel in panels if isinstance(panel, Chart) and panel.frameless_layer is None]
    layers = [layer for chart in charts for layer in chart.layers if layer.label]
    layers.sort(key=lambda layer: not (isinstance(layer, Line) and layer.style == "bold"))
    return list(dict.fromkeys(layer.label for layer in layers))


def emphasised(layers: Sequence[Layer], emphasis: Emphasis) -> list[Layer | None]:
    """Return each layer as it is to be drawn, or None if it is hidden.

    A layer without a label belongs to the first series of its colour, as a curve's stems or repeats do.
    """
    plotted = [layer for layer in layers if not isinstance(layer, Network | Heatmap)]
    by_colour = {layer.colour: layer.label for layer in reversed(plotted) if layer.label}
    has_picked = bool(emphasis.picked) and any(layer.label == emphasis.picked for layer in plotted)
    drawn: list[Layer | None] = []
    for layer in plotted:
        series = layer.label or by_colour.get(layer.colour, "")
        if series in emphasis.hidden:
            drawn.append(None)
        elif not has_picked:
            drawn.append(layer)
        elif series == emphasis.picked:
            drawn.append(replace(layer, style="bold") if isinstance(layer, Line) and layer.label else layer)
        elif isinstance(layer, Line) and layer.style == "bold":
            drawn.append(replace(layer, colour="dim", style="solid"))
        else:
            drawn.append(replace(layer, colour="dim"))
    return drawn
