"""One pass of a model over the reviews."""

from functools import partial
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import polars as pl
from tqdm import tqdm

from aspectum.analysis.columns import Columns
from aspectum.data.rows import RowError, RowParser
from aspectum.data.table import (
    Row,
    Table,
    Unreadable,
    row_blocks,
)
from aspectum.errors import AspectumError
from aspectum.models.base import Model
from aspectum.models.mentions import Placed, find_mentions
from aspectum.records import Example
from aspectum.runtime.executor import execute
from aspectum.text.sentences import PlainText
from aspectum.text.topics import Topics

_BLOCK_ROWS, _BLOCK_CHARACTERS, _LARGE_BLOCK_CHARACTERS = 4096, 300_000, 30_000
WHOLE_REVIEW = "whole review"  # the one topic of a model that judges those
_MENTION = {"row": int, "aspect": str, "start": int, "end": int}
_MENTION |= {"opinion": str, "opinion_start": int, "opinion_end": int}
_MENTION |= {"category": str, "topic": str, "sure": float}
# Offsets into the review without its markup: of the sentence, the aspect and the opinion.
OFFSETS = ("at", "until", "aspect_from", "aspect_to", "opinion_from", "opinion_to")
_MENTION |= dict.fromkeys(OFFSETS, int)

Skipped = tuple[int | None, int, str]  # the row, its number in the file, and the reason


class Scan(NamedTuple):
    reviews: pl.DataFrame  # a row for each review that was read
    mentions: pl.DataFrame
    sentences: int
    skipped: list[Skipped]


def scan_reviews(
    model: Model, table: Table, parser: RowParser, columns: Columns, topics: Topics | None
) -> Scan:
    characters = _LARGE_BLOCK_CHARACTERS if model.is_large else _BLOCK_CHARACTERS
    work, blocks = partial(_read_block, parser, columns, topics), []
    with tqdm(unit=" reviews", unit_scale=True, leave=False, delay=1, disable=None) as bar:
        for block in execute(work, model, row_blocks(table.rows, _BLOCK_ROWS, characters)):
            blocks.append(block)
            bar.update(len(block.reviews) + len(block.skipped))
    if not blocks:
        raise AspectumError(f"{table.path} has no review that can be read.")
    reviews, mentions, sentences, skipped = zip(*blocks, strict=True)
    blank = [(None, number, "the row is empty") for number in table.blank_rows]
    ordered = sorted(chain(blank, *skipped), key=itemgetter(1))
    return Scan(pl.concat(reviews), pl.concat(mentions), sum(sentences), ordered)


def _read_block(
    parser: RowParser,
    columns: Columns,
    topics: Topics | None,
    model: Model,
    block: tuple[int, list[Row]],
) -> Scan:
    before, rows = block
    texts, kept, numbers = [], [], []
    skipped: list[Skipped] = []
    for row, (number, cells) in enumerate(rows, before):
        try:
            if isinstance(cells, Unreadable):
                raise RowError(cells.reason)
            text = parser.parse(cells).text
            if reason := model.unreadable(text):
                raise RowError(reason)
            texts.append(text)
        except RowError as error:
            skipped.append((row, number, str(error)))
        else:
            kept.append(cells)
            numbers.append(row)
    about = {
        name: pl.Series(
            ["" if index is None else cells[index].strip() for cells in kept], dtype=pl.String
        )
        for name, index in columns._asdict().items()
    }
    plain = [PlainText(text).text for text in texts]
    reviews = pl.DataFrame({"row": pl.Series(numbers, dtype=pl.Int64), **about}).with_columns(
        text=pl.Series(plain, dtype=pl.String), seen=pl.Series(model.seen.among(texts))
    )
    if not model.task.takes_aspects:
        none = np.empty((0, len(model.labels)))
        whole = {"row": numbers, "topic": WHOLE_REVIEW, "at": 0, "until": [*map(len, plain)]}
        mentions = pl.DataFrame(dict.fromkeys(_MENTION) | whole, _MENTION)[: len(texts)].drop(
            "sure"
        )
        judged = _judged(model.predict_proba([*map(Example, texts)]) if texts else none)
        reviews = reviews.with_columns(original=pl.Series(texts, dtype=pl.String))
        return Scan(reviews, mentions.hstack(judged), 0, skipped)

    found, probabilities, sentences = find_mentions(model, texts, topics)
    mentions = pl.DataFrame(
        [_mention(each, numbers[each.review], texts[each.review]) for each in found],
        _MENTION,
        orient="row",
    ).hstack(_judged(probabilities))
    mentions = mentions.with_columns(
        pl.col(OFFSETS[1:]) + pl.col("at"), confidence=pl.coalesce("sure", "confidence")
    ).drop("sure")
    if len(parser.text_names) > 1:  # offsets then count in a cell
        places = [
            parser.cell_of(kept[f.review], (f.aspect or f.opinion or (0, 0))[0]) for f in found
        ]
        column, shift = pl.DataFrame(places, {"column": str, "shift": int}, orient="row")
        mentions = mentions.with_columns(
            column, pl.col("start", "end", "opinion_start", "opinion_end") - shift
        )
    return Scan(reviews, mentions, sentences, skipped)


def _mention(found: Placed, row: int, review: str) -> tuple[object, ...]:
    aspect, opinion = (
        (review[slice(*s)], *s) if s else (None,) * 3 for s in (found.aspect, found.opinion)
    )
    named, said = next(iter(found.found.aspect), (None, None)), found.found.opinion or (None, None)
    about = (found.found.category, found.topic, found.confidence)
    return row, *aspect, *opinion, *about, found.at, len(found.sentence), *named, *said


def _judged(probabilities: np.ndarray) -> list[pl.Series]:
    """`prediction` is a label's index, and p0, p1, ... are the labels' probabilities."""
    return [
        pl.Series("prediction", probabilities.argmax(axis=1)),
        pl.Series("confidence", probabilities.max(axis=1)),
        *(pl.Series(f"p{index}", each) for index, each in enumerate(probabilities.T)),
    ]
