"""`tidy` of tests, tables of tests, measures of a classifier, and reductions of dimension."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from hdda.inputs.arguments import check_flag, match_arg
from hdda.printing.tibbles import Tibble, shown_as
from hdda.r.boot.boot import Boot
from hdda.r.boot.intervals import boot_ci
from hdda.r.broom.coefficients import exponentiated, limit_columns
from hdda.r.caret.confusion import ConfusionMatrix
from hdda.r.glmnet.cv import CvGlmnet
from hdda.r.htest import HTest
from hdda.r.leaps.fit import Subsets
from hdda.r.proc.results import Roc
from hdda.r.stats.anova_table import AnovaTable, column_kinds
from hdda.r.stats.prcomp import PrincipalComponentsFit

_ANOVA_NAMES = {
    "Df": "df",
    "Sum Sq": "sumsq",
    "Sum of Sq": "sumsq",
    "Mean Sq": "meansq",
    "RSS": "rss",
    "Res.Df": "df.residual",
    "Resid. Df": "df.residual",
    "Deviance": "deviance",
    "Resid. Dev": "residual.deviance",
    "#Df": "X.Df",
    **dict.fromkeys(["F", "F value", "F Value", "F values", "Chisq", "LR Chisq"], "statistic"),
}
_SCORES, _LOADINGS = ("u", "samples", "scores", "x"), ("v", "rotation", "loadings", "variables")
_VARIANCES = ("d", "pcs", "eigenvalues")
_INTERVAL_FIELDS = {"perc": "percent", "bca": "bca", "basic": "basic", "norm": "normal"}


def tidy_anova(x: AnovaTable) -> pd.DataFrame:
    """Of anova, Anova, drop1, add1 and lrtest. Where models are compared, their formulas are the terms."""
    terms = list(x.index)
    if x.index.dtype.kind == "i" and x.attrs.get("heading"):
        models = re.split(r"^Model +\d+: ", x.attrs["heading"][-1], flags=re.MULTILINE)
        terms = [" ".join(models[k].split()) for k in terms]
    columns: dict[str, Any] = {"term": terms}
    for (name, values), kind in zip(x.items(), column_kinds(x.columns), strict=True):
        tidied = "p.value" if kind == "p-value" else _ANOVA_NAMES.get(name, name.replace(" ", "."))
        columns[tidied] = values.to_numpy(np.int64 if name == "Df" and "Mean Sq" in x.columns else None)
    is_sequential = "Resid. Dev" in x.columns and x.index.dtype.kind != "i"
    return shown_as(Tibble(columns), "int", "df", "df.residual") if is_sequential else Tibble(columns)


def tidy_test(x: HTest) -> pd.DataFrame:
    """Of a test: one row, with the columns that it has."""
    row: dict[str, Any] = {}
    estimates = np.array([] if x.estimate is None else x.estimate, dtype=float, ndmin=1)
    if len(estimates) == 1:
        row["estimate"] = estimates[0]
    else:
        if x.method.endswith("Two Sample t-test"):
            row["estimate"] = estimates[0] - estimates[1]
        row |= {f"estimate{k}": value for k, value in enumerate(estimates, 1)}
    if isinstance(x.parameter, pd.Series) and len(x.parameter) > 1:
        row |= {re.sub(r"\W", ".", name): value for name, value in x.parameter.items()}
    for name, value in (("statistic", x.statistic), ("p.value", x.p_value), ("parameter", x.parameter)):
        if value is not None and np.size(value) == 1:
            row[name] = np.asarray(value, dtype=float).item()
    if x.conf_int is not None:
        row["conf.low"], row["conf.high"] = x.conf_int
    row["method"] = x.method
    if x.alternative is not None:
        row["alternative"] = x.alternative
    is_whole = x.method.startswith("Pearson's") and float(row.get("parameter", 0.5)).is_integer()
    return shown_as(Tibble([row]), "int" if is_whole else "dbl", "parameter")


def tidy_confusion(x: ConfusionMatrix, by_class: bool = True) -> pd.DataFrame:
    """Of confusionMatrix: the overall measures, and then each class's."""
    accuracy, kappa, low, high, _, p_accuracy, p_mcnemar = x.overall.to_numpy()
    rows: list[tuple[Any, ...]] = [
        ("accuracy", None, accuracy, low, high, p_accuracy),
        ("kappa", None, kappa, np.nan, np.nan, np.nan),
        ("mcnemar", None, np.nan, np.nan, np.nan, p_mcnemar),
    ]
    names = ["term", "class", "estimate", "conf.low", "conf.high", "p.value"]
    if not check_flag(by_class, "by_class"):
        return Tibble(pd.DataFrame(rows, columns=names).drop(columns="class"))
    for label, measures in [(x.positive, x.byClass)] if x.byClass.ndim == 1 else x.byClass.iterrows():
        level = label if x.byClass.ndim == 1 else str(label).removeprefix("Class: ")
        for name, value in measures.items():
            rows.append((name.lower().replace(" ", "_"), level, value, np.nan, np.nan, np.nan))
    return Tibble(rows, columns=names)


def tidy_roc(x: Roc) -> pd.DataFrame:
    """Of a ROC curve: the rates of false and true positives at each cutoff, as proportions."""
    whole = 100 if x.percent else 1
    rates = {"fpr": 1 - x.specificities / whole, "tpr": x.sensitivities / whole}
    return Tibble({"cutoff": x.thresholds, **rates})


def tidy_cv_glmnet(x: CvGlmnet) -> pd.DataFrame:
    """Of cv_glmnet: the measure at each penalty, and one standard error to each side."""
    measure = {"estimate": x.cvm, "std.error": x.cvsd, "conf.low": x.cvlo, "conf.high": x.cvup}
    return Tibble({"lambda": x.lambda_, **measure, "nzero": x.nzero})


def tidy_boot(
    x: Boot,
    conf_int: bool = False,
    conf_level: float = 0.95,
    conf_method: str = "perc",
    exponentiate: bool = False,
) -> pd.DataFrame:
    """Of boot: each statistic, with its bias and standard error."""
    method, values = match_arg(conf_method, list(_INTERVAL_FIELDS), "conf_method"), np.ravel(x.t0)

    def limits(level: float) -> list[Any]:
        found = (boot_ci(x, level, method, index=j) for j in range(len(values)))
        tables = (getattr(each, _INTERVAL_FIELDS[method], None) for each in found)
        return [(np.nan, np.nan) if table is None else np.ravel(table)[-2:] for table in tables]

    columns = {"term": list(x.t0.index)} if isinstance(x.t0, pd.Series) else {}
    replicates = pd.DataFrame(x.t - values)
    spread = {"bias": replicates.mean().to_numpy(), "std.error": replicates.std().to_numpy()}
    table = {**columns, "statistic": values, **spread, **limit_columns(conf_int, conf_level, limits)}
    return Tibble(exponentiated(table, exponentiate, "statistic"))


def tidy_components(x: PrincipalComponentsFit, matrix: str = "u") -> pd.DataFrame:
    """Of prcomp: the scores or the loadings in long form, or each component's share of the variance."""
    matrix = match_arg(matrix, _SCORES + _LOADINGS + _VARIANCES, "matrix")
    if matrix in _VARIANCES:
        importance = zip(("std.dev", "percent", "cumulative"), x.summary().importance.to_numpy(), strict=True)
        return shown_as(Tibble({"PC": np.arange(1, len(x.sdev) + 1), **dict(importance)}), "dbl", "PC")
    name, table = ("row", x.predict()) if matrix in _SCORES else ("column", x.rotation)
    count = table.shape[1]
    components = np.tile(np.arange(1, count + 1), len(table))
    labels = table.index.to_flat_index().repeat(count)
    return shown_as(Tibble({name: labels, "PC": components, "value": table.to_numpy().ravel()}), "dbl", "PC")


def tidy_subsets(x: Subsets) -> pd.DataFrame:
    """Of regsubsets: each model's columns, and its measures of fit."""
    found = x.summary(matrix=False)
    measures = {
        "r.squared": found.rsq,
        "adj.r.squared": found.adjr2,
        "BIC": found.bic,
        "mallows_cp": found.cp,
    }
    return Tibble(pd.concat([found.which.reset_index(drop=True), pd.DataFrame(measures)], axis=1))
