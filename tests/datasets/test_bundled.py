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


def test_prostate_is_dettlings_matrix():
    x, y = datasets.prostate()
    assert x.shape == (102, 6033) and y.value_counts().to_dict() == {"normal": 50, "tumor": 52}
    np.testing.assert_allclose(x.std(axis=1, ddof=1), 1, atol=1e-4)
    # Patients' profiles are alike, which the garbled matrix's rows are not.
    assert np.median(np.corrcoef(x)) > 0.7 > 0.1 > np.median(np.corrcoef(datasets.singh2002()[0]))


@pytest.mark.parametrize("name", ["prostate", "singh2002", "khan2001", "alon"])
def test_frames_hold_the_same_values_under_the_sources_names(name):
    load = getattr(datasets, name)
    (x, y), (frame, series) = load(), load(as_frame=True)
    np.testing.assert_array_equal(frame, x)
    assert list(series) == list(y) and series.index.equals(frame.index)
    first = ("EWS-T1", "21652") if name == "khan2001" else (0, "V1")
    assert (frame.index[0], frame.columns[0]) == first
