"""These scripts are too slow to run here, but they must keep up with the package's names."""

import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SCRIPTS = [f"benchmarks/{name}.py" for name in ("speed", "leaderboard", "paper", "general")]


@pytest.mark.parametrize("name", [*SCRIPTS, "scripts/general/__main__.py"])
def test_a_script_can_be_imported(name, monkeypatch):
    monkeypatch.syspath_prepend((ROOT / name).parent)
    assert callable(runpy.run_path(str(ROOT / name))["main"])
