"""R's generic functions. Each hands its arguments to the fit's method of the same name."""

from typing import Any


def _dispatch(name: str, fit: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    member = getattr(fit, name, None)
    if member is None:
        raise TypeError(f"{name}() has no method for an object of type {type(fit).__name__}")
    if callable(member):
        return member(*args, **options)
    if args or options:
        raise TypeError(f"{name}() of this fit takes no further arguments, but got {[*args, *options]}")
    return member


def summary(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Summarise a fit, as R's ``summary`` does.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.summary``.

    Returns
    -------
    object
        Prints as in R, and holds R's fields.
    """
    return _dispatch("summary", fit, args, options)


def predict(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Predict from a fit, for new rows or for the training rows.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.predict``.

    Returns
    -------
    object
        What the fit's ``predict`` method returns, with one row for each input row.
    """
    return _dispatch("predict", fit, args, options)


def coef(fit: Any, /, *args: Any, **options: Any) -> Any:
    """The coefficients of a fit, or the coefficient table of a summary.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.coef``.

    Returns
    -------
    Series or DataFrame
        Labelled as in R; an aliased coefficient is NaN.
    """
    return _dispatch("coef", fit, args, options)


def vcov(fit: Any, /, *args: Any, **options: Any) -> Any:
    """The covariance matrix of the coefficients.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.vcov``.

    Returns
    -------
    DataFrame
        Labelled by coefficient.
    """
    return _dispatch("vcov", fit, args, options)


def confint(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Confidence intervals for coefficients: from t for ``lm``, by profile likelihood for ``glm``.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.confint``.

    Returns
    -------
    DataFrame
        A row for each coefficient in ``parm``.
    """
    return _dispatch("confint", fit, args, options)


def confint_default(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Wald intervals for coefficients, from the normal distribution.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.confint_default``.

    Returns
    -------
    DataFrame
        A row for each coefficient in ``parm``.
    """
    return _dispatch("confint_default", fit, args, options)


def anova(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Sequential analysis of variance or deviance of one fit, or a comparison of several.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.anova``.

    Returns
    -------
    DataFrame
        Prints as in R.
    """
    return _dispatch("anova", fit, args, options)


def drop1(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Try dropping each term that no other term contains.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.drop1``.

    Returns
    -------
    DataFrame
        Prints as in R.
    """
    return _dispatch("drop1", fit, args, options)


def add1(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Try adding each term of ``scope`` whose margins are in the model.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.add1``.

    Returns
    -------
    DataFrame
        Prints as in R.
    """
    return _dispatch("add1", fit, args, options)


def step(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Choose a model by AIC, one term at a time.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.step``.

    Returns
    -------
    fit
        The chosen model, with the path in its ``anova`` field.
    """
    return _dispatch("step", fit, args, options)


def update(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Refit with a changed formula (``". ~ . + z"``) or changed arguments.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.update``.

    Returns
    -------
    fit
        A new fit; the old one is unchanged.
    """
    return _dispatch("update", fit, args, options)


def residuals(fit: Any, /, *args: Any, **options: Any) -> Any:
    """The residuals, of R's default ``type`` unless another is given.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.residuals``.

    Returns
    -------
    Series
        Indexed as the data.
    """
    return _dispatch("residuals", fit, args, options)


def fitted(fit: Any, /, *args: Any, **options: Any) -> Any:
    """The fitted values, on the scale of the response.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.fitted``.

    Returns
    -------
    Series or DataFrame
        Indexed as the data.
    """
    return _dispatch("fitted", fit, args, options)


def deviance(fit: Any, /, *args: Any, **options: Any) -> Any:
    """The deviance; for ``lm``, the residual sum of squares.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.deviance``.

    Returns
    -------
    float
    """
    return _dispatch("deviance", fit, args, options)


def df_residual(fit: Any, /, *args: Any, **options: Any) -> Any:
    """The residual degrees of freedom.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.df_residual``.

    Returns
    -------
    int
    """
    return _dispatch("df_residual", fit, args, options)


def logLik(fit: Any, /, *args: Any, **options: Any) -> Any:
    """The log-likelihood at the fit.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.logLik``.

    Returns
    -------
    float
        Prints as in R, and carries ``df``.
    """
    return _dispatch("logLik", fit, args, options)


def AIC(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Akaike's information criterion, with penalty ``k``.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.AIC``.

    Returns
    -------
    float or DataFrame
        A table if several fits are given.
    """
    return _dispatch("AIC", fit, args, options)


def BIC(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Schwarz's Bayesian information criterion.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.BIC``.

    Returns
    -------
    float or DataFrame
        A table if several fits are given.
    """
    return _dispatch("BIC", fit, args, options)


def extractAIC(fit: Any, /, *args: Any, **options: Any) -> Any:
    """The degrees of freedom and the AIC that `step` compares.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.extractAIC``.

    Returns
    -------
    array
        Those two numbers.
    """
    return _dispatch("extractAIC", fit, args, options)


def nobs(fit: Any, /, *args: Any, **options: Any) -> Any:
    """The number of rows used in the fit.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.nobs``.

    Returns
    -------
    int
    """
    return _dispatch("nobs", fit, args, options)


def hatvalues(fit: Any, /, *args: Any, **options: Any) -> Any:
    """The leverage of each row.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.hatvalues``.

    Returns
    -------
    Series
        Indexed as the data.
    """
    return _dispatch("hatvalues", fit, args, options)


def cooks_distance(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Cook's distance of each row.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.cooks_distance``.

    Returns
    -------
    Series
        Indexed as the data.
    """
    return _dispatch("cooks_distance", fit, args, options)


def rstandard(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Standardised residuals.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.rstandard``.

    Returns
    -------
    Series
        Indexed as the data.
    """
    return _dispatch("rstandard", fit, args, options)


def rstudent(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Studentised residuals, each scaled without its own row.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.rstudent``.

    Returns
    -------
    Series
        Indexed as the data.
    """
    return _dispatch("rstudent", fit, args, options)


def plot(fit: Any, /, *args: Any, **options: Any) -> Any:
    """Draw a result with matplotlib.

    Parameters
    ----------
    fit : object
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.plot``.

    Returns
    -------
    Axes or array of Axes
        Nothing is shown or saved until you ask matplotlib to.
    """
    return _dispatch("plot", fit, args, options)
