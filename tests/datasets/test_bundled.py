import numpy as np
import pandas as pd
import pytest

from hdda import datasets


@pytest.mark.parametrize("name", ["singh2002", "khan2001", "alon"])
def test_gene_data_are_rs_to_the_bit(name, dataset):
    (x, y), (r_x, r_y) = datasets.BUNDLED[name](), dataset(name)
    np.testing.assert_array_equal(x, r_x)
    assert (list(y), list(y.categories)) == (list(r_y), list(r_y.categories))


def test_spam_is_rs_to_the_bit(dataset):
    x, y = datasets.spam()
    theirs = dataset("spam")
    assert [*x.columns, y.name] == list(theirs.columns)
    np.testing.assert_array_equal(x, theirs.iloc[:, :-1])
    assert pd.Series(list(theirs["type"])).eq(y.astype(str)).all()
