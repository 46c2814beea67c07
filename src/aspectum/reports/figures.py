"""What every plot shares, and the plots that runs and reports both draw."""

import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

_STYLE: Any = {
    "text.parse_math": False,  # a label with $ in it is text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "savefig.dpi": 120,
}


@contextmanager
def figure(
    path: Path,
    columns: int = 1,
    size: tuple[float, float] = (5, 3.8),
    *,
    rows: int = 1,
    pdf: bool = False,
) -> Iterator[list[Axes]]:
    """Yield a grid's axes, each of `size` inches, then save them to `path`, and as PDF too."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        drawing = Figure((size[0] * columns, size[1] * rows), layout="constrained")
        yield list(drawing.subplots(rows, columns, squeeze=False).flat)
        drawing.savefig(path, format="png")
        if pdf:
            drawing.savefig(path.with_suffix(".pdf"))


def legend_below(axes: Axes) -> None:
    """The axes' legend under the whole figure, where it covers no line."""
    handles, labels = axes.get_legend_handles_labels()
    room = int(15 * axes.figure.bbox_inches.width)  # type: ignore[union-attr]  # in characters
    columns = min(max(room // (max(map(len, labels)) + 6), 1), len(labels))
    labels = [textwrap.fill(label, room - 6) for label in labels]
    axes.figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def draw_grid(
    axes: Axes,
    shades: np.ndarray,
    texts: Sequence[Sequence[str]],
    rows: Sequence[str],
    columns: Sequence[str],
) -> None:
    """A heat map with a text in each cell."""
    image = axes.imshow(shades, cmap="Blues", aspect="auto")
    crowded = sum(map(len, columns)) > 45
    axes.set_xticks(
        range(len(columns)), columns, rotation=45 * crowded, ha="right" if crowded else "center"
    )
    axes.set_yticks(range(len(rows)), rows)
    axes.spines[:].set_visible(False)
    if shades.size > 400:
        return
    dark = np.asarray(image.norm(shades)) > 0.6
    for row, column in np.ndindex(shades.shape):
        colour = "white" if dark[row, column] else "black"
        axes.text(column, row, texts[row][column], ha="center", va="center", color=colour, size=9)


def draw_confusion(axes: Axes, confusion: np.ndarray, labels: Sequence[str], title: str) -> None:
    shares = confusion / confusion.sum(axis=1, keepdims=True).clip(min=1e-9)
    draw_grid(
        axes, shares, [[f"{count:,.0f}" for count in row] for row in confusion], labels, labels
    )
    axes.set(title=title, xlabel="predicted", ylabel="true")


def draw_learning(
    loss: Axes, accuracy: Axes, histories: Sequence[list[dict[str, float]]], title: str
) -> None:
    """One thin line a run, so that runs that stopped early do not bend a mean."""
    metric = "f1" if "dev_f1" in histories[0][0] else "accuracy"
    for index, history in enumerate(histories):
        epochs = [each["epoch"] for each in history]
        style: Any = {"marker": ".", "linewidth": 1, "alpha": 1 if len(histories) == 1 else 0.6}
        for split, colour in (("train", "C1"), ("dev", "C0")):
            values = [each[f"{split}_loss"] for each in history]
            loss.plot(epochs, values, color=colour, label=None if index else split, **style)
        accuracy.plot(
            epochs, [100 * each[f"dev_{metric}"] for each in history], color="C0", **style
        )
    loss.set(title=title, xlabel="epoch", ylabel="loss")
    loss.legend()
    accuracy.set(xlabel="epoch", ylabel=f"dev {metric.replace('f1', 'F1')} (%)")
    for axes in (loss, accuracy):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))


class Curve(NamedTuple):
    name: str
    truth: np.ndarray  # whether each example has the label
    scores: np.ndarray  # the probability given to it
    colour: str | None = None


def draw_curves(path: Path, curves: Sequence[Curve], title: str) -> None:
    """ROC and precision-recall curves, one above the other, so that a phone shows them."""
    from sklearn import metrics

    with figure(path, rows=2) as (roc, precision_recall):
        roc.plot([0, 1], [0, 1], ":", color="grey", linewidth=1, label="chance")
        for index, (name, truth, scores, colour) in enumerate(curves):
            if truth.all() or not truth.any():
                continue
            false_rate, true_rate, _ = metrics.roc_curve(truth, scores)
            precision, recall, _ = metrics.precision_recall_curve(truth, scores)
            areas = (
                metrics.auc(false_rate, true_rate),
                metrics.average_precision_score(truth, scores),
            )
            label = f"{name} (AUC {areas[0]:.3f}, AP {areas[1]:.3f})"
            roc.plot(false_rate, true_rate, color=colour or f"C{index}", label=label)
            precision_recall.step(recall, precision, where="post", color=colour or f"C{index}")
        roc.set(title=title, xlabel="false positive rate", ylabel="true positive rate")
        precision_recall.set(xlabel="recall", ylabel="precision", ylim=(0, 1.02))
        legend_below(roc)


def label_colour(label: str, index: int) -> str:
    return {"negative": "C3", "neutral": "C7", "positive": "C0"}.get(label, f"C{index}")
