"""Parts of speech from Brill's lexicon and context rules, which TextBlob ships.

TextBlob applies the rules a word at a time, which would take hours on IMDB. Here each rule runs
over all the words at once.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from textblob.en import lexicon, parser

from aspectum.text.encoding import Ragged
from aspectum.text.inflections import getAllInflections, getAllLemmas

_EDGE = "STAART"  # the rules' name for what lies beyond a text
_MARGIN = 3

# For each of a rule's arguments: whether it is a word or a tag, and at which offsets it may stand.
_CONDITIONS: dict[str, list[tuple[Any, ...]]] = {
    "CURWD": [("word", 0)],
    "PREVWD": [("word", -1)],
    "NEXTWD": [("word", 1)],
    "PREV1OR2WD": [("word", -1, -2)],
    "PREVTAG": [("tag", -1)],
    "NEXTTAG": [("tag", 1)],
    "PREV2TAG": [("tag", -2)],
    "NEXT2TAG": [("tag", 2)],
    "PREV1OR2TAG": [("tag", -1, -2)],
    "NEXT1OR2TAG": [("tag", 1, 2)],
    "PREV1OR2OR3TAG": [("tag", -1, -2, -3)],
    "SURROUNDTAG": [("tag", -1), ("tag", 1)],
    "PREVBIGRAM": [("tag", -2), ("tag", -1)],
    "NEXTBIGRAM": [("tag", 1), ("tag", 2)],
    "LBIGRAM": [("word", -1), ("word", 0)],
    "RBIGRAM": [("word", 0), ("word", 1)],
    "WDPREVTAG": [("tag", -1), ("word", 0)],
    "WDNEXTTAG": [("word", 0), ("tag", 1)],
    "WDAND2AFT": [("word", 0), ("word", 2)],
    "WDAND2TAGBFR": [("tag", -2), ("word", 0)],
    "WDAND2TAGAFT": [("word", 0), ("tag", 2)],
}


def tag(words: Sequence[str], texts: Ragged) -> tuple[list[str], np.ndarray]:
    """Penn Treebank tags for texts that index `words`: the tags' names, and each token's."""
    numbers: dict[str, defaultdict[str, int]] = {
        kind: defaultdict(count().__next__) for kind in ("word", "tag")
    }
    by_word = {
        "word": [numbers["word"][word] for word in words],
        "tag": [numbers["tag"][parser.find_tags([word])[0][1]] for word in words],
    }
    text_of_token = np.arange(len(texts.lengths)).repeat(texts.lengths)
    places = np.arange(len(texts.values)) + _MARGIN * (text_of_token + 1)
    stream = {}
    for kind, dtype in (("word", np.int32), ("tag", np.int16)):
        size = len(places) + _MARGIN * len(texts.bounds)
        stream[kind] = np.full(size, numbers[kind][_EDGE], dtype)
        stream[kind][places] = np.array(by_word[kind], dtype)[texts.values]

    spellings = list(numbers["word"])
    for old, new, command, *arguments in lexicon.context:
        found = places if old == "*" else np.flatnonzero(stream["tag"] == numbers["tag"][old])
        for (kind, *offsets), argument in zip(_CONDITIONS[command], arguments, strict=False):
            values, wanted = stream[kind], numbers[kind][argument]
            found = found[np.any([values[found + offset] == wanted for offset in offsets], axis=0)]
        changing = np.unique(stream["word"][found]).tolist()
        possible = [number for number in changing if new in _possible_tags(spellings[number])]
        stream["tag"][found[np.isin(stream["word"][found], possible)]] = numbers["tag"][new]
    return list(numbers["tag"]), stream["tag"][places]


@lru_cache(maxsize=100_000)
def _possible_tags(word: str) -> frozenset[str]:
    """The rules were learned to change a word only to a tag that it can have."""
    word = word.lower()
    lemmas = [(lemma, part) for part, each in getAllLemmas(word).items() for lemma in each]
    forms = (form for lemma, part in lemmas for form in getAllInflections(lemma, part).items())
    tags = {name for name, spellings in forms if word in spellings}
    # A regular verb's participle is listed only as its past tense.
    return frozenset(tags | {"VBN"} if "VBD" in tags else tags)
