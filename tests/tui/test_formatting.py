import math

import pytest

from tui.formatting import with_error


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (57.04, 2.5, "57.0 ± 2.5"),
        (0.66, 0.022, "0.660 ± 0.022"),
        (123.4564, 0.012, "123.456 ± 0.012"),
        (48.71, 21.9, "48.7 ± 22"),
        (54039.2, 812, "54039 ± 812"),
        (3.1e-8, 2e-9, "3.1e-8 ± 2e-9"),
        (1.5, 0, "1.5"),
        (1.5, math.nan, "1.5"),
    ],
)
def test_a_value_has_at_least_the_decimals_of_its_error(value, error, text):
    assert with_error(value, error) == text
