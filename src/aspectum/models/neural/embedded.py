"""A network together with the word vectors that its batches index."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectum.models.neural.batches import Batch, make_batch
from aspectum.models.neural.inputs import Arrays, Inputs
from aspectum.text.encoding import Encoded, renumber

_DROPOUT_MASKS = 512  # made once and dealt out to words: fresh ones would take a sixth of a step


@dataclass
class WordInputs(Inputs):
    encoded: Encoded
    targets: np.ndarray
    train_size: int

    def __post_init__(self) -> None:
        self.lengths = self.encoded.length

    def batch(self, rows: np.ndarray) -> tuple[Arrays, np.ndarray]:
        """The batch's different words, then the batch as places among those."""
        batch = make_batch(self.encoded, rows)
        words, (context, aspect) = renumber(batch.context, batch.aspect)
        return (words, *batch._replace(context=context, aspect=aspect)), self.targets[rows]


class Embedded(nn.Module):
    """Row 0 of the table is the unknown word. The next `tuned` rows are trained."""

    fixed: Tensor
    masks: Tensor

    def __init__(
        self, network: nn.Module, table: np.ndarray, tuned: int, table_rate: float, dropout: float
    ) -> None:
        super().__init__()
        self.network = network
        self.learning_rates = {"table": table_rate}
        self.register_buffer("fixed", torch.from_numpy(table), persistent=False)
        self.table = nn.Parameter(self.fixed[1 : tuned + 1].clone()) if tuned else None
        self.dropout = dropout
        masks = functional.dropout(torch.ones(_DROPOUT_MASKS, table.shape[1]), dropout)
        self.register_buffer("masks", masks, persistent=False)

    def forward(self, words: Tensor, *batch: Tensor) -> Tensor:
        table = self.fixed
        if self.table is not None:
            table = torch.cat([table[:1], self.table, table[len(self.table) + 1 :]])
        table = table.index_select(0, words)  # (words, d)
        if self.training and self.dropout:
            drawn = torch.randint(_DROPOUT_MASKS, words.shape, device=words.device)
            table *= self.masks.index_select(0, drawn)
        return self.network(table, Batch(*batch))
