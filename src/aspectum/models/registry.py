"""The kinds of model, by name. A saved model names its kind, and never code to import."""

import inspect
import re
from dataclasses import dataclass
from importlib import metadata
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from aspectum.errors import AspectumError
from aspectum.networks import settings as networks
from aspectum.settings import Settings

if TYPE_CHECKING:
    from aspectum.models.base import Model
    from aspectum.tasks import Task
    from aspectum.vectors.table import WordVectors

ENTRY_POINTS = "aspectum.models"
_EXTRACTOR = ("aspectum.models.extractors:OpinionModel", "aspectum.networks.extractor:Extractor")
_NEURAL = "aspectum.models.neural:NeuralClassifier"


@dataclass(frozen=True)
class Kind:
    """Ours name their classes as `module:Class`, so that none is imported before it is needed."""

    name: str
    settings: type[Settings] | str
    model: type | str
    head: type | str | None = None  # a network's

    @property
    def settings_type(self) -> Any:
        return resolved(self.settings)

    @property
    def model_class(self) -> type[Model]:
        return resolved(self.model)

    def new(self, settings: Any, vectors: WordVectors | None, task: Task) -> Model:
        model = self.model_class.for_task(task)(settings, vectors)
        model.kind, model.task = self, task
        return model


def resolved(given: Any) -> Any:
    return resolve_name(given) if isinstance(given, str) else given


def _network(name: str, head: str, settings: type[Settings]) -> Kind:
    return Kind(name, settings, _NEURAL, f"aspectum.networks.{name}:{head}")


KINDS = {
    kind.name: kind
    for kind in (
        _network("memnet", "MemNet", networks.MemNetSettings),
        _network("memnet_plus", "MemNetPlus", networks.MemNetPlusSettings),
        _network("memnet_encoder", "MemNetEncoder", networks.MemNetEncoderSettings),
        _network("context_avg", "ContextAverage", networks.WordSettings),
        _network("lstm", "Lstm", networks.LstmSettings),
        _network("td_lstm", "TdLstm", networks.RecurrentSettings),
        _network("ram", "Ram", networks.RamSettings),
        _network("tc_lstm", "TcLstm", networks.ReaderSettings),
        _network("atae_lstm", "AtaeLstm", networks.ReaderSettings),
        _network("ian", "Ian", networks.ReaderSettings),
        _network("aoa", "Aoa", networks.ReaderSettings),
        _network("cabasc", "Cabasc", networks.ReaderSettings),
        _network("tnet", "TNet", networks.TNetSettings),
        _network("mgan", "Mgan", networks.ReaderSettings),
        _network("asgcn", "Asgcn", networks.AsgcnSettings),
        _network("aen", "Aen", networks.AenSettings),
        _network("lcf", "Lcf", networks.LcfSettings),
        _network("encoder_pair", "EncoderPair", networks.EncoderPairSettings),
        Kind("extractor", networks.ExtractorSettings, *_EXTRACTOR),
        Kind("extractor_encoder", networks.ExtractorEncoderSettings, *_EXTRACTOR),
        Kind("majority", Settings, "aspectum.classical.majority:Majority"),
        Kind(
            "pipeline",
            "aspectum.classical.settings:PipelineSettings",
            "aspectum.classical.pipeline:Pipeline",
        ),
    )
}
_OURS = {*KINDS}
registered: dict[str, type] = {}  # all that came from outside, attention scores too


def register(name: str, definition: type, settings: type[Settings] | None) -> None:
    """See `aspectum.register`."""
    from aspectum.models.base import Model

    if not re.fullmatch(r"[A-Za-z]\w*", name) or name in _OURS:
        raise AspectumError(f"'{name}' is taken, or is not a name of letters, digits and _.")
    if inspect.isclass(definition) and issubclass(definition, Model):
        own = settings or getattr(definition, "settings_type", Settings)
        KINDS[name] = Kind(name, own, definition)
    else:
        _register_module(name, definition, settings)
    registered[name] = definition


def _register_module(name: str, definition: type, settings: type[Settings] | None) -> None:
    from torch import nn

    from aspectum.networks.attention import SCORES, Attention

    if not (inspect.isclass(definition) and issubclass(definition, nn.Module)):
        raise AspectumError("register takes a class: a torch module, an Attention or a Model.")
    if issubclass(definition, Attention):
        if name in SCORES and name not in registered:
            raise AspectumError(f"The score '{name}' is taken.")
        SCORES[name] = definition
        return
    hint = inspect.signature(definition.__init__, eval_str=True).parameters.get("settings")
    settings = settings or (hint and hint.annotation)  # type: ignore[assignment]
    if not (inspect.isclass(settings) and hasattr(settings, "backbone")):
        raise AspectumError(
            f"Give '{name}' settings= that are or extend WordSettings, RecurrentSettings or "
            "EncoderSettings, which choose its backbone."
        )
    KINDS[name] = Kind(name, settings, _NEURAL, definition)


def load_plugins() -> None:
    """Each entry point names a class to register, or a module that registers its own."""
    for entry in metadata.entry_points(group=ENTRY_POINTS):
        try:
            found = entry.load()
        except (ImportError, AttributeError) as error:
            raise AspectumError(f"The plugin {entry.value} cannot be loaded: {error}") from error
        if inspect.isclass(found) and found not in registered.values():
            register(entry.name, found, None)


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        load_plugins()
    if name not in KINDS:
        raise AspectumError(
            f"There is no kind of model named '{name}'. If it is your own, install its package or "
            "call aspectum.register first; if not, upgrade Aspectum."
        )
    return KINDS[name]
