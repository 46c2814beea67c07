import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectum.errors import AspectumError
from aspectum.text.sentences import PlainText
from aspectum.text.topics import Topics, read_topics, term_key


def sentences(text):
    plain = PlainText(text)
    return [plain.text[start:end] for start, end in plain.sentences()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It cost $3.50. Worth it!", ["It cost $3.50.", "Worth it!"]),
        ("One<br /><br />Two &amp; <b>three</b>", ["One", "Two &  three"]),
        ("I don&#39;t like it, don\\'t.", ["I don't like it, don't."]),
        ('A 15" screen. Bad keys. A 2" hinge.', ['A 15" screen.', "Bad keys.", 'A 2" hinge.']),
        ("It is not\ngood.\nBuy another", ["It is not\ngood.", "Buy another"]),
        ("3 < 5 and I <3 it > all", ["3 < 5 and I <3 it > all"]),
        ("屏幕好。电池差。", ["屏幕好。", "电池差。"]),
        (" \n", []),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


PIECES = [
    "<br>",
    "<i>",
    "&amp;",
    "&#128077;",
    "&no;",
    "\\'",
    "👍🏽",
    "’",
    "“",
    ". ",
    "\n",
    "***",
    "é",
    "x",
    "\ud800",
    "\0",
]


@given(st.lists(st.one_of(st.sampled_from(PIECES), st.just(" tea ")), max_size=12))
def test_no_word_is_lost_and_offsets_lead_back_to_the_original(pieces):
    text = "".join(pieces)
    plain = PlainText(text)
    assert "".join("".join(sentences(text)).split()) == "".join(plain.text.split())
    places = [index for index in range(len(plain.text)) if plain.text.startswith("tea", index)]
    originals = [index for index in range(len(text)) if text.startswith("tea", index)]
    assert [plain.original(at, at + 3) for at in places] == [(at, at + 3) for at in originals]


def test_a_span_over_an_entity_covers_all_of_it():
    assert PlainText("a caf&eacute; b").original(2, 6) == (2, 13)
    assert PlainText("&eacute;clair").original(0, 6) == (0, 13)


def test_spellings_of_a_term():
    for group in (
        "battery|Batteries|BATTERY|battery’s",
        "hard-drives|Hard  drive",
        "knives|knife",
        "iPads|ipad",
    ):
        assert len({term_key(each) for each in group.split("|")}) == 1
    assert [term_key(each) for each in ("glass", "pricing", "hummus")] == [
        "glass",
        "pricing",
        "hummus",
    ]


def test_topics_match_whole_words_longest_first():
    Path("topics.txt").write_text(
        "\ufeff# mine\r\nBattery: charge; battery life\n\nlife\n屏幕\nwifi: wi-fi\n", "utf-8"
    )
    text = "Battery-life, BATTERIES, recharge, a charge for life 屏幕好 Wi Fi"
    assert [(text[a:b], topic) for (a, b), topic in read_topics(Path("topics.txt")).find(text)] == [
        ("Battery-life", "Battery"),
        ("BATTERIES", "Battery"),
        ("charge", "Battery"),
        ("life", "life"),
        ("屏幕", "屏幕"),
        ("Wi Fi", "wifi"),
    ]
    assert Topics({"c": "C++"}).find("I like C++.") == [((7, 10), "c")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no topics"),
        (b"a: x\nb: X", "share a word"),
        (b"a\nb, c", "line 2"),
        (b"\xff", "not UTF-8"),
    ],
)
def test_bad_topics(content, message):
    Path("topics.txt").write_bytes(content)
    with pytest.raises(AspectumError, match=message):
        read_topics(Path("topics.txt"))


@given(
    st.lists(
        st.sampled_from(["tea", "teas", "green", "steak", "x", " ", "\n", ",", "-"]), max_size=14
    )
)
def test_topics_are_found_where_a_plain_search_finds_them(pieces):
    text = "".join(pieces)
    expected = [each.span() for each in re.finditer(r"\b(?:green[\s-]+)?teas?\b", text)]
    assert [span for span, _ in Topics({"tea": ["green tea"]}).find(text)] == expected
