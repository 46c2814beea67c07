"""Finding an aspect in its text."""

import unicodedata
from functools import lru_cache

import regex

from aspectum.records import Span
from aspectum.text.tokens import WORD_CHARACTER

_STRAY, _QUOTES = " \t\r\n\xa0.,;:!?*-", '"“”‘’'
_WORDS = regex.compile(r"\w+")
_JOINED = regex.compile(f"{WORD_CHARACTER}{{2}}", regex.V1)


def find_aspect(text: str, aspect: str) -> tuple[Span, ...]:
    """Every occurrence of the aspect as whole words, in any letter case."""
    # str.find is several times as fast as a pattern, and settles nearly every row.
    lowered, wanted = text.lower(), aspect.lower()
    spans: tuple[Span, ...] = ()
    if len(lowered) == len(text):  # lower-casing lengthens a few letters, which shifts offsets
        start = lowered.find(wanted)
        while start >= 0:
            end = start + len(wanted)
            if (start and text[start - 1] != " " and _joins(text[start - 1 : start + 1])) or (
                text[end : end + 1] != " " and _joins(text[end - 1 : end + 1])
            ):
                end = start + 1
            else:
                spans += ((start, end),)
            start = lowered.find(wanted, end)
    return spans or tuple(
        match.span()
        for match in _loose_pattern(aspect).finditer(text)
        if not any(edge and _joins(text[edge - 1 : edge + 1]) for edge in match.span())
    )


def nearest_aspect(text: str, aspect: str, start: int) -> Span | None:
    """The occurrence closest to `start`; one inside a word will do if there is no other."""
    spans = find_aspect(text, aspect) or [m.span() for m in _loose_pattern(aspect).finditer(text)]
    return min(spans, key=lambda span: abs(span[0] - start), default=None)


def whole_words(text: str, start: int, end: int) -> Span:
    """The span without spaces and stray marks at its ends, and widened so that it cuts no word."""
    inner = text[start:end]
    stray = _STRAY if {*_QUOTES} & {*inner.strip(_STRAY + _QUOTES)} else _STRAY + _QUOTES
    return widened(text, end - len(inner.lstrip(stray)), start + len(inner.rstrip(stray)))


def widened(text: str, start: int, end: int) -> Span:
    """So that it cuts no word, and starts with no space: an encoder's token may do both."""
    start += text[start : end - 1].startswith(" ")
    if text[end : end + 3].lower() in ("n't", "n’t") or text[start:end].lower().startswith(
        ("n't", "n’t")
    ):
        return start, end  # "is" and "n't" are words of their own
    while start > 0 and _joins(text[start - 1 : start + 1]):
        start -= 1
    while end > 0 and _joins(text[end - 1 : end + 1]):
        end += 1
    return start, end


@lru_cache(maxsize=65_536)
def _joins(pair: str) -> bool:
    """Whether two neighbouring characters belong to one word."""
    return _JOINED.match(pair) is not None


@lru_cache(maxsize=1024)
def _loose_pattern(aspect: str) -> regex.Pattern[str]:
    """The aspect's words with any spaces, hyphens or quotes between them, however accented."""
    forms = []
    for form in {unicodedata.normalize("NFC", aspect), unicodedata.normalize("NFD", aspect)}:
        words = _WORDS.findall(form) if form[0].isalnum() and form[-1].isalnum() else form.split()
        forms.append(r"""[\s\p{Pd}\p{Pi}\p{Pf}"'`/]+""".join(map(regex.escape, words)))
    return regex.compile("|".join([regex.escape(aspect), *sorted(forms)]), regex.IGNORECASE)
