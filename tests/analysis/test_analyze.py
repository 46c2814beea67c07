import csv
import datetime
import os
import re
import shutil
from pathlib import Path

import polars as pl
import pytest

import aspectum
from aspectum.analysis import scan
from aspectum.analysis.dates import parse_dates, periods
from aspectum.analysis.shares import Shares
from aspectum.runtime import executor

HOSTILE = "The screen is great <img src=x onerror=document.title='hit'> "
HOSTILE += "&lt;script&gt;document.title='hit'&lt;/script&gt;"
PRODUCT = "<script>document.title='hit'</script>" + "long" * 40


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
    return [*rows, *[(PRODUCT, "", HOSTILE)] * 3]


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
    assert "Reviews without an aspect: 1." in finished.err
    in_python = aspectum.load(model).analyze(texts[0])
    assert [(m.aspect, str(m.start), m.label) for m in in_python] == [
        (r["aspect"], r["start"], r["prediction"]) for r in rows[:3]
    ]
    assert 'data-name="battery" data-total="1"' in Path("out/report.html").read_text(
        "utf-8"
    )  # one review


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
        "columns.json",
        "report.html",
        "skipped.csv",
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
    assert 'data-name="screen" data-total="0"' in Path("out/report.html").read_text("utf-8")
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
    assert "whole-review" in refused(
        "analyze", model, "reviews.csv", "-o", "out", "--product", "Old"
    )
    assert "no review" in refused("analyze", model, write([]), "-o", "out")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_a_whole_review_model_ranks_a_products_reviews(cli, refused, review_model):
    texts = ["Terrible, it broke. Never again.", "Great, I love it. Excellent!", "Fine"]
    rows = [("Kettle", 1, texts[0]), ("KETTLE ", 5.0, texts[1]), *[("Lamp", "", texts[2])] * 3]
    write(rows, ("product", "rating", "review"))
    assert cli("analyze", review_model, "reviews.csv", "-o", "out", "--product", "kettle").code == 0
    page = Path("out/report.html").read_text("utf-8")
    assert re.findall(r"<blockquote[^>]*>(.*)", page) == [texts[1], texts[0]]
    assert page.index(">Lamp<") < page.index(">KETTLE<")
    assert "Rated 5 (20%)" in page
    assert [row["prediction"] for row in table("out/predictions.csv")][:2] == [
        "negative",
        "positive",
    ]
    assert "Did you mean 'KETTLE'" in refused(
        "analyze", review_model, "reviews.csv", "-o", "out", "--product", "Ketle"
    )


def test_an_aspect_is_among_the_worst_only_if_its_ratings_agree(cli, model):
    rows = [
        (5, "The keyboard is awful."),
        (1, "The battery is terrible."),
        (4, "The screen is great."),
    ]
    cli("analyze", model, write(rows * 10, ("stars", "text")), "-o", "out")
    page = Path("out/report.html").read_text("utf-8")
    assert re.findall(r">(\w+)</a>: 100% (\w+)", page) == [
        ("screen", "positive"),
        ("battery", "negative"),
    ]
    assert "The model leans negative" in page


def test_wilsons_interval():
    assert Shares({"a": 8, "b": 2}).interval("a") == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert Shares({"a": 0, "b": 10}).interval("a") == pytest.approx((0, 0.2775), abs=1e-4)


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


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


def opened(browser, width):
    page, events = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)
    page.goto(address := Path("out/report.html").absolute().as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (events, page.title() != "hit") == ([address], True)
    return page


@pytest.mark.parametrize("width", [360, 1200])
def test_the_report_in_a_browser(cli, model, browser, width):
    cli("analyze", model, write(shop()), "-o", "out", "--by", "Product")
    page = opened(browser, width)

    def shown():
        return page.locator("details:visible").evaluate_all(
            "all => all.map(each => each.dataset.name)"
        )

    assert shown()[:3] == ["screen", "battery", "keyboard"]
    assert page.locator("section:has(h2:text('Worst')) a").first.inner_text() == "keyboard"
    assert "<script>" in page.locator(".matrix").inner_text()
    battery = page.locator("details[data-name=battery]")
    assert battery.locator("circle title").all_text_contents()[2:4] == [
        "2024-03: 100% positive of 12",
        "2024-04: 0% positive of 12",
    ]
    assert {"great", "terrible"} <= {*battery.locator("mark").all_inner_texts()}
    page.select_option("#order", "bottom")
    assert shown()[:2] == ["keyboard", "battery"]
    page.fill("#search", "TERRIBLE")
    assert shown() == ["battery"]
    page.fill("#search", "zzz")
    assert page.locator("#none").is_visible()
    page.click("a:text('screen')")
    assert "screen" in shown()


def test_a_whole_review_report_in_a_browser(cli, review_model, browser):
    cli("analyze", review_model, write(shop()), "-o", "out", "--product", PRODUCT)
    page = opened(browser, 360)
    assert "<script>document.title='hit'</script>" in page.locator("blockquote").first.inner_text()
    page.select_option("#order", "bottom")
    assert "no. 3" in page.locator("blockquote").first.inner_text()
