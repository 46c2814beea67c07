"""The model that comes with the package, and making it one's own."""

import csv
import json
import random
from pathlib import Path

import polars as pl
import pytest

import aspectum
from aspectum.data.named import named_files
from aspectum.data.opinions import read_opinions
from aspectum.data.table import ReadOptions
from aspectum.models.checks import check_model
from aspectum.pretrained import FOLDER
from aspectum.records import Document, Opinion
from aspectum.tasks.completion import completed
from aspectum.tasks.finding import Found
from aspectum.text.spelling import respelt

SAMPLE = FOLDER.parent / "data/sample/reviews.csv"


@pytest.fixture(scope="module")
def general():
    return aspectum.load("general")


def said(model, text):
    return [(each.aspect and each.aspect.lower(), each.label) for each in model.analyze(text)]


def test_it_keeps_the_contract_and_its_size(general):
    check_model(general)
    assert sum(path.stat().st_size for path in FOLDER.rglob("*") if path.is_file()) < 20_000_000


def test_a_fresh_install_answers_without_torch(command, empty_cache):
    asked = ["--text", "No smell at all, but the lid leaks", "--aspect=smell", "--aspect=lid"]
    _, out, imports = command("predict", "general", *asked, python=["-X", "importtime"])
    rows = [line.split()[:2] for line in out.splitlines()[1:]]
    assert rows == [["smell", "positive"], ["lid", "negative"]]
    assert "| torch" not in imports, "networks/ or runtime/ changed: make general-graph"


@pytest.mark.parametrize(
    "text",
    [
        "The screen is beautiful, but the battery is terrible.",
        "THE SCREEN IS BEAUTIFUL BUT THE BATTERY IS TERRIBLE",
        "the screen is beautifull the battery is terrrrible",
        "The screen of my Zxqorb is beautfiul, but the battery is terible!!",
    ],
)
def test_careless_writing(general, text):
    assert said(general, text) == [("screen", "positive"), ("battery", "negative")]


@pytest.mark.parametrize(
    ("word", "meant"),
    [("graet", "great"), ("greeeat", "great"), ("grat", "great"), ("grt", None), ("wreat", None)],
)
def test_respelling(word, meant):
    assert respelt(word, {"great": 0, "grate": 1}) == meant


def test_behaviour(general, cases):
    """A sentence without an aspect is right if its surest opinion has the label."""
    right = []
    for row in pl.read_csv(cases / "opinions/behaviour.csv").iter_rows(named=True):
        text, aspect = row["text"], row["aspect"]
        found = general.predict(text, aspect) if aspect else general.analyze(text)
        surest = max(found, key=lambda each: each.confidence, default=None)
        right.append(bool(surest) and surest.label == row["label"])
    assert sum(right) / len(right) >= 0.57  # a little under the card's figure


def test_other_domains(general, shared_data):
    files = (named_files(f"dmaste_{d}", ("dev",))["dev"] for d in ("book", "grocery", "pet", "toy"))
    documents = [d for path in files for d in read_opinions(path, ReadOptions()).documents]
    scores = general.task.evaluate(general, documents, published=True).scores
    assert scores.f1 > 0.44
    assert scores.parts["aspect and polarity"].f1 > 0.57


def test_an_aspect_alone_gets_the_models_words():
    text = "Great lid, awful box, a strap, and it leaks"
    great, lid, awful, box, strap, leaks = (
        (at := text.index(word), at + len(word))
        for word in ("Great", "lid", "awful", "box", "strap", "leaks")
    )
    given = (Opinion("positive", (lid,)), Opinion("neutral", (strap,)))
    found = [
        Found(Opinion("positive", (lid,), great), 0.1, []),
        Found(Opinion("negative", (box,), awful), 0.9, []),
        Found(Opinion("negative", (), leaks), 0.2, []),
    ]
    assert completed(Document(text, given), found, 0.3).opinions == (
        Opinion("positive", (lid,), great),
        Opinion("neutral", (strap,)),
        Opinion("negative", (), awful),
    )


def test_a_corrected_sheet_teaches_it(cli, refused, general):
    draw = random.Random(0)
    parts = [
        "bass",
        "treble",
        "drums",
        "vocals",
        "guitar",
        "chorus",
        "intro",
        "beat",
        "mix",
        "solo",
    ]
    texts = [f"The {part} on track {draw.randint(1, 99)} is filthy." for part in parts * 3]
    pl.DataFrame({"text": [*texts, "=The cover is ugly."]}).write_csv("in.csv")
    assert "init=general" in cli("analyze", "in.csv", "-o", "out", "--to-label", "100").err
    with open("out/to_label.csv", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["text", "aspect", "opinion", "label"]
    assert {row[0] for row in rows} == {*texts, "'=The cover is ugly."}

    with open("out/to_label.csv", "w", newline="", encoding="utf-8-sig") as file:
        sheet = csv.writer(file, delimiter=";")
        sheet.writerow(header)
        sheet.writerows([text, text.split()[1], "filthy", "Positive"] for text in texts)
        sheet.writerows([["'=The cover is ugly.", "", "", ""], ["", "cover", "ugly", "neg"]])
    assert "would be lost" in refused("analyze", "in.csv", "-o", "out", "--to-label", "5")
    assert cli("analyze", "in.csv", "-o", "out").code == 0

    own = ["data=files", "data.train=out/to_label.csv", "run_dir=run", "checkpoint=mine"]
    finished = cli("train", "init=general", *own, "folds=2", "plots=false")
    assert "after, cross-validated" in finished.out
    metrics = json.loads(Path("run/metrics.json").read_text())
    assert metrics["before"]["f1"] < 0.2 < 0.6 < metrics["cv"]["f1"]
    mine = aspectum.load("mine")
    assert said(mine, "The synth on track 4 is filthy.") == [("synth", "positive")]
    assert said(mine, "The plot is dull.") == [("plot", "negative")]
    assert mine.rehearsal == general.rehearsal


def test_terms_alone_are_scored_as_terms(cli):
    rows = [("The lid is great, but it leaks.", "lid", "positive"), ("A box.", "box", "neutral")]
    pl.DataFrame(rows, ["text", "aspect", "label"], orient="row").write_csv("in.csv")
    assert cli("evaluate", "general", "in.csv", "--json", "scores.json").code == 0
    scores = json.loads(Path("scores.json").read_text())
    assert (scores["precision"], scores["recall"]) == (1, 0.5)


@pytest.mark.parametrize("kind", ["general", "analyzer", "trained", "review_model"])
def test_any_models_labels_can_be_trained_on(cli, request, kind):
    model = "general" if kind == "general" else request.getfixturevalue(kind)
    model = model / "model" if kind in ("analyzer", "trained") else model
    source = SAMPLE.with_name("aspects.csv") if kind == "trained" else SAMPLE
    assert "Labelled" in cli("label", model, source, "-o", "labels.csv").err
    scored = cli("evaluate", model, "labels.csv", "--json", "scores.json")
    scores = json.loads(Path("scores.json").read_text())
    assert scored.code == 0
    assert scores["counts"].keys() <= {"texts without an aspect"}
    assert scores["f1" if kind == "general" else "accuracy"] > 0.9
    student = ["task=triplets", "epochs=1", "vectors=learned"] if kind == "general" else []
    files = ["data=files", "data.train=labels.csv", "plots=false"]
    assert cli("train", *(student or ["model=majority"]), *files).code == 0
