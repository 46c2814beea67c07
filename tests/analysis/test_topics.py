import polars as pl
import pytest

import aspectum
from aspectum.analysis.grouping import assign_topics
from aspectum.text.topics import Topics


def topics(*opinions, group=""):
    """Each is `aspect: what is said`, with + for praise, and `this` before a pointed aspect."""
    rows = []
    for each in opinions:
        aspect, _, said = each.lstrip("+").rpartition(": ")
        named = aspect.removeprefix("this ")
        rows.append((named or None, said, None, int(each[0] == "+"), group, named != aspect))
    schema = {"aspect": str, "opinion": str, "category": str}
    schema |= {"prediction": int, "group": str, "pointed": bool}
    return assign_topics(pl.DataFrame(rows, schema, orient="row"), 0).to_list()


@pytest.mark.parametrize(
    "opinions",
    [
        ["leak", "leaks", "keeps leaking", "leakage: awful", "it: leaked all over the floor"],
        ["too expensive", "pricey", "a bit overpriced", "prices: too high"],
        ["broke", "product: was broken", "breaks easily"],
        ["ads: too many", "adverts: annoying", "full of advertisements"],
        ["lid: leaks", "Lids: hard to open", "+lid of the jar: great", "plastic lid: thin"],
        ["battery: weak", "batteries: died", "battery life: short"],
        ["hard to clean", "+easy to clean", "cleaning: a chore"],
        ["uncomfortable", "+very comfortable"],
    ],
    ids=lambda opinions: opinions[0],
)
def test_one_topic(opinions):
    (topic,) = set(topics(*opinions))
    assert topic is not None


@pytest.mark.parametrize(
    "opinions",
    [
        ["too small", "too large"],
        ["too thin", "too thick"],
        ["lunch: cold", "dinner: cold"],
        ["battery: weak", "charger: weak"],
        ["flimsy", "+durable"],
        ["hard to open", "hard to clean", "too hard"],
    ],
    ids=lambda opinions: opinions[0],
)
def test_topics_that_stay_apart(opinions):
    assert len({*topics(*opinions)} - {None}) == len(opinions)


def test_the_product_itself_goes_by_what_is_said():
    assert topics("this app: crashes", "app: crashes", "+app: love", "menu: crashes") == [
        *("crashes", "crashes", None, "menu")
    ]
    assert topics("bottles: leak", "cap: leaks", group="Acme Bottle, 9 oz") == ["leak", "cap"]


def test_a_verdict_has_no_topic():
    verdicts = ["very disappointed", "+love it", "product: waste of money", "would not recommend"]
    assert topics(*verdicts) == [None] * 4


def test_own_topics_match_verb_forms():
    own = Topics({"leak": [], "sturdiness": ["break", "fall apart"], "parking": [], "park": []})
    text = "It leaked, keeps LEAKING, broke and fell apart by the parking in a park."
    assert [(text[slice(*span)], topic) for span, topic in own.find(text)] == [
        *(("leaked", "leak"), ("LEAKING", "leak")),
        *(("broke", "sturdiness"), ("fell apart", "sturdiness")),
        *(("parking", "parking"), ("park", "park")),
    ]


def test_baby_bottles_leak(shared_data):
    result = aspectum.analyze(shared_data / "amazon_baby/amazon_baby.first4213.csv")
    assert result.summary["topic"][:5].str.contains("leak").any()
    avent = result.mentions.filter(
        pl.col("product").str.contains("Avent.*Bottles"), prediction="negative"
    )
    complaints = avent.drop_nulls("topic").unique(["row", "topic"])["topic"]
    assert "leak" in complaints.value_counts(sort=True)["topic"][0]
