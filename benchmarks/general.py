"""The figures of the general model's card.

Usage: python benchmarks/general.py [PART ...] [--model FOLDER]
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import polars as pl

import aspectum
from aspectum.data.named import named_files
from aspectum.data.opinions import read_opinions
from aspectum.data.table import ReadOptions
from aspectum.data.writing import opinion_header, opinion_rows
from aspectum.evaluation.metrics import Scores
from aspectum.files import data_folder
from aspectum.models.base import Model
from aspectum.records import Document

OTHER_DOMAINS = ["dmaste_book", "dmaste_grocery", "dmaste_pet", "dmaste_toy"]
SOURCE_DOMAINS = ["dmaste_beauty", "dmaste_electronics", "dmaste_fashion", "dmaste_home"]
RATED = ["amazon_baby/amazon_baby.first4213.csv", "finefoods/Reviews.first7567.csv"]
OWN_DOMAINS = {
    "flipkart": ("flipkart/Television_Train.xml.seg", "flipkart/Television_Test_Gold.xml.seg"),
    "mabsa": ("mabsa/sight/en/train.txt", "mabsa/sight/en/test.txt"),
}
BEHAVIOUR = Path(__file__).parents[1] / "tests/cases/opinions/behaviour.csv"
TERMS, DRAWS, TEXTS = "aspect and polarity", 5, 100


def read(path: Path) -> list[Document]:
    return read_opinions(path, ReadOptions()).documents


def scored(model: Model, names: list[str]) -> Scores:
    documents = [each for name in names for each in read(named_files(name, ("test",))["test"])]
    return model.task.evaluate(model, documents, published=True).scores


def domains(name: str) -> None:
    model = aspectum.load(name)
    for names in [OTHER_DOMAINS, *([each] for each in OTHER_DOMAINS + SOURCE_DOMAINS)]:
        scores = scored(model, names)
        low, high = scores.intervals["f1"]
        triplets = f"triplets {scores.f1:.1%} ({low:.1%} to {high:.1%})"
        print(f"{' '.join(names)}: terms {scores.parts[TERMS].f1:.1%}, {triplets}")
    for each in ("restaurant", "laptop"):
        scores = scored(model, [each])
        print(f"{each}: accuracy {scores.accuracy:.1%} of {scores.examples} named aspects")


def ratings(name: str) -> None:
    for path in RATED:
        found = aspectum.analyze(data_folder() / path, name).mentions
        for stars, label in ((1, "positive"), (5, "negative")):
            share = (found.filter(rating=stars)["prediction"] == label).mean()
            print(f"{path}: {share:.1%} of the opinions are {label} at {stars} stars")


def behaviour(name: str, path: Path = BEHAVIOUR) -> pl.DataFrame:
    """A sentence without an aspect is right if its surest opinion has the label."""
    model, rows = aspectum.load(name), pl.read_csv(path)

    def answer(text: str, aspect: str | None) -> str:
        found = model.predict(text, aspect) if aspect else model.analyze(text)
        return max(found, key=lambda each: each.confidence).label if found else "none"

    rows = rows.with_columns(
        answer=pl.Series([answer(*row) for row in rows["text", "aspect"].rows()])
    )
    right = (pl.col("answer") == pl.col("label")).mean()
    for kind, share in rows.group_by("kind", maintain_order=True).agg(right).rows():
        print(f"{kind}: {share:.1%}")
    print(f"all {len(rows)} sentences: {rows.select(right).item():.1%}")
    return rows


def adapted(name: str, domain: str) -> None:
    train, test = (data_folder() / path for path in OWN_DOMAINS[domain])
    header, figures = opinion_header({"aspect"}), []
    for draw in range(DRAWS):
        drawn = random.Random(draw).sample(read(train), TEXTS)
        frame = pl.DataFrame([*opinion_rows(drawn, header)], header, orient="row")
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            started = time.perf_counter()
            run = aspectum.train(f"init={name}", f"seed={draw}", train=frame, test=test)
            seconds = time.perf_counter() - started
            others = scored(run.model, OTHER_DOMAINS).parts[TERMS].f1
        before, after = (run.metrics[each]["f1"] for each in ("before", "test"))
        figures.append((100 * before, 100 * after, 100 * others, seconds))
    names = ("before", "after", "other domains after", "seconds")
    for figure, values in zip(names, zip(*figures, strict=True), strict=True):
        print(
            f"{domain}, {figure}: {statistics.mean(values):.1f}, sd {statistics.stdev(values):.1f}"
        )


PARTS = {"domains": domains, "ratings": ratings, "behaviour": behaviour}
PARTS |= {each: lambda name, each=each: adapted(name, each) for each in OWN_DOMAINS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; else all")
    parser.add_argument("--model", default="general", help="an absolute path")
    options = parser.parse_args()
    for part in options.parts or PARTS:
        PARTS[part](options.model)


if __name__ == "__main__":
    main()
