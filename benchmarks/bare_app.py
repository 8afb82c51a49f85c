"""The least that a Textual app with one plotext chart can be: the floor for launching and redrawing."""

import numpy as np
import plotext
from rich.text import Text
from textual.app import App
from textual.widgets import Static


class Bare(App):
    CSS = "Static { height: 100%; }"
    phase = 0.0

    def compose(self):
        yield Static()

    def on_mount(self):
        self.draw()

    def on_key(self):
        self.phase += 0.3
        self.draw()

    def draw(self):
        figure, x = plotext.figure, np.linspace(0, 6, 50)
        figure.clear()
        figure.theme("colorless")
        figure.plot_size(self.size.width, self.size.height - 1)
        for curve in range(5):
            figure.draw(
                figure.signal(x.tolist(), np.sin(x + self.phase + curve).tolist(), marker="braille").lines()
            )
        self.query_one(Static).update(Text.from_ansi(figure.build().string()), layout=False)


if __name__ == "__main__":
    Bare().run()
