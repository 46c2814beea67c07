"""Training data from other sources, without any sentence that a model is evaluated on."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import cache, cached_property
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
from aspectum.text.sentences import TELLING, PlainText, sentences_of

REMOVED = "examples left out because their sentence is evaluated on"


def source_path(source: str) -> Path:
    """The training file of a named set, or a path."""
    return (
        named_files(source, ("train",))["train"] if source in NAMES else Path(source).expanduser()
    )


class EvaluatedTexts:
    """Finds these texts in others: whole, or a long sentence of one inside a longer text."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = set(texts)

    @cached_property
    def _keys(self) -> tuple[set[str], list[str]]:
        sentences = {words_key(each) for text in self.texts for each in sentences_of(text)}
        return {*map(words_key, self.texts)}, [key for key in sentences if len(key) >= TELLING]

    def without(self, documents: Sequence[Document]) -> list[Document]:
        import polars as pl

        whole, sentences = self._keys
        keys = [words_key(each.text) for each in documents]
        inside = pl.Series(keys, dtype=pl.String).str.contains_any(sentences)
        found = zip(documents, keys, inside, strict=True)
        return [each for each, key, holds in found if not holds and key not in whole]


def evaluated_texts(held: Iterable[Document], names: Set[str] = frozenset()) -> EvaluatedTexts:
    """The run's own dev and test texts, and the published ones if a named set is used.

    The many sets of triplets and quads count only if one of them is used.
    """
    texts = {each.text for each in held}
    for name in PUBLISHED if names & PUBLISHED.keys() else ():
        if name not in OPINION_SETS or names & OPINION_SETS.keys():
            for path in named_files(name, ("dev", "test")).values():
                texts |= _published_texts(path)
    return EvaluatedTexts(texts)


@cache
def _published_texts(path: Path) -> set[str]:
    with open_table(path, ReadOptions()) as table:
        column = table.required_column("text", ReadOptions())
        texts = {cells[column] for _, cells in table.rows}
    return texts.union(table.bare_texts)


def excluded_texts(path: Path, options: ReadOptions) -> set[str]:
    with open_table(path, ReadOptions(options.encoding)) as table:
        named = matching_columns(table.header, "text", options)
        column = named[0] if named else table.required_column("text", ReadOptions())
        texts = ("".join(cells[column : column + 1]) for _, cells in table.rows)
        return {PlainText(text).text for text in texts if text.strip()}


def read_extra(
    read: LabelledFile, evaluated: EvaluatedTexts
) -> tuple[list[Document], Counter[str], str]:
    """A text without any opinion only tells something where a file is known to mark them all."""
    documents = [d for d in read.documents if d.annotates or any(o.polarity for o in d.opinions)]
    return *_without(evaluated, documents, read.counts), read.summary


def read_unlabelled(
    path: Path, options: ReadOptions, evaluated: EvaluatedTexts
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
                examples += map(Example, sentences_of(example.text))
            if len(examples) > MAX_LABELLED_ROWS:
                raise AspectumError(f"{path} has more than {MAX_LABELLED_ROWS:,} sentences.")
    return *_without(evaluated, documents_of(examples), parser.counts), table.summary(
        unread=parser.counts[unread]
    )


def without_texts_of(held: Sequence[Document], documents: list[Document]) -> list[Document]:
    return documents and evaluated_texts(held).without(documents)


def _without(
    evaluated: EvaluatedTexts, documents: list[Document], counts: Counter[str]
) -> tuple[list[Document], Counter[str]]:
    kept = evaluated.without(documents)
    return kept, counts + Counter({REMOVED: size_of(documents) - size_of(kept)})


def size_of(documents: Iterable[Document]) -> int:
    """In examples. A text without an opinion is one."""
    return sum(len(each.opinions) or 1 for each in documents)
