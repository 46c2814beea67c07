import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from aspectum.evaluation.harness import cross_validate
from aspectum.evaluation.metrics import score
from aspectum.evaluation.significance import holm, paired_p_value, spread
from aspectum.records import Example

LABELS = ["a", "b", "c"]


def scored(truth, predicted, texts=None):
    examples = [
        Example(str(t), (), LABELS[y])
        for t, y in zip(texts or range(len(truth)), truth, strict=True)
    ]
    return score(examples, np.eye(3)[list(predicted)], LABELS, "b")


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_scores_are_scikit_learns(pairs):
    truth, predicted = zip(*pairs, strict=True)
    ours = scored(truth, predicted)
    theirs = metrics.precision_recall_fscore_support
    macro = theirs(truth, predicted, average="macro", zero_division=0)[:3]
    assert (ours.macro_precision, ours.macro_recall, ours.macro_f1) == pytest.approx(macro)
    per_class = np.transpose(
        theirs(truth, predicted, labels=[0, 1, 2], average=None, zero_division=0)
    )
    rows = [[c.precision, c.recall, c.f1, c.support] for c in ours.per_class.values()]
    np.testing.assert_allclose(rows, per_class)
    assert ours.confusion == metrics.confusion_matrix(truth, predicted, labels=[0, 1, 2]).tolist()
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert ours.majority_accuracy == truth.count(1) / len(truth)


def test_the_interval_is_binomial_and_counts_a_sentence_once():
    truth, predicted = [0] * 400, [0] * 320 + [1] * 80
    expected = pytest.approx((0.8 - 1.96 * 0.02, 0.8 + 1.96 * 0.02), abs=0.004)
    assert scored(truth, predicted).accuracy_interval == expected
    assert scored(truth * 4, predicted * 4, [*range(400)] * 4).accuracy_interval == expected


def test_cross_validation_never_shows_a_fold_to_its_model(sample, new_model):
    seen = []

    def fit(fold, train, dev):
        seen.append({each.text for each in train + dev})
        model = new_model("model=majority")
        model.fit(train, dev)
        return model

    pooled, folds = cross_validate(fit, sample.train, 3, 0.1, 0)
    assert pooled.examples == sum(each.examples for each in folds) == len(sample.train)
    assert all(sum(each.text in texts for texts in seen) == 2 for each in sample.train)


def test_spread_over_seeds():
    assert spread([1, 2, 3]) == pytest.approx((2, 1, 4.3027 / 3**0.5), abs=1e-4)
    assert spread([1]) == (1, None, None)


def test_the_paired_test_counts_a_sentence_once():
    first, second = np.random.default_rng(0).integers(0, 2, (2, 50)).astype(float)
    expected = stats.ttest_rel(first, second).pvalue
    first, second = first[None], second[None]
    assert paired_p_value(first, second, np.arange(50)) == pytest.approx(expected)
    repeated = (np.tile(each, 3) for each in (first, second, np.arange(50)))
    assert paired_p_value(*repeated) == pytest.approx(expected)
    assert paired_p_value(first, first, np.arange(50)) == 1


def test_seeds_that_scatter_undo_a_difference():
    sentences, draw = np.arange(2000), np.random.default_rng(0)

    def seeds(*accuracies):
        return draw.random((len(accuracies), len(sentences))) < np.array(accuracies)[:, None]

    assert paired_p_value(seeds(0.84, 0.84, 0.84), seeds(0.8, 0.8, 0.8), sentences) < 0.01
    assert paired_p_value(seeds(0.84, 0.84, 0.84), seeds(0.7, 0.84, 0.86), sentences) > 0.3
    alike = [
        paired_p_value(*(seeds(*draw.normal(0.8, 0.02, 5)) for _ in "ab"), sentences)
        for _ in range(300)
    ]
    assert np.mean(np.array(alike) < 0.05) < 0.07


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
