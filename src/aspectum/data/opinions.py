"""Reading a labelled file with every part of its opinions, for the tasks that find them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import groupby, product
from pathlib import Path

from aspectum.data.frames import Frame
from aspectum.data.labelled import MISSING, LabelledFile, unknown_label
from aspectum.data.labels import CONFLICT, name_labels
from aspectum.data.listed import with_listed_aspects
from aspectum.data.readers import open_table
from aspectum.data.readers.marked import OPINION_COLUMNS
from aspectum.data.rows import RowError, RowParser
from aspectum.data.spans import find_aspect, nearest_aspect
from aspectum.data.table import ReadOptions, Role, Table
from aspectum.errors import AspectumError
from aspectum.limits import MAX_CATEGORIES, MAX_LABELLED_ROWS, MAX_LABELS
from aspectum.records import NOWHERE, Document, Opinion, Span, merged, words_key

_ROLES: tuple[Role, ...] = ("aspect", "start", "end", "opinion", "opinion_start", "opinion_end")
_ROLES += ("category", "label")
_ABSENT = "opinions with words that are not in their text, which count as missed"
_ESCAPE = re.compile(r"\A'(?=[=+\-@\t\r])")  # that we put before what looks like a formula
_OCCURRENCES = 100  # of an aspect and of an opinion, among which the closest pair is sought


def read_opinions(
    path: Path | Frame,
    options: ReadOptions,
    needs: Set[str] = frozenset(),
    *,
    labels: Sequence[str] = (),
    excluded: Set[str] = frozenset(),
) -> LabelledFile:
    """`needs` are the parts that the file must annotate. The rest is as for `read_labelled`."""
    counts: Counter[str] = Counter()
    with open_table(path, options) as table:
        table = with_listed_aspects(table, options)
        if table.by_opinion is not None:
            table.by_opinion, table.header = True, [*table.header, *OPINION_COLUMNS]
        rows = list(_rows(table, options, counts, only_categories=needs == {"category"}))

    renamed = {str(old): str(new) for old, new in (options.labels or {}).items()}
    spellings = Counter(str(o.polarity) for _, _, o, _ in rows if o and o.polarity)
    names = name_labels(spellings, {**table.label_names, **renamed}, labels)
    for number, _, opinion, _ in rows:
        if (
            labels
            and opinion
            and opinion.polarity
            and names[opinion.polarity] not in (*labels, CONFLICT)
        ):
            raise unknown_label(
                table.place(number), opinion.polarity, f"the labels are {', '.join(labels)}"
            )
    usable = {spelling: name for spelling, name in names.items() if name != CONFLICT}
    found = [opinion for _, _, opinion, _ in rows if opinion]
    counts["opinions without a usable label"] = sum(o.polarity not in usable for o in found)
    parts = {p for p in ("aspect", "opinion", "category") if any(getattr(o, p) for o in found)}
    categories = _spellings(Counter(o.category for o in found if o.category))
    _check(table, needs - parts, {*usable.values()}, {*categories.values()})

    annotates = frozenset(parts | {"offsets" for *_, placed in rows if placed})
    documents = []
    for (_, text), own in groupby(rows, lambda row: row[:2]):
        if words_key(text) in excluded:
            counts["texts left out by data.exclude"] += 1
            continue
        opinions = (
            o._replace(
                polarity=usable.get(o.polarity or ""), category=categories.get(o.category or "")
            )
            for _, _, o, _ in own
            if o
        )
        documents.append(Document(text, tuple(opinions), annotates))
    listed = ", ".join(sorted({*usable.values()}))
    summary = table.summary(f"labels {listed}", unread=counts[_ABSENT])
    # A table has a row for each opinion, so a text's rows need not be neighbours.
    documents = documents if table.by_opinion else merged(documents)
    return LabelledFile(documents, counts + table.counts, summary=summary)


def _check(table: Table, lacking: Set[str], labels: Set[str], categories: Set[str]) -> None:
    if lacking:
        raise AspectumError(
            f"{table.path} annotates no {' and no '.join(sorted(lacking))}, which this task needs. "
            f"In a table, name the column with data.columns.{min(lacking)}=NAME or --column."
        )
    if not labels:
        raise AspectumError(f"{table.path} has no labelled rows.")
    for kind, found, limit in (
        ("labels", labels, MAX_LABELS),
        ("categories", categories, MAX_CATEGORIES),
    ):
        if len(found) > limit:
            raise AspectumError(f"{table.path} has {len(found):,} {kind}; the limit is {limit:,}.")


@lru_cache(maxsize=4096)
def category_key(name: str) -> str:
    """The same for FOOD#QUALITY and `food quality`."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold())) or name


def _spellings(counts: Counter[str]) -> dict[str, str]:
    """Each category under its most frequent spelling."""
    usual = {category_key(name): name for name, _ in reversed(counts.most_common())}
    return {name: usual[category_key(name)] for name in counts}


def _rows(
    table: Table, options: ReadOptions, counts: Counter[str], *, only_categories: bool
) -> Iterator[tuple[int, str, Opinion | None, bool]]:
    """Each row's number, text and opinion, and whether it gives offsets."""
    parser, columns = (
        RowParser(table, options, aspects=False),
        {r: table.column(r, options) for r in _ROLES},
    )
    table.required_column("label", options)
    if only_categories and columns["category"] is None:  # they are often called aspects
        columns["category"], columns["aspect"] = columns["aspect"], None
    text_column, above = table.required_column("text", options), ""
    for count, (number, cells) in enumerate(table.rows):
        if count >= MAX_LABELLED_ROWS:
            raise AspectumError(f"{table.path} has more than {MAX_LABELLED_ROWS:,} rows.")
        try:
            if not table.by_opinion and text_column < len(cells):  # it has been in a spreadsheet
                cells = [_ESCAPE.sub("", cell) for cell in cells]
                if not parser.text(cells).strip():  # the text stands once, above
                    cells[text_column] = above
            text = above = parser.parse(cells).text
            cell = {r: "" if i is None else cells[i].strip() for r, i in columns.items()}
            cell = {r: "" if c in ("NULL", "null") else c for r, c in cell.items()}
            aspects = _places(text, cell["aspect"], cell["start"])
            opinions = _places(text, cell["opinion"], cell["opinion_start"])
            if [NOWHERE] in (aspects, opinions):
                absent = cell["aspect" if aspects == [NOWHERE] else "opinion"]
                if not table.by_opinion:  # in a published format, it is there to stay
                    raise RowError(
                        f"{absent[:80]!r} is not in the text; leave an implicit one empty"
                    )
                counts[_ABSENT] += 1
        except RowError as error:
            raise AspectumError(f"{table.place(number)}: {error}.") from error
        if aspects and opinions:
            aspect, opinion = min(product(aspects, opinions), key=_gap)
            aspects, opinions = [aspect], [opinion]
        label = None if cell["label"].lower() in ("", *MISSING) else cell["label"]
        found = Opinion(
            label, tuple(aspects[:1]), next(iter(opinions), None), cell["category"] or None
        )
        yield (
            number,
            text,
            found if any(found) else None,
            bool(cell["start"] or cell["opinion_start"]),
        )


def _places(text: str, words: str, start: str) -> list[Span]:
    """Where the words may stand: at the given offset, or else at any occurrence."""
    if not words:
        return []
    try:
        first = int(float(start.split()[0].replace(",", "."))) if start else None
    except (ValueError, OverflowError) as error:
        raise RowError(f"the offset {start[:40]!r} is not a whole number") from error
    if first is not None and first >= 0 and text.startswith(words, first):
        return [(first, first + len(words))]
    if first is None and (found := find_aspect(text, words)):
        return [*found[:_OCCURRENCES]]
    return [nearest_aspect(text, words, first or 0) or NOWHERE]


def _gap(pair: tuple[Span, Span]) -> tuple[bool, int]:
    """Spans that overlap come last: in "good food, food", each is meant to be words of its own."""
    (a, b), (c, d) = pair
    gap = max(c - b, a - d)
    return gap < 0, gap
