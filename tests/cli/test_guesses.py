"""Every file is read as it was meant, or the message names the doubt."""

import csv
import json
import re
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aspectum
from aspectum.analysis.columns import read_ratings
from aspectum.analysis.dates import parse_dates
from aspectum.data.readers import open_table
from aspectum.data.table import ReadOptions
from aspectum.text.sentences import PlainText


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def page():
    return Path("out/report.html").read_text("utf-8")


@pytest.fixture
def analyze(cli, analyzer, cases):
    return lambda name, *more: cli("analyze", analyzer / "model", cases / name, "-o", "out", *more)


@pytest.mark.parametrize(
    ("name", "column", "scale", "shown"),
    [
        ("rating_in_words.csv", "rating", "1 to 5", [1, 5]),
        ("rating_with_slash.csv", "rating", "1 to 5", [1, 5]),
        ("ratings_10_to_50.csv", "Rating", "10 to 50", [10, 50]),
        ("half_stars.csv", "rating", "0.5 to 5", [0.5, 3.5, 4.5]),
        ("rating_named_overall.jsonl", "overall", "1 to 5", [1, 5]),
    ],
)
def test_ratings(cli, review_model, cases, name, column, scale, shown):
    err = cli("analyze", review_model, cases / name, "-o", "out").err
    assert f"rating {column!r}; ratings from {scale}; cells that could not be read: 0." in err
    assert json.loads(Path("out/columns.json").read_text())["rating"] == column
    steps = json.loads(re.search(r'"rating":(\[.*?\])', page())[1])
    assert {*map(str, shown)} <= {*steps}


@given(st.sampled_from(["{}", "{}.0", "{},0", "{}/5", " {} stars", "{}.0 out of 5 Stars"]))
def test_a_rating_is_read_however_it_is_spelt(form):
    ratings, scale = read_ratings(pl.Series([*map(form.format, range(1, 6)), "", "n/a"]))
    assert (ratings.to_list(), scale) == ([1, 2, 3, 4, 5, None, None], (1, 5))


def test_counts_are_no_ratings():
    assert read_ratings(pl.Series(["3", "250", "731"]))[1] is None


def test_two_plausible_columns_are_both_named(analyze):
    assert "'score' and 'stars' could each be the rating" in analyze("votes_and_stars.csv").err
    assert "ratings from 1 to 5" in analyze("votes_and_stars.csv", "--column=rating=stars").err
    assert "no ratings" in analyze("votes_and_stars.csv", "--column=rating=").err


@pytest.mark.parametrize("role", ["rating", "label", "id", "title", "start", "text"])
def test_naming_a_missing_column_is_an_error(refused, review_model, cases, role):
    for command in (["predict"], ["analyze", "-o", "out"]):
        file = cases / "rating_named_overall.jsonl"
        assert "no 'overal' column" in refused(
            *command, review_model, file, f"--column={role}=overal"
        )


def test_a_writer_is_no_product(analyze, cli, review_model):
    assert "product 'airline'" in analyze("name_is_the_writer.csv").err
    assert "writer_" not in page()
    analyze("name_is_the_writer.csv", "--by", "name")
    assert "writer_0" in page()
    for name, product in (("Ann Lee", None), ("Avent Bottles 9 oz Pack", "name")):
        Path("in.csv").write_text("name,text\n" + f"{name},Good\n" * 9)
        cli("analyze", review_model, "in.csv", "-o", "out")
        assert json.loads(Path("out/columns.json").read_text())["product"] == product


def test_two_text_columns_are_both_read(analyze, cases):
    Path("topics.txt").write_text("soup\nstaff\ncoffee\nbread\nwaiter\nview\n")
    named = ["--column=text=Negative_Review", "--column=text=Positive_Review"]
    analyze("two_text_columns.csv", *named, "--aspects", "topics.txt")
    found, given = rows("out/aspects.csv"), rows(cases / "two_text_columns.csv")
    assert len(found) == 6
    for each in found:
        cell = given[int(each["row"])][each["column"]]
        assert cell[int(each["start"]) : int(each["end"])] == each["aspect"]
    assert len(json.loads(Path("out/columns.json").read_text())["text"]) == 2


def test_a_surveys_question_is_no_review(analyze, cases):
    assert " in 3 reviews" in analyze("survey_three_header_rows.csv", "--column=text=Q1").err
    lines = (cases / "survey_three_header_rows.csv").read_text().splitlines(keepends=True)
    Path("two.csv").write_text("".join(lines[:2] + lines[3:]))
    assert " in 3 reviews" in analyze(Path("two.csv").absolute(), "--column=text=Q1").err


@pytest.mark.parametrize("form", [None, "%b, %Y"])
def test_a_month_without_a_day(cases, form):
    cells = pl.read_csv(cases / "dates_month_and_year.csv")["Review Date"]
    assert {*parse_dates(cells, form)} == {date(2024, month, 1) for month in (1, 2, 3)}


def test_the_year_may_come_first(analyze):
    assert "the day or the year first" in analyze("dates_year_first.csv").err
    assert "2013" not in page()
    assert parse_dates(pl.Series(["21/06/13"]), "%y/%m/%d")[0] == date(2021, 6, 13)


def test_a_stray_quote_joins_no_rows(cli, review_model, cases):
    assert "Scored 5 of 5" in cli("predict", review_model, cases / "stray_quote.tsv").err
    Path("in.csv").write_text('id,text\n1,"Best pizza\n2,Slow\n3,Only 12"\n4,"Two\nlines, here"\n')
    assert "Scored 4 of 4" in cli("predict", review_model, "in.csv").err


@given(st.lists(st.text('ab "', min_size=1).map("x{}".format) | st.just('"x'), min_size=1))
def test_a_tsv_without_quoting_keeps_its_rows(texts):
    Path("in.tsv").write_text("id\ttext\n" + "".join(f"{i}\t{t}\n" for i, t in enumerate(texts)))
    with open_table(Path("in.tsv"), ReadOptions()) as table:
        assert [cells for _, cells in table.rows] == [[str(i), t] for i, t in enumerate(texts)]


def test_topics_are_utf_8_whatever_the_reviews_are(analyze, cases):
    analyze("cp1252.csv", "--aspects", cases / "topics_cafe.txt", "--encoding", "cp1252")
    assert len(rows("out/aspects.csv")) == 12


def test_airports_are_no_offsets_and_a_one_is_no_label(cli, trained, review_model, cases):
    err = cli("predict", trained / "model", cases / "from_and_to_are_airports.csv").err
    assert "text 'text', aspect 'aspect'; the model's labels" in err
    assert "Scored 2 of 2" in err
    _, out, err = cli("predict", review_model, cases / "line_starts_with_1.txt")
    assert ("Scored 3 of 3" in err, '"1 star, never again."' in out) == (True, True)


def test_parquets_bytes_are_text(cli, refused, review_model):
    pl.DataFrame({"text": ["Great café".encode()], "picture": [b"\xff"]}).write_parquet("a.parquet")
    assert "Great café,ff," in cli("predict", review_model, "a.parquet").out
    pl.DataFrame({"text": [b"caf\xe9"]}).write_parquet("a.parquet")
    assert "row 1: it is not utf-8" in refused("predict", review_model, "a.parquet")


def test_labels_in_doubt_stop_training(cli, refused, cases):
    def train(name, *more):
        return "train", "model=logreg", "data=files", f"data.train={cases / name}", *more

    assert "'class' and 'rating' could each be the label" in refused(
        *train("class_is_the_cabin.csv")
    )
    err = cli(*train("class_is_the_cabin.csv", "data.columns.rating=rating", "plots=false")).err
    assert "labels negative (30), positive (30)" in err
    assert "row 62: unknown label '-1'" in refused(*train("one_minus_one.csv"))
    cli(*train("labels_0_1_2.csv", "checkpoint=model", "plots=false"))
    scoring = ["evaluate", "model", cases / "labels_0_1.csv"]
    assert "the file has 0, 1, but the labels are 0, 1, 2" in refused(*scoring)
    assert cli(*scoring, "--label", "1=2").code == 0


def test_another_language_is_not_judged(analyze, cli, review_model, cases):
    assert "Rows skipped: 48" in analyze("german.csv").err
    assert (rows("out/aspects.csv"), len(rows("out/skipped.csv"))) == ([], 48)
    assert "48 rows were not judged" in page()
    Path("in.csv").write_text("text\nTeh baterry is awfull lol\nSehr schlecht\nУжасно\n", "utf-8")
    cli("predict", review_model, "in.csv", "-o", "out.csv")
    judged, german, russian = rows("out.csv")
    assert (judged["error"], german["prediction"], russian["prediction"]) == ("", "", "")
    assert "may be German" in german["error"]
    texts = ["Das Essen war kalt.", "Yadda yadda yadda."]
    german, judged = aspectum.load(review_model).predict_many(texts)
    assert (german.label, "may be German" in german.error) == ("", True)
    assert (judged.confidence >= 0.5, judged.error) == (True, None)
    assert "may be German" in cli("predict", review_model, "--text", texts[0]).err


def test_a_model_reads_the_language_that_it_was_trained_on(cli):
    words = {"positive": "sehr gut und lecker", "negative": "schrecklich und ekelhaft"}
    lines = (f"Das Essen war {words[k]} am Tag {n},{k}\n" for n in range(20) for k in words)
    Path("de.csv").write_text("text,label\n" + "".join(lines))
    cli("train", "model=logreg", "data=files", "data.train=de.csv", "checkpoint=de", "plots=false")
    model = aspectum.load("de")
    assert model.predict("Die Suppe war leider schrecklich und ekelhaft.")[0].label == "negative"
    assert "may be English" in model.unreadable("The soup was cold and the waiter was rude.")


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("amazon_baby/amazon_baby.first4213.csv", "review"),
        ("finefoods/Reviews.first7567.csv", "Text"),
    ],
)
def test_real_english_passes(shared_data, review_model, name, column):
    texts, model = [row[column] for row in rows(shared_data / name)], aspectum.load(review_model)
    assert sum(model.unreadable(text) is not None for text in texts) < 0.001 * len(texts)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Bad screen :(", "The battery is fine.", "Love it :)", "Yes."],
        ["Bought in '09.", "It broke.", "My sons' toy is bad."],
    ],
)
def test_stray_marks_join_no_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in PlainText(text).sentences()] == sentences


def test_an_endless_sentence_gives_output_in_proportion(analyze):
    sizes = []
    for repeats in (400, 4000):
        Path("in.txt").write_text("the battery is great and " * (repeats - 1))
        analyze(Path("in.txt").absolute())
        sizes.append(Path("out/aspects.csv").stat().st_size)
    assert 9 < sizes[1] / sizes[0] < 11
