"""The student's word vectors, and its texts made as careless as real ones."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations_with_replacement
from pathlib import Path
from random import Random

from corpus import as_typed
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from aspectum.data.edits import rewritten
from aspectum.evaluation.matching import matches
from aspectum.files import draft_folder
from aspectum.records import Document, Opinion
from aspectum.tasks import TRIPLETS
from aspectum.tasks.finding import Found
from aspectum.text.encoding import Numberer
from aspectum.text.tokens import Tokenizer
from aspectum.vectors.table import WordVectors, write_vectors

_WORDS, _DIM = 64_000, 128
_STEP = 0.025  # a byte then holds up to 3.2, which hardly a number passes
_BARS = (0.05, 0.07, 0.1, 0.14, 0.18, 0.22, 0.3, 0.4)  # of the teacher's confidence
_STOPS = re.compile(r" ?[.,!;]+(?= |$)")
_APOSTROPHE = re.compile(r"(?<=n)['’](?=t\b)")
_WORD = re.compile(r"[A-Za-z]{3,}(?![\w'’])")


def write_small_vectors(glove: WordVectors, texts: Iterable[str], folder: Path) -> None:
    """The words that reviews use more than once, the commonest first, and then GloVe's own."""
    numbers: dict[str, int] = {}
    numberer = Numberer(Tokenizer(), lambda word: numbers.setdefault(word, len(numbers)))
    counts, names = Counter(numberer.texts(texts).values.tolist()), list(numbers)
    used = [names[n] for n, count in counts.most_common() if count > 1]
    listed = [*(w for w in used if glove.row(w) is not None), *filter(str.isalpha, glove.words())]
    words = list(dict.fromkeys(listed))[:_WORDS]
    vectors = PCA(_DIM, svd_solver="covariance_eigh").fit_transform(glove.lookup(words))
    with draft_folder(folder) as draft:
        write_vectors([(words, vectors)], draft, _STEP)
        draft.rename(folder)


def lesson(text: str, found: Sequence[Found], likely: float, sure: float) -> Document:
    """The teacher's sure opinions, and its best for each other aspect that is likely enough.

    Where an opinion's words end is often in doubt, which lowers every triplet of a sure aspect.
    """
    kept: list[Opinion] = []
    for opinion, confidence, _ in sorted(found, key=lambda each: -each.confidence):
        new = opinion.aspect and all(opinion.aspect != each.aspect for each in kept)
        if opinion.opinion and confidence > (likely if new else sure):
            if new:  # then it is not also said of nothing
                kept = [k for k in kept if k.aspect or k.opinion != opinion.opinion]
            if opinion.aspect or all(k.opinion != opinion.opinion for k in kept):
                kept.append(opinion)
    return Document(text, tuple(kept))


def best_bars(dev: Sequence[Document], answers: Sequence[list[Found]]) -> tuple[float, float]:
    """The `likely` and `sure` that make the best lessons, by triplets and terms together."""
    true = [TRIPLETS.items(each.opinions, each) for each in dev]

    def scores(bars: tuple[float, float]) -> tuple[float, float]:
        lessons = (lesson(d.text, own, *bars) for d, own in zip(dev, answers, strict=True))
        found = [TRIPLETS.items(own.opinions, d) for own, d in zip(lessons, dev, strict=True)]
        return matches(found, true).f1, TRIPLETS.breakdown(found, true)[1]["aspect and polarity"].f1

    best = max(combinations_with_replacement(_BARS, 2), key=lambda bars: sum(scores(bars)))
    print(
        "The teacher on dev, with bars {}: triplets {:.1%}, terms {:.1%}".format(
            best, *scores(best)
        )
    )
    return best


def careless(document: Document, random: Random) -> Document:
    """Now and then without its stops, or without the apostrophe of "don't"."""
    if random.random() < 0.5:
        document = as_typed(document)
    for pattern, share in ((_STOPS, 0.08), (_APOSTROPHE, 0.15)):
        if random.random() < share:
            document = rewritten(document, pattern, lambda _: "")
    return document


def words_of_opinions(documents: Sequence[Document], random: Random) -> Iterator[Document]:
    """A user may name any word as the aspect, such as "smell" in "no smell" or "leaks"."""
    for document in documents:
        named = []
        for polarity, _, span, _ in document.opinions:
            words = _WORD.finditer(document.text, *(span or (0, 0)))
            if telling := [m.span() for m in words if m[0].lower() not in ENGLISH_STOP_WORDS]:
                named.append(Opinion(polarity, (random.choice(telling),)))
        if named:
            yield Document(document.text, tuple(named))
