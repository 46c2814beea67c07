"""Tokens with character offsets. Training and prediction both go through here."""

import re
import unicodedata
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

import regex

from aspectum.settings import Settings

# Chinese and Japanese put no spaces between words, so each of their characters stands alone.
WORD_CHARACTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]"

# Clitics are split off as in the text that GloVe was trained on: "is", "n't".
_PATTERN = r"""(?xi)
    WORD+(?=n['’]t\b) | n['’]t\b | ['’](?:s|re|ve|ll|d|m)\b
    | \d+(?:[.,]\d+)+ | WORD+ | \.{2,} | -{2,} | OTHER
"""
_TOKEN = regex.compile(_PATTERN.replace("WORD", WORD_CHARACTER).replace("OTHER", r"\X"), regex.V1)
# The standard library knows no scripts or graphemes, but is ten times as fast.
_ASCII_TOKEN = re.compile(_PATTERN.replace("WORD", r"\w").replace("OTHER", "."), re.ASCII)
_CHUNK = regex.compile(r"[^\s\x1c-\x1f]+")  # what str.split() yields
_NUMBER = regex.compile(r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,4}|[0-9]{1,15})(?:\.[0-9]{1,6})?")
PUNCTUATION = regex.compile(r"[\p{P}$+<=>^`|~]+")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Token(NamedTuple):
    word: str  # after the text options; the original is text[start:end]
    start: int
    end: int


class Tokenizer(Settings, frozen=True):
    """No token crosses white space, so a text can be tokenised one chunk at a time."""

    tokenizer: Literal["default", "basic_english"] = "default"
    lowercase: bool = True
    numbers_to_words: bool = False
    remove_punctuation: bool = False

    def __post_init__(self) -> None:
        if self.tokenizer == "basic_english" and not self.lowercase:
            raise ValueError("basic_english always lower-cases, so text.lowercase must be true")

    def tokens(self, text: str, start: int = 0, end: int | None = None) -> list[Token]:
        """The tokens of text[start:end], with offsets into the whole text."""
        tokens = []
        for chunk in _CHUNK.finditer(text, start, len(text) if end is None else end):
            pieces = self.pieces(chunk[0])
            for piece, (first, last) in zip(pieces, self.offsets(chunk[0], pieces), strict=True):
                span = (chunk.start() + first, chunk.start() + last)
                tokens += [Token(word, *span) for word in self.words(piece)]
        return tokens

    def pieces(self, chunk: str) -> list[str]:
        """Cut a run of characters without white space at its words' edges."""
        if self.tokenizer == "basic_english":
            from aspectum.text.torchtext_bridge import basic_english

            return basic_english(chunk)
        if not chunk.isascii():
            return _TOKEN.findall(chunk)
        return [chunk] if chunk.isalpha() else _ASCII_TOKEN.findall(chunk)

    def words(self, piece: str) -> list[str]:
        """What the options make of a piece: one word, several, or none."""
        if self.remove_punctuation and PUNCTUATION.fullmatch(piece):
            return []
        if self.numbers_to_words and _NUMBER.fullmatch(piece):
            return _spell(piece)
        if not piece.isascii():
            piece = unicodedata.normalize("NFC", piece).translate(_STRAIGHT_QUOTES)
        return [piece.lower() if self.lowercase else piece]

    def offsets(self, chunk: str, pieces: list[str]) -> list[tuple[int, int]]:
        if self.tokenizer == "basic_english":
            from aspectum.text.torchtext_bridge import basic_english_offsets

            return basic_english_offsets(chunk, pieces)
        return list(pairwise(accumulate(map(len, pieces), initial=0)))  # they cover the chunk


def _spell(number: str) -> list[str]:
    from num2words import num2words

    return regex.findall("[a-z]+", num2words(number.replace(",", "")))
