"""A data set ready for training: its three splits, and where they came from."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec

from aspectum.data.extra import (
    evaluated_texts,
    excluded_texts,
    read_extra,
    read_unlabelled,
    source_path,
)
from aspectum.data.labelled import Labelled, read_labelled
from aspectum.data.named import NAMES, PUBLISHED, SAMPLES, named_files
from aspectum.data.readers.folders import corpus_splits, review_files
from aspectum.data.splits import hold_out
from aspectum.data.table import ReadOptions
from aspectum.data.terms import Marked, marked_texts
from aspectum.errors import AspectumError
from aspectum.example import Example, text_key, words_key
from aspectum.files import digest, sha256
from aspectum.recent import Recent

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
    train: list[Example]
    dev: list[Example]
    test: list[Example]
    files: dict[str, dict[str, str]]  # path and SHA-256 for each split that has a file
    counts: dict[str, dict[str, int]]  # for each split, rows left out, repaired or overlapping
    fingerprint: str  # of the examples in each split, whatever files they came from
    unjudged: dict[str, list[Example]] = field(default_factory=dict)  # by split, as in `Labelled`
    extra: list[Example] = field(default_factory=list)
    unlabelled: list[Example] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)  # of how each user's file was understood

    @property
    def has_aspects(self) -> bool:
        return bool(self.train[0].spans)

    def marked(self, split: str) -> list[Marked]:
        return marked_texts([*getattr(self, split), *self.unjudged[split]])


_latest = Recent[Dataset](2)


def load_dataset(settings: DataSettings, *, aspects: bool | None = None) -> Dataset:
    """Read and split the data. With `aspects=None` it has aspects if its files do."""
    paths = _paths(settings)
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
) -> Labelled:
    paths = named_files(name, ("test",))
    if "test" in paths:
        return read_labelled(paths["test"], options, aspects=aspects, labels=labels)
    whole = read_labelled(paths["train"], options, aspects=aspects, labels=labels)
    splits = dict(zip(("train", "test"), hold_out(whole.examples, *_SAMPLE_TEST), strict=True))
    unjudged = _split_unjudged({"train": whole}, splits, DataSettings(name=name))
    return Labelled(splits["test"], Counter(), unjudged=unjudged["test"])


def _paths(settings: DataSettings) -> dict[str, Path]:
    if settings.name != "files":
        return named_files(settings.name)
    given = {"train": settings.train, "dev": settings.dev, "test": settings.test}
    given["exclude"] = settings.exclude
    paths = {split: Path(path).expanduser() for split, path in given.items() if path}
    train = paths.pop("train")
    return {"train": train} | corpus_splits(train, settings.codec) | paths


def _sha256(path: Path) -> str:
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

    for name, other in (("training", train), ("dev", splits["dev"])):
        known = {words_key(example.text) for example in other}
        if all(words_key(example.text) in known for example in splits["test"]):
            raise AspectumError(
                f"Every test text is in the {name} set too, so there is nothing new to score. "
                f"Give another data.test, or leave {'it' if other is train else 'data.dev'} out "
                "to have that set cut from the training file."
            )
    counts = {split: labelled.counts for split, labelled in read.items()}
    seen = {text_key(example.text) for example in train}
    for split in sorted(read.keys() - {"train"}):
        shared = {text_key(example.text) for example in splits[split]} & seen
        counts[split] = counts[split] + Counter({IN_TRAINING: len(shared)})
    fingerprint = digest([train, splits["dev"], splits["test"]])
    unjudged = _split_unjudged(read, {"train": train, **splits}, settings)
    data = Dataset(train, splits["dev"], splits["test"], files, {}, fingerprint, unjudged)
    if settings.name == "files":
        data.summaries.extend(each.summary for each in read.values())
    counts |= _add_other_sources(data, settings, paths, labels)
    data.counts.update({split: dict(counted) for split, counted in counts.items() if counted})
    return data


def _split_unjudged(
    read: dict[str, Labelled], splits: dict[str, list[Example]], settings: DataSettings
) -> dict[str, list[Example]]:
    """One in the training file follows its text's other aspects, or else a hash of the text."""
    unjudged = {split: [*read[split].unjudged] if split in read else [] for split in splits}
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
    return unjudged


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
    held = [*data.dev, *data.test, *data.unjudged["dev"], *data.unjudged["test"]]
    for sample in SAMPLES.keys() & {source for _, source in given}:  # one file holds its splits
        test = named_test_set(sample, ReadOptions(), aspects=sample == "sample", labels=())
        held += test.examples + test.unjudged
    evaluated, counts = evaluated_texts(held, published=published), {}
    for role, source in given:
        name, options = f"{role} {source}", ReadOptions() if source in NAMES else settings
        examples, counts[name], summary = (
            read_extra(paths[name], options, evaluated, labels, aspects=data.has_aspects)
            if role == "extra"
            else read_unlabelled(paths[name], options, evaluated)
        )
        getattr(data, role).extend(examples)
        data.summaries.extend([summary] * (source not in NAMES))
    return counts
