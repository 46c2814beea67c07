import csv
import io
import tarfile
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectum.data.labelled import read_labelled
from aspectum.data.readers import folders
from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError
from aspectum.records import Example


def read(content, name="data.csv", *, aspects=None, labels=(), **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_labelled(Path(name), ReadOptions(**options), aspects=aspects, labels=labels)


TEXT = 'Good screen, but "bad" battery'
CLEAN = [Example(TEXT, ((5, 11),), "positive"), Example(TEXT, ((23, 30),), "negative")]
CELL = '"Good screen, but ""bad"" battery"'
TABLE = f"text,aspect,start,end,label\n{CELL},screen,5,11,positive\n{CELL},battery,23,30,negative\n"
XML = f"""<?xml version="1.0" encoding="UTF-8"?>
<sentences><sentence id="1"><text>{TEXT}</text><aspectTerms>
<aspectTerm term="screen" polarity="positive" from="5" to="11"/>
<aspectTerm term="battery" polarity="negative" from="23" to="30"/>
</aspectTerms></sentence><sentence id="2"><text>No aspect.</text></sentence></sentences>"""
THREE_LINES = 'Good $T$, but "bad" battery\nscreen\n1\nGood screen, but "bad" $T$\nbattery\n-1\n'
COMMA = """example_id, text, aspect_term, term_location, class
1_0,Good screen[comma] but "bad" battery,screen,5--11,1
1_1,"Good screen[comma] but ""bad"" battery",battery,23--30,-1
"""


@pytest.mark.parametrize("content", [TABLE, XML, THREE_LINES, COMMA], ids=range(4))
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", "\n\n"),
        str.rstrip,
    ],
)
def test_every_format_gives_the_same_examples_under_any_name(content, saved):
    assert read(saved(content), "my data é.dat").examples == CLEAN


@pytest.mark.parametrize(
    "content",
    [
        f"text;aspect;label\n{CELL};screen;positive\n{CELL};battery;negative\n",
        f"sep=;\ntext;aspect;label\n{CELL};screen;POS\n;;\n{CELL};battery; Negative \n",
        f"Sentence\tTerm\tPolarity\n{CELL}\tSCREEN\t+1\n{CELL}\tbattery\t-1.0\n",
        f"My review export,,\nText,,\n\n{TABLE}",
        f",REVIEW,Aspect ,label\n0,{CELL},screen,positive\n1,{CELL},battery,negative,,\n",
        "class,term_location,text,aspect_term\n"
        + "".join(
            f'{tail},Good screen[comma] but "bad" battery,{term}\n'
            for tail, term in [("1,5--11", "screen"), ("-1,23--30", "battery")]
        ),
        f"text, aspect, label\n{CELL}, screen, positive\n{CELL}, battery, negative\n",
        TABLE.replace(",5,11,", ",5.0,11.0,").replace(",23,30,", ",,,"),
    ],
)
def test_a_table_as_people_save_it(content):
    assert read(content).examples == CLEAN


def test_named_columns_and_encoding():
    content = "Körper;Thema;Urteil\nDas Café ist gut;café;gut\nDer Tee nicht;Tee;schlecht\n"
    columns = {"text": "Körper", "aspect": "thema", "label": "Urteil"}
    found = read(content.encode("cp1252"), encoding="cp1252", columns=columns).examples
    assert [(each.aspect, each.label) for each in found] == [("Café", "gut"), ("Tee", "schlecht")]


def test_rows_left_out_and_repaired_are_counted():
    found = read(
        "text,aspect,start,end,label\n"
        "tea or tea,tea,6,9,positive\n"
        "cold tea,tea,5,8,conflict\n"
        "warm tea,tea,5,8,\n"
    )
    assert found.examples == [Example("tea or tea", ((7, 10),), "positive")]
    assert found.counts == {
        "offsets moved to their aspect": 1,
        "conflict labels left out": 1,
        "rows without a label left out": 1,
    }


def test_a_mark_used_twice_and_bracket_names():
    (example,) = read("$T$ -LRB- the $T$ -RRB- , not tea\ntea\n0\n").examples
    assert example == Example("tea ( the tea ) , not tea", ((0, 3), (10, 13)), "neutral")


def test_an_unclosed_quote_loses_no_row_of_the_comma_format():
    found = read(COMMA.replace("1_0,", '0_0,">  iPhoto is fine,iPhoto,4--10,0\n1_0,'))
    assert [each.aspect for each in found.examples] == ["iPhoto", "screen", "battery"]
    assert not found.counts


@pytest.mark.parametrize(
    ("spellings", "labels"),
    [
        (["Good", "good ", "good", "BAD"], ["good", "good", "good", "BAD"]),
        (["0", "1", "1.0"], ["0", "1", "1"]),
        (["-1", "0", "+1"], ["negative", "neutral", "positive"]),
        (["NEG", "ｎｅｕ", "Positive."], ["negative", "neutral", "positive"]),
    ],
)
def test_label_spellings(spellings, labels):
    found = read("text,label\n" + "".join(f"a text,{each}\n" for each in spellings))
    assert [each.label for each in found.examples] == labels


def test_three_lines_numbered_from_zero_are_not_taken_for_signs():
    found = read("".join(f"$T$ here\ntea\n{label}\n" for label in "012012"))
    assert [each.label for each in found.examples] == list("012012")


def test_zero_and_one_are_ambiguous_for_polarities_until_named():
    content, known = "text,label\na,0\nb,1\n", ["negative", "neutral", "positive"]
    with pytest.raises(AspectumError, match=r"row 2: unknown label '0'.*--label OLD=NEW"):
        read(content, labels=known)
    options = ReadOptions(labels={0: "negative", 1: "positive"})
    found = read_labelled(Path("data.csv"), options, aspects=False, labels=known)
    assert [each.label for each in found.examples] == ["negative", "positive"]


RATED = "name,review,rating\na,awful,1\na,poor,2.0\nb,fine,3\nb,good,4\nb,great,5\nb,,5\nb,hm,\n"


def test_ratings_as_two_classes_or_five():
    binary = read(RATED)
    assert [each.label for each in binary.examples] == ["negative"] * 2 + ["positive"] * 2
    assert list(binary.counts.values()) == [1, 1, 1]
    assert [each.label for each in read(RATED, ratings="stars").examples] == list("12345")


@pytest.mark.parametrize(
    "content",
    [
        "product/productId: A\nreview/score: 5.0\nreview/text: Fine: really, yes\n\n"
        "product/productId: B\nreview/score: 1.0\nreview/text: Bad\n",
        "+1\tFine: really, yes\n\n-1\tBad\n",
        ' "+1" ,"Fine: really, yes"\n"-1","Bad"\n',
        'label,text\n1,"Fine: really, yes"\n-1,Bad\n',
        "1 Fine: really, yes\r\n-1 Bad",
    ],
)
def test_whole_review_formats(content):
    expected = [Example("Fine: really, yes", (), "positive"), Example("Bad", (), "negative")]
    assert read(content, "reviews.txt").examples == expected


REVIEWS = {
    "imdb/train/pos/1.txt": "Loved\u0085it,\n<br />truly",
    "imdb/train/neg/2.txt": "Hated it",
    "imdb/train/unsup/3.txt": "No label",
    "imdb/train/urls_pos.txt": "not a review",
    "imdb/test/pos/4.txt": "Lovely",
}


def archive_of(files):
    with tarfile.open("corpus.tar.gz", "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return Path("corpus.tar.gz")


def test_folders_and_their_archive_agree():
    for name, text in REVIEWS.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
    for corpus in (Path("imdb"), archive_of(REVIEWS)):
        splits = folders.corpus_splits(corpus, "utf-8")
        assert read_labelled(splits["train"], ReadOptions(), aspects=None).examples == [
            Example("Hated it", (), "negative"),
            Example("Loved\u0085it,\n<br />truly", (), "positive"),
        ]
        assert read_labelled(corpus, ReadOptions(), aspects=None).examples[0].text == "Lovely"


@pytest.mark.parametrize("name", ["../../train/pos/1.txt", "/train/pos/1.txt"])
def test_an_archive_whose_paths_climb_out_is_refused(empty_cache, name):
    with pytest.raises(AspectumError, match="leads out of it"):
        folders.corpus_splits(archive_of({name: "climbing"}), "utf-8")
    assert [path.suffix for path in empty_cache.rglob("*") if path.is_file()] in ([], [".lock"])


def test_a_cut_off_or_oversized_archive_is_refused(monkeypatch, empty_cache):
    Path("cut.tar.gz").write_bytes(archive_of(REVIEWS).read_bytes()[:-60])
    with pytest.raises(AspectumError, match="damaged or cut off"):
        folders.corpus_splits(Path("cut.tar.gz"), "utf-8")
    monkeypatch.setattr(folders, "MAX_ARCHIVE_BYTES", 10)
    with pytest.raises(AspectumError, match="unpacks to more than"):
        folders.corpus_splits(archive_of(REVIEWS), "utf-8")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "data.csv is empty"),
        ("blurb,aspect,label\na,a,x\n", "no 'text' column; its header is 'blurb', 'aspect'"),
        ("text,aspect\na,a\n", "no 'label' column"),
        ("review,sentence,label\na,b,c\n", "'review' and 'sentence' could each be the text"),
        (TABLE + "\nthe team,tea,,,neutral\n", "row 5: the aspect 'tea' is not in the text"),
        (TABLE + "good, tea,tea,,,neutral\n", "row 4: it has 6 cells but the header has 5"),
        (TABLE + "tea,tea,x,3,neutral\n", "row 4: the offset 'x' is not a whole number"),
        (TABLE + '"open tea,tea,,,neutral\n', "row 4: a quotation mark is not closed"),
        (TABLE + "tea " * 30_000 + ",tea,,,neutral\n", "row 4: the text is longer than"),
        ("text,label\n" + "a,pos\nb,neg\n" * 9 + "c,postive\n", "row 20: unknown label 'postive'"),
        ("text,rating\na,6\n", "row 2: the rating '6' is not from 1 to 5"),
        ("text,label\n" + "".join(f"a,{n}\n" for n in range(200)), "200 different labels"),
        ("text,label\ncafé,x\n".encode("cp1252"), "not utf-8 text.*--encoding"),
        (COMMA + "2_0,tea,tea,0--3,(1)\n", "row 4: unknown label"),
        (THREE_LINES + "$T$\ntea\n", "line 7: expected three lines"),
        (XML[:-30], "not well-formed XML, or is cut off"),
        (XML.replace('term="screen"', 'term="x"'), "sentence 1: the aspect 'x' is not in"),
        ('<!DOCTYPE s [<!ENTITY a "b">]><sentences>&a;</sentences>', "declares XML entities"),
        ("+1 a\n-1 b\n+1 c\nd\n", "line 4: expected"),
    ],
    ids=range(19),
)
def test_bad_input_names_the_file_and_the_place(content, message):
    with pytest.raises(AspectumError, match=message) as raised:
        read(content)
    assert "data.csv" in str(raised.value)


words = st.text(
    st.characters(categories=["L", "N", "P", "So"], exclude_characters="$[-"), min_size=1
)
parts = st.lists(st.tuples(words, words, words), min_size=1, max_size=4)


def examples_of(parts):
    return [
        Example(" ".join(each), ((len(each[0]) + 1, len(each[0]) + 1 + len(each[1])),), "neutral")
        for each in parts
    ]


@given(parts, st.sampled_from(",;\t|"))
def test_any_text_survives_a_table(parts, separator):
    expected, file = examples_of(parts), io.StringIO()
    rows = [[each.text, each.aspect, *each.spans[0], each.label] for each in expected]
    csv.writer(file, delimiter=separator).writerows(
        [["text", "aspect", "start", "end", "label"], *rows]
    )
    assert read(file.getvalue()).examples == expected


@given(parts)
def test_any_text_survives_xml_and_three_lines(parts):
    expected = examples_of(parts)
    sentences = "".join(
        f"<sentence><text>{escape(each.text)}</text><aspectTerm term={quoteattr(each.aspect)} "
        f'polarity="neutral" from="{each.spans[0][0]}" to="{each.spans[0][1]}"/></sentence>'
        for each in expected
    )
    assert read(f"<sentences>{sentences}</sentences>").examples == expected
    assert read("".join(f"{a} $T$ {c}\n{b}\n0\n" for a, b, c in parts)).examples == expected


@given(st.sampled_from([TABLE, XML, THREE_LINES, COMMA, RATED]), st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(content, data):
    cut = data.draw(st.integers(0, len(content)))
    damaged = (
        content[:cut].encode() + data.draw(st.binary(max_size=4)) + content[cut + 3 :].encode()
    )
    try:
        found = read(damaged).examples
    except AspectumError as error:
        found, message = [], str(error)
    assert found or "data.csv" in message
    assert all(0 <= start < end <= len(each.text) for each in found for start, end in each.spans)


@pytest.mark.parametrize(
    ("name", "size", "moved"),
    [
        ("cs583/data-1_train.csv", 2313, 3),
        ("cs583/data-2_train.csv", 3602, 0),
        ("semeval14_seg/Laptops_Train.xml.seg", 2328, 0),
        ("finefoods/Reviews.first7567.csv", 7567 - 644, 0),
    ],
)
def test_public_files(shared_data, name, size, moved):
    found = read_labelled(shared_data / name, ReadOptions(), aspects=None)
    assert (len(found.examples), found.counts["offsets moved to their aspect"]) == (size, moved)


def test_public_snap_blocks(shared_data):
    options = ReadOptions(encoding="latin-1", ratings="stars")
    found = read_labelled(shared_data / "finefoods/finefoods.first1000.txt", options, aspects=None)
    assert [[e.label for e in found.examples].count(n) for n in "12345"] == [98, 47, 75, 138, 642]
