"""The class as the simulation, on the presenter's screen: the count, and then everyone's fits."""

import itertools
from functools import partial

import numpy as np

from engine.errors import InputError
from engine.risk.curves.api import CurveRisk, curve_risk
from engine.risk.curves.student_samples import StudentSample
from tui.app.class_page import ClassPage, Gauge, page_key
from tui.classroom.messages import OwnSamples
from tui.classroom.sample_problem import SampleProblem
from tui.classroom.teacher.poll_page import PollControls, PollPage
from tui.classroom.teacher.samples_views import VIEWS, ClassSamples
from tui.core.lab import CursorAxis
from tui.core.policy import Policy
from tui.labs.tradeoff.params import TradeoffParams

TITLE = "The class is the simulation"

_draws = itertools.count()


class SamplesPage(PollPage):
    """Hands out training sets of one problem, and shows what the students made of them."""

    def __init__(self, params: TradeoffParams, policy: Policy, controls: PollControls) -> None:
        self._problem = SampleProblem(params)
        self._subject = OwnSamples(params=dict(params), draw=next(_draws))
        super().__init__(self._subject, policy, controls)
        self._risk: CurveRisk | InputError | None = None
        # By the draw and the set's number. None stands for one that is being computed.
        self._samples: dict[tuple[int, int], StudentSample | InputError | None] = {}
        self._view = 0
        self._cursor: int | None = None  # an index among the complexities; None rests on the best
        compute = partial(curve_risk, **dict(params), limits=policy.limits, monitor=self._background)
        self._background.submit(compute, self._accept_risk)

    @property
    def progress(self) -> str:
        """How many have chosen, in words."""
        return f"{len(self._report.responses)} of {self._report.students} have chosen"

    def page(self) -> ClassPage:
        """The count while students choose, and after that one of the views."""
        if not self._is_final:
            return self._counting_page()
        again = page_key("r", "r", "new sets", self._draw_again, rank=1)
        room = self._class_samples()
        if isinstance(room, str):
            return ClassPage(TITLE, words=[(room, "")], keys=[again, *self._leaving_keys])
        view = VIEWS[self._view]
        picture = view.draw(room, room.risk.best if self._cursor is None else self._cursor)
        keys = [
            page_key("space,right_square_bracket,tab", "space", "next view", partial(self._step_view, 1)),
            page_key("b,left_square_bracket,shift+tab", "b", "back", partial(self._step_view, -1), rank=2),
        ]
        if view.has_cursor:
            keys.append(page_key("left,comma", "←", "simpler", partial(self._move_cursor, -1, None)))
            keys.append(page_key("right,full_stop", "→", "complex", partial(self._move_cursor, 1, None)))
        return ClassPage(
            TITLE,
            aside=f"view {self._view + 1} of {len(VIEWS)}: {view.name}",
            panels=picture.panels,
            sentence=picture.sentence,
            keys=[*keys, again, *self._leaving_keys],
            move_cursor=self._move_cursor if view.has_cursor else None,
        )

    def _counting_page(self) -> ClassPage:
        problem = self._problem
        task = (
            f"You each have your own {problem.params.n} noisy points from the same curve, "
            f"and fit them with {problem.wording.title}."
        )
        keys = "Choose the fit that would best predict new points: ← and → change it, and enter sends it."
        show = page_key("space", "space", "close, and show the fits", partial(self._set_phase, "revealed"))
        return ClassPage(
            TITLE,
            aside="open",
            words=[(task, "bold"), (keys, "")],
            gauge=Gauge(len(self._report.responses), self._report.students, self.progress),
            keys=[show, *self._leaving_keys],
        )

    def _class_samples(self) -> ClassSamples | str:
        """What the views draw, or why they cannot."""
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
        return ClassSamples(self._risk, ready, chosen, self._problem.offered)

    def _compute_for_report(self) -> None:
        for response in self._report.responses:
            if (key := (self._subject.draw, response.set_number)) not in self._samples:
                self._samples[key] = None
                self._background.submit(
                    partial(self._problem.sample, *key), partial(self._accept_sample, key)
                )

    def _accept_risk(self, outcome: CurveRisk | InputError) -> None:
        self._risk = outcome
        self._controls.changed()

    def _accept_sample(self, key: tuple[int, int], outcome: StudentSample | InputError) -> None:
        self._samples[key] = outcome
        if self._is_final:
            self._controls.changed()

    def _step_view(self, direction: int) -> None:
        self._view = (self._view + direction) % len(VIEWS)
        self._controls.changed()

    def _move_cursor(self, steps: int, to: float | None) -> None:
        """Move to the complexity nearest a value, or by steps among those that the students were offered."""
        assert isinstance(self._risk, CurveRisk)
        index = self._risk.best if self._cursor is None else self._cursor
        offered = self._problem.offered
        if to is not None:
            index = CursorAxis("", self._risk.complexity, log=self._problem.wording.axis.log).nearest(to)
        elif steps > 0:
            index = min(offered[offered > index], default=index)
        else:
            index = max(offered[offered < index], default=index)
        self._cursor = int(index)
        self._controls.changed()

    def _draw_again(self) -> None:
        self._subject = OwnSamples(params=self._subject.params, draw=next(_draws))
        self._samples = {}
        self._view = 0
        self._start(self._subject)
        self._controls.changed()
