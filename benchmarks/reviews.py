"""`aspectum analyze` on real reviews, beside one pass of roberta-base over their sentences."""

import argparse
import csv
import lzma
import random
import shutil
import time
from pathlib import Path

from extractors import BASELINE_SENTENCES, encoder_rate
from measure import aspectum, show

from aspectum.files import data_folder
from aspectum.text.sentences import sentences_of

REVIEWS = 100_000


def different_reviews(count: int) -> list[tuple[str, str]]:
    """Each with its source, from the files `reviews/*.txt.xz`, which have a review a line."""
    sources = {}
    for path in sorted((data_folder() / "reviews").glob("*.txt.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as file:
            sources |= dict.fromkeys(map(str.strip, file), path.name.partition(".")[0])
    return random.Random(0).sample([(source, text) for text, source in sources.items()], count)


def analyze(options: argparse.Namespace) -> None:
    reviews, draw = different_reviews(REVIEWS), random.Random(0)
    sentences = [sentences_of(text) for _, text in reviews]
    theirs = encoder_rate([each for own in sentences for each in own][:BASELINE_SENTENCES])
    show("roberta-base, one pass", f"{theirs:.1f} sentences/s")
    for count in (REVIEWS // 10, REVIEWS):
        with open("reviews.csv", "w", newline="", encoding="utf-8") as file:
            rows = (
                (*each, f"2024-{draw.randint(1, 12):02}-15", draw.randint(1, 5))
                for each in reviews[:count]
            )
            csv.writer(file).writerows([["product", "text", "date", "rating"], *rows])
        cost = aspectum("analyze", "reviews.csv", "-o", "out")
        rate = sum(map(len, sentences[:count])) / cost.seconds
        show(f"analyze, {count:,} reviews", f"{rate:,.0f} sentences/s", rate / theirs)
        page = Path("out/report.html").absolute()
        figures = (
            f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MB, {page.stat().st_size / 1e6:.1f} MB"
        )
        show("  time, memory, page, opening it", f"{figures}, {opening_seconds(page):.1f} s")


def opening_seconds(page: Path) -> float:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        tab.goto(page.as_uri())
        tab.wait_for_selector(".review")
        return time.perf_counter() - started
