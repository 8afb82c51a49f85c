"""The problem of which each student gets a training set, as their app and the presenter's both set it up."""

import numpy as np

from engine.arrays import Ints
from engine.errors import InputError
from engine.risk.curves.api import curve_risk
from engine.risk.curves.models import NearestNeighbours
from engine.risk.curves.student_samples import StudentSample, draw_student_sample
from tui.charts.thinning import thinned
from tui.labs.tradeoff.display import model_display
from tui.labs.tradeoff.params import TradeoffParams

MAX_POINTS = 200  # a student's app fits them between two keys, and a terminal shows no more
MAX_CHOICES = 40
EVERY_COUNT = 12  # up to this many neighbours, every number is on offer
LARGER_COUNTS = 10  # and past it, a geometric series of this many


class SampleProblem:
    """A problem of the tradeoff lab, and the complexities that students choose among."""

    def __init__(self, params: TradeoffParams) -> None:
        if params.n > MAX_POINTS:
            raise InputError(f"A student's training set can have {MAX_POINTS} points. Lower the points n.")
        if params.sigma == 0 and params.design == "fixed":
            raise InputError("With no noise and a fixed design, all sets are the same. Raise the noise σ.")
        # The fewest sets will do, since only the problem and the model are wanted.
        risk = curve_risk(**dict(params.changed(trials=2)))
        self.params = params
        self.problem = risk.problem
        self.model = risk.model
        self.wording = model_display(risk)
        self.offered = self._offered()

    def sample(self, draw: int, set_number: int) -> StudentSample:
        """One student's training set, at one time that they were handed out."""
        return draw_student_sample(self.problem, self.model, self.params.sigma, (draw, set_number))

    def setting(self, index: int) -> str:
        """One of the model's complexities in words: "7 neighbours"."""
        return self.wording.setting(self.model.complexities[index])

    def _offered(self) -> Ints:
        """The indices of the complexities on offer, from the simplest. Each step changes the fit visibly."""
        complexities = self.model.complexities
        if isinstance(self.model, NearestNeighbours):
            larger = np.geomspace(EVERY_COUNT, self.model.n, LARGER_COUNTS + 1).round()
            return np.flatnonzero((complexities <= EVERY_COUNT) | np.isin(complexities, larger))
        return thinned(len(complexities), MAX_CHOICES)
