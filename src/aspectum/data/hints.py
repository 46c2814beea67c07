"""What a column of an unfamiliar export holds, by the words in its name and by its values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from aspectum.data.ratings import parse_rating

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*")
_LONGEST_NAME = 5  # words; a longer one is a survey's question
_MOSTLY = 0.8  # of a column's cells
_PROSE_WORDS = 3  # in a cell, on average
_PROSE = re.compile(r"(?![\[{]|https?:).*[^\W\d_]", re.DOTALL)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{2}")  # about a word of such a script


def name_words(name: str) -> set[str]:
    """`reviews.text`, `reviewText` and `Review Text` all give review and text."""
    return {word.lower().removesuffix("s") or "s" for word in _WORD.findall(name[:200])}


class Hint(NamedTuple):
    telling: str  # a name has one of these words,
    barred: str  # and none of these
    preferred: str = ""  # among several columns

    def allows(self, name: str) -> bool:
        return name_words(name).isdisjoint(name_words(self.barred))

    def columns(self, header: Sequence[str]) -> list[int]:
        return [
            index
            for index, name in enumerate(header)
            if len(words := name_words(name)) <= _LONGEST_NAME
            and words & name_words(self.telling)
            and self.allows(name)
        ]

    def best(self, header: Sequence[str], columns: list[int]) -> list[int]:
        """Those with the first of the preferred words that any of them has."""
        for word in self.preferred.split():
            if found := [i for i in columns if name_words(word) <= name_words(header[i])]:
                return found
        return columns


_ANSWERS = "reply replied response owner developer"  # of the business
TEXT = Hint(
    "text review comment content body feedback tweet message sentence verbatim "
    "pro con like liked dislike disliked",
    f"{_ANSWERS} title summary headline heading subject name author user reviewer profile id url "
    "link date time count address location tags translated translation product hotel description",
)
RATING = Hint(
    "rating rate rated score star overall grade bubble",
    "average avg mean aggregate total count number num vote helpful helpfulness sentiment "
    "confidence hotel business app",
    "overall review reviewer rating star",
)
DATE = Hint(
    "date time timestamp datetime created published posted submitted at",
    f"{_ANSWERS} birth user author join joined added seen crawl crawled scraped release released",
    "review published posted created submitted date",
)


def is_question(name: str) -> bool:
    return name.rstrip().endswith("?") or len(name.split()) > _LONGEST_NAME


def holds_text(cells: Sequence[str]) -> bool:
    """Words, as opposed to numbers, addresses on the web, or lists."""
    return bool(cells) and sum(bool(_PROSE.match(c)) for c in cells) >= _MOSTLY * len(cells)


def holds_prose(cells: Sequence[str]) -> bool:
    """Sentences that writers chose for themselves, as opposed to a form's fixed answers."""
    words = sum(len(cell.split()) + len(_UNSPACED.findall(cell)) for cell in cells)
    varied = len({*cells}) >= min(0.3 * len(cells), 30)
    return holds_text(cells) and varied and words >= _PROSE_WORDS * len(cells)


def holds_ratings(cells: Sequence[str]) -> bool:
    read = [rating.value for rating in map(parse_rating, cells) if rating and rating.value <= 100]
    return len(read) >= _MOSTLY * len(cells) and max(read, default=0) > 1


def has_digits(cell: str) -> bool:
    return any(map(str.isdecimal, cell[:40]))
