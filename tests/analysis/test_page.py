"""The report, in a real browser."""

import random
import re
import shutil
from pathlib import Path

import polars as pl
import pytest

import aspectum
from aspectum.reports.analysis_page import page as page_of

HOSTILE = "👍🏽 The screen is great <img src=x onerror=document.title='hit'> "
HOSTILE += "&lt;/script&gt;&lt;script&gt;document.title='hit'&lt;/script&gt;"
PRODUCT = "<script>document.title='hit'</script>" + "long" * 40


def shop():
    rows = []
    for month in range(1, 7):
        product, battery = ("Old &amp; good", "great") if month < 4 else ("New", "terrible")
        for day in range(1, 13):
            text = (
                f"The screen is great. The battery is {battery}. The keyboard is awful, day {day}."
            )
            rows.append((product, f"2024-0{month}-{day:02}", 5 if month < 4 else 2, text))
    rows += [(PRODUCT, "", 5, HOSTILE)] * 3 + [("NA", "", 1, "Very disappointed.")]
    return pl.DataFrame(rows, ["product", "date", "stars", "text"], orient="row")


@pytest.fixture(scope="module")
def result():
    return aspectum.analyze(shop())


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def opened(browser):
    """Opens out/report.html. At the end, it must have loaded nothing and raised nothing."""
    pages, events = [], []

    def open_page(analysis=None, place="", width=1200, **options):
        if analysis:
            analysis.save("out")
        address = Path("out/report.html").absolute().as_uri()
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **options))
        page.set_default_timeout(10_000)
        page.on("request", lambda asked: asked.url.startswith(address) or events.append(asked.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.goto(address + place)
        return page

    yield open_page
    assert events == []
    for page in pages:
        assert page.title() != "hit"
        page.close()


def names(page, place):
    return page.locator(f"{place} [data-name]").evaluate_all("all => all.map(e => e.dataset.name)")


def style(page, selector, name):
    return page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{name}")


def test_the_first_screen_ranks_complaints(opened, result):
    page = opened(result)
    assert page.locator("#complaints li > a").all_inner_texts() == ["keyboard", "battery"]
    assert page.locator("#complaints li").nth(1).inner_text().split("\n") == [
        "battery: terrible",
        "36 reviews, 47.4% (36.5–58.4%), rated 2.9 lower",
        "The battery is terrible.",
    ]
    assert "1 negative" in page.inner_text("#verdicts")
    assert "battery\t▲ rose\t2024-04\t0.0%\t100.0%\t<0.001" in page.inner_text("#changes")
    assert page.locator("#product option").all_inner_texts()[:3] == ["All", "New", "Old & good"]
    assert page.locator("#product option").count() == 4


@pytest.mark.parametrize(
    ("number", "reviews"),
    [
        ("#complaints a:text('36 reviews')", 36),
        ("#verdicts a", 1),
        ("#matrix a:text('100.0%') >> nth=0", 36),
        ("#matrix a:text('Old & good')", 36),
        ("#differences a:text('(36)') >> nth=0", 36),
        ("#changes a:text('2024-04')", 12),
        ("#ratings a:text('Rated 5')", 39),
    ],
)
def test_a_number_opens_its_reviews(opened, result, number, reviews):
    page = opened(result)
    page.click(number)
    assert page.inner_text("#total").split()[0] == str(reviews)
    assert abs(page.locator("#explore").bounding_box()["y"]) < 300


def test_from_a_point_in_time_to_a_whole_review(opened, result):
    page = opened(result, "#topic=battery")
    assert page.locator(".trend title").all_text_contents()[2:4] == [
        "2024-03: 0 of 12 reviews, 0.0%",
        "2024-04: 12 of 12 reviews, 100.0%",
    ]
    page.click(".trend a >> nth=3")
    assert page.inner_text("#explore h2") == "battery · 2024-04"
    assert page.locator(".review").count() == 12
    page.click(".review summary >> nth=0")
    assert page.locator(".review[open] p mark").all_inner_texts() == ["great", "terrible", "awful"]


def test_back_and_a_reload_keep_controls_and_list_together(opened, result):
    page = opened(result)

    def state():
        return page.input_value("#search"), page.input_value("#product"), names(page, "#topics")

    page.select_option("#product", "Old & good")
    page.fill("#search", "SCREEN")
    page.reload()
    assert state() == ("SCREEN", "Old & good", ["screen"])
    page.go_back()
    page.wait_for_selector("#topics [data-name=keyboard]")
    assert state() == ("", "Old & good", ["keyboard", "screen", "battery"])
    page.select_option("#product", "")
    page.fill("#search", "old &")
    assert names(page, "#groups") == ["Old & good"]


def test_by_keyboard(opened, result):
    page = opened(result)
    for _ in range(6):
        page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "keyboard"
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.tagName") == "H2"
    page.focus("#reviews button")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")  # on the first of the new reviews
    assert (page.locator(".review").count(), page.locator(".review[open]").count()) == (60, 1)


def test_on_a_phone_in_the_dark_and_in_print(opened, result):
    page = opened(result, "#topic=screen&search=script", 390, color_scheme="dark")
    page.click(".review summary >> nth=0")
    assert "<script>document.title='hit'</script>" in page.inner_text(".review[open] p")
    assert page.inner_text(".review[open] p b") == "screen"  # offsets hold after an emoji
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert style(page, "body", "backgroundColor") == "rgb(20, 24, 31)"
    page.emulate_media(media="print")
    assert style(page, "body", "color") == "rgb(28, 35, 48)"
    assert {style(page, each, "printColorAdjust") for each in (".bar i", ".key")} == {"exact"}
    colours = "all => all.map(each => each.style.background)"
    bars, keys = (page.locator(s).evaluate_all(colours) for s in (".bar i", ".legend .key"))
    assert {*bars} == {*keys}


def test_shares_add_up(opened, result):
    page = opened(result)
    assert page.evaluate("percentages([1, 1, 1])") == [34, 33, 33]
    for line in page.locator(".shares").all_inner_texts():
        assert sum(map(int, re.findall(r"(\d+)%", line))) == 100


def test_products_differ_only_where_they_were_made_to(opened):
    draw, parts = random.Random(0), ["screen", "battery", "keyboard", "price", "lid", "handle"]
    rows = []
    for product in range(21):
        for _ in range(60):
            said = [f"The {p} is {draw.choice(['great', 'awful'])}." for p in draw.sample(parts, 2)]
            said += ["The zipper is terrible."] * (product == 20 and draw.random() < 0.5)
            rows.append((f"p{product:02}", " ".join(said)))
    page = opened(aspectum.analyze(pl.DataFrame(rows, ["product", "text"], orient="row")))
    pairs = [[a, b] for a in range(20) for b in range(a)]
    found = page.evaluate("all => all.map(([a, b]) => differences(a, b).found.length)", pairs)
    assert found.count(0) >= 0.95 * len(pairs)
    assert "No difference" in page.inner_text("#differences")
    page.select_option("#second", "p20")
    assert page.inner_text("#differences tr >> nth=1").startswith("zipper")
    assert page.evaluate("fisher(1, 10, 9, 10)") == pytest.approx(2 * 101 / 184_756)


def test_a_full_page_holds_a_sample_and_exact_counts(opened, result):
    Path("out").mkdir()
    Path("out/report.html").write_text(page_of(result._findings, 305_000), "utf-8")
    page = opened(None, "#topic=keyboard")
    assert re.fullmatch(r"\d+ reviews, a random sample of the 72", page.inner_text("#total"))
    assert "of the 76 reviews" in page.inner_text("#sample")
    assert page.inner_text("#found .count >> nth=0") == "72"


def test_in_a_notebook(opened, result):
    Path("out").mkdir()
    Path("out/report.html").write_text(f"<meta charset=utf-8>{result._repr_html_()}", "utf-8")
    frame = opened().frame_locator("iframe")
    frame.locator("#complaints a:text('36 reviews')").click()
    frame.locator("#search").press_sequentially("day 12")
    frame.locator("#total:text('3 reviews')").wait_for()
    assert frame.locator(".review").count() == 3


def test_every_products_whole_reviews_can_be_read(opened, cli, review_model):
    texts = ["Terrible, it broke. Never again.", "Great, I love it. Excellent!", "Fine"]
    rows = [("Kettle", texts[0]), ("KETTLE ", texts[1]), *[("Lamp", texts[2])] * 3]
    pl.DataFrame(rows, ["product", "text"], orient="row").write_csv("in.csv")
    cli("analyze", review_model, "in.csv", "-o", "out", "--product", "kettle")
    page = opened(width=390)
    assert page.locator(".review p").all_text_contents() == [texts[1], texts[0]]
    page.select_option("#order", "Worst first")
    assert page.locator(".review p").all_text_contents() == texts[:2]
    page.select_option("#product", "Lamp")
    assert page.locator(".review p").all_text_contents() == [texts[2]] * 3
