"""A study's plots. Each point is one group, so nothing is averaged but seeds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from aspectum.reports.answers import read_predictions
from aspectum.reports.figures import (
    Curve,
    draw_confusion,
    draw_curves,
    draw_grid,
    draw_learning,
    figure,
    legend_below,
)
from aspectum.reports.study import Group, Study, describe, metric_name, varying
from aspectum.reports.terminal import percent
from aspectum.settings import setting_text

_AXES = {"hops": "hops", "epochs": "epochs", "embedding_dim": "dimension"}
_MAX_LINES = 8
_MAX_MODELS = 8

Plot = tuple[Path, str]  # the PNG, and its caption


def draw_study(study: Study, folder: Path, number: int) -> list[Plot]:
    def path(*parts: str) -> Path:
        return folder / (
            re.sub(r"[^A-Za-z0-9_]+", "-", "-".join([str(number), study.title, *parts])) + ".png"
        )

    plots = [plot for key, name in _AXES.items() for plot in _against(study, key, path(name))]
    plots += _curves(study, path("curves"))
    for best in study.best_of_each_model[:_MAX_MODELS]:
        plots += _heat_map(study.of_model(best.model), path(best.model, "heat-map"))
        if histories := [run.record.history for run in best.runs if run.record.history]:
            with figure(learning := path(best.model, "learning"), rows=2) as (loss, accuracy):
                draw_learning(loss, accuracy, histories, best.model)
            plots.append((learning, f"Learning curves of {best.name}, one line a seed."))
        scores = [run.metrics.test for run in best.runs]
        with figure(confusion := path(best.model, "confusion")) as (axes,):
            mean = np.mean([each.confusion for each in scores], axis=0)
            draw_confusion(axes, mean, scores[0].labels, best.model)
        plots.append((confusion, f"Test confusion matrix of {best.name}, the mean over seeds."))
    return plots


def draw_line(axes: Axes, groups: Sequence[Group], key: str, split: str, label: str) -> None:
    """Accuracy against a setting, with the 95% interval over seeds."""
    ordered = sorted(groups, key=lambda group: group.settings[key])
    spreads = [value for group in ordered if (value := group.spread(split))]
    axes.errorbar(
        [group.settings[key] for group in ordered],
        [100 * value.mean for value in spreads],
        [100 * (value.margin or 0) for value in spreads],
        marker="o",
        markersize=4,
        capsize=2,
        elinewidth=0.7,
        label=label,
    )


def _against(study: Study, key: str, path: Path) -> Iterator[Plot]:
    lines: dict[str, list[Group]] = defaultdict(list)  # best on dev first, as the groups are
    for model in (best.model for best in study.best_of_each_model):
        groups = [group for group in study.of_model(model) if group.settings.get(key) is not None]
        others = [other for other in varying(groups) if other != key]
        for group in groups:
            lines[f"{model} {describe(group.settings, others)}".strip()].append(group)
    drawn = [(label, groups) for label, groups in lines.items() if len(groups) > 1]
    if not drawn:
        return
    with figure(path, rows=2, pdf=True) as panels:
        for axes, split in zip(panels, ("dev", "test"), strict=True):
            for label, groups in sorted(drawn[:_MAX_LINES]):
                draw_line(axes, groups, key, split, label)
            ticks = sorted({group.settings[key] for _, groups in drawn for group in groups})
            axes.set(xlabel=_AXES[key], ylabel=f"{split} {metric_name(study.groups[0])} (%)")
            if len(ticks) <= 12:
                axes.set_xticks(ticks)
        legend_below(panels[0])
    name = metric_name(study.groups[0]).capitalize()
    caption = f"{name} against {_AXES[key]}, with 95% intervals over seeds."
    if len(drawn) > _MAX_LINES:
        caption += f" Of {len(drawn)} lines, the {_MAX_LINES} best on dev are drawn."
    yield path, caption


def _curves(study: Study, path: Path) -> Iterator[Plot]:
    """For two labels: one curve then says it all. Run folders have a curve for each label."""
    labels = study.groups[0].runs[0].metrics.test.labels
    if len(labels) != 2:
        return
    curves = []
    for group in study.groups[:_MAX_LINES]:
        table = read_predictions(group.runs[0], "label", f"p_{labels[1]}")
        truth = table["label"] == labels[1]
        curves.append(Curve(group.name, truth.to_numpy(), table[:, 1].cast(float).to_numpy()))
    draw_curves(path, curves, f"'{labels[1]}' on the test set")
    yield path, "ROC and precision-recall curves of the rows best on dev, each with its first seed."


def _heat_map(groups: list[Group], path: Path) -> Iterator[Plot]:
    """Over the two settings with the most values. Any others are as in the best group."""
    keys = sorted(varying(groups), key=lambda key: -len(_values(groups, key)))
    if len(keys) < 2:
        return
    across, down, *held = keys
    best = groups[0].settings
    cells = {
        (setting_text(group.settings.get(down)), setting_text(group.settings.get(across))): group
        for group in groups
        if all(group.settings.get(key) == best.get(key) for key in held)
    }
    rows, columns = _values(groups, down), _values(groups, across)
    with figure(path, rows=2, pdf=True) as panels:
        for axes, split in zip(panels, ("dev", "test"), strict=True):
            means = [
                [cells[r, c].mean(split) if (r, c) in cells else None for c in columns]
                for r in rows
            ]
            texts = [[percent(mean) for mean in row] for row in means]
            draw_grid(axes, np.array(means, dtype=float), texts, rows, columns)
            axes.set(title=f"{split} {metric_name(groups[0])} (%)", xlabel=across, ylabel=down)
    at = f", at {describe(best, held)}" if held else ""
    yield path, f"{groups[0].model} by {across} and {down}{at}; the mean over seeds."


def _values(groups: Sequence[Group], key: str) -> list[str]:
    def order(value: Any) -> tuple[bool, Any]:
        return (True, value) if isinstance(value, int | float) else (False, setting_text(value))

    values = sorted((group.settings.get(key) for group in groups), key=order)
    return list(dict.fromkeys(map(setting_text, values)))
