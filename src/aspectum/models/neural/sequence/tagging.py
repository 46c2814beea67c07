"""Finding aspect terms: each token is outside a term, begins one, or continues one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from aspectum.data.example import Span
from aspectum.data.spans import whole_words
from aspectum.data.terms import Marked
from aspectum.models.base import FitLog, FitOptions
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

OUTSIDE, BEGIN, INSIDE = range(3)
_WIDTH = 128
_OUTSIDE_BIASES = (0, -0.25, 0.25, -0.5, 0.5, -0.75, -1)  # tried on dev: recall against precision


class TagHead(nn.Module):
    """Tags each token from its own state and its two neighbours'."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = nn.Linear(width, 3 * _WIDTH)
        self.classify = nn.Linear(_WIDTH, 3)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        filled = torch.arange(states.shape[1], device=states.device) < batch.lengths[:, None]
        mixed = nn.functional.pad(self.mix(states) * filled[..., None], (0, 0, 1, 1))
        before, own, after = mixed.chunk(3, -1)  # (S, T + 2, width)
        hidden = (before[:, :-2] + own[:, 1:-1] + after[:, 2:]).relu()
        return self.classify(hidden)[filled]  # (tokens, 3)


class _TagInputs(Inputs):
    def __init__(self, passages: TextPassages, marked: Sequence[Marked], train_texts: int) -> None:
        self.passages, self.lengths = passages, passages.lengths
        self.train_size = int(passages.texts.searchsorted(train_texts))
        located = passages.tokens.located
        texts = np.arange(len(marked)).repeat([len(each.terms) for each in marked])
        spans = np.array([span for each in marked for span in each.terms], np.int64)
        self.tags = np.full(len(located.words), OUTSIDE)
        for first, last in zip(*token_ranges(located, texts, spans.reshape(-1, 2)), strict=True):
            self.tags[first:last] = INSIDE
            self.tags[first : min(first + 1, last)] = BEGIN

    def batch(self, rows: np.ndarray) -> tuple[Arrays, np.ndarray]:
        tokens = ranges_of(self.passages.first[rows], self.lengths[rows])
        return self.passages.batch(rows), self.tags[tokens]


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
        """Shift the readiness to call a token a term to where F1 on dev is highest."""
        texts, wanted = [each.text for each in dev], sum(len(each.terms) for each in dev)
        located, logits = self._logits(texts)

        def f1(bias: float) -> float:
            found = _decode(texts, located, (logits + np.array([bias, 0, 0])).argmax(1))
            right = sum(len(each.terms.keys() & own) for each, own in zip(dev, found, strict=True))
            return right / max(wanted + sum(map(len, found)), 1)

        self.network.get_parameter("head.classify.bias")[OUTSIDE] += max(_OUTSIDE_BIASES, key=f1)

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        """Each text's terms, in order."""
        found = []
        for start in range(0, len(texts), SCORING_CHUNK):
            located, logits = self._logits(chunk := texts[start : start + SCORING_CHUNK])
            found += _decode(chunk, located, logits.argmax(1))
        return found

    def _passages(self, texts: Sequence[str]) -> TextPassages:
        return TextPassages(self.backbone.tokenise(texts), self.backbone.limit)

    def _logits(self, texts: Sequence[str]) -> tuple[Located, np.ndarray]:
        passages = self._passages(texts)
        logits = np.empty((len(passages.of_token), 3), np.float32)
        for rows in scoring_rows(passages.lengths, self.backbone.scoring_slots):
            tokens = ranges_of(passages.first[rows], passages.lengths[rows])
            central = passages.of_token[tokens] == rows.repeat(passages.lengths[rows])
            logits[tokens[central]] = self.network.logits(passages.batch(rows)).numpy()[central]
        return passages.tokens.located, logits

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.network.save(self.backbone, folder)

    def load(self, folder: Path) -> None:
        self.network = load_network(self.backbone, TagHead, folder)


def _decode(texts: Sequence[str], located: Located, tags: np.ndarray) -> list[list[Span]]:
    continues = np.zeros(len(tags) + 1, bool)
    continues[1:-1] = (tags[1:] == INSIDE) & (tags[:-1] != OUTSIDE)
    continues[located.bounds] = False
    first = np.flatnonzero((tags != OUTSIDE) & ~continues[:-1])
    last = np.flatnonzero((tags != OUTSIDE) & ~continues[1:])
    owners = located.bounds.searchsorted(first, "right") - 1
    found: list[list[Span]] = [[] for _ in texts]
    for owner, *span in np.stack([owners, located.starts[first], located.ends[last]], 1).tolist():
        start, end = whole_words(texts[owner], *span)  # an encoder's token may be part of a word
        if (spans := found[owner]) and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        elif any(map(str.isalnum, texts[owner][start:end])):
            spans.append((start, end))
    return found
