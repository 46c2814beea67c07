import shutil
from pathlib import Path

import polars as pl
import pytest

STORED = Path(__file__).parents[1] / "stored"
TEST = [
    ("The <b>screen</b> is great.", "screen", "positive"),
    ("=The battery is terrible.", "battery", "negative"),
    ("The screen isn't bad, but the zorb is awful.", "screen", "positive"),
    ("The screen isn't bad, but the zorb is awful.", "zorb", "negative"),
]


@pytest.fixture
def runs(cli):
    """A answers `positive` to everything, and B has learned two words."""
    words = {"positive": ["great", "fine"], "negative": ["terrible"]}
    train = [
        (f"The {aspect} is {word} on day {day}.", aspect, label)
        for day in range(20)
        for aspect in ("screens", "battery")
        for label, own in words.items()
        for word in own
    ]
    for name, rows in (("train", train), ("test", TEST)):
        pl.DataFrame(rows, ["text", "aspect", "label"], orient="row").write_csv(f"{name}.csv")
    data = ["data=files", "data.train=train.csv", "data.test=test.csv", "plots=false"]
    cli("train", *data, "model=majority", "run_dir=a")
    cli(
        "train",
        *data,
        "vectors=learned",
        "hops=1",
        "epochs=12",
        "batch_size=8",
        "run_dir=b",
        "checkpoint=model",
    )


def test_slices_and_differences(cli, refused, runs):
    assert cli("compare", "a", "b", "-o", "out").code == 0
    slices = {row[0]: row[1:3] for row in pl.read_csv("out/slices.csv").rows()}
    assert slices["all"] == (4, 0.5)
    assert slices["with negation"] == slices["with contrast"] == slices["2 aspects"] == (2, 0.5)
    assert slices["aspect unseen in training"] == (1, 0)
    found = pl.read_csv("out/differences.csv").filter(aspect="battery")
    assert found["right", "text", "answer_a", "answer_b"].rows() == [
        ("b", "'=The battery is terrible.", "positive", "negative")
    ]
    page = Path("out/comparison.html").read_text()
    assert "<b><u>battery</u></b>" in page
    assert "<b>screen</b>" not in page

    shutil.rmtree("model")
    Path("train.csv").unlink()
    err = cli("compare", "a", "b", "-o", "out").err
    assert "B's attention is not shown" in err
    assert "Unseen aspects are not scored" in err
    assert "no test example in common" in refused("compare", "a", STORED / "run-1", "-o", "out")
    assert "Name one" in refused("compare", "a", ".", "-o", "out")


def test_a_stored_run_can_be_compared(cli):
    answers = pl.read_csv(path := shutil.copytree(STORED / "run-1", Path("b")) / "predictions.csv")
    answers.with_columns(prediction=pl.lit("neutral")).write_csv(path)
    assert cli("compare", STORED / "run-1", "b", "-o", "out").code == 0
    _, examples, a, b, only_a, only_b, _ = pl.read_csv("out/slices.csv").row(0)
    assert (a - b) * examples == pytest.approx(only_a - only_b, abs=0.01)
    assert len(pl.read_csv("out/differences.csv")) == only_a + only_b > 0


def test_extractors_are_compared_by_their_items(cli):
    first = STORED / "run-extractor-2"
    items = pl.read_csv(path := shutil.copytree(first, Path("b")) / "opinions.csv")
    items.filter("true").with_columns(confidence=0.9).write_csv(path)
    assert "F1 and B 100.0" in cli("compare", first, "b", "-o", "out").out
    mistakes = items.filter(pl.col("true") == pl.col("confidence").is_null())
    assert pl.read_csv("out/differences.csv")["right"].to_list() == ["b"] * len(mistakes)
    f1 = 2 * (len(items) - len(mistakes)) / (2 * len(items) - len(mistakes))
    assert pl.read_csv("out/slices.csv")["score_a"][0] == pytest.approx(f1, abs=1e-5)
