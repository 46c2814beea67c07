import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_sdist_trains_in_any_folder(command):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        wheel.extractall("site")
        assert "aspectum/pages/report.html" in wheel.namelist()
    Path("site/aspectum/conf/experiment/packaged.yaml").write_text("# @package _global_\nseed: 1")
    code, out, _ = command(
        "train",
        "model=majority",
        "experiment=packaged",
        "plots=false",
        PYTHONPATH=os.path.abspath("site"),
    )
    assert (code, out.split(":")[0]) == (0, "majority on sample")
