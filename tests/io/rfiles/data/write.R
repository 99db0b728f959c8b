# Writes the files beside it: run from this folder.
trial <- data.frame(
  count = c(1L, NA), name = c("é", NA), arm = factor(c("b", NA), c("b", "a")), grade = ordered(1:2),
  ok = c(TRUE, NA), day = as.Date(c("2020-01-02", NA)), when = as.POSIXct("2020-01-02 03:00", tz = "UTC"),
  dose = c(1.5, NA), dose = 3:4, m = I(matrix(1:4, 2)), row.names = c("ann", "bob"), check.names = FALSE
)
saveRDS(trial, "trial.rds")
named <- c(a = 1, b = 2)
genes <- matrix(1:4, 2, dimnames = list(NULL, c("g1", "g2")))
words <- matrix(c("a", "b", "c", "d"), 2)
counts <- table(a = 1:2, b = 1:2)
repeated <- list(a = 1, a = 2)
latin <- iconv("é", "UTF-8", "latin1")
flowers <- iris
model <- y ~ x
save(named, genes, words, counts, repeated, latin, flowers, model, file = "objects.RData")
