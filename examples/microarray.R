# Four childhood tumours from 2,308 genes (Khan et al. 2001): shrunken centroids, then shrinkage LDA.
library(pamr)
library(sda)
data(khan2001)
tumour <- khan2001$y != "non-SRBCT"
x <- unname(khan2001$x[tumour, ])
y <- droplevels(khan2001$y[tumour])
train <- 1:63
genes <- list(x = t(x[train, ]), y = y[train])

invisible(capture.output({
  fit <- pamr.train(genes)
  set.seed(1)
  cv <- pamr.cv(fit, genes)
}))
threshold <- max(cv$threshold[cv$error == min(cv$error)])
cat(sprintf("Threshold %.3f keeps %d genes\n", threshold, length(pamr.predict(fit, genes$x, threshold, "nonzero"))))
print(table(predicted = pamr.predict(fit, t(x[-train, ]), threshold), truth = y[-train]))

ranking <- sda.ranking(x[train, ], y[train], verbose = FALSE)
keep <- ranking[ranking[, "lfdr"] < 0.8, "idx"]
cat(sprintf("%d genes are not clearly null; the first is column %d\n", length(keep), keep[1]))
rule <- sda(x[train, keep], y[train], verbose = FALSE)
cat(sprintf("Correlations are shrunk by %.4f\n", rule$regularization["lambda"]))
print(table(predicted = predict(rule, x[-train, keep], verbose = FALSE)$class, truth = y[-train]))

scores <- catscore(x[train, ], y[train], verbose = FALSE)[, "cat.EWS"]
fdr <- fdrtool(scores, plot = FALSE, verbose = FALSE)
cat(sprintf("%d genes mark EWS at q < 0.05\n", sum(fdr$qval < 0.05)))
