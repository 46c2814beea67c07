"""A pretrained Hugging Face encoder as the backbone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from aspectum.errors import AspectumError
from aspectum.files import read_json
from aspectum.models.neural.sequence.backbone import Backbone
from aspectum.models.neural.sequence.passages import Batch, Tokens
from aspectum.models.neural.sequence.settings import EncoderSettings
from aspectum.text.encoding import bounds_of
from aspectum.text.located import Located

try:
    import transformers
    from tokenizers import Tokenizer
except ModuleNotFoundError as error:
    raise AspectumError(
        "Encoder models need the optional extra: pip install 'aspectum[encoder]'."
    ) from error

_FOLDER = "encoder"
_PAIRED_TOKENS = 16  # of the aspect, in a pair
_SPECIAL_TOKENS = 6  # room for those that frame a pair, and for RoBERTa's two unused positions
# Each becomes one space, so offsets hold. A tokenizer that keeps them apart has seldom seen them.
_ODD_SPACE = regex.compile(r"[^\S ]|[\ud800-\udfff]")
# A config can name code to fetch and run, under keys such as these.
_UNSAFE_KEY = regex.compile(r"_.*|.*implementation.*|auto_map|quantization_config|transformers_.*")


class EncoderBackbone(Backbone):
    fine_tuned = True
    scoring_slots = 1024

    def __init__(self, settings: EncoderSettings, *, paired: bool = False) -> None:
        self.settings, self.paired = settings, paired
        self.aspects_per_passage = 1 if paired else 64
        self._name = str(Path(settings.encoder).expanduser())

    def prepare(self, texts: Sequence[str]) -> None:
        with _opening(f"Cannot open the encoder '{self.settings.encoder}'"):
            config = transformers.AutoConfig.from_pretrained(self._name, trust_remote_code=False)
            wrapper = transformers.AutoTokenizer.from_pretrained(
                self._name, trust_remote_code=False
            )
            self._use(config.to_dict(), wrapper.backend_tokenizer)

    def _use(self, config: dict[str, Any], tokenizer: Tokenizer) -> None:
        self._config = transformers.AutoConfig.for_model(**_without_code(config))
        if getattr(self._config, "is_encoder_decoder", False):
            raise AspectumError(
                f"'{self.settings.encoder}' has a decoder; choose an encoder alone."
            )
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "<s>" in a review is text
        self._tokenizer = tokenizer
        positions = getattr(self._config, "max_position_embeddings", self.settings.max_tokens)
        room = min(positions, self.settings.max_tokens) - _SPECIAL_TOKENS
        self.limit = room - _PAIRED_TOKENS * self.paired

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        plain = [_ODD_SPACE.sub(" ", text) for text in texts]
        encoded = self._tokenizer.encode_batch(plain, add_special_tokens=False)
        words = np.fromiter(chain.from_iterable(each.ids for each in encoded), np.int64)
        offsets = [span for each in encoded for span in each.offsets]
        starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
        bounds = bounds_of(np.array([len(each) for each in encoded], np.int64))
        return Tokens(Located(words, starts, ends, bounds))

    def module(self) -> nn.Module:
        with _opening(f"Cannot open the encoder '{self.settings.encoder}'"):
            return self._wrapped(self._pretrained(self._name)[0])

    def _pretrained(self, source: str | Path, **options: Any) -> tuple[Any, dict[str, Any]]:
        return transformers.AutoModel.from_pretrained(
            source,
            config=self._config,
            dtype=torch.float32,
            trust_remote_code=False,
            output_loading_info=True,
            **options,
        )

    def _wrapped(self, encoder: Any) -> nn.Module:
        probe = self._tokenizer.encode("a", "b" if self.paired else None)
        return (PairStates if self.paired else TokenStates)(encoder, probe, self.settings)

    def save(self, folder: Path, module: Any) -> None:
        with _opening(f"Cannot write {folder}"):
            module.encoder.save_pretrained(folder / _FOLDER)
            (folder / _FOLDER / "tokenizer.json").write_text(self._tokenizer.to_str(), "utf-8")

    def load(self, folder: Path) -> nn.Module:
        config = read_json(folder / _FOLDER / "config.json", dict[str, Any])
        with _opening(f"{folder} is damaged"):
            (folder / _FOLDER / "model.safetensors").stat()  # else an index could name a pickle
            self._use(
                config, Tokenizer.from_buffer((folder / _FOLDER / "tokenizer.json").read_bytes())
            )
            encoder, report = self._pretrained(
                folder / _FOLDER, use_safetensors=True, local_files_only=True
            )
        if report["missing_keys"]:
            raise AspectumError(f"{folder} is damaged: its weights do not fit its settings.")
        return self._wrapped(encoder)


def _without_code(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {k: _without_code(v) for k, v in value.items() if not _UNSAFE_KEY.fullmatch(str(k))}


@contextmanager
def _opening(failure: str) -> Iterator[None]:
    """Without the library's progress bars and reports, and with its errors as ours."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, TypeError, RuntimeError, SafetensorError) as error:
        raise AspectumError(f"{failure}: {str(error).strip().splitlines()[0]}") from error


class TokenStates(nn.Module):
    """Frames each passage as the tokenizer framed the probe, and returns its tokens' states."""

    def __init__(self, encoder: Any, probe: Any, settings: EncoderSettings) -> None:
        super().__init__()
        self.encoder, self.width = encoder, encoder.config.hidden_size
        self.learning_rates = {"encoder": settings.encoder_rate / settings.learning_rate}
        # The frame: a special token's id, or None in place of each text, with the segment's type.
        self.frame: list[tuple[int | None, int]] = []
        for index, source in enumerate(probe.sequence_ids):
            if source is None or index == 0 or probe.sequence_ids[index - 1] != source:
                self.frame.append(
                    (probe.ids[index] if source is None else None, probe.type_ids[index])
                )
        encoder.get_input_embeddings().requires_grad_(False)
        getattr(encoder, "embeddings", nn.Module()).requires_grad_(False)
        (getattr(encoder, "pooler", None) or nn.Module()).requires_grad_(False)  # it is never read
        stacks = (each for each in encoder.modules() if isinstance(each, nn.ModuleList))
        next(stacks, nn.ModuleList())[: settings.frozen_layers].requires_grad_(False)

    def encode(self, rows: list[list[Tensor]]) -> Tensor:
        """States (rows, longest, width) for rows of one text each, or two."""
        words, types = [], []
        for row in rows:
            texts = iter(row)
            parts = [next(texts) if n is None else row[0].new_tensor([n]) for n, _ in self.frame]
            words.append(torch.cat(parts))
            kinds = zip(parts, self.frame, strict=True)
            types.append(torch.cat([torch.full_like(part, kind) for part, (_, kind) in kinds]))
        config = self.encoder.config
        inputs = {
            "input_ids": pad_sequence(words, True, getattr(config, "pad_token_id", None) or 0),
            "attention_mask": pad_sequence([torch.ones_like(each) for each in words], True),
        }
        if getattr(config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = pad_sequence(types, True)
        return self.encoder(**inputs).last_hidden_state

    def forward(self, batch: Batch) -> Tensor:
        rows = [[words[:n]] for words, n in zip(batch.words, batch.lengths.tolist(), strict=True)]
        skipped = [n for n, _ in self.frame].index(None)
        return self.encode(rows)[:, skipped : skipped + batch.words.shape[1]]  # (S, T, width)


class PairStates(TokenStates):
    def forward(self, batch: Batch) -> Tensor:
        """(B, width): the first token's state, for each aspect's passage followed by the aspect."""
        rows = []
        for passage, offset in zip(batch.passage.tolist(), batch.offset, strict=True):
            words, inside = batch.words[passage], offset == 0
            first_mention = inside & ((~inside & (inside.cumsum(0) > 0)).cumsum(0) == 0)
            rows.append([words[: batch.lengths[passage]], words[first_mention][:_PAIRED_TOKENS]])
        return self.encode(rows)[:, 0]
