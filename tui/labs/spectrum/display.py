"""Format the symbols, read-out, sentence and cursor that the spectrum lab's views share."""

import math

from engine.phrases import counted
from graphs.spectral.spectrum import (
    component_count,
    copies_of,
    eigenvalue_at,
    eigenvalue_count,
    knows_all_copies,
)
from tui.core.lab import CursorAxis
from tui.formatting import number, subscript
from tui.labs.graph.display import eigenvalue_symbol, matrix_name
from tui.labs.spectrum.params import SpectrumParams
from tui.labs.spectrum.run import (
    EigenIndex,
    SpectrumResult,
)


def laplacian_formula(params: SpectrumParams) -> str:
    """Return the formula of the chosen Laplacian."""
    return "I − D⁻¹A" if params.is_random_walk else matrix_name(params.normalized)


def vector_symbol(index: EigenIndex) -> str:
    """Return the symbol for the eigenvector with this index, counted from 0: "v₂" for 1."""
    return f"v{subscript(index + 1)}"


def readout(result: SpectrumResult, index: EigenIndex) -> dict[str, str]:
    """Return the read-out of the eigenvalue with this index, its multiplicity, and the graph's size."""
    spectrum = result.data.spectrum
    before = result.data.before
    values = {eigenvalue_symbol(index + 1, spectrum.normalized): number(eigenvalue_at(spectrum, index), 6)}
    if before and index < eigenvalue_count(before):
        values["before"] = number(eigenvalue_at(before, index), 6)
    copies = copies_of(spectrum, index)
    is_exact = knows_all_copies(spectrum) or copies.stop < eigenvalue_count(spectrum)
    values["multiplicity"] = f"{len(copies):,}" if is_exact else f"{len(copies):,} or more"
    return values | {name: f"{result.summary[name]:,}" for name in ("vertices", "edges", "components")}


def connectivity_sentence(result: SpectrumResult) -> str:
    """Return a sentence that gives λ₂, or its change by an edit, and says if the graph is connected."""
    symbol = eigenvalue_symbol(2, result.params.normalized)
    components = result.summary["components"]
    second = result.summary["lambda2"]
    if second is None:
        return "One vertex has one eigenvalue, 0."

    second_before = result.summary.get("lambda2_before")
    if result.data.before and second_before is not None:
        components_before = component_count(result.data.before)
        state = f"the graph has {counted(components, 'component')}"
        if math.isclose(second, second_before, rel_tol=1e-9):
            return f"The edit leaves {symbol} at {number(second, 4)}: {state}."
        digits = next(d for d in range(4, 12) if number(second_before, d) != number(second, d))
        change = f"The edit takes {symbol} from {number(second_before, digits)} to {number(second, digits)}"
        if components != components_before:
            return f"{change}: {state}, not {components_before:,}."
        return f"{change}, and the graph is still connected."

    if components > 1:
        return f"0 appears {components:,} times, once for each component, so {symbol} = 0."
    return f"0 appears once, so the graph is connected; {symbol} = {number(second, 4)} measures how firmly."


def eigenvalue_cursor(result: SpectrumResult) -> CursorAxis:
    """Return the cursor axis over the eigenvalues' numbers, which starts at the first eigenvalue above 0."""
    count = eigenvalue_count(result.data.spectrum)
    zeros = component_count(result.data.spectrum)
    return CursorAxis("eigenvalue number", range(1, count + 1), default_index=zeros if zeros < count else 0)
