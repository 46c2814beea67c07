"""Cutting a review into sentences, without moving any offset."""

import re

from sentencex import get_sentence_boundaries

from aspectum.data.example import Span

_BREAK = re.compile(r"</?(?:br|p|div|li|ul|ol|h[1-6]|tr|td)\b[^<>]{0,200}>", re.IGNORECASE)
_MARKUP = re.compile(
    r"</?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]{0,500})?\s?/?>|&#?\w{2,8};|[\ud800-\udfff]", re.I
)


def without_markup(text: str) -> str:
    """HTML tags and entities as white space of the same length."""
    text = _BREAK.sub(lambda tag: "\n\n".ljust(len(tag[0])), text)
    return _MARKUP.sub(lambda tag: " " * len(tag[0]), text)


def sentence_spans(text: str) -> list[Span]:
    """Together they hold every character but white space."""
    spans = []
    for found in get_sentence_boundaries("en", text):
        sentence, start = found["text"], found["start_index"]
        if length := len(sentence.strip()):
            start += len(sentence) - len(sentence.lstrip())
            spans.append((start, start + length))
    return spans
