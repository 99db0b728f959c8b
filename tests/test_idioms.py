"""What R's scripts commonly write, ported word for word. The expected values are R's."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import hdda


@pytest.fixture(scope="module")
def d():
    return hdda.read_csv(Path(__file__).resolve().parents[1] / "examples" / "birthwt.csv")


@pytest.fixture(scope="module")
def fit(d):
    return hdda.glm("low ~ lwt + smoke", hdda.binomial, d)


@pytest.mark.parametrize("function", [hdda.lm, hdda.glm, hdda.multinom, hdda.polr])
def test_deviance_is_a_field_and_a_method(d, function):
    model = function("race ~ lwt" if function in (hdda.lm, hdda.glm) else "factor(race) ~ lwt", data=d)
    assert model.deviance + 0 == model.deviance() == hdda.deviance(model) > 0


def test_an_argument_that_ends_in_a_dot_may_go_without(d, fit):
    robust = hdda.vcovHC(fit)
    assert hdda.coeftest(fit, vcov=robust).equals(hdda.coeftest(fit, robust))
    assert hdda.Anova(fit, 2, "Wald", vcov=robust).equals(hdda.Anova(fit, 2, "Wald", vcov_=robust))
    assert hdda.prcomp(d, rank=2).x.shape == (189, 2)


def test_tuned_settings_go_straight_into_a_fit(d):
    x, y = d[["age", "lwt"]], hdda.factor(d["low"])
    best = hdda.tune_svm(x, y, gamma=[0.1, 1], cost=[2, 4]).best_parameters
    refit = hdda.svm(x, y, cost=best.cost, gamma=best.gamma)
    assert (refit.cost, refit.gamma) == (best.cost.item(), best.gamma.item())
    with pytest.raises(TypeError, match="cost must be a number"):
        hdda.svm(x, y, cost=pd.Series([1, 2]))


def test_columns_answer_to_their_python_names(fit):
    tidied = hdda.tidy(fit)
    assert tidied.p_value.equals(tidied["p.value"])
    assert not hasattr(tidied, "q_value")


def test_a_position_used_as_a_label_is_explained(d, fit):
    for result, key in [(hdda.coef(fit), 7), (hdda.table(d["low"], d["ht"]), (1, 1))]:
        with pytest.raises((KeyError, IndexError), match=r"iloc|out of bounds"):
            result[key]


def test_addmargins_sums_the_dimensions_asked_for(d):
    counts = hdda.table(race=d["race"], low=d["low"])
    assert str(hdda.addmargins(counts, 1)).splitlines()[-1] == "  Sum 130  59"
    assert hdda.addmargins(counts, "low")["Sum"].tolist() == [96, 26, 67]
    assert hdda.addmargins(hdda.table(d["race"])).tolist() == [96, 26, 67, 189]
    assert hdda.addmargins(hdda.table(d[["ht", "low", "ui"]]))[2, :, 2].tolist() == [130, 59, 189]


def test_yeo_johnson_leaves_alone_a_column_whose_power_is_beyond_three():
    powers = hdda.preProcess(hdda.datasets.spam()[0][["all", "hp", "will", "your"]], "YeoJohnson").yj
    assert powers.to_dict() == pytest.approx({"will": -1.707246659834, "your": -1.170299410340}, abs=1e-4)


def test_every_plot_takes_titles_and_limits(d, fit):
    ax = hdda.plot(hdda.glmnet(d[["age", "lwt"]], d["bwt"]), main="Path", ylab="Grams", ylim=(-1, 9))
    assert (ax.get_title(), ax.get_ylabel(), ax.get_ylim()) == ("Path", "Grams", (-1, 9))
    assert hdda.plot(hdda.prcomp(d), xlab="Axis").get_xlabel() == "Axis"
    panels = np.ravel(hdda.plot(fit, main="Checks"))
    assert panels[0].figure.get_suptitle() == "Checks" and panels[0].get_title() == "Residuals vs Fitted"
    with pytest.raises(TypeError, match=r"no argument pch: it takes which.*on the axes"):
        hdda.plot(fit, pch=19)
    with pytest.raises(TypeError, match="no argument cex_lab: it takes add"):
        hdda.plot(hdda.roc(d["low"], d["lwt"]), cex_lab=2)
    pyplot.close("all")


def test_train_says_what_to_do_about_missing_values(d):
    with pytest.raises(ValueError, match=r"'age'.*na\.omit"):
        hdda.train("bwt ~ age", d.assign(age=d["age"].where(d["age"] < 40)), method="lm")
