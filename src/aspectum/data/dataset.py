"""A data set ready for training: its three splits, and where they came from."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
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
from aspectum.data.named import NAMES, PUBLISHED, SAMPLES, named_files
from aspectum.data.readers.folders import corpus_splits, review_files
from aspectum.data.splits import hold_out
from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError
from aspectum.files import digest, sha256
from aspectum.recent import Recent
from aspectum.records import Document, Example, documents_of, examples_of, text_key, words_key

Share = Annotated[float, msgspec.Meta(gt=0, le=0.5)]
Seed = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]

# A bundled sample's share and seed are fixed, so that `evaluate` never scores what a model saw.
_SAMPLE_TEST = (0.2, 0)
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
    frames: Mapping[str, Frame] | None = None,
) -> Dataset:
    """Read and split the data. With `aspects=None` it has aspects if its files do.

    `frames` take the place of those splits' files.
    """
    paths: dict[str, Any] = _paths(settings) | dict(frames or {})
    for role in ("extra", "unlabelled"):
        paths |= {f"{role} {each}": source_path(each) for each in sources(settings, role)}
    files = {split: {"path": str(path), "sha256": _sha256(path)} for split, path in paths.items()}
    key = digest([msgspec.to_builtins(settings, str_keys=True), files, aspects])
    return _latest.get(key, lambda: _build(settings, paths, files, aspects))


def sources(settings: DataSettings, role: str) -> list[str]:
    given = getattr(settings, role) or []
    return [given] if isinstance(given, str) else list(dict.fromkeys(given))


def named_test_set(
    name: str, options: ReadOptions, *, aspects: bool, labels: Sequence[str]
) -> LabelledFile:
    paths = named_files(name, ("test",))
    if "test" in paths:
        return read_labelled(paths["test"], options, aspects=aspects, labels=labels)
    whole = read_labelled(paths["train"], options, aspects=aspects, labels=labels)
    splits = dict(zip(("train", "test"), hold_out(whole.examples, *_SAMPLE_TEST), strict=True))
    return LabelledFile(
        _documents({"train": whole}, splits, DataSettings(name=name))["test"], Counter()
    )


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
) -> Dataset:
    excluded = excluded_texts(paths["exclude"], settings) if "exclude" in paths else set()
    read = {"train": read_labelled(paths["train"], settings, aspects=aspects, excluded=excluded)}
    train = read["train"].examples
    labels = sorted({str(example.label) for example in train})
    if len(labels) < 2:
        raise AspectumError(
            f"Every example in {paths['train']} is '{labels[0]}'. Training needs a second label."
        )
    splits = {}
    for split, share, seed in (
        ("test", *_test_split(settings)),
        ("dev", settings.dev_share, settings.split_seed),
    ):
        if split in paths:
            has_aspects = bool(train[0].spans)
            read[split] = read_labelled(paths[split], settings, aspects=has_aspects, labels=labels)
            splits[split] = read[split].examples
        else:
            train, splits[split] = hold_out(train, share, seed)
    if lost := set(labels) - {example.label for example in train}:
        raise AspectumError(
            f"{paths['train']} has too few texts labelled '{min(lost)}' to train on some and "
            "evaluate on others. Add more, or give data.dev= and data.test= files."
        )

    for name, other in (("dev", splits["dev"]), ("training", train + splits["dev"])):
        known = {words_key(example.text) for example in other}
        if all(words_key(example.text) in known for example in splits["test"]):
            raise AspectumError(
                f"Every test text is in the {name} set too, so there is nothing new to score. "
                f"Give another data.test, or leave {'data.dev' if name == 'dev' else 'it'} out "
                "to have that set cut from the training file."
            )
    counts = {split: labelled.counts for split, labelled in read.items()}
    seen = {text_key(example.text) for example in train}
    for split in sorted(read.keys() - {"train"}):
        shared = {text_key(example.text) for example in splits[split]} & seen
        counts[split] = counts[split] + Counter({IN_TRAINING: len(shared)})
    fingerprint = digest([train, splits["dev"], splits["test"]])
    data = Dataset(_documents(read, {"train": train, **splits}, settings), files, {}, fingerprint)
    if settings.name == "files":
        data.summaries.extend(each.summary for each in read.values())
    counts |= _add_other_sources(data, settings, paths, labels)
    data.counts.update({split: dict(counted) for split, counted in counts.items() if counted})
    return data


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
    data: Dataset, settings: DataSettings, paths: dict[str, Path], labels: list[str]
) -> dict[str, Counter[str]]:
    given = [(role, each) for role in ("extra", "unlabelled") for each in sources(settings, role)]
    if not given:
        return {}
    published = bool({settings.name, *(source for _, source in given)} & PUBLISHED.keys())
    held = data.documents["dev"] + data.documents["test"]
    for sample in SAMPLES.keys() & {source for _, source in given}:  # one file holds its splits
        held += named_test_set(
            sample, ReadOptions(), aspects=sample == "sample", labels=()
        ).documents
    evaluated, counts = evaluated_texts(held, published=published), {}
    for role, source in given:
        name, options = f"{role} {source}", ReadOptions() if source in NAMES else settings
        examples, counts[name], summary = (
            read_extra(paths[name], options, evaluated, labels, aspects=bool(data.train[0].spans))
            if role == "extra"
            else read_unlabelled(paths[name], options, evaluated)
        )
        getattr(data, role).extend(examples)
        data.summaries.extend([summary] * (source not in NAMES))
    return counts
