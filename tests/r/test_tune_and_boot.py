import random
import warnings

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from matplotlib import pyplot
from sklearn.tree import DecisionTreeClassifier

from hdda import (
    HddaWarning,
    boot,
    boot_ci,
    cv_glm,
    glm,
    glm_nb,
    lm,
    plot,
    rnorm,
    runif,
    set_seed,
    summary,
    svm,
    tune,
    tune_control,
    tune_knn,
    tune_svm,
)
from tests.parity.answers import dataset
from tests.test_parallel import LOOPBACK

IRIS, CARS = dataset("iris"), dataset("mtcars")
X = CARS["hp"].to_numpy()


@pytest.fixture(scope="module", params=["processes", "cluster"])
def workers(request):
    if request.param == "processes":
        yield {"n_jobs": 2}
        return
    with LocalCluster(n_workers=1, **LOOPBACK) as cluster, Client(cluster, set_as_default=False) as client:
        yield {"scheduler": client}


@pytest.fixture
def figures():
    yield
    pyplot.close("all")


def with_own_generator(**where):
    generator = np.random.default_rng(0)
    return boot(X, lambda x, i: generator.normal(), 20, **where).t


def forest(x, y, depth):
    return DecisionTreeClassifier(max_depth=depth, max_features=1).fit(x, y)


WITHOUT_DRAWS = {
    "boot": lambda **where: boot(X, lambda x, i: x[-i].sum(), 20, **where).t,
    "simple": lambda **where: boot(X, lambda x, i: x[i].mean(), 20, simple=True, **where).t,
    "parametric": lambda **where: (
        boot(X, np.mean, 20, "parametric", ran_gen=lambda x, _: rnorm(9), **where).t
    ),
    "tune": lambda **where: tune(lm, "mpg ~ wt", CARS, **where).performances,
}
WITH_DRAWS = {
    "always": lambda **where: boot(X, lambda x, i: runif(1), 20, **where).t,
    "late": lambda **where: boot(X, lambda x, i: runif(1) if i[0] > 24 else 0, 20, simple=True, **where).t,
    "python": lambda **where: boot(X, lambda x, i: random.random(), 20, **where).t,
    "generator": with_own_generator,
    "knn": lambda **where: tune_knn(IRIS.iloc[:, :2], IRIS["Species"], k=[2, 4], **where).performances,
    "numpy": lambda **where: (
        tune(forest, IRIS.iloc[:, :4], IRIS["Species"], ranges={"depth": [1, 2]}, **where).performances
    ),
}


def seeded(call, **where):
    set_seed(1)
    np.random.seed(1)  # noqa: NPY002
    random.seed(1)
    return np.append(call(**where), runif(1))


@pytest.mark.parametrize("name", WITHOUT_DRAWS)
def test_workers_change_nothing(name, workers):
    with warnings.catch_warnings(action="error", category=HddaWarning):
        np.testing.assert_array_equal(seeded(WITHOUT_DRAWS[name], **workers), seeded(WITHOUT_DRAWS[name]))


@pytest.mark.parametrize("name", WITH_DRAWS)
def test_a_function_that_draws_runs_in_order(name, workers):
    with pytest.warns(HddaWarning, match="draws random numbers"):
        found = seeded(WITH_DRAWS[name], **workers)
    np.testing.assert_array_equal(found, seeded(WITH_DRAWS[name]))


def test_failed_replicates_and_warnings_come_back(workers):
    def fragile(x, rows):
        if rows[0] > 24:
            raise KeyError("gone")
        if rows[0] > 20:
            warnings.warn("nearly", UserWarning, stacklevel=1)
        return rows[0]

    set_seed(1)
    firsts = boot(X, lambda x, rows: rows[0], 40).t[:, 0]
    set_seed(1)
    with pytest.warns(UserWarning, match="nearly"), pytest.warns(HddaWarning, match="of 40 replicates.*gone"):
        found = boot(X, fragile, 40, **workers)
    assert list(found.failures) == np.flatnonzero(firsts > 24).tolist()
    np.testing.assert_array_equal(found.t[:, 0], np.where(firsts > 24, np.nan, firsts))


def test_a_statistic_cannot_change_the_data():
    def permuted(d, rows):
        d["mpg"] = d["mpg"].to_numpy()[rows]
        return d["mpg"].iloc[0]

    cars = CARS.copy()
    set_seed(1)
    found = boot(cars, permuted, 9, "permutation").t
    set_seed(1)
    np.testing.assert_array_equal(
        found, boot(CARS["mpg"].to_numpy(), lambda x, i: x[i[0]], 9, "permutation").t
    )
    pd.testing.assert_frame_equal(cars, CARS)


def test_weights_sum_to_one_in_each_stratum():
    found = boot(X, lambda x, w: np.bincount(CARS["am"].astype(int), w), 9, stype="w", strata=CARS["am"])
    np.testing.assert_allclose(found.t, 1)


def test_progress_is_shown_on_request(capsys):
    boot(X, lambda x, i: 0, 5, progress=True)
    assert "replicate" in capsys.readouterr().err


def test_a_failed_setting_leaves_the_rest():
    set_seed(1)
    with pytest.warns(HddaWarning, match="cost=-1"):
        tuned = tune_svm("Species ~ .", IRIS, cost=[1, -1, 8])
    set_seed(1)
    sound = tune_svm("Species ~ .", IRIS, cost=[1, 8])
    np.testing.assert_array_equal(tuned.performances.dropna(), sound.performances)
    assert "Setting 2 failed: cost must be above 0" in str(summary(tuned))


def test_incomplete_rows_are_not_scored():
    cars = CARS.assign(wt=CARS["wt"].mask(CARS["hp"] > 250), mpg=CARS["mpg"].mask(CARS["hp"] < 60))
    tuned = tune(lm, "mpg ~ wt", cars, tunecontrol=tune_control(cross=len(cars)))
    whole = tune(lm, "mpg ~ wt", cars.dropna(), tunecontrol=tune_control(cross=len(cars) - 3))
    assert tuned.best_performance == pytest.approx(whole.best_performance)


def test_a_formula_reaches_a_mapping():
    variables = {"y": CARS["mpg"].to_numpy(), "x": CARS[["wt", "hp"]].to_numpy(), "other": len}
    mapped = seeded(lambda: tune(lm, "y ~ x", variables).best_performance)
    np.testing.assert_allclose(mapped, seeded(lambda: tune(lm, "mpg ~ wt + hp", CARS).best_performance))


@pytest.mark.parametrize("kind", ["eps-regression", "nu-regression", "one-classification"])
def test_svm_leaves_numpy_s_stream_alone(kind):
    fit = seeded(lambda: [svm("mpg ~ wt", CARS, type=kind), np.random.random()][1])  # noqa: NPY002
    np.testing.assert_array_equal(fit, seeded(np.random.random))


@pytest.mark.usefixtures("figures")
def test_the_svm_plot_marks_support_vectors_in_their_regions():
    fit = svm("Species ~ Petal.Width + Petal.Length", IRIS.drop_duplicates(["Petal.Width", "Petal.Length"]))
    ax = plot(fit, IRIS[::-1], grid=30)
    marked = {tuple(point) for line in ax.lines if line.get_marker() == "x" for point in line.get_xydata()}
    assert marked == set(map(tuple, IRIS.loc[fit.SV.index, ["Petal.Length", "Petal.Width"]].to_numpy()))
    assert len(np.unique(ax.collections[0].get_array().reshape(-1, 3), axis=0)) == 3
    wide = svm("Species ~ .", IRIS)
    slices = [
        plot(wide, IRIS, "Petal.Width ~ Petal.Length", slice={"Sepal.Width": 3, "Sepal.Length": v})
        for v in (4, 7)
    ]
    assert (slices[0].collections[0].get_array() != slices[1].collections[0].get_array()).any()
    assert plot(svm("factor(am) ~ wt + hp + factor(cyl)", CARS), CARS, "wt ~ hp").get_ylabel() == "wt"
    with pytest.raises(ValueError, match="4 variables"):
        plot(wide, IRIS)
    with pytest.raises(ValueError, match="slice names 'Sepal'"):
        plot(wide, IRIS, "Petal.Width ~ Petal.Length", slice={"Sepal": 3})


@pytest.mark.usefixtures("figures")
def test_profiles_and_replicates_are_drawn():
    control = tune_control(cross=3)
    tuned = tune_svm("Species ~ .", IRIS, cost=[0.01, 1], gamma=[0.1, 0.2], tunecontrol=control)
    assert (plot(tuned).get_xscale(), plot(tuned, swapxy=True).get_xscale()) == ("linear", "log")
    assert plot(tuned, "perspective").name == "3d"
    line = tune_svm("Species ~ .", IRIS, cost=[1, 0.01], gamma=0.1, tunecontrol=control)
    np.testing.assert_array_equal(plot(line).lines[0].get_ydata(), line.performances["error"][::-1])
    means = boot(CARS, lambda d, rows: d.iloc[rows].mean(), 50)
    np.testing.assert_array_equal(plot(means, "wt")[1].lines[0].get_ydata(), np.sort(means.t[:, 5]))
    np.testing.assert_array_equal(
        boot_ci(means, 0.8, "perc", "wt").percent, boot_ci(means, 0.8, "perc", 5).percent
    )


def test_tune_scores_a_glm_on_the_scale_of_the_response():
    rng = np.random.default_rng(0)
    d = pd.DataFrame({"x": rng.normal(size=40)})
    d["y"] = (d["x"] + rng.normal(size=40) > 0).astype(int)
    tuned = tune(glm, "y ~ x", data=d, family="binomial", tunecontrol=tune_control(cross=40))
    assert tuned.best_performance == pytest.approx(cv_glm(d, tuned.best_model).delta[0])


def test_a_second_statistic_is_a_variance_only_if_it_looks_like_one():
    x = np.random.default_rng(0).normal(10, size=30)
    set_seed(1)
    with_variance = boot(x, lambda x, rows: [x[rows].mean(), x[rows].var() / 30], R=999)
    with_median = boot(x, lambda x, rows: [x[rows].mean(), np.median(x[rows])], R=999)
    assert boot_ci(with_variance).student is not None
    with pytest.warns(HddaWarning, match="variances"):
        assert boot_ci(with_median).student is None
    assert boot_ci(with_median, index=[0, 1]).student is not None


@pytest.mark.parametrize("index", [[3, 0, 5, 1, 4, 2], range(1, 7), [0, 1, 2, 0, 1, 2]])
def test_boot_takes_rows_by_position_whatever_the_index(index):
    plain = pd.DataFrame({"x": [3.0, 1, 4, 15, 9, 2], "y": [2.0, 7, 1, 8, 2, 8]})
    labelled = plain.set_axis(index)

    def replicates(data, statistic, **options):
        set_seed(1)
        return boot(data, statistic, R=5, **options).t

    expected = replicates(plain, lambda d, i: (d.x - d.y).iloc[i].mean())
    for found in (
        replicates(labelled.x - labelled.y, lambda x, i: x[i].mean()),
        replicates(labelled, lambda d, i: d.x[i].mean() - d.loc[i, "y"].mean()),
        replicates(labelled, lambda d, i: d.loc[i].eval("x - y").mean()),
        replicates(labelled, lambda d, i: lm("I(x - y) ~ 1", data=d.loc[i]).coef()),
        replicates(labelled.x, lambda x, i, y: x[i].mean() - y[i].mean(), y=labelled.y),
        replicates(labelled.x, lambda x, i: (x - labelled.y)[i].mean()),
    ):
        np.testing.assert_allclose(found, expected, atol=1e-12)


def test_cv_glm_estimates_theta_in_each_fold():
    looms = dataset("warpbreaks")
    set_seed(1)
    found = cv_glm(looms, glm_nb("breaks ~ wool + tension", data=looms), K=6)
    np.testing.assert_allclose(found.delta, [140.419215701, 138.837987682], rtol=1e-6)  # R's
