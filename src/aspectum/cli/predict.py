"""`aspectum predict`."""

import logging
import os
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

from aspectum.cli.reading import open_model, read_options
from aspectum.cli.stream import Request, Tally, score_rows
from aspectum.cli.writing import destination, separator_for
from aspectum.data.readers import open_table
from aspectum.data.table import Table
from aspectum.errors import AspectumError
from aspectum.files import atomic_file
from aspectum.models.base import Model
from aspectum.models.explanation import Explanation, explanation_page
from aspectum.outputs import check_files
from aspectum.records import Example
from aspectum.reports.explanations import explanation_text
from aspectum.reports.terminal import counts_line, table

log = logging.getLogger(__name__)


def run(options: Namespace) -> int:
    if (options.input is None) == (options.text is None) or (options.input and options.aspect):
        raise AspectumError("Give either an INPUT file, or --text with its --aspect.")
    if options.explain and options.output and options.output.suffix == ".html" and not options.html:
        options.html, options.output = options.output, None
    check_files([options.output, options.html], [options.input])
    model = open_model(options)
    if options.text is not None:
        return _predict_text(model, options)
    with open_table(options.input, read_options(options)) as rows:
        return _predict_table(model, rows, options)


def _predict_text(model: Model, options: Namespace) -> int:
    model.require_readable(options.text)
    if model.task.parts and not options.aspect:
        return _extract_text(model, options)
    examples = model.examples(options.text, options.aspect)
    if options.output:
        header = ["text", "aspect"][: 1 + model.task.takes_aspects]
        cells = [[options.text, aspect] for aspect in options.aspect] or [[options.text]]
        return _predict_table(model, Table(Path("--text"), header, enumerate(cells, 1)), options)
    if options.explain or options.html:
        _show(model.explain_examples(examples), options)
    if not options.explain:
        rows = [["aspect", "prediction", "confidence", *(f"p_{label}" for label in model.labels)]]
        for each in model.predict(options.text, options.aspect):
            figures = (f"{p:.3f}" for p in (each.confidence, *each.probabilities.values()))
            rows.append([each.aspect or "", each.label, *figures])
        skip = int(not model.task.takes_aspects)
        print(table([row[skip:] for row in rows], left=2 - skip))
    return 0


def _extract_text(model: Model, options: Namespace) -> int:
    if options.output:
        raise AspectumError("To write a text's opinions to a file, use aspectum analyze.")
    mentions = model.analyze(options.text)
    parts = [part for part in ("aspect", "opinion", "category") if part in model.task.parts]
    rows = [
        [*(getattr(m, part) or "(implicit)" for part in parts), m.label, f"{m.confidence:.3f}"]
        for m in mentions
    ]
    header = [*parts, "prediction", "confidence"]
    print(table([header, *rows], left=len(parts) + 1) if rows else "No opinion was found.")
    if options.explain or options.html:
        spans = dict.fromkeys((m.start, m.end) for m in mentions if m.start is not None and m.end)
        _show(model.explain_examples([Example(options.text, (span,)) for span in spans]), options)
    return 0


def _predict_table(model: Model, rows: Table, options: Namespace) -> int:
    reading = read_options(options)
    request = Request(
        model.task.row_parser(rows, reading, model),
        separator_for(options.output),
        answers=options.format == "answers",
        id_column=rows.column("id", reading) if options.format == "answers" else None,
        header=rows.header,
        explain=options.explain_rows if options.explain or options.html else 0,
    )
    total = Tally()
    with destination(options.output or (Path(os.devnull) if options.explain else None)) as output:
        for block, tally in score_rows(request, model, rows.rows):
            output.write(block)
            total.add(tally)
        if not total.scored and (earlier := _earlier_output(options)):
            first = total.first_failure
            why = f"; {rows.place(first[0])}: {first[1]}" if first else ""
            raise AspectumError(f"No row could be scored, so {earlier} stays as it was{why}.")
        if request.explain:
            _show(total.explanations, options)

    if options.input:
        log.info(rows.summary(f"the model's labels {', '.join(model.labels)}", unread=total.failed))
    summary = [f"Scored {total.scored:,} of {total.scored + total.failed:,} rows."]
    if total.first_failure:
        number, reason = total.first_failure
        summary.append(
            f"The others keep their reason; the first is {rows.place(number)}: {reason}."
        )
    empty = Counter({"empty rows skipped": len(rows.blank_rows)})
    if counts := total.repairs + rows.counts + empty:
        summary.append(f"{counts_line(counts).capitalize()}.")
    log.info(" ".join(summary))
    return int(total.failed > 0 and total.scored == 0)


def _earlier_output(options: Namespace) -> Path | None:
    return next((path for path in (options.output, options.html) if path and path.is_file()), None)


def _show(explanations: list[Explanation], options: Namespace) -> None:
    if options.html:
        with atomic_file(options.html) as draft:
            draft.write_text(explanation_page(explanations), encoding="utf-8")
    if options.explain:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        print("\n\n".join(explanation_text(each, colour=colour) for each in explanations))
