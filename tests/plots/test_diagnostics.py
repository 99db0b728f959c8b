import numpy as np
import pytest
from matplotlib import pyplot

from hdda import binomial, glm, lm, plot


def test_the_four_plots_of_lm_show_its_residuals(dataset):
    fit = lm("mpg ~ wt + hp", dataset("mtcars"))
    axes = plot(fit)
    titles = ["Residuals vs Fitted", "Q-Q Residuals", "Scale-Location", "Residuals vs Leverage"]
    assert [ax.get_title() for ax in axes] == titles
    np.testing.assert_allclose(axes[0].lines[0].get_data(), [fit.fitted(), fit.residuals()])
    np.testing.assert_allclose(axes[3].lines[0].get_data(), [fit.hatvalues(), fit.rstandard()])
    assert {text.get_text() for text in axes[3].texts} == set(fit.cooks_distance().nlargest(3).index)


def test_a_glm_gets_a_half_normal_plot_on_the_given_axes(dataset):
    fit, ax = glm("am ~ wt", binomial, dataset("mtcars")), pyplot.subplots()[1]
    assert plot(fit, which=2, id_n=0, ax=ax) is ax
    x, y = ax.lines[0].get_data()
    np.testing.assert_allclose(y, fit.rstandard().abs())
    assert x.min() > 0
    assert (np.diff(y[np.argsort(x)]) >= 0).all()


@pytest.mark.parametrize("formula", ["mpg ~ 0", "mpg ~ factor(qsec) + wt + hp"])
def test_degenerate_fits_are_drawn(dataset, formula):
    axes = plot(lm(formula, dataset("mtcars")), which=range(1, 6))
    axes[0].figure.canvas.draw()
    assert len(axes[0].lines[0].get_xdata()) == 32
