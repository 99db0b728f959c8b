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

# The rest needs Matrix, bit64 and haven, and a UTF-8 locale.
marked <- function(text, encoding) { Encoding(text) <- encoding; text }
local({
  falling <- 5:1
  as_text <- list(as.character(c(1, NA, NaN, 1e5)), as.character(c(100000L, NA)))
  options(scipen = 100, OutDec = ","); with_options <- as.character(c(1e5, 1.5)); options(scipen = 0, OutDec = ".")
  windows <- marked("\x80 \x93q\x94", "latin1")
  long <- bit64::as.integer64(c("-1", NA, "9218868437227407266"))
  na_level <- addNA(factor(c("u", NA, "NA")))
  zone <- .POSIXct(1.6e9, "CST")
  endless <- .Date(c(Inf, 18000))
  unbalanced <- as.POSIXlt("2020-01-31 12:00", tz = "Europe/Paris"); unbalanced$mday <- unbalanced$mday + 0:1
  unnamed <- unname(data.frame(1:2, 3:4))
  nested <- data.frame(k = 1:2); nested$inner <- data.frame(a = 3:4, b = c("u", "v")); nested$items <- list(1, 2:3)
  counts <- list(x = Matrix::sparseMatrix(1:3, c(1, 1, 2), x = c(1.5, -2, 4), dimnames = list(NULL, c("g1", "g2"))),
                 y = factor(c("u", "v", "u")))
  survey <- data.frame(arm = haven::labelled_spss(c(2, 1, 9), c(control = 1, treated = 2, refused = 9), na_values = 9))
  long_formula <- reformulate(paste0("x", 1:3000), "y", env = globalenv())
  deep <- list(); for (k in 1:300) deep <- list(deep)
  ragged <- structure(list(a = 1:3, b = 1:2), class = "data.frame", row.names = c(NA, -3L))
  save(list = setdiff(ls(), "k"), file = "awkward.RData", compress = "xz")
})
local({
  for (k in 1:1500) assign(paste0("v", k), k)
  save(list = paste0("v", 1:1500), file = "many.RData", compress = "xz")
})
save(named, genes, latin, file = "text.RData", ascii = TRUE)
saveRDS(c("gr\xfcn", "gr\xf6n"), "unmarked.rds", version = 2)
coded <- data.frame(y = c(2, 7, 1, 8, 2, 8, 1, 8, 3), f = gl(3, 3, labels = c("a", "b", "c")), g = gl(3, 1, 9))
contrasts(coded$f) <- contr.sum(3)
contrasts(coded$g) <- "contr.helmert"
saveRDS(list(data = coded, all = coef(lm(y ~ f + g, coded)), some = suppressWarnings(coef(lm(y ~ f, coded[1:6, ])))),
        "contrasts.rds")
suppressWarnings(haven::write_sas(data.frame(dose = c(1.5, NA), arm = c("low", "é"), day = as.Date("2020-01-02")),
                                  "../../trial.sas7bdat"))
# This needs the package arrow, whose columns are compact vectors of its own.
arrow::write_parquet(data.frame(a = c(1.5, NA), b = c(1L, NA), s = c("u", NA), f = factor(c("x", "y"))), stored <- tempfile())
saveRDS(arrow::read_parquet(stored), "arrow.rds")
