"""`aspectum analyze` on real reviews, beside an encoder that tags and then judges pairs."""

import argparse
import csv
import lzma
import random
import time
from pathlib import Path

from measure import aspectum, show

from aspectum import load
from aspectum.experiment.record import read_run
from aspectum.files import data_folder
from aspectum.records import Example
from aspectum.text.sentences import PlainText

REVIEWS = 100_000
BASELINE_SENTENCES = 150


def different_reviews(count: int) -> list[tuple[str, str]]:
    """Each with its source, from the files `reviews/*.txt.xz`, which have a review a line."""
    sources = {}
    for path in sorted((data_folder() / "reviews").glob("*.txt.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as file:
            sources |= dict.fromkeys(map(str.strip, file), path.name.partition(".")[0])
    return random.Random(0).sample([(source, text) for text, source in sources.items()], count)


def analyze(options: argparse.Namespace) -> None:
    if not (model := options.analyzer):
        places = [f"checkpoint={(model := 'model')}", "run_dir=run"]
        cost = aspectum(
            "train", "experiment=analyzer", "data=restaurant", options.override, *places
        )
        judge = cost.seconds - read_run(Path("run")).record.seconds["tagger"]
        show(
            "train experiment=analyzer; without the tagger", f"{cost.seconds:.0f} s; {judge:.0f} s"
        )
    reviews = different_reviews(REVIEWS)
    split = [PlainText(text) for _, text in reviews]
    sentences = [[each.text[a:b] for a, b in each.sentences()] for each in split]
    theirs = encoder_rate(
        model, [each for own in sentences[::50] for each in own][:BASELINE_SENTENCES]
    )
    show("roberta-base, tagging and then judging each pair", f"{theirs:.1f} sentences/s")
    for count in (REVIEWS // 10, REVIEWS):
        with open("reviews.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["product", "text"], *reviews[:count]])
        cost = aspectum("analyze", model, "reviews.csv", "-o", "out")
        rate = sum(map(len, sentences[:count])) / cost.seconds
        show(
            f"analyze, {count:,} reviews, the whole command",
            f"{rate:,.0f} sentences/s",
            rate / theirs,
        )
        page = Path("out/report.html").stat().st_size / 1e6
        show(
            "  time, memory, report",
            f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MB, {page:.1f} MB",
        )


def encoder_rate(analyzer: str, sentences: list[str]) -> float:
    """The encoders are barely trained, so the pairs are those that the analyzer finds."""
    found = zip(sentences, load(analyzer).find_terms(sentences), strict=True)
    pairs = [Example(text, (span,)) for text, spans in found for span in spans]
    with open("few.csv", "w", newline="") as file:
        rows = [(f"Tea {i}", "tea", ["positive", "negative"][i % 2]) for i in range(20)]
        csv.writer(file).writerows([("text", "aspect", "label"), *rows])
    quick = ["data=files", "data.train=few.csv", "epochs=1", "tagger.epochs=1", "plots=false"]
    aspectum("train", "model=encoder_pair", "tagger=encoder", *quick, "checkpoint=baseline")
    baseline = load("baseline")
    for network in baseline.networks:
        network.module.eval()  # so that plain torch runs it, as other tools do
    baseline.predict_proba(pairs[:2]), baseline.find_terms(sentences[:2])
    started = time.perf_counter()
    baseline.find_terms(sentences), baseline.predict_proba(pairs)
    return len(sentences) / (time.perf_counter() - started)
