"""Word vectors, read in both directions by an LSTM."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from aspectum.files import read_json, write_json
from aspectum.models.neural.base import LEARNED_DIM, LEARNED_RATE
from aspectum.models.neural.sequence.backbone import Backbone
from aspectum.models.neural.sequence.passages import Batch, Tokens
from aspectum.models.neural.sequence.settings import RecurrentSettings
from aspectum.models.neural.sequence.weights import load_weights, save_weights
from aspectum.text.encoding import UNKNOWN, Encoder
from aspectum.vectors.lexicon import Lexicon
from aspectum.vectors.table import WordVectors


class WordBackbone(Backbone):
    fine_tuned = False
    scoring_slots = 4096
    limit = 256

    def __init__(
        self, settings: RecurrentSettings, vectors: WordVectors | None, directions: int = 2
    ) -> None:
        self.settings, self.vectors, self.directions = settings, vectors, directions
        self.dim = vectors.dim if vectors else settings.embedding_dim or LEARNED_DIM

    def prepare(self, texts: Sequence[str]) -> None:
        tuned = self.settings.tune_embeddings or self.vectors is None
        seen: dict[str, int] = {}
        if tuned:
            Encoder(self.settings.text, lambda word: seen.setdefault(word, UNKNOWN)).texts(texts)
        self._use_words(list(seen))

    def _use_words(self, words: list[str]) -> None:
        table = np.zeros((len(words) + 1, self.dim), np.float32)
        if self.vectors:
            table[1:] = self.vectors.lookup(words)
        self.lexicon = Lexicon(self.settings.text, self.vectors, words, table)

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        vectors, own, located = self.lexicon.locate(texts)
        return Tokens(located, vectors, own)

    def module(self) -> nn.Module:
        own, learned = len(self.lexicon.words), self.vectors is None
        return Recurrent(self.settings, self.dim, own, self.directions, learned=learned)

    def save(self, folder: Path, module: nn.Module) -> None:
        write_json(folder / "words.json", self.lexicon.words)
        save_weights(module, folder / "backbone.safetensors")

    def load(self, folder: Path) -> nn.Module:
        self._use_words(read_json(folder / "words.json", list[str]))
        return load_weights(self.module, folder / "backbone.safetensors")


def dropout(values: Tensor, rate: float, *shape: int) -> Tensor:
    """With one mask of this shape, broadcast: drawing a number for each value costs more."""
    return values * ((torch.rand(shape, device=values.device) >= rate) / (1 - rate))


class Recurrent(nn.Module):
    """A token's state is the forward LSTM's output, and then the backward one's."""

    def __init__(
        self, settings: RecurrentSettings, dim: int, own: int, directions: int, *, learned: bool
    ) -> None:
        super().__init__()
        self.settings, self.width = settings, directions * settings.hidden
        self.tuning = nn.Embedding(own + 1, dim, padding_idx=0) if own else None  # is added
        if self.tuning:
            self.tuning.weight.data *= 0.1 * learned
        self.learning_rates = {"tuning": LEARNED_RATE if learned else 1}
        self.narrow = nn.Linear(dim, 2 * settings.hidden)
        self.lstms = nn.ModuleList(
            nn.LSTM(2 * settings.hidden, settings.hidden, batch_first=True)
            for _ in range(directions)
        )

    def embed(self, batch: Batch) -> Tensor:
        vectors = batch.vectors + self.tuning(batch.own) if self.tuning else batch.vectors
        if self.training:
            vectors = dropout(vectors, self.settings.dropout, *vectors.shape)
        words = nn.functional.embedding(batch.words, self.narrow(vectors))  # (S, T, 2 hidden)
        if self.training:
            words = dropout(words, self.settings.word_dropout, *batch.words.shape, 1)
        return words

    def forward(self, batch: Batch) -> Tensor:
        with torch.autocast(batch.words.device.type, enabled=False):  # most CPUs have no such LSTM
            return self.read(batch)

    def read(self, batch: Batch) -> Tensor:
        words = self.embed(batch)
        states = self.lstms[0](words)[0]
        if len(self.lstms) == 2:
            # Each passage is turned round within its own length, so padding is never read first.
            count, steps = batch.words.shape
            mirror = (batch.lengths[:, None] - 1 - torch.arange(steps, device=words.device)) % steps
            mirror = mirror + steps * torch.arange(count, device=words.device)[:, None]

            def turned(values: Tensor) -> Tensor:
                return values.flatten(0, 1).index_select(0, mirror.flatten()).view_as(values)

            states = torch.cat([states, turned(self.lstms[1](turned(words))[0].contiguous())], -1)
            if self.settings.residual:
                states = states + words
        if self.training:
            states = dropout(states, self.settings.state_dropout, len(states), 1, self.width)
        return states  # (S, T, width)
