"""Scoring a table of any size: a block of rows at a time, on several cores if it is long."""

import marshal
import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

import aspectum
from aspectum.cores import collect_rarely, cores, in_order, threads
from aspectum.data.rows import RowError, RowParser
from aspectum.data.table import Row, row_blocks
from aspectum.errors import AspectumError
from aspectum.models.base import Model
from aspectum.models.explanation import Explanation

BLOCK_ROWS = 16_384
_BLOCK_CHARACTERS = 4_000_000  # keeps a block of long reviews small too
_LARGE_BLOCK_CHARACTERS = 50_000  # so that the progress bar moves for an encoder too
_MAX_WORKERS = 2  # each holds its own words and vectors; a third would pass 1 GB in all


@dataclass
class Task:
    model_folder: Path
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

    def add(self, later: "Tally") -> None:
        self.scored += later.scored
        self.failed += later.failed
        self.first_failure = self.first_failure or later.first_failure
        self.repairs += later.repairs
        self.explanations += later.explanations


def score_rows(task: Task, model: Model, rows: Iterator[Row]) -> Iterator[tuple[bytes, Tally]]:
    """The output, block by block and in order."""
    characters = _LARGE_BLOCK_CHARACTERS if model.is_large else _BLOCK_CHARACTERS
    blocks = row_blocks(rows, BLOCK_ROWS, characters)
    head = list(islice(blocks, 3))
    workers = min(cores(), _MAX_WORKERS) if len(head) == 3 and not model.is_large else 1
    blocks = chain(head or [(0, [])], blocks)
    with threads(cores() if model.is_large else 1), ThreadPoolExecutor(workers) as pool:
        if workers == 1:
            results: Iterator[tuple[bytes, Tally]] = (_score(task, model, *each) for each in blocks)
        elif model.gains_from_threads:
            results = in_order(
                (pool.submit(_score, task, model, *each) for each in blocks), workers
            )
        else:
            results = _score_in_workers(task, blocks, workers)
        with tqdm(unit=" rows", unit_scale=True, leave=False, delay=1, disable=None) as bar:
            for output, tally in results:
                bar.update(tally.scored + tally.failed)
                yield output, tally


def _score(task: Task, model: Model, before: int, rows: list[Row]) -> tuple[bytes, Tally]:
    from aspectum.reports.predictions import answer_rows, table_header, table_rows  # loads Polars

    parser = copy(task.parser)  # blocks may be scored at once, and each counts its own repairs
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
        model.explain_examples(examples[: task.explain - before]) if task.explain > before else [],
    )
    if task.answers:
        column = task.id_column
        ids = [str(before + i) if column is None else row[column] for i, row in enumerate(cells)]
        return answer_rows(ids, probabilities, errors, model.labels), tally
    header = b"" if before else table_header(task.header, model.labels, task.separator)
    body = table_rows(cells, probabilities, errors, model.labels, task.separator) if rows else b""
    return header + body, tally


def _score_in_workers(
    task: Task, blocks: Iterator[tuple[int, list[Row]]], workers: int
) -> Iterator[tuple[bytes, Tally]]:
    # Forking spares each worker the imports, but is unsafe once a library has started threads.
    unthreaded = sys.platform == "linux" and not {"polars", "torch"} & sys.modules.keys()
    context = multiprocessing.get_context("fork" if unthreaded else "spawn")
    with ProcessPoolExecutor(workers, context, _start_worker, (task,)) as pool:
        try:
            # marshal is several times as fast as pickle on lists of strings.
            jobs = (pool.submit(_score_in_worker, marshal.dumps(block, 2)) for block in blocks)
            yield from in_order(jobs, 2 * workers)
        except BrokenExecutor as error:
            raise AspectumError(
                "A scoring process was killed, perhaps for lack of memory."
            ) from error


_worker: tuple[Task, Model]
_for_good = ExitStack()  # settings that last as long as a worker does


def _start_worker(task: Task) -> None:
    global _worker
    _worker = task, aspectum.load(task.model_folder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    os.environ["POLARS_MAX_THREADS"] = "1"
    _for_good.enter_context(threads(1))
    collect_rarely()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _score_in_worker(block: bytes) -> tuple[bytes, Tally]:
    return _score(*_worker, *marshal.loads(block))
