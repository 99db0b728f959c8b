"""The printout of a result of `train`."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from hdda.printing.layout import WIDTH, format_matrix
from hdda.printing.numbers import format_numbers
from hdda.r.caret.performance import Performance
from hdda.r.caret.preprocess import PreProcess, step_titles
from hdda.r.caret.settings import format_values

MAX_SIZES_SHOWN = 6
_RULES = {"oneSE": " the one SE rule", "tolerance": " a tolerance rule", "custom": " a custom selection rule"}


@dataclass(frozen=True)
class Outline:
    """What the printout says of the data and the resampling. ``sizes`` are the first training sets'."""

    label: str
    n_samples: int
    n_final: int | None
    n_predictors: int
    resampling: str
    sizes: tuple[int, ...]
    sampling: str | None
    selection: str


def format_heading(outline: Outline, levels: list[str] | None, steps: PreProcess | None) -> list[str]:
    """The lines on the data, the preprocessing and the resampling."""
    n, p, k = format_numbers(np.array([outline.n_samples, outline.n_predictors, len(levels or ())]))
    final = "" if outline.n_final is None else f", {outline.n_final} used for final model"
    # R's plural goes missing once the number is padded.
    lines = [
        f"{outline.label} ",
        "",
        f"{n} samples{final}",
        f"{p} predictor{'' if p[0] == ' ' or p == '1' else 's'}",
    ]
    if levels:
        lines.append(f"{k} classes: {', '.join(repr(level) for level in levels)} ")
    lines += ["", _format_steps(steps), f"Resampling: {outline.resampling} "]
    if outline.sizes:
        shown = [str(size) for size in outline.sizes]
        shown += ["..."] if len(outline.sizes) == MAX_SIZES_SHOWN else []
        lines.append(f"Summary of sample sizes: {', '.join(shown)} ")
    if outline.sampling:
        order = " prior to pre-processing" if steps else ""
        lines += [f"Addtional sampling using {outline.sampling}-sampling{order}", ""]
    return lines


def format_results(performance: Performance, digits: int, with_deviations: bool) -> list[str]:
    """The table of measures, and the parameters that do not vary."""
    settings, means = performance.settings, performance.means
    assert means is not None
    varying = [name for name in settings.rows[0] if settings.varies(name)]
    columns = [format_values([row[name] for row in settings.rows], digits) for name in varying]
    deviations = performance.deviations if with_deviations else None
    for j, values in enumerate(means.T):
        cells = format_numbers(values, digits, na="NaN")
        if deviations is not None:
            cells = [
                f"{a} ({b})" for a, b in zip(cells, format_numbers(deviations[:, j], digits), strict=True)
            ]
        columns.append(cells)
    order = list(range(len(means)))
    if all(isinstance(value, Real) for row in settings.rows for value in row.values()):
        order.sort(key=lambda i: [settings.rows[i][name] for name in varying])
    table = format_matrix(
        np.array(columns, dtype=object).T[order],
        [""] * len(means),
        [*varying, *performance.names],
        right=False,
        gap=2,
    )
    title = "Resampling results" + (" across tuning parameters" if varying else "")
    title += "" if deviations is None else " (values below are 'mean (sd)')"
    first = settings.rows[0]
    constants = [
        f"Tuning parameter '{name}' was held constant at a value of {format_values([first[name]], digits)[0]}"
        for name in settings.parameters
        if name not in varying
    ]
    return [f"{title}:", "", table, "", *([_wrap("\n".join(constants))] if constants else [])]


def format_choice(outline: Outline, metric: str, maximize: bool, values: list[str]) -> list[str]:
    """How the final setting was chosen, and its ``values``."""
    rule = _RULES.get(outline.selection, f"the {'largest' if maximize else 'smallest'} value")
    if len(values) == 1:
        chosen = f"The final value used for the model was {values[0]}."
    else:
        chosen = f"The final values used for the model were {', '.join(values[:-1])} and {values[-1]}."
    return [f"{metric} was used to select the optimal model using {rule}.", _wrap(chosen)]


def _format_steps(steps: PreProcess | None) -> str:
    if steps is None:
        return "No pre-processing"
    titles = step_titles(steps._learnt.recipe)
    columns, last = steps.method, (*steps._learnt.recipe.implied, "remove")
    order = sorted(columns, key=lambda step: step in last)
    parts = [f"{titles.get(step, step)} ({len(columns[step])})" for step in order if columns[step]]
    return _wrap(f"Pre-processing: {', '.join(parts) or ' (None)'}") + " "


def _wrap(text: str) -> str:
    """Break long text as R does: before the last space but one within the width."""
    lines, flat = [], text.replace("\n", " ")
    while len(text) > WIDTH and (end := flat.rfind(" ", 1, flat.rfind(" ", 0, WIDTH))) > 0:
        lines.append(text[:end])
        text, flat = text[end:], flat[end:]
    return "\n".join([*lines, text])
