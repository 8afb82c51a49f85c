"""Run a samples poll in the teacher's app: give each student a training set, then show everyone's fits."""

import itertools
from functools import partial

import numpy as np

from engine.errors import InputError
from engine.risk.curves.api import CurveRisk, curve_risk
from engine.risk.curves.student_samples import StudentSample
from tui.app.class_page import ClassPage, Gauge, page_key
from tui.classroom.messages import OwnSamples
from tui.classroom.sample_problem import SampleProblem
from tui.classroom.teacher.base_poll import BasePoll, PollCallbacks
from tui.classroom.teacher.samples_charts import VIEWS, ClassSamples
from tui.core.lab import CursorAxis
from tui.core.policy import Policy
from tui.labs.tradeoff.params import TradeoffParams

TITLE = "The class is the simulation"

_draw_counter = itertools.count()


class SamplesPoll(BasePoll):
    """Hand out training sets of one tradeoff problem, and chart the fits that the students chose."""

    def __init__(self, params: TradeoffParams, policy: Policy, callbacks: PollCallbacks) -> None:
        self._problem = SampleProblem(params)
        self._subject = OwnSamples(params=dict(params), draw=next(_draw_counter))
        super().__init__(self._subject, policy, callbacks)
        self._risk: CurveRisk | InputError | None = None
        # The key is (draw, set number). The value is None while the sample is being fitted.
        self._samples: dict[tuple[int, int], StudentSample | InputError | None] = {}
        self._view_index = 0
        self._cursor: int | None = None  # an index among the complexities; None means the best
        compute = partial(curve_risk, **dict(params), limits=policy.limits, monitor=self._thread)
        self._thread.submit(compute, self._receive_risk)

    @property
    def progress(self) -> str:
        """Return how many students have chosen, such as "12 of 30 have chosen"."""
        return f"{len(self._report.responses)} of {self._report.students} have chosen"

    def render(self) -> ClassPage:
        """Return the page: a count while students choose, and the selected view once the poll has closed."""
        if not self._is_final:
            return self._render_open_poll()
        again = page_key("r", "r", "new sets", self._draw_again, rank=1)
        class_samples = self._collect_samples()
        if isinstance(class_samples, str):
            return ClassPage(TITLE, paragraphs=[(class_samples, "")], keys=[again, *self._exit_keys])
        view = VIEWS[self._view_index]
        picture = view.draw(class_samples, class_samples.risk.best if self._cursor is None else self._cursor)
        keys = [
            page_key("space,right_square_bracket,tab", "space", "next view", partial(self._step_view, 1)),
            page_key("b,left_square_bracket,shift+tab", "b", "back", partial(self._step_view, -1), rank=2),
        ]
        if view.has_cursor:
            keys.append(page_key("left,comma", "←", "simpler", partial(self._move_cursor, -1, None)))
            keys.append(page_key("right,full_stop", "→", "complex", partial(self._move_cursor, 1, None)))
        return ClassPage(
            TITLE,
            subtitle=f"view {self._view_index + 1} of {len(VIEWS)}: {view.name}",
            panels=picture.panels,
            sentence=picture.sentence,
            keys=[*keys, again, *self._exit_keys],
            move_cursor=self._move_cursor if view.has_cursor else None,
        )

    def _render_open_poll(self) -> ClassPage:
        problem = self._problem
        task = (
            f"You each have your own {problem.params.n} noisy points from the same curve, "
            f"and fit them with {problem.display.title}."
        )
        keys = "Choose the fit that would best predict new points: ← and → change it, and enter sends it."
        show = page_key("space", "space", "close, and show the fits", partial(self._set_phase, "revealed"))
        return ClassPage(
            TITLE,
            subtitle="open",
            paragraphs=[(task, "bold"), (keys, "")],
            gauge=Gauge(len(self._report.responses), self._report.students, self.progress),
            keys=[show, *self._exit_keys],
        )

    def _collect_samples(self) -> ClassSamples | str:
        """Return the students' samples and choices, or a sentence that says why they cannot be drawn yet."""
        responses = self._report.responses
        samples = [self._samples[self._subject.draw, response.set_number] for response in responses]
        if not responses:
            return "Nobody sent a choice."
        for outcome in (self._risk, *samples):
            if isinstance(outcome, InputError):
                return str(outcome)
        ready = [sample for sample in samples if isinstance(sample, StudentSample)]
        if not isinstance(self._risk, CurveRisk) or len(ready) < len(samples):
            return "Fitting everyone's sample…"
        chosen = np.array([int(response.answer) for response in responses])
        return ClassSamples(self._risk, ready, chosen, self._problem.offered_indices)

    def _start_computations(self) -> None:
        for response in self._report.responses:
            if (key := (self._subject.draw, response.set_number)) not in self._samples:
                self._samples[key] = None
                self._thread.submit(
                    partial(self._problem.draw_sample, *key), partial(self._receive_sample, key)
                )

    def _receive_risk(self, outcome: CurveRisk | InputError) -> None:
        self._risk = outcome
        self._callbacks.on_change()

    def _receive_sample(self, key: tuple[int, int], outcome: StudentSample | InputError) -> None:
        self._samples[key] = outcome
        if self._is_final:
            self._callbacks.on_change()

    def _step_view(self, direction: int) -> None:
        """Select the next view if `direction` is 1, or the previous view if it is -1."""
        self._view_index = (self._view_index + direction) % len(VIEWS)
        self._callbacks.on_change()

    def _move_cursor(self, steps: int, to: float | None) -> None:
        """Move the cursor to the complexity nearest `to`, or else to the next offered one in `steps`'
        direction.
        """
        assert isinstance(self._risk, CurveRisk)
        index = self._risk.best if self._cursor is None else self._cursor
        offered = self._problem.offered_indices
        if to is not None:
            index = CursorAxis("", self._risk.complexity, log=self._problem.display.axis.log).nearest(to)
        elif steps > 0:
            index = min(offered[offered > index], default=index)
        else:
            index = max(offered[offered < index], default=index)
        self._cursor = int(index)
        self._callbacks.on_change()

    def _draw_again(self) -> None:
        """Open a new poll on the same problem, with new training sets."""
        self._subject = OwnSamples(params=self._subject.params, draw=next(_draw_counter))
        self._samples = {}
        self._view_index = 0
        self._open_poll(self._subject)
        self._callbacks.on_change()
