"""Redraw the manual's pictures, and rewrite its table of substitutes: ``python docs/refresh.py``."""

import re
from pathlib import Path

from matplotlib import pyplot

from hdda.porting.table import guide

DOCS = Path(__file__).parent
# An example, and the picture that follows it, if any.
EXAMPLE = re.compile(r"^```python\n(.*?)^```\s*(?:!\[[^]]*\]\((images/[^)]+)\))?", re.MULTILINE | re.DOTALL)

for page in sorted(DOCS.glob("*.md")):
    examples = EXAMPLE.findall(page.read_text(encoding="utf-8"))
    scope: dict[str, object] = {}
    for code, image in examples if any(image for _, image in examples) else ():
        exec(code, scope)
        if image:
            pyplot.savefig(DOCS / image, dpi=90)
        pyplot.close("all")

page = DOCS / "substitutes.md"
page.write_text(page.read_text(encoding="utf-8").partition("## Traps")[0] + guide(), encoding="utf-8")
