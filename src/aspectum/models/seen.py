"""Which texts a model has seen, as hashes that cannot be turned back into text."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import xxhash

from aspectum.arrays import read_arrays, write_arrays
from aspectum.errors import AspectumError
from aspectum.records import words_key

FILE = "seen.safetensors"


def text_hashes(texts: Iterable[str]) -> np.ndarray:
    """Equal for texts that differ only in letter case, spacing and punctuation."""
    listed = list(texts)
    known = {
        text: xxhash.xxh3_64_intdigest(words_key(text).encode(errors="replace"))
        for text in set(listed)
    }
    return np.fromiter(map(known.__getitem__, listed), np.uint64, len(listed))


@dataclass(frozen=True)
class SeenTexts:
    train: np.ndarray  # the texts that it learned from, sorted
    dev: np.ndarray  # those that chose its epoch and its calibration
    complete: bool = True  # false if it, or a model that it learned from, kept no such record

    @classmethod
    def of(cls, train: Iterable[str] = (), dev: Iterable[str] = (), complete: bool = True) -> Self:
        return cls(np.unique(text_hashes(train)), np.unique(text_hashes(dev)), complete)

    def __or__(self, other: SeenTexts) -> SeenTexts:
        train, dev = np.union1d(self.train, other.train), np.union1d(self.dev, other.dev)
        return SeenTexts(train, dev, self.complete and other.complete)

    def among(self, texts: Iterable[str], *, dev: bool = True) -> np.ndarray:
        """A mask of the texts. Without `dev`, only those that it learned from count."""
        hashes = text_hashes(texts)
        return np.isin(hashes, self.train) | (dev & np.isin(hashes, self.dev))

    def save(self, folder: Path) -> None:
        complete = np.array([self.complete])
        write_arrays(folder / FILE, {"train": self.train, "dev": self.dev, "complete": complete})

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = read_arrays(folder / FILE)
        try:
            return cls(arrays["train"], arrays["dev"], bool(arrays["complete"][0]))
        except (KeyError, IndexError) as error:
            raise AspectumError(f"{folder / FILE} is damaged.") from error
