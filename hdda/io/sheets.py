"""A workbook's sheet as text, so that it is read just as a saved copy of it would be."""

import io
import zipfile
from typing import Any

from hdda.io.content import expansion_limit
from hdda.io.options import ReadOptions
from hdda.io.source import choose_table
from hdda.io.text.spelling import has_ambiguous_mark
from hdda.io.text_detected import tab_separated
from hdda.printing.numbers import as_character


def sheet_text(content: bytes, options: ReadOptions) -> str:
    """One sheet, with tabs between its cells. A hidden sheet is read only if it is named."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_expansion(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        names = [options.sheet] if options.sheet in book.sheet_names else visible
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in map(str, names)}
        sizes = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
        rows = sheets[choose_table(sizes, "sheet", options)].to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"it is not a workbook that can be read: {error}") from None
    return tab_separated([_cell_text(cell, options.decimal or ".") for cell in row] for row in rows)


def _check_expansion(content: bytes) -> None:
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if (size := sum(part.file_size for part in archive.infolist())) > expansion_limit(content):
                raise ValueError(
                    f"it expands to {size / 2**20:,.0f} MiB, over the limit for a file of its size"
                )


def _cell_text(cell: Any, decimal: str) -> str:
    if not isinstance(cell, float):
        return as_character(cell)
    text = repr(cell).removesuffix(".0").replace(".", decimal)
    # A fourth decimal shows that the mark is not for thousands.
    return text + "0" if has_ambiguous_mark(text) else text
