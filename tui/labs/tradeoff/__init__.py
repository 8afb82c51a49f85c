"""Bias and variance on a curve that you can see."""

from tui.core.lab import Lab
from tui.labs.tradeoff.params import TradeoffParams
from tui.labs.tradeoff.run import run
from tui.labs.tradeoff.views import VIEWS

LAB = Lab("tradeoff", TradeoffParams, run, VIEWS)
