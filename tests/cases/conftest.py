import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from prxl.cli import prxl
from prxl.core.errors import NAMING, as_flag
from tests.support import ROOT


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command beside the files, and give what it printed and the table that it wrote."""
    shutil.copytree(Path(__file__).parent, tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(line):
        words = [*shlex.split(line), "--force", *([] if " -o " in line else ["-o", "out.csv"])]
        printed = CliRunner().invoke(prxl, words, catch_exceptions=False).output
        return printed, pd.read_csv("out.csv") if Path("out.csv").exists() else None

    token = NAMING.set(as_flag)
    yield run
    NAMING.reset(token)
