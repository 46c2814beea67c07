"""`aspectum analyze`."""

import logging
import shlex
from argparse import Namespace
from pathlib import Path

from aspectum.analysis.findings import Findings, Request
from aspectum.cli.reading import open_model, read_options
from aspectum.data.readers import open_table
from aspectum.errors import AspectumError
from aspectum.models.manifest import MANIFEST
from aspectum.outputs import OutputFolder
from aspectum.reports.analysis import PAGE, SHEET, SKIPPED, Analysis, file_names
from aspectum.text.topics import read_topics

log = logging.getLogger(__name__)


def run(options: Namespace) -> int:
    reading, folder = read_options(options), options.output
    if (options.reviews / MANIFEST).is_file():
        raise AspectumError(f"{options.reviews} is a model; name the file of reviews after it.")
    if options.to_label is not None and options.to_label < 1:
        raise AspectumError("--to-label takes a number of texts, such as 100.")
    inputs = [each for each in (options.reviews, options.aspects) if each]
    topics = read_topics(options.aspects) if options.aspects else None
    model, name = open_model(options), Path(options.model).resolve().name
    OutputFolder(folder, "analysis", inputs).check(file_names(model, options.to_label))
    request = Request(
        model, name, reading, topics, options.by, options.date, options.date_format, options.product
    )
    with open_table(options.reviews, reading, lenient=True) as table:
        findings = Findings(table, request)
    (analysis := Analysis(findings, inputs)).save(folder, to_label=options.to_label)

    if not findings.whole_reviews:
        silent = len(findings.reviews) - findings.mentions["row"].n_unique()
        log.info(
            f"Found {len(findings.mentions):,} opinions on {len(findings.counts):,} topics in "
            f"{len(findings.reviews):,} reviews ({findings.sentences:,} sentences). "
            f"Reviews without one: {silent:,}."
        )
    if findings.skipped:
        _, number, reason = findings.skipped[0]
        log.info(
            f"Rows skipped: {len(findings.skipped):,}, all named in {folder / SKIPPED}. "
            f"The first is {table.place(number)}: {reason}."
        )
    if options.to_label:
        start = [f"init={options.model}" if model.networks else f"model={model.kind.name}"]
        command = ["aspectum", "train", *start, "data=files", f"data.train={folder / SHEET}"]
        log.info(f"Correct {folder / SHEET}, and then: {shlex.join(command)} checkpoint=mine")
    print(f"\n{analysis!r}\n\n{folder / PAGE}")
    return 0
