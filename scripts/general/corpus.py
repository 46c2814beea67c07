"""The files that the general model's teacher and student learn from."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from random import Random

import polars as pl
from patterns import Patterns

from aspectum.data.edits import joined, rewritten
from aspectum.data.extra import EvaluatedTexts, evaluated_texts, excluded_texts
from aspectum.data.named import OPINION_SETS, PUBLISHED, named_files
from aspectum.data.opinions import read_opinions
from aspectum.data.table import ReadOptions
from aspectum.data.writing import opinion_header, opinion_rows
from aspectum.files import atomic_file
from aspectum.records import Document, Example, words_key

SOURCE_DOMAINS = [f"dmaste_{name}" for name in ("beauty", "electronics", "fashion", "home")]
OTHER_DOMAINS = [f"dmaste_{name}" for name in ("book", "grocery", "pet", "toy")]
# These stand for a user's own reviews.
_KEPT_OUT = ("amazon_baby/*.csv", "finefoods/*.csv", "flipkart/*.seg")
_PASSAGE_WORDS = 40  # about as many as in one of DMASTE's reviews
_NOUNS = 1500  # the commonest aspects
_BEHAVIOUR = Path(__file__).parents[2] / "tests/cases/opinions/behaviour.csv"
_SPLIT_TOKEN = re.compile(r" (?=[.,!?;:)%]|'(?:t|s|m|ve|re|ll|d)\b|n't\b)|(?<=[($]) ")


def documents(names: Iterable[str], split: str) -> list[Document]:
    paths = chain.from_iterable(named_files(name, (split,)).values() for name in names)
    return [each for path in paths for each in read(path)]


def made_by(*makers: str) -> list[str]:
    return [name for name in OPINION_SETS if name.startswith(makers)]


def held_out(data: Path) -> EvaluatedTexts:
    """The dev and test texts of every named set, and all of the sets that stand for a user."""
    texts = excluded_texts(_BEHAVIOUR, ReadOptions())
    for path in chain.from_iterable(data.glob(pattern) for pattern in _KEPT_OUT):
        texts |= excluded_texts(path, ReadOptions())
    for path in data.glob("mabsa/*/en/*.txt"):
        texts |= {line.partition("####")[0] for line in path.read_text("utf-8").splitlines()}
    return evaluated_texts([*map(Document, texts)], PUBLISHED.keys())


def as_typed(document: Document) -> Document:
    """Most sets put spaces between all tokens, as no writer does."""
    return rewritten(document, _SPLIT_TOKEN, lambda _: "")


def passages(sentences: Sequence[Document], random: Random) -> Iterator[Document]:
    """Neighbours joined, so that a text's length does not tell which set it is from."""
    waiting, wanted = list[Document](), _PASSAGE_WORDS
    for each in sentences:
        waiting.append(each)
        if sum(len(own.text.split()) for own in waiting) >= wanted:
            yield joined(waiting)
            waiting, wanted = [], random.randint(1, 2 * _PASSAGE_WORDS)
    if waiting:
        yield joined(waiting)


def labelled_sets(held: EvaluatedTexts, random: Random) -> dict[str, list[Document]]:
    """By convention. The first is the one that the model is to follow."""

    def training(*names: str) -> list[Document]:
        different = {words_key(each.text): each for each in documents(names, "train")}
        kept = held.without([*different.values()])
        plain = [
            d._replace(opinions=tuple(o._replace(category=None) for o in d.opinions)) for d in kept
        ]
        return [as_typed(each) if random.random() < 0.5 else each for each in plain]

    def shuffled(own: list[Document]) -> list[Document]:
        return random.sample(own, len(own))

    semeval = [each for each in training("restaurant", "laptop") if each.opinions]
    sentences = {
        "semeval": shuffled(semeval) + shuffled(semeval),  # twice: named aspects are judged so
        "mams": training("mams"),
        "aste": training(*made_by("aste")),
        "memd": training(*made_by("memd", "acos")),
        "oats": [each for each in training(*made_by("oats")) if each.opinions],
    }
    own = training(*SOURCE_DOMAINS) + written(2000, held, random)
    return {"dmaste": own} | {name: [*passages(each, random)] for name, each in sentences.items()}


def written(count: int, held: EvaluatedTexts, random: Random) -> list[Document]:
    patterns = Patterns(random)
    return [*passages(held.without([patterns.sentence() for _ in range(count)]), random)]


def written_lessons(
    count: int, taught: Sequence[Document], held: EvaluatedTexts, random: Random
) -> list[Document]:
    """About the things that real reviews speak of: alone, or beside a real sentence or two."""
    aspects = Counter(d.text[slice(*o.aspect[0])] for d in taught for o in d.opinions if o.aspect)
    nouns = [name for name, _ in aspects.most_common(_NOUNS) if name.isalpha() and name.islower()]
    patterns, short = Patterns(random, nouns), [each for each in taught if len(each.text) < 100]
    return [
        joined(random.sample([each, random.choice(short)], 2)) if random.random() < 0.3 else each
        for each in held.without([patterns.sentence() for _ in range(count)])
    ]


def write(path: Path, own: Sequence[Document]) -> None:
    found = [opinion for each in own for opinion in each.opinions]
    header = opinion_header({p for p in ("aspect", "opinion") if any(getattr(o, p) for o in found)})
    with atomic_file(path) as draft:
        pl.DataFrame([*opinion_rows(own, header)], header, orient="row").write_parquet(draft)


def read(path: Path) -> list[Document]:
    return read_opinions(path, ReadOptions()).documents


def texts(path: Path) -> list[str]:
    return pl.read_parquet(path)["text"].to_list()


def terms(path: Path) -> list[Example]:
    """Of a file without labels. One of texts alone has none."""
    if "aspect" not in (table := pl.read_parquet(path)):
        return []
    return [
        Example(text, tuple((int(each), int(each) + len(aspect)) for each in starts.split()))
        for text, aspect, starts in table["text", "aspect", "start"].rows()
    ]
