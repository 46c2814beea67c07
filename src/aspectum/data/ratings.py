"""Ratings as people write them, and the scale that they are on."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from unicodedata import normalize

_NUMBER = r"(\d{1,3}(?:[.,]\d+)?)"
_RATING = re.compile(
    rf"(?:rated |rating:? |[a-z_ ]*(?:bubble|star)s?[_-])?\+?{_NUMBER}(?:[ -]?stars?)?"
    rf"(?: ?(?:/|out of|of) ?{_NUMBER})?(?: ?(?:stars?|bubbles|points|[★*%]))?(?: rating)?\.?"
    r"(?: ?[-–=:(] ?[a-z ]+\)?)?"  # as a survey explains its numbers
)
_WORDS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_IN_WORDS = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b")
_STARS = re.compile("([★⭐]{1,5})☆{0,4}")
_TOPS = (5, 10, 100)


class Rating(NamedTuple):
    value: float
    top: float | None  # if the cell says, as 4/5 does


class Scale(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    def holds(self, rating: Rating) -> bool:
        return rating.value <= self.high and rating.top in (None, self.high)

    def stars(self, rating: Rating) -> float:
        """The same place on the scale from 1 to 5."""
        return 1 + 4 * (rating.value - self.low) / (self.high - self.low)


def parse_rating(cell: str) -> Rating | None:
    """`4`, `4,5`, `4/5`, `4.0 out of 5 stars`, `FOUR`, `4 - Good`, `80%` or `★★★★☆`."""
    plain = " ".join(normalize("NFKC", cell[:60]).replace("\ufe0f", "").lower().split())
    if stars := _STARS.fullmatch(plain):
        return Rating(len(stars[1]), 5)
    plain = _IN_WORDS.sub(lambda word: str(_WORDS.index(word[0]) + 1), plain)
    if not (match := _RATING.fullmatch(plain)):
        return None
    value, top = (each and float(each.replace(",", ".")) for each in match.groups())
    return Rating(float(value), float(top) if top else 100 if "%" in plain else None)


def find_scale(ratings: Iterable[tuple[Rating, int]]) -> Scale | None:
    """The usual scale that holds the ratings, each given with its count. A stray one is let go."""
    counted = sorted(ratings, key=lambda each: -each[1])
    values = [rating.value for rating, _ in counted]
    stated = [rating.top for rating, _ in counted if rating.top]
    for top in stated[:1] or _TOPS:
        beyond = sum(count for rating, count in counted if rating.value > top)
        if values and (stated or beyond <= 0.02 * sum(count for _, count in counted)):
            if top == 100 and not stated and {*values} <= {10, 20, 30, 40, 50}:
                return Scale(10, 50)
            return Scale(min(1, *values) if top < 100 else 0, top)
    return None
