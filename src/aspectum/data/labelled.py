"""Reading a whole labelled file, for training or evaluation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from aspectum.data.frames import Frame
from aspectum.data.labels import (
    CONFLICT,
    POLARITIES,
    SIGNED_POLARITIES,
    STARS,
    label_key,
    name_labels,
    rating_label,
    training_scale,
)
from aspectum.data.listed import with_listed_aspects
from aspectum.data.ratings import Scale
from aspectum.data.readers import open_table
from aspectum.data.rows import EmptyTextError, NoAspectError, RowError, RowParser
from aspectum.data.table import (
    ReadOptions,
    Row,
    Table,
    matching_columns,
    missing_column,
    plain_name,
)
from aspectum.errors import AspectumError
from aspectum.limits import MAX_LABELLED_ROWS, MAX_LABELS
from aspectum.records import Document, Example, documents_of, examples_of, words_key
from aspectum.text.sentences import PlainText

MISSING = ("n/a", "#n/a", "na", "nan", "null")
_UNLABELLED = "rows without a label left out"
_RARE = 0.01  # of the rows
_TYPO_FROM = 5  # with this many rows a label on average, a label used once is a slip


@dataclass
class LabelledFile:
    # Those with a usable label come first. The others, such as texts without an aspect, still
    # tell a tagger where the terms are.
    documents: list[Document]
    counts: Counter[str]  # rows left out or repaired, by reason
    ids: list[str] = field(default_factory=list)  # of the examples, if the file has any
    summary: str = ""  # of how the file was understood

    @property
    def examples(self) -> list[Example]:
        return examples_of(self.documents)


def read_labelled(
    path: Path | Frame,
    options: ReadOptions,
    *,
    aspects: bool | None,
    labels: Sequence[str] = (),
    excluded: Set[str] = frozenset(),
) -> LabelledFile:
    """Read a file's examples.

    With `aspects=None` they have aspects if the file does. `labels` are the only ones allowed;
    without them the file is a training file and brings its own. Rows whose text has a
    `words_key` in `excluded` are left out.
    """
    with open_table(path, options) as table:
        if aspects is not False:
            table = with_listed_aspects(table, options)
        if aspects is None:
            aspects = table.column("aspect", options) is not None
        elif aspects and table.column("aspect", options) is None:
            error = missing_column(table.path, table.header, "aspect", "aspect")
            raise AspectumError(f"The model judges aspects, but {error}")
        parser = RowParser(table, options, aspects=aspects)
        column, is_rating = _label_column(table, options)
        scale = training_scale(table.sample(column), options.rating_scale) if is_rating else None
        if excluded:
            table.rows = _without(excluded, table.rows, parser)
        rows, ids, unjudged = _labelled_rows(table, parser, options, column, scale)

    renamed = {str(old): str(new) for old, new in (options.labels or {}).items()}
    spellings = Counter(label for _, _, label in rows)
    # A file that numbers its labels 0, 1, 2 does not mean what the format means by 0 and 1.
    conventional = spellings["2"] < 2 and not table.label_names.keys() & {*labels}
    names = name_labels(
        spellings, {**table.label_names, **renamed} if conventional else renamed, labels
    )
    if not (renamed or table.label_names) and "label" in table.chosen:
        _check_numbers(table, [(number, label) for number, _, label in rows], names, labels)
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
    read = LabelledFile([], parser.counts + table.counts)
    examples = []
    listed = ", ".join(f"{label} ({size:,})" for label, size in sorted(sizes.items()))
    read.summary = table.summary(
        f"ratings from {scale}" if scale else "",
        f"labels {listed}",
        unread=parser.counts[_UNLABELLED],
    )
    for index, (number, example, spelling) in enumerate(rows):
        label = names[spelling]
        if label == CONFLICT:
            unjudged.append(example)
            continue
        if labels and label not in labels:
            raise unknown_label(table.place(number), spelling, _both_sets(sizes, labels))
        if sizes[label] == 1 and label not in usual and suspicious:
            raise unknown_label(table.place(number), spelling, "no other row has it")
        examples.append(Example(example.text, example.spans, label))
        read.ids += ids[index : index + 1]
    read.documents = documents_of(examples) + documents_of(unjudged)
    return read


def _without(excluded: Set[str], rows: Iterator[Row], parser: RowParser) -> Iterator[Row]:
    for number, cells in rows:
        if words_key(PlainText(parser.text(cells)).text) in excluded:
            parser.counts["rows left out by data.exclude"] += 1
        else:
            yield number, cells


def _labelled_rows(
    table: Table, parser: RowParser, options: ReadOptions, column: int, scale: Scale | None
) -> tuple[list[tuple[int, Example, str]], list[str], list[Example]]:
    """Each row's number, example and label as the file spells it; their ids; the other examples."""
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
            if cells[column].strip().lower() not in ("", *MISSING):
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
            hint = " If the aspects are categories, use task=categories." * (
                "not in the text" in str(error)
            )
            raise AspectumError(f"{table.place(number)}: {error}.{hint}") from error
        label: str | None = cells[column].strip()
        if not label or label.lower() in MISSING:
            parser.counts[_UNLABELLED] += 1
            unjudged += [example] * parser.has_aspects
            continue
        if scale:
            try:
                label = rating_label(label, options.ratings, scale)
            except ValueError as error:
                raise AspectumError(f"{table.place(number)}: {error}.") from error
        if label is None:
            parser.counts["three-star reviews left out"] += 1
        else:
            rows.append((number, example, label))
            if id_column is not None:
                ids.append(cells[id_column])
    return rows, ids, unjudged + [Example(text) for text in table.bare_texts]


def _label_column(table: Table, options: ReadOptions) -> tuple[int, bool]:
    """Its index, and whether it holds ratings."""
    label = None if any(options.named("rating")) else table.column("label", options)
    if label is None:
        rating = table.column("rating", options)
        return (
            (table.required_column("label", options), False) if rating is None else (rating, True)
        )
    ratings = matching_columns(table.header, "rating", options)
    if ratings and plain_name(table.header[label]) == "class" and not options.named("label"):
        known = {*POLARITIES, CONFLICT, *SIGNED_POLARITIES, *MISSING}
        if not known.issuperset(map(label_key, table.sample(label))):  # it may be an airline's
            fix = "Say which: --column label=NAME or rating=NAME, or data.columns. in training."
            raise table.ambiguous("label", [label, *ratings], fix)
    return label, False


def _check_numbers(
    table: Table, rows: list[tuple[int, str]], names: dict[str, str], labels: Sequence[str]
) -> None:
    """What a number means depends on which others there are, so those must leave no doubt."""
    keys = {spelling: label_key(spelling) for spelling in names}
    minus = [row for row in rows if keys[row[1]] == "-1"]
    rare = 0 < len(minus) <= max(1, _RARE * len(rows)) and len(rows) >= _TYPO_FROM * len(names)
    if rare and "0" in keys.values() and names[minus[0][1]] == "negative":
        why = "hardly another row has it, and it would make every 0 neutral"
        raise unknown_label(table.place(minus[0][0]), minus[0][1], why)
    found = {*names.values()}
    if labels and all(map(str.isdecimal, labels)) and len(found) > 1 and found < {*labels}:
        ends = {min(labels, key=int), max(labels, key=int)}
        if not ends <= found:
            raise AspectumError(
                f"{table.path}: {_both_sets(found, labels)}, so a number may not mean the same in "
                "both. Say what they mean, as in --label 1=2 or --label 1=1, or with data.labels."
            )


def _both_sets(found: Iterable[str], labels: Sequence[str]) -> str:
    return f"the file has {', '.join(sorted(found))}, but the labels are {', '.join(labels)}"


def unknown_label(place: str, spelling: str, why: str) -> AspectumError:
    return AspectumError(
        f"{place}: unknown label {spelling[:40]!r}; {why}. Correct it, or say what it means: "
        "--label OLD=NEW, or 'data.labels={OLD:NEW}' in training."
    )
