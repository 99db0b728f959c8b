"""Each ported analysis prints what its R script printed. `Rscript NAME.R > NAME.Rout` asks R again."""

import runpy
from pathlib import Path

import pytest

from tests.parity.answers import printed_lines

FOLDER = Path(__file__).resolve().parents[1] / "examples"


@pytest.mark.parametrize("script", sorted(FOLDER.glob("*.py")), ids=lambda path: path.stem)
def test_prints_what_r_prints(script, capsys, monkeypatch):
    monkeypatch.chdir(FOLDER)
    runpy.run_path(str(script))
    theirs = script.with_suffix(".Rout").read_text(encoding="utf-8")
    assert printed_lines(capsys.readouterr().out) == printed_lines(theirs)
