"""The one record that every reader yields, and the view of it that classifiers take."""

import re
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple
from unicodedata import normalize

Span = tuple[int, int]
NOWHERE: Span = (-1, -1)  # for words that a file names but its text lacks

# Deleting these from ASCII text is several times as fast as splitting it.
_ASCII_SPACES = {code: None for code in range(128) if chr(code).isspace()}


class Opinion(NamedTuple):
    """One thing that a text says. Offsets count characters, and leave out the end."""

    polarity: str | None  # or any other label; None if the file gives no usable one
    aspect: tuple[Span, ...] = ()  # each occurrence that counts, in order
    opinion: Span | None = None  # the words that express it
    category: str | None = None


class Document(NamedTuple):
    """A text and its opinions. A whole review has one, without an aspect."""

    text: str
    opinions: tuple[Opinion, ...] = ()
    # For the tasks that find opinions. Where its file annotates a part, a missing one is implicit.
    annotates: frozenset[str] = frozenset()  # of aspect, opinion, category; offsets, if it has any
    convention: str = ""  # of the set that it comes from, if that is not the training file's own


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


class CategoryExample(NamedTuple):
    """As `Example`, for a category, which need not occur in the text."""

    text: str
    spans: tuple[Span, ...] = ()
    label: str | None = None
    aspect: str = ""


def examples_of(documents: Iterable[Document]) -> list[Example]:
    """An example for each opinion that has a label."""
    return [
        Example(document.text, each.aspect, each.polarity)
        for document in documents
        for each in document.opinions
        if each.polarity is not None
    ]


def documents_of(examples: Iterable[Example]) -> list[Document]:
    """Neighbours with the same text share a document, so the examples keep their order."""
    return [
        Document(text, tuple(Opinion(e.label, e.spans) for e in own if e.spans or e.label))
        for text, own in groupby(examples, attrgetter("text"))
    ]


def merged(documents: Iterable[Document]) -> list[Document]:
    """One document a text, with all that is said about it."""
    known: dict[str, Document] = {}
    for each in documents:
        if first := known.get(each.text):
            each = first._replace(opinions=first.opinions + each.opinions)
        known[each.text] = each
    return list(known.values())


def text_key(text: str) -> str:
    """What two texts share when they are the same but for letter case and spacing."""
    lowered = text.lower()
    return lowered.translate(_ASCII_SPACES) if lowered.isascii() else "".join(lowered.split())


def words_key(text: str) -> str:
    """As `text_key`, also without punctuation and accents, which corpora treat differently."""
    lowered = text.lower() if text.isascii() else normalize("NFKD", text).lower()
    return re.sub(r"[\W_]+", "", lowered) or text
