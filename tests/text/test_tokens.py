from collections import defaultdict
from itertools import count, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from torchtext.data.utils import get_tokenizer

from aspectum.text.encoding import Numberer
from aspectum.text.tokens import Tokenizer

TEXT = "It ISN’T Bob's: $1,200.50... 😀 电池"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "it is n't bob 's : $ 1,200.50 ... 😀 电 池"),
        ({"lowercase": False}, "It IS N'T Bob 's : $ 1,200.50 ... 😀 电 池"),
        ({"remove_punctuation": True}, "it is n't bob 's 1,200.50 😀 电 池"),
        (
            {"numbers_to_words": True},
            "it is n't bob 's : $ one thousand two hundred point five ... 😀 电 池",
        ),
    ],
)
def test_options(options, words):
    assert [token.word for token in Tokenizer(**options).tokens(TEXT)] == words.split()


def test_a_spelled_number_keeps_the_offsets_of_its_digits():
    assert Tokenizer(numbers_to_words=True).tokens("a 21")[1:] == [("twenty", 2, 4), ("one", 2, 4)]


def test_basic_english_is_torchtexts():
    text = 'It isn\'t "Bad"; really (no!), U.S.A.'
    tokens = Tokenizer("basic_english").tokens(text)
    assert [token.word for token in tokens] == get_tokenizer("basic_english")(text)
    assert text[tokens[4].start : tokens[4].end] == "Bad"


@given(st.text())
def test_tokens_cover_all_but_white_space_in_order(text):
    tokens = Tokenizer().tokens(text)
    assert "".join(text[start:end] for _, start, end in tokens) == "".join(text.split())
    assert all(first.end <= second.start for first, second in pairwise(tokens))


@given(st.text(), st.sampled_from(["default", "basic_english"]), st.booleans(), st.booleans())
def test_the_fast_encoder_sees_the_tokens_that_have_offsets(text, name, numbers, punctuation):
    tokenizer, seen = Tokenizer(name, True, numbers, punctuation), defaultdict(count().__next__)
    encoded = Numberer(tokenizer, seen.__getitem__).texts([text, "", text])
    expected = [seen[token.word] for token in tokenizer.tokens(text)]
    assert encoded.values.tolist() == 2 * expected
    assert encoded.lengths.tolist() == [len(expected), 0, len(expected)]
