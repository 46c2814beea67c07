"""Which language a text is in, so that no model judges what it cannot read."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pycld2

_READ = 600  # characters of a text
_SAMPLE, _ENOUGH = 2000, 0.05  # training texts, and the share of them that teaches a language
_WORD = re.compile(r"[^\W\d_]+")
_REFUSED = re.compile(r"[^\w\s.,'’!?]|[\x0b\x1c-\x1f\x85]")  # the identifier fails on controls
_ONLY_ENGLISH = re.compile(r" (?:the|and|this|that|with|you|it|are|not|very|from|they) ").search
_LATIN_END = "\u0250"


def languages_of(texts: Sequence[str]) -> list[str]:
    """The languages that a fair share of the texts is in. None, if few texts show theirs."""
    sample = texts[:: len(texts) // _SAMPLE + 1]
    counts = Counter(name for name, sure in map(_identify, sample) if sure)
    if counts.total() < len(sample) / 4:
        return []
    return sorted(name for name, count in counts.items() if count >= _ENOUGH * counts.total())


def foreign_language(text: str, known: Sequence[str]) -> str | None:
    """The text's language, if it is clearly none of the known ones."""
    english = "English" in known
    # Nearly every English sentence is settled here, many times as fast as by the identifier.
    if not known or (english and len(text) < 300 and _ONLY_ENGLISH(text)):
        return None
    name, sure = _identify(text, guess=english)
    if name in known or name == "Unknown":
        return None
    words = {*_WORD.findall(text[:_READ].lower())}
    if not english or not words:
        return name if sure else None
    # A few words say little to the identifier, so the dictionary must not know them either.
    share = sum(word in _english_words() for word in words) / len(words)
    if min(map(max, words)) >= _LATIN_END or (len(words) > 1 and share < 1 / 3):
        return name
    return name if len(words) > 3 and share <= 0.6 and _identify(text)[1] else None


def _identify(text: str, *, guess: bool = False) -> tuple[str, bool]:
    start = text[:_READ]
    plain = start if start.isascii() and start.isprintable() else _REFUSED.sub(" ", start)
    sure, _, found = pycld2.detect(plain, isPlainText=True, bestEffort=guess)
    name, code, _, _ = found[0]
    return "Chinese" if code.startswith("zh") else name.title(), sure


@cache
def _english_words() -> frozenset[str]:
    """Those of Brill's lexicon, which TextBlob ships, without names and foreign words."""
    package = find_spec("textblob")  # importing it would take a second
    assert package is not None
    text = (Path(str(package.origin)).parent / "en/en-lexicon.txt").read_text("utf-8")
    return frozenset(re.findall(r"^([a-z]+) (?!FW|NNP)", text, re.MULTILINE)) | {"i", "s", "t"}
