"""Which topics are one: words of a family, and near synonyms where the vectors are sure.

Vectors put opposites and siblings as close as synonyms: small and large, lunch and dinner. So
closeness alone never suffices.
"""

from collections.abc import Mapping

import numpy as np

from aspectum.analysis.words import word_key
from aspectum.pretrained import FOLDER, GENERAL
from aspectum.vectors.table import WordVectors

# What can be said of any product, in words that vectors cannot tell from their siblings.
_LISTED = """price cost expensive; smell odor odour scent aroma stink; taste flavor; big large huge
oversized; small tiny; noise noisy loud; instructions directions; delivery shipping; look
appearance; staff employees personnel"""
_COMPARED = 3000  # topics, the largest
_RELATED, _SURE = 0.4, 0.78  # cosines
_ENDINGS = ("i", "y", "ag", "less")  # after a stem, as in salty, leakage and tasteless
_COMMON = 1200  # opposites are both among this many commonest words
_ALIKE = 0.3  # the most by which the leanings of synonyms differ


def merged_topics(words: Mapping[str, str], leanings: Mapping[str, float]) -> dict[str, str]:
    """The key of the topic that each one joins, if any.

    Args:
        words: Each key's usual word, the largest topic first.
        leanings: For a word that describes rather than names, the share of its uses that complain.
    """
    places, parents = {key: place for place, key in enumerate(words)}, dict[str, str]()

    def largest(key: str) -> str:
        return largest(parents[key]) if key in parents else key

    def join(*keys: str) -> None:
        first, *others = sorted({*map(largest, keys)}, key=places.__getitem__)
        parents.update(dict.fromkeys(others, first))

    for group in _LISTED.split(";"):
        if present := words.keys() & map(word_key, group.split()):
            join(*present)

    table = WordVectors(FOLDER / GENERAL / "vectors")
    ranks = {key: row for key, word in words.items() if (row := table.row(word)) is not None}
    keys = list(ranks)[:_COMPARED]
    vectors = table.read([ranks[key] for key in keys])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def same(key: str, other: str, cosine: float) -> bool:
        short, long = sorted((key, other), key=len)
        if len(short) > 3 and long in ("un" + short, *(short + each for each in _ENDINGS)):
            return True
        if cosine < _SURE or max(ranks[key], ranks[other]) < _COMMON:
            return False
        if long.startswith(short[:4]):  # ad and advert, colour and color
            return True
        return {key, other} <= leanings.keys() and abs(leanings[key] - leanings[other]) < _ALIKE

    for key, vector in zip(keys, vectors, strict=True):  # each joins its nearest synonym alone
        cosines = vectors @ vector
        near = np.flatnonzero(cosines >= _RELATED)
        for other in near[np.argsort(-cosines[near])].tolist():
            if keys[other] != key and same(key, keys[other], cosines[other]):
                join(key, keys[other])
                break
    return {key: largest(key) for key in parents}
