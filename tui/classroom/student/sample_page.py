"""Show a student their own training set, on which they choose a model's complexity by eye."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tui.app.class_page import ClassPage, Slider, page_key
from tui.charts.model import Axis, Chart, Layer, Line, Points
from tui.classroom.messages import OwnSamples, PollUpdate
from tui.classroom.sample_problem import SampleProblem
from tui.classroom.student.account import ServerAccount
from tui.formatting import number
from tui.labs.risk import TEST, TRAIN, TRUTH
from tui.labs.tradeoff.params import TradeoffParams


class SamplePage:
    """Show the student's training set for the current poll with a fit, and the truth once the poll closes."""

    def __init__(self, account: ServerAccount, on_leave: Callable[[], None]) -> None:
        update = account.poll_update
        assert update.poll is not None
        assert isinstance(update.poll.subject, OwnSamples)
        self._account = account
        self._on_leave = on_leave
        self._token = update.poll.token
        self._problem = SampleProblem(TradeoffParams.parse(update.poll.subject.params))
        self._sample = self._problem.draw_sample(update.poll.subject.draw, update.set_number)
        self._offered: list[int] = self._problem.offered_indices.tolist()
        # The slider starts at the simplest model, since any other start would be a hint.
        self._slider_position = self._offered.index(update.answer) if update.answer in self._offered else 0
        self._cached_page: tuple[tuple[int, PollUpdate], ClassPage] | None = None

    def render(self) -> ClassPage:
        """Return the page to display. The same object is returned until the slider or the poll changes."""
        inputs = (self._slider_position, self._account.poll_update)
        if self._cached_page is None or self._cached_page[0] != inputs:
            self._cached_page = (inputs, self._build_page(self._account.poll_update))
        return self._cached_page[1]

    def _build_page(self, update: PollUpdate) -> ClassPage:
        is_current = update.poll is not None and update.poll.token == self._token
        is_closed = is_current and update.poll is not None and update.poll.phase != "open"
        index = self._offered[self._slider_position]
        sent = (
            self._problem.describe_complexity(update.answer)
            if is_current and isinstance(update.answer, int)
            else ""
        )
        if is_closed:
            sentence = f"Choosing has ended. You sent {sent or 'nothing'}, and here is the truth."
        elif not sent:
            sentence = "Which fit would best predict new points? Choose it, and send it."
        else:
            sentence = f"Sent: {sent}." + ("" if update.answer == index else " Send again to change it.")
        send = [] if is_closed else [page_key("enter", "enter", "send", self._send)]
        return ClassPage(
            "Your own training set",
            subtitle=f"{self._problem.display.title}; training error {number(self._sample.train[index])}",
            panels=[self._build_chart(index, shows_truth=is_closed)],
            slider=Slider(
                self._slider_position, len(self._offered), "simpler", "more complex", self._move_to
            ),
            sentence=sentence,
            keys=[
                page_key("left,comma", "←", "simpler", partial(self._step, -1)),
                page_key("right,full_stop", "→", "more complex", partial(self._step, 1)),
                *send,
                page_key("escape", "esc", "your work", self._on_leave),
            ],
            move_cursor=lambda steps, to: self._step(steps),
        )

    def _build_chart(self, index: int, *, shows_truth: bool) -> Chart:
        """Return a chart of the training set and its fit, with the true curve too if `shows_truth`.

        `index` selects the fit's complexity in `model.complexities`.
        """
        sample = self._sample
        layers: list[Layer] = [
            Points("your sample", sample.x, sample.y, colour=TRAIN),
            Line("its fit", sample.grid, sample.curves[index], colour=TEST, style="bold"),
        ]
        if shows_truth:
            layers.append(Line("truth", sample.grid, self._problem.problem.truth(sample.grid), colour=TRUTH))
        margin = 0.05 * float(np.ptp(sample.y)) or 1.0
        y = Axis("y", low=sample.y.min() - margin, high=sample.y.max() + margin)
        return Chart(
            f"Fit at {self._problem.describe_complexity(index)}",
            layers,
            x=Axis("x", low=-1, high=1),
            y=y,
        )

    def _step(self, steps: int) -> None:
        self._move_to(self._slider_position + steps)

    def _move_to(self, position: int) -> None:
        self._slider_position = min(max(position, 0), len(self._offered) - 1)

    def _send(self) -> None:
        self._account.choose(self._token, self._offered[self._slider_position])
