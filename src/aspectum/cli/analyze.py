"""`aspectum analyze`."""

import logging
from argparse import Namespace
from pathlib import Path

import polars as pl

import aspectum
from aspectum.analysis.aspects import summarise_aspects
from aspectum.analysis.dates import parse_dates, periods
from aspectum.analysis.reviews import review_score, summarise_reviews
from aspectum.analysis.scan import Columns, Scan, find_columns, scan_reviews, with_groups
from aspectum.cli.reading import read_options, refuse_to_replace
from aspectum.data.readers import open_table
from aspectum.data.table import Table
from aspectum.errors import AspectumError
from aspectum.files import draft_folder
from aspectum.models.base import Model
from aspectum.reports import analysis as report
from aspectum.text.topics import Topics, read_topics

log = logging.getLogger(__name__)

_PAGE, _MENTIONS, _REVIEWS, _SKIPPED = (
    "report.html",
    "aspects.csv",
    "predictions.csv",
    "skipped.csv",
)


def run(options: Namespace) -> int:
    reading, output = read_options(options), options.output
    written = [output / name for name in (_PAGE, _MENTIONS, _REVIEWS, _SKIPPED)]
    for given in filter(None, (options.reviews, options.aspects)):
        refuse_to_replace(given, *written)
    topics = read_topics(options.aspects, reading.codec) if options.aspects else None
    model = aspectum.load(options.model, bfloat16=options.bfloat16)
    _check(model, topics, options)
    with open_table(options.reviews, reading, lenient=True) as table:
        columns = find_columns(table, reading, options.by, options.date)
        if options.product and columns.group is None:
            raise AspectumError(f"{table.path} has no product column; name it with --by COLUMN.")
        with draft_folder(output / "report") as draft:
            scan = scan_reviews(model, table, reading, columns, topics, draft)
            summary = _write(model, topics, table, columns, scan, options)
            for path in written:
                if (draft / path.name).is_file():
                    (draft / path.name).replace(path)
    log.info(summary)
    if scan.skipped:
        _, number, reason = scan.skipped[0]
        log.info(
            f"Rows skipped: {len(scan.skipped):,}, all named in {output / _SKIPPED}. "
            f"The first is {table.place(number)}: {reason}."
        )
    print(output / _PAGE)
    return 0


def _check(model: Model, topics: Topics | None, options: Namespace) -> None:
    """All that can be refused before the long part."""
    if not model.has_aspects:
        if topics:
            raise AspectumError("--aspects needs a model that judges aspects.")
        review_score(model.labels)
    elif options.product:
        raise AspectumError("--product is for whole-review models; to compare products, use --by.")
    elif not topics:
        model.find_terms([])
    parse_dates(pl.Series([""]), options.date_format)


def _write(
    model: Model,
    topics: Topics | None,
    table: Table,
    columns: Columns,
    scan: Scan,
    options: Namespace,
) -> str:
    """Fill the scan's folder with the results, and say in a line what they hold."""
    reviews = scan.reviews.drop("text", strict=False).collect() if scan.blocks else pl.DataFrame()
    if reviews.is_empty():
        why = f"; {table.place(scan.skipped[0][1])}: {scan.skipped[0][2]}" if scan.skipped else ""
        raise AspectumError(f"{table.path} has no review that can be read{why}.")
    period, period_format, date_problem = pl.lit(None, pl.Date), None, None
    if columns.date is not None:
        try:
            days, period_format = periods(parse_dates(reviews["date"], options.date_format))
            period = pl.lit(days)
        except AspectumError as error:  # the rest of the report is worth having
            date_problem = str(error)
            log.warning("There are no trends. %s", error)
    stars = pl.col("rating").str.replace(",", ".").cast(pl.Float64, strict=False)
    stars = pl.when(stars.is_between(0, 10)).then(stars).round().cast(pl.Int8)
    reviews = with_groups(reviews).with_columns(period=period, stars=stars)
    source = report.Source(
        file=table.path.name,
        model=Path(options.model).resolve().name,
        labels=model.labels,
        reviews=len(reviews),
        repeated=len(reviews) - reviews["hash"].n_unique(),
        undated=reviews["period"].null_count() if period_format else 0,
        group_name=None if columns.group is None else table.header[columns.group],
        period_format=period_format,
        date_problem=date_problem,
        unit=table.unit,
        skipped=scan.skipped,
        own_topics=topics is not None,
    )
    report.write_skipped(scan.folder / _SKIPPED, source)
    if not model.has_aspects:
        whole = summarise_reviews(scan, reviews, model.labels, options.product)
        report.write_page(scan.folder / _PAGE, source, whole)
        report.write_reviews(scan.folder / _REVIEWS, scan, model.labels)
        return f"Judged {len(reviews):,} reviews."
    summary = summarise_aspects(scan, reviews, model, topics.names if topics else [])
    report.write_page(scan.folder / _PAGE, source, summary)
    report.write_mentions(scan.folder / _MENTIONS, scan, model.labels, summary.names)
    return (
        f"Found {summary.mentions:,} mentions of {len(summary.names):,} aspects in "
        f"{len(reviews):,} reviews ({scan.sentences:,} sentences). "
        f"Reviews without an aspect: {len(reviews) - summary.reviews_with_aspects:,}."
    )
