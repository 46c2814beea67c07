"""Reading the models of format 1 as those of today."""

import re
from pathlib import Path

import numpy as np

from aspectum.arrays import read_arrays
from aspectum.models.manifest import Manifest
from aspectum.networks.vocabulary import Vocabulary, Words
from aspectum.text.languages import languages_of
from aspectum.vectors.table import WordVectors

WEIGHTS = "weights.safetensors"
_WORDS = 2000  # enough to show a language

_RENAMED = {  # of memnet, and then of context_avg
    "attend_memory": "attention.memory.weight",
    "attend_query": "attention.query.weight",
    "attend_bias": "attention.query.bias",
    "carry": "carry.weight",
    "carry_bias": "carry.bias",
    "classes": "classify.weight",
    "class_bias": "classify.bias",
    "distances": "distances.weight",
    "weight": "classify.weight",
    "bias": "classify.bias",
}


def read_weights(folder: Path, vocabulary: Vocabulary) -> dict[str, np.ndarray]:
    if not (folder / WEIGHTS).exists() and (folder / "head.safetensors").exists():
        parts = ["head", "backbone"][: 1 + isinstance(vocabulary, Words)]  # each had a file
        arrays = {part: read_arrays(folder / f"{part}.safetensors") for part in parts}
        return {f"{part}.{name}": each for part in parts for name, each in arrays[part].items()}
    weights = read_arrays(folder / WEIGHTS)
    if "table" not in weights or not isinstance(vocabulary, Words):
        return weights
    table, start = weights.pop("table"), vocabulary.lexicon.table  # tuned vectors were kept whole
    upgraded = {
        f"head.{_RENAMED.get(name, name)}": each[None]
        if name in ("attend_memory", "attend_query")
        else each
        for name, each in weights.items()
    }
    if len(table) > 1:
        upgraded["backbone.tuning.weight"] = table - start if table.shape == start.shape else table
    return upgraded


def upgrade_manifest(manifest: Manifest) -> None:
    manifest.task = "terms" if manifest.tagger else "polarity" if manifest.has_aspects else "review"
    if manifest.kind == "lstm":
        manifest.settings["residual"] = False  # it had no effect


def stored_languages(folder: Path, vectors: WordVectors | None) -> list[str]:
    """Format 1 does not say which languages a model reads, but its words do."""
    paths = [folder / "words.json", folder / "encoder/tokenizer.json"]
    text = "".join(path.read_text("utf-8", "replace") for path in paths if path.is_file())
    words = re.findall(r'"[Ġ▁]?([^\W\d_]{2,})"', text)
    if vectors and len(words) < _WORDS:
        words += vectors.words()[:_WORDS]
    texts = [" ".join(words[start::20][:100]) for start in range(20)]
    return words and (languages_of(texts) or ["English"])
