"""``save_model`` and ``load_model``."""

import os
from pathlib import Path
from typing import Any

from hdda.api.saved import blueprints, fits, rules, tuned
from hdda.evaluation.estimators import FittedEstimator
from hdda.formulas.encoding import Encoding
from hdda.io.models.archive import Archive, write_archive
from hdda.io.models.layouts import Reader, Writer
from hdda.model import Call, Model, SavedCall

FORMAT = 1
LAYOUTS = blueprints.LAYOUTS | rules.LAYOUTS | fits.LAYOUTS | tuned.LAYOUTS
_GROUPS = blueprints.GROUPS | rules.GROUPS | {"Fit": "|".join([*fits.FITS, "train"])}
# What a tree that is not as its layouts say can raise while it is taken apart.
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def save_model(fit: Any, file: str | os.PathLike[str]) -> None:
    """Keep a fit in a file that every later release of hdda opens.

    The file is plain data. It holds what prediction needs, standard errors included, with the names of the
    features and of their levels. It holds no training row, except where the rows are the model: an `svm`'s
    support vectors, and all the rows of the rule ``knn``.

    Parameters
    ----------
    fit : a classifier or regression of hdda's
        Also the result of `train`, unless its method is a scikit-learn estimator.
    file : str or path
        By custom it ends in ``.hdda``. An existing file is replaced only once the new one is complete.

    Examples
    --------
    >>> import os, tempfile
    >>> from hdda import lm
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = os.path.join(folder, "line.hdda")
    ...     save_model(lm("y ~ x", {"x": [1, 2, 3], "y": [2, 4, 6]}), file)
    ...     load_model(file).predict({"x": [10]}).round(6).tolist()
    [20.0]
    """
    if not isinstance(fit, Model):
        library = "scikit-learn's " if hasattr(fit, "get_params") else ""
        raise TypeError(f"save_model() takes a model that hdda fitted, not {library}{type(fit).__name__}")
    if not Path(file).resolve().parent.is_dir():
        raise FileNotFoundError(f"cannot save '{file}': its folder does not exist")
    writer = Writer(LAYOUTS, _stored_form)
    write_archive(file, {"format": FORMAT, "model": writer.write(fit, "Fit")}, writer.arrays)


def load_model(file: str | os.PathLike[str]) -> Any:
    """Open a model that `save_model` or ``hdda fit`` wrote.

    Loading runs no code from the file, and checks every shape and index in it.

    Parameters
    ----------
    file : str or path

    Returns
    -------
    The fit, which predicts new rows exactly as before, and gives `coef` and its printout. Whatever needs the
    training rows, such as `residuals` or `update`, raises an error that says so.
    """
    with Path(file).open("rb") as stream:
        try:
            archive = Archive(stream)
            document = archive.document()
            version = document["format"]
            if version == FORMAT:
                return Reader(LAYOUTS, _GROUPS, archive).read(document["model"], "Fit", {})
            is_later = version > FORMAT
        except _FAULTS as error:
            reason = str(error).strip() if isinstance(error, ValueError) else "its parts do not fit together"
            raise ValueError(f"'{file}' is damaged, or is not a saved model: {reason}") from None
    if is_later:
        raise ValueError(
            f"'{file}' has format {version}, and this hdda reads up to format {FORMAT}: upgrade hdda"
        )
    raise ValueError(f"'{file}' is damaged: there is no format {version}")


def _stored_form(part: Any) -> Any:
    if isinstance(part, FittedEstimator):
        return part.estimator  # which has no layout, and so is refused under its own name
    if isinstance(part, Call):
        return SavedCall(str(part))
    return blueprints.for_prediction(part) if isinstance(part, Encoding) else part
