"""The teachers' mean answers for a file of passages, or of terms in their sentences."""

import pickle
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import corpus

import aspectum
from aspectum.files import atomic_file
from aspectum.models.base import Model
from aspectum.records import Document, Example, Opinion, documents_of

Answer = dict[Opinion, float]  # all that may be a text's opinion, and how sure it is

_FLOOR = 0.03  # the least confidence that counts

_load = cache(aspectum.load)


def answer(folders: Sequence[Path], questions: Path, answers: Path) -> None:
    teachers, terms = [*map(_load, folders)], corpus.terms(questions)
    found = _judged(teachers, terms) if terms else _found(teachers, corpus.texts(questions))
    with atomic_file(answers) as draft:
        draft.write_bytes(pickle.dumps(found))


def _judged(teachers: Sequence[Model], terms: Sequence[Example]) -> list[Document]:
    best = sum(each.predict_proba(terms) for each in teachers).argmax(1)
    labels = [teachers[0].labels[each] for each in best]
    return documents_of(t._replace(label=label) for t, label in zip(terms, labels, strict=True))


def _found(teachers: Sequence[Model], texts: Sequence[str]) -> list[Answer]:
    means = [Counter() for _ in texts]
    for teacher in teachers:
        for mean, found in zip(means, teacher.extract(texts, _FLOOR), strict=True):
            mean.update({each.opinion: each.confidence / len(teachers) for each in found})
    return [{o: sure for o, sure in mean.items() if sure > _FLOOR} for mean in means]
