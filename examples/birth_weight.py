"""Risk factors for low birth weight: odds ratios, model selection, discrimination and calibration.

The data are Hosmer and Lemeshow's (1989), as in MASS.
"""

import numpy as np
import pandas as pd

from hdda import (
    Anova,
    addmargins,
    auc,
    binomial,
    boot,
    boot_ci,
    chisq_test,
    ci_auc,
    coef,
    coeftest,
    confint,
    coords,
    cut,
    cv_glm,
    factor,
    fisher_test,
    formula,
    glm,
    hoslem_test,
    lrtest,
    pchisq,
    predict,
    read_csv,
    roc,
    roc_test,
    set_seed,
    stepAIC,
    summary,
    t_test,
    table,
    tidy,
    update,
    vcovHC,
    vif,
    wilcox_test,
)

d = read_csv("birthwt.csv")
d["race"] = factor(d["race"], labels=["white", "black", "other"])
d["smoke"] = factor(d["smoke"], labels=["no", "yes"])
d["ptd"] = d["ptl"] > 0
d["visits"] = cut(d["ftv"], [-1, 0, 1, np.inf], labels=["0", "1", "2+"])
print(summary(d[["age", "lwt", "race", "smoke", "ptd"]]))

x = table(smoke=d["smoke"], low=d["low"])
print(addmargins(x))
print(chisq_test(x))
print(t_test("lwt ~ low", data=d))
print(wilcox_test("age ~ low", data=d))
print(f"Hypertension, Fisher's exact p: {fisher_test(d['ht'], d['low']).p_value:.4f}")

full = glm("low ~ age + lwt + race + smoke + ptd + ht + ui + visits", family=binomial, data=d)
print(summary(full))
print(vif(full))
print(Anova(full))

best = stepAIC(full, direction="both", trace=False)
print(best.anova)
print(lrtest(best, full))
p = pchisq(best.null_deviance - best.deviance, best.df_null - best.df_residual, lower_tail=False)
print(f"Against no model: p = {p:.3g}")
print(np.exp(pd.concat([coef(best).rename("OR"), confint(best)], axis=1)))
print(tidy(best, exponentiate=True, conf_int=True))
print(coeftest(best, vcov=vcovHC(best, type="HC0")))

d["risk"] = predict(best, type="response")
d["simple"] = predict(update(best, ". ~ lwt + smoke"), type="response")
risk = roc("low ~ risk", data=d)
simple = roc("low ~ simple", data=d)
print(auc(risk))
print(ci_auc(risk))
print(coords(risk, "best"))
print(roc_test(risk, simple))

test = hoslem_test(d["low"], d["risk"], g=10)
print(f"Hosmer-Lemeshow: {test.statistic:.4f}, p = {test.p_value:.4f}")


# A resample can separate the classes. hdda warns of that, and R does not.
def slope(data, rows):
    """The calibration slope, on all the births, of the model refitted to a bootstrap sample."""
    data = data.assign(score=predict(glm(formula(best), binomial, data.iloc[rows]), data))
    return coef(glm("low ~ score", binomial, data))["score"]


set_seed(1)
slopes = boot(d, slope, R=100)
limits = np.ravel(boot_ci(slopes, type="perc").percent)
print(f"Calibration slope: {np.mean(slopes.t):.3f} ({limits[3]:.3f} to {limits[4]:.3f})")
cv = cv_glm(d, best, lambda y, p: np.mean(abs(y - p) > 0.5), K=10)
print(f"Cross-validated error: {cv.delta[0]:.4f}")
