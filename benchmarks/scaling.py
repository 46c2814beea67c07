"""Every command and the Python API, for every family of models, at one size and ten times it."""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from measure import Cost, aspectum, show

from aspectum import load
from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.data.spans import find_aspect
from aspectum.records import Example


class Family(NamedTuple):
    settings: str
    data: str
    training_rows: int  # at the usual size
    scoring_rows: int


FAMILIES = {
    "memnet": Family("model=memnet epochs=3", "mams", 3000, 20_000),
    "memnet_plus": Family("experiment=analyzer epochs=1 tagger.epochs=1", "mams", 1000, 5000),
    "memnet_encoder": Family(
        "model=memnet_encoder model.encoder=sentence-transformers/all-MiniLM-L6-v2 epochs=1",
        "mams",
        50,
        200,
    ),
    "svm": Family("model=svm", "mams", 2000, 10_000),
    "nbsvm": Family("model=nbsvm", "imdb", 1000, 1000),
    "doc2vec_mlp": Family("model=doc2vec_mlp epochs=3", "imdb", 100, 100),
}


def write_examples(name: str, examples: Sequence[Example], count: int) -> str:
    """A number after each round of the examples keeps the texts different."""
    with open(name, "w", newline="", encoding="utf-8") as file:
        writer, width = csv.writer(file), 3 if examples[0].spans else 2
        writer.writerow(["text", "label", "aspect"][:width])
        for index, each in enumerate(islice(cycle(examples), count)):
            writer.writerow(
                [f"{each.text} {index // len(examples)}", each.label, each.aspect][:width]
            )
    return name


def both(what: str, costs: Sequence[Cost]) -> None:
    show(what, " | ".join(f"{each.seconds:5.1f} s {each.megabytes:5.0f} MB" for each in costs))


def scaling(options: argparse.Namespace) -> None:
    Path("topics.txt").write_text("food: dish, menu\nservice: waiter, staff\nprice\n")
    for name, family in FAMILIES.items():
        if options.family and name not in options.family:
            continue
        data = load_dataset(DataSettings(name=family.data))
        examples = (
            [each for each in data.train if find_aspect(each.text, each.aspect)]
            if data.train[0].spans
            else [each for pair in zip(data.train, data.train[::-1], strict=True) for each in pair]
        )
        costs: dict[str, list[Cost]] = {}
        for times in (1, 10):
            train = write_examples("train.csv", examples, times * family.training_rows)
            rows = write_examples("rows.csv", examples, times * family.scoring_rows)
            model, topics = (
                f"{name}{times}",
                ["--aspects", "topics.txt"] * (data.train[0].spans != () and name != "memnet_plus"),
            )
            places = [
                f"data.train={train}",
                f"run_dir=runs/{model}",
                f"checkpoint={model}",
                "plots=false",
            ]
            for what, arguments in {
                f"train, {family.training_rows:,} rows": [
                    "train",
                    *family.settings.split(),
                    "data=files",
                    options.override,
                    *places,
                ],
                f"predict, {family.scoring_rows:,} rows": ["predict", model, rows, "-o", "out.csv"],
                "evaluate": ["evaluate", model, rows],
                "analyze": ["analyze", model, rows, "-o", "out", *topics],
                "export": ["export", model, f"exported/{model}"],
            }.items():
                costs.setdefault(what, []).append(aspectum(*arguments))
        for what, pair in costs.items():
            both(f"{name}: {what}", pair)
        done = subprocess.run(
            [sys.executable, __file__, model, rows], check=True, capture_output=True
        )
        one, *batches = json.loads(done.stdout)
        show(f"{name}: API, one text, median", f"{1000 * one:.2f} ms")
        both(f"{name}: API, a batch", [Cost(*each) for each in batches])
    both("report, the runs above", [aspectum("report", "runs", "-o", "report")])


def api(folder: str, name: str) -> None:
    """In a process of its own, so that its peak memory is the API's."""
    with open(name, newline="", encoding="utf-8") as file:
        items = [
            (row["text"], row["aspect"]) if "aspect" in row else row["text"]
            for row in csv.DictReader(file)
        ]
    model = load(folder)

    def timed(batch: list) -> tuple[float, float]:
        started = time.perf_counter()
        model.predict_many(batch)
        seconds, status = time.perf_counter() - started, Path("/proc/self/status").read_text()
        return seconds, int(status.partition("VmHWM:")[2].split()[0]) / 1000

    one = statistics.median(timed([item])[0] for item in items[-100:])
    print(json.dumps([one, timed(items[: len(items) // 10]), timed(items)]))


if __name__ == "__main__":
    api(*sys.argv[1:])
