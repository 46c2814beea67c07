"""Every format of triplets, quads and categories gives the same opinions."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.data.named import OPINION_SETS, named_files
from aspectum.data.opinions import read_opinions
from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError
from aspectum.records import NOWHERE, words_key

TEXT = "the fish tacos were tasty but way too much"
QUADS = [
    ("fish tacos", "tasty", "FOOD", "positive"),
    (None, "way too much", "PRICE", "negative"),
    ("fish tacos", None, "SIZE", "neutral"),
]
TRIPLETS = [(aspect, opinion, None, label) for aspect, opinion, _, label in QUADS[:2]]
STRINGS = [[a or "NULL", category, label, o or "NULL"] for a, o, category, label in QUADS]
RANGES = [
    (1, 3, 4, 5, "FOOD", "POS"),
    (-1, -1, 6, 9, "PRICE", "NEG"),
    (1, 3, -1, -1, "SIZE", "NEU"),
]
MEMD = [
    {
        "aspect": {"from": a, "to": b},
        "opinion": {"from": c, "to": d},
        "category": category,
        "sentiment": label,
    }
    for a, b, c, d, category, label in RANGES
]
TABLE = "".join(f"{TEXT};{a or ''};{o or 'NULL'};{c};{label.upper()}\n" for a, o, c, label in QUADS)
FILES = {
    "aste.txt": (f"{TEXT}####[([1, 2], [4], 'POS'), ([-1], [6, 7, 8], 'NEG')]", TRIPLETS),
    "lists.txt": (f'{TEXT}####[[[1, 2], [4], "POS"], [[-1], [6, 7, 8], "NEG"]]', TRIPLETS),
    "dmaste.txt": (f"{TEXT}####[([1, 2], [4], 'POS'), ([-1], [6, 8], 'NEG')]####home", TRIPLETS),
    "asqp.txt": (f"{TEXT}####{STRINGS}", QUADS),
    "tuples.txt": (f"{TEXT}####{[*map(tuple, STRINGS)]}", QUADS),
    "acos.tsv": (f"{TEXT}\t1,3 FOOD 2 4,5\t-1,-1 PRICE 0 6,9\t1,3 SIZE 1 -1,-1", QUADS),
    "memd.json": (json.dumps([{"raw_words": TEXT, "quadruples": MEMD}], indent=1), QUADS),
    "table.csv": ("Text;Aspect;Opinion;Category;Label\n\n" + TABLE, QUADS),
    "2016.xml": (
        f'<Reviews><sentence id="1"><text>{TEXT}</text><Opinions>'
        '<Opinion target="fish tacos" category="FOOD" polarity="positive" from="4" to="14"/>'
        '<Opinion target="NULL" category="PRICE" polarity="negative" from="0" to="0"/>'
        "</Opinions></sentence></Reviews>",
        [("fish tacos", None, "FOOD", "positive"), (None, None, "PRICE", "negative")],
    ),
    "2014.xml": (
        f'<sentences><sentence id="1"><text>{TEXT}</text><aspectTerms>'
        '<aspectTerm term="fish tacos" polarity="positive" from="4" to="14"/></aspectTerms>'
        '<aspectCategories><aspectCategory category="price" polarity="conflict"/>'
        "</aspectCategories></sentence></sentences>",
        [("fish tacos", None, None, "positive"), (None, None, "price", None)],
    ),
}


def read(name, content, *needs):
    Path(name).write_text(content, encoding="utf-8", newline="")
    return read_opinions(Path(name), ReadOptions(), frozenset(needs)).documents


def said(document):
    def words(span):
        return span and document.text[slice(*span)]

    return [
        (words(next(iter(o.aspect), None)), words(o.opinion), o.category, o.polarity)
        for o in document.opinions
    ]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "saved", [lambda s: s, lambda s: "\ufeff" + s.replace("\n", "\r\n") + "\r\n\r\n"]
)
def test_a_format_keeps_every_part(name, saved):
    content, expected = FILES[name]
    (document,) = read(name, saved(content))
    assert (document.text, said(document)) == (TEXT, expected)


def test_a_title_above_quads_is_no_text():
    content = FILES["acos.tsv"][0]
    assert read("a.tsv", f"Our quads\t\n\n{content}") == read("b.tsv", content)


def test_without_offsets_the_closest_pair_is_meant():
    text = "good wine , but the food was cold and then more food was good"
    (document,) = read("a.txt", f"{text}####[['food', 'food quality', 'positive', 'good']]")
    assert document.opinions[0][1:3] == (((48, 52),), (57, 61))


def test_words_that_a_published_format_misspells_stay_to_be_missed():
    (document,) = read("a.txt", "the food is good####[['wine', 'drinks', 'positive', 'good']]")
    assert document.opinions[0].aspect == (NOWHERE,)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a b####[([0], [1], 'POS')]\na b####[([0], [7], 'POS')]", "line 2"),
        ("a.tsv", "a b\t0,1 X 2 1,2\na b\t0,1 X 9 1,2", "line 2"),
        ("a.csv", "text,aspect,opinion,label\ngood tea,tea,bad,positive", "row 2: 'bad' is not in"),
        ("a.csv", "text,aspect,label\ngood tea,tea,positive", "annotates no opinion"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(name, content, message):
    with pytest.raises(AspectumError, match=message):
        read(name, content, "aspect", "opinion")


@given(st.data())
def test_token_ranges_come_back_as_their_words(data):
    tokens = data.draw(st.lists(st.text("ab#é'[,", min_size=1, max_size=3), min_size=1, max_size=8))
    ends = st.integers(0, len(tokens) - 1)
    (a, b), (c, d) = (sorted(data.draw(st.tuples(ends, ends))) for _ in range(2))
    text, words = " ".join(tokens), (" ".join(tokens[a : b + 1]), " ".join(tokens[c : d + 1]))
    (aste,) = read("a.txt", f"{text}####{[([*range(a, b + 1)], [c, d], 'NEG')]}")
    (acos,) = read("a.tsv", f"{text}\t{a},{b + 1} X#Y 0 {c},{d + 1}")
    assert said(aste) == [(*words, None, "negative")]
    assert said(acos) == [(*words, "X#Y", "negative")]
    assert aste.opinions[0][:3] == acos.opinions[0][:3]


@pytest.mark.parametrize("name", OPINION_SETS)
def test_a_named_set_matches_its_pin_and_is_read(shared_data, name):
    documents = read_opinions(named_files(name, ("dev",))["dev"], ReadOptions()).documents
    assert {"aspect", "opinion"} <= documents[0].annotates
    assert sum(len(each.opinions) for each in documents) > len(documents) / 2 > 20


@pytest.mark.parametrize(
    ("name", "sentences", "opinions"),
    [
        ("aste_14res", 492, 994),
        ("aste_14lap", 328, 543),
        ("acos_laptop", 816, 1161),
        ("acos_restaurant", 583, 916),
        ("asqp_rest15", 537, 795),
    ],
)
def test_a_published_test_set_keeps_its_size(shared_data, name, sentences, opinions):
    data = load_dataset(DataSettings(name=name), parts=frozenset({"aspect", "opinion"}))
    test = data.documents["test"]
    assert (len(test), sum(len(each.opinions) for each in test)) == (sentences, opinions)


def test_sets_that_space_a_sentence_differently_are_known_to_share_it(shared_data):
    def keys(name, split):
        documents = read_opinions(named_files(name, (split,))[split], ReadOptions()).documents
        return {words_key(each.text) for each in documents}

    for test, train, share in [
        ("aste_15res", "aste_16res", 0.7),
        ("aste_15res", "acos_restaurant", 0.7),
        ("asqp_rest15", "acos_restaurant", 0.7),
        ("acos_laptop", "memd_laptop", 0.6),
    ]:
        held = keys(test, "test")
        assert len(held & keys(train, "train")) > share * len(held), (test, train)
    assert len(keys("aste_16res", "test") - keys("acos_restaurant", "test")) < 4
