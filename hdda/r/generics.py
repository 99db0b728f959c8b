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


def summary(object: Any, *args: Any, **options: Any) -> Any:
    """Summarise a fit, as R's ``summary`` does.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.summary``.

    Returns
    -------
    object
        Prints as in R, and holds R's fields.
    """
    return _dispatch("summary", object, args, options)


def predict(object: Any, *args: Any, **options: Any) -> Any:
    """Predict from a fit, for new rows or for the training rows.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.predict``.

    Returns
    -------
    object
        What the fit's ``predict`` method returns, with one row for each input row.
    """
    return _dispatch("predict", object, args, options)


def coef(object: Any, *args: Any, **options: Any) -> Any:
    """The coefficients of a fit, or the coefficient table of a summary.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.coef``.

    Returns
    -------
    Series or DataFrame
        Labelled as in R; an aliased coefficient is NaN.
    """
    return _dispatch("coef", object, args, options)


def vcov(object: Any, *args: Any, **options: Any) -> Any:
    """The covariance matrix of the coefficients.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.vcov``.

    Returns
    -------
    DataFrame
        Labelled by coefficient.
    """
    return _dispatch("vcov", object, args, options)


def confint(object: Any, *args: Any, **options: Any) -> Any:
    """Confidence intervals for coefficients: from t for ``lm``, by profile likelihood for ``glm``.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.confint``.

    Returns
    -------
    DataFrame
        A row for each coefficient in ``parm``.
    """
    return _dispatch("confint", object, args, options)


def confint_default(object: Any, *args: Any, **options: Any) -> Any:
    """Wald intervals for coefficients, from the normal distribution.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.confint_default``.

    Returns
    -------
    DataFrame
        A row for each coefficient in ``parm``.
    """
    return _dispatch("confint_default", object, args, options)


def anova(object: Any, *args: Any, **options: Any) -> Any:
    """Sequential analysis of variance or deviance of one fit, or a comparison of several.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.anova``.

    Returns
    -------
    DataFrame
        Prints as in R.
    """
    return _dispatch("anova", object, args, options)


def drop1(object: Any, *args: Any, **options: Any) -> Any:
    """Try dropping each term that no other term contains.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.drop1``.

    Returns
    -------
    DataFrame
        Prints as in R.
    """
    return _dispatch("drop1", object, args, options)


def add1(object: Any, *args: Any, **options: Any) -> Any:
    """Try adding each term of ``scope`` whose margins are in the model.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.add1``.

    Returns
    -------
    DataFrame
        Prints as in R.
    """
    return _dispatch("add1", object, args, options)


def step(object: Any, *args: Any, **options: Any) -> Any:
    """Choose a model by AIC, one term at a time.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.step``.

    Returns
    -------
    fit
        The chosen model, with the path in its ``anova`` field.
    """
    return _dispatch("step", object, args, options)


def update(object: Any, *args: Any, **options: Any) -> Any:
    """Refit with a changed formula (``". ~ . + z"``) or changed arguments.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.update``.

    Returns
    -------
    fit
        A new fit; the old one is unchanged.
    """
    return _dispatch("update", object, args, options)


def residuals(object: Any, *args: Any, **options: Any) -> Any:
    """The residuals, of R's default ``type`` unless another is given.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.residuals``.

    Returns
    -------
    Series
        Indexed as the data.
    """
    return _dispatch("residuals", object, args, options)


def fitted(object: Any, *args: Any, **options: Any) -> Any:
    """The fitted values, on the scale of the response.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.fitted``.

    Returns
    -------
    Series or DataFrame
        Indexed as the data.
    """
    return _dispatch("fitted", object, args, options)


def deviance(object: Any, *args: Any, **options: Any) -> Any:
    """The deviance; for ``lm``, the residual sum of squares.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.deviance``.

    Returns
    -------
    float
    """
    return _dispatch("deviance", object, args, options)


def df_residual(object: Any, *args: Any, **options: Any) -> Any:
    """The residual degrees of freedom.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.df_residual``.

    Returns
    -------
    int
    """
    return _dispatch("df_residual", object, args, options)


def logLik(object: Any, *args: Any, **options: Any) -> Any:
    """The log-likelihood at the fit.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.logLik``.

    Returns
    -------
    float
        Prints as in R, and carries ``df``.
    """
    return _dispatch("logLik", object, args, options)


def AIC(object: Any, *args: Any, **options: Any) -> Any:
    """Akaike's information criterion, with penalty ``k``.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.AIC``.

    Returns
    -------
    float or DataFrame
        A table if several fits are given.
    """
    return _dispatch("AIC", object, args, options)


def BIC(object: Any, *args: Any, **options: Any) -> Any:
    """Schwarz's Bayesian information criterion.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.BIC``.

    Returns
    -------
    float or DataFrame
        A table if several fits are given.
    """
    return _dispatch("BIC", object, args, options)


def extractAIC(fit: Any, *args: Any, **options: Any) -> Any:
    """The degrees of freedom and the AIC that `step` compares.

    Parameters
    ----------
    fit : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``fit.extractAIC``.

    Returns
    -------
    array
        Those two numbers.
    """
    return _dispatch("extractAIC", fit, args, options)


def nobs(object: Any, *args: Any, **options: Any) -> Any:
    """The number of rows used in the fit.

    Parameters
    ----------
    object : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``object.nobs``.

    Returns
    -------
    int
    """
    return _dispatch("nobs", object, args, options)


def hatvalues(model: Any, *args: Any, **options: Any) -> Any:
    """The leverage of each row.

    Parameters
    ----------
    model : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``model.hatvalues``.

    Returns
    -------
    Series
        Indexed as the data.
    """
    return _dispatch("hatvalues", model, args, options)


def cooks_distance(model: Any, *args: Any, **options: Any) -> Any:
    """Cook's distance of each row.

    Parameters
    ----------
    model : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``model.cooks_distance``.

    Returns
    -------
    Series
        Indexed as the data.
    """
    return _dispatch("cooks_distance", model, args, options)


def rstandard(model: Any, *args: Any, **options: Any) -> Any:
    """Standardised residuals.

    Parameters
    ----------
    model : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``model.rstandard``.

    Returns
    -------
    Series
        Indexed as the data.
    """
    return _dispatch("rstandard", model, args, options)


def rstudent(model: Any, *args: Any, **options: Any) -> Any:
    """Studentised residuals, each scaled without its own row.

    Parameters
    ----------
    model : fit
        A result of hdda.
    *args, **options
        R's arguments, passed to ``model.rstudent``.

    Returns
    -------
    Series
        Indexed as the data.
    """
    return _dispatch("rstudent", model, args, options)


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
