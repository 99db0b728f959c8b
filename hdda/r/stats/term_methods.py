"""The generics that compare a fit with other models, as methods of ``lm``'s and ``glm``'s results."""

from hdda.r.stats.anova import anova
from hdda.r.stats.drop1_add1 import add1, drop1
from hdda.r.stats.step import step


class TermMethods:
    """These functions know only `RegressionFit`, so its subclasses can take them as methods."""

    anova = anova
    drop1 = drop1
    add1 = add1
    step = step
