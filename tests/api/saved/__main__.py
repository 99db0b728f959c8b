import json

import hdda
from hdda.api.saved.files import FORMAT
from tests.api.saved import FILES, KINDS, as_lists, fitted, results

folder = FILES / f"format{FORMAT}"
folder.mkdir(parents=True, exist_ok=True)
for kind in KINDS:
    if not (path := folder / f"{kind}.hdda").exists():
        fit = fitted(kind)
        hdda.save_model(fit, path)
        path.with_suffix(".json").write_text(json.dumps(as_lists(results(kind, fit))) + "\n")
