"""``hdda fit`` and ``hdda predict``: a rule trained on a file, or a saved model, applied to new rows."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdda.api.rule import RuleFit, fit_rule
from hdda.api.saved.files import load_model, save_model
from hdda.cli.notes import note
from hdda.cli.reading import read_options, read_prior_option
from hdda.cli.subjects import find_subjects
from hdda.conditions import quoted
from hdda.evaluation.rules import parse_rule
from hdda.formulas.syntax import names_in
from hdda.io.names import make_unique
from hdda.io.output import TABLES, check_destination, save_table, write_text
from hdda.io.samples import Roles, Samples, complete_rows, read_new, read_training
from hdda.model import Model

SUFFIX = ".hdda"


def fit(options: argparse.Namespace) -> None:
    """Train a rule, save it, and print it."""
    check_destination(options.out, [SUFFIX], [options.file])
    parse_rule(options.rule or "auto")
    model = _trained_rule(read_training(options.file, read_options(options)), options)
    save_model(model, options.out)
    print(model)


def predict(options: argparse.Namespace) -> None:
    """Write the class and the posterior probabilities of each new row, or a regression's prediction."""
    check_destination(options.out, TABLES, [options.file, options.new])
    reading = read_options(options)
    if Path(options.file).suffix.lower() == SUFFIX:
        if given := [f"--{name}" for name in ("target", "rule", "group", "prior") if getattr(options, name)]:
            raise ValueError(f"{options.file} is already trained, so it takes no {' or '.join(given)}")
        model = load_model(options.file)
        roles = _roles(model, options.id)
        new = read_new(options.new, roles, reading, scored=False)
    else:
        parse_rule(options.rule or "auto")
        training = read_training(options.file, reading)
        roles = Roles.of(training)
        new = read_new(options.new, roles, reading, scored=False)
        model = _trained_rule(training, options)
    x = new.x.reset_index(drop=True)
    by_name = model._blueprint.columns is not None
    predictions = model._prediction_table(
        x.set_axis(roles.features or x.columns, axis=1) if by_name else x.to_numpy()
    )
    if lacking := predictions.iloc[:, 0].isna().sum():
        gaps = x.columns[x.isna().any()]
        cause = f"lack {quoted(gaps)}" if len(gaps) else "have categories that no training row has"
        note(f"{lacking} of {len(x)} new rows get no class: they {cause}")
    table = pd.concat([_row_names(new), predictions], axis=1)
    table.columns = make_unique([str(name) for name in table.columns[::-1]])[::-1]
    if options.out:
        save_table(table, options.out)
    else:
        write_text(table, sys.stdout)


def _trained_rule(training: Samples, options: argparse.Namespace) -> RuleFit:
    """The rule of ``--rule``, fitted to the rows that it can use and tuned on whole subjects."""
    rule = options.rule or "auto"
    training = complete_rows(training, parse_rule(rule).takes_missing, read_options(options))
    subjects = find_subjects(training, options)
    groups, prior = False if subjects is None else subjects, read_prior_option(training, options)
    model = fit_rule(training.x, training.y, rule, options.seed, groups=groups, prior=prior)
    return replace(model, _identifiers=tuple(training.ids))


def _roles(model: Model[Any], ids: list[str]) -> Roles:
    """The columns that a saved model reads, and those of them that hold text."""
    blueprint = model._blueprint
    ids = [*getattr(model, "_identifiers", ()), *ids]
    if blueprint.encoding is None:
        variables = blueprint.variables
        factors = {variables.names[j]: factor for j, factor in variables.factors.items()}
        features = None if variables.labels is None else variables.names
    else:
        encoding = blueprint.encoding
        used = (name for node in encoding.inputs for name in names_in(node))
        factors = encoding.memory.factors
        features = [name for name in dict.fromkeys(used) if name not in encoding.memory.constants]
    text = [
        name for name, factor in factors.items() if all(isinstance(v, str) for v in factor.originals or ())
    ]
    return Roles(features, text, ids)


def _row_names(new: Samples) -> pd.DataFrame:
    """The columns that say which row a prediction is for; failing those, its number."""
    ids = new.ids.reset_index(drop=not any(new.ids.index.names), allow_duplicates=True)
    return ids if ids.shape[1] else pd.DataFrame({"row": np.arange(1, len(ids) + 1)})
