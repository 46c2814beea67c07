import csv
import io
import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aspectum
from aspectum.cli import stream
from aspectum.reports.spreadsheet import csv_rows
from aspectum.runtime import executor

TEXT = "The screen is great but the battery is terrible"
ROWS = [
    ["id", "text", "aspect", "note"],
    ["007", TEXT, "SCREEN", "two\nlines"],
    ["b", TEXT, "keyboard", "=1+1"],
    ["c", "", "screen", "-2.5"],
    ["d", TEXT, "battery", ""],
]


def write(rows, name="in.csv"):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return name


def read(name="out.csv"):
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def model(trained):
    return trained / "model"


def test_every_row_stays_in_order_with_its_columns(cli, model):
    code, _, notes = cli("predict", model, write(ROWS), "-o", "out.csv")
    rows = read()
    assert code == 0
    assert list(rows[0]) == [
        *ROWS[0],
        "prediction",
        "confidence",
        "p_negative",
        "p_neutral",
        "p_positive",
        "error",
    ]
    assert [(row["id"], row["note"]) for row in rows] == [
        ("007", "two\nlines"),
        ("b", "'=1+1"),
        ("c", "-2.5"),
        ("d", ""),
    ]
    assert [row["error"] for row in rows] == [
        "",
        "the aspect 'keyboard' is not in the text as whole words",
        "the text is empty",
        "",
    ]
    assert rows[1]["prediction"] == rows[1]["confidence"] == ""
    assert "Scored 2 of 4 rows" in notes
    assert "in.csv, row 3" in notes
    for row, expected in zip(
        rows[::3], aspectum.load(model).predict(TEXT, ["screen", "battery"]), strict=True
    ):
        assert row["prediction"] == expected.label
        assert float(row["confidence"]) == pytest.approx(expected.confidence, abs=1e-5)


def test_offsets_choose_one_occurrence_and_none_choose_both(cli, model):
    text = "Terrible awful tea, and then after all that wait some great lovely tea"
    write(
        [
            ["text", "aspect", "start", "end"],
            *([text, "tea", *at] for at in [(15, 18), (67, 70), ("", "")]),
        ]
    )
    cli("predict", model, "in.csv", "-o", "out.csv")
    first, second, both = (float(row["p_positive"]) for row in read())
    assert first < both < second
    assert aspectum.load(model).predict(text, "tea")[0].spans == ((15, 18), (67, 70))


@pytest.mark.parametrize("form", ["table", "answers"])
def test_several_processes_write_what_one_does(cli, model, sample, monkeypatch, form):
    write(
        [
            ["text", "aspect"],
            *([e.text, e.aspect if n % 50 else "zz"] for n, e in enumerate(sample.train)),
        ]
    )
    monkeypatch.setattr(stream, "BLOCK_ROWS", 128)
    results = []
    for cores in (1, 2):
        monkeypatch.setattr(executor, "cores", lambda cores=cores: cores)
        results.append(cli("predict", model, "in.csv", "--format", form))
    assert results[0] == results[1]
    assert len(results[0].out.splitlines()) == len(sample.train) + (form == "table")


def test_threads_write_what_one_does(cli, analyzer, monkeypatch):
    rows = "".join(f"Good tea {i},tea,{i % 2},9\n" for i in range(500))
    Path("in.csv").write_text(f"text,aspect,start,end\n{rows}")
    alone = cli("predict", analyzer / "model", "in.csv")
    monkeypatch.setattr(stream, "BLOCK_ROWS", 1)
    monkeypatch.setattr(executor, "cores", lambda: 2)
    shared = cli("predict", analyzer / "model", "in.csv")
    assert "aspect: 500" in shared.err
    first, second = (
        [row.split(",")[:5] for row in each.out.splitlines()] for each in (alone, shared)
    )
    assert first == second


def test_a_long_file_through_the_real_command_loads_neither_lightning_nor_torch(command, model):
    write([["n", "text", "aspect"], *([n, TEXT, "screen"] for n in range(40_000))])
    code, _, imports = command(
        "predict", model, "in.csv", "-o", "out.csv", python=["-X", "importtime"]
    )
    assert code == 0
    assert [row["n"] for row in read()] == [str(n) for n in range(40_000)]
    assert " numpy\n" in imports
    assert " torch\n" not in imports
    assert "lightning" not in imports


def test_the_answer_format(cli, model):
    Path("in.csv").write_text(
        "example_id, text, aspect_term, term_location\n"
        "4:1_0,Great[comma] great tea,tea,13--16\n9_1,Terrible tea,tea,9--12\n"
    )
    assert cli("predict", model, "in.csv", "--format", "answers").out == "4:1_0;;1\n9_1;;-1\n"


def test_a_header_alone_and_a_second_pass_over_the_output(cli, model):
    assert cli("predict", model, write(ROWS[:1])).out.count("\n") == 1
    cli("predict", model, write(ROWS), "-o", "first.tsv")
    cli("predict", model, "first.tsv", "-o", "out.csv")
    assert all(row["input_prediction"] == row["prediction"] for row in read())


def test_one_text(cli, model):
    lines = cli(
        "predict", model, "--text", TEXT, "--aspect", "screen", "--aspect", "battery"
    ).out.splitlines()
    expected = aspectum.load(model).predict_many([(TEXT, "screen"), (TEXT, "battery")])
    assert [line.split()[:3] for line in lines[1:]] == [
        [p.aspect, p.label, f"{p.confidence:.3f}"] for p in expected
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv: No such file"),
        (["no-aspect.csv"], "no-aspect.csv has no 'aspect' column"),
        (["late-fault.csv"], "late-fault.csv, row 202: a quotation mark"),
        (["out.csv"], "out.csv is the input"),
        (["in.csv", "--column", "body=x"], "'body' is not a column's role"),
        (["in.csv", "--encoding", "nope"], "'nope' is not the name of an encoding"),
        (["--text", TEXT], "name at least one"),
        (["--text", TEXT, "--aspect", "tea"], "the aspect 'tea' is not in the text"),
        ([], "Give either"),
    ],
)
def test_bad_input_leaves_the_earlier_output(refused, model, monkeypatch, arguments, message):
    monkeypatch.setattr(stream, "BLOCK_ROWS", 64)
    monkeypatch.setattr(executor, "cores", lambda: 1)
    write(ROWS)
    write([["text"], ["a"]], "no-aspect.csv")
    Path("late-fault.csv").write_text("text,aspect\n" + "a,a\n" * 200 + '"b,b\n')
    Path("out.csv").write_text("earlier")
    before = sorted(os.listdir())
    assert message in refused("predict", model, *arguments, "-o", "out.csv")
    assert (Path("out.csv").read_text(), sorted(os.listdir())) == ("earlier", before)


@given(
    st.lists(st.lists(st.text(st.characters(codec="utf-8")), min_size=2, max_size=2), min_size=1)
)
def test_cells_survive_and_none_starts_a_formula(rows):
    written = list(csv.reader(io.StringIO(csv_rows(rows).decode(), newline="")))
    for cell, original in zip(
        np.array(written, object).flat, np.array(rows, object).flat, strict=True
    ):
        assert cell in (original, f"'{original}")
        if cell.startswith(("=", "+", "-", "@")):
            float(cell.replace(",", "."))  # only a number may


def test_explanations_in_the_terminal_and_as_a_page(cli, model):
    text = "<script>alert(1)</script> \x1b[2J great 21 screen"
    shown = cli(
        "predict", model, "--text", text, "--aspect", "screen", "--explain", "--html", "e.html"
    ).out
    page = Path("e.html").read_text()
    assert [line.split()[:2] for line in shown.splitlines()[2:]] == [["hop", n] for n in "123"]
    assert "\x1b" not in shown
    assert "<script" not in page
    assert page.count("<u>screen</u>") == 3
    (explanation,) = aspectum.load(model).explain("A GREAT, big screen", ["screen"])
    assert explanation.words == ["A", "GREAT", ",", "big"]
    np.testing.assert_allclose(explanation.attention.sum(axis=1), [1, 1, 1], atol=1e-5)


def test_explanations_for_the_first_rows_of_a_file(cli, model):
    shown = cli(
        "predict", model, write(ROWS), "-o", "out.csv", "--explain", "--explain-rows", "1"
    ).out
    assert (shown.count("hop 1"), len(read())) == (1, 4)


def test_evaluate_repeats_the_runs_test_scores(cli, trained):
    recorded = json.loads((trained / "run/metrics.json").read_text())["test"]
    for data in ("sample", trained / "run/predictions.csv"):
        assert cli("evaluate", trained / "model", data, "--json", "scores.json").code == 0
        close = {"calibration_error": pytest.approx(recorded["calibration_error"]), "counts": {}}
        assert json.loads(Path("scores.json").read_text()) == recorded | close


def test_evaluate_refuses_an_unknown_label_or_set(refused, model):
    write([["text", "aspect", "label"], [TEXT, "screen", "lovely"]])
    assert "in.csv, row 2: unknown label 'lovely'" in refused("evaluate", model, "in.csv")
    assert "neither a file nor one of sample" in refused("evaluate", model, "resturant")


def test_vectors_are_referred_to_until_the_model_is_exported(
    cli, refused, vector_file, empty_cache
):
    shutil.copy(vector_file, "mine.txt")
    cli(
        "train",
        "epochs=2",
        "vectors.path=mine.txt",
        "embedding_dim=8",
        "checkpoint=model",
        "plots=false",
    )
    expected = aspectum.load("model").predict("splendiferous tea", "tea")
    assert sum(path.stat().st_size for path in Path("model").iterdir()) < 10_000

    shutil.rmtree(empty_cache)
    assert cli("export", "model", "copy").code == 0  # imports the file again
    assert "copy already exists" in refused("export", "model", "copy")
    shutil.rmtree(empty_cache)
    Path("mine.txt").write_text("tea" + " 1" * 8)
    assert "needs the word vectors it was trained with" in refused("export", "model", "other")
    Path("mine.txt").unlink()
    assert aspectum.load("copy").predict("splendiferous tea", "tea") == expected


def test_whole_reviews_from_plain_lines(cli):
    cli("train", "model=naive_bayes", "data=sample_reviews", "checkpoint=model", "plots=false")
    Path("in.txt").write_text("Excellent, I love it.\n\nTerrible, it broke, a waste of money.\n")
    cli("predict", "model", "in.txt", "-o", "out.csv")
    assert [row["prediction"] for row in read()] == ["positive", "negative"]


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_stopped_prediction_leaves_no_file(cli, model, monkeypatch, stop, code):
    monkeypatch.setattr(stream, "_score", lambda *_: signal.raise_signal(stop))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        ended = cli("predict", model, write(ROWS), "-o", "out.csv").code
    except SystemExit as exit_:
        ended = exit_.code
    finally:
        signal.signal(signal.SIGINT, previous)
    assert (ended, os.listdir()) == (code, ["in.csv"])
