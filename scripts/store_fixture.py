"""Store a tiny model and its answers in tests/stored, for every later release to open.

Usage: python scripts/store_fixture.py NAME [--run] OVERRIDE ...

The format's version is added to NAME. With --run, the run is kept too, as run-NAME.
The overrides may use `data.train=quads.csv`, and a tiny `model.encoder=bert`.
"""

import json
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import aspectum
from aspectum.models.manifest import FORMAT_VERSION
from aspectum.outputs import LEDGER

TESTS = Path(__file__).resolve().parents[1] / "tests"
STORED = TESTS / "stored"


def main(name: str, *arguments: str) -> None:
    name = f"{name}-{FORMAT_VERSION}"
    if (STORED / name).exists():
        sys.exit(f"{name} is stored already, and a stored model is never made again.")
    overrides = [each for each in arguments if each != "--run"]
    # In a scratch folder and with relative paths, so that nothing stored names this computer.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copy(TESTS / "cases/opinions/quads.csv", ".")
        shutil.copytree(STORED / "encoder_pair-1/encoder", "bert")
        run = aspectum.train(*overrides, "plots=false", "run_dir=run", "checkpoint=model")
        run.model.save(STORED / name)
        if "--run" in arguments:
            shutil.copytree(run.folder, STORED / f"run-{name}", ignore=lambda *_: [LEDGER])
            for path in (STORED / f"run-{name}").iterdir():
                text = path.read_text("utf-8").replace(f"{Path.cwd()}/", "")
                path.write_text(text.replace(f"{TESTS.parent}/", ""), "utf-8")

    expected = json.loads((path := STORED / "expected.json").read_text())
    model = aspectum.load(STORED / name)
    text = expected["opinion_text" if model.task.parts else "text"]
    asked = "service" if model.task.name == "categories" else "staff"
    (prediction,) = model.predict(text, [asked] * model.task.takes_aspects)
    expected["probabilities"][name] = {k: round(p, 6) for k, p in prediction.probabilities.items()}
    if model.task.parts:
        found = [[m.aspect, m.opinion, m.category, m.label] for m in model.analyze(text)]
        expected.setdefault("opinions", {})[name] = found
    elif model.task.name == "terms":
        expected["terms"][name] = [each.aspect for each in model.analyze(text)]
    path.write_text(json.dumps(expected, indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
