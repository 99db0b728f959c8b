"""Redraw the manual's pictures by running its examples: ``python docs/draw_images.py``."""

import re
from pathlib import Path

from matplotlib import pyplot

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
