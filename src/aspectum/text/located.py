"""The tokens of many texts at once, with their character offsets."""

import sys
from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aspectum.text.encoding import Memo, bounds_of
from aspectum.text.tokens import Tokenizer

_LAST_SPACE = 0x3000
_IS_SPACE = np.array([chr(code).isspace() for code in range(_LAST_SPACE + 2)])
_UTF_32 = "utf-32-le" if sys.byteorder == "little" else "utf-32-be"


class Located(NamedTuple):
    """Text i has the tokens bounds[i]:bounds[i + 1]."""

    words: np.ndarray  # each token's number
    starts: np.ndarray  # in its own text
    ends: np.ndarray
    bounds: np.ndarray


class Locator:
    """Tokenises each different run of non-space characters once; the rest is array arithmetic."""

    def __init__(self, tokenizer: Tokenizer, number: Callable[[str], int]) -> None:
        numbers = Memo[str, list[int]](lambda piece: [*map(number, tokenizer.words(piece))])

        def pack(chunk: str) -> bytes:
            pieces, packed = tokenizer.pieces(chunk), array("i")
            for piece, (start, end) in zip(pieces, tokenizer.offsets(chunk, pieces), strict=True):
                for each in numbers[piece]:
                    packed.extend((each, start, end))
            return packed.tobytes()

        self._packed = Memo(pack)

    def texts(self, texts: Sequence[str]) -> Located:
        joined = " " + " ".join(texts)
        codes = np.frombuffer(joined.encode(_UTF_32, "surrogatepass"), np.uint32)
        space = _IS_SPACE.take(codes, mode="clip")
        chunk_starts = np.flatnonzero(space[:-1] & ~space[1:])
        chunks = list(map(self._packed.__getitem__, joined.split()))
        sizes = np.fromiter(map(len, chunks), np.int64, len(chunks)) // 12
        words, starts, ends = np.frombuffer(b"".join(chunks), np.int32).reshape(-1, 3).T
        text_starts = bounds_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        shift = chunk_starts.repeat(sizes)
        bounds = shift.searchsorted(text_starts)
        shift -= text_starts[:-1].repeat(np.diff(bounds))
        return Located(words, starts + shift, ends + shift, bounds)
