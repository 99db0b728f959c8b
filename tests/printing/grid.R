# Records R's text for a grid of numbers, from which the rules of hdda.printing are read.
#   Rscript tests/printing/grid.R      writes tests/printing/grid.json.gz
set.seed(1)
exact <- function(x) I(sprintf("%a", x))
grid <- list(version = R.version.string)
add <- function(name, x, options, answer) {
  grid[[name]][[length(grid[[name]]) + 1]] <<- list(x = exact(x), options = options, answer = I(answer))
}
draw <- function(n, low, high) signif(10^runif(n, low, high), sample(c(1:4, 15, 15, 15), n, TRUE))
signs <- function(n) sample(c(-1, 1), n, TRUE)

# Numbers at and just below powers of ten, alone and beside others.
for (digits in c(1:5, 7, 10, 15)) for (power in c(-100, -5, -3, -1:7, 10, 14, 15, 100)) {
  below <- c(10^power * (1 - c(0, 0.4, 0.6, 4) * 10^-digits), if (power %in% 1:10) 10^power - c(0.4, 0.5, 0.6))
  for (x in below) for (others in list(NULL, -0.5, 0.0625)) {
    add("format", c(x, others), list(digits = digits), format(c(x, others), digits = digits))
  }
}
for (i in 1:500) {
  x <- draw(3, -6, 7) * signs(3)
  digits <- sample(15, 1)
  add("format", x, list(digits = digits), format(x, digits = digits))
}

ps <- c(1, 0.5, 0.12, 0.123456789, 0.0123456789, 0.00123456789, 1e-3, 9.99e-4, 1.23456789e-4, 1e-4, 9.99e-5, 1e-9, 1.23456789e-9)
for (digits in 1:10) for (eps in c(.Machine$double.eps, 1e-3, 1.2345e-4, 0)) {
  for (x in c(list(0, c(0, NA), c(ps, 0, NA)), lapply(ps, c, 0))) {
    add("pvalues", x, list(digits = digits, eps = exact(eps)), format.pval(x, digits, eps))
  }
}

# Halfway cases, and numbers on both sides of the size from which nothing is rounded.
for (digits in c(-5:17, 20, 25, 40)) {
  x <- c((c(0:30, sample(1e6, 20)) + 0.5) / 10^digits, 10^(c(runif(20, -1, 14), runif(60, 14.7, 15.3)) - digits))
  x <- c(x * signs(length(x)), 0, Inf, NA)
  add("round", x, list(digits = digits), sprintf("%a", round(x, digits)))
}

pvalues <- function(n) sample(c(draw(6, -4, 0), draw(2, -20, -3), 0, 0.001, 0.01, 0.05, 0.1, 1), n)
for (i in 1:600) {
  n <- sample(3, 1)
  digits <- sample(2:8, 1)
  size <- runif(1, -7, 6)
  m <- cbind(draw(n, size, size + 3) * signs(n), draw(n, size, size + 1), draw(n, -3, 5) * signs(n), pvalues(n))
  dimnames(m) <- list(letters[1:n], c("Estimate", "Std. Error", "z value", "Pr(>|z|)"))
  if (i %% 7 == 0) m[1, ] <- NA
  if (i %% 11 == 0) m[n, ] <- c(0, 0, NaN, NaN)
  if (i %% 13 == 0) m[n, ] <- c(1, Inf, 0, 1)
  if (i %% 17 == 0 && i %% 7 != 0) m[, 1:2] <- 10^(digits - 1) + sample(99, 2 * n) + 0.47
  add("coefficients", t(m), list(digits = digits), capture.output(printCoefmat(m, digits = digits)))
}
for (i in 1:400) {
  n <- sample(2:4, 1)
  digits <- sample(3:7, 1)
  size <- runif(1, -8, 6)
  m <- cbind(sample(c(1:9, 123456), n), draw(n, size, size + 5), draw(n, -1, 4) * signs(n), draw(n, -3, 5), pvalues(n))
  dimnames(m) <- list(letters[1:n], c("Df", "Sum Sq", "AIC", "F value", "Pr(>F)"))
  if (i %% 2 == 0) m[n, -3] <- NA
  if (i %% 13 == 0) m[1, 3] <- -Inf
  table <- structure(as.data.frame(m), class = c("anova", "data.frame"))
  add("anova", t(m), list(digits = digits), capture.output(print(table, digits = digits)))
}

file <- gzfile("tests/printing/grid.json.gz", "w")
writeLines(jsonlite::toJSON(grid, auto_unbox = TRUE), file)
close(file)
