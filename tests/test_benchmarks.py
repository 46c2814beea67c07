"""The benchmarks are too slow to run here, but they must keep up with the package's names."""

import runpy
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.parametrize("name", ["speed", "leaderboard", "paper"])
def test_a_benchmark_can_be_imported(name, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    assert callable(runpy.run_path(str(BENCHMARKS / f"{name}.py"))["main"])
