import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier

from hdda import compare
from hdda.api.rule import fit_rule
from hdda.inputs.subjects import subject_columns
from hdda.sklearn import Discriminant

RNG = np.random.default_rng(0)
WHO = np.arange(160) // 4
COIN = RNG.permutation(np.arange(40) % 2)[WHO]
NOISE = pd.DataFrame(RNG.normal(size=(40, 60))[WHO] + 0.3 * RNG.normal(size=(160, 60))).add_prefix("g")
VISITS = NOISE.assign(mouse=[f"m{k}" for k in WHO], y=COIN)


@pytest.mark.parametrize(
    "column",
    [
        VISITS["mouse"],
        VISITS["mouse"].astype("category"),
        WHO,
        np.where(np.arange(160) % 9, WHO, np.nan),
        WHO + 10**18,
        WHO + 40 * COIN,
        pd.to_datetime(WHO, unit="D"),
    ],
    ids=["text", "factor", "numbers", "gaps", "long numbers", "numbered by class", "dates"],
)
def test_a_subject_is_found_whatever_it_is_called(column):
    table = NOISE.round().assign(a=column)
    for rows in (RNG.permutation(160), np.arange(150)):
        assert subject_columns(table.iloc[rows], COIN[rows]) == ["a"]


def test_a_subject_may_seldom_change_its_class():
    assert subject_columns(VISITS[["mouse"]], np.r_[1 - COIN[0], COIN[1:]]) == ["mouse"]


def test_features_are_not_taken_for_subjects():
    age = RNG.integers(20, 70, 160)
    counts = pd.DataFrame(RNG.poisson(30, size=(160, 3000)))
    assert subject_columns(counts.assign(age=age, old=np.where(age > 50, "a", "b")), 1 * (age > 50)) == []
    assert subject_columns(VISITS[["mouse"]], 1 * (np.arange(160) < 4)) == []  # a rare class leaves most pure


@pytest.mark.parametrize("door", [compare, fit_rule])
def test_every_way_in_asks(door):
    for arguments in [
        (VISITS.drop(columns="y"), COIN),
        ("y ~ g0 + g1", VISITS),
        (NOISE.set_index(VISITS["mouse"]), COIN),
    ]:
        with pytest.raises(ValueError, match=r"'mouse'.*groups="):
            door(*arguments, "dlda")
        door(*arguments, "dlda", groups="mouse")
        door(*arguments, "dlda", groups=False)


def test_a_named_column_is_the_same_as_a_vector():
    options = {"rules": "sda", "repeats": 1, "seed": 1}
    expected = compare(NOISE, COIN, groups=WHO, **options).table.drop(columns="seconds")
    for arguments in [("y ~ .", VISITS), (VISITS.drop(columns="y"), COIN)]:
        found = compare(*arguments, groups="mouse", **options).table
        pd.testing.assert_frame_equal(found.drop(columns="seconds"), expected)


def test_a_coin_for_each_subject_cannot_be_learnt():
    rng = np.random.default_rng(1)
    coins = [rng.permutation(np.arange(40) % 2)[WHO] for _ in range(20)]
    errors = [
        [compare(NOISE, coin, "sda", 5, 1, seed=1, groups=groups).table["error"].iloc[0] for coin in coins]
        for groups in (WHO, None)
    ]
    assert np.mean(errors[0]) == pytest.approx(0.5, abs=0.05)
    assert np.mean(errors[1]) < 0.15


@pytest.mark.parametrize(
    "posteriors",
    [
        lambda coin, groups, new: fit_rule(NOISE, coin, "lasso", groups=groups).predict(new, "posterior"),
        lambda coin, groups, new: Discriminant().fit(NOISE, coin, groups=groups).predict_proba(new),
    ],
)
def test_tuning_on_whole_subjects_is_not_sure_of_a_coin(posteriors):
    rng = np.random.default_rng(2)
    new = pd.DataFrame(rng.normal(size=(200, 60)), columns=NOISE.columns)
    coins = [rng.permutation(np.arange(40) % 2)[WHO] for _ in range(4)]
    assert np.mean([np.max(posteriors(coin, WHO, new), axis=1) > 0.99 for coin in coins]) < 0.03
    assert np.mean(np.max(posteriors(coins[0], None, new), axis=1) > 0.99) > 0.2


def test_an_estimator_that_splits_by_group_gets_the_groups():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=GroupKFold(2))
    assert not compare(NOISE, COIN, search, 2, 1, groups=WHO, seed=1).failures


def test_test_rows_must_be_of_other_subjects():
    def run(first, second, **options):
        return compare("y ~ g0 + g1", first, "dlda", test=(second, second["y"]), **options)

    assert run(VISITS[:120], VISITS[120:], groups="mouse").design.endswith("40 separate rows, from 10 groups")
    for first, options in [(VISITS[::2], {"groups": "mouse"}), (VISITS[::4], {})]:
        with pytest.raises(ValueError, match="shares values of 'mouse'"):
            run(first, VISITS[1::4], **options)
    run(*(VISITS[start::4].assign(mouse=np.arange(40)) for start in (0, 1)))  # each table's own row numbers


def test_a_trained_rule_does_not_keep_its_subjects_names():
    assert b"m17" not in pickle.dumps(fit_rule(NOISE, COIN, "dlda", groups=VISITS["mouse"]))


def test_a_whole_number_feature_that_nearly_separates_the_classes_is_no_subject():
    y = np.arange(40) % 2
    counts = (np.random.default_rng(0).normal(0, 10, (200, 40)) + 25 * y).round()
    assert [subject_columns(pd.DataFrame({"count": each}), y) for each in counts] == [[]] * 200
