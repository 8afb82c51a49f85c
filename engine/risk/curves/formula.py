"""Parse a formula that a user typed: a true curve in x, or plain arithmetic.

The text is translated into numpy calls, and is never executed as Python.
"""

import ast
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError, Message, Parameter

MAX_LENGTH = 200  # characters
MAX_DEPTH = 30  # operations inside one another
MAX_VALUE = 1e6

FUNCTIONS: dict[str, np.ufunc] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "atan": np.arctan,
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "floor": np.floor,
    "min": np.minimum,
    "max": np.maximum,
}
CONSTANTS = {"pi": np.pi, "e": np.e}
_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_SPELLINGS = str.maketrans({"^": "**", "−": "-", "×": "*", "·": "*", "π": " pi ", "²": "**2 ", "³": "**3 "})
_DECIMAL = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")
_GRAMMAR = f"numbers, pi, e, + - * / ** and brackets, and calls {', '.join(FUNCTIONS)}."

_Term = Callable[[Mapping[str, Any]], Any]  # from the values of the variables


@dataclass(frozen=True)
class Formula:
    """Hold a curve from `parse_formula`. Formulas with the same text are equal, so results can be cached."""

    text: str
    term: _Term = field(compare=False, repr=False)

    def __call__(self, x: Floats) -> Floats:
        """Evaluate the formula at x, of any shape. Raise InputError for NaN or a value beyond ±MAX_VALUE."""
        with np.errstate(all="ignore"):
            values = np.asarray(self.term({"x": x}) + np.zeros(x.shape))
        unusable = ~(abs(values) <= MAX_VALUE)
        if unusable.any():
            raise _not_finite(x[unusable][0])
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_formula, (self.text,)


@lru_cache(maxsize=32)  # the parameters are validated again at each change
def parse_formula(text: str) -> Formula:
    """Parse a formula in x into a curve. Raise InputError if it is malformed, or not finite on [−1, 1].

    >>> parse_formula("x^2 - abs(x)")(np.array([-0.5, 1.0]))
    array([-0.25,  0.  ])
    """
    try:
        formula = Formula(text, _parse(text, ["x"]))
    except InputError as error:
        raise _truth_error(str(error)) from None
    _require_bounded(formula)
    return formula


def evaluate_arithmetic(text: str, variables: Mapping[str, float]) -> float:
    """Return the value of a formula in these variables, which may be NaN or infinite.

    The message of an InputError has no subject, such as "cannot hold '$'", so that the caller can supply it.

    >>> evaluate_arithmetic("sqrt(a) + 2^-1", {"a": 9})
    3.5
    """
    with np.errstate(all="ignore"):
        return float(_parse(text, variables)({name: float(value) for name, value in variables.items()}))


def _parse(text: str, variables: Collection[str]) -> _Term:
    """Compile `text` into a function of the `variables`' values. Raise InputError for any unlisted syntax."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"has {len(text):,} characters: the limit is {MAX_LENGTH}. Shorten it.")
    grammar = f"A formula has {'x, ' if 'x' in variables else ''}{_GRAMMAR}"
    source = " ".join(text.lower().translate(_SPELLINGS).split())
    if stray := re.search(r"[^a-z0-9 .,+\-*/()]", source):
        raise InputError(f"cannot hold {stray[0]!r}. {grammar}")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python's hints are about Python
            tree = ast.parse(source, mode="eval").body
    except SyntaxError:
        raise InputError(
            f"is not a formula: {text[:40]!r}. Write each product with *, as in 2*sin(3*x), and close each "
            "bracket."
        ) from None

    def term(node: ast.expr, depth: int) -> _Term:
        """Compile one node of the syntax tree, which lies `depth` operations deep."""
        if depth > MAX_DEPTH:
            raise InputError(f"has operations more than {MAX_DEPTH} deep. Simplify it.")
        written = source[node.col_offset : node.end_col_offset]
        match node:
            case ast.Name(id=name) if name in variables:
                return lambda values: values[name]
            case ast.Name(id=name) if name in CONSTANTS:
                return lambda values: CONSTANTS[name]
            case ast.Constant() if _DECIMAL.fullmatch(written):
                value = float(written)
                return lambda values: value
            case ast.UnaryOp(op=operator, operand=operand) if type(operator) in _OPERATORS:
                function = _OPERATORS[type(operator)]
                operands = [operand]
            case ast.BinOp(op=operator, left=left, right=right) if type(operator) in _OPERATORS:
                function = _OPERATORS[type(operator)]
                operands = [left, right]
            case ast.Call(func=ast.Name(id=name), args=operands, keywords=[]) if name in FUNCTIONS:
                function = FUNCTIONS[name]
                if len(operands) != function.nin:
                    example = f"{name}(x)" if function.nin == 1 else f"{name}(x, 0)"
                    raise InputError(f"cannot use {written[:40]!r}. Write it as in {example}.")
            case _:
                raise InputError(f"cannot use {written[:40]!r}. {grammar}")
        terms = [term(operand, depth + 1) for operand in operands]
        return lambda values: function(*(operand(values) for operand in terms))

    return term(tree, depth=0)


def _require_bounded(formula: Formula) -> None:
    """Raise InputError if the formula is undefined or has a pole anywhere in [−1, 1].

    A pole, such as that of tan(2*x), can lie between the points of any grid. So the search zooms in on the
    sharpest bends: near a pole the values go on growing, while at a jump or a peak they settle.
    """
    spacing = 1 / 2000
    grid = np.arange(-2000, 2001) / 2000
    on_grid = formula(grid)
    centres = grid[1 + np.argsort(-abs(np.diff(on_grid, 2)))[:32]]
    heights = []
    for _ in range(9):
        windows = np.clip(centres[:, None] + spacing * np.linspace(-2, 2, 41), -1, 1)
        values = formula(windows)
        distances = abs(values - np.median(values, axis=1, keepdims=True))
        centres = windows[np.arange(len(windows)), distances.argmax(axis=1)]
        heights.append(distances.max(axis=1))
        spacing /= 10
    # Around a jump the height stays level, and around anything continuous it shrinks with the window.
    is_pole = (heights[-1] > 0.2 * heights[-4] + 1e-9 * abs(on_grid).max()) & (
        abs(values).max(axis=1) > 1.1 * abs(on_grid).max()
    )
    if is_pole.any():
        raise _not_finite(centres[is_pole][0])


def _not_finite(x: float) -> InputError:
    """Return the error for a formula that has no usable value at x."""
    return _truth_error(
        f"is undefined, infinite or past ±{MAX_VALUE:,.0f} at x = {round(x, 4) + 0.0:g}. "
        "Give a formula that is finite from −1 to 1."
    )


def _truth_error(fault: str) -> InputError:
    """Return an InputError whose message is the name of the parameter `truth`, followed by `fault`."""
    return InputError(Message(Parameter("truth"), " ", fault), "truth")
