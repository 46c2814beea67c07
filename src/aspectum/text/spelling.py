"""The known word that a misspelt one most likely stands for."""

import re
from collections.abc import Mapping
from string import ascii_lowercase

_LENGTHS = range(4, 25)  # a shorter word is one slip away from too many
_STRETCHED = re.compile(r"(.)\1{2,}")


def respelt(word: str, ranks: Mapping[str, int]) -> str | None:
    """The commonest that is one slip away, or that "sooo" stretches. Rank 0 is the commonest."""
    if not (word.isascii() and word.isalpha()):
        return None
    tried = {_STRETCHED.sub(r"\1", word), _STRETCHED.sub(r"\1\1", word)} & ranks.keys()
    if not tried and len(word) in _LENGTHS:
        cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        tried = {left + right[1:] for left, right in cuts}
        tried |= {left + right[1:2] + right[:1] + right[2:] for left, right in cuts}
        # The first letter is seldom the wrong one, and names would turn into other words.
        ends = [(left, right[skip:]) for left, right in cuts[1:] for skip in (0, 1)]
        tried |= {left + letter + right for left, right in ends for letter in ascii_lowercase}
    return min(tried & ranks.keys(), key=ranks.__getitem__, default=None)
