"""Logistic regression with model selection. The data are Hosmer and Lemeshow's (1989), as in MASS."""

import numpy as np

from hdda import (
    anova,
    binomial,
    confint,
    cut,
    cv_glm,
    drop1,
    factor,
    fitted,
    glm,
    read_csv,
    set_seed,
    step,
    summary,
    table,
    update,
)

d = read_csv("birthwt.csv")
d["race"] = factor(d["race"], labels=["white", "black", "other"])
d["ptd"] = d["ptl"] > 0
d["visits"] = cut(d["ftv"], [-1, 0, 1, np.inf], labels=["0", "1", "2+"])
print(table(race=d["race"], low=d["low"]))

full = glm("low ~ age + lwt + race + smoke + ptd + ht + ui + visits", family=binomial, data=d)
print(summary(full))
print(drop1(full, test="Chisq"))

best = step(full, scope="~ .^2 + I(scale(age)^2)", trace=0)
print(summary(best))
small = update(best, ". ~ . - age:visits - smoke:ui")
print(anova(small, best, test="Chisq"))
print("Odds ratio for hypertension: {:.2f} to {:.2f}".format(*np.exp(np.ravel(confint(small, "ht")))))

print(table(predicted=fitted(best) > 0.5, low=d["low"]))
set_seed(1)
cv = cv_glm(d, best, lambda y, p: np.mean(abs(y - p) > 0.5), K=10)
print(f"Cross-validated error: {cv.delta[0]:.4f}")
