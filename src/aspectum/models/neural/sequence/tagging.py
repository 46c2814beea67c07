"""Finding aspect terms: each token says how long the term that starts with it is, if any does."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectum.data.spans import whole_words
from aspectum.data.terms import Marked
from aspectum.example import Span
from aspectum.models.fit import FitLog, FitOptions
from aspectum.models.neural.batches import scoring_rows
from aspectum.models.neural.inputs import Arrays, Inputs
from aspectum.models.neural.sequence.model import SCORING_CHUNK, new_backbone
from aspectum.models.neural.sequence.network import fit_network, load_network
from aspectum.models.neural.sequence.passages import (
    Batch,
    TextPassages,
    ranges_of,
    token_ranges,
)
from aspectum.models.neural.sequence.settings import TaggerSettings
from aspectum.text.located import Located
from aspectum.vectors.table import WordVectors

_LONGEST = 12  # tokens in a term
_WIDTH = 128
_THRESHOLDS = (0.4, 0.35, 0.45, 0.3, 0.5, 0.25)  # tried on dev: recall against precision


class TagHead(nn.Module):
    """A span scores its first token as a start, its last as an end, and each as inside."""

    threshold: Tensor  # the probability from which a span counts as a term

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = nn.Linear(width, 3 * _WIDTH)
        self.roles = nn.Linear(_WIDTH, 3)
        self.by_length = nn.Parameter(-2 - torch.arange(_LONGEST) / 2)
        self.register_buffer("threshold", torch.tensor([_THRESHOLDS[0]]))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        filled = torch.arange(states.shape[1], device=states.device) < batch.lengths[:, None]
        mixed = functional.pad(self.mix(states) * filled[..., None], (0, 0, 1, 1))
        before, own, after = mixed.chunk(3, -1)  # (S, T + 2, width): a token sees its neighbours
        start, end, inside = self.roles(
            (before[:, :-2] + own[:, 1:-1] + after[:, 2:]).relu()
        ).unbind(-1)

        def ahead(values: Tensor) -> Tensor:
            return functional.pad(values, (0, _LONGEST - 1)).unfold(1, _LONGEST, 1)  # (S, T, L)

        scores = start[..., None] + ahead(end) + ahead(inside).cumsum(-1) + self.by_length
        scores = scores.masked_fill(~ahead(filled), -1e4)
        return functional.pad(scores, (1, 0))[filled]  # (tokens, 1 + L); length 0 is no term


class _TagInputs(Inputs):
    def __init__(self, passages: TextPassages, marked: Sequence[Marked], train_texts: int) -> None:
        self.passages, self.lengths = passages, passages.lengths
        self.train_size = int(passages.texts.searchsorted(train_texts))
        located = passages.tokens.located
        texts = np.arange(len(marked)).repeat([len(each.terms) for each in marked])
        spans = np.array([span for each in marked for span in each.terms], np.int64)
        first, last = token_ranges(located, texts, spans.reshape(-1, 2))
        self.term_lengths = np.zeros(len(located.words), np.int64)
        usable = (last > first) & (last - first <= _LONGEST)
        self.term_lengths[first[usable]] = (last - first)[usable]

    def batch(self, rows: np.ndarray) -> tuple[Arrays, np.ndarray]:
        first, lengths = self.passages.first[rows], self.lengths[rows]
        tokens = ranges_of(first, lengths)
        room = (first + lengths).repeat(lengths) - tokens  # a window may end inside a term
        return self.passages.batch(rows), np.minimum(self.term_lengths[tokens], room)


class Tagger:
    def __init__(self, settings: TaggerSettings, vectors: WordVectors | None) -> None:
        self.settings, self.backbone = settings, new_backbone(settings, vectors)

    def fit(self, train: Sequence[Marked], dev: Sequence[Marked], options: FitOptions) -> FitLog:
        self.backbone.prepare([each.text for each in train])
        marked = [*train, *dev]
        inputs = _TagInputs(self._passages([each.text for each in marked]), marked, len(train))
        self.network, log = fit_network(self.backbone, TagHead, inputs, self.settings, options)
        self._balance(dev)
        return log

    def _balance(self, dev: Sequence[Marked]) -> None:
        texts, wanted = [each.text for each in dev], sum(len(each.terms) for each in dev)
        located, chances = self._chances(texts)

        def f1(threshold: float) -> float:
            found = _decode(texts, located, chances, threshold)
            right = sum(len(each.terms.keys() & own) for each, own in zip(dev, found, strict=True))
            return right / max(wanted + sum(map(len, found)), 1)

        self.network.get_buffer("head.threshold").fill_(max(_THRESHOLDS, key=f1))

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        """Each text's terms, in order."""
        found, threshold = [], float(self.network.get_buffer("head.threshold"))
        for start in range(0, len(texts), SCORING_CHUNK):
            chunk = texts[start : start + SCORING_CHUNK]
            found += _decode(chunk, *self._chances(chunk), threshold)
        return found

    def _passages(self, texts: Sequence[str]) -> TextPassages:
        return TextPassages(self.backbone.tokenise(texts), self.backbone.limit)

    def _chances(self, texts: Sequence[str]) -> tuple[Located, np.ndarray]:
        """For each token, the probability that a term of each length from 1 on starts there."""
        passages = self._passages(texts)
        chances = np.empty((len(passages.of_token), _LONGEST), np.float32)
        for rows in scoring_rows(passages.lengths, self.backbone.scoring_slots):
            tokens = ranges_of(passages.first[rows], passages.lengths[rows])
            central = passages.of_token[tokens] == rows.repeat(passages.lengths[rows])
            logits = self.network.logits(passages.batch(rows))
            chances[tokens[central]] = logits.softmax(1).numpy()[central, 1:]
        return passages.tokens.located, chances

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.network.save(self.backbone, folder)

    def load(self, folder: Path) -> None:
        self.network = load_network(self.backbone, TagHead, folder)


def _decode(
    texts: Sequence[str], located: Located, chances: np.ndarray, threshold: float
) -> list[list[Span]]:
    """Of spans that overlap, the likelier is kept."""
    first, extent = np.nonzero(chances > threshold)
    order = np.argsort(-chances[first, extent], kind="stable")
    owners = located.bounds.searchsorted(first, "right") - 1
    candidates = np.stack([owners, located.starts[first], located.ends[first + extent]], 1)
    found: list[list[Span]] = [[] for _ in texts]
    for owner, *span in candidates[order].tolist():
        start, end = whole_words(texts[owner], *span)  # an encoder's token may be part of a word
        free = all(end <= other[0] or start >= other[1] for other in found[owner])
        if free and any(map(str.isalnum, texts[owner][start:end])):
            found[owner].append((start, end))
    return [sorted(spans) for spans in found]
