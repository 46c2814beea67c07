"""Typed tables, the research formats, and rows that cannot be read."""

import csv
import datetime
import json
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from aspectum.data.labelled import read_labelled
from aspectum.data.readers import open_table, parquet, workbook
from aspectum.data.table import ReadOptions, Unreadable
from aspectum.errors import AspectumError
from aspectum.records import Example

NAME = "my données.dat"
TEXT = "Good screen ,\nbad battery life"
CLEAN = [Example(TEXT, ((5, 11),), "positive"), Example(TEXT, ((18, 30),), "negative")]
HEADER = ["Sentence", "TERM", "from", "to", "Polarity"]
ROWS = [[TEXT, "screen", 5, 11.0, 1], [TEXT, "battery life", 18, 30.0, -1]]


def read(content=None, **options):
    if content is not None:
        Path(NAME).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_labelled(Path(NAME), ReadOptions(**options), aspects=None)


def as_json_lines(header, rows):
    lines = (json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows)
    Path(NAME).write_bytes(("\ufeff\r\n" + "\r\n\r\n".join(lines)).encode())


def as_json(header, rows):
    Path(NAME).write_text(
        json.dumps([dict(zip(header, row, strict=True)) for row in rows], indent=1)
    )


def as_parquet(header, rows):
    pl.DataFrame(rows, header, orient="row").write_parquet(NAME)


def as_workbook(header, rows, sheets=("Data",)):
    with xlsxwriter.Workbook(NAME, {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Made in May")
        book.add_worksheet("Empty")
        for name in sheets:
            sheet = book.add_worksheet(name)
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write(1, 1, "Review")
            for index, row in enumerate([header, *rows]):
                sheet.write_row(3 + 2 * index, 1, row)


WRITERS = [as_json_lines, as_json, as_parquet, as_workbook]


@pytest.mark.parametrize("write", WRITERS)
def test_typed_tables_under_any_name(write):
    write(HEADER, ROWS)
    assert read().examples == CLEAN


@pytest.mark.parametrize("write", WRITERS)
def test_missing_ratings_are_counted(write):
    write(["review", "Rating"], [["Fine", 5.0], ["Unrated", None], ["Poor", 1.0]])
    if write is as_json_lines:
        Path(NAME).write_bytes(Path(NAME).read_bytes().replace(b"null", b"NaN"))
    found = read()
    assert found.examples == [Example("Fine", (), "positive"), Example("Poor", (), "negative")]
    assert found.counts == {"rows without a label left out": 1}


@pytest.mark.parametrize("write", WRITERS)
def test_every_command_reads_them(cli, write, sample, analyzer):
    write(["text", "aspect", "label"], [[e.text, e.aspect, e.label] for e in sample.test[:60]])
    assert "Scored 60 of 60" in cli("predict", analyzer / "model", NAME, "-o", "out.csv").err
    assert cli("evaluate", analyzer / "model", NAME).code == 0
    assert "in 60 reviews" in cli("analyze", analyzer / "model", NAME, "-o", "out").err
    assert (
        cli("train", "model=majority", "data=files", f"data.train={NAME}", "plots=false").code == 0
    )


WORD = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn", "Z"]), min_size=1, max_size=8)


@pytest.mark.parametrize("write", WRITERS)
@given(before=WORD, aspect=WORD, after=WORD)
def test_any_text_survives_a_typed_table(write, before, aspect, after):
    text, span = f"{before}\n{aspect} {after}", (len(before) + 1, len(before) + 1 + len(aspect))
    write(HEADER, [[text, aspect, *span, "POS"]])
    assert read().examples == [Example(text, (span,), "positive")]


def test_parquet_is_read_in_slices_and_dates_become_text(monkeypatch):
    monkeypatch.setattr(parquet, "_SLICE", 2)
    rows = [[f"r{i}", datetime.datetime(2024, 3, i)] for i in range(1, 6)]
    for write in (as_parquet, as_workbook):
        write(["text", "date"], rows)
        with open_table(Path(NAME), ReadOptions()) as table:
            assert [cells[-2:] for _, cells in table.rows] == [
                [f"r{i}", f"2024-03-0{i}"] for i in range(1, 6)
            ]


def test_a_key_that_first_occurs_late_is_a_column():
    Path(NAME).write_text('{"text": "a"}\n' * 200 + '{"text": "b", "tags": ["x"]}\n')
    with open_table(Path(NAME), ReadOptions()) as table:
        assert (table.header, list(table.rows)[-1]) == (["text", "tags"], (201, ["b", '["x"]']))


def test_a_workbook_names_its_sheets_and_its_rows(monkeypatch):
    as_workbook(HEADER, [ROWS[0], [TEXT, "mouse", 1, 2, 1]], ("May", "June"))
    with pytest.raises(AspectumError, match="'May', 'June'"):
        read()
    with pytest.raises(AspectumError, match="row 8: the aspect 'mouse'"):
        read(sheet="June")
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(AspectumError, match="unpacks to more"):
        read()


FLAT = TEXT.replace("\n", " ")
OPINIONS = f"""<Reviews><Review><sentences><sentence id="1"><text>{FLAT}</text><Opinions>
<Opinion target="screen" category="A" polarity="positive" from="5" to="11"/>
<Opinion target="screen" category="B" polarity="positive" from="5" to="11"/>
<Opinion target="NULL" category="C" polarity="negative" from="0" to="0"/>
<Opinion target="battery life" category="A" polarity="negative" from="18" to="30"/>
<Opinion target="bad" category="A" polarity="negative" from="14" to="17"/>
<Opinion target="bad" category="B" polarity="neutral" from="14" to="17"/>
</Opinions></sentence></sentences></Review></Reviews>"""
ASTE = f"{FLAT}####[([1], [0], 'POS'), ([4, 5], [3], 'NEG'), ([1], [2], 'POS')]\nHi .####[]\n"
APC = (
    "Good $T$ , bad battery life\nscreen\nPositive\nGood screen , bad $T$\nbattery life\nNegative\n"
)
_ATEPC = "Good O -100\nscreen B-ASP {}\n, O -100\nbad O -100\nbattery B-ASP {}\nlife I-ASP {}\n\n"
ATEPC = _ATEPC.format("Positive", -100, -100) + _ATEPC.format(-100, "Negative", "Negative")
SETFIT = f'text,span,label,ordinal\n"{FLAT}",screen,positive,0\n"{FLAT}",battery life,negative,0\n'
ARTS = json.dumps(
    {
        f"1:{i}": {"sentence": FLAT, "term": e.aspect, "polarity": e.label, "from": a, "to": b}
        for i, e in enumerate(CLEAN)
        for a, b in e.spans
    },
    indent=1,
)
RESEARCH = [OPINIONS, ASTE, APC, ATEPC, SETFIT, ARTS]


@pytest.mark.parametrize("content", RESEARCH, ids=range(6))
@pytest.mark.parametrize("saved", [str, str.rstrip, lambda t: "\ufeff\n" + t.replace("\n", "\r\n")])
def test_research_formats(content, saved):
    assert read(saved(content)).examples == [each._replace(text=FLAT) for each in CLEAN]


def test_what_opinions_leave_out_is_counted():
    assert read(OPINIONS).counts == {
        "opinions without a target left out": 1,
        "repeats of an aspect merged": 2,
        "conflict labels left out": 1,
    }


def test_setfits_ordinal_picks_one_occurrence():
    rows = "text,span,label,ordinal\nsteak tea and tea,tea,pos,"
    assert read(rows + "2").examples[0].spans == ((14, 17),)  # the first is inside "steak"
    with pytest.raises(AspectumError, match=r"row 2: .* no occurrence 3"):
        read(rows + "3")


@given(st.lists(WORD, min_size=1, max_size=6), st.data())
def test_any_tokens_survive_the_token_formats(tokens, data):
    first = data.draw(st.integers(0, len(tokens) - 1))
    last = data.draw(st.integers(first + 1, len(tokens)))
    tokens, marked = ["A", *tokens], range(first + 1, last + 1)
    tags = {i: f"{'IB'[i == marked[0]]}-ASP Positive" for i in marked}
    for content in (
        f"{' '.join(tokens)}####[({[*marked]}, [0], 'POS')]",
        "".join(f"{token} {tags.get(i, 'O -100')}\n" for i, token in enumerate(tokens)),
    ):
        (example,) = read(content).examples
        assert (example.text, example.aspect) == (
            " ".join(tokens),
            " ".join(tokens[i] for i in marked),
        )


@pytest.mark.parametrize("source", RESEARCH + WRITERS, ids=range(10))
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(source, data):
    source(HEADER, ROWS) if callable(source) else Path(NAME).write_text(source)
    content = Path(NAME).read_bytes()
    cut, kept = data.draw(st.integers(0, 1000)) * len(content) // 1000, data.draw(st.booleans())
    try:
        found = read(
            content[:cut] + data.draw(st.binary(max_size=3)) + content[cut + 3 :] * kept
        ).examples
    except AspectumError as error:
        found, message = [], str(error)
    assert found or NAME in message
    assert all(0 <= start < end <= len(each.text) for each in found for start, end in each.spans)


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("formats/aste/14res_dev_triplets.txt", 500),
        ("formats/bert_pt/laptop_dev.json", 150),
        ("formats/pyabsa/dev.txt.dat.apc", 3638),
        ("formats/pyabsa/custom.test.txt.atepc", 100),
        ("formats/pyabsa/custom.apc.train.txt.atepc", 2),
        ("semeval15/ABSA-15_Restaurants_Train_Final.xml", 1199 - 11),
        ("semeval15/ABSA15_Restaurants_Test.xml", 542 - 17),
    ],
)
def test_public_files(shared_data, name, size):
    assert len(read_labelled(shared_data / name, ReadOptions(), aspects=True).examples) == size


def test_a_lenient_reader_loses_only_the_row_that_is_broken():
    Path(NAME).write_bytes(
        b'id,text\n1,"open\n2,fine\n\n3,caf\xe9\n4,"a, b"\n5,"never closed\n6,last\n'
    )
    with open_table(Path(NAME), ReadOptions(), lenient=True) as table:
        rows = [(n, None if isinstance(cells, Unreadable) else cells[1]) for n, cells in table.rows]
    assert rows == [(2, None), (3, "fine"), (5, None), (6, "a, b"), (7, None), (8, "last")]
    assert table.blank_rows == [4]


def test_an_empty_cell_in_a_table_of_one_column_is_a_row():
    with open(NAME, "w", newline="") as file:
        csv.writer(file).writerows([["text"], ["a"], [""], [], ["b"]])
    with open_table(Path(NAME), ReadOptions()) as table:
        assert [cells for _, cells in table.rows] == [["a"], [""], ["b"]]


def test_a_table_is_not_written_under_another_formats_name(refused, trained):
    as_parquet(HEADER, ROWS)
    assert "CSV or TSV" in refused("predict", trained / "model", NAME, "-o", "out.xlsx")
