"""P-values from the two tails of a statistic."""

from scipy import special


def tail_probability(statistic: float, alternative: str, df: float | None = None) -> float:
    """The p-value of a statistic that is Student's t on ``df`` degrees of freedom, or else normal."""
    bound = {"two.sided": -abs(statistic), "less": statistic, "greater": -statistic}[alternative]
    below = float(special.ndtr(bound) if df is None else special.stdtr(df, bound))
    return 2 * below if alternative == "two.sided" else below


def choose_tail(at_most: float, at_least: float, alternative: str) -> float:
    """The p-value from the chances of a statistic so low and so high; two-sided, twice the smaller."""
    chance = {"less": at_most, "greater": at_least, "two.sided": 2 * min(at_most, at_least)}[alternative]
    return min(max(float(chance), 0.0), 1.0)


def tail_levels(conf_level: float, alternative: str) -> tuple[float, float]:
    """The chances that an interval leaves out below and above itself."""
    alpha = 1 - conf_level
    return {"two.sided": (alpha / 2, alpha / 2), "less": (0.0, alpha), "greater": (alpha, 0.0)}[alternative]
