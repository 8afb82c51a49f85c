"""Provide a matplotlib figure that a notebook can display without pyplot."""

import io
from collections.abc import Sequence
from typing import cast

from matplotlib.figure import Figure

from tui.charts.figure import figure_of, figure_settings
from tui.charts.model import Panel


class NotebookFigure(Figure):
    """Display a Figure in Jupyter, which shows plain figures only after pyplot has set a backend."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Return the figure as PNG, and a display width at which it stays sharp on a dense screen."""
        out = io.BytesIO()
        with figure_settings():
            self.savefig(out, format="png")
        return out.getvalue(), {"width": round(90 * self.get_figwidth())}


def notebook_figure(panels: Sequence[Panel]) -> NotebookFigure:
    """Return a figure of the panels."""
    return cast(NotebookFigure, figure_of(panels, kind=NotebookFigure))
