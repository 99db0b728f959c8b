import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from statsmodels.stats.multitest import multipletests

from hdda import p_adjust

P_VALUES = st.lists(st.floats(0, 1) | st.sampled_from([0.0, 0.01, 0.02, 1.0]), min_size=1, max_size=30)


@given(P_VALUES)
def test_hommels_shortcut_agrees_with_the_quadratic_procedure(p):
    np.testing.assert_allclose(p_adjust(p, "hommel"), multipletests(p, method="hommel")[1], 1e-12, 1e-300)


def test_a_matrix_is_adjusted_as_one_family():
    p = pd.DataFrame([[0.01, 0.02], [np.nan, 0.5]], ["a", "b"], ["u", "v"])
    expected = pd.DataFrame([[0.03, 0.04], [np.nan, 0.5]], p.index, p.columns)
    pd.testing.assert_frame_equal(p_adjust(p), expected)


@pytest.mark.parametrize(("arguments", "message"), [(([1.5],), "p must"), (([0.1, 0.2], "BH", 1), "n must")])
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        p_adjust(*arguments)
