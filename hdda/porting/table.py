"""The one table of R's calls that hdda spells otherwise or lacks, and of the traps in porting.

It feeds ``hdda scan``, the porting guide, and the errors for a name or a method of ``train`` that hdda lacks.
"""

import keyword
from typing import NamedTuple


class Substitute(NamedTuple):
    """What to use for some ``calls`` of R's ``packages``, which are separated by spaces."""

    packages: str
    calls: str
    instead: str


def python_name(name: str) -> str:
    """hdda's spelling of an R function's or argument's name."""
    spelt = name.replace(".", "_")
    return f"{spelt}_" if keyword.iskeyword(spelt) else spelt


OTHER_SPELLINGS = {
    "pamr.plotcv": "plot(cv)",
    "pamr.plotcen": "plot(fit, threshold)",
    "plot.roc": "plot(curve)",
    "ggroc": "plot(curve)",
    "contrasts<-": "set_contrasts",
    "xtabs": "table",
    "confusion.glmnet": 'table(predict(fit, x, type="class"), y)',
    "proportions": "prop_table",
    "as.factor": "factor",
    "read.delim": 'read_csv(sep="\\t")',
    "read_excel": "read_data",
    "read.xlsx": "read_data",
    "read_sav": "read_data",
    "read.spss": "read_data",
    "read_dta": "read_data",
    "read.dta": "read_data",
    "read_sas": "read_data",
    "read.arff": "read_data",
    "read_rds": "readRDS",
    "saveRDS": "save_model (for a fit)",
    "aov": "anova(lm(...))",
}

SUBSTITUTES = [
    Substitute(
        "randomForest, ranger", "randomForest ranger tuneRF rfcv", "scikit-learn's `RandomForestClassifier`"
    ),
    Substitute(
        "randomForest",
        "importance varImpPlot",
        "scikit-learn's `feature_importances_` or `permutation_importance`",
    ),
    Substitute(
        "rpart, tree, party, C50",
        "rpart tree ctree C5.0 J48 prune prune.tree prune.misclass cv.tree printcp plotcp",
        "scikit-learn's `DecisionTreeClassifier`, pruned by `ccp_alpha`",
    ),
    Substitute("rpart.plot, rattle", "rpart.plot prp fancyRpartPlot", "scikit-learn's `plot_tree`"),
    Substitute(
        "ipred, adabag, party",
        "bagging boosting ada cforest",
        "scikit-learn's `BaggingClassifier` or `AdaBoostClassifier`",
    ),
    Substitute("gbm", "gbm gbm.perf", "scikit-learn's `HistGradientBoostingClassifier`"),
    Substitute(
        "xgboost, lightgbm",
        "xgboost xgb.train xgb.cv xgb.DMatrix lightgbm lgb.train",
        "the Python packages xgboost and lightgbm",
    ),
    Substitute(
        "nnet, neuralnet, keras", "nnet neuralnet keras_model_sequential", "scikit-learn's `MLPClassifier`"
    ),
    Substitute("kernlab", "ksvm", "hdda's `svm`"),
    Substitute("klaR, kknn, caret", "NaiveBayes kknn knn3", "hdda's `naive_bayes` and `knn`"),
    Substitute("FNN, caret", "knn.reg knnreg", 'hdda\'s `train(method="knn")`'),
    Substitute("mgcv, gam, earth", "gam bam earth", "statsmodels' `GLMGam`, or `ns()` terms in hdda's `glm`"),
    Substitute(
        "stats", "loess lowess smooth.spline", "statsmodels' `lowess`, SciPy's `make_smoothing_spline`"
    ),
    Substitute(
        "lme4, nlme, glmmTMB",
        "lmer glmer lme glmmTMB glmmPQL",
        "statsmodels' `MixedLM` and `BinomialBayesMixedGLM`",
    ),
    Substitute("geepack", "geeglm gee", "statsmodels' `GEE`"),
    Substitute(
        "survival",
        "coxph survfit survdiff survreg Surv clogit",
        "statsmodels' `PHReg`, `SurvfuncRight` and `ConditionalLogit`",
    ),
    Substitute(
        "rms",
        "lrm ols orm validate calibrate nomogram",
        "hdda's `glm`, `lm` and `polr`, with `boot` or `compare`",
    ),
    Substitute("VGAM, mlogit, ordinal", "vglm mlogit clm", "hdda's `multinom` and `polr`"),
    Substitute("pscl", "zeroinfl hurdle", "statsmodels' `ZeroInflatedPoisson` and `HurdleCountModel`"),
    Substitute("MASS, quantreg", "rlm rq", "statsmodels' `RLM` and `QuantReg`"),
    Substitute("MASS, lars", "lm.ridge lars", "hdda's `glmnet`"),
    Substitute("stats", "nls optim optimize nlm", "SciPy's `curve_fit` and `minimize`"),
    Substitute(
        "rstanarm, brms, arm", "stan_glm brm bayesglm", "the Python package bambi, or hdda's `logistf`"
    ),
    Substitute("survey", "svyglm svydesign", "hdda's `glm(weights=)` with `vcovHC`; no design-based errors"),
    Substitute("bestglm, MuMIn, glmulti", "bestglm dredge glmulti", "hdda's `regsubsets` or `step`"),
    Substitute(
        "caret, Boruta",
        "rfe rfeControl sbf Boruta",
        "scikit-learn's `RFECV`, or a `+t+hc` rule of hdda's `compare`",
    ),
    Substitute(
        "caret",
        "multiClassSummary prSummary",
        "your own `summaryFunction`, which may call hdda's `confusionMatrix` or `mnLogLoss`",
    ),
    Substitute("caret, fastDummies", "dummyVars dummy_cols", "hdda's `model_matrix`"),
    Substitute(
        "DMwR, ROSE, themis",
        "SMOTE ROSE ovun.sample",
        "the Python package imbalanced-learn, or hdda's `upSample`",
    ),
    Substitute(
        "mice, missForest, VIM",
        "mice missForest kNN knnImputation",
        "scikit-learn's `IterativeImputer`, or hdda's `preProcess`",
    ),
    Substitute(
        "tidymodels, mlr",
        "initial_split vfold_cv recipe workflow logistic_reg rand_forest tune_grid fit_resamples makeLearner",
        "hdda's `createDataPartition`, `preProcess` and `train`",
    ),
    Substitute(
        "yardstick, gmodels, MLmetrics", "conf_mat CrossTable Accuracy F1_Score", "hdda's `confusionMatrix`"
    ),
    Substitute(
        "yardstick, caTools, PRROC",
        "roc_auc roc_curve colAUC roc.curve pr.curve",
        "hdda's `roc` and `performance`",
    ),
    Substitute(
        "stats, cluster, mclust",
        "kmeans hclust cutree dist pam Mclust",
        "scikit-learn's `KMeans` and `GaussianMixture`, SciPy's `linkage`",
    ),
    Substitute(
        "stats, FactoMineR, psych",
        "princomp PCA factanal fa",
        "hdda's `prcomp`, scikit-learn's `FactorAnalysis`",
    ),
    Substitute("Rtsne, umap, stats", "Rtsne umap cmdscale", "scikit-learn's `TSNE` and `MDS`"),
    Substitute("mixOmics", "plsda splsda", 'hdda\'s `train(method="pls")`'),
    Substitute(
        "limma, edgeR, DESeq2",
        "lmFit eBayes topTable DGEList DESeq",
        "the Python package pydeseq2, or hdda's `sda_ranking`",
    ),
    Substitute(
        "emmeans, margins, effects",
        "emmeans margins allEffects ggpredict",
        "hdda's `predict` on an `expand_grid`, or `fit.to_statsmodels()`",
    ),
    Substitute("stats, multcomp", "TukeyHSD glht pairwise.t.test", "statsmodels' `pairwise_tukeyhsd`"),
    Substitute(
        "stats, car",
        "kruskal.test ks.test bartlett.test leveneTest friedman.test prop.test var.test",
        "SciPy's `kruskal`, `kstest`, `bartlett`, `levene` and others of `scipy.stats`",
    ),
    Substitute(
        "lmtest, car, aod",
        "bptest dwtest durbinWatsonTest ncvTest waldtest wald.test linearHypothesis",
        "statsmodels' diagnostics and `wald_test`, on `fit.to_statsmodels()`",
    ),
    Substitute(
        "stats",
        "cor cov density quantile ecdf",
        "pandas' `corr`, `cov` and `quantile`; SciPy's `gaussian_kde` and `ecdf`",
    ),
    Substitute("stats, forecast", "arima auto.arima", "statsmodels' `ARIMA`"),
]

_IN_SCIKIT_LEARN = {
    "sklearn.ensemble.RandomForest": ("rf", "ranger", "cforest", "parRF", "Rborist", "RRF"),
    "sklearn.ensemble.ExtraTrees": ("extraTrees",),
    "sklearn.tree.DecisionTree": ("rpart", "rpart2", "rpart1SE", "ctree", "ctree2", "J48", "C5.0Tree"),
    "sklearn.ensemble.HistGradientBoosting": ("gbm", "xgbTree", "xgbDART", "C5.0", "blackboost", "cubist"),
    "sklearn.ensemble.AdaBoost": ("ada", "adaboost", "AdaBoost.M1", "LogitBoost"),
    "sklearn.ensemble.Bagging": ("treebag", "bag"),
    "sklearn.neural_network.MLP": ("nnet", "avNNet", "pcaNNet", "mlp", "neuralnet"),
    "sklearn.gaussian_process.GaussianProcess": ("gaussprRadial", "gaussprLinear"),
}
# The methods of caret's train that hdda lacks, and what to give as the method.
TRAIN_METHODS = {
    **{
        name: f"scikit-learn's {stem}Classifier() or {stem.rpartition('.')[2]}Regressor()"
        for stem, names in _IN_SCIKIT_LEARN.items()
        for name in names
    },
    "gam": '"glm" with ns() terms',
    "earth": '"glm" with ns() terms',
    "nb": '"naive_bayes"',
    "kknn": '"knn"',
    "lda2": '"lda"',
    "enet": '"glmnet"',
    "plr": '"glmnet"',
    "pcr": '"lm" with preProcess="pca"',
    "svmRadialCost": '"svmRadial"',
    "svmRadialSigma": '"svmRadial"',
    "svmPoly": 'scikit-learn\'s sklearn.svm.SVC(kernel="poly")',
}

TRAPS = {
    "negative index": (
        "R's `d[-i, ]` drops rows, and Python's counts from the end. It works as in R for positions from "
        "`sample_rows`, `createDataPartition`, `createFolds` and the like; otherwise use `drop` or "
        "`np.delete`."
    ),
    "position": (
        "Positions count from 0, and `a:b` stops before `b`: `x[2:4]` is `x[1:4]`, and `1:n` is `range(1,"
        " n + 1)`."
    ),
    "sample": "`sample(n, k)` counts from 1, as in R. For rows to index with, call `sample_rows(n, k)`.",
    "matrix": (
        '`matrix()` and `array()` fill by column, and NumPy by row: write `np.reshape(x, shape, order="F")`.'
    ),
    "which": (
        "`which`, `which.min`, `which.max` and `order` count from 1; `flatnonzero`, `argmin` and "
        "`argsort` from 0."
    ),
    "factor codes": (
        "`as.numeric` of a factor gives codes from 1; `.cat.codes` counts from 0, with -1 for missing."
    ),
    "sd": "`sd` and `var` divide by n - 1, as pandas does; NumPy needs `ddof=1`.",
    "power": "Outside a formula, `^` is `**`. Python's `^` is exclusive or.",
    "logic": "Python's `&` and `|` bind more tightly than comparisons: write `(a > 1) & (b < 2)`.",
    "ifelse": "`ifelse` keeps a missing test missing; `np.where` takes it as false.",
    "apply": "`apply(x, 1, f)` works on rows, which is `axis=1`; `apply(x, 2, f)` is `axis=0`.",
    "attach": "A formula sees only its `data`. For variables outside a table, pass `data=locals()`.",
    "genes in rows": (
        "pamr and rda have the genes in rows; hdda always takes the samples in rows, so drop the `t()`."
    ),
}


def substitute_for(name: str) -> Substitute | None:
    """The entry for an R call, in R's spelling or hdda's."""
    spelt = python_name(name)
    return next((entry for entry in SUBSTITUTES if spelt in map(python_name, entry.calls.split())), None)


def advice_for(name: str) -> str | None:
    """What to write for an R call that hdda does not have under this name."""
    for call, spelling in OTHER_SPELLINGS.items():
        if python_name(name) == python_name(call):
            return f"for R's {call}, use hdda's {spelling}"
    entry = substitute_for(name)
    return entry and f"for R's {name}, use {entry.instead.replace('`', '')}"


def guide() -> str:
    """The table as the manual shows it."""
    spellings = (f"| `{call}` | `{spelling}` |" for call, spelling in OTHER_SPELLINGS.items())
    lacking = (f"| {e.packages} | `{'`, `'.join(e.calls.split())}` | {e.instead} |" for e in SUBSTITUTES)
    sections = {
        "Traps": [f"- {advice}" for advice in TRAPS.values()],
        "Under another name": ["| In R | In hdda |", "|---|---|", *spellings],
        "Not in hdda": ["| R packages | Calls | Use |", "|---|---|---|", *lacking],
    }
    return "\n\n".join("\n".join([f"## {title}", "", *lines]) for title, lines in sections.items()) + "\n"
