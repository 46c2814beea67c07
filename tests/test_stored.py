"""What a released version stored opens in every later one. Never regenerate tests/stored."""

import json
from pathlib import Path

import pytest

import aspectum
from aspectum.experiment.record import read_run
from aspectum.models.registry import KINDS, registered

STORED = Path(__file__).with_name("stored")
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED["probabilities"])
def test_a_stored_model_answers_as_it_did(name, empty_cache, request):
    if name.startswith("asgcn"):
        request.getfixturevalue("parser")
    if (STORED / name / "encoder").is_dir():
        pytest.importorskip("transformers")
    model = aspectum.load(STORED / name)
    asked = "service" if model.task.name == "categories" else "staff"
    text = EXPECTED["opinion_text" if model.task.parts else "text"]
    (prediction,) = model.predict(text, [asked] * model.task.takes_aspects)
    assert prediction.probabilities == pytest.approx(EXPECTED["probabilities"][name], abs=1e-4)


def test_a_stored_run_opens_and_is_reported(cli):
    run = read_run(STORED / "run-1")
    assert (run.record.model, len(run.record.history), run.metrics.test.examples) == (
        "memnet",
        3,
        9,
    )
    assert cli("report", STORED, "-o", "report").code == 0


@pytest.mark.parametrize("name", EXPECTED["terms"])
def test_a_stored_tagger_finds_what_it_did(name):
    if (STORED / name / "encoder").is_dir():
        pytest.importorskip("transformers")
    found = aspectum.load(STORED / name).analyze(EXPECTED["text"])
    assert [mention.aspect for mention in found] == EXPECTED["terms"][name] != []


@pytest.mark.parametrize("name", EXPECTED["opinions"])
def test_a_stored_extractor_finds_what_it_did(name):
    if (STORED / name / "encoder").is_dir():
        pytest.importorskip("transformers")
    found = aspectum.load(STORED / name).analyze(EXPECTED["opinion_text"])
    said = [[m.aspect, m.opinion, m.category, m.label] for m in found]
    assert said == EXPECTED["opinions"][name] != []


def test_a_stored_run_keeps_its_seen_texts_and_its_f1():
    test = read_run(STORED / "run-extractor-2").metrics.test
    assert test.seen.examples == 0
    assert test.intervals["f1"][0] <= test.f1 <= test.intervals["f1"][1]


def test_a_stored_run_keeps_its_extraction_scores():
    assert read_run(STORED / "run-analyzer-1").metrics.extraction["test"].terms.support == 14


def test_every_kind_of_model_is_stored():
    stored = {json.loads(path.read_text())["kind"] for path in STORED.glob("*/model.json")}
    assert stored == {name for name in KINDS if name not in registered}
