"""The manual's examples run, and print what it says they print."""

import doctest
import re
import shutil
import warnings
from pathlib import Path

import pytest

import hdda

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def read(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(read(page))], ids=lambda p: p.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    scope = {}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hdda.HddaWarning)
        for _, code in BLOCK.findall(read(page)):
            if not code.startswith(">>>"):
                exec(code, scope)
                continue
            examples = doctest.DocTestParser().get_doctest(code, scope, page.name, str(page), 0)
            runner.run(examples, clear_globs=False)
            scope = examples.globs
    assert runner.failures == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+)(?:#[^)]*)?\)", read(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", [name for name in hdda.__all__ if name not in ("datasets", "HddaWarning")])
def test_each_public_name_is_documented(name):
    assert "Parameters\n" in getattr(hdda, name).__doc__
    assert f"`{name}`" in read(ROOT / "docs" / "api.md")
