"""The one record that every reader yields and every model takes."""

import re
from typing import NamedTuple

Span = tuple[int, int]

# Deleting these from ASCII text is several times as fast as splitting it.
_ASCII_SPACES = {code: None for code in range(128) if chr(code).isspace()}


class Example(NamedTuple):
    """A text, where its aspect stands in it, and its label.

    `spans` holds the character offsets of each occurrence that counts as the aspect, in order.
    A whole review has none.
    """

    text: str
    spans: tuple[Span, ...] = ()
    label: str | None = None

    @property
    def aspect(self) -> str:
        return self.text[slice(*self.spans[0])] if self.spans else ""

    @property
    def edges(self) -> list[int]:
        """The offsets that cut the text into context, aspect, context, and so on."""
        return [0, *(edge for span in self.spans for edge in span), len(self.text)]


def text_key(text: str) -> str:
    """What two texts share when they are the same but for letter case and spacing."""
    lowered = text.lower()
    return lowered.translate(_ASCII_SPACES) if lowered.isascii() else "".join(lowered.split())


def words_key(text: str) -> str:
    """As `text_key`, also without punctuation: corpora tokenise one sentence differently."""
    return re.sub(r"[\W_]+", "", text.lower()) or text
