"""A student's own training set, on which they choose a complexity by eye."""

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
    """The sample of the account's current poll, and its fit. The truth joins them when the poll closes."""

    def __init__(self, account: ServerAccount, leave: Callable[[], None]) -> None:
        news = account.news
        assert news.poll is not None
        assert isinstance(news.poll.subject, OwnSamples)
        self._account = account
        self._leave = leave
        self._token = news.poll.token
        self._problem = SampleProblem(TradeoffParams.parse(news.poll.subject.params))
        self._sample = self._problem.sample(news.poll.subject.draw, news.set_number)
        self._offered: list[int] = self._problem.offered.tolist()
        # It starts at the simplest, since any other start would be a hint.
        self._place = self._offered.index(news.answer) if news.answer in self._offered else 0
        self._drawn: tuple[tuple[int, PollUpdate], ClassPage] | None = None

    @property
    def page(self) -> ClassPage:
        """What is to be on screen. It stays the same object for as long as it needs no drawing."""
        inputs = (self._place, self._account.news)
        if self._drawn is None or self._drawn[0] != inputs:
            self._drawn = (inputs, self._page_for(self._account.news))
        return self._drawn[1]

    def _page_for(self, news: PollUpdate) -> ClassPage:
        is_current = news.poll is not None and news.poll.token == self._token
        is_closed = is_current and news.poll is not None and news.poll.phase != "open"
        index = self._offered[self._place]
        sent = self._problem.setting(news.answer) if is_current and isinstance(news.answer, int) else ""
        if is_closed:
            sentence = f"Choosing has ended. You sent {sent or 'nothing'}, and here is the truth."
        elif not sent:
            sentence = "Which fit would best predict new points? Choose it, and send it."
        else:
            sentence = f"Sent: {sent}." + ("" if news.answer == index else " Send again to change it.")
        send = [] if is_closed else [page_key("enter", "enter", "send", self._send)]
        return ClassPage(
            "Your own training set",
            aside=f"{self._problem.wording.title}; training error {number(self._sample.train[index])}",
            panels=[self._chart(index, shows_truth=is_closed)],
            slider=Slider(self._place, len(self._offered), "simpler", "more complex", self._move_to),
            sentence=sentence,
            keys=[
                page_key("left,comma", "←", "simpler", partial(self._step, -1)),
                page_key("right,full_stop", "→", "more complex", partial(self._step, 1)),
                *send,
                page_key("escape", "esc", "your work", self._leave),
            ],
            move_cursor=lambda steps, to: self._step(steps),
        )

    def _chart(self, index: int, *, shows_truth: bool) -> Chart:
        sample = self._sample
        layers: list[Layer] = [
            Points("your sample", sample.x, sample.y, colour=TRAIN),
            Line("its fit", sample.grid, sample.curves[index], colour=TEST, style="bold"),
        ]
        if shows_truth:
            layers.append(Line("truth", sample.grid, self._problem.problem.truth(sample.grid), colour=TRUTH))
        margin = 0.05 * float(np.ptp(sample.y)) or 1.0
        y = Axis("y", low=sample.y.min() - margin, high=sample.y.max() + margin)
        return Chart(f"Fit at {self._problem.setting(index)}", layers, x=Axis("x", low=-1, high=1), y=y)

    def _step(self, steps: int) -> None:
        self._move_to(self._place + steps)

    def _move_to(self, place: int) -> None:
        self._place = min(max(place, 0), len(self._offered) - 1)

    def _send(self) -> None:
        self._account.choose(self._token, self._offered[self._place])
