"""``hdda scan``: will this R script port?"""

import argparse
import importlib
from pathlib import Path

from hdda.porting.scan import scan_script
from hdda.porting.tokens import r_chunks

MAX_BYTES = 5_000_000


def scan(options: argparse.Namespace) -> None:
    """List a script's modelling calls and traps."""
    path, package = Path(options.script), importlib.import_module("hdda")
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise ValueError(f"'{path}' is larger than {MAX_BYTES // 10**6} MB, which no script is")
    if b"\0" in content:
        raise ValueError(f"'{path}' is not an R script, or is in UTF-16: save it as UTF-8")
    # R's names of functions are ASCII, so a comment in another encoding does no harm.
    text = "\n".join(line.decode("utf-8-sig", errors="replace") for line in content.splitlines())
    script = r_chunks(text) if path.suffix.lower() in (".rmd", ".qmd", ".md") else text
    print(scan_script(script, package.__all__, lambda name: getattr(package, name)))
