import csv
import json

import numpy as np
import pytest

from aspectum.data.rows import locate
from aspectum.evaluation.extraction import evaluate_extraction
from aspectum.evaluation.metrics import calibration_error, score
from aspectum.evaluation.robustness import has_variants, robustness
from aspectum.models.calibration import fit_temperature, tempered
from aspectum.models.seen import SeenTexts
from aspectum.records import Document, Opinion

LABELS = ["negative", "neutral", "positive"]


def test_a_source_counts_only_with_all_its_variants():
    ids = ["a", "a_adv1", "a_adv3", "b", "b_adv2", "b_adv3", "c"]
    result = robustness(ids, np.array([1, 1, 1, 1, 0, 1, 0], bool))
    assert (result.score, result.sources) == (pytest.approx(1 / 3), 3)
    assert {
        name: (v.examples, v.accuracy, v.source_accuracy) for name, v in result.variants.items()
    } == {
        "original": (3, pytest.approx(2 / 3), pytest.approx(2 / 3)),
        "revtgt": (1, 1, 1),
        "revnon": (1, 0, 1),
        "adddiff": (2, 1, 1),
    }
    assert has_variants(ids)
    assert not any(map(has_variants, ([], ["a", "b"], ["a_adv1"], ["a", "a_advice"])))


@pytest.mark.parametrize(
    ("data", "column", "published"),
    [
        ("rest", "MemNet", 21.52),
        ("laptop", "MemNet", 16.93),
        ("rest", "bert_pt", 59.29),
        ("laptop", "bert_pt", 53.29),
    ],
)
def test_the_authors_predictions_get_their_published_scores(shared_data, data, column, published):
    with (shared_data / f"arts/{data}_results.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    right = np.array([row[column] == row["gold_label"] for row in rows])
    assert round(100 * robustness([row["id"] for row in rows], right).score, 2) == published


@pytest.mark.parametrize(("name", "sizes"), [("restaurant", (3530, 1120)), ("laptop", (1877, 638))])
def test_a_run_and_evaluate_give_one_arts_score(cli, refused, shared_data, name, sizes):
    assert (
        "ARTS score"
        in cli(
            "train",
            "model=majority",
            f"data={name}",
            "run_dir=run",
            "checkpoint=model",
            "plots=false",
        ).out
    )
    assert cli("evaluate", "model", f"arts_{name}", "--json", "scores.json").code == 0
    with open("scores.json") as scores, open("run/metrics.json") as metrics:
        evaluated, in_run = json.load(scores), json.load(metrics)
    assert (evaluated["examples"], evaluated["arts"]["sources"]) == sizes
    assert evaluated["arts"] == in_run["arts"]
    assert "only for testing" in refused("train", f"data.extra=arts_{name}")


def test_accuracy_where_a_sentences_aspects_disagree():
    rows = [
        ("good tea, bad cake", "tea", "positive"),
        ("good tea, bad cake", "cake", "negative"),
        ("good tea and cake", "tea", "positive"),
        ("good tea and cake", "cake", "positive"),
    ]
    examples = [locate(text, aspect)._replace(label=label) for text, aspect, label in rows]
    scores = score(examples, np.tile([0.1, 0.0, 0.9], (4, 1)), LABELS, "positive")
    assert (scores.accuracy, scores.disagreeing_examples, scores.disagreeing_accuracy) == (
        0.75,
        2,
        0.5,
    )
    assert scores.calibration_error == pytest.approx(0.15)
    assert score(examples[2:], np.eye(3)[[2, 2]], LABELS, "positive").disagreeing_accuracy is None


def test_calibration_errors_in_different_bins_do_not_cancel():
    right = np.array([True, False, True, True])
    assert calibration_error(np.array([1.0, 1.0, 0.5, 0.5]), right) == 0.5


@pytest.mark.parametrize("distortion", [0.2, 1, 3])
def test_the_temperature_undoes_a_distortion(distortion):
    random = np.random.default_rng(0)
    true = random.dirichlet([2, 2, 2], 20_000)
    targets = (random.random((len(true), 1)) > true.cumsum(axis=1)).sum(axis=1)
    fitted = fit_temperature(tempered(true, distortion), targets)
    assert fitted == pytest.approx(1 / distortion, rel=0.05)


def test_a_small_dev_set_without_a_mistake_gives_no_certainty():
    probabilities = np.array([[0.7, 0.3], [0.3, 0.7]] * 4)
    temperature = fit_temperature(probabilities, np.array([0, 1] * 4))
    assert tempered(probabilities, temperature).max() == pytest.approx(0.9, abs=0.005)


def test_terms_need_exact_offsets_and_pairs_the_label_too():
    class Fixed:
        labels, seen = LABELS, SeenTexts.of()

        def find_terms(self, texts):
            return [[(0, 1), (2, 3), (4, 5), (6, 8)], [(0, 1)]]

        def predict_proba(self, examples):
            return np.eye(3)[[2] * len(examples)]

    terms = {(0, 1): "positive", (2, 3): "negative", (4, 5): None, (6, 7): "positive"}
    opinions = tuple(Opinion(label, (span,)) for span, label in terms.items())
    result = evaluate_extraction(Fixed(), [Document("a b c de", opinions), Document("f")])
    assert (result.terms.precision, result.terms.recall) == (3 / 5, 3 / 4)
    assert (result.pairs.precision, result.pairs.recall) == (1 / 4, 1 / 3)
