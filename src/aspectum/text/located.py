"""The tokens of many texts at once, with their character offsets."""

import sys
from collections.abc import Callable, Sequence
from struct import Struct
from typing import NamedTuple

import numpy as np

from aspectum.text.encoding import Memo, bounds_of
from aspectum.text.tokens import Tokenizer

_LAST_SPACE = 0x3000
_IS_VISIBLE = np.array([not chr(code).isspace() for code in range(_LAST_SPACE + 2)])
_UTF_32 = "utf-32-le" if sys.byteorder == "little" else "utf-32-be"
_NO_WORD = -1  # for characters that the tokeniser drops
_record = Struct("3i").pack


class Located(NamedTuple):
    """Text i has the tokens bounds[i]:bounds[i + 1]."""

    words: np.ndarray  # each token's number
    starts: np.ndarray  # in its own text
    ends: np.ndarray
    bounds: np.ndarray


class Locator:
    """Tokenises each different run of non-space characters once; the rest is array arithmetic.

    A run is remembered as records of a word's number, its length, and how far on the next starts.
    """

    def __init__(self, tokenizer: Tokenizer, number: Callable[[str], int]) -> None:
        join = b"".join

        def records(piece: str, length: int) -> bytes:
            *others, last = [*map(number, tokenizer.words(piece))] or [_NO_WORD]
            final = _record(last, length, length)
            return join(_record(each, length, 0) for each in others) + final if others else final

        def with_gaps(chunk: str) -> bytes:
            pieces, packed, at = tokenizer.pieces(chunk), bytearray(), 0
            for piece, (start, end) in zip(pieces, tokenizer.offsets(chunk, pieces), strict=True):
                packed += _record(_NO_WORD, 0, start - at) + records(piece, end - start)
                at = end
            return bytes(packed + _record(_NO_WORD, 0, len(chunk) - at))

        of_piece = Memo[str, bytes](lambda piece: records(piece, len(piece))).__getitem__

        def whole(chunk: str) -> bytes:
            return join(map(of_piece, tokenizer.pieces(chunk)))

        self._packed = Memo(whole if tokenizer.tokenizer == "default" else with_gaps)

    def texts(self, texts: Sequence[str]) -> Located:
        join, packed = b"".join, self._packed.__getitem__
        rows = [join(map(packed, text.split())) for text in texts]
        bounds = bounds_of(np.fromiter(map(len, rows), np.int64, len(rows)) // 12)
        words, lengths, steps = np.frombuffer(join(rows), np.int32).reshape(-1, 3).T
        places = steps.cumsum() - steps  # among all the characters that are no spaces
        if not (kept := words != _NO_WORD).all():
            words, lengths, places = words[kept], lengths[kept], places[kept]
            bounds = bounds_of(kept)[bounds]
        codes = np.frombuffer("".join(texts).encode(_UTF_32, "surrogatepass"), np.uint32)
        starts = np.flatnonzero(_IS_VISIBLE.take(codes, mode="clip")).take(places)
        text_starts = bounds_of(np.fromiter(map(len, texts), np.int64, len(texts)))
        starts -= text_starts[:-1].repeat(np.diff(bounds))
        return Located(words, starts, starts + lengths, bounds)
