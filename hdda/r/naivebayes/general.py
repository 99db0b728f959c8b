"""``naive_bayes``: a density of its own kind for each feature."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Mask
from hdda.classification.bayes.kernel_density import BANDWIDTH_RULES, KERNELS, Smoothing
from hdda.classification.bayes.rule import fit_mixed_bayes
from hdda.classification.moments import class_moments
from hdda.formulas.syntax import Name
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.inputs.labels import read_prior
from hdda.inputs.model_data import ModelData
from hdda.model import Call
from hdda.r.bayes import check_estimable, read_bayes_data
from hdda.r.naivebayes.fit import BayesFit, check_counts, score_training_rows
from hdda.r.naivebayes.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DISTRIBUTIONS = ("Bernoulli", "Categorical", "Poisson", "Gaussian", "KDE")
MAX_PANELS = 12


@dataclass(frozen=True, eq=False, repr=False)
class GeneralBayesFit(BayesFit):
    """A naive Bayes classifier.

    Attributes
    ----------
    tables : mapping
        By feature, its parameters with a column for each class; for a kernel estimate, a dict of densities.
    prior : Series
    levels : list of str
    laplace : float
    usekernel, usepoisson : bool
    call : str
    """

    usekernel: bool
    usepoisson: bool

    @cached_property
    def tables(self) -> Tables:
        """Each feature's distribution within each class."""
        return Tables(self._rule, self._classes, self._blueprint.variables)

    def plot(self, which: Any = None, prob: str = "marginal", *, ax: Any = None) -> list["Axes"]:
        """Draw each class's distribution of some features.

        Parameters
        ----------
        which : str or list of str, optional
            The features' names; by default the first twelve.
        prob : {"marginal", "conditional"}
            Whether each distribution is multiplied by its class's prior.
        ax : Axes, optional
            One for each feature.

        Returns
        -------
        list of Axes
        """
        from hdda.plots.densities import plot_distributions

        tables = self.tables
        names = list(tables)[:MAX_PANELS] if which is None else np.ravel(which).tolist()
        curves = {name: _curves(tables[match_arg(name, list(tables), "which")]) for name in names}
        is_marginal = match_arg(prob, ("marginal", "conditional"), "prob") == "marginal"
        return plot_distributions(curves, self.levels, self._rule.prior if is_marginal else None, ax)

    def _distribution_counts(self) -> dict[str, int]:
        found = Counter(map(self.tables._distribution, range(self._rule.n_features)))
        return {name: found[name] for name in _DISTRIBUTIONS if found[name]}

    def __str__(self) -> str:
        return self._format(f"Tables: \n{self.tables._abridged()}")


def naive_bayes(
    x: Any = None,
    y: Any = None,
    prior: Any = None,
    laplace: float = 0,
    usekernel: bool = False,
    usepoisson: bool = False,
    *,
    bw: str | float = "nrd0",
    adjust: float = 1,
    kernel: str = "gaussian",
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.pass",
) -> GeneralBayesFit:
    """Fit a naive Bayes classifier with normal, kernel, Poisson and categorical features.

    Factors, text and logical features get a table of frequencies. A missing value is left out of its own
    feature only.

    Parameters
    ----------
    x : data frame or array of shape (n, p), or str
        The features, or a formula without interactions.
    y : array-like of shape (n,)
        The classes, or the table of a formula.
    prior : array-like or dict by class, optional
        The class proportions by default.
    laplace : float
        What is added to each count in the tables, and to each class's total of a Poisson feature.
    usekernel : bool
        Estimate each numeric feature's density by a kernel, and do not take it as normal.
    usepoisson : bool
        Take the columns of an integer type as Poisson.
    bw : {"nrd0", "nrd"} or float
        The kernel's standard deviation, or the normal reference rule that chooses it.
    adjust : float
        Multiplies ``bw``.
    kernel : {"gaussian", "epanechnikov", "rectangular", "triangular", "biweight", "cosine", "optcosine"}
    formula, data, subset, na_action
        As in `naiveBayes`.

    Returns
    -------
    GeneralBayesFit

    Examples
    --------
    >>> ring = {"x": [-3.1, -3, -2.9, -0.1, 0, 0.1, 2.9, 3, 3.1], "y": ["out"] * 3 + ["in"] * 3 + ["out"] * 3}
    >>> naive_bayes("y ~ x", ring, usekernel=True).predict({"x": [-3, 0, 3]}).tolist()
    ['out', 'in', 'out']
    """
    laplace = check_number(laplace, "laplace", 0, 1e300)
    usekernel, usepoisson = check_flag(usekernel, "usekernel"), check_flag(usepoisson, "usepoisson")
    smoothing = Smoothing(
        match_arg(kernel, list(KERNELS), "kernel"),
        match_arg(bw, list(BANDWIDTH_RULES), "bw")
        if isinstance(bw, str)
        else check_number(bw, "bw", 0, strict=True),
        check_number(adjust, "adjust", 0, strict=True),
    )
    given, labels = read_bayes_data(x, y, formula=formula, data=data, subset=subset, na_action=na_action)
    is_count = _integer_columns(given, x) if usepoisson else None
    if is_count is not None:
        check_counts(given, is_count, "poisson")
    moments = class_moments(given.mixed.numbers, labels.codes, labels.n_classes)
    rule = fit_mixed_bayes(
        given.mixed,
        labels.codes,
        labels.n_classes,
        laplace,
        smoothing=smoothing if usekernel else None,
        is_count=is_count,
        moments=moments,
    )
    check_estimable(rule, moments, 2, labels, given.blueprint.variables)
    rule = replace(rule, prior=read_prior(prior, labels))
    return GeneralBayesFit(
        Call.of(naive_bayes, locals(), given),
        given.blueprint,
        score_training_rows(rule, given, labels),
        labels.without_rows(),
        rule,
        laplace=laplace,
        usekernel=usekernel,
        usepoisson=usepoisson,
    )


def _integer_columns(given: ModelData, x: Any) -> Mask | None:
    """Which numeric features are stored as integers; None if there is none."""
    variables, frame = given.blueprint.variables, given.frame
    if frame is not None:
        terms = frame.encoding.terms
        nodes = [terms.variables[members[0]] for members in terms.members]
        kinds = [frame.original(n.name, n.name).dtype if isinstance(n, Name) else float for n in nodes]
    elif is_table(x):
        kinds = as_frame(x).dtypes.tolist()
    else:
        kinds = [getattr(x, "dtype", None) or np.asarray(x).dtype] * variables.count
    is_count = np.array([pd.api.types.is_integer_dtype(kind) for kind in kinds])[variables.is_numeric]
    return is_count if is_count.any() else None


def _curves(table: Any) -> tuple[Any, Any]:
    """Each class's points and densities; or a discrete feature's values, and their probabilities."""
    from scipy import stats

    if isinstance(table, dict):
        return np.array([each.x for each in table.values()]), np.array([each.y for each in table.values()])
    parameters = table.to_numpy()[:, :, None]
    if list(table.index) == ["mean", "sd"]:
        points = parameters[0] + parameters[1] * np.linspace(-4, 4, 201)
        return points, stats.norm.pdf(
            points, parameters[0], np.where(parameters[1] > 0, parameters[1], np.nan)
        )
    if list(table.index) == ["lambda"]:
        low, high = stats.poisson.ppf([1e-3, 0.999], [parameters.min(), parameters.max()])
        counts = np.unique(np.linspace(low, high, 30).round())
        return [f"{count:g}" for count in counts], stats.poisson.pmf(counts, parameters[0])
    return list(table.index), table.to_numpy().T
