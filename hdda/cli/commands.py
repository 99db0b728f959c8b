"""What each command does."""

import argparse
import sys
from pathlib import Path
from typing import Any

import pandas as pd

import hdda
from hdda.cli.models import fit, predict
from hdda.cli.reading import read_options, read_prior_option
from hdda.cli.scan import scan
from hdda.cli.subjects import find_subjects, find_test_subjects
from hdda.conditions import quoted
from hdda.evaluation.rules import parse_rule
from hdda.io.files import read_source
from hdda.io.names import match_names
from hdda.io.output import PICTURES, TABLES, check_destination, replacing, save_table
from hdda.io.samples import Roles, Samples, complete_rows, read_new, read_training, split_features
from hdda.io.text.spelling import read_number


def compare(options: argparse.Namespace) -> None:
    """Print each rule's error, and save the table or its picture."""
    check_destination(options.out, TABLES, [options.file, options.test])
    check_destination(options.plot, PICTURES, [])
    gaps_allowed = {parse_rule(name).takes_missing for name in options.rules or ()} == {True}
    reading = read_options(options)
    training = read_training(options.file, reading)
    test = _held_out(training, options, gaps_allowed)
    training = complete_rows(training, gaps_allowed, reading)
    subjects = find_subjects(training, options)
    x = _with_subjects(training, subjects)
    if isinstance(test, Samples):
        test = _with_subjects(test, find_test_subjects(training, test, subjects, options)), test.y
    given = {name: value for name in ("rules", "folds", "repeats") if (value := getattr(options, name))}
    result = hdda.compare(
        x,
        training.y,
        metric=options.metric,
        prior=read_prior_option(training, options),
        test=test,
        groups=False if subjects is None else str(subjects.name),
        seed=options.seed,
        **given,
        **_running(options),
    )
    if result.table["error"].isna().all():
        raise ValueError("; ".join(f"{rule} failed: {reason}" for rule, reason in result.failures.items()))
    if options.out:
        save_table(result.to_frame().reset_index(), options.out)
    if options.plot:
        _save_picture(result, options.plot, options.plot_type)
    print(result)


def glm(options: argparse.Namespace) -> None:
    """Print the summary of a generalised linear model, and save its coefficients."""
    from hdda.r.stats.families import as_family
    from hdda.r.stats.glm import glm as fit_glm

    check_destination(options.out, TABLES, [options.file])
    family = as_family(options.family)
    if options.link:
        family = getattr(hdda, family.family.replace(".", "_"))(link=options.link)
    extras = {name: value for name in ("weights", "offset", "subset") if (value := getattr(options, name))}
    fit = fit_glm(options.formula, family=family, data=_model_data(options, *extras.values()), **extras)
    summary = fit.summary()
    if options.out:
        save_table(summary.coefficients.rename_axis("term").reset_index(), options.out)
    print(summary)


def reproduce(options: argparse.Namespace) -> None:
    """Print the published tables beside hdda's figures, each as soon as it is done."""
    from hdda.api.reproduce import TABLES as PUBLISHED, reproduce as rerun

    if unknown := [name for name in options.tables if name not in PUBLISHED]:
        raise ValueError(f"there is no table {quoted(unknown)}: the tables are {', '.join(PUBLISHED)}")
    for name in options.tables or PUBLISHED:
        print(name if options.list else f"{rerun(name, **_running(options))}\n", flush=True)


COMMANDS = {
    "compare": compare,
    "fit": fit,
    "predict": predict,
    "glm": glm,
    "reproduce": reproduce,
    "scan": scan,
}


def _running(options: argparse.Namespace) -> dict[str, Any]:
    return {"n_jobs": options.jobs, "scheduler": options.scheduler, "progress": sys.stderr.isatty()}


def _held_out(training: Samples, options: argparse.Namespace, gaps_allowed: bool) -> Any:
    if options.test is None:
        return None
    if (share := read_number(options.test)) is not None:
        return share
    if Path(options.test).resolve() == Path(options.file).resolve():
        raise ValueError("--test names the training file, whose own rows would flatter every rule")
    reading = read_options(options)
    return complete_rows(
        read_new(options.test, Roles.of(training), reading, scored=True), gaps_allowed, reading
    )


def _with_subjects(samples: Samples, subjects: pd.Series | None) -> pd.DataFrame:
    return samples.x if subjects is None else pd.concat([samples.x, subjects], axis=1)


def _save_picture(result: Any, name: str, kind: str) -> None:
    import matplotlib

    matplotlib.use("Agg")
    with replacing(name) as stream:
        result.plot(kind).figure.savefig(stream, format=Path(name).suffix[1:].lower(), bbox_inches="tight")


def _model_data(options: argparse.Namespace, *expressions: str) -> pd.DataFrame:
    """The columns that the model uses, under the names by which it calls them."""
    from hdda.formulas.parser import parse, parse_formula
    from hdda.formulas.syntax import names_in

    nodes = [*filter(None, parse_formula(options.formula)), *map(parse, expressions)]
    used = {name for node in nodes for name in names_in(node)}
    reading = read_options(options)
    source = read_source(options.file, reading, [*options.id, *options.text])
    found = match_names(used - {"."}, source.frame.columns.tolist())
    everything = "." in used or len(found) < len(used)  # A misspelt name is then met with the nearest.
    aside = [] if everything else source.frame.columns.difference(list(found.values())).tolist()
    data, _ = split_features(source, reading, aside, found.values())
    return data.rename(columns={column: name for name, column in found.items()})
