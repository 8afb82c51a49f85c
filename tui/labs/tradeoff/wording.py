"""The words and the axis for each model of the tradeoff lab."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.phrases import counted
from engine.risk.curves.models import KernelRidgeModel, NearestNeighbours
from engine.risk.curves.result import CurveRisk
from tui.charts.model import Axis
from tui.formatting import number, penalty
from tui.labs.grid import penalty_axis


@dataclass(frozen=True, kw_only=True)
class ModelWording:
    """How a model is presented. The functions take one of its complexities."""

    title: str
    quantity: str  # what its complexity is called
    axis: Axis
    value: Callable[[Any], object]  # for the read-out: 3
    setting: Callable[[Any], str]  # for a sentence: "degree 3"
    formula: Callable[[Any], str]


def model_wording(risk: CurveRisk) -> ModelWording:
    """The wording of the model whose risk this is."""
    model = risk.model
    if isinstance(model, NearestNeighbours):
        return ModelWording(
            title="nearest neighbours",
            quantity="k",
            axis=Axis("neighbours k (complexity grows →)", log=True, reverse=True, integer=True),
            value=int,
            setting=lambda k: counted(int(k), "neighbour"),
            formula=lambda k: f"f̂(x) = the mean of the k = {k} labels nearest x",
        )
    if isinstance(model, KernelRidgeModel):
        return ModelWording(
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
    return ModelWording(
        title="polynomials",
        quantity="degree",
        axis=Axis("degree (complexity grows →)", integer=True),
        value=int,
        setting=lambda degree: f"degree {degree}",
        formula=lambda degree: f"f̂ = the polynomial of degree {degree} with the least Σ (yᵢ − f̂(xᵢ))²",
    )


def setting(risk: CurveRisk, index: int) -> str:
    """One complexity in words: "7 neighbours"."""
    return model_wording(risk).setting(risk.complexity[index])
