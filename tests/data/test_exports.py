"""Files as other tools write them. All texts are made up."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from collections import Counter
from compression import zstd
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectum.analysis.columns import find_columns
from aspectum.analysis.dates import parse_dates
from aspectum.data.labelled import read_labelled
from aspectum.data.opinions import read_opinions
from aspectum.data.ratings import parse_rating
from aspectum.data.readers import open_table
from aspectum.data.table import ReadOptions, Unreadable
from aspectum.errors import AspectumError

TEXTS = ["The soup was wonderful, really.", "The waiter was rude.", "The bread was fresh and warm."]
VALUES = {
    "T": TEXTS,
    "R": ["5", "1", "4"],
    "D": ["2024-01-15", "2024-02-16", "2024-03-17"],
    "P": ["Blue Inn"] * 3,
    "w": ["Ann", "Bo", "Cy"],
    "n": ["1204", "0", "77"],
    "t": [f"Thank you for writing, {name}" for name in ("Ann", "Bo", "Cy")],
    "r": ["3", "2", "5"],
    "d": ["2020-05-05"] * 3,
    "k": ["review"] * 3,
}
ROLES = {"T": "text", "R": "rating", "D": "date", "P": "product"}


def write(columns, separator=",", above=""):
    """`name=T` is a column of texts. Those with a small letter have no role."""
    pairs = [each.split("=") for each in columns.split(";")]
    with open("export.csv", "w", newline="") as file:
        file.write(above)
        rows = zip(*([name, *VALUES[kind]] for name, kind in pairs), strict=True)
        csv.writer(file, delimiter=separator).writerows(rows)
    return {
        role: own for k, role in ROLES.items() if (own := [n for n, kind in pairs if kind == k])
    }


def read(path):
    with open_table(Path(path), ReadOptions(), lenient=True) as table:
        text = table.required_column("text", ReadOptions())
        find_columns(table, ReadOptions(), None, None)
        texts = [None if isinstance(row, Unreadable) else row[text] for _, row in table.rows]
    return table.chosen, texts


@pytest.mark.parametrize(
    "columns",
    [
        "reviewId=n;userName=w;content=T;score=R;thumbsUpCount=n;at=D;replyContent=t;repliedAt=d",
        "dateAdded=d;reviews.date=D;reviews.numHelpful=r;reviews.rating=R;reviews.text=T;"
        "reviews.title=t;reviews.username=w",
        "Hotel_Address=t;Review_Date=D;Average_Score=r;Hotel_Name=P;Negative_Review=T;"
        "Review_Total_Negative_Word_Counts=r;Positive_Review=T;Reviewer_Score=R",
        "tweet_id=n;airline=P;name=w;text=T;tweet_created=D",
        "type=k;Review Content=T;Review Stars=R;Review Created (UTC)=D;Company Reply=t",
        "review=n;comments=T;ratings.service=r;ratings.overall=R;business_id=P",
        "Timestamp=D;What did you like?=T;What should we change?=T",
        "Datum=d;Bewertung=T",
    ],
)
@pytest.mark.parametrize(("separator", "above"), [(",", ""), (";", "Our export;;\n\n"), ("\t", "")])
def test_columns_are_found_by_their_words_and_values(columns, separator, above):
    roles = write(columns, separator, above)
    assert read("export.csv") == (roles, TEXTS)


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ("Datum=d;Lob=T;Tadel=t", "'Lob' and 'Tadel' could each be the text"),
        ("text=T;food score=R;room score=r", "'food score' and 'room score' could each be"),
    ],
)
def test_a_doubt_names_the_candidates(columns, names):
    write(columns)
    with pytest.raises(AspectumError, match=names):
        read("export.csv")


@pytest.mark.parametrize("line", ["5,{}", "good,{}", "{}"])
def test_a_first_review_is_never_taken_for_the_header(line):
    Path("bare.csv").write_text("\n".join(line.format(f'"{text}"') for text in TEXTS))
    with pytest.raises(AspectumError, match="no 'text' column"):
        read("bare.csv")


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("play_store_columns.csv", 6),
        ("reviews.jsonl.gz", 6),
        ("wrapped.json", 3),
        ("survey_long_question.csv", 3),
        ("header_below_line_20.csv", 3),
    ],
)
def test_the_cases(cases, name, count):
    texts = read(cases / name)[1]
    assert (len(texts), texts[0]) == (count, "The soup was wonderful.")


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._reviews", "")
        archive.writestr("reviews", content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, zstd.compress, zipped]
)
def test_a_compressed_file_is_read_and_a_cut_one_refused(pack):
    packed = pack("\n".join(json.dumps({"text": text}) for text in TEXTS).encode())
    Path("packed").write_bytes(packed)
    assert read("packed")[1] == TEXTS
    Path("packed").write_bytes(packed[:-20])
    with pytest.raises(AspectumError, match="packed is"):
        read("packed")


@given(
    st.lists(st.sampled_from(["data", "result", "page"]), max_size=3), st.sampled_from([None, 1])
)
def test_a_list_of_nested_objects_under_any_keys(keys, indent):
    value = [{"review": {"body": text, "stars": 5}, "by": {"name": "Ann"}} for text in TEXTS]
    for key in keys:
        value = {"count": 3, "links": [{"next": "b"}], key: value}
    Path("nested.json").write_text(json.dumps(value, indent=indent))
    assert read("nested.json") == ({"text": ["review.body"], "rating": ["review.stars"]}, TEXTS)


@pytest.mark.parametrize("broken", range(3))
def test_a_malformed_json_line_is_one_row(broken):
    lines = [
        json.dumps({"text": text})[: -2 if n == broken else None] for n, text in enumerate(TEXTS)
    ]
    Path("cut.jsonl").write_text("\n".join(lines))
    assert read("cut.jsonl")[1] == [None if n == broken else t for n, t in enumerate(TEXTS)]


@pytest.mark.parametrize(
    ("cell", "rating"),
    [
        ("FOUR", (4, None)),
        ("four out of five stars", (4, 5)),
        ("4 - Good", (4, None)),
        ("4 star rating", (4, None)),
        ("ui_bubble_rating bubble_40", (40, None)),
        ("80%", (80, 100)),
        ("someone", None),
    ],
)
def test_spellings_of_a_rating(cell, rating):
    assert parse_rating(cell) == rating


@pytest.mark.parametrize(
    "cell",
    [
        "Reviewed in the United States on March 3, 2021",
        "Wednesday, March 3rd, 2021 at 10:15 PM",
        "Wed Mar 03 10:15:00 +0000 2021",
        "Reviewed: 3 March 2021",
    ],
)
def test_dates_among_words(cell):
    assert parse_dates(pl.Series([cell]), None).to_list() == [date(2021, 3, 3)]


@pytest.mark.parametrize("stated", [None, (1, 10)])
def test_training_on_another_scale(cases, stated):
    options = ReadOptions(rating_scale=stated)
    found = read_labelled(cases / "ratings_out_of_ten.csv", options, aspects=False)
    assert Counter(each.label for each in found.examples) == {"negative": 3, "positive": 3}
    assert "ratings from 1 to 10" in found.summary


def test_one_slip_does_not_change_the_scale():
    Path("slip.csv").write_text("text,rating\nbad,1\ngood,5\nfine,4\ngreat,9\n")
    with pytest.raises(AspectumError, match="row 5: the rating '9' is not from 1 to 5"):
        read_labelled(Path("slip.csv"), ReadOptions(), aspects=False)


@pytest.mark.parametrize(
    "name", ["label_studio_spans.json", "doccano_spans.jsonl", "list_in_a_cell.csv"]
)
def test_aspects_listed_in_a_cell(cases, name):
    examples = read_labelled(cases / name, ReadOptions(), aspects=None).examples
    assert [each.aspect for each in examples] == "soup waiter bread pasta dessert coffee".split()  # noqa: SIM905
    assert [each.label for each in examples] == ["positive", "negative"] * 3
    assert read_opinions(cases / name, ReadOptions()).examples == examples


def test_a_cell_that_is_no_list_is_reported_with_its_row():
    Path("cut.csv").write_text("text,aspects\ngood soup,\"[('soup', 'pos')]\"\nbad tea,[(\n")
    with pytest.raises(AspectumError, match="row 3: 'aspects' is not a list of aspects"):
        read_labelled(Path("cut.csv"), ReadOptions(), aspects=None)


@pytest.mark.parametrize("lacking", range(4))
def test_a_record_without_its_marker_is_counted(lacking):
    records = [f"good {'soup' if n == lacking else '$T$'}\nsoup\nPositive\n" for n in range(4)]
    Path("a.apc").write_text("".join(records))
    found = read_labelled(Path("a.apc"), ReadOptions(), aspects=None)
    assert (len(found.examples), found.counts["records without $T$ left out"]) == (3, 1)


def test_quads_without_their_opinion():
    Path("a.txt").write_text("Good talk####[['talk', 'Course', 'POS']]\nSo so####[]\n")
    (example,) = read_opinions(Path("a.txt"), ReadOptions()).examples
    assert (example.aspect, example.label) == ("talk", "positive")
