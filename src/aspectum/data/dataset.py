"""A data set ready for training: its three splits, and where they came from."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec

from aspectum.data.extra import (
    evaluated_texts,
    excluded_texts,
    read_extra,
    read_unlabelled,
    source_path,
)
from aspectum.data.frames import Frame
from aspectum.data.labelled import LabelledFile, read_labelled
from aspectum.data.named import NAMES, SAMPLES, convention_of, named_files
from aspectum.data.opinions import read_opinions
from aspectum.data.readers.folders import corpus_splits, review_files
from aspectum.data.splits import hold_out, hold_out_documents
from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError
from aspectum.files import digest, sha256
from aspectum.recent import Recent
from aspectum.records import Document, Example, documents_of, examples_of, text_key, words_key

Share = Annotated[float, msgspec.Meta(gt=0, le=0.5)]
Seed = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]

# A bundled sample's share and seed are fixed, so that `evaluate` never scores what a model saw.
_SAMPLE_TEST = (0.2, 0)
FEW_TEXTS = 500
IN_TRAINING = "texts also in the training set"


class DataSettings(ReadOptions, frozen=True):
    name: str = "files"
    train: str | None = None
    dev: str | None = None
    test: str | None = None
    exclude: str | None = None  # a file whose texts are left out of the training file
    dev_share: Share = 0.1
    test_share: Share = 0.2
    split_seed: Seed = 0  # not the run's seed: runs that are compared must share their splits
    extra: str | list[str] | None = None  # more labelled training data: named sets or files
    unlabelled: str | list[str] | None = None  # texts for a teacher to label

    def __post_init__(self) -> None:
        if self.name == "files" and not self.train:
            raise ValueError("data=files needs a training file, as in data.train=reviews.csv")
        if self.name != "files" and (self.train or self.dev or self.test):
            raise ValueError(f"{self.name} has its own files; for yours, use data=files")


@dataclass(frozen=True)
class Dataset:
    documents: dict[str, list[Document]]  # of train, dev and test
    files: dict[str, dict[str, str]]  # path and SHA-256 for each split that has a file
    counts: dict[str, dict[str, int]]  # for each split, rows left out, repaired or overlapping
    fingerprint: str  # of the examples in each split, whatever files they came from
    extra: list[Document] = field(default_factory=list)
    unlabelled: list[Document] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)  # of how each user's file was understood

    @cached_property
    def train(self) -> list[Example]:
        return examples_of(self.documents["train"])

    @cached_property
    def dev(self) -> list[Example]:
        return examples_of(self.documents["dev"])

    @cached_property
    def test(self) -> list[Example]:
        return examples_of(self.documents["test"])


_latest = Recent[Dataset](2)


def load_dataset(
    settings: DataSettings,
    *,
    aspects: bool | None = None,
    parts: frozenset[str] = frozenset(),
    frames: Mapping[str, Frame] | None = None,
    known: Sequence[str] = (),
) -> Dataset:
    """Read and split the data. With `aspects=None` it has aspects if its files do.

    With `parts`, such as aspect and opinion, the files must annotate those, and all of each
    opinion is read. `frames` take the place of those splits' files. `known` are the labels of an
    extractor that is to go on training. No split is cut from a few texts for it: those stay empty.
    """
    paths: dict[str, Any] = _paths(settings) | dict(frames or {})
    for role in ("extra", "unlabelled"):
        paths |= {f"{role} {each}": source_path(each) for each in sources(settings, role)}
    files = {split: {"path": str(path), "sha256": _sha256(path)} for split, path in paths.items()}
    key = digest(
        [msgspec.to_builtins(settings, str_keys=True), files, aspects, sorted(parts), known]
    )
    return _latest.get(key, lambda: _build(settings, paths, files, aspects, parts, known))


def sources(settings: DataSettings, role: str) -> list[str]:
    given = getattr(settings, role) or []
    return [given] if isinstance(given, str) else list(dict.fromkeys(given))


def read_file(
    path: Path | Frame,
    options: ReadOptions,
    *,
    aspects: bool | None,
    parts: Set[str] = frozenset(),
    **more: Any,
) -> LabelledFile:
    if parts:
        return read_opinions(path, options, parts, **more)
    return read_labelled(path, options, aspects=aspects, **more)


def named_test_set(name: str, options: ReadOptions, **how: Any) -> LabelledFile:
    """`how` is as for `read_file`."""
    if "test" in (paths := named_files(name, ("test",))):
        return read_file(paths["test"], options, **how)
    whole = read_file(named_files(name, ("train",))["train"], options, **how)
    splits = _splits({"train": whole}, DataSettings(name=name), cut=["test"])
    return LabelledFile(splits["test"], Counter())


def _paths(settings: DataSettings) -> dict[str, Path]:
    if settings.name != "files":
        return named_files(settings.name)
    given = {"train": settings.train, "dev": settings.dev, "test": settings.test}
    given["exclude"] = settings.exclude
    paths = {split: Path(path).expanduser() for split, path in given.items() if path}
    train = paths.pop("train")
    return {"train": train} | corpus_splits(train, settings.codec) | paths


def _sha256(path: Path | Frame) -> str:
    if isinstance(path, Frame):
        return hashlib.sha256(msgspec.json.encode(path)).hexdigest()
    if not path.is_dir():
        return sha256(path)
    listing = "".join(f"{sha256(f)} {f.relative_to(path).as_posix()}\n" for f in review_files(path))
    return hashlib.sha256(listing.encode(errors="replace")).hexdigest()


def _build(
    settings: DataSettings,
    paths: dict[str, Path],
    files: dict[str, dict[str, str]],
    aspects: bool | None,
    parts: frozenset[str],
    known: Sequence[str],
) -> Dataset:
    texts = excluded_texts(paths["exclude"], settings) if "exclude" in paths else set()
    excluded = {*map(words_key, texts)}
    read = {
        "train": read_file(
            paths["train"], settings, aspects=aspects, parts=parts, labels=known, excluded=excluded
        )
    }
    examples = read["train"].examples
    labels = list(known) or sorted({str(example.label) for example in examples})
    if len(labels) < 2:
        raise AspectumError(
            f"Every example in {paths['train']} is '{labels[0]}'. Training needs a second label."
        )
    how: dict[str, Any] = {"aspects": bool(examples[0].spans), "labels": labels}
    read |= {
        s: read_file(paths[s], settings, parts=parts, **how) for s in ("test", "dev") if s in paths
    }
    few = known and "dev" not in read and len(read["train"].documents) < FEW_TEXTS
    cut = [split for split in ("test", "dev") if split not in read and not few]
    documents: dict[str, list[Document]] = {"dev": [], "test": []}
    documents |= _splits(read, settings, cut)
    documents["train"] = _annotated(documents["train"], settings.name)
    train, dev, test = (examples_of(documents[split]) for split in ("train", "dev", "test"))
    if lost := set(labels) - {*known, *(example.label for example in train)}:
        raise AspectumError(
            f"{paths['train']} has too few texts labelled '{min(lost)}' to train on some and "
            "evaluate on others. Add more, or give data.dev= and data.test= files."
        )
    _refuse_repeats(train, dev, test)

    counts = {split: labelled.counts for split, labelled in read.items()}
    seen = {text_key(example.text) for example in train}
    for split in sorted(read.keys() - {"train"}):
        shared = {text_key(example.text) for example in examples_of(documents[split])} & seen
        counts[split] = counts[split] + Counter({IN_TRAINING: len(shared)})
    data = Dataset(
        documents, files, {}, digest([documents, sorted(parts)] if parts else [train, dev, test])
    )
    if settings.name == "files":
        data.summaries.extend(each.summary for each in read.values())
    counts |= _add_other_sources(data, settings, paths, labels, parts)
    data.counts.update({split: dict(counted) for split, counted in counts.items() if counted})
    return data


def _refuse_repeats(train: list[Example], dev: list[Example], test: list[Example]) -> None:
    for name, other, key in (("dev", dev, "data.dev"), ("training", train + dev, "it")):
        known = {words_key(example.text) for example in other}
        if test and all(words_key(example.text) in known for example in test):
            raise AspectumError(
                f"Every test text is in the {name} set too, so there is nothing new to score. Give "
                f"another data.test, or leave {key} out to have it cut from the training file."
            )


def _annotated(documents: list[Document], name: str) -> list[Document]:
    """OATS has reviews that were never annotated. They would teach that nothing is said."""
    return (
        [each for each in documents if each.opinions]
        if convention_of(name) == "oats"
        else documents
    )


def _splits(
    read: dict[str, LabelledFile], settings: DataSettings, cut: list[str]
) -> dict[str, list[Document]]:
    """Each file is a split, and those in `cut` are taken from the training file."""
    shares = {"test": _test_split(settings), "dev": (settings.dev_share, settings.split_seed)}
    if read["train"].documents[0].annotates:
        documents = {split: file.documents for split, file in read.items()}
        for split in cut:
            documents["train"], documents[split] = hold_out_documents(
                documents["train"], *shares[split]
            )
        return documents
    examples = {split: file.examples for split, file in read.items()}
    for split in cut:
        examples["train"], examples[split] = hold_out(examples["train"], *shares[split])
    return _documents(read, examples, settings)


def _documents(
    read: dict[str, LabelledFile], splits: dict[str, list[Example]], settings: DataSettings
) -> dict[str, list[Document]]:
    """The splits' examples, and then the documents without a label.

    One of those in the training file follows its text's other aspects, or else a hash of the text.
    """
    unjudged: dict[str, list[Document]] = {split: [] for split in splits}
    for split, file in read.items():
        unjudged[split] = [d for d in file.documents if not any(o.polarity for o in d.opinions)]
    if pending := unjudged["train"]:
        cut = {split: examples for split, examples in splits.items() if split not in read}
        known = {text_key(e.text): split for split in ("train", *cut) for e in splits[split]}
        test_share, test_seed = _test_split(settings) if "test" in cut else (0, 0)
        dev_share = settings.dev_share * ("dev" in cut)
        unjudged["train"] = []
        for example in pending:
            key = text_key(example.text)
            in_test = _hashed(key, "test", test_seed) < test_share
            in_dev = _hashed(key, "dev", settings.split_seed) < dev_share
            drawn = "test" if in_test else "dev" if in_dev else "train"
            unjudged[known.get(key, drawn)].append(example)
    return {split: documents_of(splits[split]) + unjudged[split] for split in splits}


def _hashed(*values: object) -> float:
    return int(digest(values), 16) / 2**64


def _test_split(settings: DataSettings) -> tuple[float, int]:
    return (settings.test_share, settings.split_seed) if settings.name == "files" else _SAMPLE_TEST


def _add_other_sources(
    data: Dataset,
    settings: DataSettings,
    paths: dict[str, Path],
    labels: list[str],
    parts: Set[str],
) -> dict[str, Counter[str]]:
    given = [(role, each) for role in ("extra", "unlabelled") for each in sources(settings, role)]
    if not given:
        return {}
    held = data.documents["dev"] + data.documents["test"]
    for sample in SAMPLES.keys() & {source for _, source in given}:  # one file holds its splits
        held += named_test_set(
            sample, ReadOptions(), aspects=sample == "sample", labels=()
        ).documents
    evaluated, counts = evaluated_texts(held, {settings.name, *(s for _, s in given)}), {}
    for role, source in given:
        name, options = f"{role} {source}", ReadOptions() if source in NAMES else settings
        if role == "unlabelled":
            documents, counts[name], summary = read_unlabelled(paths[name], options, evaluated)
        elif parts:  # it may annotate fewer parts, and in its own way
            file = read_opinions(paths[name], options, labels=labels)
            documents, counts[name], summary = read_extra(file, evaluated)
            own = (
                ""
                if convention_of(source) == convention_of(settings.name)
                else convention_of(source)
            )
            documents = [each._replace(convention=own) for each in _annotated(documents, source)]
        else:
            file = read_labelled(
                paths[name], options, aspects=bool(data.train[0].spans), labels=labels
            )
            documents, counts[name], summary = read_extra(file, evaluated)
        getattr(data, role).extend(documents)
        data.summaries.extend([summary] * (source not in NAMES))
    return counts
