"""Sentences labelled with a saved teacher's probabilities."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from aspectum.data.augment import Sentence, sentences_of
from aspectum.errors import AspectumError
from aspectum.example import Example
from aspectum.files import atomic_file, cache_folder, digest
from aspectum.models.arrays import read_arrays, write_arrays
from aspectum.models.store import load_model, model_digest

log = logging.getLogger(__name__)

_WORD = re.compile(r"\w+")
_LONGEST_TERM = 3  # words
_LONGEST_SENTENCE = 40  # words; a teacher's time is better spent on two short ones


def mark_terms(texts: Sequence[Example], train: Sequence[Example]) -> list[Example]:
    """Texts without an aspect get those terms that training mostly has as aspects."""
    marked = Counter(tuple(_WORD.findall(each.aspect.lower())) for each in train)
    seen = Counter(
        term
        for text in {each.text for each in train}
        for term, _ in _phrases(text)
        if term in marked
    )
    terms = {term for term, count in marked.items() if count >= 0.4 * seen[term] > 0}
    examples = []
    for example in texts:
        if example.spans:
            examples.append(example)
        elif len(example.text.split()) <= _LONGEST_SENTENCE:
            free = 0
            for term, span in _phrases(example.text):
                if span[0] >= free and term in terms:
                    examples.append(Example(example.text, (span,)))
                    free = span[1]
    return examples


def _phrases(text: str) -> list[tuple[tuple[str, ...], tuple[int, int]]]:
    """Every few words in a row, and their offsets. Of those that start together, longest first."""
    words = list(_WORD.finditer(text))
    return [
        (tuple(word[0].lower() for word in words[i:j]), (words[i].start(), words[j - 1].end()))
        for i in range(len(words))
        for j in range(min(i + _LONGEST_TERM, len(words)), i, -1)
    ]


def taught(teacher: Path, examples: Sequence[Example], labels: list[str]) -> list[Sentence]:
    """The teacher's answers are cached, since every seed of a sweep asks for the same ones."""
    if not examples:
        return []
    key = digest([model_digest(teacher), labels, [each[:2] for each in examples]])
    path = cache_folder() / "taught" / f"{key}.safetensors"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.is_file():
            model = load_model(teacher)
            if model.labels != labels or not model.has_aspects:
                raise AspectumError(
                    f"The teacher {teacher} must judge aspects, as {', '.join(labels)}."
                )
            log.info("The teacher is labelling %s aspects.", f"{len(examples):,}")
            with atomic_file(path) as draft:
                write_arrays(draft, {"probabilities": model.predict_proba(examples)})
    return sentences_of(examples, read_arrays(path)["probabilities"])
