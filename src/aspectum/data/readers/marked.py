"""What the formats share that give a sentence and then its opinions."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from aspectum.data.labels import CONFLICT, label_key
from aspectum.data.table import Row, Table

Words = tuple[str, str, str]  # the words, their start and their end; empty if they are implicit
IMPLICIT: Words = ("", "", "")
OPINION_COLUMNS = ["opinion", "opinion_start", "opinion_end", "category"]


class Marked(NamedTuple):
    aspect: Words
    label: str
    opinion: Words = IMPLICIT
    category: str = ""


def marked_table(path: Path, unit: str) -> Table:
    """Without rows yet, since they report to it."""
    header = ["id", "text", "aspect", "start", "end", "label"]
    return Table(path, header, iter(()), unit, by_opinion=False)


def sentence_rows(
    table: Table, number: int, name: str, text: str, opinions: Iterable[Marked]
) -> Iterator[Row]:
    """By aspect, a span that is listed twice gives one row, labelled `conflict` if those differ."""
    if table.by_opinion:
        for index, (aspect, label, opinion, category) in enumerate(
            [*opinions] or [Marked(IMPLICIT, "")]
        ):
            yield number, [f"{name}_{index}", text, *aspect, label, *opinion, category]
        return
    labels: dict[Words, str] = {}
    for aspect, label, _, _ in opinions:
        if aspect == IMPLICIT:
            table.counts["opinions without a target left out"] += 1
            continue
        if aspect in labels:
            table.counts["repeats of an aspect merged"] += 1
            label = label if label_key(label) == label_key(labels[aspect]) else CONFLICT
        labels[aspect] = label
    if not labels and text.strip():
        table.bare_texts.append(text)
    for index, (aspect, label) in enumerate(labels.items()):
        yield number, [f"{name}_{index}", text, *aspect, label]


def token_words(tokens: list[str], first: int, last: int) -> Words:
    """For tokens[first:last] of a text that has one space between tokens. Below 0 is implicit."""
    if first < 0 or first == last:
        return IMPLICIT
    if not first < last <= len(tokens):
        raise ValueError(f"the text has no tokens {first} to {last - 1}")
    start, words = sum(map(len, tokens[:first])) + first, " ".join(tokens[first:last])
    return words, str(start), str(start + len(words))
