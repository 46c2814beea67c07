"""`aspectum purchases`."""

import logging
import math
from argparse import Namespace
from itertools import compress

import numpy as np
import polars as pl
from msgspec.structs import replace

import aspectum
from aspectum.cli.communities import find_communities, network_path, open_network, write_table
from aspectum.cli.writing import write_scores
from aspectum.errors import AspectumError
from aspectum.evaluation.metrics import Scores, score
from aspectum.evaluation.overlap import rows_to_score
from aspectum.outputs import check_files
from aspectum.records import Example
from aspectum.reports.terminal import classes_table, scores_table
from aspectum.social import purchases
from aspectum.social.network import SocialNetwork

log = logging.getLogger(__name__)

_ANSWERS = ["no", "yes"]


def run(options: Namespace) -> int:
    if not 0 < options.weight < math.inf:
        raise AspectumError("--weight must be a number above 0.")
    check_files([options.output, options.json], [network_path(options.graph), options.results])
    network = open_network(options.graph, options)
    results = open_network(options.results, options) if options.results else network
    truth = _true_purchases(results)
    if not truth and (options.results or options.json):
        raise AspectumError(f"{results.path} has no `purchase:` of yes or no to score against.")
    influential = purchases.influencers(network, options.influencer)
    if options.true_stars:
        reviews = purchases.true_scores(network, results)
    else:
        reviews = purchases.predicted_scores(network, aspectum.load(options.model))
    _, communities = find_communities(network, options)
    means = purchases.friends_means(
        network, communities, reviews.scores, influential, options.weight
    )

    table = pl.DataFrame({"user": network.names, "score": pl.Series(means, nan_to_null=True)})
    buys = (pl.col("score") >= reviews.threshold).replace_strict(
        [False, True], _ANSWERS, default=None
    )
    table = table.filter(np.isnan(reviews.scores)).with_columns(purchase=buys)
    answered = table.drop_nulls()
    # An answer counts as seen if it rests on any review that the model was trained on.
    informed = set(network.names.filter(network.adjacency @ reviews.seen > 0))
    answers = dict(answered["user", "purchase"].rows())
    scores = _scores(answers, truth, informed, complete=reviews.complete) if truth else None
    write_table(table, options.output)
    log.info(
        f"Users without a review: {len(table):,}. "
        f"Will buy: {(answered['purchase'] == 'yes').sum():,}. "
        f"No prediction, as no friend wrote a review: {len(table) - len(answered):,}."
    )
    if scores:
        show = print if options.output else log.info  # standard output may be the table
        overall = scores_table(
            {"purchases": scores["purchases"], "always yes": scores["always_yes"]}
        )
        show(f"{overall}\n\n{classes_table(scores['purchases'])}")
        if options.json:
            write_scores(options.json, scores)
    return 0


def _true_purchases(results: SocialNetwork) -> dict[str, str]:
    given = zip(results.names, map(str.lower, results.about.get("purchase", ())), strict=False)
    truth = {user: answer for user, answer in given if answer}
    if odd := [user for user, answer in truth.items() if answer not in _ANSWERS]:
        raise AspectumError(f"{results.path}: the `purchase:` of {odd[0]!r} is neither yes nor no.")
    return truth


def _scores(
    answers: dict[str, str], truth: dict[str, str], informed: set[str], *, complete: bool
) -> dict[str, Scores]:
    users = [user for user in answers if user in truth]
    if not users:
        raise AspectumError("The results have a purchase for no user who got a prediction.")
    seen, right = np.array([(user in informed, answers[user] == truth[user]) for user in users]).T
    kept, overlap = rows_to_score(seen, complete=complete, published=False)
    overlap.score_of_all = float(right.mean())
    overlap.score_of_unseen = None if seen.all() else float(right[~seen].mean())
    users = list(compress(users, kept))
    examples = [Example(str(index), (), truth[user]) for index, user in enumerate(users)]
    chosen = np.array([_ANSWERS.index(answers[user]) for user in users])
    scores = {
        name: replace(score(examples, np.eye(2)[each], _ANSWERS, "yes"), calibration_error=None)
        for name, each in (("purchases", chosen), ("always_yes", np.ones_like(chosen)))
    }
    scores["purchases"].seen = overlap
    return scores
