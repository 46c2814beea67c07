"""Grouping the spellings of a term, and finding a user's own topics by their words."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import compress, islice
from pathlib import Path

import regex

from aspectum.errors import AspectumError
from aspectum.records import Span
from aspectum.text.encoding import Memo
from aspectum.text.tokens import WORD_CHARACTER

_BETWEEN_WORDS = re.compile(r"[\s\-‐‑–]+")
_QUOTES = "'\"‘’“”"
_TOKEN = regex.compile(rf"{WORD_CHARACTER}+|[^\s\-‐‑–{_QUOTES}]", regex.V1)


@lru_cache(maxsize=200_000)
def term_key(term: str) -> str:
    """What a term's spellings share: lower case, no hyphens, and its last word in the singular."""
    plain = unicodedata.normalize("NFKC", term).casefold().strip(_QUOTES).replace("’", "'")
    *others, last = _BETWEEN_WORDS.split(plain.removesuffix("'s").strip())
    return " ".join([*others, _singular(last)])


@lru_cache(maxsize=200_000)
def _singular(word: str) -> str:
    from aspectum.text.inflections import getAllLemmas  # reads its dictionary

    if lemmas := getAllLemmas(word):
        return min(lemmas.get("NOUN", [word]), key=len)
    unknown_plural = len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is"))
    return word[:-1] if unknown_plural else word


@lru_cache(maxsize=200_000)
def base_form(word: str) -> str:
    """Of a word in lower case: a verb's infinitive, or else a singular or a plain adjective."""
    from aspectum.text.inflections import getAllLemmas

    lemmas = getAllLemmas(word)
    forms = lemmas.get("VERB") or lemmas.get("NOUN") or lemmas.get("ADJ")
    return min(forms, key=len) if forms else _singular(word)


def _verb_key(term: str) -> str:
    return " ".join(map(base_form, term_key(term).split()))


class Topics:
    """Each topic's name and words, in any letter case, number and tense. The longest wins."""

    def __init__(self, words: Mapping[str, Iterable[str] | str]) -> None:
        self._topics: dict[str, str] = {}
        for topic, own in words.items():
            for key in filter(None, map(term_key, [own] if isinstance(own, str) else own)):
                if self._topics.setdefault(key, topic) != topic:
                    raise AspectumError(
                        f"The topics '{self._topics[key]}' and '{topic}' share a word; "
                        "give it to one of them."
                    )
        for topic in words:
            self._topics.setdefault(term_key(topic), topic)
        self._topics.pop("", None)
        if not self._topics:
            raise AspectumError("There are no topics. Write one a line: battery: charge, charger")
        self.names = list(words)
        self._by_verb = {_verb_key(key): topic for key, topic in reversed(self._topics.items())}
        keys = [*self._topics, *self._by_verb]
        self._openings = {word for key in keys for word in _TOKEN.findall(key)[:1]}
        self._most_tokens = max(len(_TOKEN.findall(key)) for key in self._topics)
        self._opens = Memo[str, bool](self._may_open)

    def _may_open(self, chunk: str) -> bool:
        """Whether a topic's word may start in this run of non-space characters."""
        forms = (
            form
            for word in _TOKEN.findall(chunk)
            for form in (term_key(word), _verb_key(word), word.casefold())
        )
        return not self._openings.isdisjoint(forms)

    def find(self, text: str) -> list[tuple[Span, str]]:
        found: list[tuple[Span, str]] = []
        chunks, position, free = text.split(), 0, 0
        for chunk in compress(chunks, map(self._opens.__getitem__, chunks)):
            start = text.index(chunk, position)
            while not _alone(text, start, start + len(chunk)):
                start = text.index(chunk, start + 1)
            position = start + len(chunk)
            for first in _TOKEN.finditer(text, start, position):
                if first.start() >= free and (longest := self._longest(text, first.start())):
                    found.append(longest)
                    free = longest[0][1]
        return found

    def _longest(self, text: str, start: int) -> tuple[Span, str] | None:
        ends = [token.end() for token in islice(_TOKEN.finditer(text, start), self._most_tokens)]
        for end in reversed(ends):
            term = text[start:end]
            if topic := self._topics.get(term_key(term)) or self._by_verb.get(_verb_key(term)):
                return (start, end), topic
        return None


def _alone(text: str, start: int, end: int) -> bool:
    return not (text[start - 1 : start] + text[end : end + 1]).strip()


def read_topics(path: Path) -> Topics:
    """A line is `topic: word, other words`, or a topic alone. `#` starts a comment line."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeError as error:
        raise AspectumError(f"{path} is not UTF-8 text; save it as that.") from error
    words: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            topic, _, own = (part.strip() for part in line.replace("：", ":").partition(":"))
            if not topic or re.search("[,;\t]", topic):
                raise AspectumError(f"{path}, line {number}: expected `topic: word, other words`.")
            name = names.setdefault(term_key(topic), topic)
            words.setdefault(name, []).extend(re.split("[,;，、\t]", own))
    try:
        return Topics(words)
    except AspectumError as error:
        raise AspectumError(f"{path}: {error}") from error
