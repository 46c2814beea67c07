"""Dependency parses by spaCy, of our own tokens. Each text is parsed once, and then cached."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from aspectum.errors import AspectumError
from aspectum.files import cache_folder, digest
from aspectum.text.located import Located

# spaCy imports a parser by its name, so a saved model may give no other.
ParserName = Literal["en_core_web_sm", "en_core_web_md", "en_core_web_lg"]


def parents(parser: ParserName, texts: Sequence[str], located: Located) -> np.ndarray:
    """How many places after each token its head stands: below 0 before it, and 0 for a root."""
    spans = [*zip(located.starts.tolist(), located.ends.tolist(), strict=True)]
    rows = [
        [text[start:end].encode(errors="replace").decode() for start, end in spans[first:last]]
        for text, (first, last) in zip(texts, pairwise(located.bounds.tolist()), strict=True)
    ]
    name = parser, _installed_version(parser)
    keys = [digest([name, row]) for row in rows]
    cache_folder().mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache_folder() / "parses.sqlite", timeout=60)) as known, known:
        known.execute("CREATE TABLE IF NOT EXISTS parses (key TEXT PRIMARY KEY, parents BLOB)")
        found = dict(
            pair
            for key in set(keys)
            for pair in known.execute("SELECT * FROM parses WHERE key = ?", [key])
        )
        if new := {key: row for key, row in zip(keys, rows, strict=True) if key not in found}:
            parsed = dict(zip(new, _parse(parser, [*new.values()]), strict=True))
            known.executemany("INSERT OR IGNORE INTO parses VALUES (?, ?)", parsed.items())
            found |= parsed
    return np.frombuffer(b"".join(found[key] for key in keys), "<i4")


def _installed_version(parser: str) -> str:
    try:
        return version("spacy") + version(parser)
    except PackageNotFoundError as error:
        raise AspectumError(
            "This model needs a parser. In Aspectum's clone, run: "
            f"pip install '.[parser]' && python -m spacy download {parser}"
        ) from error


@cache
def _pipeline(parser: str) -> Any:
    import spacy

    return spacy.load(parser, exclude=["tagger", "attribute_ruler", "lemmatizer", "ner"])


def _parse(parser: str, rows: list[list[str]]) -> list[bytes]:
    from spacy.tokens import Doc

    pipeline = _pipeline(parser)
    documents = pipeline.pipe(Doc(pipeline.vocab, words) for words in rows)
    return [np.array([t.head.i - t.i for t in each], "<i4").tobytes() for each in documents]
