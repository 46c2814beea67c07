"""Training data from other sources, without any sentence that a model is evaluated on."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from aspectum.data.labelled import LabelledFile
from aspectum.data.named import NAMES, OPINION_SETS, PUBLISHED, named_files
from aspectum.data.readers import open_table
from aspectum.data.rows import RowError, RowParser
from aspectum.data.table import ReadOptions, matching_columns
from aspectum.errors import AspectumError
from aspectum.limits import MAX_LABELLED_ROWS
from aspectum.records import Document, Example, documents_of, words_key
from aspectum.text.sentences import PlainText

REMOVED = "examples left out because their sentence is evaluated on"


def source_path(source: str) -> Path:
    """The training file of a named set, or a path."""
    return (
        named_files(source, ("train",))["train"] if source in NAMES else Path(source).expanduser()
    )


def evaluated_texts(held: Iterable[Document], names: Set[str] = frozenset()) -> set[str]:
    """Keys of the run's own dev and test texts, and of the published ones if a named set is used.

    The many sets of triplets and quads count only if one of them is used.
    """
    keys = {words_key(each.text) for each in held}
    for name in PUBLISHED if names & PUBLISHED.keys() else ():
        if name not in OPINION_SETS or names & OPINION_SETS.keys():
            for path in named_files(name, ("dev", "test")).values():
                keys |= _published_keys(path)
    return keys


@cache
def _published_keys(path: Path) -> set[str]:
    with open_table(path, ReadOptions()) as table:
        column = table.required_column("text", ReadOptions())
        texts = {cells[column] for _, cells in table.rows}
    return {*map(words_key, texts.union(table.bare_texts))}


def excluded_texts(path: Path, options: ReadOptions) -> set[str]:
    with open_table(path, ReadOptions(options.encoding)) as table:
        named = matching_columns(table.header, "text", options)
        column = named[0] if named else table.required_column("text", ReadOptions())
        texts = ("".join(cells[column : column + 1]) for _, cells in table.rows)
        return {words_key(PlainText(text).text) for text in texts if text.strip()}


def read_extra(read: LabelledFile, evaluated: set[str]) -> tuple[list[Document], Counter[str], str]:
    """A text without any opinion only tells something where a file is known to mark them all."""
    documents = [d for d in read.documents if d.annotates or any(o.polarity for o in d.opinions)]
    return *_without(evaluated, documents, read.counts), read.summary


def read_unlabelled(
    path: Path, options: ReadOptions, evaluated: set[str]
) -> tuple[list[Document], Counter[str], str]:
    """The file's aspects if it marks any, and else its sentences. Labels are not read."""
    examples, unread = [], "unreadable rows left out"
    options = replace(options, columns={**options.columns, "label": None, "rating": None})
    with open_table(path, options) as table:
        parser = RowParser(table, options, aspects=table.column("aspect", options) is not None)
        for _, cells in table.rows:
            try:
                example = parser.parse(cells)
            except RowError:
                parser.counts[unread] += 1
                continue
            if example.spans:
                examples.append(example)
            else:
                plain = PlainText(example.text)
                examples += [Example(plain.text[start:end]) for start, end in plain.sentences()]
            if len(examples) > MAX_LABELLED_ROWS:
                raise AspectumError(f"{path} has more than {MAX_LABELLED_ROWS:,} sentences.")
    return *_without(evaluated, documents_of(examples), parser.counts), table.summary(
        unread=parser.counts[unread]
    )


def without_texts_of(held: Sequence[Document], documents: list[Document]) -> list[Document]:
    return documents and _without(evaluated_texts(held), documents, Counter())[0]


def _without(
    evaluated: set[str], documents: list[Document], counts: Counter[str]
) -> tuple[list[Document], Counter[str]]:
    kept = [each for each in documents if words_key(each.text) not in evaluated]
    return kept, counts + Counter({REMOVED: size_of(documents) - size_of(kept)})


def size_of(documents: Iterable[Document]) -> int:
    """In examples. A text without an opinion is one."""
    return sum(len(each.opinions) or 1 for each in documents)
