"""Properties of the number formats. R's own text is compared in the parity cases."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from hdda.printing.layout import WIDTH, format_matrix
from hdda.printing.numbers import as_character, format_number, format_numbers

NUMBERS = st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=20)


@given(NUMBERS, st.integers(1, 15))
def test_every_number_keeps_its_digits_in_one_width(values, digits):
    cells = format_numbers(values, digits)
    assert len({len(cell) for cell in cells}) == 1
    np.testing.assert_allclose(
        [float(cell) for cell in cells], values, rtol=5.001 * 10.0**-digits, atol=5e-324
    )


@given(NUMBERS)
def test_a_matrix_is_wrapped_within_the_line(values):
    assert max(map(len, format_matrix([values, values]).splitlines())) < WIDTH


def test_single_precision_labels_are_their_shortest_decimal():
    assert as_character(np.float32(0.1)) == "0.1"


def test_too_many_digits_are_refused():
    with pytest.raises(ValueError, match="digits"):
        format_number(1.0, 23)
