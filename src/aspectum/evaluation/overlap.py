"""Keeping the texts that a model has seen from inflating its score."""

import msgspec
import numpy as np

FEW = 0.03  # of the examples; more are left out of the headline score


class Overlap(msgspec.Struct):
    examples: int  # whose text the model has seen
    of: int
    left_out: bool  # the scores are those of the others
    complete: bool  # false if the model's record of its texts has a gap
    score_of_all: float | None = None  # the headline metric with them, and without them
    score_of_unseen: float | None = None

    def __str__(self) -> str:
        if not self.complete:
            return f"{self.examples:,} or more" if self.examples else "unknown"
        return f"{self.examples:,}{' left out' * self.left_out}"


def rows_to_score(
    seen: np.ndarray, *, complete: bool, published: bool
) -> tuple[np.ndarray, Overlap]:
    """A mask. A published split keeps its rows, so that its scores compare with others'."""
    count = int(seen.sum())
    left_out = not published and FEW * len(seen) < count < len(seen)
    return ~seen | (not left_out), Overlap(count, len(seen), left_out, complete)
