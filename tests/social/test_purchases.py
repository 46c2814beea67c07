import json
from pathlib import Path

import numpy as np
import pytest

from aspectum.data.table import ReadOptions
from aspectum.social.purchases import friends_means, influencers
from aspectum.social.reading import read_network

NETWORK = """user: me\nfriends:\tnear\tfar\tboth\tquiet
user: near\nscore: 5\nfriends:\tme\nreview: Great, I love it. Excellent!
user: far\nscore: 1\nfriends:\tme\nsummary: Terrible\nreview: It broke. Never again.
user: both\nscore: 3\nfriends:\tme\nreview: Great, I love it.
user: quiet\nfriends:\tme\nreview: *
"""


@pytest.fixture
def network():
    Path("net.txt").write_text(NETWORK)
    return read_network(Path("net.txt"), ReadOptions())


def test_ten_times_and_not_a_hundred(network):
    scores, communities = np.array([np.nan, 5, 1, 3, np.nan]), np.array([1, 1, 2, 2, 1])
    means = friends_means(network, communities, scores, influencers(network, ["both"]), 10)
    assert means[0] == pytest.approx((5 + 10 + 30) / 21)
    assert np.isnan(means[4])
    assert (
        friends_means(network, communities * 0, scores, influencers(network, ["near"]), 4)[0] == 4
    )


def test_a_mean_on_the_threshold_buys_and_no_friends_review_gives_no_answer(
    cli, network, review_model
):
    finished = cli("purchases", "net.txt", "--true-stars", "-k", "1")
    assert finished.out == "user,score,purchase\nme,3.000000,yes\nquiet,,\n"
    assert "no friend wrote a review: 1" in finished.err
    binary = ["purchases", "net.txt", "--model", review_model, "-k", "1", "--influencer", "far"]
    assert "me,0.500000,yes" in cli(*binary, "--weight", "2").out
    assert "me,0.166667,no" in cli(*binary).out


def test_mistakes(refused, network, trained):
    stars = ["purchases", "net.txt", "--true-stars"]
    assert "case-sensitive; there is 'far'" in refused(*stars, "--influencer", "Far")
    assert "above 0" in refused(*stars, "--weight", "nan")
    assert "no `purchase:`" in refused(*stars, "--results", "net.txt")
    assert "whole reviews" in refused("purchases", "net.txt", "--model", trained / "model")
    Path("edges").write_text("a b\n")
    assert "has no reviews" in refused("purchases", "edges", "--true-stars")


def test_the_sample(cli, review_model):
    assert (
        "always yes"
        in cli(
            "purchases", "sample", "--model", review_model, "--influencer", "Kalia", "-o", "out.csv"
        ).out
    )


def test_aau_with_true_and_with_predicted_stars(cli, shared_data):
    graph, results = (
        shared_data / f"aau/friendships.reviews{each}.txt" for each in ("", ".results")
    )

    def scores(*source):
        cli(
            "purchases",
            graph,
            *source,
            "--results",
            results,
            "--influencer",
            "kyle",
            "-o",
            "out.csv",
            "--json",
            "s.json",
        )
        return json.loads(Path("s.json").read_text())

    exact = scores("--true-stars")
    assert (exact["purchases"]["accuracy"], round(exact["always_yes"]["accuracy"], 3)) == (1, 0.953)
    assert (
        "data.exclude: 1,156"
        in cli("train", "experiment=purchases", "checkpoint=model", "plots=false").out
    )
    assert scores("--model", "model")["purchases"]["accuracy"] > 0.98
