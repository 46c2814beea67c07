"""Made-up batches, on which a fast path must give what the module gives."""

from collections.abc import Callable

import numpy as np

from aspectum.networks.batch import Batch
from aspectum.networks.passages import AspectPassages, Tokens
from aspectum.networks.vocabulary import Subwords, Words
from aspectum.records import Example
from aspectum.text.encoding import bounds_of
from aspectum.text.located import Located

Probe = tuple[Tokens, Callable[[Tokens], Batch]]  # some tokens, and how to make their batch

_WORDS = 40
_LENGTHS = ([19, 7, 13], [90, 1, 2, 33, 8], [5])  # a graph is traced on the first


def probes(vocabulary: Words | Subwords) -> list[Probe]:
    random = np.random.default_rng(0)
    return [_probe(vocabulary, np.minimum(each, vocabulary.limit), random) for each in _LENGTHS]


def _probe(vocabulary: Words | Subwords, lengths: np.ndarray, random: np.random.Generator) -> Probe:
    """A token is one character. The first text has two aspects, and one of them occurs twice."""
    starts = np.concatenate([np.arange(each) for each in lengths])
    size = _WORDS if isinstance(vocabulary, Words) else vocabulary.tokenizer.get_vocab_size()
    words = random.integers(5, size, len(starts))  # the first few are special
    tokens = Tokens(Located(words, starts, starts + 1, bounds_of(lengths)))
    if isinstance(vocabulary, Words):
        vectors = random.normal(0, 0.4, (_WORDS, vocabulary.dim)).astype(np.float32)
        tuned = random.integers(len(vocabulary.lexicon.words) + 1, size=_WORDS)
        tokens = tokens._replace(vectors=vectors, tuned=tuned, parents=-random.integers(starts + 1))
    examples = [Example("", ((n // 2, min(n // 2 + 2, n)),)) for n in lengths.tolist()]
    texts = np.arange(len(lengths))
    if len(lengths) > 1:
        examples, texts = [*examples, Example("", ((0, 1), (4, 5)))], np.append(texts, 0)

    def batch(prepared: Tokens) -> Batch:
        passages = AspectPassages(prepared, texts, examples, vocabulary.limit)
        return passages.aspect_batch(np.arange(len(texts)))

    return tokens, batch
