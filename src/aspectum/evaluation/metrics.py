"""The scores that every model is judged by."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np

from aspectum.data.splits import text_numbers
from aspectum.evaluation.overlap import Overlap
from aspectum.records import Example

RESAMPLES = 2000
_CONFIDENCE_BINS = 10


class ClassScores(msgspec.Struct):
    precision: float
    recall: float
    f1: float
    support: int


class Scores(msgspec.Struct):
    examples: int
    accuracy: float
    accuracy_interval: tuple[float, float]  # 95%, by bootstrap over sentences
    macro_precision: float
    macro_recall: float
    macro_f1: float
    macro_f1_interval: tuple[float, float]
    majority_accuracy: float  # of always answering the most frequent training label
    per_class: dict[str, ClassScores]
    labels: list[str]
    confusion: list[list[int]]  # a row for each true label, a column for each predicted one
    calibration_error: float | None = None
    disagreeing_examples: int = 0  # aspects in a text whose aspects do not all have one label
    disagreeing_accuracy: float | None = None
    seen: Overlap | None = None
    precision: float | None = None  # these three for a task that finds things
    recall: float | None = None
    f1: float | None = None
    # For triplets, quads and categories. Accuracy is then that on the true aspects or categories.
    intervals: dict[str, tuple[float, float]] | None = None  # of those three
    subsets: dict[str, ClassScores] | None = None  # explicit and implicit, or by category
    parts: dict[str, ClassScores] | None = None  # such as the aspects alone
    true_items: int | None = None
    unrepresentable: int | None = None  # of those; they count as missed

    @property
    def metric(self) -> str:
        """The one by which models are compared."""
        return "f1" if self.intervals else "accuracy"

    @property
    def headline(self) -> float:
        return getattr(self, self.metric)


def match_scores(right: int, found: int, true: int) -> ClassScores:
    f1 = 2 * right / max(found + true, 1)
    return ClassScores(right / max(found, 1), right / max(true, 1), f1, true)


def score(
    examples: Sequence[Example], probabilities: np.ndarray, labels: list[str], majority: str
) -> Scores:
    """Score probabilities (examples, labels) against the examples' own labels."""
    index: dict[str | None, int] = {label: number for number, label in enumerate(labels)}
    size = len(labels)
    truth = np.array([index[example.label] for example in examples])
    cells = truth * size + probabilities.argmax(axis=1)
    confusion = _confusion(cells, size)
    tallies = _tallies(confusion)
    precision, recall, f1 = _per_class(tallies)
    sentences = text_numbers(each.text for each in examples)
    resampled = _resample(cells, sentences, size)
    right = truth == probabilities.argmax(axis=1)
    labels_in = np.bincount(np.unique(sentences * size + truth) // size)
    disagreeing = right[labels_in[sentences] > 1] if examples[0].spans else right[:0]
    return Scores(
        examples=len(examples),
        accuracy=float(_accuracy(tallies)),
        accuracy_interval=interval(_accuracy(resampled)),
        macro_precision=float(_macro(precision, tallies)),
        macro_recall=float(_macro(recall, tallies)),
        macro_f1=float(_macro(f1, tallies)),
        macro_f1_interval=interval(_macro(_per_class(resampled)[2], resampled)),
        majority_accuracy=float(np.mean(truth == index[majority])),
        per_class={
            label: ClassScores(float(precision[i]), float(recall[i]), float(f1[i]), int(support))
            for i, (label, support) in enumerate(zip(labels, confusion.sum(axis=1), strict=True))
        },
        labels=labels,
        confusion=confusion.tolist(),
        calibration_error=calibration_error(probabilities.max(axis=1), right),
        disagreeing_examples=len(disagreeing),
        disagreeing_accuracy=float(disagreeing.mean()) if len(disagreeing) else None,
    )


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The gap between confidence and accuracy in bins of equal width, weighted by their sizes."""
    bins = (confidence * _CONFIDENCE_BINS).astype(int).clip(max=_CONFIDENCE_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def _confusion(cells: np.ndarray | Sequence[int], size: int) -> np.ndarray:
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def _tallies(confusion: np.ndarray) -> np.ndarray:
    """(3, labels): how often each label was right, predicted, and true."""
    return np.stack([confusion.diagonal(), confusion.sum(axis=0), confusion.sum(axis=1)])


def _accuracy(tallies: np.ndarray) -> np.ndarray:
    return tallies[0].sum(axis=0) / tallies[2].sum(axis=0)


def _per_class(tallies: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    right, predicted, true = tallies
    return right / predicted.clip(1), right / true.clip(1), 2 * right / (predicted + true).clip(1)


def _macro(values: np.ndarray, tallies: np.ndarray) -> np.ndarray:
    """The mean over the labels that were true or predicted at least once."""
    return values.sum(axis=0) / (tallies[1] + tallies[2] > 0).sum(axis=0)


def _resample(cells: np.ndarray, sentences: np.ndarray, size: int) -> np.ndarray:
    """Tallies (3, labels, resamples). Sentences are drawn whole: their aspects err together."""
    by_sentence = defaultdict(list)
    for sentence, cell in zip(sentences.tolist(), cells.tolist(), strict=True):
        by_sentence[sentence].append(cell)
    # Sentences with the same outcomes are interchangeable, so it is enough to draw their numbers.
    kinds = sorted(Counter(tuple(sorted(each)) for each in by_sentence.values()).items())
    shares = np.array([count for _, count in kinds]) / len(by_sentence)
    drawn = np.random.RandomState(0).multinomial(len(by_sentence), shares, RESAMPLES)
    tallies = np.stack([_tallies(_confusion(kind, size)) for kind, _ in kinds], axis=-1)
    return tallies @ drawn.T.astype(float)


def interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
