import numpy as np
import pytest
from hypothesis import given, strategies as st

import hdda.folds as folds
from hdda import set_seed
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.tuning import inner_folds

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


@given(sizes, st.integers(2, 12), st.integers(2, 20))
def test_subjects_stay_whole_and_tuning_never_loses_a_class(counts, k, n_subjects):
    labels, rng = labels_of(counts), np.random.default_rng(0)
    groups = 7 * rng.integers(0, n_subjects, len(labels))
    dealt = folds.stratified_folds(labels, k, rng, groups)
    assert sorted(np.concatenate(dealt)) == list(range(len(labels)))
    tuning = folds.tuning_folds(dealt, labels, groups)
    for fold in [*dealt, *tuning, folds.stratified_holdout(labels, 0.4, rng, groups)]:
        assert set(groups[fold]).isdisjoint(np.delete(groups, fold))
    assert all(set(np.delete(labels, fold)) == set(labels) for fold in tuning)


def test_the_subjects_of_a_rare_class_are_shared_out():
    groups, labels = np.arange(200) // 4, np.isin(np.arange(200), [3, 23, 43, 63, 83]).astype(int)
    dealt = folds.stratified_folds(labels, 5, np.random.default_rng(0), groups)
    assert [labels[fold].sum() for fold in dealt] == [1] * 5


def test_inner_folds_keep_subjects_whole_through_subsets():
    groups = np.arange(60) // 3
    x = np.column_stack([np.zeros(60), groups])
    training = ClassStatistics(x, groups % 2, 2, groups).without(np.arange(6)).take_columns(np.array([1]))
    splits = list(inner_folds(training, np.random.default_rng(0)))
    assert len(splits) == 5
    for rest, tested, _ in splits:
        assert set(tested[:, 0]).isdisjoint(rest.x[:, 0])
        np.testing.assert_array_equal(rest.groups, rest.x[:, 0])


@given(sizes, st.integers(8, 40))
def test_small_folds_train_on_the_same_counts(counts, k):
    labels, rng = labels_of(counts), np.random.default_rng(0)
    dealt = folds.stratified_folds(labels, k, rng)
    resamples = folds.even_resamples(dealt, labels, rng)
    rows = [resample.training_rows(len(labels)) for resample in resamples]
    assert all(set(each).isdisjoint(fold) for each, fold in zip(rows, dealt, strict=True))
    table = np.array([np.bincount(labels[each], minlength=len(counts)) for each in rows])
    counts = np.array(counts)
    assert (table == counts - -(-counts // len(dealt)))[:, counts > 1].all()


def test_large_folds_train_on_every_other_row():
    labels, rng = labels_of([51, 77]), np.random.default_rng(0)
    resamples = folds.even_resamples(folds.stratified_folds(labels, 10, rng), labels, rng)
    assert all(len(each.test) + len(each.training_rows(128)) == 128 for each in resamples)
