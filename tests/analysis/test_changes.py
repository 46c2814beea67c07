import datetime

import numpy as np
import polars as pl
import pytest

from aspectum.analysis.changes import find_changes

MONTHS = [datetime.date(2023 + month // 12, 1 + month % 12, 1) for month in range(24)]
TOPICS = 40


def changes(seed, plant=None, copies=1):
    """Of 3,000 reviews of 5 products. `plant` changes their chances of complaint."""
    random = np.random.default_rng(seed)
    month, product = random.integers(24, size=3000), random.integers(5, size=3000)
    chances = np.tile(0.15 / np.arange(1, TOPICS + 1), (3000, 1))
    if plant:
        plant(chances, month, product)
    complains = np.tile(random.random(chances.shape) < chances, (copies, 1))
    days = [MONTHS[each] for each in month] * copies
    reviews = pl.DataFrame(
        {
            "row": np.arange(3000 * copies),
            "group": [f"p{each}{'+' * copy}" for copy in range(copies) for each in product],
            "day": days,
            "period": days,
            "text": [f"{'a long text ' * 5}{index}" for index in range(3000)] * copies,
        }
    )
    rows, topics = complains.nonzero()
    return find_changes(reviews, pl.DataFrame({"row": rows, "topic": [f"t{t}" for t in topics]}))


def test_chance_is_seldom_reported():
    assert sum(changes(seed).is_empty() for seed in range(100)) >= 95


def test_a_review_under_several_products_is_no_more_evidence():
    assert sum(changes(seed, copies=4).is_empty() for seed in range(20)) >= 19


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_change_comes_first(seed):
    def plant(chances, month, _):
        chances[month >= 15, 20] = 0.1
        chances[month >= 6, 0] = 0.03

    found = changes(seed, plant)
    overall = found.filter(pl.col("product").is_null())
    assert found.row(0) == overall.row(0)
    assert overall["topic"].to_list() == ["t20", "t0"]
    assert abs((overall["since"][0] - MONTHS[15]).days) <= 31
    assert overall["before", "after"].row(0) == pytest.approx((0.0075, 0.1), abs=0.025)


def test_a_change_in_one_product_is_found_there():
    def plant(chances, month, product):
        chances[(month >= 12) & (product == 3), 1] = 0.3

    assert changes(0, plant).drop_nulls("product")["topic", "product"].rows() == [("t1", "p3")]
