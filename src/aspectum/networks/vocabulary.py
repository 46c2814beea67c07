"""From texts to a network's tokens: words with their vectors, or an encoder's subwords."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import regex
from safetensors import SafetensorError

from aspectum.errors import AspectumError
from aspectum.files import read_json, write_json
from aspectum.networks.passages import Tokens
from aspectum.networks.settings import EncoderSettings, WordSettings
from aspectum.text.encoding import Numberer, bounds_of
from aspectum.text.located import Located
from aspectum.text.parsing import parents
from aspectum.vectors.lexicon import Lexicon
from aspectum.vectors.table import WordVectors

ENCODER_FOLDER = "encoder"
PAIRED_TOKENS = 16  # of the aspect, in a pair
_LEARNED_DIM = 64  # of vectors learned from scratch, unless embedding_dim says otherwise
_SPECIAL_TOKENS = 6  # room for those that frame a pair, and for RoBERTa's two unused positions
_MULTILINGUAL_FROM = 100_000  # subwords; an encoder for one language has about half as many
# Each becomes one space, so offsets hold. A tokeniser that keeps them apart has seldom seen them.
_ODD_SPACE = regex.compile(r"[^\S ]|[\ud800-\udfff]")


class Vocabulary(ABC):
    limit: int  # tokens that the network reads at a time
    multilingual = False

    @abstractmethod
    def extend(self, texts: Sequence[str]) -> None:
        """Get ready to train on these texts."""

    @abstractmethod
    def tokenise(self, texts: Sequence[str]) -> Tokens: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def load(self, folder: Path) -> None: ...


class Words(Vocabulary):
    """Every pretrained word, and the training words whose vectors are tuned."""

    def __init__(self, settings: WordSettings, vectors: WordVectors | None) -> None:
        self.settings, self.vectors = settings, vectors
        self.dim = vectors.dim if vectors else settings.embedding_dim or _LEARNED_DIM
        self.limit = 2048 if settings.backbone == "vectors" else 256
        self._own([])

    def _own(self, words: list[str]) -> None:
        settings = self.settings
        self.lexicon = Lexicon(settings.text, self.vectors, words, self.dim, settings.respell)

    def extend(self, texts: Sequence[str]) -> None:
        if self.settings.tune_embeddings or self.vectors is None:
            known = self.lexicon.words
            numbers = {word: number for number, word in enumerate(known)}
            numberer = Numberer(self.settings.text, lambda w: numbers.setdefault(w, len(numbers)))
            counts = np.bincount(numberer.texts(texts).values)[len(known) :]
            new = list(numbers)[len(known) :]
            if most := self.settings.tuned_words:
                commonest = np.argsort(-counts, kind="stable")[: max(most - len(known), 0)]
                new = [new[index] for index in commonest]
            self._own(known + new)

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        vectors, tuned, located = self.lexicon.locate(texts)
        parser = getattr(self.settings, "parser", None)
        return Tokens(located, vectors, tuned, parents(parser, texts, located) if parser else None)

    def save(self, folder: Path) -> None:
        write_json(folder / "words.json", self.lexicon.words)

    def load(self, folder: Path) -> None:
        self._own(read_json(folder / "words.json", list[str]))


class Subwords(Vocabulary):
    """An encoder's tokeniser and config. Using a saved one needs no transformers."""

    def __init__(self, settings: EncoderSettings) -> None:
        self.settings = settings
        self.config: dict[str, Any] = {}

    def extend(self, texts: Sequence[str]) -> None:
        if not self.config:
            from aspectum.networks.encoder import pretrained_parts  # loads transformers

            self._use(*pretrained_parts(self.settings.encoder))

    def _use(self, config: dict[str, Any], tokenizer: Any) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "<s>" in a review is text
        self.config, self.tokenizer = config, tokenizer
        self.multilingual = tokenizer.get_vocab_size() > _MULTILINGUAL_FROM

    @property
    def limit(self) -> int:  # type: ignore[override]
        positions = self.config.get("max_position_embeddings") or self.settings.max_tokens
        paired = self.settings.backbone == "pair_encoder"
        return min(positions, self.settings.max_tokens) - _SPECIAL_TOKENS - PAIRED_TOKENS * paired

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        plain = [_ODD_SPACE.sub(" ", text) for text in texts]
        encoded = self.tokenizer.encode_batch(plain, add_special_tokens=False)
        words = np.fromiter(chain.from_iterable(each.ids for each in encoded), np.int64)
        offsets = [span for each in encoded for span in each.offsets]
        starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
        bounds = bounds_of(np.array([len(each) for each in encoded], np.int64))
        return Tokens(Located(words, starts, ends, bounds))

    def save(self, folder: Path) -> None:
        (folder / ENCODER_FOLDER).mkdir(exist_ok=True)
        (folder / ENCODER_FOLDER / "tokenizer.json").write_text(self.tokenizer.to_str(), "utf-8")

    def load(self, folder: Path) -> None:
        config = read_json(folder / ENCODER_FOLDER / "config.json", dict[str, Any])
        with library_errors(f"{folder} is damaged"):
            from tokenizers import Tokenizer

            content = (folder / ENCODER_FOLDER / "tokenizer.json").read_bytes()
            self._use(config, Tokenizer.from_buffer(content))


@contextmanager
def library_errors(failure: str) -> Iterator[None]:
    """Hugging Face's errors as ours."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise AspectumError(
            "Encoder models need the optional extra: pip install 'aspectum[encoder]'."
        ) from error
    except (OSError, ValueError, TypeError, RuntimeError, SafetensorError) as error:
        raise AspectumError(f"{failure}: {str(error).strip().splitlines()[0]}") from error
