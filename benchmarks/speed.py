"""Speed and memory, through the command, the Python API and sweeps, each beside its baseline.

Usage: python benchmarks/speed.py VECTORS [PART ...] [--peer-rates CMD] [--peer-command CMD]

Run it on an idle machine. The peer is not part of this project: --peer-rates is a command of yours
that prints {"train": examples/s, "predict": examples/s}, and --peer-command one that trains the
peer on restaurant for 10 epochs with {hops} hops.
"""

import argparse
import csv
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
import timeit
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path

from extractors import extractors, general
from measure import aspectum, measure, show
from networks import networks
from reviews import analyze
from scaling import FAMILIES, scaling

from aspectum import load
from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.experiment.record import find_runs, read_run
from aspectum.files import cache_folder, data_folder
from aspectum.vectors.cache import VectorSource, open_vectors

TEN_EPOCHS = ["data=restaurant", "epochs=10", "patience=null"]


def peer_rates(options: argparse.Namespace) -> dict[str, float]:
    if not options.peer_rates:
        return {}
    done = subprocess.run(options.peer_rates, shell=True, check=True, capture_output=True)
    return json.loads(done.stdout)


def startup(options: argparse.Namespace) -> None:
    for arguments in (
        ["--help"],
        ["train", "--help"],
        ["train", "hops=0"],
        ["train", "model=svm", "hops=7"],
    ):
        seconds = statistics.median(aspectum(*arguments, may_fail=True).seconds for _ in range(3))
        show(f"aspectum {' '.join(arguments)}", f"{seconds:.2f} s")


def vectors(options: argparse.Namespace) -> None:
    from gensim.models import KeyedVectors

    seconds = []
    usual, os.environ["ASPECTUM_CACHE"] = os.environ["ASPECTUM_CACHE"], "empty-cache"
    for _ in range(2):
        started = time.perf_counter()
        table = open_vectors(VectorSource(path=str(options.vectors))).table
        seconds.append(time.perf_counter() - started)
    os.environ["ASPECTUM_CACHE"] = usual
    # With a header, so that gensim need not read the file twice to count its lines.
    with open(options.vectors, "rb") as source, open("with-header.txt", "wb") as copy:
        copy.write(b"%d %d\n" % table.shape)
        shutil.copyfileobj(source, copy)
    theirs = timeit.timeit(lambda: KeyedVectors.load_word2vec_format("with-header.txt"), number=1)
    show("vectors, gensim", f"{theirs:.1f} s")
    show("vectors, first time", f"{seconds[0]:.1f} s", theirs / seconds[0])
    show("vectors, later", f"{1000 * seconds[1]:.1f} ms")


def train(options: argparse.Namespace) -> None:
    theirs = peer_rates(options).get("train")
    if theirs:
        show("training, peer", f"{theirs:,.0f} /s")
    plain = ("location=3", "model.score=bilinear", "model.score=additive")
    for settings in ("data=restaurant", "data=mams", "batch_size=64", *plain):
        cost = aspectum(
            "train",
            *TEN_EPOCHS,
            *settings.split(),
            options.override,
            "run_dir=run",
            "overwrite=true",
        )
        record = read_run(Path("run")).record
        rate = 10 * record.data.sizes["train"] / record.seconds["training"]
        show(f"training, {settings}", f"{rate:,.0f} /s", theirs and rate / theirs)
        show("  the whole command", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


def write_rows(name: str, rows: list[tuple[str, str]], count: int) -> str:
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerow(["text", "aspect"])
        csv.writer(file).writerows(islice(cycle(rows), count))
    return name


def film_sentences(count: int) -> list[tuple[str, str]]:
    """Different sentences with a wide vocabulary, each with one of its words as the aspect."""
    data, choose = load_dataset(DataSettings(name="imdb")), random.Random(0).choice
    sentences = (
        s for each in data.train + data.test for s in re.split(r"(?<=[.!?]) +|<br />", each.text)
    )
    worded = ((s, re.findall(r"\b[a-z]{4,}\b", s)) for s in sentences if len(s) < 200)
    return list(islice(((s, choose(words)) for s, words in worded if words), count))


def predict(options: argparse.Namespace) -> None:
    restaurant = [
        (each.text, each.aspect) for each in load_dataset(DataSettings(name="restaurant")).test
    ]
    films, theirs = film_sentences(300_000), peer_rates(options).get("predict")
    if theirs:
        show("prediction from token ids, peer", f"{theirs:,.0f} /s")
    for model in ("memnet", "svm"):
        aspectum(
            "train", f"model={model}", "data=restaurant", options.override, f"checkpoint={model}"
        )
        one = write_rows("one.csv", restaurant, 1)
        start = min(aspectum("predict", model, one, "-o", "out.csv").seconds for _ in range(3))
        show(f"predict {model}, one row", f"{start:.2f} s")
        inputs = [
            ("restaurant rows, repeated", restaurant, 300_000),
            ("different film sentences", films, 300_000),
        ]
        for name, rows, count in inputs + [("film sentences", films, 3_000_000)] * (
            model == "memnet"
        ):
            write_rows("in.csv", rows, count)
            repeats = 3 if model == "memnet" and count < 1_000_000 else 1
            costs = [aspectum("predict", model, "in.csv", "-o", "out.csv") for _ in range(repeats)]
            cost = statistics.median_low(costs)
            rate = count / (cost.seconds - start)
            show(
                f"predict {model}, {count:,} {name}",
                f"{rate:,.0f} /s, {cost.megabytes:.0f} MB",
                theirs and rate / theirs,
            )
        loaded, pairs = load(model), cycle(films)
        single = timeit.repeat(lambda m=loaded, p=pairs: m.predict(*next(p)), number=1, repeat=500)
        show(f"API {model}, one sentence, median", f"{1000 * statistics.median(single):.2f} ms")
        rate = 50_000 / timeit.timeit(lambda m=loaded: m.predict_many(films[:50_000]), number=1)
        show(f"API {model}, 50,000 film sentences", f"{rate:,.0f} /s", theirs and rate / theirs)


def sweep(options: argparse.Namespace) -> None:
    theirs = None
    if options.peer_command:
        theirs = 15 * sum(
            measure(options.peer_command.format(hops=hops)).seconds for hops in (1, 5, 9)
        )
        show("45 jobs, peer, scaled from 1, 5 and 9 hops", f"{theirs:,.0f} s")
    for launcher in ("basic", "joblib"):
        cost = aspectum(
            "train",
            "experiment=hops",
            *TEN_EPOCHS,
            options.override,
            f"hydra/launcher={launcher}",
            f"run_dir={launcher}",
        )
        show(
            f"45 jobs, hydra/launcher={launcher}",
            f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MB",
            theirs and theirs / cost.seconds,
        )

    for number, source in enumerate(islice(cycle(find_runs(Path("basic"))), 1000)):
        path = shutil.copytree(source, Path("many", str(number))) / "run.json"
        record = json.loads(path.read_text())
        record["settings"] |= {"epochs": 1 + number // 45 % 5, "location": number // 225}
        path.write_text(json.dumps(record))
    cost = aspectum("report", "many", "-o", "report")
    show("report over 1,000 runs", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


def overhead(options: argparse.Namespace) -> None:
    beyond = []  # seconds of a sweep that are not training; the difference leaves out start-up
    for seeds in (1, 21):
        settings = ["data=restaurant", "epochs=2", f"seed=range({seeds})", f"run_dir=seeds{seeds}"]
        cost, runs = aspectum("train", "-m", *settings, options.override), Path(f"seeds{seeds}")
        beyond.append(
            cost.seconds - sum(read_run(r).record.seconds["training"] for r in find_runs(runs))
        )
    show("a sweep's job, beyond its training", f"{(beyond[1] - beyond[0]) / 20:.2f} s")


def imdb(options: argparse.Namespace) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    data = load_dataset(DataSettings(name="imdb"))
    (texts, _, labels), (test_texts, _, test_labels) = (
        zip(*each, strict=True) for each in (data.train, data.test)
    )
    stock = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        LogisticRegression(C=20, solver="liblinear"),
    )
    searched = GridSearchCV(stock, {"logisticregression__C": [0.1, 5, 10, 15, 20]}, cv=3, n_jobs=2)
    for name, theirs, settings in (
        ("TF-IDF", stock, []),
        ("5 x 3 search", searched, ["search=grid", "search.folds=3"]),
    ):
        started = time.perf_counter()
        accuracy = theirs.fit(texts, labels).score(test_texts, test_labels)
        seconds = time.perf_counter() - started
        show(
            f"IMDB {name}, scikit-learn, training and prediction",
            f"{seconds:.1f} s, {accuracy:.2%}",
        )
        cost = aspectum(
            "train",
            "model=logreg",
            "data=imdb",
            *settings,
            "plots=false",
            "run_dir=run",
            "overwrite=true",
        )
        run = read_run(Path("run"))
        ours = run.record.seconds["fit"] + run.record.seconds["evaluation"]
        show(
            f"IMDB {name}, training, prediction and scoring",
            f"{ours:.1f} s, {run.metrics.test.accuracy:.2%}",
            seconds / ours,
        )
        show(
            "  the whole command",
            f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB",
            seconds / cost.seconds,
        )


PARTS = {
    part.__name__: part
    for part in (
        startup,
        vectors,
        train,
        predict,
        sweep,
        overhead,
        imdb,
        analyze,
        extractors,
        general,
        networks,
        scaling,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "vectors", type=lambda name: Path(name).absolute(), help="a GloVe text file"
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; else all")
    parser.add_argument("--peer-rates")
    parser.add_argument("--peer-command")
    parser.add_argument("--family", action="append", choices=FAMILIES, help="scaling: only these")
    options = parser.parse_intermixed_args()
    options.override = f"vectors.path={options.vectors}"
    os.environ["ASPECTUM_CACHE"] = str(cache_folder())
    if folder := data_folder():
        os.environ["ASPECTUM_DATA"] = str(folder)
    open_vectors(VectorSource(path=str(options.vectors)))  # no part but its own times the import
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            PARTS[name](options)


if __name__ == "__main__":
    main()
