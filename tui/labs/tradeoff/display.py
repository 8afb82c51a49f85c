"""Name each model of the tradeoff lab and its complexities, for titles, sentences and read-outs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from engine.phrases import counted
from engine.risk.curves.api import CurveRisk
from engine.risk.curves.models import KernelRidgeModel, NearestNeighbours, SmoothingSpline, Trees
from tui.charts.model import Axis
from tui.formatting import number, penalty
from tui.labs.grid import penalty_axis
from tui.labs.risk import ComplexityIndex, risk_readout, simulated_mean

X_AXIS = Axis("x", low=-1, high=1)


@dataclass(frozen=True, kw_only=True)
class ModelDisplay:
    """Hold the text and the axis that present one model. Each function takes a complexity."""

    title: str
    quantity: str  # the name of the complexity, such as "degree"
    axis: Axis
    value: Callable[[Any], object]  # for the read-out: 3
    setting: Callable[[Any], str]  # for a sentence: "degree 3"
    formula: Callable[[Any], str]
    suggestion: str = "Raise the noise σ and watch where the minimum goes. Then raise n."


def model_display(risk: CurveRisk) -> ModelDisplay:
    """Return the text and the axis for the model that `risk` was computed for."""
    model = risk.model
    if isinstance(model, NearestNeighbours):
        return ModelDisplay(
            title="nearest neighbours",
            quantity="k",
            axis=Axis("neighbours k (complexity grows →)", log=True, reverse=True, integer=True),
            value=int,
            setting=lambda k: counted(int(k), "neighbour"),
            formula=lambda k: f"f̂(x) = the mean of the k = {k} labels nearest x",
        )
    if isinstance(model, KernelRidgeModel):
        return ModelDisplay(
            title=f"{model.kernel.name} kernel ridge",
            quantity="λ",
            axis=penalty_axis(risk.complexity),
            value=penalty,
            setting=lambda lam: f"λ = {penalty(lam)}",
            formula=lambda lam: (
                f"f̂(x) = Σ αᵢ k(xᵢ, x), α = (K + nλI)⁻¹y; "
                f"nλ = {number(model.n * lam)} is scikit-learn's alpha"
            ),
        )
    if isinstance(model, SmoothingSpline):
        return ModelDisplay(
            title="a smoothing spline",
            quantity="λ",
            axis=penalty_axis(risk.complexity),
            value=penalty,
            setting=lambda lam: f"λ = {penalty(lam)}",
            formula=lambda lam: f"f̂ minimises Σ (yᵢ − f(xᵢ))²/2n + λ ∫ f″(x)² dx/2, with λ = {penalty(lam)}",
            suggestion="Press m: as λ falls, the fit goes from a straight line (df = 2) through every point.",
        )
    if isinstance(model, Trees):
        return _tree_display(model.bagged)
    return ModelDisplay(
        title="polynomials",
        quantity="degree",
        axis=Axis("degree (complexity grows →)", integer=True),
        value=int,
        setting=lambda degree: f"degree {degree}",
        formula=lambda degree: f"f̂ = the polynomial of degree {degree} with the least Σ (yᵢ − f̂(xᵢ))²",
    )


def _tree_display(bagged: int | None) -> ModelDisplay:
    """Return the text and the axis for a mean of `bagged` trees, or for a single tree if that is None."""
    tree = ModelDisplay(
        title="a tree",
        quantity="depth",
        axis=Axis("depth (complexity grows →)", integer=True),
        value=int,
        setting=lambda depth: f"depth {depth}",
        formula=lambda depth: (
            f"f̂(x) = the mean label in x's leaf, after {counted(int(depth), 'round')} of splitting each "
            "leaf where that lowers its squared error most"
        ),
        suggestion="Press p to pin this result, and choose bagging: deep trees lose half their variance.",
    )
    if bagged is None:
        return tree
    return replace(
        tree,
        title=counted(bagged, "bagged tree"),
        formula=lambda depth: (
            f"f̂ = the mean of {counted(bagged, 'tree')} of depth {depth}, each grown on n points drawn from "
            "the training set with replacement"
        ),
        suggestion="Set the trees B to 1, then raise it: the variance falls to a floor, and the bias stays.",
    )


def cursor_readout(risk: CurveRisk, index: ComplexityIndex) -> dict[str, object]:
    """Return the read-out's first entry, which names the complexity with this index."""
    display = model_display(risk)
    return {display.quantity: display.value(risk.complexity[index])}


def readout(risk: CurveRisk, index: ComplexityIndex) -> dict[str, object]:
    """Return the read-out of the complexity with this index, and of the risk's parts there."""
    values = cursor_readout(risk, index) | risk_readout(risk, index)
    values["test"] = simulated_mean(risk.test[index], risk.test_se[index], is_unsteady=risk.dominated[index])
    if isinstance(risk.model, Trees):
        values["leaves"] = values.pop("df")
    return values


def setting(risk: CurveRisk, index: ComplexityIndex) -> str:
    """Format the complexity with this index for a sentence: "7 neighbours"."""
    return model_display(risk).setting(risk.complexity[index])
