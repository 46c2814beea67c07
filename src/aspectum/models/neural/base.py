"""What the networks over word vectors share: their words, scoring in batches, saving."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import numpy as np

from aspectum.errors import AspectumError
from aspectum.example import Example
from aspectum.files import read_json, write_json
from aspectum.limits import MAX_EMBEDDING_DIM
from aspectum.models.arrays import read_arrays, softmax, write_arrays
from aspectum.models.base import Model
from aspectum.models.fit import FitLog, FitOptions
from aspectum.models.neural.batches import Batch, make_batch, scoring_rows
from aspectum.models.neural.inputs import TrainingSettings
from aspectum.settings import Rate
from aspectum.text.encoding import UNKNOWN, Encoder
from aspectum.text.tokens import Tokenizer
from aspectum.vectors.lexicon import Lexicon

if TYPE_CHECKING:
    from torch import nn

LEARNED_DIM = 64  # of vectors learned from scratch, unless embedding_dim says otherwise
LEARNED_RATE = 6  # times the learning rate: a word only learns in the few batches that hold it
_SCORING_CHUNK = 16_384  # examples encoded at a time

Scorer = Callable[[Batch], np.ndarray]  # gives logits (B, labels)


class WordSettings(TrainingSettings, frozen=True):
    text: Tokenizer
    embedding_dim: Annotated[int, msgspec.Meta(ge=1, le=MAX_EMBEDDING_DIM)] | None
    tune_embeddings: bool  # vectors learned from scratch are always tuned
    dropout: Rate  # of the numbers in the word vectors


def _different_words(tokenizer: Tokenizer, examples: Sequence[Example]) -> list[str]:
    seen: dict[str, int] = {}
    Encoder(tokenizer, lambda word: seen.setdefault(word, UNKNOWN)).examples(examples)
    return list(seen)


class WordModel(Model):
    """Trains a torch network with Lightning, and predicts with NumPy alone."""

    needs_aspects = True
    settings: WordSettings
    weights: dict[str, np.ndarray]

    @classmethod
    def uses_vectors(cls, settings: Any, *, aspects: bool) -> bool:
        return True

    @abstractmethod
    def weight_shapes(self) -> dict[str, tuple[int, ...]]: ...

    @abstractmethod
    def network(self) -> "nn.Module":
        """A new network from (table, batch) to logits, with parameters as in `weight_shapes`."""

    @abstractmethod
    def scorer(self, table: np.ndarray) -> Scorer:
        """The trained network, for batches that index this table (words, dim)."""

    @property
    def dim(self) -> int:
        return self.vectors.dim if self.vectors else self.settings.embedding_dim or LEARNED_DIM

    def _fit(self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions) -> FitLog:
        from aspectum.models.neural.embedded import Embedded, WordInputs  # loads torch
        from aspectum.models.neural.training import train_network  # loads Lightning

        tuned = self.settings.tune_embeddings or self.vectors is None
        words = _different_words(self.settings.text, train) if tuned else []
        self._use_words(words, self._starting_vectors(words, options.seed))
        # The model's own words have the lowest numbers and all occur, so they head this table.
        table, encoded = self.lexicon.encode([*train, *dev])
        table_rate = 1 if self.vectors else LEARNED_RATE
        weights, log = train_network(
            lambda: Embedded(self.network(), table, len(words), table_rate, self.settings.dropout),
            WordInputs(encoded, self.targets([*train, *dev]), len(train)),
            self.settings,
            options,
        )
        if words:
            self.lexicon.table[1:] = weights.pop("table")
        self.weights = {name.removeprefix("network."): array for name, array in weights.items()}
        return log

    def _starting_vectors(self, words: list[str], seed: int) -> np.ndarray:
        table = np.zeros((len(words) + 1, self.dim), np.float32)
        if self.vectors:
            table[1:] = self.vectors.lookup(words)
        else:
            table[1:] = np.random.default_rng(seed).normal(0, 0.1, (len(words), self.dim))
        return table

    def _use_words(self, words: list[str], table: np.ndarray) -> None:
        self.lexicon = Lexicon(self.settings.text, self.vectors, words, table)

    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
        logits = np.empty((len(examples), len(self.label_counts)))
        for start in range(0, len(examples), _SCORING_CHUNK):
            table, encoded = self.lexicon.encode(examples[start : start + _SCORING_CHUNK])
            scorer = self.scorer(table)
            for rows in scoring_rows(encoded.length):
                logits[start + rows] = scorer(make_batch(encoded, rows))
        return softmax(logits)

    def save_state(self, folder: Path) -> None:
        write_json(folder / "words.json", self.lexicon.words)
        write_arrays(folder / "weights.safetensors", {**self.weights, "table": self.lexicon.table})

    def load_state(self, folder: Path) -> None:
        words = read_json(folder / "words.json", list[str])
        self.weights = read_arrays(folder / "weights.safetensors")
        expected = {**self.weight_shapes(), "table": (len(words) + 1, self.dim)}
        if {name: array.shape for name, array in self.weights.items()} != expected:
            raise AspectumError(f"{folder} is damaged: its weights do not fit its settings.")
        self._use_words(words, self.weights.pop("table"))
