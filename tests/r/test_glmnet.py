import pickle
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy import sparse

from hdda import assess_glmnet, coef, cv_glmnet, glmnet, plot, predict, set_seed
from hdda.conditions import HddaWarning


@pytest.fixture
def cars(dataset):
    data = dataset("mtcars")
    return data.iloc[:, 1:], data["mpg"]


@pytest.mark.parametrize("unit", [1e-150, 1e-8, 1e140])
@pytest.mark.parametrize(("alpha", "standardize"), [(0.5, True), (0, True), (1, False)])
def test_the_units_of_x_and_y_do_not_matter(cars, unit, alpha, standardize):
    x, y = cars
    options = {"alpha": alpha, "standardize": standardize, "nlambda": 10}
    expected = predict(glmnet(x, y, **options), x)
    np.testing.assert_allclose(predict(glmnet(x * unit, y, **options), x * unit), expected, rtol=1e-5)
    np.testing.assert_allclose(predict(glmnet(x, y * unit, **options), x) / unit, expected, rtol=1e-5)


def test_a_huge_offset_and_a_constant_column_change_no_coefficient(cars):
    x, y = (cars[0] * 100).round(), cars[1]
    moved = glmnet((x + 1e9).assign(batch=0.1), y + 1e6).beta
    np.testing.assert_allclose(moved.iloc[:-1], glmnet(x, y).beta, rtol=1e-5, atol=1e-8)
    assert not moved.loc["batch"].any()


def test_arguments_by_name_equal_those_by_position(cars):
    x, y = cars
    factors = pd.Series(np.arange(10.0), x.columns)
    by_position = glmnet(
        x, y, exclude=[4], penalty_factor=factors.to_numpy(), upper_limits=[np.inf] * 9 + [0]
    )
    by_name = glmnet(x, y, exclude="wt", penalty_factor=factors[::-1], upper_limits={"carb": 0})
    pd.testing.assert_frame_equal(coef(by_name), coef(by_position))


def test_a_formula_replays_its_offset_and_keeps_incomplete_rows(dataset):
    data = dataset("mtcars")
    fit = pickle.loads(pickle.dumps(glmnet("mpg ~ wt + qsec + offset(hp / 50)", data=data)))
    new = data.assign(qsec=data["qsec"].mask(data["wt"] > 5))
    x = data[["wt", "qsec"]]
    expected = predict(glmnet(x, data["mpg"], offset=data["hp"] / 50), x, s=3, newoffset=data["hp"] / 50)
    pd.testing.assert_series_equal(predict(fit, new, s=3), expected.mask(data["wt"] > 5, axis=0))


def test_classes_come_back_as_given(cars):
    x, y = cars[0], np.where(cars[1] > 20, "thrifty", "thirsty")
    classes = predict(glmnet(x, y, "binomial"), x, s=[1, 1e-3], type="class")
    assert set(classes.iloc[:, 0]) == {"thirsty"}
    assert classes.iloc[:, 1].tolist() == y.tolist()


def test_a_short_path_starts_at_the_usual_lambda(cars):
    assert glmnet(*cars, nlambda=1).lambda_ == pytest.approx(glmnet(*cars).lambda_[:1])


@pytest.mark.parametrize(("limit", "words"), [({"pmax": 3}, "exceeds pmax=3"), ({"maxit": 30}, "maxit=30")])
def test_a_limit_cuts_the_path_short_with_a_warning(cars, limit, words):
    with pytest.warns(HddaWarning, match=words):
        short = glmnet(*cars, **limit)
    np.testing.assert_array_equal(short.beta, glmnet(*cars).beta.iloc[:, : len(short.lambda_)])
    assert 1 < len(short.lambda_) < 30


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"family": "cox"}, "cox"),
        ({"family": "binomial"}, "y"),
        ({"relax": True}, "relax"),
        ({"control": {"epsnr": 1}}, "epsnr"),
        ({"lambda_": [1, -1]}, "lambda_"),
        ({"lambda_min_ratio": 1}, "lambda_min_ratio"),
        ({"weights": -np.ones(32)}, "weights"),
        ({"weights": np.zeros(32)}, "weights"),
        ({"offset": np.full(32, np.nan)}, "offset"),
        ({"penalty_factor": [1, 2]}, "penalty_factor"),
        ({"penalty_factor": 0}, "penalty_factor"),
        ({"exclude": [10]}, "exclude"),
        ({"exclude": ["weight"]}, "weight"),
        ({"lower_limits": 1}, "lower_limits"),
        ({"nlambda_": 6}, "nlambda_"),
        ({"cox_ties": "efron"}, "cox_ties"),
    ],
)
@pytest.mark.parametrize("function", [glmnet, cv_glmnet])
def test_bad_arguments_are_refused_by_name(cars, function, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        function(*cars, **options)


def test_bad_folds_are_refused(cars):
    x, y = cars
    with pytest.raises(ValueError, match="foldid"):
        cv_glmnet(x, y, foldid=np.arange(32) % 4)
    with pytest.raises(ValueError, match="without fold 2"):
        cv_glmnet(x, np.arange(32) % 4 == 1, family="binomial", foldid=np.arange(32) % 4 + 1)


def test_prediction_asks_for_what_it_lacks(cars):
    x, y = cars
    fit = glmnet(x, y, offset=x["wt"])
    with pytest.raises(TypeError, match="newoffset"):
        predict(fit, x)
    with pytest.raises(TypeError, match="offset of the fit"):
        coef(fit, s=0.123, exact=True, x=x, y=y)


def test_plots_show_the_path_and_the_chosen_penalties(cars):
    set_seed(1)
    fit = cv_glmnet(*cars)
    marks = {line.get_label(): line.get_xdata()[0] for line in plot(fit).lines}
    assert marks["lambda.min"] == pytest.approx(-np.log(fit.lambda_min))
    ax = plot(fit.glmnet_fit, xvar="norm", label=True)
    ends = {text.get_text(): text.xy[1] for text in ax.texts}
    assert ends == pytest.approx(fit.glmnet_fit.beta.iloc[:, -1].to_dict())


def test_jerr_says_which_limit_ended_the_path_and_where(cars):
    with pytest.warns(HddaWarning):
        crowded, slow = glmnet(*cars, pmax=3), glmnet(*cars, maxit=20)
    assert (glmnet(*cars).jerr, crowded.jerr, slow.jerr) == (0, -10001 - crowded.dim[1], -1 - slow.dim[1])


def test_a_subset_applies_to_the_weights_and_offset_too(cars):
    (x, y), rows = cars, np.arange(32)
    kept = rows % 4 > 0
    fit = glmnet(x, y, weights=rows, offset=np.sin(rows), subset=kept)
    np.testing.assert_array_equal(
        fit.beta, glmnet(x[kept], y[kept], "gaussian", rows[kept], np.sin(rows[kept])).beta
    )


@pytest.fixture
def flowers(dataset):
    data = dataset("iris")
    return data.iloc[:, :4], data["Species"]


@pytest.mark.parametrize("kind", ["ungrouped", "grouped"])
def test_a_nearly_separable_multinomial_path_is_at_its_optimum_by_default(flowers, kind):
    fit = partial(glmnet, *flowers, "multinomial", type_multinomial=kind)
    default, tight = (pd.concat(coef(fit(thresh=thresh))) for thresh in (1e-7, 1e-20))
    np.testing.assert_allclose(default, tight, rtol=1e-3, atol=1e-3)


def test_multinomial_coefficients_print_as_a_list(flowers):
    text = repr(coef(glmnet(*flowers, "multinomial"), s=0.1))
    assert [line for line in text.splitlines() if "$" in line] == ["$setosa", "$versicolor", "$virginica"]


def test_grouped_cross_validation_counts_the_intercept_as_r_does(flowers):
    fit = cv_glmnet(*flowers, family="multinomial", type_multinomial="grouped", nlambda=10)
    assert (fit.nzero[0], fit.nzero[-1]) == (1, 5)


def test_assessment_matches_classes_by_name(flowers):
    x, y = flowers
    assess = partial(assess_glmnet, glmnet(x, y, "multinomial"), s=0.1)
    expected = assess(x, y).deviance
    assert assess(x, y.cat.reorder_categories(y.cat.categories[::-1])).deviance == pytest.approx(expected)
    assert assess(x, pd.get_dummies(y).iloc[:, ::-1]).deviance == pytest.approx(expected)
    parts = [assess(x[y == name], [name] * 50).deviance for name in y.cat.categories]
    assert np.mean(parts) == pytest.approx(expected)
    with pytest.raises(ValueError, match="'rose'"):
        assess(x, ["rose"] * 150)


def test_a_response_that_the_family_cannot_fit_is_refused(flowers):
    (x, y), counts = flowers, np.arange(1, 151)
    with pytest.raises(ValueError, match="'setosa' has no rows without fold 1"):
        cv_glmnet(x, y, family="multinomial", foldid=np.arange(150) // 50 + 1)
    with pytest.raises(ValueError, match="'setosa' has no row with weight"):
        glmnet(x, y, "multinomial", weights=y != "setosa")
    with pytest.raises(ValueError, match="each of the 3 classes"):
        glmnet(x, y, "multinomial", offset=counts)
    with pytest.raises(ValueError, match="exactly by the offset"):
        glmnet(x, counts, "poisson", offset=np.log(counts))


def test_a_sparse_matrix_is_never_made_dense_or_changed():
    rng = np.random.default_rng(0)
    x = sparse.random_array((2000, 100_000), density=2e-4, format="csc", random_state=rng)
    y, before = x[:, :5000].sum(axis=1) > 0.4, x.copy()

    tracemalloc.start()
    fit = glmnet(x, y, "binomial", lambda_min_ratio=0.5)
    table, classes = coef(fit), predict(fit, x, s=0.01, type="class")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (table.shape, classes.shape) == ((100_001, 100), (2000,))
    assert peak < table.size * 8  # one dense table of coefficients; a dense x is twenty times that
    assert (x != before).nnz == 0


@pytest.mark.parametrize("sign", [-1, 1])
def test_the_labels_of_many_curves_do_not_overlap(sign):
    rng = np.random.default_rng(0)
    fit = glmnet(rng.standard_normal((150, 300)), rng.standard_normal(150), nlambda=10)
    ax = plot(fit, label=True, sign_lambda=sign)
    ax.figure.draw_without_rendering()
    spans = np.array(sorted(tuple(Text.get_window_extent(label).intervaly) for label in ax.texts))
    assert len(spans) > 50 and (spans[1:, 0] >= spans[:-1, 1]).all()
    assert fit.beta.iloc[:, -1].abs().idxmax() in {label.get_text() for label in ax.texts}


def test_a_multinomial_plot_has_a_panel_for_each_class_or_one_of_norms(flowers):
    fit = glmnet(*flowers, "multinomial", nlambda=5)
    assert [ax.get_ylabel() for ax in plot(fit)] == [
        f"Coefficients: Response {name}" for name in fit.classnames
    ]
    ends = {text.get_text(): text.xy[1] for text in plot(fit, label=True, type_coef="2norm").texts}
    assert ends == pytest.approx(np.sqrt(sum(beta.iloc[:, -1] ** 2 for beta in fit.beta.values())).to_dict())
