"""Who will buy, judging by the reviews that their friends wrote."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aspectum.data.labels import STARS, label_key, ordered_values
from aspectum.data.rows import RowError, locate, with_title
from aspectum.errors import AspectumError
from aspectum.models.base import Model
from aspectum.social.network import SocialNetwork


class ReviewScores(NamedTuple):
    scores: np.ndarray  # a user each; NaN without a review
    threshold: float  # a mean from here on means a purchase
    seen: np.ndarray  # 1 for each user whose review the model was trained on
    complete: bool = True  # whether the model knows


def review_texts(network: SocialNetwork) -> dict[int, str]:
    pairs = zip(network.about.get("summary", ()), network.about.get("review", ()), strict=True)
    texts = {user: with_title(*pair) for user, pair in enumerate(pairs) if any(pair)}
    if not texts:
        raise AspectumError(
            f"{network.path} has no reviews; it needs `user:` blocks with `review:`."
        )
    return texts


def predicted_scores(network: SocialNetwork, model: Model) -> ReviewScores:
    """A review's score is its predicted label's value.

    Expected values would be drawn to the usual rating, and few means would fall below 3.
    """
    if model.task.takes_aspects:
        raise AspectumError("The model judges aspects; purchases need one for whole reviews.")
    values, examples = np.array(ordered_values(model.labels)), {}
    for user, text in review_texts(network).items():
        try:
            examples[user] = locate(text, None)
        except RowError as error:
            raise AspectumError(
                f"{network.path}, user {network.names[user]!r}: {error}."
            ) from error
    scores = np.full(len(network.names), np.nan)
    scores[list(examples)] = values[model.predict_proba(list(examples.values())).argmax(axis=1)]
    is_stars = {*model.labels} <= {*STARS} and len(values) > 2
    seen = np.zeros(len(scores))
    whole = model.seen.among(each.text for each in examples.values())
    seen[list(examples)] = whole | model.seen.among(network.about["review"][u] for u in examples)
    threshold = 3 if is_stars else (values.min() + values.max()) / 2
    return ReviewScores(scores, threshold, seen, model.seen.complete)


def true_scores(network: SocialNetwork, results: SocialNetwork) -> ReviewScores:
    given = dict(zip(results.names, results.about.get("score", ()), strict=False))
    scores = np.full(len(network.names), np.nan)
    for user in review_texts(network):
        name = network.names[user]
        if (stars := label_key(given.get(name, ""))) not in STARS:
            raise AspectumError(f"{results.path}: {name!r} has no `score:` from 1 to 5.")
        scores[user] = int(stars)
    return ReviewScores(scores, 3, np.zeros(len(scores)))


def influencers(network: SocialNetwork, names: Sequence[str]) -> np.ndarray:
    """A mask of the users."""
    for name in names:
        if name not in network.names:
            alike = network.names.filter(network.names.str.to_lowercase() == name.lower())
            hint = f" Names are case-sensitive; there is {alike[0]!r}." if len(alike) else ""
            raise AspectumError(f"The influencer {name!r} is not in {network.path}.{hint}")
    return network.names.is_in(list(names)).to_numpy()


def friends_means(
    network: SocialNetwork,
    communities: np.ndarray,
    scores: np.ndarray,
    influential: np.ndarray,
    weight: float,
) -> np.ndarray:
    """Each user's weighted mean of their friends' scores; NaN if none of them has one."""
    size = len(scores)
    users, friends = np.arange(size).repeat(network.degrees), network.adjacency.indices
    users, friends = users[wrote := ~np.isnan(scores[friends])], friends[wrote]
    counts_more = (communities[users] != communities[friends]) | influential[friends]
    weights = np.where(counts_more, weight, 1.0)
    totals = np.bincount(users, weights, size)
    means = np.bincount(users, weights * scores[friends], size) / np.where(totals, totals, np.nan)
    return means.round(10)  # so that a mean of exactly 3 is not 2.999...
