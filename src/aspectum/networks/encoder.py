"""A pretrained Hugging Face encoder as the backbone."""

from pathlib import Path
from typing import Any

import regex
import torch
from torch import Tensor, nn

from aspectum.errors import AspectumError
from aspectum.networks.batch import Batch
from aspectum.networks.network import token_mask
from aspectum.networks.settings import EncoderSettings
from aspectum.networks.vocabulary import ENCODER_FOLDER, PAIRED_TOKENS, Subwords, library_errors

with library_errors("Cannot import transformers"):
    import transformers

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

# A config can name code to fetch and run, under keys such as these.
_UNSAFE_KEY = regex.compile(r"_.*|.*implementation.*|auto_map|quantization_config|transformers_.*")


class Encoder(nn.Module):
    """Frames each passage with the special tokens, and gives its own tokens' states."""

    def __init__(self, settings: EncoderSettings, subwords: Subwords, saved: Path | None) -> None:
        super().__init__()
        self.encoder = _open(settings.encoder, subwords.config, saved)
        self.width = self.encoder.config.hidden_size
        self.learning_rates = {"encoder": settings.encoder_rate / settings.learning_rate}
        # The frame: a special token's id, or None in place of each text, with the segment's type.
        probe = subwords.tokenizer.encode("a", "b" if isinstance(self, PairEncoder) else None)
        sources = probe.sequence_ids
        self.frame: list[tuple[int | None, int]] = [
            (probe.ids[index] if source is None else None, probe.type_ids[index])
            for index, source in enumerate(sources)
            if source is None or index == 0 or sources[index - 1] != source
        ]
        self.encoder.get_input_embeddings().requires_grad_(False)
        for name in ("embeddings", "pooler"):  # the pooler is never read
            (getattr(self.encoder, name, None) or nn.Module()).requires_grad_(False)

    def freeze(self, lowest: int) -> None:
        count = self.encoder.config.num_hidden_layers
        stacks = (each for each in self.encoder.modules() if isinstance(each, nn.ModuleList))
        layers = next((each for each in stacks if len(each) == count), nn.ModuleList())
        if lowest and not layers:
            raise AspectumError(
                "This encoder's layers share their weights, so the lowest cannot be frozen alone. "
                "Set its frozen_layers=0."
            )
        if lowest > count:
            raise AspectumError(f"frozen_layers={lowest}, but the encoder has {count} layers.")
        layers[:lowest].requires_grad_(False)

    def forward(self, batch: Batch) -> Tensor:
        skipped = [token for token, _ in self.frame].index(None)
        states = self.encode((batch.words, token_mask(batch)))
        return states[:, skipped : skipped + batch.words.shape[1]]  # (S, T, width)

    def encode(self, *texts: tuple[Tensor, Tensor]) -> Tensor:
        """States for one text a row, or two. A text is ids (rows, T), and a mask of its own."""
        column, given = texts[0][0][:, :1].long() * 0, iter(texts)
        parts = [next(given) if n is None else (column + n, column == 0) for n, _ in self.frame]
        ids, mask = (torch.cat([part[side].long() for part in parts], 1) for side in (0, 1))
        types = torch.cat(
            [p[0] * 0 + kind for p, (_, kind) in zip(parts, self.frame, strict=True)], 1
        )
        # What is masked moves to the end of its row.
        steps = torch.arange(ids.shape[1], device=ids.device)
        order = (steps + (1 - mask) * ids.shape[1]).argsort(1)[:, : mask.sum(1).max()]
        config, mask = self.encoder.config, mask.gather(1, order)
        ids = torch.where(mask > 0, ids.gather(1, order), getattr(config, "pad_token_id", 0) or 0)
        inputs = {"input_ids": ids, "attention_mask": mask}
        if getattr(config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = types.gather(1, order)
        return self.encoder(**inputs).last_hidden_state

    def save(self, folder: Path) -> None:
        with library_errors(f"Cannot write {folder}"):
            self.encoder.save_pretrained(folder / ENCODER_FOLDER)


class PairEncoder(Encoder):
    """Reads a passage anew for each aspect, followed by it. Its states are (B, _, width)."""

    def forward(self, batch: Batch) -> Tensor:
        words, inside = batch.words[batch.passage], (batch.offset == 0).long()
        first_mention = inside * (((1 - inside) * inside.cumsum(1)).cumsum(1) == 0).long()
        aspect = (first_mention > 0) & (first_mention.cumsum(1) <= PAIRED_TOKENS)
        return self.encode((words, token_mask(batch)[batch.passage]), (words, aspect))


def pretrained_parts(name: str) -> tuple[dict[str, Any], Any]:
    """An encoder's config and tokeniser."""
    source = str(Path(name).expanduser())
    with library_errors(f"Cannot open the encoder '{name}'"):
        config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
        if getattr(config, "is_encoder_decoder", False):
            raise AspectumError(f"'{name}' has a decoder; choose an encoder alone.")
        wrapper = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        return config.to_dict(), wrapper.backend_tokenizer


def _open(name: str, config: dict[str, Any], saved: Path | None) -> Any:
    with library_errors(f"{saved} is damaged" if saved else f"Cannot open the encoder '{name}'"):
        if saved:
            (saved / ENCODER_FOLDER / "model.safetensors").stat()  # or an index may name a pickle
        encoder, report = transformers.AutoModel.from_pretrained(
            saved / ENCODER_FOLDER if saved else Path(name).expanduser().as_posix(),
            config=transformers.AutoConfig.for_model(**_without_code(config)),
            dtype=torch.float32,
            # On a CPU, the fused attention trains more slowly than the plain one.
            attn_implementation=None if saved or torch.cuda.is_available() else "eager",
            trust_remote_code=False,
            output_loading_info=True,
            use_safetensors=True if saved else None,
            local_files_only=bool(saved),
        )
    if saved and report["missing_keys"]:
        raise AspectumError(f"{saved} is damaged: its weights do not fit its settings.")
    return encoder


def _without_code(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {k: _without_code(v) for k, v in value.items() if not _UNSAFE_KEY.fullmatch(str(k))}
