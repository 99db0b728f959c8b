"""The table in an R file, for the command and ``read_data``."""

import math
from typing import Any

import pandas as pd

from hdda.inputs.memory import check_fits
from hdda.io.options import ReadOptions
from hdda.io.rfiles.objects import NOT_DATA, Converter
from hdda.io.rfiles.stream import parse
from hdda.io.source import Source, choose_table, from_matrix, from_pair


def read_r_table(content: bytes, allowance: int, options: ReadOptions) -> Source:
    """A data frame, a matrix, or a list of ``x`` and ``y``; in a workspace, the largest or that named."""
    is_workspace, item = parse(content, allowance, options.encoding, options.spell("encoding"))
    if is_workspace:
        objects = item
        sizes = {name: size for name in objects if (size := _size(objects[name]))}
        named = options.sheet if options.sheet in objects else None
        item = objects[named or choose_table(sizes, "object", options)]
    converter = Converter(labelling=options)
    value = converter.convert(item)
    for loss in sorted(converter.losses - {NOT_DATA}):
        options.note(loss)
    if (x := _features(value)) is None:
        raise ValueError("it holds no data frame or matrix, nor a list of x and y")
    if hasattr(x, "toarray"):
        check_fits(
            x.shape[0], x.shape[1], "the sparse matrix, made dense,", "readRDS and load keep it sparse"
        )
        x = pd.DataFrame(x.toarray(), *x.dimnames)
    return from_pair(x, value["y"], options) if isinstance(value, dict) else from_matrix(x, options)


def _features(value: Any) -> Any:
    x = value.get("x") if isinstance(value, dict) and value.get("y") is not None else value
    return x if getattr(x, "ndim", 0) == 2 else None


def _size(item: Any) -> int:
    """The cells of a table; 0 for any other object."""
    try:
        x = _features(Converter().convert(item))
    except ValueError:
        return 0
    return 0 if x is None else math.prod(x.shape)
