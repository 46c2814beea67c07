import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from aspectum.data.rows import locate
from aspectum.records import Example
from aspectum.text.encoding import Ragged
from aspectum.text.normaliser import Normaliser
from aspectum.text.tagging import tag


@pytest.fixture(scope="module")
def normaliser(new_job):
    plain = new_job("model=svm").model_settings.normaliser
    return lambda **changes: Normaliser(replace(plain, **changes))


@pytest.mark.parametrize(
    ("changes", "text", "words"),
    [
        ({}, "Good<br /><b>tea</b> &amp; 1 < 2", "good tea & 1 < 2"),
        ({"remove_html": False}, "<b>Tea", "< b > tea"),
        ({"remove_digits": True, "remove_punctuation": True}, "Top 10, mp3... ok!", "top ok"),
        ({"remove_stop_words": True}, "It is not the best", "not best"),
        ({"reduce": "stem"}, "Running batteries", "run batteri"),
        ({"reduce": "lemma"}, "The mice were running", "the mouse be run"),
        ({"reduce": "lemma"}, "We are meeting at the meeting", "we be meet at the meeting"),
        ({"pos_suffix": True}, "to love the love", "to_TO love_VERB the_DT love_NOUN"),
        (
            {"mark_negation": True},
            "It isn't very good, I think",
            "it is n't very_NEG good_NEG , i think",
        ),
        ({"mark_negation": True, "remove_punctuation": True}, "no fun. Fun", "no fun_NEG fun"),
        (
            {"tokenizer": "sentiment", "remove_punctuation": True},
            "Sooooooo good :-) :D 😍!",
            "sooo good :-) :D 😍",
        ),
    ],
)
def test_each_step(normaliser, changes, text, words):
    assert normaliser(**changes).corpus([Example(text)]).word_lists() == [words.split()]


def test_a_negation_ends_with_its_text(normaliser):
    corpus = normaliser(mark_negation=True).corpus([Example("never"), Example("good")])
    assert corpus.word_lists() == [["never"], ["good"]]


def test_distances_count_the_words_that_are_left(normaliser):
    examples = [locate("Great, the tea was cold", "tea"), locate("all of it", "it")]
    corpus = normaliser(remove_stop_words=True, remove_punctuation=True).corpus(examples)
    assert corpus.distance.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I love it because it works", "PRP VBP PRP IN PRP VBZ"),
        ("She left the leaves", "PRP VBD DT NNS"),
        ("no help to plug in", "DT NN TO VB IN"),
    ],
)
def test_tags_follow_the_context(text, expected):
    words = text.split()
    names, tags = tag(words, Ragged(np.arange(len(words)), np.array([0, len(words)])))
    assert [names[each] for each in tags] == expected.split()


@given(st.lists(st.text(), min_size=1, max_size=4), st.sampled_from(["default", "sentiment"]))
def test_a_texts_words_do_not_depend_on_its_company(normaliser, texts, tokenizer):
    shared = normaliser(tokenizer=tokenizer, mark_negation=True, remove_digits=True, reduce="stem")
    alone = [shared.corpus([Example(text)]).word_lists()[0] for text in texts]
    assert shared.corpus([Example(text) for text in texts]).word_lists() == alone
