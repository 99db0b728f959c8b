import numpy as np
import pytest
from hypothesis import given, strategies as st

import hdda.folds as folds
from hdda import set_seed

sizes = st.lists(st.integers(1, 25), min_size=2, max_size=5)


def labels_of(counts):
    return np.random.default_rng(0).permutation(np.repeat(np.arange(len(counts)), counts))


@pytest.mark.parametrize(
    "deal",
    [
        lambda labels, k: folds.stratified_folds(labels, k, np.random.default_rng(0)),
        folds.balanced_folds,
        folds.sliced_folds,
        lambda labels, k: folds.dealt_folds(len(labels), k),
        lambda labels, k: folds.folds_from_ids(folds.shuffled_fold_ids(len(labels), k, whole_rounds=True)),
    ],
)
@given(sizes, st.integers(2, 12))
def test_each_row_is_tested_once(deal, counts, k):
    set_seed(1)
    assert sorted(np.concatenate(deal(labels_of(counts), k))) == list(range(sum(counts)))


@given(sizes, st.integers(2, 12))
def test_stratified_folds_are_even_in_each_class(counts, k):
    labels = labels_of(counts)
    dealt = folds.stratified_folds(labels, k, np.random.default_rng(0))
    table = np.array([np.bincount(labels[fold], minlength=len(counts)) for fold in dealt])
    assert np.ptp(table, axis=0).max() <= 1
    assert np.ptp(table.sum(axis=1)) <= 1


@given(sizes, st.floats(0.05, 0.95))
def test_a_holdout_leaves_every_class_a_training_row(counts, share):
    labels = labels_of(counts)
    held = np.bincount(
        labels[folds.stratified_holdout(labels, share, np.random.default_rng(0))], minlength=len(counts)
    )
    assert (held < counts).all()
    assert (np.abs(held - share * np.array(counts)) <= 1).all()
