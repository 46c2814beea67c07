"""A list of edges: two names in each line, and perhaps a weight, among any other columns."""

import logging
import re
from pathlib import Path
from typing import NamedTuple

import polars as pl

from aspectum.data.table import plain_name
from aspectum.errors import AspectumError

log = logging.getLogger(__name__)

_TITLE_LINES = 20
_COLUMN = re.compile(
    r"(source|target|src|dst|from|to|node|user|friend|name|vertex|id|community|cluster|label)+[12ab]?"
)
_ENDS = [
    re.compile(rf"(?:{words})(?:node|id|name|user)*")
    for words in ("source|src|from", "target|dst|to")
]
_WEIGHT = re.compile(r".*weights?|value|count|strength|w")
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_NETWORKX = r"\{.*\}\s*$"  # it writes an edge's attributes as a dict


class _Layout(NamedTuple):
    above: int  # lines of titles, and the header
    source: int = 0
    target: int = 1
    weight: int | None = 2


def read_edges(path: Path, text: str) -> pl.DataFrame:
    """Source, target and weight, which is null where the line has none."""
    lines = pl.Series("line", [text]).str.split("\n").explode().to_frame()
    line = pl.col("line")
    lines = lines.with_row_index("number", 1).filter(
        line.str.contains(r"[^\s,;]") & ~line.str.contains(r"^\s*[#%]")
    )
    if lines.is_empty():
        raise AspectumError(f"{path} is empty.")
    if re.search(_NETWORKX, lines["line"][-1][:1000]):
        weight = line.str.extract(r"\{.*'weight': (?:np\.\w+\()?([^,})]+)").fill_null("")
        lines = lines.with_columns(line.str.replace(_NETWORKX, "") + weight)
    last = re.sub('"[^"]*"', "", lines["line"][-1].strip())
    separator = next((each for each in "\t;,|" if each in last), " ")
    if separator == " ":
        lines = lines.with_columns(line.str.strip_chars().str.replace_all(r"\s{2,}|\t", " "))
    head = [
        [cell.strip().strip('"') for cell in each.split(separator)]
        for each in lines["line"][:_TITLE_LINES]
    ]
    layout = _layout(head)
    lines = lines[layout.above :]
    cells = _cells(path, lines, separator, max(filter(None, layout[1:])) + 1)
    source, target = cells[:, layout.source], cells[:, layout.target]
    third = cells[:, layout.weight] if layout.weight is not None else source.str.head(0)
    weights = third.str.replace(",", ".").cast(pl.Float64, strict=False)
    wordy = weights.is_null() & (third != "")
    problems = {
        # With spaces as the separator, a third cell of words means that a name holds a space.
        "two names. If names hold spaces, separate them with tabs or commas": (
            (source == "") | (target == "") | (wordy & (separator == " "))
        ),
        "a number as the weight": (wordy | ~weights.is_finite()) & (weights.count() > 0),
    }
    for expected, bad in problems.items():
        if bad.any():
            number = lines["number"][bad.arg_true()[0]]
            raise AspectumError(f"{path}, line {number}: expected {expected}.")
    weighted = f", weights in column {(layout.weight or 0) + 1}" * (weights.count() > 0)
    log.info(
        f"Read {path}: names in columns {layout.source + 1} and {layout.target + 1}{weighted}, "
        f"split by {separator!r}; lines above the data: {layout.above}."
    )
    return pl.DataFrame({"source": source, "target": target, "weight": weights})


def _cells(path: Path, lines: pl.DataFrame, separator: str, width: int) -> pl.DataFrame:
    try:
        cells = pl.read_csv(
            lines.select("line").write_csv(include_header=False, quote_style="never").encode(),
            has_header=False,
            separator=separator,
            schema=dict.fromkeys(map(str, range(width)), pl.String),
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            raise_if_empty=False,
        )
    except pl.exceptions.PolarsError as error:
        raise AspectumError(f"{path}: a quotation mark is not closed or not doubled.") from error
    return cells.select(pl.all().str.strip_chars().fill_null(""))


def _layout(head: list[list[str]]) -> _Layout:
    for index, cells in enumerate(head):
        names, below = [*map(plain_name, cells)], head[index + 1 :]
        ends = [i for end in _ENDS for i, name in enumerate(names) if end.fullmatch(name)]
        first = int(len(cells) > 2 and names[0] in ("", "index", "id", "edgeid"))
        source, target = ends if len(ends) == 2 else (first, first + 1)
        if len(cells) <= max(source, target) or any({*cells} & {*row} - {""} for row in below):
            continue
        own = names[source], names[target]
        familiar = len(ends) == 2 or all(map(_COLUMN.fullmatch, own))
        paired = own[0][:-1] == own[1][:-1] != "" and own[0][-1] + own[1][-1] in ("12", "ab")
        if ((familiar or paired) and not _like_data(own[0], below)) or _heads_numbers(cells, below):
            weights = (i for i, name in enumerate(names) if _WEIGHT.fullmatch(name))
            return _Layout(index + 1, source, target, next(weights, None))
    numbered = [len(cells) > 1 and cells[0].isdecimal() and cells[1].isdecimal() for cells in head]
    if numbered[-1] and all(numbered[numbered.index(True) :]):
        return _Layout(numbered.index(True))
    return _Layout(next((i for i, cells in enumerate(head) if len(cells) > 1 and cells[1]), 0))


def _heads_numbers(cells: list[str], below: list[list[str]]) -> bool:
    """Words above a further column of numbers are a header, whatever they say."""
    if not below or any(len(row) != len(cells) for row in below):
        return False
    return all(cells[1:]) and any(
        not _NUMBER.fullmatch(name) and all(map(_NUMBER.fullmatch, column))
        for name, *column in [*zip(cells, *below, strict=True)][2:]
    )


def _like_data(name: str, below: list[list[str]]) -> bool:
    """`user1 user2` is a header above `ann bob`, but an edge above `user3 user4`."""
    stem = re.escape(name[:-1])
    return any(re.fullmatch(rf"{stem}(\d+|[a-z])", plain_name(cells[0])) for cells in below)
