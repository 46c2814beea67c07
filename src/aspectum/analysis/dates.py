"""A column of dates as people write them, and the periods of a trend."""

import re
from datetime import date

import polars as pl

from aspectum.errors import AspectumError

_ORDERS = {
    "day": ("%d-%m-%y", "%d-%m-%Y"),
    "month": ("%m-%d-%y", "%m-%d-%Y"),
    "year": ("%y-%m-%d",),
}
_UNAMBIGUOUS = ("%Y-%m-%d", "%Y%m%d", "%B-%d-%Y", "%d-%B-%Y", "%b-%d-%Y", "%d-%b-%Y", "%d-%b-%y")
# The longest span in days for which each period is used, and how it is written.
_PERIODS = ((31, "1d", "%Y-%m-%d"), (120, "1w", "%Y-%m-%d"), (900, "1mo", "%Y-%m"))
_PERIODS_BEYOND = ((2000, "1q", "%Y Q%q"), (10**7, "1y", "%Y"))
_DAYS_TO_1970 = 25_569
_FEW = 0.02  # so that a stray early date does not stretch the periods


def parse_dates(cells: pl.Series, form: str | None) -> pl.Series:
    """Null where a cell is no date. The whole column decides which part is first."""
    if form:
        if not re.search("%[-_0]?[dejFDsvxc+]", form):  # without a day, it is the month's first
            cells, form = "01 " + cells, f"%d {form}"
            if not re.search("%[-_0]?[mbBh]", form):
                cells, form = "01 " + cells, f"%m {form}"
        try:
            return cells.str.to_date(form, strict=False, exact=False)
        except pl.exceptions.PolarsError as error:
            raise AspectumError(f"'{form}' is not a date format, as %d/%m/%Y is.") from error
    # Without a weekday or words that lead up to it, and with a year that follows the time.
    day = cells.str.replace(r"(?i)^(.* on |[a-z]+ed:? |(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )", "")
    day = day.str.replace(r"^([A-Za-z]+ +\d+) \d+:\d\d.* (\d{4})$", "${1} ${2}")
    day = day.str.replace(r"(\d)(st|nd|rd|th)\b", "${1}")
    day = day.str.replace(r"(,| at)?[T\s]+\d{1,2}:\d\d.*", "").str.replace_all(r"[\s/.,]+", "-")
    day = day.str.replace(r"^(\d{4}-\d\d)$", "${1}-01").str.replace(r"^(\d{4})$", "${1}-01-01")

    day = day.str.replace(r"^([A-Za-z]{3,9})-(\d{4})$", "01-${1}-${2}")  # Jan, 2024
    day = day.str.replace(r"^(\d\d?)-(\d{4})$", "${2}-${1}-01")

    def first_fit(forms: tuple[str, ...]) -> pl.Series:
        tried = (day.str.to_date(each, strict=False) for each in forms)
        plausible = (pl.when(each.dt.year().is_between(1900, 2200)).then(each) for each in tried)
        return pl.select(pl.coalesce(plausible)).to_series()

    number = cells.str.extract(r"^(\d{9,10}|\d{12,13})(?:\.0*)?$").cast(pl.Int64)
    seconds = pl.when(number > 10**11).then(number // 1000).otherwise(number)
    certain = first_fit(_UNAMBIGUOUS).fill_null(
        pl.select(pl.from_epoch(seconds).dt.date()).to_series()
    )
    serial = cells.str.extract(r"^(\d{5})(?:[.,]\d*)?$").cast(pl.Int32)  # a spreadsheet's own count
    certain = certain.fill_null((serial - _DAYS_TO_1970).cast(pl.Date))
    readings = {first: certain.fill_null(first_fit(forms)) for first, forms in _ORDERS.items()}
    # Of the orders that read the most cells, those that put the fewest reviews in the future.
    fit = {first: (d.count(), (d <= date.today()).sum()) for first, d in readings.items()}
    best, *others = (first for first in readings if fit[first] == max(fit.values()))
    if rivals := [first for first in others if not readings[first].equals(readings[best])]:
        example = cells.filter(readings[best].ne_missing(readings[rivals[0]]))[0]
        raise AspectumError(
            f"Dates such as {example!r} could have the {' or the '.join([best, *rivals])} first. "
            "Say which, as in --date-format %d/%m/%Y or %y/%m/%d."
        )
    return readings[best]


def holds_dates(cells: list[str]) -> bool:
    try:
        return parse_dates(pl.Series(cells, dtype=pl.String), None).count() > len(cells) / 2
    except AspectumError:  # dates, in an order that is in doubt
        return True


def periods(dates: pl.Series) -> tuple[pl.Series, str]:
    """The first day of each date's period, and a format that names a period."""
    days = dates.cast(pl.Int32)
    span = (days.quantile(1 - _FEW) or 0) - (days.quantile(_FEW) or 0)
    _, every, form = next(each for each in (*_PERIODS, *_PERIODS_BEYOND) if span <= each[0])
    return dates.dt.truncate(every), form
