"""Results printed in books and in R's help pages.

ISLR is James, Witten, Hastie and Tibshirani, An Introduction to Statistical Learning (2013, 2021).
"""

import numpy as np
import pytest

from hdda import Gamma, binomial, cv_glm, glm, lm, poisson, sample_rows, set_seed, table


def shows(result, expected):
    lines = [line.rstrip() for line in str(result).splitlines()]
    assert [line for line in expected.strip("\n").splitlines() if line not in lines] == []


@pytest.mark.parametrize(
    ("terms", "estimates", "errors"),
    [
        ("balance", [-10.6513, 0.0055], [0.3612, 0.0002]),
        ("student", [-3.5041, 0.4049], [0.0707, 0.1150]),
        (
            "balance + I(income / 1000) + student",
            [-10.8690, 0.0057, 0.0030, -0.6468],
            [0.4923, 0.0002, 0.0082, 0.2363],
        ),
    ],
)
def test_default_in_islr_tables_4_1_to_4_3(dataset, terms, estimates, errors):
    rows = glm(f"default ~ {terms}", binomial, dataset("Default")).summary().coefficients
    np.testing.assert_allclose(rows[["Estimate", "Std. Error"]].T, [estimates, errors], atol=5e-5)


def test_smarket_in_the_lab_of_islr_chapter_4(dataset):
    market = dataset("Smarket")
    fit = glm("Direction ~ Lag1 + Lag2 + Lag3 + Lag4 + Lag5 + Volume", data=market, family=binomial)
    shows(
        fit.summary(),
        """
             Estimate Std. Error z value Pr(>|z|)
(Intercept) -0.126000   0.240736  -0.523    0.601
Lag1        -0.073074   0.050167  -1.457    0.145
Lag2        -0.042301   0.050086  -0.845    0.398
Lag3         0.011085   0.049939   0.222    0.824
Lag4         0.009359   0.049974   0.187    0.851
Lag5         0.010313   0.049511   0.208    0.835
Volume       0.135441   0.158360   0.855    0.392
    Null deviance: 1731.2  on 1249  degrees of freedom
Residual deviance: 1727.6  on 1243  degrees of freedom
AIC: 1741.6
Number of Fisher Scoring iterations: 3
""",
    )
    guess = np.where(fit.predict(type="response") > 0.5, "Up", "Down")
    assert table(guess, market["Direction"]).to_numpy().tolist() == [[145, 141], [457, 507]]


@pytest.mark.parametrize(
    ("kind", "errors"),
    [("Rounding", [26.14, 19.82, 19.78]), ("Rejection", [23.27, 18.72, 18.79])],
    ids=["first edition", "second edition"],
)
@pytest.mark.filterwarnings("ignore:.*Rounding")
def test_auto_validation_errors_in_the_lab_of_islr_chapter_5(dataset, kind, errors):
    auto = dataset("Auto")
    set_seed(1, sample_kind=kind)
    train = np.isin(np.arange(392), sample_rows(392, 196))
    set_seed(1, sample_kind="Rejection")
    fits = [lm(f"mpg ~ poly(horsepower, {degree})", auto, subset=train) for degree in (1, 2, 3)]
    assert [round(((auto["mpg"] - fit.predict(auto))[~train] ** 2).mean(), 2) for fit in fits] == errors


def test_auto_leave_one_out_errors_in_the_lab_of_islr_chapter_5(dataset):
    auto = dataset("Auto")
    fits = [glm(f"mpg ~ poly(horsepower, {degree})", data=auto) for degree in range(1, 6)]
    assert [round(cv_glm(auto, fit).delta[0], 2) for fit in fits] == [24.23, 19.25, 19.33, 19.42, 19.03]


def test_dobsons_trial_in_the_help_of_glm():
    """Dobson (1990), page 93."""
    trial = {
        "counts": [18, 17, 15, 20, 10, 20, 25, 13, 12],
        "outcome": list("123") * 3,
        "treatment": list("111222333"),
    }
    shows(
        glm("counts ~ outcome + treatment", family=poisson(), data=trial).summary(),
        """
(Intercept)  3.045e+00  1.709e-01  17.815   <2e-16 ***
outcome2    -4.543e-01  2.022e-01  -2.247   0.0246 *
outcome3    -2.930e-01  1.927e-01  -1.520   0.1285
    Null deviance: 10.5814  on 8  degrees of freedom
Residual deviance:  5.1291  on 4  degrees of freedom
AIC: 56.761
Number of Fisher Scoring iterations: 4
""",
    )


def test_clotting_times_in_the_help_of_glm():
    """McCullagh and Nelder (1989), pages 300 to 302."""
    clotting = {"u": [5, 10, 15, 20, 30, 40, 60, 80, 100], "lot1": [118, 58, 42, 35, 27, 25, 21, 19, 18]}
    shows(
        glm("lot1 ~ log(u)", data=clotting, family=Gamma).summary(),
        """
(Intercept) -0.0165544  0.0009275  -17.85 4.28e-07 ***
log(u)       0.0153431  0.0004150   36.98 2.75e-09 ***
(Dispersion parameter for Gamma family taken to be 0.002446059)
Residual deviance: 0.01673  on 7  degrees of freedom
AIC: 37.99
""",
    )


def test_plant_weights_in_the_help_of_lm():
    """Dobson (1990), page 9."""
    control = [4.17, 5.58, 5.18, 6.11, 4.50, 4.61, 5.17, 4.53, 5.33, 5.14]
    treated = [4.81, 4.17, 4.41, 3.59, 5.87, 3.83, 6.03, 4.89, 4.32, 4.69]
    shows(
        lm("weight ~ group", {"weight": control + treated, "group": ["Ctl"] * 10 + ["Trt"] * 10}).summary(),
        """
-1.0710 -0.4938  0.0685  0.2462  1.3690
(Intercept)   5.0320     0.2202  22.850 9.55e-15 ***
groupTrt     -0.3710     0.3114  -1.191    0.249
Residual standard error: 0.6964 on 18 degrees of freedom
Multiple R-squared:  0.07308,\tAdjusted R-squared:  0.02158
F-statistic: 1.419 on 1 and 18 DF,  p-value: 0.249
""",
    )
