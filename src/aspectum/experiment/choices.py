"""The config groups' choices that have no file: from the registry, and from `conf/presets.yaml`."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import yaml
from hydra.core.config_store import ConfigStore

from aspectum.data.named import PUBLISHED
from aspectum.models.registry import KINDS, load_plugins
from aspectum.networks import settings as networks
from aspectum.vectors import glove

_PACKAGED = Path(__file__).parents[1] / "conf"
CONF = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3] / "conf"

GROUPS: tuple[str, ...] = (
    "model",
    "tagger",
    "data",
    "vectors",
    "trainer",
    "logger",
    "scheduler",
    "experiment",
)
GROUPS += ("normaliser", "features", "classifier", "search")
# These are written without `model.`, as in hops=7.
_TOP_LEVEL = ("hops", "location", "epochs", "patience", "batch_size", "embedding_dim", "text")
_BASES = {  # for a user's own model files
    "word_network": networks.WordSettings,
    "recurrent": networks.RecurrentSettings,
    "encoder": networks.EncoderSettings,
}


def store_choices() -> None:
    load_plugins()
    for group, name, node in _choices():
        at_top = group in ("model", "shared")
        ConfigStore.instance().store(name, node, group, "_global_" if at_top else None)


def choices(group: str) -> list[str]:
    files = (path.stem for path in (CONF / group).glob("*.yaml"))
    return sorted({*files, *(name for own, name, _ in _choices() if own == group)})


def model_config(kind: str, settings: dict[str, Any]) -> dict[str, Any]:
    nested = {key: value for key, value in settings.items() if key not in _TOP_LEVEL}
    top = {key: settings[key] for key in _TOP_LEVEL if key in settings}
    return top | {"model": ({"name": kind, "kind": kind} if kind else {}) | nested}


def defaults(settings: Any) -> dict[str, Any]:
    """Those that the model uses. One without a default has to be given."""
    fields = msgspec.structs.fields(settings)
    values = msgspec.to_builtins(settings(**{each.name: "???" for each in fields if each.required}))
    return {k: v for k, v in values.items() if k not in getattr(settings, "unused", ())}


def _choices() -> Iterator[tuple[str, str, dict[str, Any]]]:
    for name, kind in KINDS.items():
        if name != "pipeline":
            yield "model", name, model_config(name, defaults(kind.settings_type))
    for name, base in _BASES.items():
        yield "shared", name, model_config("", defaults(base))
    yield "shared", "pipeline", {"model": {"kind": "pipeline", "balance": "none"}}
    yield "tagger", "words", defaults(networks.WordTaggerSettings)
    tagger = defaults(networks.EncoderTaggerSettings)
    yield (
        "tagger",
        "encoder",
        tagger | {"encoder": f"${{oc.select:model.encoder,{tagger['encoder']}}}"},
    )
    for name in glove.NAMES:
        yield "vectors", name, {"name": name, "path": None}
    yield "vectors", "learned", {"name": None, "path": None}
    for name, files in (PUBLISHED | {"imdb": {"train": None}}).items():
        if "train" in files:
            split = {} if "dev" in files else {"dev_share": 0.1, "split_seed": 0}
            yield "data", name, {"name": name, **split}
    for group, entries in _presets().items():
        for name, node in entries.items():
            yield group, name, _pipeline(name, *node) if group == "model" else node


def _pipeline(name: str, features: str, classifier: str) -> dict[str, Any]:
    # The search comes before the classifier, whose name it looks up.
    parts = {"search": None, "normaliser": "plain", "features": features, "classifier": classifier}
    chosen = [{f"/{group}": choice} for group, choice in parts.items()]
    return {"defaults": ["/shared/pipeline", *chosen, "_self_"], "model": {"name": name}}


@cache
def _presets() -> dict[str, dict[str, Any]]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load((CONF / "presets.yaml").read_bytes(), loader)
