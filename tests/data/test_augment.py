import numpy as np
import pytest

from aspectum.data.augment import Augmenter, Sentence, sentences_of
from aspectum.data.rows import locate

LABELS = ["negative", "neutral", "positive"]


def sentence(text, **labels):
    aspects = tuple(locate(text, aspect).spans for aspect in labels)
    return Sentence(text, aspects, np.eye(3)[[LABELS.index(each) for each in labels.values()]])


def verdicts(sentence):
    pairs = zip(sentence.examples(), sentence.targets, strict=True)
    return [(example.aspect, LABELS[target.argmax()]) for example, target in pairs]


@pytest.fixture(scope="module")
def sentences(sample):
    return sentences_of(sample.train, np.eye(3)[[LABELS.index(e.label) for e in sample.train]])


@pytest.fixture(scope="module")
def augmenter(sentences):
    return Augmenter(sentences, LABELS)


def test_joining_keeps_every_aspect_and_adds_only_those_of_training(sentences, augmenter):
    random, known = np.random.default_rng(0), {v for each in sentences for v in verdicts(each)}
    differing = 0
    for each in sentences:
        joined = verdicts(augmenter.join(each, random))
        assert {*verdicts(each)} <= {*joined} <= known
        differing += len({label for _, label in joined}) > 1
    assert differing > 0.8 * len(sentences)


def test_swapping_changes_one_term_and_no_label(sentences, augmenter):
    random, terms = np.random.default_rng(0), {v[0] for each in sentences for v in verdicts(each)}
    for each in sentences:
        before, after = verdicts(each), verdicts(augmenter.swap(each, random))
        assert [label for _, label in after] == [label for _, label in before]
        assert {term for term, _ in after} <= terms
        assert sum(a != b for a, b in zip(before, after, strict=True)) <= 1


def test_reversing_turns_only_its_own_clause_round(augmenter):
    given = sentence("The soup wasn't warm, and I paid the bill.", soup="negative", bill="neutral")
    turned = augmenter.reverse(given, np.random.default_rng(0))
    assert turned.text == "The soup was warm, and I paid the bill."
    assert verdicts(turned) == [("soup", "positive")]
    plain = augmenter.reverse(
        sentence("The soup is zesty.", soup="positive"), np.random.default_rng(0)
    )
    assert (plain.text, verdicts(plain)) == ("The soup is not zesty.", [("soup", "negative")])


def test_labels_that_are_no_polarities_are_never_reversed(sentences):
    augmenter, random = Augmenter(sentences, ["a", "b", "c"]), np.random.default_rng(0)
    assert all(augmenter.reverse(each, random) is each for each in sentences)
