# Logistic regression with model selection. The data are Hosmer and Lemeshow's (1989), as in MASS.
d <- read.csv("birthwt.csv")
d$race <- factor(d$race, labels = c("white", "black", "other"))
d$ptd <- d$ptl > 0
d$visits <- cut(d$ftv, c(-1, 0, 1, Inf), labels = c("0", "1", "2+"))
print(table(race = d$race, low = d$low))

full <- glm(low ~ age + lwt + race + smoke + ptd + ht + ui + visits, family = binomial, data = d)
print(summary(full))
print(drop1(full, test = "Chisq"))

best <- step(full, scope = ~ .^2 + I(scale(age)^2), trace = 0)
print(summary(best))
small <- update(best, . ~ . - age:visits - smoke:ui)
print(anova(small, best, test = "Chisq"))
cat(sprintf("Odds ratio for hypertension: %.2f to %.2f\n", exp(confint(small, "ht"))[1], exp(confint(small, "ht"))[2]))

print(table(predicted = fitted(best) > 0.5, low = d$low))
set.seed(1)
cost <- function(y, p) mean(abs(y - p) > 0.5)
cat(sprintf("Cross-validated error: %.4f\n", boot::cv.glm(d, best, cost, K = 10)$delta[1]))
