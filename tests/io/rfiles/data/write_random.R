# Writes random objects in each of R's formats, and R's own account of them: Rscript write_random.R FOLDER COUNT SEED
# Needs a UTF-8 locale, and the packages Matrix, jsonlite, tibble, data.table, bit64 and haven.
given <- commandArgs(TRUE)
suppressMessages(library(Matrix))
set.seed(as.integer(given[3]))

one_of <- function(...) ...elt(sample.int(...length(), 1))
draw <- function(values, n) values[sample.int(length(values), n, TRUE)]
gaps <- function(x) { if (runif(1) < 0.4) x[runif(length(x)) < 0.3] <- NA; x }
words <- c("a", "b c", "", "NA", "é", "漢字", "😀", "a\\b\n\"?'\t", iconv("grün", "UTF-8", "latin1"), strrep("long", 80))
labels <- function(n) one_of(sprintf("n%d", seq_len(n)), draw(words, n), as.character(seq_len(n)))
doubles <- function(n) one_of(rnorm(n), round(rnorm(n) * 10^sample(-8:14, n, TRUE), 3),
                              draw(c(0, 1e5, 1e15, 0.1 + 0.2, 1e-300, Inf, -Inf, NaN, 123456.7), n))
integers <- function(n) draw(c(-3:3, 100000L, .Machine$integer.max, -.Machine$integer.max), n)
zones <- c("UTC", "Europe/Paris", "America/Sao_Paulo", "Asia/Kolkata")
instants <- function(n) .POSIXct(gaps(round(runif(n, 0, 2e9) * 4) / 4), draw(zones, 1))
run <- function(n) { from <- sample(-5:5, 1); if (n == 0) integer() else from:(from + one_of(-1, 1) * (n - 1)) }

plain <- function(n) one_of(
  gaps(doubles(n)), gaps(integers(n)), gaps(draw(c(TRUE, FALSE), n)), gaps(draw(words, n)), run(n),
  as.numeric(run(n)), as.character(gaps(doubles(n))), as.character(gaps(integers(n))), as.character(run(n)),
  sort(rnorm(n)), sort(integers(n)))
column <- function(n) one_of(
  plain(n), plain(n), factor(gaps(draw(words, n)), ordered = one_of(TRUE, FALSE)), factor(gaps(integers(n))),
  .Date(gaps(sample(-90000:90000, n))), data.table::as.IDate(gaps(sample(20000, n))), instants(n),
  bit64::as.integer64(gaps(draw(c("7", "1234567890123456789", "-9000000000000000001"), n))),
  as.difftime(gaps(rnorm(n)), units = "days"), haven::labelled(gaps(draw(c(1, 2), n)), c(no = 1, yes = 2)))
frame <- function(n) {
  columns <- replicate(one_of(0, 1, 3, 5), one_of(column(n), column(n), column(n), as.POSIXlt(instants(n))), FALSE)
  if (runif(1) < 0.05) columns <- sample(c(columns, replicate(21, rnorm(n), FALSE)))
  rows <- one_of(.set_row_names(n), sprintf("r%d", seq_len(n)), 1L + sample.int(99L, n))
  kind <- one_of("data.frame", c("tbl_df", "tbl", "data.frame"), c("data.table", "data.frame"))
  x <- structure(columns, names = labels(length(columns)), row.names = rows, class = kind)
  if (kind[1] == "data.table") attr(x, ".internal.selfref") <- attr(data.table::data.table(a = 1), ".internal.selfref")
  x
}
from_matrix_package <- function(n) {
  x <- rsparsematrix(n, n, 0.5)
  unit <- diagN2U(triu(x, 1) + Diagonal(n))
  x <- one_of(x, rsparsematrix(n, n + 1, 0.3), forceSymmetric(x, one_of("U", "L")), tril(x), unit, x != 0, as(x, "nMatrix"))
  one_of(x, as(x, "TsparseMatrix"), as(x, "RsparseMatrix"), as(x, "unpackedMatrix"), Diagonal(n), Diagonal(x = rnorm(n)),
         if (is(x, "generalMatrix")) x else as(x, "packedMatrix"))
}
shared <- new.env(parent = baseenv())
Account <- setClass("Account", representation(x = "numeric"))
call_of <- function(depth) if (depth == 0) one_of(quote(x), 1, "s", NULL, 1i, as.raw(7)) else one_of(
  call("g", call_of(depth - 1), b = call_of(depth - 1)), call("{", call_of(depth - 1)),
  structure(call("h", call_of(depth - 1)), note = 1),
  call("function", structure(pairlist(u = 1), note = 2), call_of(depth - 1)))
closure <- function() eval(call("function", formals(function(x, ...) NULL), call_of(3)), one_of(shared, baseenv(), asNamespace("stats")))
code <- function(depth) one_of(
  closure(), compiler::cmpfun(closure(), list(suppressAll = TRUE)), shared, globalenv(), emptyenv(), sum, `if`,
  quote(name), as.formula("y ~ x", shared), expression(a, 1), new("externalptr"), Account(x = 1),
  list2env(list(inside = object(depth - 1)), parent = shared), as.environment("package:stats"),
  eval(quote((function(...) environment())(1 + 2, b = 3)), baseenv()))
object <- function(depth) {
  n <- one_of(0, 1, 2, 3, 6)
  if (depth <= 0) return(plain(n))
  items <- function() replicate(min(n, 3), object(depth - 1), FALSE)
  one_of(
    column(n), setNames(column(n + 1), labels(n + 1)), frame(n), frame(n), code(depth), code(depth), NULL,
    as.raw(sample(0:255, n)), complex(real = rnorm(n), imaginary = rnorm(n)), from_matrix_package(n + 1),
    structure(plain(2 * n), dim = c(n, 2)), structure(plain(12), dim = c(2, 3, 2)),
    matrix(plain(2 * n + 2), 2, dimnames = list(one_of(NULL, labels(2)), labels(n + 1))),
    items(), setNames(items(), labels(min(n, 3))), structure(plain(n), extra = code(depth)),
    structure(list(a = object(depth - 1), terms = code(depth)), class = "model"), pairlist(u = plain(n), v = code(depth)))
}

cells <- function(x) {
  text <- if (inherits(x, "integer64")) bit64::as.character.integer64(x)
    else if (inherits(x, c("Date", "POSIXt"))) sprintf("%.17g", as.numeric(as.POSIXct(x)))
    else if (is.factor(x) || is.character(x)) enc2utf8(as.character(x))
    else if (is.complex(x)) sprintf("%.17g%+.17gj", Re(x), Im(x))
    else sprintf("%.17g", as.numeric(unclass(x)))
  as.list(replace(unname(text), if (!is.raw(x)) which(is.na(x)), NA))
}
describe <- function(x) {
  if (is(x, "Matrix")) return(c(describe(as.matrix(x) + 0), sparse = is(x, "sparseMatrix")))
  if (is.data.frame(x)) return(list(
    names = cells(names(x)), columns = unname(lapply(unclass(x), describe)),
    rows = if (.row_names_info(x) > 0) cells(attr(x, "row.names")) else cells(seq_len(.row_names_info(x, 2L)) - 1)))
  if (is.list(x) && !inherits(x, "POSIXlt")) return(list(
    items = unname(lapply(unclass(x), describe)), keys = if (length(x) && !anyDuplicated(names(x))) as.list(names(x))))
  if (is.null(x) || !(is.atomic(x) || is.list(x))) return(NULL)
  list(cells = cells(x), dim = as.list(dim(x)), levels = as.list(enc2utf8(as.character(levels(x)))), ordered = is.ordered(x),
       labels = if (is.matrix(x)) lapply(dimnames(x), as.list) else if (!is.null(names(x))) list(as.list(names(x))),
       type = if (inherits(x, "integer64")) "integer" else if (inherits(x, c("Date", "POSIXt"))) "time" else typeof(x),
       zone = attr(x, "tzone")[1])
}

objects <- replicate(as.integer(given[2]), object(3), FALSE)
path <- function(name) file.path(given[1], name)
# Before they are described, which would expand the compact vectors.
suppressWarnings({
  saveRDS(objects, path("random_3.rds"), compress = "xz")
  writeBin(memCompress(serialize(objects, NULL, xdr = FALSE), "xz"), path("random_native.rds"))
  writeBin(memCompress(serialize(objects, NULL, ascii = NA), "bzip2"), path("random_text.rds"))
  saveRDS(objects, path("random_2.rds"), version = 2, compress = "zstd")
  save(objects, file = path("random.RData"))
})
stream <- xzfile(path("random.json.xz"), "w")
writeLines(jsonlite::toJSON(lapply(objects, describe), auto_unbox = TRUE, null = "null", na = "null"), stream)
close(stream)
