"""Public data sets and a simulation. Each function returns ``(x, y)``, with samples in rows."""

from hdda.datasets.bundled import BUNDLED, alon, khan2001, prostate, singh2002, spam
from hdda.datasets.simulation import guo_bayes_error, simulate_guo

__all__ = ["BUNDLED", "alon", "guo_bayes_error", "khan2001", "prostate", "simulate_guo", "singh2002", "spam"]
