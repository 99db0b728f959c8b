"""The manual as a site: ``sphinx-build -W -c docs . build/manual``.

The source is the repository's root, so the links between pages are the same on the site as in a clone.
"""

import inspect
import re
import shutil
import typing
from collections import defaultdict
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

import hdda

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "docs" / "reference"
# R's spelling, where that of the module under `hdda.r` differs.
R_PACKAGES = {
    "catools": "caTools",
    "class_": "class",
    "generics": "Generics",
    "goodness_of_fit": "ResourceSelection and pscl",
    "hidimda": "HiDimDA",
    "mass": "MASS",
    "proc": "pROC",
    "rocr": "ROCR",
}

project = "hdda"
release = hdda.__version__
copyright = "The hdda developers"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "LICENSES/*.md", "docs/**"]
exclude_patterns = [".*", "build"]
default_role = "py:obj"
myst_heading_anchors = 3
add_module_names = False
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
napoleon_google_docstring = False
napoleon_use_param = napoleon_use_rtype = False
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"
html_theme = "furo"
html_title = f"hdda {release}"
html_copy_source = False


def result_classes(function: Any) -> list[type]:
    """hdda's classes that ``function`` names in its return annotation or under Returns."""
    function = inspect.unwrap(function)
    declared = getattr(function, "__annotations__", {}).get("return")
    named = re.findall(r"\w+", (inspect.getdoc(function) or "").partition("Returns\n")[2].split("\n\n")[0])
    scope = getattr(function, "__globals__", {})
    kinds = [declared, *typing.get_args(declared), *map(scope.get, named)]
    return [kind for kind in kinds if inspect.isclass(kind) and is_own(kind)]


def is_own(thing: Any) -> bool:
    return getattr(thing, "__module__", "").startswith("hdda.")


def describe(module: str, name: str, member: Any, signature: str = "") -> str:
    """The directive for a function, or for a class with the documented methods that hdda gives it."""
    if not inspect.isclass(member):
        return f".. autofunction:: {module}.{name}\n"
    methods = [
        f"   .. automethod:: {method}\n"
        for method, function in inspect.getmembers(member, inspect.isfunction)
        if not method.startswith("_") and is_own(function) and inspect.getdoc(function)
    ]
    return f".. autoclass:: {module}.{name}{signature}\n\n{''.join(methods)}"


def write_reference(app: Sphinx) -> None:
    """Write a page for each R package and submodule, from the names in ``hdda/__init__.pyi``."""
    entries: dict[str, list[str]] = defaultdict(list)
    results: dict[type, str] = {}
    for name in sorted(dir(hdda), key=str.lower):
        member = getattr(hdda, name)
        if inspect.ismodule(member):
            entries[member.__name__] = [
                describe(member.__name__, inner, getattr(member, inner))
                for inner in member.__all__
                if callable(getattr(member, inner))
            ]
            continue
        package = re.match(r"hdda\.r\.(\w+)", member.__module__)
        title = R_PACKAGES.get(package[1], package[1]) if package else "hdda"
        entries[title].append(describe("hdda", name, member))
        for kind in result_classes(member):
            results.setdefault(kind, title)
    for kind, title in results.items():
        entries[title].append(
            describe(kind.__module__, kind.__name__, kind, "()")
        )  # users do not construct these
    shutil.rmtree(REFERENCE, ignore_errors=True)
    REFERENCE.mkdir()
    for title, directives in entries.items():
        page = "\n".join([title, "=" * len(title), "", *directives])
        (REFERENCE / f"{title.lower().replace(' ', '-')}.rst").write_text(page, encoding="utf-8")


def add_contents(app: Sphinx, docname: str, source: list[str]) -> None:
    """Give the site the order of the README's table of pages, and put the reference under the API's page."""
    if docname == root_doc:
        listed = re.findall(r"^\| \[[^]]+\]\(([^)]+)\.md\)", source[0], re.MULTILINE)
        others = [f"docs/{page.stem}" for page in sorted(ROOT.glob("docs/*.md"))]
        pages = "\n".join(dict.fromkeys([*listed, *others]))
        source[0] += f"\n```{{toctree}}\n:hidden:\n{pages}\n```\n"
    elif docname == "docs/api":
        source[0] += "\n## Reference\n\n```{toctree}\n:glob:\n:maxdepth: 1\nreference/*\n```\n"


def add_index(app: Sphinx, error: Exception | None) -> None:
    """Servers and browsers look for ``index.html``."""
    if error is None and app.builder.name == "html":
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_reference)
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index)
