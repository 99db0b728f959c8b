"""The small functions around a fit: single measures, filters, preprocessing, levels and contrasts."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Call, Data, Job, R
from benchmarks.jobs.bayes import normal, pamr


@functools.cache
def predictions(n: int) -> Data:
    rng = np.random.default_rng(3)
    p, z = rng.random(n), rng.normal(size=n)
    obs, pred = (pd.Categorical.from_codes((p > cut) * 1, ["no", "yes"]) for cut in (rng.random(n), 0.5))
    d = pd.DataFrame({"obs": obs, "pred": pred, "no": 1 - p, "yes": p})
    g = pd.Categorical.from_codes(rng.integers(5, size=n), list("abcdefg"))
    return {"obs": obs, "pred": pred, "p": p, "z": z, "g": g, "d": d}


@functools.cache
def features(n: int, p: int) -> Data:
    rng = np.random.default_rng(4)
    x = rng.normal(size=(n, p)) + 1.5 * rng.normal(size=(n, 8))[:, np.arange(p) % 8]
    d = pd.DataFrame(np.exp(x / 4)).add_prefix("x")
    return {"d": d, "gaps": d.mask(rng.random((n, p)) < 0.002), "r": np.corrcoef(x.T)}


def saved(n: int, sep: str, dec: str) -> Data:
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name, "table.txt")
    predictions(n)["d"].to_csv(path, sep=sep, decimal=dec, index=False, float_format="%.6f")
    return {"path": str(path), "_folder": folder}


def trained(n: int, p: int) -> Data:
    data = normal(n, p, 4)
    return {**data, "_fit": hdda.pamr_train(data["x"], data["y"])}


def cross_validated_pls(n: int, p: int) -> Data:
    d = features(n, p)["d"]
    return {"d": d, "_fit": hdda.plsr("x0 ~ .", ncomp=8, data=d, validation="CV")}


def of_pls(name: str, n: int, p: int) -> Job:
    return Job(
        f"{name}, {n:,} x {p}",
        functools.partial(cross_validated_pls, n, p),
        lambda v: getattr(hdda, name)(v["_fit"]),
        {
            "pls": R(
                f"{name}(fit)", "library(pls); fit <- plsr(x0 ~ ., ncomp = 8, data = d, validation = 'CV')"
            )
        },
    )


def grouped_folds(n: int) -> Job:
    return Job(
        f"groupKFold, {n:,} rows",
        lambda: {"g": np.arange(n) // 4},
        lambda v: hdda.groupKFold(v["g"], 10),
        {"caret": R("caret::groupKFold(g, 10)")},
    )


def measure(name: str) -> tuple[str, Call]:
    return f"caret::{name}(pred, obs)", lambda v: getattr(hdda, name)(v["pred"], v["obs"])


def preprocess(*methods: str, table: str = "d") -> tuple[str, Call]:
    code = f"predict(caret::preProcess({table}, c({', '.join(map(repr, methods))})), {table})"
    return code, lambda v: hdda.predict(hdda.preProcess(v[table], list(methods)), v[table])


def contrast(name: str) -> Job:
    code = f"contr.{name}(20)"
    return Job(code, dict, lambda v: getattr(hdda, f"contr_{name}")(20), {"R": R(code)})


MEASURES = ["precision", "recall", "F_meas", "specificity", "posPredValue", "negPredValue"]
ON_VECTORS: dict[str, Call] = dict(map(measure, MEASURES)) | {
    "caret::RMSE(p, z)": lambda v: hdda.RMSE(v["p"], v["z"]),
    "caret::defaultSummary(d)": lambda v: hdda.defaultSummary(v["d"]),
    "caret::twoClassSummary(d, c('no', 'yes'))": lambda v: hdda.twoClassSummary(v["d"], ["no", "yes"]),
    "boot::logit(p)": lambda v: hdda.logit(v["p"]),
    "boot::inv.logit(z)": lambda v: hdda.inv_logit(v["z"]),
    "fdrtool::hc.score(p)": lambda v: hdda.hc_score(v["p"]),
    "fdrtool::fndr.cutoff(z)": lambda v: hdda.fndr_cutoff(v["z"]),
    "droplevels(g)": lambda v: hdda.droplevels(v["g"]),
    "relevel(g, 'c')": lambda v: hdda.relevel(v["g"], "c"),
    "prop.table(table(g, obs), 1)": lambda v: hdda.prop_table(hdda.table(v["g"], v["obs"]), 1),
    "sample(length(p), length(p) / 2)": lambda v: hdda.sample_rows(len(v["p"]), len(v["p"]) // 2),
    "mean(pred != obs)": lambda v: hdda.risk(v["obs"], v["pred"]),
}
ON_TABLES: dict[str, Call] = dict(
    [
        ("caret::nearZeroVar(d)", lambda v: hdda.nearZeroVar(v["d"])),
        ("caret::findCorrelation(r, 0.6)", lambda v: hdda.findCorrelation(v["r"], 0.6)),
        preprocess("center", "scale"),
        preprocess("pca"),
        preprocess("BoxCox"),
        preprocess("YeoJohnson"),
        preprocess("medianImpute", table="gaps"),
        preprocess("knnImpute", table="gaps"),
    ]
)
READERS: list[tuple[str, Call, str, str]] = [
    ("read.csv2(path)", lambda v: hdda.read_csv2(v["path"]), ";", ","),
    ("read.table(path, TRUE)", lambda v: hdda.read_table(v["path"], True), " ", "."),
]

JOBS = [
    *(
        Job(f"{code}, {n:,} rows", functools.partial(predictions, n), call, {"R": R(code)})
        for code, call in ON_VECTORS.items()
        for n in (200, 500_000)
    ),
    *(
        Job(
            f"{code}, {n:,} x {p}",
            functools.partial(features, n, p),
            call,
            {"R": R(code, "library(RANN)" if "knn" in code else "")},
        )
        for code, call in ON_TABLES.items()
        for n, p in ((150, 10), (3000, 80))
    ),
    *(
        Job(f"{code}, {n:,} rows", functools.partial(saved, n, sep, dec), call, {"R": R(code)})
        for code, call, sep, dec in READERS
        for n in (200, 100_000)
    ),
    *(
        of_pls(name, *shape)
        for name in ("RMSEP", "MSEP", "R2", "explvar")
        for shape in ((150, 10), (3000, 80))
    ),
    *map(grouped_folds, (200, 100_000)),
    Job(
        "tune_svm, 400 x 20, three costs",
        functools.partial(normal, 400, 20, 2),
        lambda v: hdda.tune_svm(v["x"], v["y"], cost=[0.1, 1, 10]),
        {"e1071": R("tune.svm(x, y, cost = c(0.1, 1, 10))", "library(e1071)")},
    ),
    *map(contrast, ("treatment", "sum", "helmert", "poly")),
    Job(
        "reformulate",
        dict,
        lambda v: hdda.reformulate(["a", "b", "log(c)"], "y"),
        {"R": R("reformulate(c('a', 'b', 'log(c)'), 'y')")},
    ),
    Job(
        "pamr_confusion, 2,000 x 100",
        functools.partial(trained, 2000, 100),
        lambda v: str(hdda.pamr_confusion(v["_fit"], 1)),
        pamr("pamr.confusion(fit, 1)", True),
    ),
]
