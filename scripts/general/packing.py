"""The trained student as the package holds it."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

import aspectum
from aspectum.models.seen import SeenTexts
from aspectum.pretrained import FOLDER, GENERAL
from aspectum.runtime.engines import remembered
from aspectum.vectors.cache import VectorSource

# The settings that `init=general` starts from, in place of those that the student was trained with.
_GOING_ON = {"epochs": 8, "batch_size": 8, "learning_rate": 0.001, "extra_ratio": 1.0}


def pack(student: Path, train: Iterable[str], dev: Iterable[str]) -> None:
    """`train` and `dev` are the texts that it is to know as seen."""
    model = aspectum.load(student)
    model.settings = replace(model.settings, **_GOING_ON)
    model.vector_source, model.seen = VectorSource(name=GENERAL), SeenTexts.of(train, dev)
    model.rehearsal = Path(__file__).with_name("rehearsal.txt").read_text("utf-8").splitlines()
    shutil.rmtree(FOLDER / GENERAL, ignore_errors=True)
    (FOLDER / GENERAL).mkdir()
    model.save_without_vectors(FOLDER / GENERAL)
    pack_graph()


def pack_graph() -> None:
    """So that the first answer needs no torch. Its name changes with the networks' source."""
    shutil.rmtree(FOLDER / "graphs", ignore_errors=True)
    network = aspectum.load(GENERAL).networks[0]
    network.engine  # noqa: B018 (traces the graph, and checks it against the module)
    (FOLDER / "graphs").mkdir()
    (FOLDER / "graphs" / network.key).write_bytes(remembered(network.key))
