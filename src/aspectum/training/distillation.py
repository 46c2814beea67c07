"""Sentences labelled with a saved teacher's probabilities."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from filelock import FileLock

from aspectum.arrays import read_arrays, write_arrays
from aspectum.data.augment import Augmenter, Sentence, sentences_of
from aspectum.files import atomic_file, cache_folder, digest
from aspectum.records import Example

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


def variants(own: Sequence[Sentence], labels: list[str], copies: int) -> list[Example]:
    """Augmented sentences. They are the same for every seed, so a sweep asks its teacher once."""
    augmenter, random = Augmenter(own, labels), np.random.default_rng(0)
    made = (augmenter.change(each, random, join=0.3, swap=1, reverse=1) for each in [*own] * copies)
    return list(dict.fromkeys(example for each in made for example in each.examples()))


def soft_labelled(
    examples: Sequence[Example],
    teacher: str,
    probabilities: Callable[[Sequence[Example]], np.ndarray],
) -> list[Sentence]:
    """The answers are cached under the teacher's digest, since every seed asks for the same."""
    if not examples:
        return []
    key = digest([teacher, [each[:2] for each in examples]])
    path = cache_folder() / "taught" / f"{key}.safetensors"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.is_file():
            log.info("The teacher is labelling %s aspects.", f"{len(examples):,}")
            with atomic_file(path) as draft:
                write_arrays(draft, {"probabilities": probabilities(examples)})
    return sentences_of(examples, read_arrays(path)["probabilities"])
