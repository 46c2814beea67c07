"""The files of `aspectum compare`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.errors import AspectumError, describe
from aspectum.experiment.record import Run, read_config
from aspectum.models.explanation import Piece, hop_pieces
from aspectum.models.store import load_model
from aspectum.pages import render
from aspectum.records import NOWHERE, Example, examples_of
from aspectum.reports.markup import Rows
from aspectum.reports.pairing import SIDES, differences, paired_answers
from aspectum.reports.slices import CONTRAST, slice_scores
from aspectum.reports.spreadsheet import write_csv
from aspectum.reports.study import Group, varying
from aspectum.reports.study import describe as describe_settings
from aspectum.reports.terminal import p_text, percent
from aspectum.settings import parse_settings
from aspectum.tasks import TASKS
from aspectum.text.topics import term_key

PAGE = "comparison.html"
_SHOWN = 200  # of each side's examples, on the page


class RunComparison:
    def __init__(self, first: Run, second: Run) -> None:
        self.runs, self.notes = dict(zip(SIDES, (first, second), strict=True)), list[str]()
        paired = paired_answers(first, second)
        self.metric = "F1" if "true" in paired else "accuracy"
        self.differences = differences(paired)
        self.slices = slice_scores(paired, self._trained_on() if "aspect" in paired else None)
        tests = first.metrics.test, second.metrics.test
        sizes = [(each.true_items if "true" in paired else each.examples) or 0 for each in tests]
        if (shared := self.slices["examples"][0]) < max(sizes):
            self.notes.append(
                f"The runs have {sizes[0]:,} and {sizes[1]:,} test examples. Only the {shared:,} "
                "that they share are compared."
            )

    def names(self) -> dict[str, str]:
        """Each run's folder and model, and the settings in which it differs."""
        groups = [Group(each.record.model, each.record.settings, []) for each in self.runs.values()]
        keys = [k for k in varying(groups) if all(k in each.settings for each in groups)]
        return {
            side: f"{run.folder}: {run.record.model} seed={run.record.seed} "
            f"{describe_settings(run.record.settings, keys)}".strip()
            for side, run in self.runs.items()
        }

    def conclusion(self) -> str:
        _, _, a, b, only_a, only_b, _ = self.slices.row(0)
        return (
            f"A scores {percent(a)} {self.metric} and B {percent(b)}. A alone is right on "
            f"{only_a:,}, and B alone on {only_b:,}."
        )

    def rows(self) -> Rows:
        rows = [["slice", "examples", "A", "B", "B - A", "only A", "only B", "p"]]
        for name, size, a, b, only_a, only_b, p in self.slices.iter_rows():
            scores = [percent(a), percent(b), f"{100 * (b - a):+z.1f}"]
            rows.append([name, f"{size:,}", *scores, f"{only_a:,}", f"{only_b:,}", p_text(p)])
        return rows

    def write(self, folder: Path) -> None:
        write_csv(folder / "differences.csv", self.differences)
        write_csv(folder / "slices.csv", self.slices)
        shown = self.differences.filter(pl.int_range(pl.len()).over("right") < _SHOWN).to_dicts()
        for side in SIDES:
            for row, pieces in zip(shown, self._attention(side, shown), strict=False):
                row[f"attention_{side}"] = pieces
        page = render("comparison.html", comparison=self, shown=shown, contrast=CONTRAST)
        (folder / PAGE).write_text(page, encoding="utf-8")

    def _trained_on(self) -> set[str] | None:
        try:
            return set().union(*map(_training_aspects, self.runs.values()))
        except (AspectumError, OSError) as error:
            self.notes.append(f"Unseen aspects are not scored. {describe(error)}")
            return None

    def _attention(self, side: str, rows: list[dict[str, Any]]) -> list[list[Piece]]:
        """For each row, the mean over the hops. Nothing if the model has none, or is gone."""
        if not rows or "start" not in rows[0]:
            return []
        folder, examples = Path(self.runs[side].record.checkpoint), [*map(_example, rows)]
        try:
            if not (model := load_model(folder, "cpu")).has_attention:
                return []
            explained = model.explain_examples(examples)
            then = [row[f"confidence_{side}"] for row in rows]
            if not np.allclose([each.prediction.confidence for each in explained], then, atol=0.05):
                raise AspectumError(f"The model in {folder} is no longer this run's.")
        except (AspectumError, OSError) as error:
            self.notes.append(f"{side.upper()}'s attention is not shown. {describe(error)}")
            return []
        means = (replace(each, attention=each.attention.mean(0)[None]) for each in explained)
        return [next(hop_pieces(each)) for each in means]


def _example(row: dict[str, Any]) -> Example:
    starts, ends = (map(int, row[name].split()) for name in ("start", "end"))
    return Example(row["text"], tuple(zip(starts, ends, strict=True)))


def _training_aspects(run: Run) -> set[str]:
    settings = run.record.settings
    if settings.get("init"):
        raise AspectumError(f"{run.folder} went on from another model, whose data is not known.")
    source = parse_settings(read_config(run).get("data"), DataSettings, str(run.folder))
    parts = TASKS[settings["task"]].parts if run.record.finds_opinions else frozenset()
    data = load_dataset(source, parts=parts)
    if data.files["train"]["sha256"] != run.record.data.files["train"]["sha256"]:
        raise AspectumError(f"{data.files['train']['path']} has changed since {run.folder}.")
    examples = data.train + data.dev * bool(settings.get("refit")) + examples_of(data.extra)
    return {term_key(each.aspect) for each in examples if each.spans not in ((), (NOWHERE,))}
