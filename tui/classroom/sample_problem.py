"""Set up the regression problem of a samples poll, identically for the students and the teacher."""

import numpy as np

from engine.arrays import Ints
from engine.errors import InputError
from engine.risk.curves.api import curve_risk
from engine.risk.curves.models import NearestNeighbours
from engine.risk.curves.student_samples import StudentSample, draw_student_sample
from tui.charts.geometry import thinned
from tui.labs.tradeoff.display import model_display
from tui.labs.tradeoff.params import TradeoffParams

MAX_POINTS = 200  # a student's app fits them between two keys, and a terminal shows no more
MAX_CHOICES = 40
MAX_CONSECUTIVE_NEIGHBOURS = 12  # up to this many neighbours, every number is on offer
LARGER_NEIGHBOUR_CHOICES = 10  # larger numbers of neighbours form a geometric series of this length


class SampleProblem:
    """Hold a problem of the tradeoff lab, from which each student gets their own training set.

    `offered_indices` are the indices into `model.complexities` that students choose among. Raise InputError
    if a set would have more than MAX_POINTS points, or if all sets would be the same.
    """

    def __init__(self, params: TradeoffParams) -> None:
        if params.n > MAX_POINTS:
            raise InputError(f"A student's training set can have {MAX_POINTS} points. Lower the points n.")
        if params.sigma == 0 and params.design == "fixed":
            raise InputError("With no noise and a fixed design, all sets are the same. Raise the noise σ.")
        # Two trials are enough, since only the problem and the model are used.
        risk = curve_risk(**dict(params.changed(trials=2)))
        self.params = params
        self.problem = risk.problem
        self.model = risk.model
        self.display = model_display(risk)
        self.offered_indices = self._choose_offered_indices()

    def draw_sample(self, draw: int, set_number: int) -> StudentSample:
        """Return training set `set_number` with its fits. `draw` counts the times that sets were handed
        out.
        """
        return draw_student_sample(self.problem, self.model, self.params.sigma, (draw, set_number))

    def describe_complexity(self, index: int) -> str:
        """Return the model's complexity at `index` in words, such as "7 neighbours"."""
        return self.display.setting(self.model.complexities[index])

    def _choose_offered_indices(self) -> Ints:
        """Return the indices in `model.complexities` that students choose among, simplest first.

        For nearest neighbours, offer every count up to MAX_CONSECUTIVE_NEIGHBOURS and then a geometric
        series.
        For other models, offer at most MAX_CHOICES, evenly spaced.
        """
        complexities = self.model.complexities
        if isinstance(self.model, NearestNeighbours):
            larger = np.geomspace(
                MAX_CONSECUTIVE_NEIGHBOURS, self.model.n, LARGER_NEIGHBOUR_CHOICES + 1
            ).round()
            return np.flatnonzero(
                (complexities <= MAX_CONSECUTIVE_NEIGHBOURS) | np.isin(complexities, larger)
            )
        return thinned(len(complexities), MAX_CHOICES)
