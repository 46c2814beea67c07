"""Scoring a table of any size: a block of rows at a time, on several cores if it is long."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np
from tqdm import tqdm

from aspectum.data.rows import RowError, RowParser
from aspectum.data.table import Row, row_blocks
from aspectum.models.base import Model
from aspectum.models.explanation import Explanation
from aspectum.runtime.executor import execute

BLOCK_ROWS = 16_384
_BLOCK_CHARACTERS = 4_000_000  # keeps a block of long reviews small too
_LARGE_BLOCK_CHARACTERS = 50_000  # so that the progress bar moves for an encoder too


@dataclass
class Request:
    parser: RowParser
    separator: str
    answers: bool  # id;;label lines in place of a table
    id_column: int | None
    header: list[str]
    explain: int  # this many of the first rows


@dataclass
class Tally:
    scored: int = 0
    failed: int = 0
    first_failure: tuple[int, str] | None = None  # the row's number, and the reason
    repairs: Counter[str] = field(default_factory=Counter)
    explanations: list[Explanation] = field(default_factory=list)

    def add(self, later: Tally) -> None:
        self.scored += later.scored
        self.failed += later.failed
        self.first_failure = self.first_failure or later.first_failure
        self.repairs += later.repairs
        self.explanations += later.explanations


def score_rows(
    request: Request, model: Model, rows: Iterator[Row]
) -> Iterator[tuple[bytes, Tally]]:
    """The output, block by block and in order."""
    characters = _LARGE_BLOCK_CHARACTERS if model.is_large else _BLOCK_CHARACTERS
    blocks = row_blocks(rows, BLOCK_ROWS, characters)
    blocks = chain([next(blocks, (0, []))], blocks)  # a table without rows still has a header
    with tqdm(unit=" rows", unit_scale=True, leave=False, delay=1, disable=None) as bar:
        for output, tally in execute(partial(_score, request), model, blocks):
            bar.update(tally.scored + tally.failed)
            yield output, tally


def _score(request: Request, model: Model, block: tuple[int, list[Row]]) -> tuple[bytes, Tally]:
    from aspectum.reports.predictions import answer_rows, table_header, table_rows  # loads Polars

    before, rows = block
    parser = copy(request.parser)  # blocks may be scored at once, and each counts its own repairs
    parse, parser.counts = parser.parse, Counter()
    cells, examples, errors = [row[1] for row in rows], [], {}
    for index, row in enumerate(cells):
        try:
            example = parse(row)
            if reason := model.unreadable(example[0]):
                raise RowError(reason)
            examples.append(example)
        except RowError as error:
            errors[index] = str(error)
    probabilities = np.full((len(rows), len(model.labels)), np.nan)
    if examples:
        probabilities[np.delete(np.arange(len(rows)), list(errors))] = model.predict_proba(examples)
    tally = Tally(
        len(examples),
        len(errors),
        next(((rows[index][0], reason) for index, reason in errors.items()), None),
        parser.counts,
        model.explain_examples(examples[: request.explain - before])
        if request.explain > before
        else [],
    )
    if request.answers:
        column = request.id_column
        ids = [str(before + i) if column is None else row[column] for i, row in enumerate(cells)]
        return answer_rows(ids, probabilities, errors, model.labels), tally
    header = b"" if before else table_header(request.header, model.labels, request.separator)
    body = (
        table_rows(cells, probabilities, errors, model.labels, request.separator) if rows else b""
    )
    return header + body, tally
