"""The trained student as the package holds it."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

import aspectum
from aspectum.models.extractors import OpinionModel
from aspectum.models.seen import SeenTexts
from aspectum.pretrained import FOLDER, GENERAL
from aspectum.records import Document
from aspectum.runtime.engines import remembered
from aspectum.tasks.finding import THRESHOLDS
from aspectum.vectors.cache import VectorSource

# The settings that `init=general` starts from, in place of those that the student was trained with.
_GOING_ON = {"epochs": 14, "batch_size": 16, "learning_rate": 0.002, "extra_ratio": 0.6}
_GOING_ON |= {"dropout": 0.35, "state_dropout": 0.3, "pair_dropout": 0.3, "word_dropout": 0.05}


def pack(student: Path, train: Iterable[str], dev: Sequence[Document]) -> None:
    """`train` has the texts that it is to know as seen."""
    model = aspectum.load(student)
    _choose_threshold(model, dev)
    model.settings = replace(model.settings, **_GOING_ON)
    model.vector_source = VectorSource(name=GENERAL)
    model.seen = SeenTexts.of(train, (each.text for each in dev))
    model.rehearsal = Path(__file__).with_name("rehearsal.txt").read_text("utf-8").splitlines()
    shutil.rmtree(FOLDER / GENERAL, ignore_errors=True)
    (FOLDER / GENERAL).mkdir()
    model.save_without_vectors(FOLDER / GENERAL)
    pack_graph()


def _choose_threshold(model: OpinionModel, dev: Sequence[Document]) -> None:
    """Training chooses it for triplets alone, but a report needs the terms as much."""
    buffer = model.module.get_buffer("head.threshold")

    def both(threshold: float) -> float:
        buffer.fill_(threshold)
        scores = model.task.evaluate(model, dev, published=True, is_dev=True).scores
        triplets, terms = scores.f1, scores.parts["aspect and polarity"].f1
        print(f"threshold {threshold}: triplets {triplets:.1%}, terms {terms:.1%}")
        return triplets + terms

    buffer.fill_(max(sorted(THRESHOLDS), key=both))


def pack_graph() -> None:
    """So that the first answer needs no torch. Its name changes with the networks' source."""
    shutil.rmtree(FOLDER / "graphs", ignore_errors=True)
    network = aspectum.load(GENERAL).networks[0]
    network.engine  # noqa: B018 (traces the graph, and checks it against the module)
    (FOLDER / "graphs").mkdir()
    (FOLDER / "graphs" / network.key).write_bytes(remembered(network.key))
