"""False discovery rates, HiDimDA's classifiers and Guo's regularised discriminant analysis.

HiDimDA is not on conda-forge, so its classifiers are timed against R's ``sda`` on the same data.
"""

import numpy as np

import hdda
from benchmarks.harness import Data, Job, R
from hdda.r.rda.fit import Rda

SDA = {"sda": R("sda(x, y, verbose = FALSE)", "library(sda)")}
RDA = "library(rda); genes <- t(x); classes <- as.integer(y)"


def scores(n: int) -> Data:
    rng = np.random.default_rng(1)
    z = rng.normal(0, 1.2, n) + 4 * (rng.random(n) < 0.05)
    return {"z": z, "r": np.tanh(z / 8), "p": rng.random(n) ** 1.3}


def singh() -> Data:
    x, y = hdda.datasets.singh2002()
    return {"x": np.asarray(x), "y": y}


def normal_classes(n: int, p: int, n_classes: int) -> Data:
    x, classes = np.random.default_rng(1).standard_normal((n, p)), np.arange(n) % n_classes
    x[:, :20] += np.cos(np.outer(classes, np.arange(min(p, 20))))
    return {"x": x, "y": hdda.factor(classes + 1)}


def with_rda(data: Data) -> Data:
    return {**data, "_fit": hdda.rda(data["x"], data["y"])}


def rates(x: object, statistic: str) -> object:
    out = hdda.fdrtool(x, statistic)
    return out.pval, out.qval, out.lfdr, out.param


def local_rates(z: object) -> object:
    out = hdda.locfdr(z)
    return out.fdr, out.fp0, out.Efdr, out.cdf1, out.mat, out.z_2


def grid(data: Data) -> Rda:
    fit = hdda.rda(data["x"], data["y"])
    str(fit)
    return fit


def fdrtool_job(label: str, name: str, statistic: str, n: int, target: float | None = None) -> Job:
    peer = R(f"fdrtool({name}, '{statistic}', plot = FALSE, verbose = FALSE)", "library(fdrtool)")
    return Job(
        f"fdrtool, {n:,} {label}", lambda: scores(n), lambda d: rates(d[name], statistic), {"R": peer}, target
    )


def rda_job(n: int, p: int, n_classes: int) -> Job:
    name = f"rda, {n:,} x {p:,}, {n_classes} classes"
    return Job(name, lambda: normal_classes(n, p, n_classes), grid, {"rda": R("rda(genes, classes)", RDA)})


JOBS = [
    fdrtool_job("scores", "z", "normal", 200_000, target=10),
    Job("Mlda, Singh", singh, lambda d: hdda.Mlda(d["x"], d["y"]).scaling, SDA, 10),
    Job("RFlda, Singh", singh, lambda d: hdda.RFlda(d["x"], d["y"]).scaling, SDA, 10),
    Job(
        "rda + rda_cv, Singh",
        singh,
        lambda d: hdda.rda_cv(grid(d), d["x"], d["y"]),
        {"rda": R("rda.cv(rda(genes, classes), genes, classes)", RDA)},
        20,
    ),
    fdrtool_job("scores", "z", "normal", 1000),
    fdrtool_job("correlations", "r", "correlation", 100_000),
    fdrtool_job("p-values", "p", "pvalue", 100_000),
    Job(
        "hc_thresh, 100,000 p-values",
        lambda: scores(100_000),
        lambda d: hdda.hc_thresh(d["p"]),
        {"R": R("hc.thresh(p, plot = FALSE)", "library(fdrtool)")},
    ),
    *(
        Job(
            f"locfdr, {n:,} scores",
            lambda n=n: scores(n),
            lambda d: local_rates(d["z"]),
            {"R": R("locfdr(z, plot = 0)", "library(locfdr)")},
        )
        for n in (5000, 200_000)
    ),
    Job("Dlda, Singh", singh, lambda d: hdda.Dlda(d["x"], d["y"]).scaling, SDA),
    Job("Slda, Singh", singh, lambda d: hdda.Slda(d["x"], d["y"]).scaling, SDA),
    Job("SelectV by FAIR, Singh", singh, lambda d: hdda.SelectV(d["x"], d["y"], "Fair")),
    Job(
        "DACrossVal of RFlda, Singh, 10 folds",
        singh,
        lambda d: hdda.DACrossVal(d["x"], d["y"], hdda.RFlda, CVrep=1),
    ),
    Job("Mlda, 200 x 60,000", lambda: normal_classes(200, 60_000, 2), lambda d: hdda.Mlda(d["x"], d["y"])),
    Job("Mlda, 200 x 600,000", lambda: normal_classes(200, 600_000, 2), lambda d: hdda.Mlda(d["x"], d["y"])),
    rda_job(150, 4, 3),
    rda_job(5000, 50, 2),
    rda_job(100, 2000, 10),
    Job(
        "predict rda, one row of Singh",
        lambda: with_rda(singh()),
        lambda d: d["_fit"].predict(d["x"], d["y"], d["x"][:1], alpha=0.2, delta=0.5),
        {
            "rda": R(
                "predict(fit, genes, classes, genes[, 1, drop = FALSE], alpha = 0.2, delta = 0.5)",
                f"{RDA}; fit <- rda(genes, classes, alpha = 0.2, delta = 0.5)",
            )
        },
    ),
]
