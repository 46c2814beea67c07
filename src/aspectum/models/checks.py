"""What every model must do. Run the checks on your own: `check_model(run.model)`."""

import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.data.rows import locate
from aspectum.models.base import Model
from aspectum.models.store import load_model
from aspectum.records import Example

_ODD_TEXTS = [
    ("screen", "screen"),
    ("zzqq xxjj", "xxjj"),
    ("?!", "?!"),
    ("电池不行", "电池"),
    ("bad " * 9999 + "tea", "tea"),
    ("\u200b", "\u200b"),
    ("<s> [SEP] 👍🏽 it’s *** 5,000 tea\ud800", "tea"),
]


def answers_the_same_however_it_is_asked(model: Model, examples: Sequence[Example]) -> None:
    """Alone, in a batch, in any order and from threads. A head that reads padding fails here."""
    together = model.predict_proba(examples)
    np.testing.assert_allclose(together.sum(axis=1), 1)
    np.testing.assert_allclose(model.predict_proba(examples[::-1])[::-1], together, atol=1e-5)
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda example: model.predict_proba([example])[0], examples))
    np.testing.assert_allclose(alone, together, atol=1e-5, err_msg="Its batch changes an answer.")


def reloads_to_the_same_answers(model: Model, examples: Sequence[Example]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "saved"))
        loaded = load_model(Path(folder, "saved").rename(Path(folder, "moved é")))
        np.testing.assert_equal(loaded.labels, model.labels)
        np.testing.assert_allclose(
            loaded.predict_proba(examples), model.predict_proba(examples), atol=1e-5
        )


def copes_with_odd_texts(model: Model, examples: Sequence[Example]) -> None:
    for text, aspect in _ODD_TEXTS:
        row = model.predict_proba([locate(text, aspect if model.task.takes_aspects else None)])
        np.testing.assert_allclose(row.sum(), 1, err_msg=f"For {text[:40]!a}.")


CHECKS: list[Callable[[Model, Sequence[Example]], None]] = [
    answers_the_same_however_it_is_asked,
    reloads_to_the_same_answers,
    copes_with_odd_texts,
]


def check_model(model: Model, examples: Sequence[Example] = ()) -> None:
    """Raise an AssertionError if a trained model breaks the contract.

    Args:
        model: As `aspectum.train` or `aspectum.load` gives it.
        examples: A few dozen to ask it about. By default, some of the bundled sample.
    """
    name = "sample" if model.task.takes_aspects else "sample_reviews"
    for check in CHECKS:
        check(model, examples or load_dataset(DataSettings(name=name)).test[:40])
