# Risk factors for low birth weight: odds ratios, model selection, discrimination and calibration.
# The data are Hosmer and Lemeshow's (1989), as in MASS.
library(MASS)
library(boot)
library(broom)
library(car)
library(lmtest)
library(pROC)
library(sandwich)

d <- read.csv("birthwt.csv")
d$race <- factor(d$race, labels = c("white", "black", "other"))
d$smoke <- factor(d$smoke, labels = c("no", "yes"))
d$ptd <- d$ptl > 0
d$visits <- cut(d$ftv, c(-1, 0, 1, Inf), labels = c("0", "1", "2+"))
print(summary(d[c("age", "lwt", "race", "smoke", "ptd")]))

x <- table(smoke = d$smoke, low = d$low)
print(addmargins(x))
print(chisq.test(x))
print(t.test(lwt ~ low, data = d))
print(wilcox.test(age ~ low, data = d))
cat(sprintf("Hypertension, Fisher's exact p: %.4f\n", fisher.test(d$ht, d$low)$p.value))

full <- glm(low ~ age + lwt + race + smoke + ptd + ht + ui + visits, family = binomial, data = d)
print(summary(full))
print(vif(full))
print(Anova(full))

best <- stepAIC(full, direction = "both", trace = FALSE)
print(best$anova)
print(lrtest(best, full))
cat(sprintf("Against no model: p = %.3g\n",
            pchisq(best$null.deviance - best$deviance, best$df.null - best$df.residual, lower.tail = FALSE)))
print(exp(cbind(OR = coef(best), confint(best))))
print(tidy(best, exponentiate = TRUE, conf.int = TRUE))
print(coeftest(best, vcov = vcovHC(best, type = "HC0")))

d$risk <- predict(best, type = "response")
d$simple <- predict(update(best, . ~ lwt + smoke), type = "response")
risk <- roc(low ~ risk, data = d)
simple <- roc(low ~ simple, data = d)
print(auc(risk))
print(ci.auc(risk))
print(coords(risk, "best"))
print(roc.test(risk, simple))

# Hosmer and Lemeshow's test, which ResourceSelection has as hoslem.test.
tenth <- cut(d$risk, quantile(d$risk, 0:10 / 10), include.lowest = TRUE)
expected <- rowsum(cbind(1 - d$risk, d$risk), tenth)
statistic <- sum((table(tenth, d$low) - expected)^2 / expected)
cat(sprintf("Hosmer-Lemeshow: %.4f, p = %.4f\n", statistic, pchisq(statistic, 8, lower.tail = FALSE)))

# The calibration slope, on all the births, of the model refitted to each bootstrap sample.
slope <- function(data, rows) {
  data$score <- predict(glm(formula(best), binomial, data[rows, ]), data)
  coef(glm(low ~ score, binomial, data))["score"]
}
set.seed(1)
slopes <- boot(d, slope, R = 100)
limits <- boot.ci(slopes, type = "perc")$percent
cat(sprintf("Calibration slope: %.3f (%.3f to %.3f)\n", mean(slopes$t), limits[4], limits[5]))
cost <- function(y, p) mean(abs(y - p) > 0.5)
cat(sprintf("Cross-validated error: %.4f\n", cv.glm(d, best, cost, K = 10)$delta[1]))
