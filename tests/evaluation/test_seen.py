"""A text that a model saw never counts towards its headline score unnoticed."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aspectum
from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.data.named import named_files
from aspectum.evaluation.overlap import rows_to_score
from aspectum.models.seen import SeenTexts

SAMPLE = named_files("sample")["train"]
STORED = Path(__file__).parents[1] / "stored"


def scores(path):
    return json.loads(Path(path).read_text())


def write(name, examples):
    with open(name, "w", newline="", encoding="utf-8") as file:
        rows = ((each.text, each.aspect, each.label) for each in examples)
        csv.writer(file).writerows([("text", "aspect", "label"), *rows])


@given(st.lists(st.text("abc", min_size=1)), st.lists(st.text("abc", min_size=1)))
def test_a_text_is_known_in_any_case_spacing_and_punctuation(trained_on, asked):
    found = SeenTexts.of(trained_on).among(f" {' '.join(text).upper()}!" for text in asked)
    assert found.tolist() == [text in trained_on for text in asked]


def test_the_digest_is_small_and_holds_no_text(trained, sample):
    content = (trained / "model/seen.safetensors").read_bytes()
    assert len(content) < 8 * len({each.text for each in sample.train + sample.dev}) + 400
    assert not [each for each in sample.train if each.text[:12].encode() in content]


@pytest.mark.parametrize(
    ("seen", "published", "scored"), [(3, False, 100), (4, False, 96), (40, True, 100)]
)
def test_more_than_a_few_are_left_out_unless_the_split_is_published(seen, published, scored):
    kept, overlap = rows_to_score(np.arange(100) < seen, complete=True, published=published)
    assert (kept.sum(), overlap.examples) == (scored, seen)


def test_the_training_file_scores_as_its_unseen_rows_do(cli, trained, sample):
    out = cli("evaluate", trained / "model", SAMPLE, "--json", "scores.json").out
    found, run = scores("scores.json"), scores(trained / "run/metrics.json")
    assert found["accuracy"] == pytest.approx(run["test"]["accuracy"])
    assert found["seen"]["examples"] == len(sample.train + sample.dev)
    assert found["seen"]["score_of_all"] > found["accuracy"]
    assert "saw 983 of these 1,229" in out
    write("train.csv", sample.train)
    assert "nothing about new texts" in cli("evaluate", trained / "model", "train.csv").out


def test_a_sweep_and_a_report_show_an_overlapping_test_file(cli, sample):
    write("train.csv", sample.train)
    write("test.csv", sample.test + sample.train[:100])
    files = ["data=files", "data.train=train.csv", "data.test=test.csv", "vectors=learned"]
    assert "100 left out" in cli("train", "-m", "model=logreg", *files, "run_dir=runs").out
    assert "100 left out" in cli("report", "runs", "-o", "report").out
    for name in ("report.html", "report.md", "results.tex", "results.csv"):
        assert "100 left out" in Path("report", name).read_text("utf-8")
    assert scores(next(Path("runs").rglob("metrics.json")))["test"]["examples"] == len(sample.test)


def test_one_file_is_not_both_test_and_dev_or_training(refused, sample):
    write("a.csv", sample.train)
    write("b.csv", sample.test)
    files = ["train", "model=majority", "data=files", "data.train=a.csv"]
    assert "in the dev set too" in refused(*files, "data.dev=b.csv", "data.test=b.csv")
    assert "in the training set too" in refused(*files, "data.test=a.csv")


def test_the_sample_as_extra_data_leaves_out_its_test_split(sample):
    write("a.csv", sample.train[:200])
    extra = load_dataset(DataSettings(train="a.csv", extra="sample")).extra
    assert len(extra) > 500
    assert not {each.text for each in extra} & {each.text for each in sample.test}


def test_a_teacher_or_a_reused_model_from_another_split_is_refused(refused, trained):
    other = "data.split_seed=1"
    reuse = ["hops=3", "tagger=words", f"reuse={trained}/model"]
    for overrides in (reuse, ["experiment=distil", f"model.teacher={trained}/model"]):
        message = refused("train", *overrides, other)
        assert "of this run's dev and test texts" in message
        assert "data.split_seed" in message


def test_a_student_knows_what_its_teacher_saw(cli, trained, sample):
    write("train.csv", sample.train[:100])
    write("dev.csv", sample.dev)
    write("test.csv", sample.test)
    files = [f"data.{split}={split}.csv" for split in ("train", "dev", "test")]
    quick = ["epochs=1", "vectors=learned", "plots=false", "checkpoint=student", "data=files"]
    assert cli("train", f"model.teacher={trained}/model", *files, *quick).code == 0
    assert aspectum.load("student").seen.among(each.text for each in sample.train).all()


def test_a_model_of_format_1_says_that_it_does_not_know(cli):
    assert "kept no record of its texts" in cli("evaluate", STORED / "memnet-1", "sample").out


def test_other_code_or_a_lost_model_is_not_done_earlier(cli, monkeypatch):
    sweep = ["train", "-m", "model=majority", "run_dir=runs", "checkpoint=models"]
    cli(*sweep)
    assert "done earlier" in cli(*sweep).out
    shutil.rmtree("models")
    assert "done earlier" not in cli(*sweep).out
    monkeypatch.setattr("aspectum.experiment.inputs.source_hash", lambda *_: "edited")
    assert "done earlier" not in cli(*sweep, "seed=0,1").out
    lines = cli("report", "runs", "-o", "report").out.splitlines()
    assert sorted(line.split()[1] for line in lines if line.startswith("majority")) == ["1", "2"]
