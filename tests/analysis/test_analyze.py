import csv
import datetime
import os
import re
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import aspectum
from aspectum.analysis import scan
from aspectum.analysis.dates import parse_dates, periods
from aspectum.analysis.shares import interval
from aspectum.runtime import executor


@pytest.fixture
def model(analyzer):
    return analyzer / "model"


def write(rows, header=("product", "date", "Review")):
    with open("reviews.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return "reviews.csv"


def table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def shop():
    rows = []
    for month in range(1, 7):
        for number in range(12):
            battery = "great" if month < 4 else "terrible"
            text = f"The screen is great. The battery is {battery}. "
            text += f"The keyboard is awful, day {number}."
            rows.append(("Old" if month < 4 else "New", f"2024-0{month}-{number + 1:02}", text))
    return rows


def test_offsets_point_into_the_original_text(cli, model):
    texts = [
        "👍🏽👍🏽 “The screen” is great!<br />It’s *** 100% &amp; the battery is terrible. "
        "The battery is terrible.",
        "Hmm.",
        "So it goes. " * 3000 + "The staff were rude.",
        "=The screen is great",
    ]
    finished = cli("analyze", model, write([("a", "", text) for text in texts]), "-o", "out")
    rows = table("out/aspects.csv")
    assert list(rows[0])[:6] == ["row", "aspect", "start", "end", "prediction", "confidence"]
    assert all(texts[int(r["row"])][int(r["start"]) : int(r["end"])] == r["aspect"] for r in rows)
    assert [(r["row"], r["aspect"], r["prediction"]) for r in rows] == [
        ("0", "screen", "positive"),
        ("0", "battery", "negative"),
        ("0", "battery", "negative"),
        ("2", "staff", "negative"),
        ("3", "screen", "positive"),
    ]
    assert rows[1]["start"] != rows[2]["start"]
    assert rows[-1]["sentence"] == "'=The screen is great"
    assert "Reviews without one: 1." in finished.err
    in_python = aspectum.load(model).analyze(texts[0])
    assert [(m.aspect, str(m.start), m.label) for m in in_python] == [
        (r["aspect"], r["start"], r["prediction"]) for r in rows[:3]
    ]
    assert table("out/summary.csv")[0] == {  # one review, though it says so twice
        "topic": "battery",
        "reviews": "1",
        "negative": "1",
        "neutral": "0",
        "positive": "0",
    }


def test_bad_rows_are_counted_and_named_and_stop_nothing(cli, model):
    lines = [b"id,text", b"0,", b'1,"open', b"2,The screen is great.", b"", b"3,caf\xe9", b"4,a,b"]
    Path("in.csv").write_bytes(
        b"\n".join([*lines, b"5," + b"x" * 100_001, b'6,"The staff were rude."'])
    )
    finished = cli("analyze", model, "in.csv", "-o", "out")
    assert (finished.code, "Rows skipped: 6" in finished.err) == (0, True)
    assert [row["row"] for row in table("out/aspects.csv")] == ["2", "6"]
    skipped = [(row["row"], row["row_in_file"]) for row in table("out/skipped.csv")]
    assert skipped == [("0", "2"), ("1", "3"), ("", "5"), ("3", "6"), ("4", "7"), ("5", "8")]
    assert "Row 3 of the file: a quotation mark" in Path("out/report.html").read_text("utf-8")


def test_blocks_and_threads_change_nothing(cli, model, monkeypatch):
    cli("analyze", model, write(shop() * 4), "-o", "whole")
    monkeypatch.setattr(scan, "_BLOCK_ROWS", 1)
    monkeypatch.setattr(executor, "cores", lambda: 3)
    cli("analyze", model, "reviews.csv", "-o", "blocks")
    whole, blocks = (
        [list(r.values())[:5] for r in table(f"{each}/aspects.csv")] for each in ("whole", "blocks")
    )
    assert whole == blocks
    assert sorted(os.listdir("blocks")) == [
        ".aspectum.json",
        "aspects.csv",
        "changes.csv",
        "columns.json",
        "report.html",
        "skipped.csv",
        "summary.csv",
    ]


def test_own_topics_need_no_tagger(cli, refused, trained):
    write([("a", "", "Great Batteries. The charge is slow."), ("a", "", "No.")])
    assert "--aspects FILE" in refused("analyze", trained / "model", "reviews.csv", "-o", "out")
    Path("topics.txt").write_text("Power: battery, charge\nscreen\n")
    assert (
        cli(
            "analyze", trained / "model", "reviews.csv", "-o", "out", "--aspects", "topics.txt"
        ).code
        == 0
    )
    assert [(r["aspect"], r["topic"]) for r in table("out/aspects.csv")] == [
        ("Batteries", "Power"),
        ("charge", "Power"),
    ]
    assert [*table("out/summary.csv")[-1].values()] == ["screen", "0", "0", "0", "0"]
    (mention,) = aspectum.load(trained / "model").analyze("A bad charge.", {"Power": ["charge"]})
    assert (mention.topic, mention.start, mention.end) == ("Power", 6, 12)


def test_reviews_without_any_aspect_still_get_a_report(cli, model):
    assert cli("analyze", model, write([("a", "", "Hmm.")]), "-o", "out").code == 0
    assert Path("out/aspects.csv").read_text().startswith("row,aspect,start,end,")
    assert table("out/aspects.csv") == []


def test_mistakes_leave_the_earlier_report(cli, refused, model):
    cli("analyze", model, write(shop()), "-o", "out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert "no 'shop' column" in refused(
        "analyze", model, "reviews.csv", "-o", "out", "--by", "shop"
    )
    assert "is the input" in refused("analyze", model, "out/aspects.csv", "-o", "out")
    assert "is a model" in refused("analyze", model, "-o", "out")
    assert "no review" in refused("analyze", model, write([]), "-o", "out")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_a_whole_review_model_judges_each_review(cli, refused, review_model):
    texts = ["Terrible, it broke. Never again.", "Great, I love it. Excellent!", "Fine"]
    rows = [("Kettle", 1, texts[0]), ("KETTLE ", 5.0, texts[1]), *[("Lamp", "", texts[2])] * 3]
    write(rows, ("product", "rating", "review"))
    assert cli("analyze", review_model, "reviews.csv", "-o", "out", "--product", "kettle").code == 0
    assert [row["prediction"] for row in table("out/predictions.csv")][:2] == [
        "negative",
        "positive",
    ]
    assert "Did you mean 'KETTLE'" in refused(
        "analyze", review_model, "reviews.csv", "-o", "out", "--product", "Ketle"
    )


@pytest.mark.parametrize("whole", [False, True])
def test_a_model_that_contradicts_the_ratings_is_cautioned(cli, review_model, whole):
    texts = ["Terrible, the lid broke. Never again.", "Great, I love the lid. Excellent!"]
    for stars, cautions in (([1, 5], []), ([5, 1], ["positive", "negative"])):
        write([*zip(stars, texts, strict=True)] * 12, ("stars", "text"))
        cli("analyze", *[review_model] * whole, "reviews.csv", "-o", "out")
        assert re.findall(r"leans (\w+)", Path("out/report.html").read_text("utf-8")) == cautions


def test_the_model_may_be_left_out_or_stand_anywhere(cli, model):
    write(shop())
    for arguments in (["reviews.csv", "-o", "out"], ["-o", "out", "general", "reviews.csv"]):
        lines = cli("analyze", *arguments).out.split("\n")
        assert [line.split()[0] for line in lines[1:4]] == ["complaint", "keyboard", "battery"]
        assert lines[-2] == str(Path("out/report.html"))
    Path("general").symlink_to(model)
    assert cli("analyze", "./general", "-o", "out", "reviews.csv").code == 0
    assert "opinion" not in table("out/aspects.csv")[0]


def test_the_tables_agree_with_each_other(cli):
    rows = [("Tea &amp; Co", "1711324800", "4/5", "The lid leaks. I love the color. I love it!")]
    rows += [("NA", "", "", "The lids are flimsy.")]
    cli("analyze", write(rows, ("product", "time", "rating", "text")), "-o", "out")
    names = ["topic", "prediction", "product", "date", "rating"]
    about = ["Tea & Co", "2024-03-25", "4"]
    assert [[row[name] for name in names] for row in table("out/aspects.csv")] == [
        ["lid", "negative", *about],
        ["color", "positive", *about],
        ["", "positive", *about],
        ["lid", "negative", "", "", ""],
    ]
    assert Path("out/summary.csv").read_text().splitlines() == [
        "topic,reviews,negative,neutral,positive",
        "lid,2,2,0,0",
        "color,1,0,0,1",
    ]
    assert Path("out/changes.csv").read_text() == "topic,since,before,after,p,product\n"


@pytest.mark.parametrize("library", [pd, pl])
def test_python_gives_the_commands_tables_as_frames(cli, library):
    cli("analyze", write(shop()), "-o", "command")
    result = aspectum.analyze(library.read_csv("reviews.csv"))
    result.save("python")
    for frame, name in zip(
        (result.mentions, result.summary, result.changes),
        ("aspects.csv", "summary.csv", "changes.csv"),
        strict=True,
    ):
        assert isinstance(frame, library.DataFrame)
        assert list(frame["topic"]) == [row["topic"] for row in table(f"command/{name}")]
        assert table(f"python/{name}") == table(f"command/{name}")
    assert [*table("python/changes.csv")[0].values()][:2] == ["battery", "2024-04-01"]
    assert "keyboard" in repr(result)
    own = aspectum.analyze("reviews.csv", aspectum.load(), aspects={"keys": ["keyboard"]})
    assert own.summary.rows() == [("keys", 72, 72, 0, 0)]


def test_a_frames_rows_keep_their_positions():
    frame = pd.DataFrame({"text": [None, "Great lid.", "", "Awful lid."]}, index=[9, 8, 7, 6])
    assert list(aspectum.analyze(frame).mentions["row"]) == [1, 3]
    with pytest.raises(aspectum.AspectumError, match="a pandas or Polars DataFrame, not list"):
        aspectum.analyze(["Great lid."])


def test_wilsons_interval():
    assert interval(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-25",
        "2024/3/25 10:00",
        "2024-03-25T23:10:00Z",
        "25.03.2024",
        "3/25/24",
        "March 25, 2024",
        "25 Mar 2024",
        "20240325",
        "45376",
        "1711324800",
        "1711324800000",
        "03 25, 2024",
    ],
)
def test_dates(cell):
    assert parse_dates(pl.Series([cell, "", "soon"]), None).to_list() == [
        datetime.date(2024, 3, 25),
        None,
        None,
    ]


def test_day_or_month_first_is_settled_by_the_column_or_asked_for(cli, model):
    assert parse_dates(pl.Series(["1/2/2024", "13/2/2024"]), None)[0] == datetime.date(2024, 2, 1)
    assert parse_dates(pl.Series(["1/2/2024"]), "%m/%d/%Y")[0] == datetime.date(2024, 1, 2)
    finished = cli(
        "analyze", model, write([("a", "1/2/2024", "The screen is great.")]), "-o", "out"
    )
    assert (finished.code, "--date-format" in finished.err) == (0, True)
    starts, form = periods(pl.Series([datetime.date(2020, 2, 9), datetime.date(2023, 8, 1)] * 5))
    assert starts.dt.strftime(form)[:2].to_list() == ["2020 Q1", "2023 Q3"]
