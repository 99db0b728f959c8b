"""The command's arguments and its help."""

import argparse
import textwrap
from typing import Any, NoReturn

from hdda import __version__
from hdda.io.options import separator

_USAGE_ERROR = 2
_FILE = (
    "a CSV, Excel, Parquet, R, SPSS, Stata, SAS, ARFF, GCT or GEO series matrix file, "
    "or a bundled data set: spam, prostate, khan2001, alon"
)
_RULES = """\
A rule is METHOD or METHOD+SCORE+SELECT, such as lasso or sda+cat+hc.
  METHOD  {methods}
  SCORE   t cat
  SELECT  hc fndr fdr, or a number of features"""


class _Parser(argparse.ArgumentParser):
    def format_help(self) -> str:
        text = super().format_help()
        if "{methods}" not in text:
            return text
        from hdda.evaluation.registry import method_names  # Only now: it loads SciPy.

        return text.replace("{methods}", ("\n" + " " * 10).join(textwrap.wrap(" ".join(method_names()), 70)))

    def error(self, message: str) -> NoReturn:
        self.exit(_USAGE_ERROR, f"hdda: error: {message} (see '{self.prog} --help')\n")


def build_parser() -> argparse.ArgumentParser:
    """The parser of ``hdda`` and its commands."""
    parser = _Parser(
        prog="hdda",
        description="Fit and compare classifiers on a table with one sample in each row.",
        epilog="Try 'hdda compare prostate'. Exit codes: 0 done, 1 bad data or failed fit, 2 bad arguments.",
    )
    parser.add_argument("--version", action="version", version=f"hdda {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add in (_add_compare, _add_fit, _add_predict, _add_glm, _add_reproduce, _add_scan):
        add(commands)
    return parser


def _command(commands: Any, name: str, summary: str, *epilog: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="\n\n".join(epilog),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    return parser


def _add_compare(commands: Any) -> None:
    parser = _command(
        commands,
        "compare",
        "estimate the error of several classifiers, each with its interval",
        _RULES,
        "Example:\n  hdda compare patients.csv --target diagnosis --rules lasso,sda+cat+hc",
    )
    parser.add_argument("file", metavar="FILE", help=_FILE)
    _add_classes(parser)
    parser.add_argument(
        "--rules", type=_names, action="extend", metavar="A,B", help="default: chosen by shape"
    )
    parser.add_argument(
        "--metric",
        choices=["error", "balanced_error", "auc", "log_loss"],
        default="error",
        metavar="M",
        help="what ranks the rules: error (default), balanced_error, auc or log_loss",
    )
    parser.add_argument(
        "--folds", type=_positive, metavar="K", help="folds of cross-validation (default: 10)"
    )
    parser.add_argument(
        "--repeats", type=_positive, metavar="N", help="its repeats (default: chosen by size)"
    )
    parser.add_argument(
        "--test", metavar="SHARE|FILE", help="score on held-out rows instead: a share such as 0.3, or a file"
    )
    parser.add_argument(
        "--out", metavar="TABLE", help="also save the table, as .csv, .tsv, .xlsx or .parquet"
    )
    parser.add_argument("--plot", metavar="PICTURE", help="also draw it, as .png, .pdf or .svg")
    parser.add_argument(
        "--plot-type",
        choices=["intervals", "roc", "calibration"],
        default="intervals",
        metavar="TYPE",
        help="intervals (default), roc or calibration",
    )
    _add_running(parser)
    _add_reading(parser)


def _add_fit(commands: Any) -> None:
    parser = _command(
        commands,
        "fit",
        "fit one classifier, and save it for 'hdda predict' or load_model",
        _RULES,
        "Example:\n  hdda fit known.csv --target diagnosis --out diagnosis.hdda",
    )
    parser.add_argument("file", metavar="FILE", help=_FILE)
    _add_classes(parser)
    parser.add_argument("--rule", help="default: auto")
    parser.add_argument("--out", metavar="MODEL.hdda", required=True, help="where to save it")
    _add_reading(parser)


def _add_predict(commands: Any) -> None:
    parser = _command(
        commands,
        "predict",
        "give the class of each row of a table, by a saved model or by a classifier fitted to another table",
        _RULES,
        "Examples:\n  hdda predict diagnosis.hdda new.csv\n"
        "  hdda predict known.csv new.csv --target diagnosis --out classes.xlsx",
    )
    parser.add_argument("file", metavar="MODEL.hdda|TRAIN", help=f"a saved model, or {_FILE}")
    parser.add_argument("new", metavar="NEW", help="the rows to classify; columns are matched by name")
    _add_classes(parser)
    parser.add_argument("--rule", help="default: auto")
    parser.add_argument(
        "--out",
        metavar="TABLE",
        help="save as .csv, .tsv, .xlsx or .parquet (default: CSV on standard output)",
    )
    _add_reading(parser)


def _add_glm(commands: Any) -> None:
    parser = _command(
        commands,
        "glm",
        "fit a generalised linear model, and print R's summary of it",
        "Example:\n  hdda glm 'low ~ age + log(lwt) + factor(race)' births.csv --family binomial",
    )
    parser.add_argument("formula", metavar="FORMULA", help="in R's syntax; put odd names in `backticks`")
    parser.add_argument("file", metavar="FILE", help=_FILE)
    parser.add_argument(
        "--family",
        default="gaussian",
        help="gaussian (default), binomial, poisson, Gamma, inverse.gaussian, quasibinomial or quasipoisson",
    )
    parser.add_argument("--link", help="such as probit or log (default: the family's own)")
    for name in ("weights", "offset", "subset"):
        parser.add_argument(f"--{name}", metavar="EXPRESSION", help=f"R's {name}, over the columns")
    parser.add_argument(
        "--out", metavar="TABLE", help="also save the coefficients, as .csv, .tsv, .xlsx or .parquet"
    )
    _add_reading(parser)


def _add_reproduce(commands: Any) -> None:
    parser = _command(
        commands,
        "reproduce",
        "rerun the published tables, and print published and measured errors side by side",
        "Example:\n  hdda reproduce singh",
    )
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="default: all, which takes some minutes")
    parser.add_argument("--list", action="store_true", help="name the tables, and stop")
    _add_running(parser)
    parser.set_defaults(jobs=-1)


def _add_scan(commands: Any) -> None:
    parser = _command(
        commands,
        "scan",
        "list an R script's modelling calls: those that hdda has, those it lacks, and the known traps",
        "It reads the script's tokens, runs nothing and translates nothing.",
        "Example:\n  hdda scan analysis.R",
    )
    parser.add_argument("script", metavar="SCRIPT", help="an .R, .Rmd or .qmd file")


def _add_classes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target", metavar="COLUMN", help="the column of classes; a bundled data set needs none"
    )
    parser.add_argument(
        "--group", metavar="COLUMN", help="the column of subjects, whose rows are held out together"
    )
    parser.add_argument(
        "--prior",
        type=_prior,
        metavar="A=P,B=Q",
        help="the classes' probabilities, or 'equal' (default: as sampled)",
    )
    parser.add_argument("--seed", type=int, default=1, help="for folds and tuning (default: 1)")


def _add_running(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running")
    group.add_argument(
        "--jobs", "--n-jobs", type=int, metavar="N", help="folds to run at once; -1 is all cores"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run the folds on this Dask cluster")


def _add_reading(parser: argparse.ArgumentParser) -> None:
    columns = parser.add_argument_group("columns")
    for name, text in (
        ("id", "columns that name rows or subjects, and are not features"),
        ("drop", "columns to leave out"),
        ("keep", "columns that are features although they are annotations or look like identifiers"),
        ("text", "columns whose values are categories although they look like numbers"),
    ):
        columns.add_argument(f"--{name}", type=_names, action="extend", default=[], metavar="A,B", help=text)
    columns.add_argument(
        "--na", action="append", default=[], metavar="WORD", help="a word that means missing"
    )
    layout = parser.add_argument_group(
        "layout of the file (the first three are found from the file unless given)"
    )
    layout.add_argument("--sep", type=_separator, help="a character, 'tab' or 'space'")
    layout.add_argument("--decimal", "--dec", choices=[".", ","], metavar="MARK", help="'.' or ','")
    layout.add_argument("--skip", type=_count, metavar="N", help="lines above the header")
    layout.add_argument("--no-header", action="store_true", help="there is none: the columns are V1, V2, ...")
    layout.add_argument(
        "--transpose", action="store_true", help="features and target are rows, samples columns"
    )
    layout.add_argument("--encoding", help="such as cp1252 or utf-16 (default: utf-8, or as the file states)")
    layout.add_argument(
        "--dates", choices=["dmy", "mdy", "ymd"], help="the order in dates such as 01/02/2024"
    )
    layout.add_argument("--cls", metavar="FILE", help="the classes of a GCT file's samples")
    layout.add_argument(
        "--sheet", "--object", metavar="NAME", help="a workbook's sheet, or an object in .RData"
    )


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _prior(text: str) -> str | dict[str, float]:
    if text == "equal":
        return text
    pairs = [item.rpartition("=") for item in _names(text)]
    try:
        if all(name for name, _, _ in pairs):
            return {name.strip(): float(value) for name, _, value in pairs}
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be 'equal', or like ill=0.3,well=0.7, not '{text}'")


def _count(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"must be a whole number from {least} up, not '{text}'")
    return int(text)


def _positive(text: str) -> int:
    return _count(text, 1)


def _separator(text: str) -> str:
    try:
        return separator(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
