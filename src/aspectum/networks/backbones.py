"""The backbones over word vectors. Each gives states (S, T, its `width`)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectum.networks.batch import Batch
from aspectum.networks.network import dropout
from aspectum.networks.reader import backwards
from aspectum.networks.settings import RecurrentSettings, WordSettings
from aspectum.networks.vocabulary import Words

_LEARNED_RATE = 6  # times the learning rate: a word only learns in the few batches that hold it


class Embedding(nn.Module):
    """A token's state is its word's pretrained vector, plus what training adds to that."""

    def __init__(self, settings: WordSettings, words: Words) -> None:
        super().__init__()
        self.width, self.dropout = words.dim, settings.dropout
        tuned, learned = len(words.lexicon.words), words.vectors is None
        self.tuning = nn.Embedding(tuned + 1, words.dim, padding_idx=0) if tuned else None
        if self.tuning:
            self.tuning.weight.data *= 0.1 * learned
            self.tuning.requires_grad_(learned or settings.tune_embeddings)
        self.learning_rates = {"tuning": _LEARNED_RATE if learned else 1}

    def word_vectors(self, batch: Batch) -> Tensor:
        """(V, dim): each different word is dealt with once."""
        vectors = batch.vectors + self.tuning(batch.tuned) if self.tuning else batch.vectors
        return dropout(vectors, self.dropout, *vectors.shape) if self.training else vectors

    def forward(self, batch: Batch) -> Tensor:
        return functional.embedding(batch.words, self.word_vectors(batch))


class Recurrent(Embedding):
    """A token's state is the forward LSTM's output, and then the backward one's."""

    def __init__(self, settings: RecurrentSettings, words: Words) -> None:
        super().__init__(settings, words)
        self.directions = 1 if settings.backbone == "forward_lstm" else 2
        self.settings, self.width = settings, self.directions * settings.hidden
        self.narrow = nn.Linear(words.dim, settings.narrowed or 2 * settings.hidden)
        sizes = [self.narrow.out_features] + [self.width] * (settings.layers - 1)
        self.lstms = nn.ModuleList(
            nn.LSTM(size, settings.hidden, batch_first=True)
            for size in sizes
            for _ in range(self.directions)
        )

    def layer(self, index: int, inputs: Tensor, batch: Batch) -> Tensor:
        forward = self.lstms[index * self.directions](inputs)[0]  # (S, T, hidden)
        if self.directions == 1:
            return forward
        backward = backwards(self.lstms[2 * index + 1], inputs, batch.lengths)
        return torch.cat([forward, backward], -1)

    def forward(self, batch: Batch) -> Tensor:
        with torch.autocast(batch.words.device.type, enabled=False):  # most CPUs have no such LSTM
            words = functional.embedding(batch.words, self.narrow(self.word_vectors(batch)))
            if self.training:
                words = dropout(words, self.settings.word_dropout, *batch.words.shape, 1)
            states = self.layer(0, words, batch)  # (S, T, width)
            if self.settings.residual:
                states = states + words
            for index in range(1, self.settings.layers):
                states = states + self.layer(index, states, batch)
        if self.training:
            states = dropout(states, self.settings.state_dropout, len(states), 1, self.width)
        return states
