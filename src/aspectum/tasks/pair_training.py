"""What an extractor of triplets or quads is trained on, and its loss."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aspectum.networks.batch import Array, Batch
from aspectum.networks.candidates import IMPLICIT, UNUSED
from aspectum.networks.passages import TextPassages
from aspectum.records import Document
from aspectum.tasks.finding import THRESHOLDS, PassageInputs
from aspectum.tasks.pairs import Pair, PairCode
from aspectum.training.inputs import Objective, Tensor


class PairTargets(NamedTuple):
    annotates: Array  # (S, 2) whether each passage's file marks aspects, and opinions
    pairs: Array  # (G, 5) a passage, and then a `Pair`


class PairInputs(PassageInputs):
    def __init__(
        self,
        passages: TextPassages,
        documents: Sequence[Document],
        own: int,
        ratio: float | None,
        code: PairCode,
        extra_spans: bool,
    ) -> None:
        super().__init__(passages, documents, own, ratio)
        self.pairs = [
            np.array(each, np.int64).reshape(-1, 4) for each in code.encode(passages, documents)[0]
        ]
        marked = [[part in each.annotates for part in ("aspect", "opinion")] for each in documents]
        self.annotates = np.array(marked)[passages.texts]
        self.annotates &= extra_spans | (self.conventions == 0)[:, None]

    def targets(self, rows: np.ndarray, batch: Batch) -> tuple[Batch, PairTargets]:
        own = [self.pairs[row] for row in rows]
        owners = np.arange(len(rows)).repeat([len(each) for each in own])
        pairs = np.column_stack([owners, np.concatenate(own)])
        index, role = np.nonzero(pairs[:, 1:3] >= 0)
        spans = np.column_stack([owners[index], role, pairs[index, 1 + role]])
        return batch._replace(true_spans=spans), PairTargets(self.annotates[rows], pairs)


class PairObjective(Objective):
    """What a file does not annotate costs nothing."""

    metrics, monitor = ("f1",), "f1"

    def __init__(self, code: PairCode) -> None:
        self.code = code

    def loss(self, outputs: Tensor, targets: PairTargets) -> Tensor:
        import torch
        from torch.nn.functional import cross_entropy, pad

        passage, _, _, label, category = targets.pairs.T
        true = torch.zeros_like(outputs.spans[..., 1:]).flatten(2)  # (S, 2, T L)
        index, role = (targets.pairs[:, 1:3] >= 0).nonzero().T
        true[passage[index], role, targets.pairs[index, 1 + role]] = 1
        true = pad(true.unflatten(2, (-1, self.code.longest)), (1, 0))
        true[..., 0] = true.sum(3) == 0
        by_token = (true * outputs.spans.log_softmax(3)).sum(3) / true.sum(3)  # (S, 2, T)
        loss = -(by_token.sum(2) * targets.annotates).sum()

        # On dev, a true span may not be among the candidates.
        places = outputs.candidates[passage] == targets.pairs[:, 1:3, None]  # (G, 2, K)
        there, (a, o) = places.any(2).all(1), places.int().argmax(2).T
        usable = outputs.candidates != UNUSED
        counted = (
            usable[:, 0, :, None] & usable[:, 1, None] & targets.annotates.all(1)[:, None, None]
        )
        links = torch.zeros_like(counted, dtype=torch.long)
        links[passage[there], a[there], o[there]] = torch.where(label < 0, -1, label + 1)[there]
        for logits, wanted, weight in (
            (outputs.links[counted], links[counted], 1),
            (outputs.polarities[passage, a][there], label[there], 0.5),
            (outputs.categories[passage, a, o][there], category[there], 1),
        ):
            loss = loss + weight * cross_entropy(logits, wanted, ignore_index=-1, reduction="sum")
        return loss

    def tally(self, outputs: Tensor, targets: PairTargets) -> np.ndarray:
        """(thresholds, 3): how many pairs are right, found and true."""
        has_opinions = targets.annotates[:, 1].tolist()

        def item(row: int, pair: Pair) -> tuple[int, Pair] | None:
            if has_opinions[row]:
                return row, pair
            return None if pair.aspect == IMPLICIT else (row, pair._replace(opinion=IMPLICIT))

        true = {item(row, Pair(*p)) for row, *p in targets.pairs.tolist() if p[2] >= 0} - {None}
        decoded = self.code.decode([each.numpy(force=True) for each in outputs], min(THRESHOLDS))
        found = {item(row, pair): sure for row, pair, sure, _ in reversed([*decoded])}
        judged = np.array([(sure, i in true) for i, sure in found.items() if i]).reshape(-1, 2)
        kept = judged[:, 0] > np.array(THRESHOLDS)[:, None]
        return np.column_stack([kept @ judged[:, 1], kept.sum(1), np.full(len(kept), len(true))])

    def scores(self, tally: np.ndarray) -> dict[str, float]:
        return {"f1": (2 * tally[:, 0] / tally[:, 1:3].sum(1).clip(1)).max()}
