"""From the ``method`` argument of `train` to a method."""

from typing import Any

from hdda.conditions import nearest_name
from hdda.r.caret.methods import components, discriminants, machines, neighbours, regressions
from hdda.r.caret.methods.base import TrainMethod
from hdda.r.caret.methods.rules import estimator_method, rule_method

METHODS = (
    regressions.METHODS | discriminants.METHODS | neighbours.METHODS | components.METHODS | machines.METHODS
)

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
_SUBSTITUTES = {
    **{
        name: f"scikit-learn's {stem}Classifier() or {stem.rpartition('.')[2]}Regressor()"
        for stem, names in _IN_SCIKIT_LEARN.items()
        for name in names
    },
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


def find_method(method: Any) -> TrainMethod:
    """One of caret's methods by name, else a rule of `hdda.compare`, or a scikit-learn estimator."""
    if not isinstance(method, str):
        if isinstance(method, type) or not (hasattr(method, "fit") and hasattr(method, "get_params")):
            raise TypeError(
                f"method must be a name or an instance of a scikit-learn estimator, not {method!r}"
            )
        return estimator_method(method)
    if method in METHODS:
        return METHODS[method]
    if method in _SUBSTITUTES:
        raise ValueError(f"hdda has no method '{method}': give as method {_SUBSTITUTES[method]}")
    try:
        return rule_method(method)
    except ValueError:
        if "+" in method:
            raise
        raise ValueError(
            f"hdda has no method '{method}': it takes {', '.join(METHODS)}, a rule of compare, "
            f"or a scikit-learn estimator{nearest_name(method, METHODS)}"
        ) from None
