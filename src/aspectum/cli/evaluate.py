"""`aspectum evaluate`."""

import logging
from argparse import Namespace
from pathlib import Path
from typing import Any

import msgspec

from aspectum.cli.reading import open_model, read_options
from aspectum.cli.writing import write_scores
from aspectum.data.dataset import named_test_set, read_file
from aspectum.data.named import NAMES, is_published
from aspectum.errors import AspectumError
from aspectum.evaluation.robustness import has_variants, robustness
from aspectum.outputs import check_files
from aspectum.reports.terminal import (
    breakdown_table,
    classes_table,
    counts_line,
    extraction_table,
    robustness_table,
    scores_table,
)

log = logging.getLogger(__name__)


def run(options: Namespace) -> int:
    check_files([options.json], [Path(options.data)])
    model, path = open_model(options), Path(options.data)
    reading = read_options(options, "stars" if all(map(str.isdigit, model.labels)) else "binary")
    how: dict[str, Any] = {
        "aspects": model.task.takes_aspects,
        "parts": model.task.least_parts,
        "labels": model.labels,
    }
    if named := options.data in NAMES and not path.is_file():
        data = named_test_set(options.data, reading, **how)
    elif path.exists():
        data = read_file(path, reading, **how)
    else:
        raise AspectumError(f"{path} is neither a file nor one of {', '.join(NAMES)}.")
    if data.summary:
        log.info(data.summary)
    published = (named and is_published(options.data)) or has_variants(data.ids)
    result = model.task.evaluate(model, data.documents, published=published)
    figures = msgspec.to_builtins(result.scores) | {"counts": dict(data.counts)}
    tables = [scores_table({path.name: result.scores}), classes_table(result.scores)]
    if result.scores.intervals:
        tables.insert(1, breakdown_table(result.scores))
    if has_variants(data.ids):
        figures["arts"] = robustness(data.ids, result.right, result.scores.seen)
        tables.append(robustness_table(figures["arts"]))
    if result.extraction:
        figures["extraction"] = result.extraction
        tables.append(extraction_table({path.name: figures["extraction"]}))
    if options.json:
        write_scores(options.json, figures)
    if data.counts:
        log.info("%s: %s", options.data, counts_line(data.counts))
    print(*tables, sep="\n\n")
    return 0
