"""No command loses a file of the user's."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from aspectum.data.named import named_files
from aspectum.files import draft_folder
from aspectum.outputs import LEDGER

STORED = Path(__file__).parents[1] / "stored"
FOLDERS = ["model=majority", "plots=false", "run_dir=run", "checkpoint=model", "overwrite=true"]
SAMPLE = named_files("sample")["train"]


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def reviews():
    Path("reviews.csv").write_text("text\nThe screen is great.\nThe battery is terrible.\n")
    return "reviews.csv"


def test_overwriting_a_run_keeps_the_users_files_and_clears_our_stale_ones(cli):
    cli("train", *FOLDERS, "plots=true")
    shutil.copy(SAMPLE, "run/mine.csv")
    for folder in ("run", "model"):
        Path(folder, "notes.txt").write_text("mine")
    finished = cli("train", *FOLDERS, "data=files", "data.train=run/mine.csv", "seed=1")
    assert finished.code == 0, finished.err
    assert Path("run/mine.csv").read_bytes() == SAMPLE.read_bytes()
    assert Path("run/notes.txt").read_text() == Path("model/notes.txt").read_text() == "mine"
    assert json.loads(Path("run/run.json").read_text())["seed"] == 1
    assert not list(Path("run").glob("*.png"))


def test_a_file_that_was_edited_or_is_an_input_is_not_replaced(cli, refused):
    cli("train", *FOLDERS)
    own = ["data=files", "data.train=run/predictions.csv"]
    assert "is the input" in refused("train", *FOLDERS, *own)
    with open("run/predictions.csv", "a") as file:
        file.write("my remark\n")
    before = contents()
    assert "has been changed since" in refused("train", *FOLDERS)
    assert contents() == before


@pytest.mark.parametrize(("key", "name"), [("checkpoint", "model.json"), ("run_dir", "run.json")])
def test_a_foreign_folder_with_one_of_our_names_is_left_alone(refused, key, name):
    Path("theirs").mkdir()
    Path("theirs", name).write_text('{"format_version": 1, "layers": 3}')
    before = contents()
    assert "other files" in refused("train", "model=majority", f"{key}=theirs", "overwrite=true")
    assert contents() == before


def test_a_ledger_cannot_claim_a_file_outside_its_folder(cli):
    cli("train", *FOLDERS)
    shutil.copy("run/config.yaml", "outside.yaml")
    ledger = json.loads(Path("run", LEDGER).read_text())
    ledger["run"]["../outside.yaml"] = ledger["run"]["config.yaml"]
    Path("run", LEDGER).write_text(json.dumps(ledger))
    assert cli("train", *FOLDERS).code == 0
    assert Path("outside.yaml").is_file()


def test_folders_without_a_ledger_can_be_replaced(cli, reviews):
    shutil.copytree(STORED / "run-1", "run")
    shutil.copytree(STORED / "memnet_plus-1", "model")
    Path("model/notes.txt").touch()
    assert cli("train", *FOLDERS).code == 0
    assert {*os.listdir("model")} == {LEDGER, "model.json", "seen.safetensors", "notes.txt"}
    cli("communities", "sample", "--plots", "plots")
    Path("plots", LEDGER).unlink()
    assert cli("communities", "sample", "--plots", "plots").code == 0

    Path("report").mkdir()
    Path("report/report.md").write_text("# Results\n\nScores are percentages")
    Path("report/results.csv").write_text("data,model,seeds,dev_accuracy_mean")
    assert cli("report", STORED / "run-1", "-o", "report").code == 0

    Path("out").mkdir()
    for name, start in {  # as version 0.2.0 began them
        "report.html": "<!doctype html>\ndefault-src 'none'\n<title>What the reviews in a.csv say",
        "aspects.csv": "row,aspect,start,end,prediction,confidence,p_negative,topic,sentence\n",
        "skipped.csv": "row,row_in_file,reason\n",
    }.items():
        Path("out", name).write_text(start)
    assert cli("analyze", reviews, "-o", "out").code == 0
    assert "battery" in Path("out/aspects.csv").read_text()


def test_an_analysis_replaces_only_its_own_files(cli, refused, analyzer, review_model, reviews):
    Path("aspects.csv").write_text("text,aspect,label\nGood tea,tea,positive\n")
    assert "would be lost" in refused("analyze", analyzer / "model", reviews, "-o", ".")
    assert Path("aspects.csv").read_text().startswith("text,aspect")
    cli("analyze", analyzer / "model", reviews, "-o", "out")
    cli("analyze", review_model, reviews, "-o", "out")
    assert [path.name for path in sorted(Path("out").glob("*.csv"))] == [
        "changes.csv",
        "predictions.csv",
        "skipped.csv",
    ]


def test_nothing_is_written_into_a_model_or_over_a_run(cli, refused, review_model, reviews):
    cli("train", *FOLDERS)
    before = contents()
    for arguments, message in (
        (["analyze", review_model, reviews, "-o", "run"], "would be lost"),
        (["analyze", review_model, reviews, "-o", "model"], "into a saved model"),
        (["evaluate", "model", "sample", "--json", "model/model.json"], "into a saved model"),
        (["evaluate", "model", "sample", "--json", "run/metrics.json"], "part of a run"),
        (["predict", "model", SAMPLE, "-o", "model/new/out.csv"], "into a saved model"),
        (["predict", "model", SAMPLE, "-o", "a.csv", "--html", "a.csv"], "two outputs"),
        (["export", "model", "model/copy"], "into a saved model"),
        (["report", "run", "-o", "model"], "into a saved model"),
        (["communities", "sample", "-o", "model/model.json"], "into a saved model"),
        (["train", "model=majority", "run_dir=model/run"], "into a saved model"),
        (["train", "-m", "model=majority", "run_dir=model/runs"], "into a saved model"),
    ):
        assert message in refused(*arguments), arguments
    assert contents() == before


def test_a_prediction_that_scored_nothing_keeps_the_earlier_output(refused, trained):
    Path("out.csv").write_text("good")
    for rows in ("", "Good tea,cake\n"):
        Path("in.csv").write_text(f"text,aspect\n{rows}")
        assert "stays as it was" in refused("predict", trained / "model", "in.csv", "-o", "out.csv")
    assert Path("out.csv").read_text() == "good"


def test_a_private_file_stays_private_and_a_read_only_one_stays(
    cli, refused, review_model, reviews
):
    for command, path in (
        (["predict", review_model, reviews, "-o", "out.csv"], Path("out.csv")),
        (["analyze", review_model, reviews, "-o", "out"], Path("out/report.html")),
        (["train", *FOLDERS], Path("run/predictions.csv")),
    ):
        cli(*command)
        path.chmod(0o600)
        assert cli(*command).code == 0
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        path.chmod(0o400)
        assert f"{path} is read-only" in refused(*command)


def test_outputs_are_checked_before_training_and_named_as_the_user_did(refused, monkeypatch):
    Path("file").touch()
    monkeypatch.setattr("aspectum.models.base.Model.fit", lambda *_: 1 / 0)
    for key in ("run_dir", "checkpoint"):
        assert "Cannot write to file/new" in refused("train", f"{key}=file/new")
    with pytest.raises(FileNotFoundError) as caught, draft_folder(Path("out")) as draft:
        (draft / "no/such").touch()
    assert caught.value.filename == "out"


def test_a_killed_runs_draft_goes_at_the_next_run_and_a_live_one_stays(cli, review_model, reviews):
    program = """import os, pathlib, aspectum.files as files
with files.atomic_file(pathlib.Path("out.csv")) as draft:
    draft.write_text("private")
    os._exit(1)"""
    subprocess.run([sys.executable, "-c", program], check=False)
    assert b"private" in contents().values()
    with draft_folder(Path("other")) as live:
        assert cli("predict", review_model, reviews, "-o", "out.csv").code == 0
        assert live.is_dir()
    assert sorted(os.listdir()) == ["out.csv", reviews]


def test_control_characters_do_not_reach_the_terminal(cli, review_model, monkeypatch):
    Path("in\x1b[2J.csv").write_text("text\nGood \x1b[31m\x9b tea\n", "utf-8")
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True, raising=False)
    shown = "".join(cli("predict", review_model, "in\x1b[2J.csv")[1:])
    shown += cli("predict", review_model, "none\x1b[2J.csv").err
    assert "tea" in shown
    assert not {"\x1b", "\x9b"} & {*shown}
