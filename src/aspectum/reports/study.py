"""Runs sorted into what may be averaged: the same data and settings, with different seeds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aspectum.data.dataset import IN_TRAINING
from aspectum.data.splits import text_numbers
from aspectum.evaluation.matching import f1_shares
from aspectum.evaluation.significance import LEVEL, Spread, holm, paired_p_value, spread
from aspectum.experiment.record import Run, RunRecord
from aspectum.files import digest
from aspectum.reports.answers import item_counts, read_predictions
from aspectum.settings import setting_text

_PRESETS = ("features.name", "normaliser.name")
_ALWAYS_NAMED = ("data.extra", "data.unlabelled", "model.teacher", "model.encoder", "init", "refit")


@dataclass
class Group:
    """One model with one choice of settings: a run for each seed."""

    model: str
    settings: dict[str, Any]
    runs: list[Run]
    label: str = ""  # the settings that tell it from the model's other groups
    differences: str = ""  # those, and all others in which it differs from any group

    @property
    def name(self) -> str:
        return f"{self.model} {self.label}".strip()

    @property
    def metric(self) -> str:
        return self.runs[0].metrics.test.metric

    def spread(self, split: str, metric: str = "headline") -> Spread | None:
        """Of a figure in metrics.json, such as `test` `macro_f1`, if every run has it."""
        figures: list[Any] = [run.metrics for run in self.runs]
        for name in f"{split}.{metric}".split("."):
            figures = [
                each[name] if isinstance(each, dict) else getattr(each, name, None)
                for each in figures
            ]
        return None if None in figures else spread(figures)

    @property
    def seen(self) -> str:
        """The test examples that were seen in training, for the seed that saw most."""
        if overlaps := [run.metrics.test.seen for run in self.runs if run.metrics.test.seen]:
            return str(max(overlaps, key=lambda each: each.examples))
        counted = self.runs[0].record.data.counts.get("test", {})  # all that format 1 says
        return f"{texts:,} texts" if (texts := counted.get(IN_TRAINING)) else "unknown"

    def mean(self, split: str) -> float:
        return float(np.mean([getattr(run.metrics, split).headline for run in self.runs]))

    @cached_property
    def right(self) -> np.ndarray:
        """(seeds, test examples): whether each was right; or else each text's part in F1."""
        if self.metric == "f1":
            return np.array([f1_shares(item_counts(run)) for run in self.runs])
        tables = (read_predictions(run, "label", "prediction") for run in self.runs)
        return np.array([(t["label"] == t["prediction"]).to_numpy() for t in tables])


class Comparison(NamedTuple):
    first: Group
    second: Group
    p_value: float  # corrected for the other comparisons in its table

    @property
    def has_seeds(self) -> bool:
        """With one seed, p says nothing of other seeds."""
        return min(len(self.first.runs), len(self.second.runs)) > 1

    @property
    def is_significant(self) -> bool:
        return self.has_seeds and self.p_value < LEVEL


@dataclass
class Study:
    """The groups that share their training, dev and test examples, best on dev first."""

    title: str
    groups: list[Group]

    @property
    def best_of_each_model(self) -> list[Group]:
        best = {group.model: group for group in reversed(self.groups)}
        return [group for group in self.groups if best[group.model] is group]

    def of_model(self, model: str) -> list[Group]:
        return [group for group in self.groups if group.model == model]

    @cached_property
    def against_best(self) -> list[Comparison]:
        return self.compare([(self.groups[0], other) for other in self.groups[1:]])

    @cached_property
    def between_models(self) -> list[Comparison]:
        return self.compare(list(combinations(self.best_of_each_model, 2)))

    def compare(self, pairs: list[tuple[Group, Group]]) -> list[Comparison]:
        if not pairs:
            return []
        if (first := self.groups[0]).metric == "f1":
            sentences = np.arange(first.right.shape[1])
        else:
            sentences = text_numbers(read_predictions(first.runs[0], "text")["text"])
        p_values = holm([paired_p_value(a.right, b.right, sentences) for a, b in pairs])
        return [Comparison(*pair, p) for pair, p in zip(pairs, p_values, strict=True)]


def build_studies(runs: Iterable[Run]) -> list[Study]:
    """A seed that was run twice counts once, with its later run."""
    nested: dict[str, dict[str, dict[int, Run]]] = defaultdict(lambda: defaultdict(dict))
    for run in sorted(runs, key=lambda run: run.record.finished):
        record = run.record
        rows = (
            f"{record.data.fingerprint[:6]}-{run.metrics.test.examples} {record.data.fingerprint}"
        )
        nested[rows][digest([record.model, record.settings])][record.seed] = run

    studies = []
    for by_settings in nested.values():
        seeded = [[by_seed[seed] for seed in sorted(by_seed)] for by_seed in by_settings.values()]
        groups = [Group(each[0].record.model, each[0].record.settings, each) for each in seeded]
        study = Study(_title(groups[0].runs[0].record), groups)
        shared = _varying_where_given(groups)
        for model in {group.model for group in groups}:
            keys = list(dict.fromkeys([*varying(study.of_model(model)), *_ALWAYS_NAMED]))
            for group in study.of_model(model):
                group.label = describe(group.settings, keys)
                group.differences = describe(group.settings, dict.fromkeys(keys + shared))
        groups.sort(key=lambda group: (-round(group.mean("dev"), 9), group.name))
        studies.append(study)
    titles = [study.title for study in studies]
    for study, fingerprint in zip(studies, nested, strict=True):
        if titles.count(study.title) > 1:
            study.title += f" {fingerprint.split()[0]}"
    return sorted(studies, key=lambda study: study.title)


def _title(record: RunRecord) -> str:
    data, task = record.data, record.settings.get("task")
    name = Path(data.files["train"]["path"]).name if data.name == "files" else data.name
    return f"{name}, {task}" if record.finds_opinions else name


def varying(groups: Sequence[Group]) -> list[str]:
    """The settings in which these groups differ, without those that follow from a name."""

    def kinds(*keys: str) -> int:
        return len({repr([group.settings.get(key) for key in keys]) for group in groups})

    def follows(key: str) -> bool:
        if key == "vectors.fingerprint":  # unless a file was changed
            return kinds("vectors", "embedding_dim", key) == kinds("vectors", "embedding_dim")
        if key.endswith(".fingerprint"):
            name = key.removesuffix(".fingerprint")
            return kinds(name, key) == kinds(name)
        part = key.startswith(("features.", "normaliser.", "embedding_dim", "vectors"))
        return part and key not in _PRESETS and kinds(*_PRESETS, key) == kinds(*_PRESETS)

    keys = dict.fromkeys(key for group in groups for key in group.settings)
    return [key for key in keys if kinds(key) > 1 and not follows(key)]


def _varying_where_given(groups: Sequence[Group]) -> list[str]:
    """A setting that a model lacks is no difference: that is part of being another model."""
    keys = dict.fromkeys(key for group in groups for key in group.settings)
    holders = {k: tuple(i for i, g in enumerate(groups) if k in g.settings) for k in keys}
    found = {own: varying([groups[index] for index in own]) for own in {*holders.values()}}
    return [key for key, own in holders.items() if key in found[own]]


def describe(settings: dict[str, Any], keys: Iterable[str]) -> str:
    given = (key for key in keys if key in settings and (settings[key] or key not in _ALWAYS_NAMED))
    return " ".join(f"{key.removesuffix('.name')}={setting_text(settings[key])}" for key in given)


def metric_name(group: Group) -> str:
    return "F1" if group.metric == "f1" else "accuracy"
