"""The scorer on cases that can be worked out on paper, and the decoder as the encoder's inverse."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectum.evaluation.matching import f1_shares, match_counts, match_intervals, matches
from aspectum.networks.candidates import IMPLICIT, UNUSED, candidate_count
from aspectum.networks.passages import TextPassages
from aspectum.records import NOWHERE, Document, Opinion
from aspectum.tasks import CATEGORIES, QUADS, TRIPLETS
from aspectum.tasks.finding import Found
from aspectum.tasks.pairs import PairCode

LABELS = ["negative", "positive"]
TEXT = "pizza tasty but greasy pizza"
PIZZA, TASTY, GREASY, AGAIN = (0, 5), (6, 11), (16, 22), (23, 28)
TRUE = (
    Opinion("positive", (PIZZA,), TASTY, "food"),
    Opinion("negative", (PIZZA,), GREASY, "food"),
    Opinion("negative", (), GREASY, "health"),
    Opinion("negative", (), None, "general"),
)


def scored(task, found, true=TRUE, annotates=("offsets",)):
    model = SimpleNamespace(
        labels=LABELS,
        majority_label="positive",
        seen=SimpleNamespace(among=lambda texts, dev: np.zeros(len(texts), bool), complete=True),
        predict_proba=lambda examples: np.tile([0.2, 0.8], (len(examples), 1)),
        extract=lambda texts: [[Found(each, 0.9, [0.5, 0.5]) for each in found]],
        unrepresentable=lambda documents: [0],
    )
    return task.evaluate(model, [Document(TEXT, true, frozenset({"opinion", *annotates}))]).scores


@pytest.mark.parametrize(
    ("task", "found", "precision", "recall"),
    [
        (QUADS, TRUE, 1, 1),
        (QUADS, (), 0, 0),
        (QUADS, (TRUE[0], TRUE[0]), 1, 1 / 4),
        (QUADS, (TRUE[0], TRUE[1]._replace(polarity="positive")), 1 / 2, 1 / 4),
        (QUADS, (TRUE[0], TRUE[1]._replace(opinion=(12, 22))), 1 / 2, 1 / 4),
        (QUADS, (TRUE[0], TRUE[1]._replace(aspect=(AGAIN,))), 1 / 2, 1 / 4),
        (QUADS, (TRUE[0], TRUE[1]._replace(category="drinks")), 1 / 2, 1 / 4),
        (QUADS, (TRUE[0]._replace(category="FOOD"),), 1, 1 / 4),
        (TRIPLETS, (TRUE[0], TRUE[1]._replace(category="drinks")), 1, 2 / 4),
        (
            CATEGORIES,
            (Opinion("negative", category="food"), Opinion("negative", category="x")),
            1 / 2,
            1 / 3,
        ),
    ],
)
def test_only_an_exact_match_counts(task, found, precision, recall):
    scores = scored(task, found)
    f1 = 2 * precision * recall / (precision + recall or 1)
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((precision, recall, f1))


def test_a_file_of_strings_is_matched_by_words():
    assert scored(QUADS, [TRUE[1]._replace(aspect=(AGAIN,))], annotates=()).precision == 1


def test_words_that_the_text_lacks_count_as_missed():
    lacking = Opinion("negative", (NOWHERE,), GREASY, "health")
    assert scored(QUADS, TRUE[:3], (*TRUE[:2], lacking), annotates=()).recall == 2 / 3


def test_explicit_and_implicit_are_scored_apart():
    scores = scored(QUADS, (TRUE[0], TRUE[2]))
    assert {kind: (each.recall, each.support) for kind, each in scores.subsets.items()} == {
        "explicit": (0.5, 2),
        "implicit aspect": (1, 1),
        "both implicit": (0, 1),
    }
    assert (scores.parts["aspect"].recall, scores.parts["opinion"].recall) == (1, 1)


def test_a_categorys_polarity_is_scored_on_the_true_categories():
    assert scored(CATEGORIES, ()).accuracy == 1 / 4


def test_counts_are_pooled_over_texts():
    found, true = [{1, 2, 3}, set(), {1}] * 30, [{1}, {1, 2}, {1}] * 30
    whole, counts = matches(found, true), match_counts(found, true)
    assert (whole.precision, whole.recall, whole.f1) == (0.5, 0.5, 0.5)
    low, high = match_intervals(counts)["f1"]
    assert 0.38 < low < 0.47 < 0.53 < high < 0.62
    assert f1_shares(counts).mean() == pytest.approx(0.5)


def perfect_outputs(pairs, tokens, code):
    """What a network that is sure of exactly these pairs would give for one passage."""
    size = 1 + candidate_count(tokens)
    candidates = np.full((1, 2, size), UNUSED)
    for role in (0, 1):
        spans = sorted({IMPLICIT, *(pair[role] for pair in pairs)})
        candidates[0, role, : len(spans)] = spans
    links = np.zeros((1, size, size, 1 + len(code.labels)))
    links[..., 0] = 20
    categories = np.zeros((1, size, size, max(len(code.categories), 1)))
    for pair in pairs:
        a, o = (candidates[0, role].tolist().index(pair[role]) for role in (0, 1))
        links[0, a, o, 1 + pair.label] = 40
        categories[0, a, o, pair.category] = 40
    return None, candidates, np.zeros((1, 2, size)), links, categories


@pytest.fixture(scope="module")
def vocabulary(new_model):
    return new_model("model=lstm").network.vocabulary


@given(
    data=st.data(),
    limit=st.sampled_from([12, 200]),
    categories=st.sampled_from([[], ["a", "b", "c"]]),
)
def test_encoded_opinions_come_back_or_are_counted(vocabulary, data, limit, categories):
    words = data.draw(
        st.lists(
            st.sampled_from(["tea", "Not", "café", ",", "don't", "5,000"]), min_size=1, max_size=30
        )
    )
    text, ends = " ".join(words), np.cumsum([len(word) + 1 for word in words]).tolist()

    @st.composite
    def spans(draw):
        first = draw(st.integers(0, len(words) - 1))
        last = min(first + draw(st.sampled_from([0, 0, 1, 5])), len(words) - 1)
        return ends[first] - len(words[first]) - 1, ends[last] - 1 - draw(
            st.sampled_from([0] * 5 + [1])
        ) * (len(words[last]) > 1)

    opinions = st.builds(
        Opinion,
        st.sampled_from(LABELS),
        st.just(()) | st.tuples(spans()),
        st.none() | spans(),
        st.sampled_from([*categories, "unknown"]) if categories else st.none(),
    )
    true = data.draw(st.lists(opinions, max_size=8, unique=True))
    code, passages = (
        PairCode(4, LABELS, categories),
        TextPassages(vocabulary.tokenise([text]), limit),
    )
    pairs, (lost,) = code.encode(passages, [Document(text, tuple(true))])
    back = {
        code.opinion(pair, passages, row, text)
        for row, own in enumerate(pairs)
        for _, pair, _, _ in code.decode(
            perfect_outputs(
                [p for p in own if p.category >= 0 or not categories], passages.lengths[row], code
            ),
            0.3,
        )
    } - {None}
    assert back <= set(true)
    assert len(back) + lost == len(true)


def test_shared_and_implicit_parts_are_representable(vocabulary):
    shared = Opinion("negative", (AGAIN,), GREASY, "food")
    code = PairCode(4, LABELS, ["food", "general", "health"])
    passages = TextPassages(vocabulary.tokenise([TEXT]), 200)
    assert code.encode(passages, [Document(TEXT, (*TRUE, shared))])[1] == [0]
