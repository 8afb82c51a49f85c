"""Describe the fit lab's method in paragraphs, for a saved report."""

from engine.phrases import counted, listed
from tui.formatting import penalty
from tui.labs.fit.result import FitResult

_METHODS = {
    "ols": "least squares",
    "ridge": "ridge regression",
    "lasso": "the lasso",
    "pcr": "principal components regression",
    "sketch": "least squares on random projections",
    "forward": "forward selection",
    "backward": "backward elimination",
    "subset": "best subset selection",
    "descent": "least squares by gradient descent from 0, stopped early",
}


def method_paragraphs(result: FitResult) -> list[str]:
    """Return paragraphs on how the rows were split, and how the model was chosen and compared."""
    return [_split_paragraph(result), _model_paragraph(result), *_comparison_paragraphs(result)]


def _split_paragraph(result: FitResult) -> str:
    split = result.data.selection.split
    subject = result.data.dataset.dependence.subject
    if split.has_test:
        how = {
            "column": "as the file marks them",
            "time": f"by {subject}, with the latest for testing",
            "group": f"at random, keeping together rows with one {subject}"
            if subject
            else "at random, keeping equal rows together",
            "random": "at random",
        }[result.data.selection.split_name]
        sizes = f"{len(split.X):,} to train on and {len(split.X_test):,} to test on"
        sentences = [f"The rows were split {how}, into {sizes}."]
    else:
        sentences = [f"All {len(split.X):,} rows were used for training, so there is no test error."]
    if split.gaps is not None:
        sentences.append("Any gap in a feature was filled with its mean over the training rows.")
    scaled = "z-scored" if split.standardized else "centred"
    sentences.append(f"The features were {scaled}, using the training rows alone.")
    return " ".join(sentences)


def _model_paragraph(result: FitResult) -> str:
    params = result.params
    selection = result.data.selection
    if params.kernelised:
        kernels = f"{listed(params.kernel)} kernel{'s' if len(params.kernel) > 1 else ''}"
        through = f", through {selection.landmarks:,} landmark rows" if selection.landmarks else ""
        model = f"The model is kernel ridge regression with the {kernels}{through}."
    else:
        model = f"The model is {_METHODS.get(params.method, params.method)}."

    choices = []
    complexity = selection.complexity
    if len(complexity) > 1 and params.penalised:
        ends = f"from {penalty(complexity.min())} to {penalty(complexity.max())}"
        choices.append(f"the penalty λ, among {len(complexity):,} values {ends}")
    elif len(complexity) > 1:
        what = "the number of steps" if params.method == "descent" else "the model's size"
        choices.append(f"{what}, from {complexity.min():,.0f} to {complexity.max():,.0f}")
    if len(selection.models) > 1:
        choices.append("the kernel and its γ" if params.has_several_gammas else "the kernel")
    if not choices:
        return f"{model} It has nothing to tune."
    guard = ""
    if len(selection.models) > 1:
        guard = " A kernel was passed over if it did not clearly beat a linear one, or was erratic."
    return (
        f"{model} Cross-validation on the training rows ({result.summary['validation']}) chose "
        f"{', and '.join(choices)}.{guard}"
    )


def _comparison_paragraphs(result: FitResult) -> list[str]:
    params = result.params
    selection = result.data.selection
    if not selection.split.has_test:
        return []
    sentences = ["The test rows took no part in fitting or tuning."]
    if params.against:
        sentences.append(f"The model was compared with {listed(params.against)}, on the same rows.")
    if selection.later:
        sentences.append(
            f"The comparison repeats all this on {counted(1 + len(selection.later), 'split')}; "
            "every other figure and table is of the first."
        )
    sentences.append("Errors are root mean squared errors (RMSE) in the target's units, unless marked MSE.")
    return [" ".join(sentences)]
