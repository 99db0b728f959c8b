"""The generics that compare a fit with other models, as methods of the fits."""

from hdda.r.stats.anova import anova
from hdda.r.stats.drop1_add1 import add1, drop1
from hdda.r.stats.step import step


class StepMethods:
    """These functions know only `LikelihoodFit`, so its subclasses can take them as methods."""

    drop1 = drop1
    add1 = add1
    step = step


class TermMethods(StepMethods):
    """The same, with the ``anova`` of a `RegressionFit`."""

    anova = anova
