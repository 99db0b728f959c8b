"""Four childhood tumours from 2,308 genes (Khan et al. 2001): shrunken centroids, then shrinkage LDA."""

from hdda import (
    catscore,
    datasets,
    droplevels,
    fdrtool,
    pamr_cv,
    pamr_predict,
    pamr_train,
    predict,
    sda,
    sda_ranking,
    set_seed,
    table,
)

x, y = datasets.khan2001()
tumour = y != "non-SRBCT"
x, y = x[tumour], droplevels(y[tumour])
train, test = slice(63), slice(63, None)

fit = pamr_train(x[train], y[train])
set_seed(1)
cv = pamr_cv(fit, x[train], y[train])
threshold = max(cv.threshold[cv.error == min(cv.error)])
print(f"Threshold {threshold:.3f} keeps {len(pamr_predict(fit, x[train], threshold, 'nonzero'))} genes")
print(table(predicted=pamr_predict(fit, x[test], threshold), truth=y[test]))

ranking = sda_ranking(x[train], y[train])
keep = ranking.loc[ranking["lfdr"] < 0.8, "idx"].to_numpy()
print(f"{len(keep)} genes are not clearly null; the first is column {keep[0] + 1}")
rule = sda(x[train][:, keep], y[train])
print(f"Correlations are shrunk by {rule.regularization['lambda']:.4f}")
print(table(predicted=predict(rule, x[test][:, keep]).class_, truth=y[test]))

scores = catscore(x[train], y[train])["cat.EWS"]
fdr = fdrtool(scores)
print(f"{sum(fdr.qval < 0.05)} genes mark EWS at q < 0.05")
