"""The products behind the count models, against NumPy's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from hdda.classification.bayes import products
from hdda.inputs.features import read_features


def wide_indices(kind):
    def convert(x):
        x = kind(x)
        x.indices, x.indptr = x.indices.astype(np.int64), x.indptr.astype(np.int64)
        return x

    return convert


FORMS = {
    "C": np.ascontiguousarray,
    "F": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "csr": sparse.csr_array,
    "csc": sparse.csc_array,
    "csr64": wide_indices(sparse.csr_array),
    "csc64": wide_indices(sparse.csc_array),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(("n", "p", "width"), [(1, 1, 2), (0, 3, 2), (700, 37, 3), (5, 600, 8), (9, 20, 9)])
def test_a_product_is_numpys_on_any_number_of_threads(form, n, p, width, monkeypatch):
    rng = np.random.default_rng(0)
    x, table = rng.poisson(0.3, (n, p)).astype(float), rng.normal(size=(p, width)).clip(0)
    serial = products.thin_product(form(x), table)
    assert_allclose(serial, x @ table)
    monkeypatch.setattr(products, "thread_count", lambda work: 3)
    assert_array_equal(products.thin_product(form(x), table), serial)


@pytest.mark.parametrize(
    ("indices", "starts"), [([0, 3], [0, 1, 2]), ([-1, 0], [0, 2, 2]), ([0, 1], [0, 3, 2])], ids=str
)
def test_a_sparse_matrix_whose_indices_point_outside_it_is_refused(indices, starts):
    x = sparse.csr_array((np.ones(2), indices, starts), shape=(2, 3))
    with pytest.raises(ValueError, match="ind"):
        read_features(x, sparse=True)
