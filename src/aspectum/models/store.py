"""Opening a saved model."""

from pathlib import Path
from typing import Any

from aspectum.errors import AspectumError, describe
from aspectum.files import digest, read_versioned_json, sha256
from aspectum.models.analyzer import Analyzer
from aspectum.models.base import Model
from aspectum.models.manifest import FORMAT_VERSION, MANIFEST, Manifest, StoredVectors
from aspectum.models.migrations import stored_languages, upgrade_manifest
from aspectum.models.registry import kind_named
from aspectum.models.seen import SeenTexts
from aspectum.networks.settings import TaggerSettings
from aspectum.pretrained import model_folder
from aspectum.settings import parse_settings
from aspectum.tasks import POLARITY, TASKS, Task
from aspectum.vectors.cache import cached_vectors, open_vectors
from aspectum.vectors.table import WordVectors


def _manifest_path(folder: Path) -> Path:
    if not (path := folder / MANIFEST).is_file():
        why = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise AspectumError(f"{folder} is not a saved model: {why}.")
    return path


def model_digest(folder: Path) -> str:
    """A short name for what a saved model has learned."""
    return digest(
        [sha256(p) for p in (_manifest_path(folder), *sorted(folder.glob("*.safetensors")))]
    )


def teacher_folders(name: str) -> list[Path]:
    """A saved model, or all those in a folder, such as the seeds of a sweep."""
    folder = model_folder(name)
    inside = [] if (folder / MANIFEST).exists() else sorted(folder.glob(f"[!.]*/{MANIFEST}"))
    return [each.parent for each in inside] or [folder]


def read_manifest(folder: Path) -> Manifest:
    manifest = read_versioned_json(_manifest_path(folder), Manifest, FORMAT_VERSION)
    if manifest.format_version == 1:
        upgrade_manifest(manifest)
    return manifest


def task_of(manifest: Manifest) -> Task:
    if manifest.task not in TASKS:
        raise AspectumError(f"There is no task named '{manifest.task}'; upgrade Aspectum.")
    return TASKS[manifest.task]


def read_seen(folder: Path) -> SeenTexts:
    known = read_manifest(folder).format_version > 1
    return SeenTexts.load(folder) if known else SeenTexts.of(complete=False)


def load_model(folder: Path, device: str = "auto", *, bfloat16: bool = False) -> Model:
    manifest, path = read_manifest(folder), str(folder / MANIFEST)
    kind = kind_named(manifest.kind)
    settings = parse_settings(manifest.settings, kind.settings_type, path)
    vectors = _find_vectors(folder, manifest.vectors) if manifest.vectors else None
    model = kind.new(settings, vectors, POLARITY if manifest.tagger else task_of(manifest))
    model.label_counts, model.temperature = manifest.label_counts, manifest.temperature
    if manifest.vectors:
        model.vector_source = manifest.vectors.source
    try:
        model.seen, model.languages = read_seen(folder), manifest.languages
        if manifest.format_version == 1:
            model.languages = stored_languages(folder, vectors)
        if manifest.tagger:
            shape: Any = TaggerSettings
            model = Analyzer(model, parse_settings(manifest.tagger, shape, path))
        model.load_state(folder)
    except OSError as error:
        raise AspectumError(f"{folder} is incomplete: {describe(error)}") from error
    model.use(device, bfloat16=bfloat16)
    return model


def _find_vectors(folder: Path, wanted: StoredVectors) -> WordVectors:
    source = wanted.source.path or wanted.source.name
    problem = "other vectors are there now"
    try:
        if (folder / "vectors").is_dir():
            source, found = str(folder / "vectors"), WordVectors(folder / "vectors")
            if found.fingerprint == wanted.fingerprint:
                return found
        elif cached := cached_vectors(wanted.fingerprint):
            return cached
        elif (again := open_vectors(wanted.source, wanted.dim)) and (
            again.fingerprint == wanted.fingerprint
        ):
            return again
    except (AspectumError, OSError) as error:
        problem = describe(error).rstrip(".")
    raise AspectumError(
        f"{folder} needs the word vectors it was trained with, from {source} ({problem}). "
        "Put them back, or run `aspectum export` where it was trained for a self-contained copy."
    )
