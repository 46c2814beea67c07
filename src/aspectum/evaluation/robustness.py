"""The ARTS score (Xing et al. 2020): whether an answer survives changes to its sentence."""

from collections.abc import Sequence

import msgspec
import numpy as np

from aspectum.evaluation.overlap import Overlap

# An example's id is its source's, with the variant's number after `_adv`. The authors' files of
# predictions call the last variant 4.
_VARIANTS = {"": "original", "1": "revtgt", "2": "revnon", "3": "adddiff", "4": "adddiff"}


class VariantScore(msgspec.Struct):
    examples: int
    accuracy: float
    source_accuracy: float  # on the originals that these were made from


class Robustness(msgspec.Struct):
    score: float  # the share of source examples that are right together with all their variants
    sources: int
    variants: dict[str, VariantScore]
    seen: Overlap | None = None


def has_variants(ids: Sequence[str]) -> bool:
    parts = [each.partition("_adv") for each in ids]
    sources = {source for source, mark, _ in parts if not mark}
    known = all(source in sources and number in _VARIANTS for source, _, number in parts)
    return known and any(number for _, _, number in parts)


def robustness(ids: Sequence[str], right: np.ndarray, seen: Overlap | None = None) -> Robustness:
    parts = [each.partition("_adv") for each in ids]
    names, source = np.unique([part[0] for part in parts], return_inverse=True)
    variant = np.array([_VARIANTS[part[2]] for part in parts])
    source_right = np.zeros(len(names), bool)
    source_right[source[variant == "original"]] = right[variant == "original"]
    variants = {
        name: VariantScore(
            int(chosen.sum()),
            float(right[chosen].mean()),
            float(source_right[source[chosen]].mean()),
        )
        for name in dict.fromkeys(_VARIANTS.values())
        if (chosen := variant == name).any()
    }
    return Robustness(float(np.mean(np.bincount(source, ~right) == 0)), len(names), variants, seen)
