"""A pinned picture together with the current one."""

from dataclasses import replace
from numbers import Real

from tui.charts.model import Bars, Chart, Heatmap, Layer, Line, Network, Panel, Points
from tui.core.editing import display_text
from tui.core.lab import Picture
from tui.core.params import Params, fields
from tui.core.state import differences
from tui.formatting import value_text


def compared(now: Picture, then: Picture) -> Picture:
    """The two pictures as one: curves on the same axes overlaid, and anything else side by side."""
    pairs = list(zip(now.panels, then.panels, strict=False))
    if len(now.panels) == len(then.panels) and all(_same_axes(*pair) for pair in pairs):
        panels = [_overlaid(a, b) for a, b in pairs if isinstance(a, Chart) and isinstance(b, Chart)]
        return replace(now, panels=panels)
    before = [_titled_as_pinned(panel) for panel in _chief_panel(then)]
    return replace(now, panels=[*before, *_chief_panel(now)] if now.panels else [])


def compared_companion(now: Chart | None, then: Chart | None) -> Chart | None:
    """Return the current companion chart, over the pinned one's chief curves if they share their axes."""
    return _overlaid(now, then) if now and then and _same_axes(now, then) else now


def _chief_panel(picture: Picture) -> list[Panel]:
    """Return the first panel that is not optional, in a list that is empty if there is none."""
    return [panel for panel in picture.panels if not (isinstance(panel, Chart) and panel.optional)][:1]


def _titled_as_pinned(panel: Panel) -> Panel:
    if isinstance(panel, Chart) and isinstance(network := panel.frameless_layer, Network):
        panel = replace(panel, layers=[replace(network, toggle_edge=None)])
    return replace(panel, title=f"Pinned: {panel.title}")


def difference(now: Params, then: Params, new: Picture, old: Picture) -> str:
    """What was changed since pinning, and what that did to the values under the cursor."""
    known = fields(type(now))
    changes = [
        f"{known[name].label} " + " → ".join(display_text(known[name], getattr(p, name)) for p in (then, now))
        for name in differences(now, then)
    ]
    if not changes:
        return "Pinned. Now change a parameter to see both results."
    effects = [
        f"{name} {_brief(old.readout[name])} → {_brief(value)}"
        for name, value in new.readout.items()
        if name in old.readout and name not in new.on_request and _brief(old.readout[name]) != _brief(value)
    ]
    return f"Pinned → now: {', '.join(changes)}" + (f"; so {', '.join(effects[:4])}" if effects else "")


def _brief(value: object) -> str:
    return value_text(value, 3) if isinstance(value, Real) else value_text(value).split(" ± ")[0]


def _same_axes(now: Panel, then: Panel) -> bool:
    if not isinstance(now, Chart) or not isinstance(then, Chart):
        return False
    plain = not any(isinstance(layer, Network | Heatmap | Bars) for layer in (*now.layers, *then.layers))
    axes = ((now.x, then.x), (now.y, then.y))
    return plain and all((a.label, list(a.names)) == (b.label, list(b.names)) for a, b in axes)


def _overlaid(now: Chart, then: Chart) -> Chart:
    """The pinned chart's chief curves, dashed, behind the current ones."""
    lines = [layer for layer in then.layers if isinstance(layer, Line)]
    chief = [line for line in lines if line.label in (*now.compared, *then.compared)]
    chief = chief or [line for line in lines if line.style == "bold"] or lines
    pinned: list[Layer] = []
    for line in chief:
        colour = "sky" if len(chief) == 1 else line.colour
        pinned.append(replace(line, label=f"pinned {line.label}".strip(), colour=colour, style="dashed"))
    for layer in then.layers:
        if isinstance(layer, Points) and (layer.glyph == "mark" or not lines):
            pinned.append(Points("" if lines else "pinned", layer.x, layer.y, colour="sky", glyph="ring"))
    y = replace(
        now.y,
        high=max((high for high in (now.y.high, then.y.high) if high is not None), default=None),
        low=min((low for low in (now.y.low, then.y.low) if low is not None), default=None),
    )
    return replace(now, layers=[*pinned, *now.layers], y=y)
