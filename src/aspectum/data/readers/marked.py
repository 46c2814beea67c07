"""What the formats share that give a sentence and then its aspects."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from aspectum.data.labels import CONFLICT, label_key
from aspectum.data.table import Row, Table

Term = tuple[str, str, str, str]  # the aspect, its start, its end, its label


def marked_table(path: Path, unit: str) -> Table:
    """Without rows yet, since they report to it."""
    return Table(path, ["id", "text", "aspect", "start", "end", "label"], iter(()), unit)


def sentence_rows(
    table: Table, number: int, name: str, text: str, terms: Iterable[Term]
) -> Iterator[Row]:
    """A span that is listed twice gives one row, labelled `conflict` if its labels differ."""
    labels: dict[tuple[str, ...], str] = {}
    for *place, label in terms:
        if (key := tuple(place)) in labels:
            table.counts["repeats of an aspect merged"] += 1
            label = label if label_key(label) == label_key(labels[key]) else CONFLICT
        labels[key] = label
    if not labels and text.strip():
        table.bare_texts.append(text)
    for index, (key, label) in enumerate(labels.items()):
        yield number, [f"{name}_{index}", text, *key, label]


def token_term(tokens: list[str], first: int, last: int, label: str) -> Term:
    """For tokens[first:last] of a text that has one space between tokens."""
    start, term = sum(map(len, tokens[:first])) + first, " ".join(tokens[first:last])
    return term, str(start), str(start + len(term)), label
