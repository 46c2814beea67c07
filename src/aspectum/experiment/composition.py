"""From overrides to a job's config, through Hydra."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from aspectum.errors import AspectumError
from aspectum.experiment import overrides as syntax
from aspectum.experiment.choices import CONF, defaults, model_config, store_choices
from aspectum.pretrained import model_folder


def prepare(overrides: list[str], config_dir: Path | None = None) -> list[str]:
    """Offers Hydra every choice, and gives the overrides as it is to get them."""
    store_choices()
    with _explained():
        overrides = syntax.prepare(overrides, config_dir)
        if folder := syntax.first_value(overrides, "init"):
            return _from_saved(folder, overrides)
        task, *chosen = (syntax.first_value(overrides, n) for n in ("task", "model", "experiment"))
        if task in ("triplets", "quads", "categories") and not any(chosen):
            return [*overrides, "model=extractor"]  # the default model cannot learn these
    return overrides


def _from_saved(folder: str, overrides: list[str]) -> list[str]:
    """With init=, the saved model's settings take the place of the defaults."""
    from aspectum.models.registry import kind_named
    from aspectum.models.store import read_manifest

    saved = read_manifest(model_folder(folder))
    kind = kind_named(saved.kind)
    if not kind.model_class.learns_on:
        raise AspectumError(f"init={folder} is no neural network, so it cannot go on training.")
    if (asked := syntax.first_value(overrides, "model")) not in (None, saved.kind):
        raise AspectumError(f"init={folder} is a {saved.kind}, not a {asked}. Leave model= out.")
    known = defaults(kind.settings_type)
    settings = known | {k: v for k, v in saved.settings.items() if k in known and k != "teacher"}
    ConfigStore.instance().store("init", model_config(saved.kind, settings), "model", "_global_")
    if saved.tagger:
        ConfigStore.instance().store("init", saved.tagger, "tagger")
    first = ["tagger=init"] if saved.tagger else [f"task={saved.task}"] * (saved.task != "polarity")
    return [*first, *(each for each in overrides if not each.startswith("model=")), "model=init"]


def compose(overrides: list[str]) -> dict[str, Any]:
    with _explained():
        if several := [each for each in syntax.parsed(overrides) if each.is_sweep_override()]:
            raise AspectumError(
                f"'{several[0].input_line}' has several values. To sweep over them, give the "
                "command --multirun or -m."
            )
        return resolved(_composed(overrides))


def asks_for_sweep(overrides: list[str]) -> bool:
    """Composing takes a tenth of a second, and only an experiment can set the mode unseen."""
    if mode := syntax.first_value(overrides, "hydra.mode"):
        return mode == RunMode.MULTIRUN.name
    if not (name := syntax.first_value(overrides, "experiment")):
        return False
    paths = [each for each in overrides if each.startswith("hydra.searchpath=")]
    with _explained():
        config = _composed([f"experiment={name}", *paths], return_hydra_config=True)
    return config.hydra.mode == RunMode.MULTIRUN


def _composed(overrides: list[str], **options: Any) -> DictConfig:
    try:
        context = hydra.initialize_config_dir(str(CONF), version_base="1.3")
    except ValueError as error:
        raise AspectumError(
            "Hydra serves one application at a time, and another is using it. Call aspectum.train "
            "outside your @hydra.main function or hydra.initialize block."
        ) from error
    with context:
        return hydra.compose("train", overrides, **options)


def resolved(config: DictConfig) -> dict[str, Any]:
    with _explained():
        values: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    return values


def run_hydra(task: Callable[[DictConfig], Any], arguments: list[str]) -> None:
    """As if `task` were a script's main function, and these its command line."""
    from unittest.mock import patch  # a slow import

    with (
        patch.object(sys, "argv", [sys.argv[0], *arguments]),
        patch.dict(os.environ, HYDRA_FULL_ERROR="1"),  # so that it raises
        # One of Hydra 1.3's help texts is not a string, which argparse has refused since 3.14.
        patch.object(argparse.ArgumentParser, "_check_help", lambda *_: None),
        _explained(),
    ):
        hydra.main(str(CONF), "train", version_base="1.3")(task)()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise AspectumError(syntax.explain(error)) from error
