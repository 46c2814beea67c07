"""Reading a whole labelled file, for training or evaluation."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from aspectum.data.labels import CONFLICT, POLARITIES, STARS, name_labels, rating_label
from aspectum.data.readers import open_table
from aspectum.data.rows import EmptyTextError, NoAspectError, RowError, RowParser
from aspectum.data.table import ReadOptions, Row, Table, matching_columns, missing_column
from aspectum.errors import AspectumError
from aspectum.example import Example, words_key
from aspectum.limits import MAX_LABELLED_ROWS, MAX_LABELS
from aspectum.text.sentences import PlainText

_MISSING = ("n/a", "#n/a", "na", "nan", "null")
_TYPO_FROM = 5  # with this many rows a label on average, a label used once is a slip


@dataclass
class Labelled:
    examples: list[Example]
    counts: Counter[str]  # rows left out or repaired, by reason
    ids: list[str] = field(default_factory=list)  # of the examples, if the file has any
    # What only a tagger learns from: aspects without a usable label, and texts without an aspect.
    unjudged: list[Example] = field(default_factory=list)

    @property
    def texts(self) -> list[str]:
        return list(dict.fromkeys(each.text for each in (*self.examples, *self.unjudged)))


def read_labelled(
    path: Path,
    options: ReadOptions,
    *,
    aspects: bool | None,
    labels: Sequence[str] = (),
    excluded: Set[str] = frozenset(),
) -> Labelled:
    """Read a file's examples.

    With `aspects=None` they have aspects if the file does. `labels` are the only ones allowed;
    without them the file is a training file and brings its own. Rows whose text has a
    `words_key` in `excluded` are left out.
    """
    with open_table(path, options) as table:
        if aspects is None:
            aspects = table.column("aspect", options) is not None
        elif aspects and table.column("aspect", options) is None:
            error = missing_column(path, table.header, "aspect", options)
            raise AspectumError(f"The model judges aspects, but {error}")
        parser = RowParser(table, options, aspects=aspects)
        if excluded:
            table.rows = _without(
                excluded, table.rows, table.required_column("text", options), parser
            )
        rows, ids, unjudged = _labelled_rows(table, parser, options)

    renamed = {str(old): str(new) for old, new in (options.labels or {}).items()}
    spellings = Counter(label for _, _, label in rows)
    # A file that numbers its labels 0, 1, 2 does not mean what the format means by 0 and 1.
    conventional = spellings["2"] < 2 and not table.label_names.keys() & {*labels}
    names = name_labels(
        spellings, {**table.label_names, **renamed} if conventional else renamed, labels
    )
    sizes = Counter(names[label] for _, _, label in rows)
    parser.counts["conflict labels left out"] = sizes.pop(CONFLICT, 0)
    if not sizes:
        raise AspectumError(f"{path} has no labelled rows.")
    if len(sizes) > MAX_LABELS:
        raise AspectumError(
            f"{path} has {len(sizes):,} different labels and the limit is {MAX_LABELS}. "
            "Is the label column the right one?"
        )

    usual = labels or (*POLARITIES, *(STARS if options.ratings == "stars" else ()))
    suspicious = len(sizes.keys() & {*usual}) > 1 or len(rows) >= _TYPO_FROM * len(sizes)
    read = Labelled([], parser.counts + table.counts, unjudged=unjudged)
    for index, (number, example, spelling) in enumerate(rows):
        label = names[spelling]
        if label == CONFLICT:
            read.unjudged.append(example)
            continue
        if labels and label not in labels:
            raise _unknown(table.place(number), spelling, f"the labels are {', '.join(labels)}")
        if sizes[label] == 1 and label not in usual and suspicious:
            raise _unknown(table.place(number), spelling, "no other row has it")
        read.examples.append(Example(example.text, example.spans, label))
        read.ids += ids[index : index + 1]
    return read


def _without(
    excluded: Set[str], rows: Iterator[Row], column: int, parser: RowParser
) -> Iterator[Row]:
    for number, cells in rows:
        if column < len(cells) and words_key(PlainText(cells[column]).text) in excluded:
            parser.counts["rows left out by data.exclude"] += 1
        else:
            yield number, cells


def _labelled_rows(
    table: Table, parser: RowParser, options: ReadOptions
) -> tuple[list[tuple[int, Example, str]], list[str], list[Example]]:
    """Each row's number, example and label as the file spells it; their ids; the other examples."""
    named_rating = options.columns.get("rating")
    label_column = None if named_rating else table.column("label", options)
    column = table.column("rating", options) if label_column is None else label_column
    if column is None:
        column = table.required_column("label", options)

    rows: list[tuple[int, Example, str]] = []
    ids: list[str] = []
    unjudged: list[Example] = []
    id_column = next(iter(matching_columns(table.header, "id", options)), None)
    for number, cells in table.rows:
        if len(rows) + len(unjudged) >= MAX_LABELLED_ROWS:
            raise AspectumError(f"{table.path} has more than {MAX_LABELLED_ROWS:,} rows.")
        try:
            example = parser.parse(cells)
        except NoAspectError as error:
            if cells[column].strip().lower() not in ("", *_MISSING):
                raise AspectumError(f"{table.place(number)}: {error}.") from error
            parser.counts["texts without an aspect"] += 1
            unjudged.append(Example(error.text))
            continue
        except EmptyTextError as error:
            if parser.has_aspects:
                raise AspectumError(f"{table.place(number)}: {error}.") from error
            parser.counts["ratings without a text left out"] += 1
            continue
        except RowError as error:
            raise AspectumError(f"{table.place(number)}: {error}.") from error
        label: str | None = cells[column].strip()
        if not label or label.lower() in _MISSING:
            parser.counts["rows without a label left out"] += 1
            unjudged += [example] * parser.has_aspects
            continue
        if label_column is None:
            try:
                label = rating_label(label, options.ratings)
            except ValueError as error:
                raise AspectumError(f"{table.place(number)}: {error}.") from error
        if label is None:
            parser.counts["three-star reviews left out"] += 1
        else:
            rows.append((number, example, label))
            if id_column is not None:
                ids.append(cells[id_column])
    return rows, ids, unjudged + [Example(text) for text in table.bare_texts]


def _unknown(place: str, spelling: str, why: str) -> AspectumError:
    return AspectumError(
        f"{place}: unknown label {spelling[:40]!r}; {why}. Correct it, or say what it means: "
        "--label OLD=NEW, or 'data.labels={OLD:NEW}' in training."
    )
