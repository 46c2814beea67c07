"""One pass over the reviews, which leaves what the model found in files on disk."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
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
from aspectum.models.base import Model
from aspectum.models.mentions import Placed, find_mentions
from aspectum.records import Example
from aspectum.runtime.executor import execute
from aspectum.text.topics import Topics

_BLOCK_ROWS, _BLOCK_CHARACTERS, _LARGE_BLOCK_CHARACTERS = 4096, 300_000, 30_000
# The last four are offsets into the sentence: of what a quotation is about, and of what is said.
_MENTION = {"row": int, "aspect": str, "start": int, "end": int}
_MENTION |= {"opinion": str, "opinion_start": int, "opinion_end": int, "category": str}
_MENTION |= {"topic": str, "sentence": str, "sure": float}
_MENTION |= {"from": int, "to": int, "said_from": int, "said_to": int}


@dataclass
class Scan:
    """`reviews` has a row for each review that was read, and `mentions` one for each aspect."""

    folder: Path
    blocks: int = 0
    sentences: int = 0
    skipped: list[tuple[int | None, int, str]] = field(default_factory=list)  # row, number, reason

    def files(self, part: str) -> list[Path]:
        return [self.folder / f"{part}{block}.arrow" for block in range(self.blocks)]

    @property
    def reviews(self) -> pl.LazyFrame:
        return pl.scan_ipc(self.files("reviews"), glob=False)

    @property
    def mentions(self) -> pl.LazyFrame:
        return pl.scan_ipc(self.files("mentions"), glob=False)


def scan_reviews(
    model: Model,
    table: Table,
    parser: RowParser,
    columns: Columns,
    topics: Topics | None,
    folder: Path,
) -> Scan:
    scan = Scan(folder)
    characters = _LARGE_BLOCK_CHARACTERS if model.is_large else _BLOCK_CHARACTERS

    work = partial(_read_block, parser, columns, topics)
    with tqdm(unit=" reviews", unit_scale=True, leave=False, delay=1, disable=None) as bar:
        for block in execute(work, model, row_blocks(table.rows, _BLOCK_ROWS, characters)):
            for part, frame in block.frames.items():
                frame.write_ipc(folder / f"{part}{scan.blocks}.arrow", compression="lz4")
            scan.blocks += 1
            scan.sentences += block.sentences
            scan.skipped += block.skipped
            bar.update(len(block.frames["reviews"]) + len(block.skipped))
    scan.skipped += [(None, number, "the row is empty") for number in table.blank_rows]
    scan.skipped.sort(key=lambda each: each[1])
    return scan


class _Scanned(NamedTuple):
    frames: dict[str, pl.DataFrame]
    sentences: int
    skipped: list[tuple[int | None, int, str]]


def _read_block(
    parser: RowParser,
    columns: Columns,
    topics: Topics | None,
    model: Model,
    block: tuple[int, list[Row]],
) -> _Scanned:
    before, rows = block
    texts, kept, numbers = [], [], []
    skipped: list[tuple[int | None, int, str]] = []
    for row, (number, cells) in enumerate(rows, before):
        try:
            if isinstance(cells, Unreadable):
                raise RowError(cells.reason)
            whole = parser.parse(cells).text
            if reason := model.unreadable(whole):
                raise RowError(reason)
            texts.append(whole)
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
    text = pl.Series(texts, dtype=pl.String)
    reviews = pl.DataFrame(
        {"row": pl.Series(numbers, dtype=pl.Int64), **about, "hash": text.hash()}
    ).with_columns(seen=pl.Series(model.seen.among(texts)))
    if not model.task.takes_aspects:
        none = np.empty((0, len(model.labels)))
        judged = _judged(model.predict_proba([*map(Example, texts)]) if texts else none)
        return _Scanned({"reviews": reviews.with_columns(*judged, text=text)}, 0, skipped)

    found, probabilities, sentences = find_mentions(model, texts, topics)
    mentions = pl.DataFrame(
        [_mention(each, numbers[each.review], texts[each.review]) for each in found],
        _MENTION,
        orient="row",
    ).hstack(_judged(probabilities))
    mentions = mentions.with_columns(confidence=pl.coalesce("sure", "confidence")).drop("sure")
    if len(parser.text_names) > 1:  # offsets then count in a cell
        places = [
            parser.cell_of(kept[f.review], (f.aspect or f.opinion or (0, 0))[0]) for f in found
        ]
        column, shift = pl.DataFrame(places, {"column": str, "shift": int}, orient="row")
        mentions = mentions.with_columns(
            column, pl.col("start", "end", "opinion_start", "opinion_end") - shift
        )
    return _Scanned({"reviews": reviews, "mentions": mentions}, sentences, skipped)


def _mention(found: Placed, row: int, review: str) -> tuple[object, ...]:
    aspect, opinion = (
        (review[slice(*s)], *s) if s else (None,) * 3 for s in (found.aspect, found.opinion)
    )
    inside = (next(iter(found.found.aspect), None), found.found.opinion)
    focus, said = inside[0] or inside[1] or (0, 0), inside[1] or (None, None)
    about = (found.found.category, found.topic, found.sentence, found.confidence)
    return row, *aspect, *opinion, *about, *focus, *said


def _judged(probabilities: np.ndarray) -> list[pl.Series]:
    """`prediction` is a label's index, and p0, p1, ... are the labels' probabilities."""
    return [
        pl.Series("prediction", probabilities.argmax(axis=1)),
        pl.Series("confidence", probabilities.max(axis=1)),
        *(pl.Series(f"p{index}", each) for index, each in enumerate(probabilities.T)),
    ]
