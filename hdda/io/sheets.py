"""A workbook's sheet as text, so that it is read just as a saved copy of it would be."""

import io
from typing import Any

from hdda.io.options import ReadOptions
from hdda.io.source import choose_table
from hdda.io.text.spelling import has_ambiguous_mark
from hdda.io.text_detected import tab_separated
from hdda.printing.numbers import as_character


def sheet_text(content: bytes, options: ReadOptions) -> str:
    """One sheet, with tabs between its cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise ValueError(f"it is not a workbook that can be read: {error}") from None
    rows = sheets[
        choose_table({name: sum(map(len, rows)) for name, rows in sheets.items()}, "sheet", options)
    ]
    return tab_separated([_cell_text(cell, options.decimal or ".") for cell in row] for row in rows)


def _cell_text(cell: Any, decimal: str) -> str:
    if not isinstance(cell, float):
        return as_character(cell)
    text = repr(cell).removesuffix(".0").replace(".", decimal)
    # A fourth decimal shows that the mark is not for thousands.
    return text + "0" if has_ambiguous_mark(text) else text
