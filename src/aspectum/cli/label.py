"""`aspectum label`."""

import logging
from argparse import Namespace

from tqdm import tqdm

from aspectum.cli.reading import open_model, read_options
from aspectum.cli.writing import destination, separator_for
from aspectum.data.readers import open_table
from aspectum.data.rows import RowError, RowParser
from aspectum.data.table import row_blocks
from aspectum.data.writing import opinion_header, opinion_rows
from aspectum.errors import AspectumError
from aspectum.models.labelling import annotated, judged
from aspectum.outputs import check_files
from aspectum.reports.spreadsheet import csv_rows
from aspectum.tasks import TERMS
from aspectum.text.sentences import passages_of

log = logging.getLogger(__name__)

_BLOCK_ROWS, _BLOCK_CHARACTERS = 4096, 500_000


def run(options: Namespace) -> int:
    check_files([options.output], [options.input])
    model, reading = open_model(options), read_options(options)
    separator, task = separator_for(options.output), model.task
    with open_table(options.input, reading) as table, destination(options.output) as output:
        found = frozenset(["aspect"]) if task is TERMS else task.parts
        if finding := bool(found) and table.column("aspect", reading) is None:
            parser, parts = RowParser(table, reading, aspects=False), found
        else:
            parser = task.row_parser(table, reading, model)
            named = "category" if task.parts == {"category"} else "aspect"
            parts = frozenset([named] * task.takes_aspects)
        output.write(csv_rows([header := opinion_header(parts)], separator))
        read, failures = 0, []
        rows = iter(tqdm(table.rows, unit=" rows", leave=False, delay=1, disable=None))
        for _, block in row_blocks(rows, _BLOCK_ROWS, _BLOCK_CHARACTERS):
            examples = []
            for number, cells in block:
                try:
                    example = parser.parse(cells)
                    if reason := model.unreadable(example.text):
                        raise RowError(reason)
                    examples.append(example)
                except RowError as error:
                    failures.append((number, str(error)))
            if finding:
                documents = annotated(model, [p for e in examples for p in passages_of(e.text)])
            else:
                documents = judged(model, examples)
            output.write(csv_rows(opinion_rows(documents, header), separator) if examples else b"")
            read += len(examples)
        first = "".join(
            f" The first left out is {table.place(n)}: {why}." for n, why in failures[:1]
        )
        if not read:
            raise AspectumError(f"{table.path} has no row that can be labelled.{first}")
    log.info(table.summary(unread=len(failures)))
    log.info(f"Labelled {read:,} of {read + len(failures):,} rows.{first}")
    return 0
