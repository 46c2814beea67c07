"""`aspectum analyze`."""

import logging
from argparse import Namespace
from pathlib import Path

import polars as pl

from aspectum.analysis.aspects import summarise_aspects
from aspectum.analysis.columns import Columns, find_columns, rating_steps, read_ratings, with_groups
from aspectum.analysis.dates import parse_dates, periods
from aspectum.analysis.reviews import review_score, summarise_reviews
from aspectum.analysis.scan import Scan, scan_reviews
from aspectum.cli.reading import open_model, read_options
from aspectum.data.readers import open_table
from aspectum.data.rows import RowParser
from aspectum.data.table import Table, columns_named
from aspectum.errors import AspectumError
from aspectum.files import draft_folder, write_json
from aspectum.models.base import Model
from aspectum.models.mentions import check_topics
from aspectum.outputs import OutputFolder
from aspectum.reports import analysis as report
from aspectum.text.topics import Topics, read_topics

log = logging.getLogger(__name__)

_PAGE, _SKIPPED = "report.html", "skipped.csv"


def run(options: Namespace) -> int:
    reading, folder = read_options(options), options.output
    inputs = [each for each in (options.reviews, options.aspects) if each]
    topics = read_topics(options.aspects) if options.aspects else None
    model = open_model(options)
    table_name = "aspects.csv" if model.task.takes_aspects else "predictions.csv"
    output = OutputFolder(folder, "analysis", inputs)
    output.check([_PAGE, table_name, _SKIPPED, "columns.json"])
    _check(model, topics, options)
    with open_table(options.reviews, reading, lenient=True) as table:
        parser = RowParser(table, reading, aspects=False)
        columns = find_columns(table, reading, options.by, options.date)
        if options.product and columns.group is None:
            raise AspectumError(f"{table.path} has no product column; name it with --by COLUMN.")
        with output.filling() as draft, draft_folder(draft / "scan") as scratch:
            scan = scan_reviews(model, table, parser, columns, topics, scratch)
            reviews, source = _describe(model, topics, table, columns, scan, options)
            summary = _write(
                model, topics, scan, reviews, source, options.product, draft / table_name
            )
            write_json(draft / "columns.json", _roles(table))
    log.info(summary)
    if scan.skipped:
        _, number, reason = scan.skipped[0]
        log.info(
            f"Rows skipped: {len(scan.skipped):,}, all named in {folder / _SKIPPED}. "
            f"The first is {table.place(number)}: {reason}."
        )
    print(folder / _PAGE)
    return 0


def _roles(table: Table) -> dict[str, object]:
    single = {
        role: table.chosen.get(role, [None])[0] for role in ("title", "product", "date", "rating")
    }
    return {"text": table.chosen["text"], **single}


def _check(model: Model, topics: Topics | None, options: Namespace) -> None:
    """All that can be refused before the long part."""
    check_topics(model, topics)
    if not model.task.takes_aspects:
        review_score(model.labels)
    elif options.product:
        raise AspectumError("--product is for whole-review models; to compare products, use --by.")
    elif not (topics or model.task.parts):
        model.find_terms([])
    parse_dates(pl.Series([""]), options.date_format)


def _describe(
    model: Model,
    topics: Topics | None,
    table: Table,
    columns: Columns,
    scan: Scan,
    options: Namespace,
) -> tuple[pl.DataFrame, report.Source]:
    """Each review's group, period and rating, and what the page says about its input."""
    if not scan.blocks:
        raise AspectumError(f"{table.path} has no review that can be read.")
    reviews = scan.reviews.drop("text", strict=False).collect()
    # Only a first analysis is worth writing for its list of skipped rows alone.
    if reviews.is_empty() and (options.output / _PAGE).exists():
        why = f"{table.place(scan.skipped[0][1])}: {scan.skipped[0][2]}"
        raise AspectumError(f"{table.path} has no review that can be read; {why}.")
    period, period_format, date_problem = pl.lit(None, pl.Date), None, None
    if columns.date is not None:
        try:
            days, period_format = periods(parse_dates(reviews["date"], options.date_format))
            period = pl.lit(days)
        except AspectumError as error:  # the rest of the report is worth having
            date_problem = str(error)
            log.warning("There are no trends. %s", error)
    stars, scale = read_ratings(reviews["rating"])
    step = rating_steps(stars, scale)
    reviews = with_groups(reviews).with_columns(period=period, stars=stars, step=step)

    unread = sum(
        len(reviews.filter(pl.col(cell) != "", pl.col(value).is_null()))
        for cell, value in (("date", "period"), ("rating", "stars"))
    )
    findings = [f"ratings from {scale}" if scale else "no ratings"]
    if columns.group is None and options.by is None and columns_named(table.header, "name"):
        findings.append("'name' may be the writers', so it is not used (if products': --by name)")
    log.info(table.summary(*findings, unread=unread + len(scan.skipped) - len(table.blank_rows)))
    return reviews, report.Source(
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
        scale=scale,
        seen=int(reviews["seen"].sum()),
    )


def _write(
    model: Model,
    topics: Topics | None,
    scan: Scan,
    reviews: pl.DataFrame,
    source: report.Source,
    product: str | None,
    table: Path,
) -> str:
    """Write the table, and the other results beside it. Says in a line what they hold."""
    report.write_skipped(table.with_name(_SKIPPED), source)
    if not model.task.takes_aspects:
        whole = summarise_reviews(scan, reviews, model.labels, product)
        report.write_page(table.with_name(_PAGE), source, whole)
        report.write_reviews(table, scan, model.labels)
        return f"Judged {len(reviews):,} reviews."
    summary = summarise_aspects(scan, reviews, model, topics.names if topics else [])
    report.write_page(table.with_name(_PAGE), source, summary)
    report.write_mentions(
        table, scan, model.labels, summary.names, set() if topics else model.task.parts
    )
    return (
        f"Found {summary.mentions:,} mentions of {len(summary.names):,} aspects in "
        f"{len(reviews):,} reviews ({scan.sentences:,} sentences). "
        f"Reviews without an aspect: {len(reviews) - summary.reviews_with_aspects:,}."
    )
