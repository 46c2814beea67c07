"""The pictures in a run folder."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from aspectum.evaluation.harness import Evaluation
from aspectum.experiment.record import Run
from aspectum.models.results import WordViews
from aspectum.reports.figures import (
    Curve,
    draw_confusion,
    draw_curves,
    draw_learning,
    figure,
    label_colour,
    legend_below,
)
from aspectum.reports.word_plots import draw_words
from aspectum.settings import setting_text


def draw_run(run: Run, test: Evaluation, words: WordViews) -> None:
    title, labels = f"{run.record.model} on {run.record.data.name}", test.scores.labels
    with figure(run.folder / "confusion.png") as (axes,):
        draw_confusion(axes, np.array(test.scores.confusion), labels, f"{title}, test set")
    truth = np.array([example.label for example in test.examples])
    curves = [
        Curve(label, truth == label, scores, label_colour(label, index))
        for index, (label, scores) in enumerate(
            zip(labels[:10], test.probabilities.T, strict=False)
        )
    ]
    draw_curves(run.folder / "curves.png", curves, f"{title}, test set")
    if run.record.history:
        with figure(run.folder / "learning.png", columns=2) as (loss, accuracy):
            draw_learning(loss, accuracy, [run.record.history], title)
    if tried := run.record.details.get("search"):
        _draw_search(run.folder / "search.png", tried, title)
    draw_words(words, run.folder)


def _draw_search(path: Path, tried: list[dict[str, Any]], title: str) -> None:
    """Accuracy against the setting with the most values; a line for each choice of the others."""
    values = {
        key: list(dict.fromkeys(setting_text(row["settings"][key]) for row in tried))
        for key in tried[0]["settings"]
    }
    across = max(values, key=lambda key: len(values[key]))
    lines = defaultdict(list)
    for row in tried:
        others = (
            f"{key}={setting_text(value)}"
            for key, value in row["settings"].items()
            if key != across
        )
        lines[" ".join(others) or "mean and deviation over the splits"].append(row)
    with figure(path, size=(7, 4.2)) as (axes,):
        for label, rows in lines.items():
            places = [values[across].index(setting_text(row["settings"][across])) for row in rows]
            scores = 100 * np.array([row["accuracy"] for row in rows])  # (rows, splits)
            spread = scores.std(axis=1, ddof=1) if scores.shape[1] > 1 else None
            axes.errorbar(places, scores.mean(axis=1), spread, marker="o", capsize=2, label=label)
            for place, mean, row in zip(places, scores.mean(axis=1), rows, strict=True):
                if row["chosen"]:
                    axes.plot(place, mean, "k*", markersize=14, zorder=3, label="chosen")
        axes.set_xticks(range(len(values[across])), values[across])
        axes.set(title=title, xlabel=across, ylabel="validation accuracy (%)")
        legend_below(axes)
