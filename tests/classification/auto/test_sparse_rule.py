import numpy as np
import pytest

from hdda.classification.auto.rule import fit_sparse
from hdda.classification.covariance.shrinkage import shrinkage
from hdda.classification.linear import fit_linear
from tests.classification.auto.samples import chained, error_of, training_of


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("select", ["auto", "hc"])
def test_it_beats_a_shrinkage_covariance_on_a_shuffled_chain(n_classes, select):
    order = np.random.default_rng(0).permutation(900)
    (x, y), (new, truth) = (chained(n, 900, n_classes, rho=0.85, shift=0.6, seed=n) for n in (120, 500))
    training = training_of(x[:, order], y)
    rival = error_of(fit_linear(training, shrinkage(training).covariance), new[:, order], truth)
    assert error_of(fit_sparse(training, select=select), new[:, order], truth) < rival / 2


def test_innovated_scores_select_the_shifted_features_and_read_their_neighbours():
    fit = fit_sparse(training_of(*chained(200, 300, shift=1.0)), score="cat", select=20)
    assert np.mean(fit.selected % 15 == 0) >= 0.9
    assert len(fit.selected) == 20 < fit.n_features
