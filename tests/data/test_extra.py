import csv
import json
from pathlib import Path

import pytest

from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.data.extra import REMOVED, EvaluatedTexts
from aspectum.evaluation.extraction import terms_of
from aspectum.models.base import Model
from aspectum.records import Document, Example, examples_of, merged, words_key


def write(name, rows):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return name


def test_evaluated_sentences_leave_extra_data_however_they_are_tokenised(sample):
    test, dev = sample.test[0], sample.dev[0]
    rows = [
        (test.text.upper().replace(".", " ."), test.aspect),
        (dev.text, dev.aspect),
        ("Fine tea.", "tea"),
    ]
    write("extra.csv", [("text", "aspect", "label"), *((*row, "positive") for row in rows)])
    write("raw.csv", [("review",), (f"A new sentence.<br>{test.text}",)])
    data = load_dataset(DataSettings(name="sample", extra="extra.csv", unlabelled=["raw.csv"]))
    assert examples_of(data.extra) == [Example("Fine tea.", ((5, 8),), "positive")]
    assert data.unlabelled == [Document("A new sentence.")]
    assert data.counts["extra extra.csv"] == {REMOVED: 2}
    assert (data.train, data.fingerprint) == (sample.train, sample.fingerprint)


def test_every_published_evaluation_set_leaves_extra_data(shared_data):
    data = load_dataset(DataSettings(name="laptop", extra=["mams", "restaurant"]))
    extra = {words_key(each.text) for each in data.extra}
    restaurant, mams = (load_dataset(DataSettings(name=name)) for name in ("restaurant", "mams"))
    assert {words_key(each.text) for each in mams.train} & {
        words_key(e.text) for e in restaurant.test
    }
    assert not extra & {words_key(each.text) for each in restaurant.test + mams.test + mams.dev}
    assert len(examples_of(data.extra)) > 14_000


def test_extra_data_is_named_in_the_run_and_the_report_and_stays_out_of_folds(
    cli, sample, monkeypatch
):
    own = sample.train[0]
    write(
        "more é.csv",
        [
            ("text", "aspect", "label"),
            ("Fine tea.", "tea", "pos"),
            (own.text, own.aspect, own.label),
        ],
    )
    given, fit = [], Model.fit
    monkeypatch.setattr(Model, "fit", lambda *all: given.append(len(all[3].extra)) or fit(*all))
    out = cli(
        "train", "model=majority", "data.extra=more é.csv", "folds=2", "run_dir=run", "plots=false"
    ).out
    assert given == [1, 1, 2]
    assert "and 2 extra" in out
    assert json.loads(Path("run/run.json").read_text())["settings"]["data.extra"] == "more é.csv"
    assert "data.extra=more é.csv" in cli("report", "run", "-o", "report").out


def test_unlabelled_text_needs_a_teacher(refused):
    write("raw.csv", [("review",), ("A new sentence.",)])
    assert "model.teacher" in refused("train", "data.unlabelled=raw.csv")


def test_excluded_texts_are_left_out_whatever_their_title():
    rows = [(f"Title {i}", f"Review number {i}<br />ends.", 1 + 4 * (i % 2)) for i in range(40)]
    write("all.csv", [("Summary", "Text", "Score"), *rows])
    Path("net.txt").write_text(
        "user: a\nfriends:\tb\nsummary: Other\nreview: Review number 7 ends.\n"
    )
    data = load_dataset(
        DataSettings(train="all.csv", exclude="net.txt", columns={"title": "summary"})
    )
    texts = {each.text for each in data.train + data.dev + data.test}
    assert texts == {f"{title}. {text}" for title, text, _ in rows if title != "Title 7"}


@pytest.mark.parametrize(
    ("name", "sentences", "terms"), [("restaurant", 800, 1134), ("laptop", 800, 654)]
)
def test_a_tagger_is_tested_on_every_sentence_and_term(shared_data, name, sentences, terms):
    data = load_dataset(DataSettings(name=name))
    test = merged(data.documents["test"])
    assert len(test) == pytest.approx(sentences, abs=2)  # a repeated sentence counts once
    assert sum(len(terms_of(each)) for each in test) == pytest.approx(terms, abs=2)
    train, dev = (
        {each.text for each in merged(data.documents[split])} for split in ("train", "dev")
    )
    assert not train & dev
    assert 0.08 < len(dev) / len(train | dev) < 0.12


def test_a_row_without_aspect_and_label_is_a_text_without_aspects():
    rows = [(f"Tea {i} is so so.", "tea", ["pos", "neg"][i % 2]) for i in range(20)]
    write(
        "a.csv", [("text", "aspect", "label"), *rows, *((f"Hello {i}.", "", "") for i in range(50))]
    )
    data = load_dataset(DataSettings(train="a.csv"))
    bare = [
        sum(not terms_of(each) for each in merged(data.documents[split]))
        for split in ("train", "dev", "test")
    ]
    assert sum(bare) == 50
    assert bare[0] > bare[2] > 0


def test_a_long_evaluated_sentence_is_found_inside_a_review():
    long = "The waiter forgot our drinks twice and never said sorry"
    held = EvaluatedTexts([f"We came at eight. {long}.", "Great food!"])
    texts = [f"Hmm . {long.upper()} ! Bye .", "great food", "Great food! We came at eight."]
    assert [each.text for each in held.without([*map(Document, texts)])] == texts[2:]
