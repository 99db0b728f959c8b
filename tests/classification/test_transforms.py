import numpy as np
import pytest
from scipy import stats

from hdda.classification.transforms import N_KNOTS, plausible_transforms, transformed
from tests.classification.auto.samples import counted, training_of

Y = np.arange(90) % 3


def test_knots_have_their_normal_scores_and_the_rest_is_interpolated():
    rng = np.random.default_rng(0)
    x, new = np.round(rng.lognormal(-1, 2, (2, 90, 300)), 1)
    training, transform = transformed(training_of(x, Y), "normal")
    exact = stats.norm.ppf(stats.rankdata(x, axis=0) / 91)
    at_knot = (x[:, None] == transform.knots).any(axis=1)
    np.testing.assert_allclose(training.x[at_knot], exact[at_knot], atol=1e-12)
    assert np.corrcoef(training.x.ravel(), exact.ravel())[0, 1] > 0.97
    expected = [np.interp(*parts) for parts in zip(new.T, transform.knots.T, transform.scores.T, strict=True)]
    np.testing.assert_allclose(transform.apply(np.asfortranarray(new)).T, expected, atol=1e-12)
    assert transform.knots.shape == (N_KNOTS, 300)


def test_units_signs_and_origins_do_not_matter_and_the_data_are_left_alone():
    x = np.random.default_rng(0).poisson(np.arange(40) / 4, (90, 40)).astype(float)
    other = 7 - x / 1024
    first, second = (transformed(training_of(each, Y), "normal")[0].x for each in (x, other))
    np.testing.assert_allclose(first, -second, atol=1e-12)
    np.testing.assert_array_equal(other, 7 - x / 1024)


def test_rows_left_out_play_no_part():
    x = np.random.default_rng(0).lognormal(size=(90, 5))
    _, transform = transformed(training_of(x, Y).without(np.arange(30)), "counts")
    np.testing.assert_array_equal(
        transform.knots, transformed(training_of(x[30:], Y[30:]), "counts")[1].knots
    )


def test_counts_ignore_the_library_size_and_missing_values_stay_missing():
    x, y = counted(60, 0)
    _, transform = transformed(training_of(x, y), "counts")
    np.testing.assert_allclose(transform.apply(x * np.arange(1, 61)[:, None]), transform.apply(x), atol=1e-9)
    with pytest.raises(ValueError, match=r"feature 0 .* negative"):
        transformed(training_of(x - 1, y), "counts")
    assert np.isfinite(transform.apply(np.zeros((1, x.shape[1])))).all()
    assert np.isnan(transform.apply(np.full((1, x.shape[1]), np.nan))).all()


@pytest.mark.parametrize("shape", [(30, 3000), (9000, 60)])
@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda z: z, []),
        (lambda z: 1.0 * (z > 1), []),
        (np.exp, ["normal"]),
        (lambda z: np.round(np.exp(z / 2)), ["normal"]),
        (lambda z: np.round(np.exp(z + z[:, :1])) - 1, ["normal"]),
        (lambda z: np.round(np.exp(z + z[:, :1])), ["normal", "counts"]),
    ],
)
def test_only_suitable_transforms_are_tried(shape, draw, expected):
    x = draw(np.random.default_rng(0).standard_normal(shape))
    assert plausible_transforms(training_of(x, np.arange(len(x)) % 2)) == expected
