"""The file that says what a model's folder holds."""

from typing import Any

import msgspec

from aspectum.settings import Positive
from aspectum.vectors.cache import VectorSource

FORMAT_VERSION = 2
MANIFEST = "model.json"
TAGGER_FOLDER = "tagger"


class StoredVectors(msgspec.Struct):
    source: VectorSource
    dim: int
    fingerprint: str


class Manifest(msgspec.Struct, omit_defaults=True):
    format_version: int
    aspectum_version: str
    kind: str
    label_counts: dict[str, int]
    settings: dict[str, Any]
    vectors: StoredVectors | None
    temperature: Positive = 1.0
    tagger: dict[str, Any] | None = None
    languages: list[str] = []  # that it reads; empty for any
    task: str = ""
    has_aspects: bool | None = None  # format 1 has this in place of the task
